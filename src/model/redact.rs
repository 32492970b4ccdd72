//! What students may see of the results.
//!
//! Every struct is built field by field, so that a new field has to be ruled on here.

use std::collections::HashSet;

use super::{
    Cause, Check, Detail, Results, Ruling, Student, SubmissionResult, TestResult, Usage, Verdict,
    Verification, VerifiedProblem, VerifiedSolution,
};

/// What stands in for the reason why a command failed, since that may quote a hidden test.
pub const REDACTED_ERROR: &str = "The judge could not do its job.";

/// Results that hold nothing of a hidden test but its name, verdict, hint, and the kind and line of
/// its failure, and nothing that is for the teacher alone. What is meant for students is rendered from this type.
#[derive(Clone, Debug)]
pub struct Redacted(Results);

impl Redacted {
    /// Redacts all of `results`.
    pub fn new(results: &Results) -> Self {
        Self::holding(results, &results.submissions)
    }

    /// Redacts one submission of `results`, and leaves out the others.
    pub fn only(results: &Results, submission: &SubmissionResult) -> Self {
        Self::holding(results, std::slice::from_ref(submission))
    }

    /// What is left.
    pub fn results(&self) -> &Results {
        &self.0
    }

    fn holding(results: &Results, submissions: &[SubmissionResult]) -> Self {
        Self(Results {
            schema: results.schema,
            problem: results.problem.clone(),
            origin: None,
            isolation: results.isolation,
            // The seed would generate the hidden tests again.
            seed: None,
            error: results.error.as_ref().map(|_| REDACTED_ERROR.to_owned()),
            class: None,
            submissions: submissions.iter().map(submission).collect(),
        })
    }
}

impl Verification {
    /// What students may see of it. Its messages and remarks may quote any test, and are dropped.
    pub fn redacted(&self) -> Self {
        let check = |full: &Check| Check {
            name: full.name.clone(),
            status: full.status,
            message: String::new(),
        };
        let solution = |full: &VerifiedSolution| VerifiedSolution {
            status: full.status,
            expected: full.expected.clone(),
            remarks: Vec::new(),
            changed_from: full.changed_from,
            result: submission(&full.result),
        };
        let problem = |full: &VerifiedProblem| VerifiedProblem {
            name: full.name.clone(),
            checks: full.checks.iter().map(check).collect(),
            solutions: full.solutions.iter().map(solution).collect(),
        };
        Self {
            schema: self.schema,
            name: self.name.clone(),
            isolation: self.isolation,
            error: self.error.as_ref().map(|_| REDACTED_ERROR.to_owned()),
            problems: self.problems.iter().map(problem).collect(),
        }
    }
}

fn submission(full: &SubmissionResult) -> SubmissionResult {
    // A program can choose where it fails, so a line for every test would spell the tests out.
    let mut causes = HashSet::new();
    let tests = full.tests.iter().map(|one| {
        let is_first = causes.insert(one.ruling.cause);
        test(
            one,
            is_first || full.deciding_test.as_ref() == Some(&one.name),
        )
    });
    SubmissionResult {
        name: full.name.clone(),
        language: full.language.clone(),
        ruling: ruling(&full.ruling, rests_on_hidden_test(full), true),
        score: full.score,
        max_score: full.max_score,
        deciding_test: full.deciding_test.clone(),
        groups: full.groups.clone(),
        tests: tests.collect(),
        provenance: full.provenance.clone(),
        // A search tries inputs of its own, never the problem's tests.
        search: full.search.clone(),
        student: full.student.as_ref().map(student),
        parts: full.parts.iter().map(submission).collect(),
    }
}

/// Whether the submission's own message may have come from a hidden test. In doubt, it has.
fn rests_on_hidden_test(full: &SubmissionResult) -> bool {
    let mut tests = full.tests.iter();
    match &full.deciding_test {
        Some(name) => {
            let mut named = tests.filter(|test| test.name == *name).peekable();
            let unknown = named.peek().is_none() && full.search.is_none();
            unknown || named.any(|test| test.hidden)
        }
        None => {
            tests.any(|test| test.hidden && test.verdict() != Verdict::Skipped)
                || full.parts.iter().any(rests_on_hidden_test)
        }
    }
}

fn test(full: &TestResult, is_explained: bool) -> TestResult {
    TestResult {
        name: full.name.clone(),
        ruling: ruling(&full.ruling, full.hidden, is_explained),
        // A program can spell out its input in the time and memory that it takes.
        usage: if full.hidden {
            Usage::default()
        } else {
            full.usage
        },
        hidden: full.hidden,
    }
}

fn ruling(full: &Ruling, hidden: bool, is_explained: bool) -> Ruling {
    // The message of a broken checker or test may quote any part of the problem.
    let quotes_problem =
        full.verdict == Verdict::JudgeError && full.cause != Some(Cause::Toolchain);
    if !hidden && !quotes_problem {
        return of_visible_test(full.clone());
    }
    let mut kept = Detail::default();
    if let Some(detail) = &full.detail {
        kept.test_hint.clone_from(&detail.test_hint);
        if is_explained && !quotes_problem {
            kept.fault.clone_from(&detail.fault);
            kept.warnings.clone_from(&detail.warnings);
            kept.hint = detail.hint.clone().filter(|_| detail.hint_is_fixed);
            kept.hint_is_fixed = kept.hint.is_some();
        }
    }
    Ruling {
        verdict: full.verdict,
        message: full.cause.map_or("", Cause::summary).to_owned(),
        team_message: None,
        cause: full.cause,
        credit: None,
        detail: (kept != Detail::default()).then(|| Box::new(kept)),
    }
}

fn of_visible_test(mut ruling: Ruling) -> Ruling {
    if let Some(message) = ruling.team_message.take() {
        ruling.message = message.into();
    }
    if let Some(detail) = ruling.detail.as_mut().filter(|it| it.interaction.is_some()) {
        (detail.input, detail.answer) = (None, None);
    }
    ruling
}

fn student(full: &Student) -> Student {
    Student {
        id: full.id.clone(),
        page: full.page.clone(),
        files: full.files.clone(),
        submitted_at: full.submitted_at.clone(),
        late: full.late,
        late_penalty: full.late_penalty,
        due: full.due.clone(),
        minutes_late: full.minutes_late,
        late_rate: full.late_rate.clone(),
        attempt: full.attempt,
        team: full.team.clone(),
        overrides: full.overrides.clone(),
        flags: Vec::new(),
        concerns: Vec::new(),
    }
}
