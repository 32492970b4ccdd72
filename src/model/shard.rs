//! One machine's share of a job.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Part `K` of `N`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// Which part this is.
    pub number: u32,
    /// How many parts there are.
    pub count: u32,
}

impl Shard {
    /// The whole job.
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// Whether the piece of work at `index`, counted from 0, belongs to this part.
    pub fn holds(self, index: u64) -> bool {
        index % u64::from(self.count) + 1 == u64::from(self.number)
    }
}

/// Text that does not name a shard.
#[derive(Debug, thiserror::Error)]
#[error("a shard is K/N with K from 1 to N, such as 2/4")]
pub struct InvalidShard;

impl FromStr for Shard {
    type Err = InvalidShard;

    fn from_str(text: &str) -> Result<Self, InvalidShard> {
        let (number, count) = text.split_once('/').ok_or(InvalidShard)?;
        match (number.parse(), count.parse()) {
            (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err(InvalidShard),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}
