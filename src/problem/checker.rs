//! The ways in which a problem has an output checked.

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::jugs::Rules;
use crate::model::Source;

/// How an output is checked.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a problem has only one")]
pub enum Checker {
    /// By replaying the steps.
    Jugs(Rules),
    /// By comparing it with the answer.
    Compare(Comparison),
    /// By programs, all of which must accept.
    Programs(Vec<Validator>),
    /// By the interactor alone.
    Interactor,
}

/// How an output is compared with the answer. The default is token by token, exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    /// Which white space matters.
    pub spacing: Spacing,
    /// Whether ASCII letters match in either case.
    pub ignore_case: bool,
    /// How far a number may be from the answer's. With none, numbers are compared as text.
    pub tolerance: Option<Tolerance>,
    /// Whether wrong spacing is `WA`, as in formats that have no `PE`.
    pub spacing_is_wrong_answer: bool,
    /// How much of the output the answer gives.
    #[serde(skip_serializing_if = "Extent::is_whole")]
    pub extent: Extent,
}

impl Comparison {
    /// The regular expression that an answer of [`Extent::Pattern`] stands for.
    pub(crate) fn pattern(&self, answer: &str) -> Result<Regex, regex::Error> {
        let build = |pattern: &str| {
            RegexBuilder::new(pattern)
                .case_insensitive(self.ignore_case)
                .build()
        };
        // On its own first, so that an error points into it and `a)|(b` cannot escape the anchors.
        build(answer.trim())?;
        build(&format!(r"\A(?:{})\z", answer.trim()))
    }
}

/// How much of the output an answer gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Extent {
    /// All of it.
    #[default]
    Whole,
    /// Its last words.
    Ending,
    /// Its shape, as a regular expression.
    Pattern,
}

impl Extent {
    fn is_whole(&self) -> bool {
        *self == Self::Whole
    }
}

/// Which white space matters in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Spacing {
    /// None: it only separates tokens.
    #[default]
    Tokens,
    /// All but that at the end of a line or of the output.
    Lines,
    /// All of it.
    Exact,
}

/// The errors that a number may have. Meeting either is enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tolerance {
    /// The largest difference.
    pub absolute: f64,
    /// The largest difference as a share of the answer.
    pub relative: f64,
}

/// A checker, interactor or input validator.
#[derive(Clone, Debug)]
pub struct Validator {
    /// The program.
    pub source: Source,
    /// How it is called and how it answers.
    pub protocol: Protocol,
}

/// The calling conventions of checkers, interactors and input validators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// `INPUT OUTPUT ANSWER`, with exit code 0 for accepted.
    Testlib,
    /// `INPUT ANSWER FEEDBACK_DIR`, with exit code 42 for accepted.
    Icpc,
}
