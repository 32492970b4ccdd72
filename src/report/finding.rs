//! The failures of a submission, wherever in its result they stand.

use std::collections::HashSet;

use super::explain::{self, input_of};
use crate::model::{Counterexample, Ruling, SubmissionResult, TestResult, Verdict};

/// The most failures that are explained for the sake of their hints.
const MOST_HINTS: usize = 50;

/// A ruling with a title and the input that it is about.
#[derive(Clone, Copy)]
pub(super) struct Finding<'a> {
    pub title: &'a str,
    pub ruling: &'a Ruling,
    pub input: Option<&'a str>,
}

impl<'a> Finding<'a> {
    fn new(title: &'a str, ruling: &'a Ruling) -> Self {
        Self {
            title,
            ruling,
            input: input_of(ruling),
        }
    }

    fn of_search(title: &'a str, found: &'a Counterexample) -> Self {
        Self {
            title,
            ruling: &found.ruling,
            input: Some(&found.input),
        }
    }

    pub fn of_test(test: &'a TestResult) -> Self {
        Self::new(&test.name, &test.ruling)
    }

    /// The message and evidence as harmless text with no styles.
    pub fn explanation(&self) -> String {
        let lines = explain::lines(self.ruling, self.input);
        anstream::adapter::strip_str(&lines.join("\n")).to_string()
    }
}

/// Whether a test ran and was not accepted.
pub(super) fn failed(test: &TestResult) -> bool {
    !matches!(test.verdict(), Verdict::Accepted | Verdict::Skipped)
}

/// The failures that belong to no stored test: what a search found, or a verdict such as `CE`.
pub(super) fn own(submission: &SubmissionResult) -> Vec<Finding<'_>> {
    let mut findings = Vec::new();
    if let Some(search) = &submission.search {
        let found = search.counterexample.iter();
        findings.extend(found.map(|found| Finding::of_search("counterexample", found)));
        let flaky = search.flaky.iter();
        findings.extend(flaky.map(|found| Finding::of_search("flaky failure", found)));
    }
    let verdict = submission.verdict();
    let explained = findings.iter().any(|one| one.ruling.verdict == verdict)
        || (submission.tests.iter()).any(|test| failed(test) && test.verdict() == verdict)
        || submission.parts.iter().any(|one| one.verdict() == verdict);
    if !verdict.is_accepted() && !explained {
        let title = match verdict {
            Verdict::CompileError => "build",
            _ => "submission",
        };
        findings.insert(0, Finding::new(title, &submission.ruling));
    }
    findings
}

/// The failure that gave the submission its verdict.
pub(super) fn deciding(submission: &SubmissionResult) -> Option<Finding<'_>> {
    let verdict = submission.verdict();
    if verdict.is_accepted() {
        return None;
    }
    let failures = || submission.tests.iter().filter(|test| failed(test));
    let named = failures().find(|test| submission.deciding_test.as_ref() == Some(&test.name));
    let test = named.or_else(|| failures().find(|test| test.verdict() == verdict));
    let mut parts = submission
        .parts
        .iter()
        .filter(|one| one.verdict() == verdict);
    (test.map(Finding::of_test))
        .or_else(|| own(submission).first().copied())
        .or_else(|| parts.find_map(deciding))
}

/// The results that hold the tests: an assignment's parts, or else the submission itself.
pub(super) fn judged(submission: &SubmissionResult) -> &[SubmissionResult] {
    match submission.parts.as_slice() {
        [] => std::slice::from_ref(submission),
        parts => parts,
    }
}

/// The failed tests that are worth explaining, in order: the deciding one, and the first of each
/// of up to `most` kinds, and the first with each hint.
pub(super) fn examples(submission: &SubmissionResult, most: usize) -> Vec<&TestResult> {
    let (mut kinds, mut hints) = (HashSet::new(), HashSet::new());
    let mut failures: Vec<_> = submission
        .tests
        .iter()
        .filter(|test| failed(test))
        .collect();
    failures.retain(|test| {
        let is_new = kinds.insert((test.verdict(), test.ruling.cause)) && kinds.len() <= most;
        let hint = test
            .ruling
            .detail
            .as_ref()
            .and_then(|it| it.test_hint.as_ref());
        let has_new_hint = hint.is_some_and(|hint| hints.len() < MOST_HINTS && hints.insert(hint));
        is_new || has_new_hint || submission.deciding_test.as_ref() == Some(&test.name)
    });
    failures
}

/// Whether a student handed something in and still has no score, so that a person must act.
pub fn awaits_grade(student: &SubmissionResult) -> bool {
    student.score.is_none() && student.verdict() != Verdict::Missing
}
