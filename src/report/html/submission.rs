//! The page of one student, or of the programs that one command judged.

use askama::Template;

use super::common::{self, percent, quotations};
use super::evidence;
use crate::archive::text;
use crate::model::excerpt::shortened;
use crate::model::{Results, SubmissionResult, TestResult, Verdict};
use crate::report::{finding, words};

/// The most characters shown of a student's files. `sources/` has them whole.
const SOURCE_CHARS: usize = 200_000;
/// The most tests that get a row. Failures come first in the choice.
const LISTED: usize = 1000;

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

/// What to say of a search for a small failing input that found none.
fn fruitless_search(submission: &SubmissionResult) -> Option<String> {
    let search = submission
        .search
        .as_ref()
        .filter(|_| submission.own_search().is_none())?;
    (search.counterexample.is_none() && search.flaky.is_none()).then(|| {
        let tried = words::counted(search.checked, "input");
        format!("A search of {tried} found no small one on which the program fails. Try large inputs, and those at the bounds that the problem states.")
    })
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
