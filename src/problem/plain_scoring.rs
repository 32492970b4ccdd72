//! How tests that have only their names share the points: samples, and Hydro's subtasks.

use super::pairing::{SAMPLE, is_sample, tests_below};
use super::place::Place;
use super::{Aggregate, DEFAULT_POINTS, Group, Member, ProblemError, Test};

/// Hydro's file of settings in a folder of tests. Luogu's has the same name, and is keyed by file.
pub(super) fn hydro_settings(folder: &Place) -> Option<Place> {
    folder
        .get("config.yaml")
        .or_else(|| folder.get("config.yml"))
}

/// The tests below `top`, samples first, and how they share the points.
pub(super) fn scored_tests(top: &Place) -> Result<(Vec<Test>, Group), ProblemError> {
    Ok(score(top, tests_below(top, "", false)?))
}

/// `tests`, which are those of the folder `top`, with the samples first, and how they share the points.
pub(super) fn score(top: &Place, mut tests: Vec<Test>) -> (Vec<Test>, Group) {
    tests
        .iter_mut()
        .for_each(|test| test.hidden = !is_sample(&test.name));
    tests.sort_by_cached_key(|test| test.hidden);
    let (samples, rest) = tests.split_at(tests.partition_point(|test| !test.hidden));
    // Only to Hydro does a name like `2-1` mean a subtask. Elsewhere it may be homework 2, part 1.
    let mut groups = match hydro_settings(top) {
        Some(_) => subtasks(rest, samples.len()),
        None => Vec::new(),
    };
    let all = 0..tests.len();
    let scoring = if rest.is_empty() || samples.is_empty() && groups.is_empty() {
        Group::summed(all)
    } else {
        if groups.is_empty() {
            let group = Group::new("tests", DEFAULT_POINTS, Aggregate::Sum);
            groups.push(group.with_tests(samples.len()..all.end));
        }
        let sample = Group::new(SAMPLE, 0.0, Aggregate::Sum).with_tests(0..samples.len());
        let groups = std::iter::once(sample).chain(groups);
        let groups = groups.filter(|group| !group.members.is_empty());
        Group {
            members: groups.map(Member::from).collect(),
            ..Group::summed(0..0)
        }
    };
    (tests, scoring)
}

/// The subtasks of tests that are all named like `2-1`, if there are several.
fn subtasks(tests: &[Test], mut next: usize) -> Vec<Group> {
    fn subtask(test: &Test) -> Option<&str> {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let (subtask, number) = test.name.rsplit_once(['-', '_'])?;
        let digits = subtask.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (is_number(digits) && is_number(number)).then_some(subtask)
    }
    let runs: Vec<_> = tests.chunk_by(|a, b| subtask(a) == subtask(b)).collect();
    if runs.len() < 2 || tests.iter().any(|test| subtask(test).is_none()) {
        return Vec::new();
    }
    let points = DEFAULT_POINTS / runs.len() as f64;
    let groups = runs.iter().map(|run| {
        next += run.len();
        let name = subtask(&run[0]).unwrap_or_default();
        Group::new(name, points, Aggregate::Min).with_tests(next - run.len()..next)
    });
    groups.collect()
}
