//! `pourjudge verify`.

use std::cell::RefCell;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use pourjudge::model::{Results, Shard, TestResult, Verdict};
use pourjudge::report::{self, harmless_line};
use pourjudge::workflow::verify::{self, Change, Request};

use super::flags::{JudgeFlags, LimitFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

const BOLD: Style = Style::new().bold();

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
    let history = RefCell::new(String::new());
    let work = || {
        let progress = terminal::progress(None, "steps");
        let on_step = |name: &str| {
            progress.inc(1);
            progress.set_message(harmless_line(name).into_owned());
        };
        let found = verify::verify(
            &args.judge.judge()?,
            &request,
            |it| args.limits.apply(it),
            on_step,
        )?;
        if request.out.is_some() {
            history.replace(since_last_run(&found.changes, found.reused));
        }
        Ok(found.results)
    };
    let results = (args.output).deliver_as("problems", work, |results| {
        text(results) + &history.borrow()
    })?;
    Ok(Status::of(&results))
}

fn text(results: &Results) -> String {
    let mut page = String::new();
    for problem in &results.submissions {
        let _ = writeln!(page, "{BOLD}{}{BOLD:#}", harmless_line(&problem.name));
        let width = problem
            .tests
            .iter()
            .map(|check| check.name.chars().count())
            .max();
        for check in &problem.tests {
            page += &lines(check, width.unwrap_or(0).min(48));
        }
        page.push('\n');
    }
    let checks = results
        .submissions
        .iter()
        .flat_map(|problem| &problem.tests);
    let count = |verdict| {
        checks
            .clone()
            .filter(|check| check.verdict() == verdict)
            .count()
    };
    let (passed, skipped) = (count(Verdict::Accepted), count(Verdict::Skipped));
    let failed = checks.clone().count() - passed - skipped;
    page + &format!("{BOLD}Checks: {passed} passed, {failed} failed, {skipped} skipped.{BOLD:#}\n")
}

fn lines(check: &TestResult, width: usize) -> String {
    let style = report::verdict_style(check.verdict());
    let label = match check.verdict() {
        Verdict::Accepted => "ok",
        Verdict::Skipped => "skip",
        _ => "FAIL",
    };
    let mut message = check.ruling.message.lines().map(harmless_line);
    let (name, first) = (
        harmless_line(&check.name),
        message.next().unwrap_or_default(),
    );
    let mut text = format!("  {style}{label:4}{style:#}  {name:width$}  {first}");
    if check.usage.memory_kib > 0 {
        let (time, memory) = (
            report::time(check.usage.cpu_ms),
            report::memory(check.usage.memory_kib),
        );
        let _ = write!(text, "; at most {time} and {memory}");
    }
    let stderr = check.ruling.detail.iter().flat_map(|detail| &detail.stderr);
    for line in message.chain(
        stderr
            .flat_map(|text| text.lines().take(10))
            .map(harmless_line),
    ) {
        let _ = write!(text, "\n        {line}");
    }
    text + "\n"
}

fn since_last_run(changes: &[Change], reused: usize) -> String {
    let mut text = format!("Stored results that still held: {reused}.\n");
    let _ = writeln!(
        text,
        "Verdicts changed since the last run: {}.",
        changes.len()
    );
    for Change {
        problem,
        solution,
        before,
        after,
    } in changes
    {
        let line = format!("  {problem}  {solution}  {before} -> {after}");
        let _ = writeln!(text, "{}", harmless_line(&line));
    }
    text
}
