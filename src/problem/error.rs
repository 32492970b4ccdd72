//! Why a problem cannot be used.

use std::io;
use std::path::PathBuf;

use crate::archive::ArchiveError;

/// Why a problem cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ProblemError {
    /// Nothing has this name.
    #[error("there is no problem or folder called `{name}`; {}", match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`pourjudge list` shows the problems at hand".into(),
    })]
    NotFound {
        /// The name or path asked for.
        name: String,
        /// A problem with a similar name.
        nearest: Option<String>,
    },
    /// A mistake in `problem.toml`, shown with its file and line.
    #[error("{0}")]
    Mistake(String),
    /// A file or folder that breaks the rules of its format.
    #[error("{}: {reason}", path.display())]
    Invalid {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A feature that would change verdicts if it were ignored.
    #[error("{}: pourjudge does not support {feature}", path.display())]
    Unsupported {
        /// The file or folder that uses it.
        path: PathBuf,
        /// Its name.
        feature: String,
    },
    /// The problem has no tests.
    #[error("{0} has no tests; a test is a file such as 1.in, beside its answer 1.ans or 1.out")]
    NoTests(String),
    /// A test lacks the answer that its checker needs.
    #[error("{input} has no answer; put it beside the input, as {name}.ans or {name}.out")]
    NoAnswer {
        /// The input file.
        input: String,
        /// The test's name, without its group.
        name: String,
    },
    /// A test is malformed or outside the problem's bounds.
    #[error("{input} is not a legal input: {reason}")]
    IllegalInput {
        /// The input file.
        input: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A zip could not be opened.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
}
