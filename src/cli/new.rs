//! `pourjudge new`.

use std::path::PathBuf;

use pourjudge::commands::{new, verify};
use pourjudge::report::harmless_line;

use super::flags::JudgeFlags;
use super::{Failure, Status, terminal};

/// Start a problem that works, to edit into your own
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge new sum
  pourjudge new buckets --from pots
  pourjudge new homework --tests my-tests --solution model.py

Problems to start an assignment from:
  line-count    arguments, files and exit codes
  int-stack     a driver that calls the student's C functions
  median        function tests for Python
  bank-account  a file of unit tests")]
pub struct Args {
    /// The folder to make
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Copy this bundled problem, to make a variant of it
    #[arg(long, value_name = "PROBLEM")]
    from: Option<String>,
    /// Copy the tests in this folder or zip
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    /// Copy this accepted solution, and let it write the answers that are missing
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeFlags,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let request = new::Request {
        from: args.from,
        tests: args.tests,
        solution: args.solution,
    };
    let mut problem = new::create(&args.folder, &request)?;
    let folder = args.folder.to_string_lossy();
    let folder = harmless_line(&folder);
    terminal::print(&format!("Made {folder}. Tests: {}.\n", problem.tests.len()))?;
    let lacks_answers = problem.tests.iter().any(|test| test.lacks_answer());
    if lacks_answers && problem.needs_answers() && request.solution.is_some() {
        let written = verify::write_missing_answers(&args.judge.judge()?, &mut problem)?;
        terminal::print(&format!("Answers written by the solution: {written}.\n"))?;
    }
    terminal::print(&format!(
        "Edit {folder}/problem.toml, then run: pourjudge verify {folder}\n"
    ))?;
    Ok(Status::Success)
}
