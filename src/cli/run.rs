//! `pourjudge run`.

use std::collections::HashMap;
use std::path::PathBuf;

use pourjudge::archive::ArchiveError;
use pourjudge::commands::run;
use pourjudge::judge::RandomTests;
use pourjudge::model::{Results, Source};

use super::flags::{JudgeFlags, ProgramFlags, SeedFlag, TestFlags};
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
    /// Executables, source files, or folders or archives of sources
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
    args.output.deliver_programs(&args.problem, judge(&args))
}

fn judge(args: &Args) -> Result<Results, Failure> {
    let problem = args.tests.problem(&args.problem)?;
    let mut programs = Vec::new();
    for (path, name) in args.submissions.iter().zip(names(&args.submissions)) {
        programs.push(match args.program.read(path, &problem, &args.output) {
            Ok(source) => Ok(Source {
                name: name.unwrap_or_else(|| source.name.clone()),
                ..source
            }),
            Err(ArchiveError::Io { path, cause }) => {
                return Err(Failure::file("read", &path, cause));
            }
            Err(fault) => Err((path.display().to_string(), fault)),
        });
    }
    let random = args
        .random
        .filter(|&count| count > 0)
        .map(|count| RandomTests {
            seed: args.seed.seed.unwrap_or_else(RandomTests::fresh_seed),
            count: count as usize,
        });
    let (judge, bar) = (args.judge.judge()?, terminal::Bar::new("tests"));
    let on_progress = |done, total| bar.show(done, Some(total));
    Ok(run::run(
        &judge,
        problem,
        &programs,
        random,
        args.tests.all_tests,
        on_progress,
    )?)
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
