//! One student's grade: their programs' results, scaled, less any late penalty, then overridden.

use serde::{Deserialize, Serialize};

use super::records::{Class, ProblemRecord, StudentRecord, Work};
use crate::judge::score::rounded;
use crate::model::{Cause, Ruling, SearchOutcome, Student, SubmissionResult, Verdict};
use crate::store::{Store, StoreError};

/// What the store keeps for one program of a class.
#[derive(Serialize, Deserialize)]
pub struct ProgramGrade {
    pub result: SubmissionResult,
    /// A small input on which it fails, for the student's page.
    pub small_failure: Option<SearchOutcome>,
}

impl ProgramGrade {
    pub fn new(result: SubmissionResult) -> Self {
        let small_failure = None;
        Self {
            result,
            small_failure,
        }
    }
}

/// One student's grade.
pub struct StudentResult {
    name: String,
    student: Student,
    score: Option<f64>,
    /// The result on each problem, out of the points that the assignment gives it.
    problems: Vec<ProgramGrade>,
}

impl StudentResult {
    /// None if one of the student's programs has not been judged yet.
    pub fn of(
        record: &StudentRecord,
        class: &Class,
        store: &Store,
    ) -> Result<Option<Self>, StoreError> {
        let (mut problems, mut files) = (Vec::new(), Vec::new());
        for (own, problem) in record.problems.iter().zip(&class.problems) {
            let untested =
                |ruling| ProgramGrade::new(SubmissionResult::untested("", ruling, problem.points));
            let mut grade = match &own.work {
                Work::Program(program) => {
                    files.extend(
                        program
                            .files
                            .iter()
                            .map(|file| file.0.display().to_string()),
                    );
                    let Some(grade) = store.result(&own.subject)? else {
                        return Ok(None);
                    };
                    grade
                }
                Work::Unidentified(reason) => untested(Ruling::failed(Cause::Unidentified, reason)),
                Work::Absent => {
                    untested(Ruling::remark(Verdict::Missing, "Nothing was handed in."))
                }
            };
            scale(&mut grade.result, problem);
            problems.push(grade);
        }
        let mut student = Student {
            id: record.person.id.clone(),
            page: record.page.clone(),
            files,
            submitted_at: (record.submitted_at)
                .map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()),
            late: record.late,
            late_penalty: None,
            team: record.team.clone(),
            overrides: record.overrides.clone(),
            flags: record.flags.clone(),
        };
        let mut results = Vec::from_iter(problems.iter_mut().map(|grade| &mut grade.result));
        Ok(Some(Self {
            name: record.person.name.clone(),
            score: total(&mut results, &mut student, record.late_share),
            student,
            problems,
        }))
    }

    /// The student's entry in the results document.
    pub fn into_entry(self, class: &Class) -> SubmissionResult {
        let entry = |grade: ProgramGrade| SubmissionResult {
            search: grade.small_failure,
            ..grade.result
        };
        let mut parts = Vec::from_iter(self.problems.into_iter().map(entry));
        let whole = parts.pop_if(|_| !class.is_assignment).unwrap_or_else(|| {
            SubmissionResult::untested("", overall(&parts), ProblemRecord::total(&class.problems))
        });
        SubmissionResult {
            name: self.name,
            score: self.score,
            student: Some(self.student),
            parts,
            ..whole
        }
    }
}

fn scale(result: &mut SubmissionResult, part: &ProblemRecord) {
    result.name = part.name.clone();
    if result.max_score != part.points && result.max_score > 0.0 {
        let factor = part.points / result.max_score;
        let scale = |score: f64| rounded(score * factor);
        for group in &mut result.groups {
            (group.score, group.max_score) = (group.score.map(scale), scale(group.max_score));
        }
        (result.score, result.max_score) = (result.score.map(scale), part.points);
    }
}

/// Applies the late penalty and the overrides, and returns the total. What the teacher sets is final.
fn total(
    parts: &mut [&mut SubmissionResult],
    student: &mut Student,
    late_share: f64,
) -> Option<f64> {
    let mut penalty = 0.0;
    for part in parts.iter_mut() {
        let lost = part.score.map(|score| score * late_share);
        let mut changes = student.overrides.iter_mut();
        match changes.find(|it| it.score.is_some() && it.problem.as_ref() == Some(&part.name)) {
            Some(change) => {
                change.judged_score = part
                    .score
                    .zip(lost)
                    .map(|(score, lost)| rounded(score - lost));
                part.score = change.score;
            }
            None => penalty += lost.unwrap_or(0.0),
        }
    }
    // A problem that was left out earns nothing, unless all were.
    let handed_in = parts.iter().filter(|part| !is_left_out(part));
    let earned: Option<f64> = handed_in.clone().map(|part| part.score).sum();
    let total = earned
        .filter(|_| handed_in.count() > 0)
        .map(|earned| match parts {
            [only] if penalty == 0.0 => only.score.unwrap_or(earned),
            _ => rounded(earned - penalty),
        });
    let mut changes = student.overrides.iter_mut();
    if let Some(change) = changes.find(|change| change.problem.is_none()) {
        change.judged_score = total;
        return change.score;
    }
    student.late_penalty = total
        .map(|_| rounded(penalty))
        .filter(|penalty| *penalty > 0.0);
    total
}

fn is_left_out(part: &SubmissionResult) -> bool {
    part.verdict() == Verdict::Missing && part.score.is_none()
}

/// The verdict of an assignment. Its message has only fixed wording, so it quotes no hidden test.
fn overall(parts: &[SubmissionResult]) -> Ruling {
    if let Some(first) = parts
        .first()
        .filter(|_| parts.iter().all(|part| part.verdict() == Verdict::Missing))
    {
        return first.ruling.clone();
    }
    let urgency = |part: &&SubmissionResult| match (part.verdict(), part.score) {
        (Verdict::JudgeError, None) => 0,
        (Verdict::Ungraded, None) => 1,
        (Verdict::Missing, _) => 3,
        _ => 2,
    };
    let failed = parts.iter().filter(|part| !part.verdict().is_accepted());
    let Some(part) = failed.min_by_key(urgency) else {
        return Ruling::plain(Verdict::Accepted);
    };
    let (verdict, words) = match (part.verdict(), part.ruling.cause) {
        (Verdict::Missing, _) => (Verdict::WrongAnswer, part.ruling.message.as_str()),
        (Verdict::Ungraded, _) => (Verdict::Ungraded, part.ruling.message.as_str()),
        (verdict, cause) => (verdict, cause.map_or(verdict.code(), Cause::summary)),
    };
    Ruling {
        message: format!("{}: {words}", part.name),
        cause: part.ruling.cause,
        ..Ruling::plain(verdict)
    }
}
