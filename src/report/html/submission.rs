//! The page of one student, or of the programs that one command judged.

use askama::Template;

use super::common::{self, percent, quotations};
use super::picture::Picture;
use crate::archive::text;
use crate::model::excerpt::shortened;
use crate::model::{DiffSide, Results, SubmissionResult, TestResult, Verdict};
use crate::report::finding::{self, Finding};
use crate::report::{explain, words};

/// The most failed tests that get their evidence, besides the deciding one.
const EXPLAINED: usize = 3;
/// The most failed tests that a teacher gets the evidence of, besides those.
const REVIEWED: usize = 20;
/// The most characters shown of a student's files. `sources/` has them whole.
const SOURCE_CHARS: usize = 200_000;
/// The most tests that get a row. Failures come first in the choice.
const LISTED: usize = 1000;
/// The most characters shown of an input, an output or a log.
const EXCERPT_CHARS: usize = 8000;

#[derive(Template)]
#[template(path = "submission.html")]
pub struct Page<'a> {
    pub results: &'a Results,
    pub submissions: &'a [SubmissionResult],
    /// The files that were judged, if the page is the teacher's.
    pub files: Option<&'a [(String, Vec<u8>)]>,
}

impl<'a> Page<'a> {
    pub fn new(results: &'a Results) -> Self {
        Self {
            results,
            submissions: &results.submissions,
            files: None,
        }
    }

    fn is_review(&self) -> bool {
        self.files.is_some()
    }

    /// The name and the lines of each file that is text, as far as they fit.
    fn sources(&self) -> Vec<(&str, Vec<String>)> {
        let mut room = SOURCE_CHARS;
        let files = self
            .files
            .into_iter()
            .flatten()
            .map(|(name, bytes)| (&**name, text::decode_lines(bytes)));
        let lines = |(name, text): (_, String)| {
            let shown = shortened(&text, room);
            room = room.saturating_sub(shown.chars().count());
            (name, shown.lines().map(str::to_owned).collect())
        };
        files.filter(|it| !it.1.contains('\0')).map(lines).collect()
    }

    fn title(&self) -> String {
        match self.submissions {
            [one] => format!("{}: {}", self.results.problem, one.name),
            _ => self.results.problem.clone(),
        }
    }
}

/// A failure with its evidence.
#[derive(Template)]
#[template(path = "evidence.html")]
struct Evidence<'a> {
    finding: Finding<'a>,
    /// What to say of where the input comes from.
    note: &'static str,
    is_review: bool,
}

impl Evidence<'_> {
    fn picture(&self) -> Option<Picture<'_>> {
        Picture::new(self.finding.ruling.detail.as_ref()?.paths.as_ref()?)
    }

    /// The titles and texts of what the program was given, and of what it printed.
    fn excerpts(&self) -> Vec<(String, String)> {
        let ruling = self.finding.ruling;
        let titled = |title: &str, text: Option<&str>| Some((title.to_owned(), text?.to_owned()));
        let mut excerpts = Vec::from_iter(titled("input", self.finding.input));
        if let Some(detail) = &ruling.detail {
            excerpts.extend(explain::setup_of(detail));
            if self.is_review {
                excerpts.extend(titled("output", detail.output.as_deref()));
                excerpts.extend(titled("expected answer", detail.answer.as_deref()));
            } else {
                excerpts.extend(titled("output", explain::output_of(detail)));
            }
            excerpts.extend(titled(
                explain::stderr_title(ruling),
                detail.stderr.as_deref(),
            ));
        }
        excerpts.retain(|(_, text)| !text.trim_end().is_empty());
        for (_, text) in &mut excerpts {
            *text = shortened(text.trim_end(), EXCERPT_CHARS).into_owned();
        }
        excerpts
    }
}

/// What the submission's own failures and its first failed tests of each kind have to show.
fn evidence(submission: &SubmissionResult, is_review: bool) -> Vec<Evidence<'_>> {
    let searched = (submission.search.as_ref()).and_then(|search| search.counterexample.as_ref());
    let own = finding::own(submission).into_iter().map(|finding| {
        let is_searched = searched.is_some_and(|found| std::ptr::eq(&found.ruling, finding.ruling));
        let note = if is_searched && submission.own_search().is_none() {
            "A small input on which the program fails. It was found by a search and does not \
             affect the score."
        } else {
            ""
        };
        Evidence {
            finding,
            note,
            is_review,
        }
    });
    let mut tests = finding::examples(submission, EXPLAINED);
    if is_review {
        let is_new = |test: &&TestResult| {
            finding::failed(test) && !tests.iter().any(|it| std::ptr::eq(*it, *test))
        };
        let more = Vec::from_iter(submission.tests.iter().filter(is_new).take(REVIEWED));
        tests.extend(more);
    }
    let tests = tests.into_iter().map(|test| Evidence {
        is_review,
        finding: Finding::of_test(test),
        note: if test.hidden && explain::input_of(&test.ruling).is_none() {
            "This test is hidden, so its input and the program's output are not shown."
        } else {
            ""
        },
    });
    own.chain(tests).collect()
}

fn skipped(submission: &SubmissionResult) -> u64 {
    submission
        .tests
        .iter()
        .filter(|it| it.verdict() == Verdict::Skipped)
        .count() as u64
}

/// The tests that get a row, in order, and how many others were run.
fn listed(submission: &SubmissionResult) -> (Vec<&TestResult>, usize) {
    let run = submission
        .tests
        .iter()
        .filter(|it| it.verdict() != Verdict::Skipped);
    let mut tests: Vec<_> = run.enumerate().collect();
    let left_out = tests.len().saturating_sub(LISTED);
    tests.sort_by_key(|(_, test)| !finding::failed(test));
    tests.truncate(LISTED);
    tests.sort_by_key(|(index, _)| *index);
    (tests.into_iter().map(|(_, test)| test).collect(), left_out)
}
