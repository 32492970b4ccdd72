//! Loads a plain folder of tests: its samples, subtasks and settings.

use std::collections::BTreeMap;

use super::pairing::{SAMPLE, is_sample, tests_below};
use super::place::Place;
use super::{
    Aggregate, Checker, DEFAULT_POINTS, Group, Member, Problem, ProblemError, Protocol, Test,
    Validator, parse_size, parse_time, solutions,
};

pub(super) fn load(top: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    (problem.tests, problem.scoring) = scored_tests(top)?;
    if let Some(checker) = top.get("checker.cpp") {
        problem.checker = Checker::Programs(vec![Validator {
            source: checker.program_with_headers(top)?,
            protocol: Protocol::Testlib,
        }]);
    }
    add_statement_and_examples(top, problem)?;
    hydro_settings(top).try_for_each(|file| configure(&file, problem))
}

fn hydro_settings(top: &Place) -> impl Iterator<Item = Place> {
    let names = ["config.yaml", "config.yml"].into_iter();
    names.filter_map(|name| top.get(name))
}

/// Adds `statement.md` and `solutions/`, which need no `problem.toml`.
pub(super) fn add_statement_and_examples(
    top: &Place,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let statement = top.get("statement.md");
    problem.statement = statement.map(|file| file.data()).transpose()?;
    let solutions = top.get("solutions").filter(Place::is_folder);
    solutions.map_or(Ok(()), |folder| solutions::add_examples(&folder, problem))
}

/// Applies the settings that Hydro keeps beside its tests. Luogu's, keyed by file, are refused.
fn configure(file: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    let settings: BTreeMap<String, serde_json::Value> = file.yaml(&file.text()?)?;
    for (key, value) in &settings {
        let invalid = |reason| file.invalid(format!("{key}: {reason}"));
        match (key.as_str(), value.as_str().map(str::to_lowercase)) {
            ("type" | "checker_type", Some(kind)) if kind == "default" => {}
            ("time", Some(time)) => {
                problem.limits.time_ms = parse_time(&time).map_err(invalid)?.as_millis() as u64;
            }
            ("memory", Some(size)) => {
                let binary = format!("{}ib", size.trim_end_matches(['i', 'b']));
                problem.limits.memory_bytes = parse_size(&binary).map_err(invalid)?;
            }
            _ => return Err(file.unsupported(format!("the setting `{key}`; use a problem.toml"))),
        }
    }
    Ok(())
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
    let mut groups = match hydro_settings(top).next() {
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
