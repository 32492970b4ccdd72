//! `pourjudge run`.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use pourjudge::archive::ArchiveError;
use pourjudge::judge::{Entry, Event, Session};
use pourjudge::model::{Cause, Results, Ruling, Source, SubmissionResult};
use pourjudge::workflow::{counterexample, verify};

use super::flags::{self, JudgeFlags, ProgramFlags, SeedFlag, TestFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

/// Build programs and judge them on a problem's tests
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.requires("random")))]
#[command(after_help = "\
Examples:
  pourjudge run pots solution.cpp
  pourjudge run pots solutions/* --random 50 --report junit=junit.xml
  pourjudge run path/to/tests Main.java --time-limit 2s")]
pub struct Args {
    /// A path, a name in ./problems/, or a bundled problem
    problem: String,
    /// Executables, source files, or folders or zips of sources
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// Add this many generated tests, which a program cannot have learnt by heart
    #[arg(long, value_name = "N", help_heading = "Tests and limits")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    random: Option<u32>,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(mut args: Args) -> Result<Status, Failure> {
    args.output.files.clone_from(&args.submissions);
    let results = args.output.deliver(&args.problem, || judge(&args))?;
    Ok(Status::of(&results))
}

fn judge(args: &Args) -> Result<Results, Failure> {
    let mut problem = args.tests.problem(&args.problem)?;
    let (mut sources, mut places, mut submissions) = (Vec::new(), Vec::new(), Vec::new());
    for (path, name) in args.submissions.iter().zip(names(&args.submissions)) {
        match args.program.read(path, &problem, &args.output) {
            Ok(source) => {
                let name = name.unwrap_or_else(|| source.name.clone());
                sources.push(Source { name, ..source });
                places.push(submissions.len());
                submissions.push(None);
            }
            Err(ArchiveError::Io { path, cause }) => {
                return Err(Failure::file("read", &path, cause));
            }
            // A broken zip, say, is the submission's fault and keeps no other from being judged.
            Err(fault) => {
                let ruling = Ruling::failed(Cause::Unidentified, fault.to_string());
                let (name, points) = (path.display().to_string(), problem.scoring.max_score);
                submissions.push(Some(SubmissionResult::untested(name, ruling, points)));
            }
        }
    }

    let judge = args.judge.judge()?;
    let mut results = flags::results_for(&problem, Some(judge.isolation()));
    verify::settle_time_limit(&judge, &mut problem)?;
    if let Some(count @ 1..) = args.random {
        let seed = args.seed.seed.unwrap_or_else(counterexample::fresh_seed);
        counterexample::add_random_tests(&judge, &mut problem, seed, count as usize)?;
        results.seed = Some(seed);
    }
    let session = judge.open(&problem);
    judge_with_progress(&session, sources, args.tests.all_tests, |entry, result| {
        submissions[places[entry]] = Some(result);
    });
    let submissions: Option<_> = submissions.into_iter().collect();
    results.submissions = submissions.ok_or(Failure::new("a submission was left unjudged"))?;
    Ok(results)
}

/// The whole path of each submission whose file name does not tell it from the others.
fn names(paths: &[PathBuf]) -> Vec<Option<String>> {
    let mut counts = HashMap::<_, usize>::new();
    for path in paths {
        *counts.entry(path.file_name()).or_default() += 1;
    }
    let name = |path: &PathBuf| (counts[&path.file_name()] > 1).then(|| path.display().to_string());
    paths.iter().map(name).collect()
}

fn judge_with_progress(
    session: &Session<'_>,
    sources: Vec<Source>,
    all_tests: bool,
    mut on_result: impl FnMut(usize, SubmissionResult) + Send,
) {
    let tests = session.problem().tests.len() as u64;
    let bar = terminal::progress(Some(tests * sources.len() as u64), "tests");
    let mut left = vec![tests; sources.len()];
    session.judge(sources.into_iter().map(Entry::from), all_tests, |event| {
        match event {
            Event::Test { entry, .. } => {
                left[entry] = left[entry].saturating_sub(1);
                bar.inc(1);
            }
            Event::Finished { entry, result } => {
                bar.inc(left[entry]);
                on_result(entry, result);
            }
        }
        ControlFlow::Continue(())
    });
}
