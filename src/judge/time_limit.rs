//! Derives the time limit of a package that states none from the times of its solutions.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::error::PrepareError;
use super::executor::Purpose;
use super::host::Judge;
use super::runner::skipped;
use super::schedule::Entry;
use super::session::Session;
use crate::language::Profile;
use crate::model::{Cause, Ruling, SubmissionResult, TestResult, Verdict, digest};
use crate::problem::{Example, Problem, Test, TimeBound};

/// The limit under which solutions are timed.
const PROVISIONAL_MS: u64 = 60_000;

/// The results of the solutions that were timed on all tests, by name.
pub type Timings = HashMap<String, SubmissionResult>;

/// The solutions that must fit in the limit.
fn timed_examples(problem: &Problem) -> Vec<&Example> {
    // A solution that an interactor has rejected may go on for as long as it is allowed to.
    let bounds = |example: &&Example| {
        (!problem.is_dialogue() || example.is_accepted())
            && (example.expectations.iter()).any(|it| it.timing == Some(TimeBound::Lower))
    };
    problem.examples.iter().filter(bounds).collect()
}

/// The time limit of `problem` in milliseconds, unless its package states one.
///
/// Its solutions are timed once. The limit is then kept in the cache for as long as they and the
/// tests stay the same, so that no later grade depends on a new timing.
pub fn derive(judge: &Judge, problem: &Problem) -> Result<Option<(u64, Timings)>, PrepareError> {
    if !problem.time_rule.derives_limit || problem.tests.is_empty() {
        return Ok(None);
    }
    let cache = judge.builder().cache_folder().map_err(io::Error::other)?;
    let file = cache.join("time-limits").join(time_limit_key(problem)?);
    if let Some(time_ms) = read(&file) {
        return Ok(Some((time_ms, Timings::new())));
    }

    let examples = timed_examples(problem);
    let entries = examples.iter().map(|example| entry(problem, example));
    // The time that filling local variables takes must not raise the limit.
    let session = Session::new(judge, problem)
        .with_profile(Profile::Plain)
        .with_time_limit(PROVISIONAL_MS);
    let results = session.judge_all(entries.collect(), false);
    let failure = |reason: String| PrepareError::NoTimeLimit {
        problem: problem.name.clone(),
        reason,
    };
    let is_broken =
        |it: &&SubmissionResult| matches!(it.ruling.cause, Some(Cause::Host | Cause::Problem));
    if let Some(broken) = results.iter().find(is_broken) {
        return Err(failure(format!(
            "{}: {}",
            broken.name, broken.ruling.message
        )));
    }
    if !results.iter().any(|result| result.verdict().is_accepted()) {
        return Err(failure(match results.first() {
            Some(first) => format!(
                "no solution is accepted ({}: {})",
                first.name, first.ruling.message
            ),
            None => "it has no accepted solution".into(),
        }));
    }
    let slowest = (examples.iter().zip(&results))
        .filter_map(|(&example, result)| Some((example, slowest_bound(example, result)?)));
    let times = judge
        .pool
        .map(&Vec::from_iter(slowest), |&(example, timed)| {
            cold_ms(&session, example, timed).unwrap_or(timed.usage.cpu_ms)
        });
    let slowest_ms = times.into_iter().fold(0.0, f64::max);
    let rule = problem.time_rule;
    let steps = (slowest_ms * rule.headroom / rule.step_ms as f64)
        .ceil()
        .max(1.0);
    let time_ms = keep(&file, steps as u64 * rule.step_ms)?;
    let is_whole = |(example, _): &(&Example, _)| {
        (problem.tests.iter()).all(|it| example.bounds(TimeBound::Lower, &it.name))
    };
    let whole = examples.into_iter().zip(results).filter(is_whole);
    let timings = whole.map(|(_, result)| (result.name.clone(), result));
    Ok(Some((time_ms, timings.collect())))
}

/// The time of a cold run, if the `timed` one may have been warm. A limit must leave room for that.
fn cold_ms(session: &Session<'_>, example: &Example, timed: &TestResult) -> Option<f64> {
    let program = session.build(&example.source).ok()?;
    session.executor(&program, Purpose::Grade).warm_runs()?;
    let tests = &session.problem().tests;
    let test = tests.iter().find(|it| it.name == timed.name)?;
    let cold = session.runner(&program).judge(test);
    cold.verdict().is_accepted().then_some(cold.usage.cpu_ms)
}

/// An entry that passes over the tests on which `example` need not be fast.
fn entry(problem: &Problem, example: &Example) -> Entry {
    let passed_over = |test: &Test| {
        let is_timed = example.bounds(TimeBound::Lower, &test.name);
        (!is_timed).then(|| TestResult {
            ruling: Ruling::plain(Verdict::Accepted),
            ..skipped(test)
        })
    };
    Entry {
        source: example.source.clone(),
        known: problem.tests.iter().map(passed_over).collect(),
    }
}

/// The slowest of the accepted tests on which `example` must fit in the limit with room to spare.
pub fn slowest_bound<'a>(
    example: &Example,
    result: &'a SubmissionResult,
) -> Option<&'a TestResult> {
    let bounds = |test: &&TestResult| {
        test.verdict().is_accepted() && example.bounds(TimeBound::Lower, &test.name)
    };
    (result.tests.iter().filter(bounds)).max_by(|a, b| a.usage.cpu_ms.total_cmp(&b.usage.cpu_ms))
}

/// A hash of all that a derived time limit depends on.
pub fn time_limit_key(problem: &Problem) -> io::Result<String> {
    let rule = problem.time_rule;
    let mut parts = vec![
        format!("1 {} {}", rule.headroom, rule.step_ms),
        problem.checker_fingerprint()?,
    ];
    parts.extend(problem.test_fingerprints()?);
    for example in timed_examples(problem) {
        parts.push(example.source.hash()?.to_string());
    }
    Ok(digest(&parts))
}

fn read(file: &Path) -> Option<u64> {
    fs::read_to_string(file)
        .ok()?
        .parse()
        .ok()
        .filter(|&time_ms| time_ms > 0)
}

/// Stores `time_ms`, unless another process stored a limit first, and returns the one that stands.
fn keep(file: &Path, time_ms: u64) -> io::Result<u64> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    write!(draft, "{time_ms}")?;
    if let Err(refused) = draft.persist_noclobber(file) {
        match read(file) {
            Some(earlier) => return Ok(earlier),
            None => drop(refused.file.persist(file)?),
        }
    }
    Ok(time_ms)
}
