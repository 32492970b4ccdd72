//! A verified problem as rows, which every format lays out in its own way.

use super::words;
use crate::model::{
    CheckStatus, SubmissionResult, Verdict, Verification, VerifiedProblem, VerifiedSolution,
};

/// The most lines shown of a compiler's or a program's messages.
const LOG_LINES: usize = 10;

/// A check or a solution.
pub struct Row<'a> {
    pub name: &'a str,
    pub status: CheckStatus,
    /// What was found, in one line.
    pub headline: String,
    /// What else there is to say.
    pub lines: Vec<String>,
    pub solution: Option<&'a VerifiedSolution>,
}

impl Row<'_> {
    pub fn has_failed(&self) -> bool {
        self.status >= CheckStatus::Failed
    }

    /// The word for its status, and a verdict that has the colour for it.
    pub fn label(&self) -> (&'static str, Verdict) {
        match self.status {
            CheckStatus::Passed => ("ok", Verdict::Accepted),
            CheckStatus::Skipped => ("skip", Verdict::Skipped),
            CheckStatus::Failed => ("FAIL", Verdict::WrongAnswer),
            CheckStatus::Broken => ("FAIL", Verdict::JudgeError),
        }
    }

    /// All its lines.
    pub fn message(&self) -> String {
        [std::slice::from_ref(&self.headline), &self.lines]
            .concat()
            .join("\n")
    }
}

pub fn rows(problem: &VerifiedProblem) -> Vec<Row<'_>> {
    let checks = problem.checks.iter().map(|check| Row {
        name: &check.name,
        status: check.status,
        headline: words::first_line(&check.message).to_owned(),
        lines: check.message.lines().skip(1).map(String::from).collect(),
        solution: None,
    });
    checks
        .chain(problem.solutions.iter().map(solution))
        .collect()
}

fn solution(solution: &VerifiedSolution) -> Row<'_> {
    let SubmissionResult { name, ruling, .. } = &solution.result;
    let grade = words::grade(solution.result.grade());
    let mut row = Row {
        name,
        status: solution.status,
        headline: match &solution.result.deciding_test {
            _ if solution.status == CheckStatus::Skipped => words::headline(ruling).into_owned(),
            Some(test) => format!("{grade} on {test}"),
            None => grade.clone(),
        },
        lines: solution.remarks.clone(),
        solution: Some(solution),
    };
    if row.has_failed() {
        let evidence = ruling
            .message
            .lines()
            .chain(ruling.stderr().lines().take(LOG_LINES));
        row.lines.extend(evidence.map(String::from));
    }
    let before = solution.changed_from.map(words::grade);
    row.lines
        .extend(before.map(|before| format!("Changed from {before} to {grade}.")));
    row
}

/// `Checks: 4 passed, 1 failed, 0 skipped.`
pub fn summary(found: &Verification) -> String {
    let count = |status| found.statuses().filter(|it| *it == status).count();
    let (passed, skipped) = (count(CheckStatus::Passed), count(CheckStatus::Skipped));
    let failed = count(CheckStatus::Failed) + count(CheckStatus::Broken);
    format!("Checks: {passed} passed, {failed} failed, {skipped} skipped.")
}
