//! How a command ends: its exit code, or the words for why it could not do its job.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use pourjudge::model::{REDACTED_ERROR, Results, SubmissionResult, Verdict};

/// The exit code of a command. A worse status compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// 0: everything was accepted, or the job is done.
    Success,
    /// 1: something was not accepted.
    Rejected,
    /// 2: wrong usage, a broken problem, no tests or a judge error.
    Broken,
    /// The code that another judge's protocol prescribes.
    Protocol(u8),
}

impl Status {
    /// The status of results in which every submission should be accepted.
    pub fn of(results: &Results) -> Self {
        Self::worst(results, |_| true)
    }

    /// The status of a class, where only a student who handed in and has no score counts.
    pub fn of_class(results: &Results) -> Self {
        Self::worst(results, pourjudge::report::awaits_grade)
    }

    fn worst(results: &Results, counts: fn(&SubmissionResult) -> bool) -> Self {
        let status = |verdict| match verdict {
            Verdict::JudgeError => Self::Broken,
            Verdict::Accepted => Self::Success,
            _ => Self::Rejected,
        };
        let counted = results.submissions.iter().filter(|one| counts(one));
        let worst = counted.map(|one| status(one.verdict()));
        match results.error {
            Some(_) => Self::Broken,
            None => worst.max().unwrap_or(Self::Success),
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Rejected => 1,
            Status::Broken => 2,
            Status::Protocol(code) => code,
        })
    }
}

/// Why a command could not do its job. `?` makes one of any error.
#[derive(Debug)]
pub struct Failure {
    message: String,
    may_quote_tests: bool,
}

impl Failure {
    /// A failure whose words quote no test, so that students may see them too.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            may_quote_tests: false,
        }
    }

    /// A file that could not be used: `Failure::file("read", path, error)`.
    pub fn file(action: &str, path: &Path, error: impl fmt::Display) -> Self {
        Self::new(format!("cannot {action} {}: {error}", path.display()))
    }

    /// This failure as students may see it.
    pub fn redacted(self) -> Self {
        if self.may_quote_tests {
            Self::new(format!(
                "{REDACTED_ERROR} Run it without --student-view to see the reason."
            ))
        } else {
            self
        }
    }
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self {
            message,
            may_quote_tests: true,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}
