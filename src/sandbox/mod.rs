//! Starts commands under limits and reports the facts of each run.

mod spec;

pub use spec::*;
