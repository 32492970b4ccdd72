//! Gets each problem ready for judging, and notes what it was so that a change shows later.

use std::collections::HashSet;
use std::path::PathBuf;

use super::GradeError;
use super::assignment::Task;
use super::judging::fingerprints;
use super::records::{Class, Part};
use crate::judge::Judge;
use crate::model::digest;
use crate::problem::{self, Origin, Problem};
use crate::store::Store;
use crate::workflow::{counterexample, verify};

/// How many tests are added to a bundled problem's, which anyone can read.
const RANDOM_TESTS: usize = 20;

/// Describes a problem as it was loaded, before its limit is settled or tests are added.
pub(super) fn describe(task: &Task, all_tests: bool) -> Result<Part, GradeError> {
    let problem = &task.problem;
    let max_score = problem.scoring.max_score;
    if problem.scoring.open_ended || max_score <= 0.0 {
        let message = format!("{} has no maximum score to grade against", task.name);
        return Err(GradeError::Invalid(message));
    }
    let tests = fingerprints(problem)?;
    let labels: Vec<_> = problem
        .tests
        .iter()
        .map(|test| (&test.name, test.hidden))
        .collect();
    Ok(Part {
        name: task.name.clone(),
        path: real_path(problem),
        points: task.points.unwrap_or(max_score),
        limits: problem.limits,
        derives_limit: problem.time_rule.derives_limit,
        checker: problem.checker_fingerprint()?,
        has_random_tests: has_public_tests(problem, &tests)?,
        scoring: digest(&(format!("{:?}", problem.scoring), labels, all_tests)),
        tests,
    })
}

/// Settles the time limit and adds the random tests. `earlier` are the parts of the last run.
pub(super) fn prepare(
    problem: &mut Problem,
    part: &mut Part,
    earlier: &[Part],
    seed: u64,
    judge: &Judge,
) -> Result<(), GradeError> {
    // A limit that is measured again would move with the load of the machine.
    let measured =
        |old: &&Part| old.derives_limit && old.name == part.name && old.tests == part.tests;
    if let Some(old) = earlier.iter().find(measured).filter(|_| part.derives_limit) {
        problem.set_time_limit(old.limits.time_ms);
    }
    verify::settle_time_limit(judge, problem).map_err(GradeError::problem)?;
    part.limits = problem.limits;
    if part.has_random_tests {
        counterexample::add_random_tests(judge, problem, seed, RANDOM_TESTS)
            .map_err(GradeError::problem)?;
    }
    Ok(())
}

/// Two problems may have one name, such as `tests`. One that has only moved still has its tests.
pub(super) fn require_same_problem(
    stored: &Class,
    parts: &[Part],
    store: &Store,
) -> Result<(), GradeError> {
    let is_among_parts = |old: &Part| {
        let tests: HashSet<&String> = old.tests.iter().collect();
        parts.iter().any(|new| {
            (&old.name, &old.path) == (&new.name, &new.path)
                || new.tests.iter().any(|test| tests.contains(test))
        })
    };
    if stored.parts.iter().any(is_among_parts) {
        return Ok(());
    }
    let (folder, name, origin) = (store.folder().display(), &stored.name, &stored.origin);
    Err(GradeError::Invalid(format!(
        "{folder} holds the results of another problem called {name} ({origin}); choose another --out"
    )))
}

fn real_path(problem: &Problem) -> Option<PathBuf> {
    match &problem.origin {
        Origin::Bundled => None,
        Origin::Path(path) => Some(path.canonicalize().unwrap_or_else(|_| path.clone())),
    }
}

/// A copy of a bundled problem, as in a clone of the repository, is as public as the original.
fn has_public_tests(problem: &Problem, tests: &[String]) -> Result<bool, GradeError> {
    let can_generate = problem.jug_rules().is_some() || problem.generator.is_some();
    let Some(bundled) = problem::bundled(&problem.name).filter(|_| can_generate) else {
        return Ok(false);
    };
    let bundled = bundled?;
    let public = fingerprints(&bundled)?;
    let public: HashSet<_> = bundled
        .tests
        .iter()
        .map(|test| &test.name)
        .zip(&public)
        .collect();
    let mut own = problem.tests.iter().map(|test| &test.name).zip(tests);
    Ok(own.all(|test| public.contains(&test)))
}
