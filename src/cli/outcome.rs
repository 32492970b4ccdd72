//! How a command ends: its exit code, or the words for why it could not do its job.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use pourjudge::model::{CheckStatus, REDACTED_ERROR, SubmissionResult, Verdict};
use pourjudge::report::{Report, awaits_grade};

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
    pub fn of(report: &Report) -> Self {
        let of_entry = |entry: &SubmissionResult| match entry.verdict() {
            Verdict::JudgeError => Self::Broken,
            Verdict::Accepted => Self::Success,
            _ => Self::Rejected,
        };
        let of_check = |status| match status {
            CheckStatus::Passed | CheckStatus::Skipped => Self::Success,
            CheckStatus::Failed => Self::Rejected,
            CheckStatus::Broken => Self::Broken,
        };
        let worst = match report {
            Report::Programs(results) => results.submissions.iter().map(of_entry).max(),
            // In a class, only a student who handed in and has no score counts.
            Report::Class(results) => results
                .submissions
                .iter()
                .filter(|it| awaits_grade(it))
                .map(of_entry)
                .max(),
            Report::Verification(found) => found.statuses().map(of_check).max(),
        };
        worst.unwrap_or(Self::Success)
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
