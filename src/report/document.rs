//! The results of any command, in any format.

use std::io::{self, Write};
use std::path::PathBuf;

use super::html::verification_page;
use super::{annotations, gradescope, html, json, junit, markdown, text, verification};
use crate::model::{Redacted, Results, Verification};

/// What a command has to report.
#[derive(Clone, Debug)]
pub enum Report {
    /// The results of `run`, `check`, `exhaust` or `stress`.
    Programs(Results),
    /// The results of `grade`.
    Class(Results),
    /// The results of `verify`.
    Verification(Verification),
}

/// The formats of a report that goes to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// The document itself.
    Json,
    /// JUnit XML.
    Junit,
    /// One page that needs no other file.
    Html,
    /// GitHub's Markdown.
    Markdown,
    /// An autograder's `results.json`, which is always redacted.
    Gradescope,
}

impl Report {
    /// Why the command could not do its job, if it could not.
    pub fn error_mut(&mut self) -> &mut Option<String> {
        match self {
            Self::Programs(results) | Self::Class(results) => &mut results.error,
            Self::Verification(found) => &mut found.error,
        }
    }

    /// What students may see of it.
    pub fn redacted(&self) -> Self {
        match self {
            Self::Programs(results) | Self::Class(results) => {
                Self::Programs(Redacted::new(results).results().clone())
            }
            Self::Verification(found) => Self::Verification(found.redacted()),
        }
    }

    /// The text for a terminal.
    pub fn text(&self) -> String {
        match self {
            Self::Programs(results) | Self::Class(results) => text(results),
            Self::Verification(found) => verification::text(found),
        }
    }

    /// The workflow commands for GitHub Actions. `files` holds the file of each program.
    pub fn annotations(&self, files: &[PathBuf]) -> String {
        match self {
            Self::Programs(results) | Self::Class(results) => annotations(results, files),
            Self::Verification(found) => verification::annotations(found),
        }
    }

    /// Writes it in `format`.
    pub fn write(&self, format: FileFormat, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Programs(results) | Self::Class(results) => match format {
                FileFormat::Json => json(results, out),
                FileFormat::Junit => junit(results, out),
                FileFormat::Html => html(results, out),
                FileFormat::Markdown => out.write_all(markdown(results).as_bytes()),
                FileFormat::Gradescope => gradescope(&Redacted::new(results), out),
            },
            Self::Verification(found) => match format {
                FileFormat::Json => json(found, out),
                FileFormat::Junit => verification::junit(found, out),
                FileFormat::Html => verification_page(found, out),
                FileFormat::Markdown => out.write_all(verification::markdown(found).as_bytes()),
                FileFormat::Gradescope => gradescope(
                    &Redacted::new(&verification::solutions(&found.redacted())),
                    out,
                ),
            },
        }
    }
}
