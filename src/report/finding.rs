//! The failures of a submission, wherever in its result they stand.

use super::explain::input_of;
use crate::model::{Counterexample, Ruling, SubmissionResult, TestResult, Verdict};

/// A ruling with a title and the input that it is about.
#[derive(Clone, Copy)]
pub(super) struct Finding<'a> {
    pub title: &'a str,
    pub ruling: &'a Ruling,
    pub input: Option<&'a str>,
}

impl<'a> Finding<'a> {
    fn new(title: &'a str, ruling: &'a Ruling) -> Self {
        Self {
            title,
            ruling,
            input: input_of(ruling),
        }
    }

    fn of_search(title: &'a str, found: &'a Counterexample) -> Self {
        Self {
            title,
            ruling: &found.ruling,
            input: Some(&found.input),
        }
    }

    pub fn of_test(test: &'a TestResult) -> Self {
        Self::new(&test.name, &test.ruling)
    }
}

/// Whether a test ran and was not accepted.
pub(super) fn failed(test: &TestResult) -> bool {
    !matches!(test.verdict(), Verdict::Accepted | Verdict::Skipped)
}

/// The failures that belong to no stored test: what a search found, or a verdict such as `CE`.
pub(super) fn own(submission: &SubmissionResult) -> Vec<Finding<'_>> {
    let mut findings = Vec::new();
    if let Some(search) = &submission.search {
        let found = search.counterexample.iter();
        findings.extend(found.map(|found| Finding::of_search("counterexample", found)));
        let flaky = search.flaky.iter();
        findings.extend(flaky.map(|found| Finding::of_search("flaky failure", found)));
    }
    let verdict = submission.verdict();
    let explained = findings.iter().any(|one| one.ruling.verdict == verdict)
        || (submission.tests.iter()).any(|test| failed(test) && test.verdict() == verdict)
        || submission.parts.iter().any(|one| one.verdict() == verdict);
    if !verdict.is_accepted() && !explained {
        let title = match verdict {
            Verdict::CompileError => "build",
            _ => "submission",
        };
        findings.insert(0, Finding::new(title, &submission.ruling));
    }
    findings
}
