//! `pourjudge grade`.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::ProgressBar;
use pourjudge::class::{Assignment, Due};
use pourjudge::commands::grade::{self, Options, Progress};
use pourjudge::model::{Results, Shard};
use pourjudge::report::{self, Report, harmless_line};

use super::flags::{JudgeFlags, ProgramFlags, TestFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

/// Grade a folder or zip of students
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge grade pots submissions.zip --out results
  pourjudge grade hw3/assignment.toml submissions.zip --out results --roster gradebook.csv
  pourjudge grade pots submissions.zip --out results --only 4211

Run the same command again to resume, or after any change: only what is affected is judged.")]
pub struct Args {
    /// A problem's path or name, or an assignment.toml that names several
    problem: String,
    /// A folder or zip of students, or a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope
    class: PathBuf,
    /// The folder for grades, pages and stored results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take as the program the files that match this pattern, such as 'pots.*' (repeatable)
    #[arg(long, value_name = "GLOB")]
    file: Vec<String>,
    /// Take the latest attempt by this time, such as '2025-10-10 23:59'
    #[arg(long, value_name = "TIME")]
    due: Option<Due>,
    /// A list of students or a course system's gradebook, to fill in [default: the last one]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The roster's column for this assignment
    #[arg(long, value_name = "TITLE", requires = "roster")]
    column: Option<String>,
    /// Your own scores, adjustments, extensions and replacement files [default: DIR/overrides.csv]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Judge this student again, and nobody else (repeatable)
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Grade part K of N of the class; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Add this many generated tests [default: 20 to tests that are public, or as in the last run]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    random: Option<u32>,
    /// The seed of the random tests [default: one for the class, kept in DIR]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let empty = Report::Class(Results::new(&args.problem));
    (args.output).deliver(grade_class(&args).map(Report::Class), empty, |report| {
        epilogue(report, &args.out)
    })
}

fn grade_class(args: &Args) -> Result<Results, Failure> {
    let mut assignment = match Assignment::file_at(args.problem.as_ref()) {
        Some(_) if args.tests.tests.is_some() => {
            return Err(Failure::new(
                "--tests is for one problem, not for an assignment",
            ));
        }
        Some(file) => Assignment::read(&file)?,
        None => Assignment::of(args.tests.problem(&args.problem)?),
    };
    for problem in assignment.problems_mut() {
        args.tests.limits.apply(problem);
    }
    if !args.file.is_empty() {
        assignment.pick_files(&args.file)?;
    }
    assignment.due = args.due.or(assignment.due);
    let options = Options {
        class: args.class.clone(),
        out: args.out.clone(),
        roster: args.roster.clone(),
        column: args.column.clone(),
        overrides: args.overrides.clone(),
        only: args.only.clone(),
        shard: args.shard.unwrap_or(Shard::WHOLE),
        random: args.random.map(|it| it as usize),
        seed: args.seed,
        all_tests: args.tests.all_tests,
        language: args.program.language.clone(),
        entry: args.program.entry.clone(),
    };
    let bar = Bar(Mutex::new(ProgressBar::hidden()));
    Ok(grade::grade(
        &args.judge.judge()?,
        assignment,
        &options,
        &bar,
    )?)
}

/// Whose grade changed, and where the files are.
pub fn epilogue(report: &Report, out: &Path) -> Vec<String> {
    let Report::Class(results) = report else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for run in results.class.iter().flat_map(|class| &class.run) {
        lines.push(String::new());
        for change in &run.changes {
            let who = match &change.id {
                id if *id == change.name => id.clone(),
                id => format!("{} ({id})", change.name),
            };
            let after = report::grade(change.after);
            lines.push(match change.before.map(report::grade) {
                Some(before) => format!("Changed: {who}: {before} -> {after}"),
                None => format!("New: {who}: {after}"),
            });
        }
        let (judged, all, runs) = (run.judged.len(), results.submissions.len(), run.tests_run);
        lines.push(format!(
            "Judged now: {judged} of {all} students, in {runs} test runs."
        ));
        let files = ["grades.csv", "index.html", "feedback/"]
            .into_iter()
            .chain(run.feedback.as_deref());
        let files: Vec<&str> = files.chain(run.gradebook.as_deref()).collect();
        lines.push(format!("In {}: {}", out.display(), files.join(", ")));
    }
    lines
}

/// A progress bar for each stage in turn.
struct Bar(Mutex<ProgressBar>);

impl Bar {
    fn current(&self) -> MutexGuard<'_, ProgressBar> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, steps: usize) {
        let mut bar = self.current();
        bar.finish_and_clear();
        *bar = terminal::progress(Some(steps as u64), "programs");
        bar.set_message(harmless_line(stage).to_string());
    }

    fn advance(&self) {
        self.current().inc(1);
    }
}
