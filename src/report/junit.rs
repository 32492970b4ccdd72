//! JUnit XML, in the shape that GitLab, Jenkins and the GitHub test reporters all read.

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::finding::{self, Finding};
use super::harmless::{harmless, harmless_line};
use super::words;
use crate::model::{Results, SubmissionResult, Verdict};

/// Writes the results as JUnit XML, with a suite for each submission and problem.
pub fn junit(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let (mut suites, mut taken) = (Vec::new(), HashSet::new());
    for submission in &results.submissions {
        let name = words::full_name(submission);
        let name = harmless_line(&name);
        for judged in finding::judged(submission) {
            let whole = submission.parts.is_empty();
            let problem = harmless_line(if whole {
                &results.problem
            } else {
                &judged.name
            });
            // Jenkins takes what follows the last dot for the class.
            let class = format!("{problem}.{}", name.replace('.', "_"));
            let title = format!("{problem}: {name}");
            let mut suite = suite(&title, &unique(class, &mut taken), cases(judged));
            suite.add_property(("verdict", judged.verdict().code()));
            let score = words::score_of(judged);
            suite.add_properties(score.as_deref().map(|score| ("score", score)));
            suites.push(suite);
        }
    }
    write(&results.problem, results.error.as_deref(), suites, out)
}

/// Writes `suites`, after one for the `error` of the whole job.
pub(super) fn write(
    job: &str,
    error: Option<&str>,
    suites: impl IntoIterator<Item = TestSuite>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let job = harmless_line(job);
    let mut report = Report::new(&*job);
    if let Some(error) = error {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status
            .set_type(Verdict::JudgeError.code())
            .set_message(harmless_line(words::first_line(error)))
            .set_description(harmless(error));
        report.add_test_suite(suite(&job, &job, vec![TestCase::new("judge", status)]));
    }
    report.add_test_suites(suites);
    let time = report.test_suites.iter().filter_map(|suite| suite.time);
    report.set_time(time.sum());
    report.serialize(out).map_err(io::Error::other)
}

/// GitLab keeps only the first of two cases with the same class and name.
fn unique(class: String, taken: &mut HashSet<String>) -> String {
    if taken.insert(class.clone()) {
        return class;
    }
    unique(format!("{class} #{}", taken.len() + 1), taken)
}

pub(super) fn suite(name: &str, class: &str, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    suite.set_time(cases.iter().filter_map(|case| case.time).sum());
    for mut case in cases {
        case.set_classname(class);
        suite.add_test_case(case);
    }
    suite
}

fn cases(submission: &SubmissionResult) -> Vec<TestCase> {
    let mut cases: Vec<_> = finding::own(submission).into_iter().map(case).collect();
    for test in &submission.tests {
        let mut case = case(Finding::of_test(test));
        case.time = Duration::try_from_secs_f64(test.usage.wall_ms / 1000.0).ok();
        cases.push(case);
    }
    // A search lists no passing tests, and an empty suite would read as nothing judged.
    if cases.is_empty() {
        let mut case = TestCase::new("submission", TestCaseStatus::success());
        case.system_out = words::progress(submission).map(Into::into);
        cases.push(case);
    }
    cases
}

fn case(finding: Finding<'_>) -> TestCase {
    let verdict = finding.ruling.verdict;
    let mut status = match verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Skipped | Verdict::Missing => TestCaseStatus::skipped(),
        _ if verdict.is_failure() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if !verdict.is_accepted() {
        status.set_message(harmless_line(&words::headline(finding.ruling)));
    }
    if !matches!(verdict, Verdict::Accepted | Verdict::Skipped) {
        // GitLab shows the element's text alone, so that repeats the verdict.
        let text = format!("{verdict} {}", finding.explanation());
        status.set_type(verdict.code()).set_description(text);
    }
    TestCase::new(harmless_line(finding.title), status)
}
