//! The tree of groups that turns the results of tests into a score.

use std::ops::Range;

use serde::Serialize;

use super::Test;

/// The points of a problem that does not state its own.
pub const DEFAULT_POINTS: f64 = 100.0;

/// Tests and smaller groups that are scored together.
///
/// Read from left to right, the tree holds each of the problem's tests once, in their order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// Its name; empty for the root.
    pub name: String,
    /// The points that it is worth.
    pub max_score: f64,
    /// What it holds.
    pub members: Vec<Member>,
    /// How the scores of its members combine.
    pub aggregate: Aggregate,
    /// Which member gives it its verdict.
    pub verdict_rule: VerdictRule,
    /// Whether the members after a failed one count for nothing.
    pub stops_at_failure: bool,
    /// Whether one accepted member makes it accepted.
    pub accepts_any: bool,
    /// Whether only the last member judged counts.
    pub only_last_counts: bool,
    /// Whether it scores nothing unless it is accepted.
    pub scores_only_if_accepted: bool,
    /// What a failed test earns.
    pub reject_score: f64,
    /// Whether the checker gives its tests their scores.
    pub checker_scores: CheckerScores,
    /// Whether `max_score` is no measure of a result: scores have no bound, or lower is better.
    pub open_ended: bool,
    /// The earlier groups that must be accepted for this one to be judged.
    pub requires: Vec<String>,
    /// Tells the generator, after the seed, which kind of input this group covers.
    pub generator_args: Vec<String>,
    /// The arguments of the problem's grader, if that decides this group's verdict and score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_args: Option<Vec<String>>,
    /// The least and the most that the grader may give, where the package states them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_range: Option<[f64; 2]>,
}

/// A test or a smaller group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Member {
    /// A test.
    Test {
        /// Its place among the problem's tests.
        index: usize,
        /// What it is worth; none for its share of the group's points.
        points: Option<f64>,
    },
    /// A group. It is boxed, since most members are tests.
    Group(Box<Group>),
}

/// How the scores of a group's members combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Aggregate {
    /// The group's points if every member is accepted in full, else none.
    AllOrNothing,
    /// Their sum.
    Sum,
    /// Their mean.
    Average,
    /// The lowest.
    Min,
    /// The highest.
    Max,
}

impl Aggregate {
    /// What `scores` come to; 0 if there are none, or if they do not decide the group's score.
    pub(crate) fn combine(self, scores: impl IntoIterator<Item = f64>) -> f64 {
        let mut count = 0.0;
        let scores = scores.into_iter().inspect(|_| count += 1.0);
        let combined = match self {
            Self::AllOrNothing => None,
            Self::Sum => Some(scores.sum()),
            Self::Average => scores.reduce(|a, b| a + b).map(|sum| sum / count),
            Self::Min => scores.reduce(f64::min),
            Self::Max => scores.reduce(f64::max),
        };
        combined.unwrap_or(0.0)
    }
}

/// Which member gives a group its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum VerdictRule {
    /// The first that fails.
    FirstFailure,
    /// The one that fails worst: `RE`, `MLE`, `TLE`, `OLE`, `WA`, `PE`.
    WorstFailure,
    /// None: the group is always accepted.
    AlwaysAccept,
}

/// Whether a checker gives accepted tests their scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum CheckerScores {
    /// It must not.
    Forbidden,
    /// It may, up to the test's points.
    Allowed,
    /// It must give a number of points.
    Required,
}

impl Group {
    /// An empty group that takes the verdict of its first failure.
    pub fn new(name: impl Into<String>, max_score: f64, aggregate: Aggregate) -> Self {
        Self {
            name: name.into(),
            max_score,
            members: Vec::new(),
            aggregate,
            verdict_rule: VerdictRule::FirstFailure,
            stops_at_failure: matches!(aggregate, Aggregate::AllOrNothing | Aggregate::Min),
            accepts_any: false,
            only_last_counts: false,
            scores_only_if_accepted: false,
            reject_score: 0.0,
            checker_scores: CheckerScores::Allowed,
            open_ended: false,
            requires: Vec::new(),
            generator_args: Vec::new(),
            grader_args: None,
            grader_range: None,
        }
    }

    /// A root whose `tests` share the default points evenly.
    pub fn summed(tests: Range<usize>) -> Self {
        Self::new("", DEFAULT_POINTS, Aggregate::Sum).with_tests(tests)
    }

    /// This group with `tests` added, which share its points.
    pub fn with_tests(mut self, tests: Range<usize>) -> Self {
        self.members.extend(tests.map(Member::shared));
        self
    }

    /// The indices of the tests that it holds directly.
    pub fn tests(&self) -> impl Iterator<Item = usize> {
        self.members.iter().filter_map(|member| match member {
            Member::Test { index, .. } => Some(*index),
            Member::Group(_) => None,
        })
    }

    /// The groups in this tree that hold tests directly, in order.
    pub fn leaves(&self) -> Vec<&Group> {
        let mut leaves = Vec::from_iter(self.tests().next().map(|_| self));
        for member in &self.members {
            if let Member::Group(group) = member {
                leaves.extend(group.leaves());
            }
        }
        leaves
    }

    /// Whether any group in this tree is graded by a program.
    pub(crate) fn has_grader(&self) -> bool {
        let is_graded = |it: &Member| matches!(it, Member::Group(inner) if inner.has_grader());
        self.grader_args.is_some() || self.members.iter().any(is_graded)
    }

    /// Moves this tree's tests from `old` to `all`, with those that `extra` gives each group.
    pub(super) fn renumber(
        &mut self,
        old: &mut impl Iterator<Item = Test>,
        all: &mut Vec<Test>,
        extra: &mut impl FnMut(&Group) -> Vec<Test>,
    ) {
        let added = match self.tests().next() {
            Some(_) => extra(self),
            None => Vec::new(),
        };
        let kept = self.members.len() as f64 / (self.members.len() + added.len()) as f64;
        for member in &mut self.members {
            match member {
                Member::Group(group) => group.renumber(old, all, extra),
                Member::Test { index, points } => {
                    if self.aggregate == Aggregate::Sum {
                        *points = points.map(|points| points * kept);
                    }
                    *index = all.len();
                    all.extend(old.next());
                }
            }
        }
        for test in added {
            self.members.push(Member::shared(all.len()));
            all.push(test);
        }
    }
}

impl From<Group> for Member {
    fn from(group: Group) -> Self {
        Self::Group(Box::new(group))
    }
}

impl Member {
    fn shared(index: usize) -> Self {
        Self::Test {
            index,
            points: None,
        }
    }
}
