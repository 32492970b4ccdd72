//! Static pages that need no other file. The markup is in `templates/`.

mod class;
mod common;
mod evidence;
mod grid;
mod picture;
mod submission;
mod verification;

use std::fmt;
use std::io::{self, Write};

use askama::Template;

use super::harmless::visible;
use crate::model::{Redacted, Results, SubmissionResult, Verification};

/// Writes the results as one page that links to no other.
pub fn html(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    match results.class {
        Some(_) => write_page(&class::Page::new(results, false), out),
        None => write_page(&submission::Page::new(results), out),
    }
}

/// Writes the teacher's overview of a class, with links to the students' pages.
pub fn index_page(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_page(&class::Page::new(results, true), out)
}

/// Writes the page of the student whom [`Redacted::only`] picked.
pub fn feedback_page(redacted: &Redacted, out: &mut dyn Write) -> io::Result<()> {
    write_page(&submission::Page::new(redacted.results()), out)
}

/// Writes the teacher's page on `student`, with their hidden tests and their `files`, by name.
pub fn review_page(
    results: &Results,
    student: &SubmissionResult,
    files: &[(String, Vec<u8>)],
    out: &mut dyn Write,
) -> io::Result<()> {
    let page = submission::Page {
        results,
        submissions: std::slice::from_ref(student),
        files: Some(files),
    };
    write_page(&page, out)
}

pub(super) fn verification_page(found: &Verification, out: &mut dyn Write) -> io::Result<()> {
    write_page(&verification::Page { results: found }, out)
}

fn write_page(page: &impl Template, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{}", Visible(page))
}

/// Spells out the control and bidirectional characters of a whole page, so that no template has
/// to. The templates escape the markup.
struct Visible<T>(T);

impl<T: Template> fmt::Display for Visible<&T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered = self.0.render_into(&mut Visible(formatter));
        rendered.map_err(|_| fmt::Error)
    }
}

impl fmt::Write for Visible<&mut fmt::Formatter<'_>> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut lines = text.split_inclusive('\n');
        lines.try_for_each(|line| match line.strip_suffix('\n') {
            Some(line) => writeln!(self.0, "{}", visible(line.trim_end_matches('\r'))),
            None => self.0.write_str(&visible(line)),
        })
    }
}
