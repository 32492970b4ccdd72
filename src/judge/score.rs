//! Adds up the results of tests, and says which tests can still matter.

use std::collections::HashSet;
use std::fmt;

use super::grader::{self, Grader};
use crate::model::{
    Cause, Credit, GroupResult, Ruling, SubmissionResult, TestResult, Usage, Verdict,
};
use crate::problem::{Aggregate, CheckerScores, Group, Member, Problem, VerdictRule};

/// Scores closer than this are equal.
pub(crate) const SCORE_EPSILON: f64 = 1e-6;

/// The running result of one submission.
///
/// It walks the problem's groups as results arrive in test order, always resting on the next test
/// that counts. So the outcome is the same however far ahead of it tests were run.
pub struct Tally<'a> {
    problem: &'a Problem,
    all_tests: bool,
    /// The groups around the next test that counts, outermost first.
    open: Vec<OpenGroup<'a>>,
    /// The next test that counts, and what it is worth.
    next: Option<(usize, f64)>,
    accepted_groups: HashSet<&'a str>,
    groups: Vec<GroupResult>,
    tests: Vec<TestResult>,
    total: Outcome,
    grader: Option<Grader<'a>>,
    /// What the grader has ruled that no test accounts for: its own failure, or a rejection.
    graders_ruling: Option<Ruling>,
}

impl fmt::Debug for Tally<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tally")
            .field("tests", &self.tests)
            .finish_non_exhaustive()
    }
}

/// The result of a test or a group.
#[derive(Clone, Copy, Debug)]
struct Outcome {
    verdict: Verdict,
    score: f64,
    /// Whether the checker held back no points.
    full: bool,
    /// The test that a failure comes from.
    blame: Option<usize>,
}

#[derive(Debug)]
struct OpenGroup<'a> {
    group: &'a Group,
    outcomes: Vec<Outcome>,
}

impl<'a> Tally<'a> {
    /// A tally with no results yet. With `all_tests`, it asks even for tests that do not count.
    pub fn new(problem: &'a Problem, all_tests: bool) -> Self {
        let mut tally = Self {
            problem,
            all_tests,
            open: vec![OpenGroup::new(&problem.scoring)],
            next: None,
            accepted_groups: HashSet::new(),
            groups: Vec::new(),
            tests: Vec::new(),
            total: Outcome::SKIPPED,
            grader: None,
            graders_ruling: None,
        };
        tally.advance();
        tally
    }

    /// This tally, with the program for the groups that have `grader_args`.
    pub(super) fn graded_by(mut self, grader: Grader<'a>) -> Self {
        self.grader = Some(grader);
        self
    }

    /// Whether the test at `index`, not yet recorded, has to be run. Once false, it stays false.
    pub fn needs(&self, index: usize) -> bool {
        self.all_tests || self.next.is_some_and(|(next, _)| next <= index)
    }

    /// Takes the result of the next test. One that was not needed is kept as `SKIPPED`.
    pub fn record(&mut self, mut result: TestResult) {
        let index = self.tests.len();
        if !self.needs(index) {
            result.ruling = Ruling::plain(Verdict::Skipped);
            result.usage = Usage::default();
        }
        if let (Some((next, points)), Some(open)) = (self.next, self.open.last_mut())
            && next == index
        {
            let score = earned(open.group, points, &result.ruling).unwrap_or_else(|fault| {
                result.ruling = fault;
                0.0
            });
            open.outcomes.push(Outcome {
                verdict: result.verdict(),
                score,
                full: match result.ruling.credit {
                    Some(Credit::Fraction(fraction)) => fraction >= 1.0,
                    _ => score >= points - SCORE_EPSILON,
                },
                blame: Some(index),
            });
            self.advance();
        }
        // The hint is no part of a test's fingerprint, so a stored result may have an older one.
        let hint = self.problem.tests.get(index).and_then(|test| test.hint());
        if result.verdict().is_failure() && (hint.is_some() || result.ruling.detail.is_some()) {
            result.ruling.detail_mut().test_hint = hint.map(String::from);
        }
        self.tests.push(result);
    }

    /// Goes on as if the next test had been accepted, to learn which later ones may be needed.
    pub(super) fn suppose_accepted(&mut self, placeholder: TestResult) {
        let is_next = self.next.is_some_and(|(next, _)| next == self.tests.len());
        if let Some(open) = self.open.last_mut().filter(|_| is_next) {
            open.outcomes.push(Outcome {
                verdict: Verdict::Accepted,
                ..Outcome::SKIPPED
            });
            self.advance();
        }
        self.tests.push(placeholder);
    }

    /// The result of the submission called `name`.
    pub fn finish(self, name: impl Into<String>) -> SubmissionResult {
        let broken = |test: &TestResult| test.verdict() == Verdict::JudgeError;
        let deciding = (self.tests.iter().position(broken))
            .or(self.total.blame)
            .and_then(|index| self.tests.get(index));
        let has_failed = |it: &Ruling| it.verdict == Verdict::JudgeError;
        let deciding = deciding.filter(|_| !self.graders_ruling.as_ref().is_some_and(has_failed));
        let is_graders = |it: &Ruling| has_failed(it) || it.verdict == self.total.verdict;
        let ruling = match deciding {
            Some(test) => test.ruling.clone(),
            None if let Some(ruling) = self.graders_ruling.clone().filter(is_graders) => ruling,
            None if self.tests.is_empty() => {
                Ruling::failed(Cause::Problem, "The problem has no tests.")
            }
            None if self.total.verdict.is_accepted() => Ruling::plain(Verdict::Accepted),
            None => Ruling::failed(Cause::Host, "Not every test was run."),
        };
        let scoring = &self.problem.scoring;
        let mut result = SubmissionResult::untested(name, ruling, scoring.max_score);
        result.score = result.score.map(|_| rounded(self.total.score));
        result.deciding_test = deciding.map(|test| test.name.clone());
        result.groups = self.groups;
        result.tests = self.tests;
        result
    }

    /// Moves on to the next test that counts, closing and opening groups on the way.
    fn advance(&mut self) {
        self.next = None;
        while let Some(open) = self.open.last() {
            let group = open.group;
            let rest = &group.members[open.outcomes.len()..];
            let failed = (open.outcomes.last()).is_some_and(|last| !last.verdict.is_accepted());
            match rest.first().filter(|_| !(failed && group.stops_at_failure)) {
                Some(Member::Test { index, points }) => {
                    self.next = Some((*index, points.unwrap_or_else(|| share(group))));
                    return;
                }
                Some(Member::Group(inner)) => {
                    let passed = |name: &String| self.accepted_groups.contains(name.as_str());
                    if inner.requires.iter().all(passed) {
                        self.open.push(OpenGroup::new(inner));
                    } else {
                        self.skip(inner);
                        self.pass_up(Outcome::SKIPPED);
                    }
                }
                None => {
                    let closed = self.open.pop().expect("it was just looked at");
                    let outcome = self.outcome_of(&closed);
                    if outcome.verdict.is_accepted() {
                        self.accepted_groups.insert(&group.name);
                    }
                    let is_graded = group.grader_args.is_some();
                    if (is_graded || group.tests().next().is_some()) && !self.open.is_empty() {
                        // What a grader is given need not be points.
                        let inside = format!("{}/", group.name);
                        self.groups
                            .retain(|it| !(is_graded && it.name.starts_with(&inside)));
                        self.report(group, outcome);
                    }
                    for member in rest {
                        if let Member::Group(inner) = member {
                            self.skip(inner);
                        }
                    }
                    self.pass_up(outcome);
                }
            }
        }
    }

    fn outcome_of(&mut self, closed: &OpenGroup<'_>) -> Outcome {
        let (usual, members) = (closed.outcome(), &closed.outcomes);
        let (Some(args), Some(grader)) = (&closed.group.grader_args, self.grader) else {
            return usual;
        };
        if usual.verdict == Verdict::JudgeError || members.is_empty() {
            return usual;
        }
        let results = members.iter().map(|it| (it.verdict, it.score));
        let (verdict, score) = grader::ask(grader, args, closed.group.grader_range, results)
            .unwrap_or_else(|fault| {
                self.graders_ruling = Some(fault);
                (Verdict::JudgeError, 0.0)
            });
        let is_meant = |it: &&Outcome| grader::word(it.verdict) == grader::word(verdict);
        let blamed = members
            .iter()
            .find(is_meant)
            .filter(|_| verdict.is_failure());
        if verdict.is_failure() && blamed.is_none() && self.graders_ruling.is_none() {
            let message = format!(
                "The problem's grader rejects the results of {}.",
                closed.group.name
            );
            self.graders_ruling = Some(Ruling::remark(verdict, message));
        }
        Outcome {
            verdict: blamed.map_or(verdict, |it| it.verdict),
            score,
            full: verdict.is_accepted(),
            blame: blamed.and_then(|it| it.blame),
        }
    }

    fn pass_up(&mut self, outcome: Outcome) {
        match self.open.last_mut() {
            Some(parent) => parent.outcomes.push(outcome),
            None => self.total = outcome,
        }
    }

    fn skip(&mut self, group: &Group) {
        for leaf in group.leaves() {
            self.report(leaf, Outcome::SKIPPED);
        }
    }

    fn report(&mut self, group: &Group, outcome: Outcome) {
        self.groups.push(GroupResult {
            name: group.name.clone(),
            verdict: outcome.verdict,
            score: (outcome.verdict != Verdict::JudgeError).then(|| rounded(outcome.score)),
            max_score: group.max_score,
        });
    }
}

impl Outcome {
    const SKIPPED: Self = Self {
        verdict: Verdict::Skipped,
        score: 0.0,
        full: false,
        blame: None,
    };
}

impl<'a> OpenGroup<'a> {
    fn new(group: &'a Group) -> Self {
        Self {
            group,
            outcomes: Vec::new(),
        }
    }

    fn outcome(&self) -> Outcome {
        let group = self.group;
        let counted = match self.outcomes.last() {
            Some(last) if group.only_last_counts => std::slice::from_ref(last),
            _ => &self.outcomes,
        };
        let accepted = |outcome: &Outcome| outcome.verdict.is_accepted();
        let mut failures = counted.iter().filter(|outcome| !accepted(outcome));
        let broken = (failures.clone()).find(|outcome| outcome.verdict == Verdict::JudgeError);
        let failure = broken.or(match group.verdict_rule {
            _ if group.accepts_any && counted.iter().any(accepted) => None,
            VerdictRule::AlwaysAccept => None,
            VerdictRule::FirstFailure => failures.next(),
            VerdictRule::WorstFailure => failures.min_by_key(|outcome| severity(outcome.verdict)),
        });
        let full = failure.is_none() && counted.iter().all(|it| it.full || !accepted(it));
        let scores = counted.iter().map(|outcome| outcome.score);
        let score = match group.aggregate {
            _ if counted.is_empty() || group.scores_only_if_accepted && failure.is_some() => 0.0,
            Aggregate::AllOrNothing if full => group.max_score,
            aggregate => aggregate.combine(scores),
        };
        Outcome {
            verdict: failure.map_or(Verdict::Accepted, |outcome| outcome.verdict),
            score,
            full,
            blame: failure.and_then(|outcome| outcome.blame),
        }
    }
}

/// What a test is worth when it has no points of its own.
fn share(group: &Group) -> f64 {
    match group.aggregate {
        Aggregate::Sum => group.max_score / group.members.len() as f64,
        _ => group.max_score,
    }
}

/// The score of a test worth `points`, or the judge error that its ruling amounts to.
fn earned(group: &Group, points: f64, ruling: &Ruling) -> Result<f64, Ruling> {
    if !ruling.verdict.has_score() && ruling.verdict != Verdict::JudgeError {
        return Err(Ruling::failed(Cause::Host, "The test was not run."));
    }
    if !ruling.verdict.is_accepted() {
        return Ok(match (group.checker_scores, ruling.credit) {
            (CheckerScores::Required, Some(Credit::Points(given))) => given,
            _ => group.reject_score,
        });
    }
    let fault = match (group.checker_scores, ruling.credit) {
        (CheckerScores::Required, Some(Credit::Points(given))) => return Ok(given),
        (CheckerScores::Required, _) => "gave no points, which this problem needs".into(),
        (_, None) => return Ok(points),
        (CheckerScores::Forbidden, _) => "gave a score, which this test cannot take".into(),
        (_, Some(Credit::Fraction(fraction))) => return Ok(fraction * points),
        // A sample is worth nothing, whatever the checker makes of it.
        (_, Some(Credit::Points(_))) if group.max_score == 0.0 => return Ok(0.0),
        (_, Some(Credit::Points(given))) if (0.0..=points + SCORE_EPSILON).contains(&given) => {
            return Ok(given);
        }
        (_, Some(Credit::Points(given))) => format!("gave {given} points of {points}"),
    };
    Err(Ruling::failed(
        Cause::Problem,
        format!("The checker {fault}."),
    ))
}

/// The rank of a failure, the worst first.
fn severity(verdict: Verdict) -> usize {
    use Verdict::*;
    let order = [
        RuntimeError,
        MemoryLimit,
        TimeLimit,
        OutputLimit,
        WrongAnswer,
        PresentationError,
    ];
    (order.iter().position(|&listed| listed == verdict)).unwrap_or(order.len())
}

/// Drops the noise of summing, so that 100,000 shares of 100 make 100.
pub(crate) fn rounded(score: f64) -> f64 {
    format!("{score:.6}").parse::<f64>().unwrap_or(score) + 0.0
}
