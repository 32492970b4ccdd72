//! The flags that several commands share. Those for output are in `output`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pourjudge::archive::{self, ArchiveError};
use pourjudge::judge::{Judge, JudgeError, Settings};
use pourjudge::language::Catalog;
use pourjudge::model::Source;
use pourjudge::problem::{self, Problem, parse_size, parse_time};

use super::Failure;
use super::output::OutputFlags;

/// How programs are run.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct JudgeFlags {
    /// How many programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run programs with limits but no isolation; only for code that you trust
    #[arg(long)]
    no_sandbox: bool,
    /// Start every run from nothing, never from a loaded runtime; slower
    #[arg(long)]
    cold: bool,
}

impl JudgeFlags {
    /// A judge for this host.
    pub fn judge(&self) -> Result<Judge, Failure> {
        let settings = Settings {
            jobs: (self.jobs).map_or_else(|| Settings::default().jobs, usize::from),
            sandbox: !self.no_sandbox,
            warm_starts: !self.cold,
        };
        Judge::new(settings).map_err(|error| match error {
            JudgeError::Sandbox(_) => Failure::new(format!(
                "{error}\n`pourjudge doctor` says how to get either; `--no-sandbox` runs code that you trust without"
            )),
            error => Failure::new(error),
        })
    }
}

/// Limits in place of the problem's.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct LimitFlags {
    /// CPU time for each test, such as 1s or 250ms
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Memory for each test, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<u64>,
    /// Output for each test, such as 8MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    output_limit: Option<u64>,
}

impl LimitFlags {
    /// Replaces the limits that were given.
    pub fn apply(&self, problem: &mut Problem) {
        if let Some(time) = self.time_limit {
            problem.set_time_limit(time.as_millis() as u64);
        }
        let limits = &mut problem.limits;
        limits.memory_bytes = self.memory_limit.unwrap_or(limits.memory_bytes);
        limits.output_bytes = self.output_limit.unwrap_or(limits.output_bytes);
    }

    /// The problem that `spec` names, with these limits, for a command that needs no stored tests.
    pub fn problem(&self, spec: &str) -> Result<Problem, Failure> {
        let mut problem = problem::open(spec)?;
        self.apply(&mut problem);
        Ok(problem)
    }
}

/// Tests and limits in place of the problem's.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct TestFlags {
    /// Use the tests in this folder in place of the problem's
    #[arg(long, value_name = "DIR")]
    pub tests: Option<PathBuf>,
    /// Also run the tests that can no longer change the verdict or score
    #[arg(long)]
    pub all_tests: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

impl TestFlags {
    /// The problem that `spec` names, with these tests and limits, ready to judge.
    pub fn problem(&self, spec: &str) -> Result<Problem, Failure> {
        let mut problem = match self.tests {
            Some(_) => problem::open(spec)?,
            None => problem::find(spec)?,
        };
        self.apply(&mut problem)?;
        Ok(problem)
    }

    /// Replaces the tests and limits that were given.
    pub fn apply(&self, problem: &mut Problem) -> Result<(), Failure> {
        if let Some(folder) = &self.tests {
            problem::replace_tests(problem, folder)?;
        }
        self.limits.apply(problem);
        Ok(())
    }
}

/// What a submission's files do not say.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct ProgramFlags {
    /// The language, by the id that `pourjudge doctor` lists [default: by file name]
    #[arg(long, value_name = "ID", value_parser = language)]
    pub language: Option<String>,
    /// The file or class to start from, where several could be meant
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
}

fn language(id: &str) -> Result<String, pourjudge::language::LanguageError> {
    Catalog::load()?.get(id).map(|_| id.to_owned())
}

impl ProgramFlags {
    /// The program in the file, folder or zip at `path`.
    pub fn read(
        &self,
        path: &Path,
        problem: &Problem,
        output: &OutputFlags,
    ) -> Result<Source, ArchiveError> {
        if output.is_for_students() {
            archive::refuse_links(path)?;
        }
        Ok(Source {
            language: self.language.clone(),
            entry: self.entry.clone(),
            ..problem.read_submission(path)?
        })
    }
}

/// The seed of generated inputs.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct SeedFlag {
    /// Generate the same inputs as an earlier run [default: a fresh seed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// What a command that judges nothing can print.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}
