//! What `verify` found: the checks of each problem, and what each solution got.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Grade, Isolation, SubmissionResult};

/// The version of the document that `verify` writes.
pub const VERIFICATION_SCHEMA: u32 = 2;

/// Everything that `verify` found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    /// The version of this document.
    pub schema: u32,
    /// The name of the problem, or `problems` if there are several.
    pub name: String,
    /// How the programs were confined; null if none was run.
    pub isolation: Option<Isolation>,
    /// Why the command could not do its job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The problems, in order.
    pub problems: Vec<VerifiedProblem>,
}

impl Verification {
    /// A verification of no problems yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            schema: VERIFICATION_SCHEMA,
            name: name.into(),
            isolation: None,
            error: None,
            problems: Vec::new(),
        }
    }

    /// The status of every check and solution.
    pub fn statuses(&self) -> impl Iterator<Item = CheckStatus> {
        self.problems.iter().flat_map(|problem| {
            let solutions = problem.solutions.iter().map(|it| it.status);
            problem.checks.iter().map(|it| it.status).chain(solutions)
        })
    }
}

/// One problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VerifiedProblem {
    /// Its name, or its path if another has the same name.
    pub name: String,
    /// The checks of its tests, its checker and its time limit.
    pub checks: Vec<Check>,
    /// Its solutions.
    pub solutions: Vec<VerifiedSolution>,
}

/// Whether something is as the problem claims. A worse status compares greater.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    /// It is.
    Passed,
    /// It could not be tried here.
    Skipped,
    /// It is not.
    Failed,
    /// The problem or the host is at fault, so that nothing can be judged rightly.
    Broken,
}

/// One check of a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// The outcome.
    pub status: CheckStatus,
    /// What was found, a line for each fault. It may quote any test.
    pub message: String,
}

/// What a solution got, beside what it should get.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VerifiedSolution {
    /// Whether the two agree.
    pub status: CheckStatus,
    /// What it should get, in words.
    pub expected: String,
    /// Each demand that it does not meet, and whether it is too near the time limit.
    pub remarks: Vec<String>,
    /// Its grade in the last run, if it has changed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_from: Option<Grade>,
    /// What it got. Only the deciding test keeps its evidence, as that of the whole.
    #[serde(flatten)]
    pub result: SubmissionResult,
}
