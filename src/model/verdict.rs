//! The verdicts.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Crashed or exited with the wrong code.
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
    /// A student who handed in nothing or, with a score, nothing for some problem and passed the others.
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
