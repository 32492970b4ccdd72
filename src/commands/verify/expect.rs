//! Holds the result of a solution against what it should get.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::judge::score::SCORE_EPSILON;
use crate::model::{SubmissionResult, TestResult, Verdict};
use crate::problem::{Example, Expectation};
use crate::report::points;

/// One sentence for each demand that `result` does not meet. `has_maximum` says whether the
/// problem's maximum score is the best possible.
pub(super) fn unmet(
    example: &Example,
    result: &SubmissionResult,
    has_maximum: bool,
) -> Vec<String> {
    let expectations = example.expectations.iter();
    let mut unmet: Vec<_> = expectations
        .flat_map(|it| unmet_of(it, result, has_maximum))
        .collect();
    let verdict = result.verdict();
    let is_foreseen =
        |it: &Expectation| it.overall.contains(&verdict) || it.required.contains(&verdict);
    let never_ran = verdict == Verdict::CompileError || !verdict.has_score();
    if unmet.is_empty() && never_ran && !example.expectations.iter().any(is_foreseen) {
        unmet.push("It should build and run.".into());
    }
    unmet.dedup();
    unmet
}

/// Whether any result could fail to be what `example` should get.
pub(super) fn demands_anything(example: &Example) -> bool {
    let has_other = |it: &Expectation| it.message.is_some() || it.full_score.is_some();
    !summary(example).is_empty() || example.expectations.iter().any(has_other)
}

/// What `example` should get, in a few words.
pub(super) fn summary(example: &Example) -> String {
    let mut demands = Vec::new();
    for it in &example.expectations {
        let scope = it
            .scope
            .as_ref()
            .map(|scope| format!(" of {}", scope.glob()));
        let scope = scope.unwrap_or_default();
        let listed = |verdicts: &[Verdict]| (!verdicts.is_empty()).then(|| either(verdicts));
        demands.extend(listed(&it.overall));
        demands.extend(listed(&it.permitted).map(|any| format!("{any} on every test{scope}")));
        demands.extend(listed(&it.required).map(|any| format!("{any} on some test{scope}")));
        demands.extend(
            it.score
                .as_ref()
                .map(|range| format!("{}{scope}", score_in_words(range))),
        );
        demands.extend((it.full_score == Some(false)).then(|| "not all points".to_owned()));
    }
    demands.dedup();
    demands.join("; ")
}

fn score_in_words(range: &RangeInclusive<f64>) -> String {
    match (points(*range.start()), *range.end()) {
        (_, f64::INFINITY) => "some points".into(),
        (low, high) if low == points(high) => format!("{low} points"),
        (low, high) => format!("from {low} to {} points", points(high)),
    }
}

/// Whether the tests that were skipped could settle a demand.
pub(super) fn needs_all_tests(example: &Example, result: &SubmissionResult) -> bool {
    let is_open =
        |it: &Expectation| it.scope.is_some() || !unmet_by_some_test(it, result).is_empty();
    result
        .tests
        .iter()
        .any(|test| test.verdict() == Verdict::Skipped)
        && example.expectations.iter().any(is_open)
}

fn unmet_of(
    expectation: &Expectation,
    result: &SubmissionResult,
    has_maximum: bool,
) -> Vec<String> {
    let mut unmet = unmet_by_some_test(expectation, result);
    let Expectation {
        overall, permitted, ..
    } = expectation;
    if !overall.is_empty() && !overall.contains(&result.verdict()) {
        return vec![format!("It should get {}.", either(overall))];
    }
    let is_forbidden =
        |test: &&TestResult| !permitted.is_empty() && !permitted.contains(&test.verdict());
    if let Some(test) = judged(expectation, result).find(is_forbidden) {
        unmet.push(format!(
            "It should get only {}, but gets {} on {}.",
            either(permitted),
            test.verdict(),
            test.name
        ));
    }
    let score = match &expectation.scope {
        None => result.score,
        Some(_) => {
            let groups = result
                .groups
                .iter()
                .filter(|group| expectation.covers(&group.name));
            groups.map(|group| group.score).sum()
        }
    };
    let score = score.unwrap_or(0.0);
    if let Some(range) = &expectation.score
        && !(range.start() - SCORE_EPSILON..=range.end() + SCORE_EPSILON).contains(&score)
    {
        unmet.push(format!("It should earn {}.", score_in_words(range)));
    }
    match (
        expectation.full_score.filter(|_| has_maximum),
        score >= result.max_score - SCORE_EPSILON,
    ) {
        (Some(true), false) => unmet.push("It should earn all points.".into()),
        (Some(false), true) => unmet.push("It should not earn all points.".into()),
        _ => {}
    }
    unmet
}

/// The unmet demands that a single test would meet.
fn unmet_by_some_test(expectation: &Expectation, result: &SubmissionResult) -> Vec<String> {
    let mut unmet = Vec::new();
    let scope = expectation
        .scope
        .as_ref()
        .map(|scope| format!(" of {}", scope.glob()));
    let scope = scope.unwrap_or_default();
    let required = &expectation.required;
    if !required.is_empty()
        && !judged(expectation, result).any(|test| required.contains(&test.verdict()))
    {
        unmet.push(format!(
            "It should get {} on some test{scope}.",
            either(required)
        ));
    }
    if let Some(message) = &expectation.message
        && !judged(expectation, result).any(|test| test.ruling.message.contains(message))
    {
        unmet.push(format!(
            "The checker should say `{message}` on some test{scope}."
        ));
    }
    unmet
}

fn judged<'a>(
    expectation: &Expectation,
    result: &'a SubmissionResult,
) -> impl Iterator<Item = &'a TestResult> {
    (result.tests.iter())
        .filter(|test| test.verdict() != Verdict::Skipped && expectation.covers(&test.name))
}

fn either(verdicts: &[Verdict]) -> String {
    let distinct = BTreeSet::from_iter(verdicts).into_iter();
    Vec::from_iter(distinct.map(|verdict| verdict.code())).join(" or ")
}
