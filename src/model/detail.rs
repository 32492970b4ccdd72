//! The evidence for a failure, as data that each report lays out in its own way.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Bounded excerpts of a failed test. Of a hidden test, students see only `fault`, `warnings`,
/// `test_hint` and a fixed `hint`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    /// The start of the input or, for a jug problem, the failing case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// What students see in place of `input` and `answer`, if only the interactor may know those:
    /// the start of the sample's dialogue, or nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interaction: Option<String>,
    /// The program's arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The start of each of the first few files in the working folder, by its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// The line of the output at fault, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The start of the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The start of a right output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The end of standard error, or the compiler's messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The answer against the output, around the first difference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    /// The submitted steps beside a shortest path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<PathComparison>,
    /// What the program did wrong and where, by its traceback or a sanitizer, in fixed words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Diagnostic>,
    /// The compiler's warnings that may explain the failure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Diagnostic>,
    /// What to try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Whether `hint` quotes nothing of the test or the run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hint_is_fixed: bool,
    /// What the problem's author says to those who fail this test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_hint: Option<String>,
}

/// A remark on a submission's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// Where, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<SourceLine>,
}

/// A line of a submitted file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    /// The name under which the file was handed in.
    pub file: String,
    /// The number of the line, counted from 1.
    pub line: u64,
    /// Its text, without its indent, and shortened if it is long.
    pub text: String,
}

/// One line of a diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    /// Where the line occurs.
    pub side: DiffSide,
    /// Its number in the answer if it is only there, else in the output.
    pub number: u64,
    /// Its text, shortened if it is long.
    pub text: String,
}

/// Where a line of a diff occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiffSide {
    /// In the answer and in the output.
    Both,
    /// Only in the answer.
    Answer,
    /// Only in the output.
    Output,
}

/// A window on the submitted path and on a shortest one, for one jug case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PathComparison {
    /// Which case of the input this is, counted from 1.
    pub case: u64,
    /// What the two jugs hold when full.
    pub capacities: [u32; 2],
    /// The amount to measure.
    pub target: u32,
    /// What the problem calls the jugs, such as `pots`.
    pub vessels: String,
    /// The submitted steps that are in the window.
    pub yours: Vec<PathStep>,
    /// How many steps were submitted.
    pub yours_length: u64,
    /// The steps of a shortest path that are in the window.
    pub shortest: Vec<PathStep>,
    /// How many steps a shortest path has; none if the case is impossible.
    pub shortest_length: Option<u64>,
    /// The number of the first submitted step that left every shortest path.
    pub diverges_at: Option<u64>,
}

/// One step and what the jugs hold after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PathStep {
    /// Its place in the path, counted from 1.
    pub number: u64,
    /// The step in the problem's spelling.
    pub step: String,
    /// What the jugs hold after it.
    pub state: [u32; 2],
}
