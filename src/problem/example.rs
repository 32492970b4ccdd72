//! What a package says about itself: example solutions, and tests of its own checker.

use std::ops::RangeInclusive;

use globset::GlobMatcher;
use serde::{Serialize, Serializer};

use super::Test;
use crate::model::{Data, Source, Verdict};

/// The verdicts of a run that fails.
pub(super) const RUN_FAILURES: [Verdict; 6] = [
    Verdict::WrongAnswer,
    Verdict::PresentationError,
    Verdict::TimeLimit,
    Verdict::MemoryLimit,
    Verdict::OutputLimit,
    Verdict::RuntimeError,
];

/// A solution with the results that it must get.
#[derive(Clone, Debug)]
pub struct Example {
    /// The program, named with its folder: `accepted/bfs.cpp`.
    pub source: Source,
    /// What must hold, all of it.
    pub expectations: Vec<Expectation>,
}

/// A demand on the results of an example. An empty list of verdicts demands nothing.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Expectation {
    /// The tests or groups that it is about; none for all.
    #[serde(serialize_with = "as_pattern")]
    pub scope: Option<GlobMatcher>,
    /// The verdict of the whole submission is one of these.
    pub overall: Vec<Verdict>,
    /// Every test gets one of these.
    pub permitted: Vec<Verdict>,
    /// Some test gets one of these.
    pub required: Vec<Verdict>,
    /// The score lies in this range.
    pub score: Option<RangeInclusive<f64>>,
    /// Whether the score is the best possible, or must not be.
    pub full_score: Option<bool>,
    /// The message of some test contains this.
    pub message: Option<String>,
    /// What the times of these tests say about the time limit.
    pub timing: Option<TimeBound>,
}

fn as_pattern<S: Serializer>(scope: &Option<GlobMatcher>, to: S) -> Result<S::Ok, S::Error> {
    scope.as_ref().map(|it| it.glob().glob()).serialize(to)
}

/// The side from which an example bounds the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum TimeBound {
    /// It must fit in the limit.
    Lower,
    /// It must go over the limit.
    Upper,
}

/// How the time limit relates to the times of the example solutions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TimeRule {
    /// Whether the package states no limit, so that it has yet to be derived by this rule.
    pub derives_limit: bool,
    /// The limit is at least the slowest test of a lower bound times this.
    pub headroom: f64,
    /// The slowest test of an upper bound takes at least the limit times this.
    pub overshoot: f64,
    /// A derived limit is a multiple of this many milliseconds.
    pub step_ms: u64,
}

impl Default for TimeRule {
    fn default() -> Self {
        Self {
            derives_limit: false,
            headroom: 2.0,
            overshoot: 1.5,
            step_ms: 1000,
        }
    }
}

/// A test of the input validators or of the checker.
#[derive(Clone, Debug)]
pub struct CheckerCase {
    /// The input and answer.
    pub test: Test,
    /// The output for the checker; none for a test of the input validators.
    pub output: Option<Data>,
    /// Whether it must be accepted, or else rejected.
    pub valid: bool,
}

impl Example {
    /// Whether it must be accepted on every test.
    pub fn is_accepted(&self) -> bool {
        self.expectations.iter().any(|expectation| {
            let only_accepted = |verdicts: &[Verdict]| verdicts == [Verdict::Accepted];
            expectation.scope.is_none()
                && expectation.full_score != Some(false)
                && (only_accepted(&expectation.overall) || only_accepted(&expectation.permitted))
        })
    }

    /// Whether its time on the test called `name` bounds the time limit from `side`.
    pub fn bounds(&self, side: TimeBound, name: &str) -> bool {
        (self.expectations.iter()).any(|it| it.timing == Some(side) && it.covers(name))
    }
}

impl Expectation {
    /// Whether this is about the test called `name`, or about a group that holds it.
    pub fn covers(&self, name: &str) -> bool {
        let mut names = std::path::Path::new(name).ancestors();
        (self.scope.as_ref()).is_none_or(|scope| names.any(|name| scope.is_match(name)))
    }
}
