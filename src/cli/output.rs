//! Prints a command's results and writes its reports, whether or not the command succeeded.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use pourjudge::model::Results;
use pourjudge::report::{FileFormat, Report, harmless_line};

use super::{Failure, Status, terminal};

/// Where results go, and for whom.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to print; github is text with annotations and a step summary
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write a report: json, junit, html, markdown or gradescope (repeatable)
    #[arg(long = "report", value_name = "KIND=PATH", value_parser = report_target)]
    reports: Vec<(FileFormat, PathBuf)>,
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

fn report_target(text: &str) -> Result<(FileFormat, PathBuf), &'static str> {
    const USAGE: &str = "write KIND=PATH, where KIND is json, junit, html, markdown or gradescope";
    let (kind, path) = text
        .split_once('=')
        .filter(|it| !it.1.is_empty())
        .ok_or(USAGE)?;
    let format = match kind.to_lowercase().as_str() {
        "json" => FileFormat::Json,
        "junit" => FileFormat::Junit,
        "html" => FileFormat::Html,
        "markdown" => FileFormat::Markdown,
        "gradescope" => FileFormat::Gradescope,
        _ => return Err(USAGE),
    };
    Ok((format, path.into()))
}

impl OutputFlags {
    /// Whether any of the output is meant for students.
    pub fn is_for_students(&self) -> bool {
        self.student_view || self.reports.iter().any(|it| it.0 == FileFormat::Gradescope)
    }

    /// Prints a command's report, with `epilogue` after its text, and writes the files.
    ///
    /// If the command failed, the files and the JSON are those of `empty`, with the reason.
    pub fn deliver(
        &self,
        outcome: Result<Report, Failure>,
        mut empty: Report,
        epilogue: impl FnOnce(&Report) -> Vec<String>,
    ) -> Result<Status, Failure> {
        let failure = match outcome {
            Ok(mut report) => {
                self.publish(&report, |shown| {
                    let lines = epilogue(shown).into_iter();
                    lines.fold(shown.text(), |text, line| {
                        text + &harmless_line(&line) + "\n"
                    })
                })?;
                // Some of a class's files may have been in the way.
                return report
                    .error_mut()
                    .take()
                    .map_or(Ok(Status::of(&report)), |it| Err(Failure::new(it)));
            }
            Err(failure) => failure,
        };
        *empty.error_mut() = Some(failure.to_string());
        if let Err(second) = self.publish(&empty, |_| String::new()) {
            terminal::error(&second.to_string());
        }
        Err(if self.student_view {
            failure.redacted()
        } else {
            failure
        })
    }

    /// Delivers the results of programs on `problem`.
    pub fn deliver_programs(
        &self,
        problem: &str,
        results: Result<Results, Failure>,
    ) -> Result<Status, Failure> {
        let empty = Report::Programs(Results::new(problem));
        self.deliver(results.map(Report::Programs), empty, |_| Vec::new())
    }

    /// Tries every destination, so that one that fails does not cost the others.
    fn publish(
        &self,
        report: &Report,
        text: impl FnOnce(&Report) -> String,
    ) -> Result<(), Failure> {
        let redacted = self.student_view.then(|| report.redacted());
        let report = redacted.as_ref().unwrap_or(report);
        let mut outcome = Ok(());
        for (format, path) in &self.reports {
            let file =
                fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
            outcome = outcome.and(write(report, *format, file, path));
        }
        outcome.and(match self.format {
            Format::Text => terminal::print(&text(report)),
            Format::Github => {
                let log = text(report) + &report.annotations(&self.files);
                terminal::print(&log).and(append_step_summary(report))
            }
            Format::Json => terminal::stream(|out| report.write(FileFormat::Json, out)),
        })
    }
}

fn write(
    report: &Report,
    format: FileFormat,
    file: io::Result<File>,
    path: &Path,
) -> Result<(), Failure> {
    let written = file.map(BufWriter::new).and_then(|mut file| {
        report.write(format, &mut file)?;
        file.flush()
    });
    written.map_err(|error| Failure::file("write", path, error))
}

fn append_step_summary(report: &Report) -> Result<(), Failure> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = File::options().append(true).create(true).open(&path);
    write(report, FileFormat::Markdown, file, path.as_ref())
}
