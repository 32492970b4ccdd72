//! What a search for a failing input found.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cause, Ruling};

/// The outcome of `exhaust`, `stress` or the search behind a feedback page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SearchOutcome {
    /// The bound that `--up-to` set on the numbers in an input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub up_to: Option<u32>,
    /// How many cases were tried.
    pub checked: u64,
    /// Whether the whole requested domain passed.
    pub complete: bool,
    /// The smallest failing input found, confirmed by a fresh run.
    pub counterexample: Option<Counterexample>,
    /// How many cases the requested domain has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    /// Whether the search was stopped early by the user.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// The first failure that did not repeat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaky: Option<Counterexample>,
    /// Under `--keep-going`, how many inputs failed in each way.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failures: BTreeMap<Cause, u64>,
}

/// An input on which the program failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Counterexample {
    /// The whole input.
    pub input: String,
    /// The trusted solution's answer, where the checker needs one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// How the program failed.
    #[serde(flatten)]
    pub ruling: Ruling,
}
