//! The verdicts, and the ruling that gives one with its reasons.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cause, Detail};

/// The outcome of a test or of a whole submission.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Verdict {
    /// Accepted.
    #[serde(rename = "AC")]
    Accepted,
    /// A wrong answer.
    #[serde(rename = "WA")]
    WrongAnswer,
    /// A right answer in the wrong spelling.
    #[serde(rename = "PE")]
    PresentationError,
    /// Over the time limit.
    #[serde(rename = "TLE")]
    TimeLimit,
    /// Over the memory limit.
    #[serde(rename = "MLE")]
    MemoryLimit,
    /// Over the output limit.
    #[serde(rename = "OLE")]
    OutputLimit,
    /// Crashed or exited with a code other than 0.
    #[serde(rename = "RE")]
    RuntimeError,
    /// Did not compile.
    #[serde(rename = "CE")]
    CompileError,
    /// The judge, the host or the problem failed. Never the student's fault.
    #[serde(rename = "JE")]
    JudgeError,
    /// A person must look at the submission.
    #[serde(rename = "UNGRADED")]
    Ungraded,
    /// A test that was not run.
    #[serde(rename = "SKIPPED")]
    Skipped,
    /// A student on the roster who handed in nothing.
    #[serde(rename = "MISSING")]
    Missing,
}

impl Verdict {
    /// The short name that reports show.
    pub fn code(self) -> &'static str {
        match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::PresentationError => "PE",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::OutputLimit => "OLE",
            Self::RuntimeError => "RE",
            Self::CompileError => "CE",
            Self::JudgeError => "JE",
            Self::Ungraded => "UNGRADED",
            Self::Skipped => "SKIPPED",
            Self::Missing => "MISSING",
        }
    }

    /// Whether this is `AC`.
    pub fn is_accepted(self) -> bool {
        self == Self::Accepted
    }

    /// Whether the program was judged and found at fault.
    pub fn is_failure(self) -> bool {
        self.has_score() && !self.is_accepted()
    }

    /// Whether the verdict says anything about the program. If not, the score is null.
    pub fn has_score(self) -> bool {
        !matches!(
            self,
            Self::JudgeError | Self::Ungraded | Self::Skipped | Self::Missing
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.code())
    }
}

/// What a checker awards for an accepted output, when that is not simply the test's points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Credit {
    /// This share of the test's points, from 0 to 1.
    Fraction(f64),
    /// This many points.
    Points(f64),
}

/// A verdict on one run or output, with the reasons for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    /// The verdict.
    pub verdict: Verdict,
    /// What went wrong. It may quote the test and the program's output.
    pub message: String,
    /// The kind of failure, which quotes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// A partial score from the checker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// The evidence for a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

impl Ruling {
    /// A verdict that needs no explanation, such as `AC` or `SKIPPED`.
    pub fn plain(verdict: Verdict) -> Self {
        Self {
            verdict,
            message: String::new(),
            cause: None,
            credit: None,
            detail: None,
        }
    }

    /// A verdict that is no failure, with a message.
    pub fn remark(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::plain(verdict)
        }
    }

    /// A failure, whose verdict follows from its cause.
    pub fn failed(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause: Some(cause),
            ..Self::remark(cause.verdict(), message)
        }
    }

    /// The evidence, to be filled in.
    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }
}
