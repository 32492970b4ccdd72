//! Prints a command's results and writes its reports, whether or not the command succeeded.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use pourjudge::model::{Redacted, Results};
use pourjudge::report;

use super::{Failure, terminal};

/// Where results go, and for whom.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to print; github is text with annotations and a step summary
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write a report: json, junit, html, markdown or gradescope (repeatable)
    #[arg(long = "report", value_name = "KIND=PATH", value_parser = report_target)]
    reports: Vec<(Kind, PathBuf)>,
    /// Show only what students may see: nothing of the hidden tests but their verdicts
    #[arg(long)]
    pub student_view: bool,
    /// The file of each submission, in order, for GitHub to attach its annotation to.
    #[arg(skip)]
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Json,
    Junit,
    Html,
    Markdown,
    Gradescope,
}

fn report_target(text: &str) -> Result<(Kind, PathBuf), &'static str> {
    text.split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .and_then(|(kind, path)| Some((Kind::from_str(kind, true).ok()?, path.into())))
        .ok_or("write KIND=PATH, where KIND is json, junit, html, markdown or gradescope")
}

impl OutputFlags {
    /// Whether any of the output is meant for students.
    pub fn is_for_students(&self) -> bool {
        self.student_view
            || self
                .reports
                .iter()
                .any(|(kind, _)| matches!(kind, Kind::Gradescope))
    }

    /// Does `work`, prints its results and writes the reports.
    ///
    /// If it fails, the reports and the JSON say why, under the name `problem`.
    pub fn deliver(
        &self,
        problem: &str,
        work: impl FnOnce() -> Result<Results, Failure>,
    ) -> Result<Results, Failure> {
        self.deliver_as(problem, work, report::text)
    }

    /// The same as [`Self::deliver`], for a command that lays out its own text.
    pub fn deliver_as(
        &self,
        problem: &str,
        work: impl FnOnce() -> Result<Results, Failure>,
        text: impl FnOnce(&Results) -> String,
    ) -> Result<Results, Failure> {
        match work() {
            Ok(results) => self.publish(&results, text).map(|()| results),
            Err(failure) => {
                let mut results = Results::new(problem);
                results.error = Some(failure.to_string());
                if let Err(second) = self.publish(&results, |_| String::new()) {
                    terminal::error(&second.to_string());
                }
                Err(if self.student_view {
                    failure.redacted()
                } else {
                    failure
                })
            }
        }
    }

    /// Tries every destination, so that one that fails does not cost the others.
    fn publish(
        &self,
        results: &Results,
        text: impl FnOnce(&Results) -> String,
    ) -> Result<(), Failure> {
        let redacted = self.student_view.then(|| Redacted::new(results));
        let results = redacted.as_ref().map_or(results, Redacted::results);
        let mut outcome = Ok(());
        for (kind, path) in &self.reports {
            outcome = outcome.and(write_report(*kind, path, results));
        }
        outcome.and(match self.format {
            Format::Text => terminal::print(&text(results)),
            Format::Github => {
                let log = text(results) + &report::annotations(results, &self.files);
                terminal::print(&log).and(append_step_summary(results))
            }
            Format::Json => terminal::stream(|out| report::json(results, out)),
        })
    }
}

fn write_report(kind: Kind, path: &Path, results: &Results) -> Result<(), Failure> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = BufWriter::new(File::create(path)?);
        match kind {
            Kind::Json => report::json(results, &mut file)?,
            Kind::Junit => report::junit(results, &mut file)?,
            Kind::Html => report::html(results, &mut file)?,
            Kind::Markdown => file.write_all(report::markdown(results).as_bytes())?,
            Kind::Gradescope => report::gradescope(&Redacted::new(results), &mut file)?,
        }
        file.flush()
    };
    write().map_err(|error| Failure::file("write", path, error))
}

fn append_step_summary(results: &Results) -> Result<(), Failure> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = File::options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(report::markdown(results).as_bytes()))
        .map_err(|error| Failure::file("write", path.as_ref(), error))
}
