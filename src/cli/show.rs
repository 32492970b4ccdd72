//! `pourjudge show`.

use std::collections::BTreeMap;
use std::fmt::Write;

use pourjudge::archive::text;
use pourjudge::check;
use pourjudge::model::{Limits, SCHEMA, excerpt};
use pourjudge::problem::{self, Checker, ExitCode, Extent, Problem, Spacing, Test, TestKind};
use pourjudge::report::{self, harmless};
use serde::Serialize;

use super::flags::Format;
use super::{Failure, Status, terminal};

/// The most samples that are shown, and the most bytes of each part of one.
const SAMPLES: usize = 20;
const SAMPLE_BYTES: usize = 16 << 10;

/// Show a problem's statement, limits and samples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge show pots
  pourjudge show ./homework --format json")]
pub struct Args {
    /// A path, a name in ./problems or a bundled problem
    problem: String,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What `list` and `show` both tell of a problem.
#[derive(Serialize)]
pub struct Summary {
    pub name: String,
    pub title: Option<String>,
    pub origin: String,
    pub checker: String,
    pub tests: usize,
    pub max_score: f64,
    pub limits: Limits,
    /// Whether `limits.time_ms` is only a placeholder for a limit that solutions decide.
    pub derives_time_limit: bool,
}

#[derive(Serialize)]
struct Document {
    schema: u32,
    #[serde(flatten)]
    summary: Summary,
    input_file: Option<String>,
    output_file: Option<String>,
    /// The names of the files that every test gets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    groups: Vec<GroupSummary>,
    statement: Option<String>,
    samples: Vec<Sample>,
}

#[derive(Serialize)]
struct GroupSummary {
    name: String,
    tests: usize,
    max_score: f64,
}

#[derive(Serialize)]
struct Sample {
    name: String,
    input: String,
    answer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    /// The test's own files, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<ExitCode>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let problem = problem::preview(&args.problem)?;
    let statement = problem.statement.as_ref().map(|it| it.read()).transpose()?;
    let groups = problem
        .scoring
        .leaves()
        .into_iter()
        .filter(|group| !group.name.is_empty());
    // The input of an interactive test is what the interactor knows, not what a program reads.
    let samples = problem.tests.iter().filter(|test| {
        let can_be_shown = problem.interactor.is_none() || test.interaction().is_some();
        !test.hidden && can_be_shown && !problem.is_unmade(test).0
    });
    let document = Document {
        schema: SCHEMA,
        summary: Summary::of(&problem),
        input_file: problem.io.input_file.clone(),
        output_file: problem.io.output_file.clone(),
        files: Vec::from_iter(problem.files.iter().map(|it| it.path.display().to_string())),
        groups: Vec::from_iter(groups.map(|group| GroupSummary {
            name: group.name.clone(),
            tests: group.tests().count(),
            max_score: group.max_score,
        })),
        statement: statement.map(|bytes| text::decode_lines(&bytes)),
        samples: samples
            .take(SAMPLES)
            .map(|test| Sample::of(&problem, test))
            .collect::<Result<_, _>>()?,
    };
    match args.format {
        Format::Json => terminal::stream(|out| report::json(&document, out))?,
        Format::Text => terminal::print(&harmless(&document.text()))?,
    }
    Ok(Status::Success)
}

impl Summary {
    pub fn of(problem: &Problem) -> Self {
        let are_all = |fits: fn(TestKind) -> bool| {
            !problem.tests.is_empty() && problem.tests.iter().all(|it| fits(it.kind()))
        };
        let checker = match &problem.checker {
            Checker::Jugs(_) => "jug verifier",
            Checker::Interactor => "interactor",
            _ if problem.interactor.is_some() => "interactor",
            Checker::Programs(_) => "program",
            _ if are_all(TestKind::is_unit_test) => "unit tests",
            _ if are_all(|kind| kind != TestKind::Program) => "function tests",
            Checker::Compare(comparison) => match comparison.spacing {
                _ if comparison.extent == Extent::Ending => "ending",
                _ if comparison.extent == Extent::Pattern => "regex",
                _ if comparison.tolerance.is_some() => "numbers",
                Spacing::Tokens => "tokens",
                Spacing::Lines => "lines",
                Spacing::Exact => "exact",
            },
        };
        Self {
            name: problem.name.clone(),
            title: problem.title.clone(),
            origin: problem.origin.to_string(),
            checker: checker.into(),
            tests: problem.tests.len(),
            max_score: problem.scoring.max_score,
            limits: problem.limits,
            derives_time_limit: problem.time_rule.derives_limit,
        }
    }
}

impl Sample {
    fn of(problem: &Problem, test: &Test) -> Result<Self, Failure> {
        let answer = match (&test.answer, problem.jug_rules()) {
            _ if test.interaction().is_some() || problem.is_unmade(test).1 => None,
            (Some(_), _) => Some(excerpt::start(check::answer(problem, test)?, SAMPLE_BYTES)?),
            (None, Some(_)) => {
                let mut answer = Vec::new();
                check::write_answer(problem, test, &mut answer)?;
                Some(excerpt::start(&answer[..], SAMPLE_BYTES)?)
            }
            (None, None) => None,
        };
        let mut files = BTreeMap::new();
        for file in test.data_files().iter().take(SAMPLES) {
            let text = excerpt::start(file.data.open()?, SAMPLE_BYTES)?;
            files.insert(file.path.display().to_string(), text);
        }
        let exit_code = problem.exit_code_for(test);
        Ok(Self {
            args: test.args().to_vec(),
            files,
            exit_code: Some(exit_code).filter(|it| {
                *it != ExitCode::default() || answer.is_none() && test.is_exit_code_only()
            }),
            name: test.name.to_string(),
            input: match test.interaction() {
                Some(log) => excerpt::start(log.open()?, SAMPLE_BYTES)?,
                None => excerpt::start(check::input(problem, test)?, SAMPLE_BYTES)?,
            },
            answer,
        })
    }
}

impl Document {
    fn text(&self) -> String {
        let Summary {
            name,
            origin,
            checker,
            limits,
            ..
        } = &self.summary;
        let time = match self.summary.derives_time_limit {
            true => "time derived from the solutions".into(),
            false => report::time(limits.time_ms as f64),
        };
        let [memory, output] =
            [limits.memory_bytes, limits.output_bytes].map(|it| report::memory(it >> 10));
        let mut page =
            format!("{name} ({origin})\nlimits: {time}, {memory} of memory, {output} of output\n");
        if limits.processes > 1 {
            let _ = writeln!(page, "processes: {} at once", limits.processes);
        }
        for (role, file) in [("input", &self.input_file), ("output", &self.output_file)] {
            page.extend(file.as_ref().map(|file| format!("{role} file: {file}\n")));
        }
        if !self.files.is_empty() {
            let _ = writeln!(
                page,
                "files for every test: {}",
                excerpt::listed(&self.files)
            );
        }
        let (tests, points) = (self.summary.tests, report::points(self.summary.max_score));
        let _ = writeln!(
            page,
            "checked by: {checker}\ntests: {tests}, worth {points} points"
        );
        for GroupSummary {
            name,
            tests,
            max_score,
        } in &self.groups
        {
            let _ = writeln!(
                page,
                "  {name}: {tests}, worth {}",
                report::points(*max_score)
            );
        }
        page.extend(
            self.statement
                .as_ref()
                .map(|text| format!("\n{}\n", text.trim_end())),
        );
        for sample in &self.samples {
            let mut section = |title: &str, text: &str| {
                let _ = writeln!(
                    page,
                    "\n## {title} of {}\n\n{}",
                    sample.name,
                    text.trim_end()
                );
            };
            if !sample.args.is_empty() {
                section("Arguments", &report::arguments(&sample.args));
            }
            for (name, text) in &sample.files {
                section(&format!("File {name}"), text);
            }
            if !sample.input.is_empty() || sample.args.is_empty() && sample.files.is_empty() {
                section("Input", &sample.input);
            }
            if let Some(answer) = &sample.answer {
                section("Output", answer);
            }
            if let Some(ExitCode::Exactly(code)) = sample.exit_code {
                section("Exit code", &code.to_string());
            }
        }
        page
    }
}
