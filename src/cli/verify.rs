//! `pourjudge verify`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pourjudge::commands::verify::{Request, verify};
use pourjudge::model::{Shard, Verification};
use pourjudge::report::{self, Report, harmless_line};

use super::flags::{JudgeFlags, LimitFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

/// A log has no progress bar, and gets a line for a step that starts this long after the last such line.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Check problems: their tests, checkers, time limits and example solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge verify pots
  pourjudge verify contest/ --report junit=verify.xml
  pourjudge verify problems/ --solutions archive/ --out results")]
pub struct Args {
    /// Problems, or folders of them [default: this folder, ./problems or the bundled ones]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Judge the solutions in DIR/PROBLEM/ in place of the problems' own examples
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// Keep the results here: resume from them, and list the verdicts that changed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Do only part K of N, to be joined by `pourjudge merge`
    #[arg(long, value_name = "K/N", requires = "out")]
    shard: Option<Shard>,
    /// Let the accepted solution write the answers that are missing
    #[arg(long, conflicts_with = "shard")]
    write_answers: bool,
    /// Also run the tests that can no longer change a verdict or score
    #[arg(long)]
    all_tests: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let request = Request {
        problems: args.problems,
        solutions: args.solutions,
        out: args.out,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        all_tests: args.all_tests,
        write_answers: args.write_answers,
    };
    let mut reused = 0;
    let outcome = args.judge.judge().and_then(|judge| {
        let progress = terminal::progress(None, "steps");
        let reported = Mutex::new(Instant::now());
        let on_step = |name: &str| {
            progress.inc(1);
            if progress.is_hidden()
                && let Ok(mut reported) = reported.lock()
                && reported.elapsed() >= LOG_EVERY
            {
                *reported = Instant::now();
                let _ = writeln!(io::stderr(), "verifying {}", harmless_line(name));
            }
            progress.set_message(harmless_line(name).into_owned());
        };
        let found;
        (found, reused) = verify(&judge, &request, |it| args.limits.apply(it), &on_step)?;
        Ok(Report::Verification(found))
    });
    let empty = Report::Verification(Verification::new("problems"));
    args.output.deliver(outcome, empty, |report| match report {
        Report::Verification(found) if request.out.is_some() => since_last_run(found, reused),
        _ => Vec::new(),
    })
}

fn since_last_run(found: &Verification, reused: usize) -> Vec<String> {
    let mut changes = Vec::new();
    for problem in &found.problems {
        changes.extend(problem.solutions.iter().filter_map(|it| {
            let [before, after] = [it.changed_from?, it.result.grade()].map(report::grade);
            Some(format!(
                "  {}  {}  {before} -> {after}",
                problem.name, it.result.name
            ))
        }));
    }
    let counts = vec![
        format!("Stored results that still held: {reused}."),
        format!("Verdicts changed since the last run: {}.", changes.len()),
    ];
    [counts, changes].concat()
}
