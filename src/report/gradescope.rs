//! Gradescope's `results.json`, which students read.
//!
//! A test with `visibility: hidden` would hide the total as well, so hidden tests get no entry.
//! They count in the entry of their group.

use std::io::{self, Write};

use serde::Serialize;

use super::finding::{self, Finding};
use super::harmless::harmless_line;
use super::{json, words};
use crate::model::{GroupResult, Redacted, SubmissionResult, Verdict};

const NO_GRADE: &str = "This is not a grade: the submission could not be judged. \
    Please tell your teacher.";

#[derive(Serialize)]
struct Entry {
    name: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<f64>,
    output: String,
}

/// Writes the results as a Gradescope autograder must. The scores of several submissions add up.
pub fn gradescope(redacted: &Redacted, out: &mut dyn Write) -> io::Result<()> {
    let results = redacted.results();
    let submissions = &results.submissions;
    let graded = results.error.is_none() && submissions.iter().all(|one| one.score.is_some());
    let mut output: Vec<_> = submissions.iter().flat_map(overview).collect();
    output.extend(results.error.clone());
    output.extend((!graded).then(|| NO_GRADE.to_owned()));
    let mut tests = Vec::new();
    for submission in submissions {
        for judged in finding::judged(submission) {
            let owner = (submissions.len() > 1).then_some(&submission.name);
            let part = (!submission.parts.is_empty()).then_some(&judged.name);
            let prefix = owner
                .into_iter()
                .chain(part)
                .map(|name| format!("{name}: "));
            tests.extend(entries(judged, &prefix.collect::<String>()));
        }
    }
    let scores = submissions.iter().filter_map(|one| one.score);
    let document = serde_json::json!({
        "score": scores.fold(0.0, |sum, score| sum + score),
        "output": output.join("\n"),
        // The default format for `output` would render a program's text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        // Gradescope has no null score, so this tells a 0 that was earned from one that was not.
        "extra_data": { "graded": graded },
        "tests": tests,
    });
    json(&document, out)
}

fn overview(submission: &SubmissionResult) -> Vec<String> {
    let verdict = words::meaning(submission.verdict());
    let mut lines = vec![format!("{}: {verdict}", submission.name)];
    lines.extend(words::progress(submission));
    lines.extend(finding::deciding(submission).map(describe));
    lines.extend(words::adjustments(submission));
    let lines = lines.iter().map(|line| harmless_line(line).into_owned());
    lines.collect()
}

fn describe(finding: Finding<'_>) -> String {
    let (verdict, headline) = (finding.ruling.verdict, words::headline(finding.ruling));
    format!("{verdict} on {}: {headline}", finding.title)
}

/// An entry for each failure or test that has something to show, then one for each group's points.
fn entries(submission: &SubmissionResult, prefix: &str) -> Vec<Entry> {
    let entry = |name: &str, verdict: Verdict, output: String| Entry {
        name: harmless_line(&format!("{prefix}{name}")).into_owned(),
        status: if verdict.is_accepted() {
            "passed"
        } else {
            "failed"
        },
        score: None,
        max_score: None,
        output,
    };
    let visible = (submission.tests.iter())
        .filter(|test| !test.hidden || test.ruling.detail.is_some())
        .filter(|test| test.verdict() != Verdict::Skipped)
        .map(Finding::of_test);
    let findings = finding::own(submission).into_iter().chain(visible);
    let mut entries: Vec<_> = findings
        .map(|finding| entry(finding.title, finding.ruling.verdict, finding.explanation()))
        .collect();

    // Groups stand for the score only where they add up to it.
    let total = [GroupResult {
        name: "total".to_owned(),
        verdict: submission.verdict(),
        score: submission.score,
        max_score: submission.max_score,
    }];
    let groups = submission.groups.as_slice();
    let earned: f64 = groups.iter().filter_map(|group| group.score).sum();
    let possible: f64 = groups.iter().map(|group| group.max_score).sum();
    let add_up = (earned - submission.score.unwrap_or(0.0)).abs() < 0.005
        && (possible - submission.max_score).abs() < 0.005;
    for group in if add_up { groups } else { &total } {
        if group.max_score > 0.0 {
            let output = group_output(submission, group);
            entries.push(Entry {
                score: Some(group.score.unwrap_or(0.0)),
                max_score: Some(group.max_score),
                ..entry(&group.name, group.verdict, output)
            });
        }
    }
    entries
}

fn group_output(submission: &SubmissionResult, group: &GroupResult) -> String {
    let folder = format!("{}/", group.name);
    let mut failures = submission.tests.iter().filter(|test| finding::failed(test));
    match failures.find(|test| test.name.starts_with(&folder)) {
        Some(test) => harmless_line(&describe(Finding::of_test(test))).into_owned(),
        None => words::meaning(group.verdict).to_owned(),
    }
}
