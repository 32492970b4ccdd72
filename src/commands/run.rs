//! Judges programs on a problem's tests.

use std::ops::ControlFlow;

use super::error::CommandError;
use crate::archive::ArchiveError;
use crate::judge::{Entry, Event, Judge, RandomTests};
use crate::model::{Cause, Results, Ruling, Source, SubmissionResult};
use crate::problem::Problem;

/// A program, or the name of one that could not be read, with the reason.
pub type Program = Result<Source, (String, ArchiveError)>;

/// Judges `programs`. `on_progress` hears how many tests are done, and of how many.
pub fn run(
    judge: &Judge,
    mut problem: Problem,
    programs: &[Program],
    random: Option<RandomTests>,
    all_tests: bool,
    on_progress: impl Fn(u64, u64) + Sync,
) -> Result<Results, CommandError> {
    judge.prepare(&mut problem, random)?;
    let entries = Vec::from_iter(programs.iter().flatten().cloned().map(Entry::from));
    let tests = problem.tests.len() as u64;
    let (mut done, total) = (0, tests * entries.len() as u64);
    let (mut left, mut judged) = (vec![tests; entries.len()], vec![None; entries.len()]);
    on_progress(done, total);
    let session = judge.open(&problem);
    session.judge(entries.into_iter(), all_tests, |event| {
        match event {
            Event::Test { entry, .. } => (left[entry], done) = (left[entry] - 1, done + 1),
            Event::Finished { entry, result } => {
                (judged[entry], done) = (Some(result), done + left[entry])
            }
        }
        on_progress(done, total);
        ControlFlow::Continue(())
    });
    let mut judged = judged.into_iter();
    let results = programs.iter().map(|program| match program {
        Ok(_) => judged.next().flatten().expect("every entry is finished"),
        // A broken zip, say, is the submission's fault and keeps no other from being judged.
        Err((name, fault)) => {
            let ruling = Ruling::failed(Cause::Unidentified, fault.to_string());
            SubmissionResult::untested(name, ruling, problem.scoring.max_score)
        }
    });
    let mut submissions = Vec::from_iter(results);
    let built = programs.iter().zip(&mut submissions);
    judge.pool.for_each(built, |(program, result)| {
        if let Ok(source) = program {
            session.explain(source, result);
        }
    });
    Ok(Results {
        origin: Some(problem.origin.to_string()),
        isolation: Some(judge.isolation()),
        seed: random.map(|random| random.seed),
        submissions,
        ..Results::new(&problem.name)
    })
}
