//! Why a problem cannot be got ready for judging, or a program cannot be run.

use std::io;

use crate::model::{Cause, Ruling};
use crate::sandbox::SandboxError;

/// Why a problem's time limit or generated tests cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum PrepareError {
    /// The package states no time limit, and its solutions give none.
    #[error("{problem} states no time limit and none can be derived: {reason}; give --time-limit")]
    NoTimeLimit {
        /// The problem.
        problem: String,
        /// Why not.
        reason: String,
    },
    /// The problem has no way to make an input.
    #[error("{0} has no generator; name one in its problem.toml, or give `stress` a --generator")]
    NoGenerator(String),
    /// The problem has no way to make an answer.
    #[error(
        "{0} has no trusted solution to answer generated inputs; name one in its problem.toml, \
         or give `stress` a --solution"
    )]
    NoSolution(String),
    /// No group could take a random test.
    #[error("{0} has no group with points that random tests could be scored with")]
    NoGroup(String),
    /// The generator or the trusted solution failed.
    #[error("{}", format!("{}\n{}", .0.message, .0.stderr()).trim_end())]
    Tool(Ruling),
    /// A test or the cache could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Why a run has no facts. It is never the program's fault.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot pass on the test's files: {0}")]
    Files(#[from] io::Error),
    #[error("{}", .0.message)]
    Tool(Ruling),
}

impl From<RunError> for Ruling {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Tool(fault) => fault,
            error => Self::failed(Cause::Host, format!("The judge failed: {error}.")),
        }
    }
}
