//! The failures that a page explains, each fault once.

use askama::Template;

use super::common::quotations;
use super::picture::Picture;
use crate::model::excerpt::shortened;
use crate::model::{Cause, Diagnostic, DiffSide, Ruling, SubmissionResult, TestResult, Verdict};
use crate::report::finding::{self, Finding};
use crate::report::{explain, words};

/// The most failed tests that get their evidence, besides the deciding one.
const EXPLAINED: usize = 3;
/// The most failed tests that a teacher gets the evidence of, besides those.
const REVIEWED: usize = 20;
/// The most characters shown of an input, an output or a log.
const EXCERPT_CHARS: usize = 8000;

const SEARCHED: &str = "A small input on which the program fails. It was found by a search and does not affect the score.";
const HIDDEN: &str = "This test is hidden, so its input and the program's output are not shown.";
const OWN_TESTS: &str = "Make up inputs of your own, and work their answers out by hand. Try the smallest \
    and the largest that the problem allows, and any with equal, zero or negative values.";

/// A failure with its evidence.
#[derive(Template)]
#[template(path = "evidence.html")]
pub struct Evidence<'a> {
    finding: Finding<'a>,
    /// What to say of where the input comes from.
    note: &'static str,
    is_review: bool,
    /// Those that no earlier failure on the page has.
    warnings: Vec<&'a Diagnostic>,
    hints: Vec<&'a str>,
}

impl Evidence<'_> {
    fn fault(&self) -> Option<&Diagnostic> {
        self.finding.ruling.detail.as_ref()?.fault.as_ref()
    }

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
pub fn of(submission: &SubmissionResult, is_review: bool) -> Vec<Evidence<'_>> {
    let search = submission
        .search
        .as_ref()
        .filter(|_| submission.own_search().is_none());
    let searched = search.and_then(|it| Some(&it.counterexample.as_ref()?.ruling));
    let is_searched = |ruling: &Ruling| searched.is_some_and(|it| std::ptr::eq(it, ruling));
    let mut own = finding::own(submission);
    let mut tests = finding::examples(submission, EXPLAINED);
    if is_review {
        let is_new = |test: &&TestResult| {
            finding::failed(test) && !tests.iter().any(|it| std::ptr::eq(*it, *test))
        };
        let more = Vec::from_iter(submission.tests.iter().filter(is_new).take(REVIEWED));
        tests.extend(more);
    } else if let Some(at) = own.iter().position(|it| is_searched(it.ruling)) {
        drop_repeats(&mut own, at, &mut tests);
    }

    let own = own
        .into_iter()
        .map(|it| (it, if is_searched(it.ruling) { SEARCHED } else { "" }));
    let tests = tests.into_iter().map(|test| {
        let is_redacted = test.hidden && explain::input_of(&test.ruling).is_none();
        (
            Finding::of_test(test),
            if is_redacted { HIDDEN } else { "" },
        )
    });
    let (mut warned, mut hinted) = (Vec::new(), Vec::new());
    let evidence = own.chain(tests).map(|(finding, note)| {
        let detail = finding.ruling.detail.as_deref();
        // A hidden test with nothing else to show leaves the student to find an input.
        let is_bare = note == HIDDEN && detail.is_none() && search.is_none();
        let fallback =
            (is_bare && finding.ruling.verdict == Verdict::WrongAnswer).then_some(OWN_TESTS);
        Evidence {
            warnings: unseen(detail.into_iter().flat_map(|it| &it.warnings), &mut warned),
            hints: unseen(
                detail
                    .into_iter()
                    .flat_map(explain::hints_of)
                    .chain(fallback),
                &mut hinted,
            ),
            finding,
            note,
            is_review,
        }
    });
    evidence.collect()
}

/// Where the search's failure, which is `own[at]`, and a test's are the same fault, leaves the one
/// with the shorter input. A test with a hint of its own stays.
fn drop_repeats(own: &mut Vec<Finding<'_>>, at: usize, tests: &mut Vec<&TestResult>) {
    let found = own[at];
    let repeats = |test: &TestResult| kind(&test.ruling) == kind(found.ruling);
    let length = |input: Option<&str>| input.map_or(usize::MAX, |it| it.trim_end().len());
    let is_as_small =
        |test: &TestResult| length(explain::input_of(&test.ruling)) <= length(found.input);
    if tests.iter().any(|test| repeats(test) && is_as_small(test)) {
        own.remove(at);
    } else {
        let has_hint = |test: &TestResult| {
            test.ruling
                .detail
                .as_ref()
                .is_some_and(|it| it.test_hint.is_some())
        };
        tests.retain(|test| !repeats(test) || has_hint(test));
    }
}

/// What tells one fault from another: its line if that is known, and else its cause.
fn kind(ruling: &Ruling) -> Result<&Diagnostic, Option<Cause>> {
    let fault = ruling.detail.as_ref().and_then(|it| it.fault.as_ref());
    fault.ok_or(ruling.cause)
}

/// Those of `items` that are not yet among the `seen` ones, to which they are added.
fn unseen<T: Copy + PartialEq>(items: impl Iterator<Item = T>, seen: &mut Vec<T>) -> Vec<T> {
    let new = Vec::from_iter(items.filter(|it| !seen.contains(it)));
    seen.extend(&new);
    new
}
