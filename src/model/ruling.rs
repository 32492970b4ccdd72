//! A verdict with its reasons.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cause, Detail, Verdict};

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
    /// What students are told in place of `message`, if that is for the judges alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_message: Option<Box<str>>,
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
            team_message: None,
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

    /// The end of standard error, or the compiler's messages; empty if there are none.
    pub fn stderr(&self) -> &str {
        let detail = self.detail.as_ref();
        detail.and_then(|it| it.stderr.as_deref()).unwrap_or("")
    }

    /// Says what to try, in words that quote nothing and so may be shown for a hidden test.
    pub fn advise(&mut self, hint: impl Into<String>) {
        let detail = self.detail_mut();
        (detail.hint, detail.hint_is_fixed) = (Some(hint.into()), true);
    }

    /// The evidence, to be filled in.
    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }
}
