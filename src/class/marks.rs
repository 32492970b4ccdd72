//! One student's grade: their programs' results, scaled, less any late penalty, then overridden.

use serde::{Deserialize, Serialize};

use super::dates::to_minute;
use super::records::{Candidate, Class, ProblemRecord, StudentRecord, Work};
use crate::judge::score::rounded;
use crate::model::{Cause, Override, Ruling, SearchOutcome, Student, SubmissionResult, Verdict};
use crate::store::{Store, StoreError};

/// Less than any difference between two scores.
const TIE: f64 = 1e-9;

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
    /// The grade of the attempt that scores best, and that attempt. None if one of the student's
    /// programs has not been judged yet.
    pub fn of<'a>(
        record: &'a StudentRecord,
        class: &Class,
        store: &Store,
    ) -> Result<Option<(Self, &'a Candidate)>, StoreError> {
        let mut all = Vec::new();
        for candidate in record.candidates() {
            let Some(result) = Self::of_attempt(record, candidate, class, store)? else {
                return Ok(None);
            };
            all.push((result, candidate));
        }
        // An attempt with no score might be the best. One that was no program and was replaced is not.
        let worth = |(result, candidate): &(Self, &Candidate)| {
            let has_fault = result
                .problems
                .iter()
                .any(|it| it.result.verdict() == Verdict::JudgeError);
            let is_open = has_fault || candidate.number[0] == candidate.number[1];
            let most = ProblemRecord::total(&class.problems) * (1.0 - candidate.late_share);
            result
                .score
                .unwrap_or(if is_open { most - TIE } else { -1.0 })
        };
        let best = all.into_iter().reduce(|best, next| {
            if worth(&next) > worth(&best) {
                next
            } else {
                best
            }
        });
        Ok(best.map(|(mut result, candidate)| {
            result.override_total();
            (result, candidate)
        }))
    }

    /// The grade of one attempt, before any override of the total.
    fn of_attempt(
        record: &StudentRecord,
        candidate: &Candidate,
        class: &Class,
        store: &Store,
    ) -> Result<Option<Self>, StoreError> {
        let (mut problems, mut files) = (Vec::new(), Vec::new());
        for (own, problem) in candidate.problems.iter().zip(&class.problems) {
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
        let delay = candidate
            .submitted_at
            .zip(record.due)
            .map(|(time, due)| time.duration_since(due));
        let mut student = Student {
            id: record.person.id.clone(),
            page: record.page.clone(),
            files,
            submitted_at: candidate.submitted_at.map(to_minute),
            late: candidate.late,
            due: record.due.map(to_minute),
            minutes_late: delay
                .filter(|it| it.is_positive())
                .map(|it| it.as_secs().unsigned_abs().div_ceil(60)),
            late_rate: class.late_penalty.clone(),
            attempt: Some(candidate.number).filter(|it| it[1] > 1),
            late_penalty: None,
            team: record.team.clone(),
            overrides: record.overrides.clone(),
            flags: Vec::from_iter(candidate.flag.iter().chain(&record.flags).cloned()),
            concerns: record.concerns.clone(),
        };
        let mut results = Vec::from_iter(problems.iter_mut().map(|grade| &mut grade.result));
        Ok(Some(Self {
            name: record.person.name.clone(),
            score: total(&mut results, &mut student, candidate.late_share),
            student,
            problems,
        }))
    }

    /// What the teacher sets is final. They are told where the tests now give more.
    fn override_total(&mut self) {
        let student = &mut self.student;
        let most = self.problems.iter().map(|it| it.result.max_score).sum();
        self.score = self
            .score
            .map(|it| adjusted(it, most, &student.overrides, None));
        let mut changes = student.overrides.iter_mut();
        if let Some(change) = changes.find(|it| it.problem.is_none() && it.score.is_some()) {
            change.judged_score = std::mem::replace(&mut self.score, change.score);
            student.late_penalty = None;
        }
        for change in &student.overrides {
            if let Some((fixed, judged)) = change
                .score
                .zip(change.judged_score)
                .filter(|it| it.1 > it.0)
            {
                let problem = change
                    .problem
                    .as_ref()
                    .filter(|_| self.problems.len() > 1)
                    .map_or(String::new(), |it| format!(" on {it}"));
                student.concerns.push(format!(
                    "{} earns {judged}{problem}, more than the {fixed} that an override fixes. Remove that line, or use `adjust`, unless it is meant.",
                    self.name
                ));
            }
        }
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

/// `score` with the adjustments to `problem`, or to the total. No course system takes more than `most`.
fn adjusted(score: f64, most: f64, overrides: &[Override], problem: Option<&String>) -> f64 {
    let mut changes = overrides
        .iter()
        .filter(|it| it.problem.as_ref() == problem)
        .filter_map(|it| it.adjust)
        .peekable();
    match changes.peek() {
        Some(_) => rounded((score + changes.sum::<f64>()).clamp(0.0, most)),
        None => score,
    }
}

/// Applies the late penalty and the overrides of single problems, and returns the total.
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
            None => {
                // The penalty is listed apart, and an adjustment changes what is left after it.
                let lost = lost.unwrap_or(0.0);
                let change = |score: f64| {
                    adjusted(
                        score - lost,
                        part.max_score,
                        &student.overrides,
                        Some(&part.name),
                    ) - (score - lost)
                };
                part.score = part.score.map(|score| match change(score) {
                    0.0 => score,
                    change => rounded(score + change),
                });
                penalty += lost;
            }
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
    // An adjustment may make up for the penalty, which is taken from the total alone.
    for part in parts.iter_mut().filter(|it| {
        student
            .overrides
            .iter()
            .any(|change| change.adjust.is_some() && change.problem.as_ref() == Some(&it.name))
    }) {
        part.score = part.score.map(|score| score.min(part.max_score));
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
        (verdict @ (Verdict::Missing | Verdict::Ungraded), _) => {
            (verdict, part.ruling.message.as_str())
        }
        (verdict, cause) => (verdict, cause.map_or(verdict.code(), Cause::summary)),
    };
    Ruling {
        message: format!("{}: {words}", part.name),
        cause: part.ruling.cause,
        ..Ruling::plain(verdict)
    }
}
