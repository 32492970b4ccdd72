//! What an output folder is for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Shard;

/// The commands that keep a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// `grade`.
    Grade,
    /// `verify`.
    Verify,
    /// `exhaust`.
    Exhaust,
}

/// What an output folder is for. Only the same job may use it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The command.
    pub kind: JobKind,
    /// The name of the problem or assignment.
    pub problem: String,
    /// Which part of the work it holds.
    pub shard: Shard,
}

impl Job {
    pub fn new(kind: JobKind, problem: &str, shard: Shard) -> Self {
        let problem = problem.to_owned();
        Self {
            kind,
            problem,
            shard,
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = match self.kind {
            JobKind::Grade => "grade",
            JobKind::Verify => "verify",
            JobKind::Exhaust => "exhaust",
        };
        write!(formatter, "`{command} {}`", self.problem)?;
        if self.shard != Shard::WHOLE {
            write!(formatter, ", shard {}", self.shard)?;
        }
        Ok(())
    }
}
