//! What one run may use.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;

/// The limits of a problem, for each test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    /// CPU time of all threads and processes, in milliseconds.
    pub time_ms: u64,
    /// Resident memory, before the language's allowance.
    pub memory_bytes: u64,
    /// The size of standard output, and of standard error.
    pub output_bytes: u64,
    /// How many processes a run may have at once. Their time and memory add up.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub processes: u32,
}

fn one() -> u32 {
    1
}

fn is_one(processes: &u32) -> bool {
    *processes == 1
}

impl Limits {
    /// The CPU time limit.
    pub fn time(&self) -> Duration {
        Duration::from_millis(self.time_ms)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time_ms: 2000,
            memory_bytes: 256 * MIB,
            output_bytes: 64 * MIB,
            processes: 1,
        }
    }
}
