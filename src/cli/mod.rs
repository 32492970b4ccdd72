//! Arguments to library calls to an exit code.

mod batch;
mod check;
mod doctor;
mod exhaust;
mod flags;
mod grade;
mod list;
mod manual;
mod merge;
mod new;
mod outcome;
mod output;
mod run;
mod search;
mod show;
mod solve;
mod stress;
mod terminal;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use pourjudge::report::harmless_line;

use outcome::{Failure, Status};

const AFTER_HELP: &str = "\
Examples:
  pourjudge list
  pourjudge run pots solution.cpp
  pourjudge grade pots submissions.zip --out results

Exit codes:
  0  everything was accepted
  1  something was not accepted
  2  wrong usage, a broken problem, no tests or a judge error";

/// Grades programs the way an online judge does, in a sandbox and without root
#[derive(Parser)]
#[command(name = "pourjudge", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Check(check::Args),
    Solve(solve::Args),
    List(list::Args),
    Show(show::Args),
    Grade(grade::Args),
    Batch(batch::Args),
    Exhaust(exhaust::Args),
    Stress(stress::Args),
    New(new::Args),
    Verify(verify::Args),
    Merge(merge::Args),
    Doctor(doctor::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

/// Runs the command that the arguments name.
pub fn main() -> ExitCode {
    let outcome = match parse().command {
        Command::Run(args) => run::run(args),
        Command::Check(args) => check::run(args),
        Command::Solve(args) => solve::run(args),
        Command::List(args) => list::run(args),
        Command::Show(args) => show::run(args),
        Command::Grade(args) => grade::run(args),
        Command::Batch(args) => batch::run(args),
        Command::Exhaust(args) => exhaust::run(args),
        Command::Stress(args) => stress::run(args),
        Command::New(args) => new::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => manual::completions(args, Cli::command()),
        Command::Man(args) => manual::man(args, Cli::command()),
    };
    let status = outcome.unwrap_or_else(|failure: Failure| {
        terminal::error(&failure.to_string());
        Status::Broken
    });
    status.into()
}

/// Parses the arguments, or exits with the help or a complaint.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The complaint quotes an argument, which a glob may have made of a stranger's file name.
        let mut arguments = std::env::args_os().map(|one| one.to_string_lossy().into_owned());
        if !error.use_stderr() || arguments.all(|one| harmless_line(&one) == one) {
            error.exit();
        }
        terminal::error(error.to_string().trim_start_matches("error: "));
        std::process::exit(error.exit_code())
    })
}
