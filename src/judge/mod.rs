//! Schedules runs and turns their facts into verdicts and scores.
//!
//! A [`Judge`] knows the host. A [`Session`] judges programs on one problem.

mod blame;
mod build;
mod checker;
mod context;
mod error;
mod evidence;
mod executor;
mod explain;
mod generator;
mod grader;
mod host;
mod inputs;
mod made_tests;
mod pool;
mod precheck;
mod prepare;
mod queue;
mod random_tests;
mod retry;
mod run;
mod runner;
mod runtimes;
mod schedule;
pub mod score;
mod session;
#[cfg(test)]
mod tests;
mod time_limit;
mod tool;
mod verdict;
mod warm;

pub(crate) use context::Detected;
pub use error::PrepareError;
pub(crate) use generator::Generator;
pub use host::{Judge, JudgeError, Settings};
pub(crate) use pool::{Reusable, lock};
pub use random_tests::RandomTests;
pub use runner::{AsTest, Runner, Solver};
pub use schedule::{Entry, Event};
pub(crate) use session::Helpers;
pub use session::Session;
pub use time_limit::Timings;
pub(crate) use time_limit::{slowest_bound, time_limit_key};
pub use tool::{Tool, ToolRun};
