//! One student's grade: their programs' results, scaled, less any late penalty, then overridden.

use super::records::{Class, Filed, JUDGED, Judged, Part, Seat};
use crate::judge::score::rounded;
use crate::model::{Cause, Ruling, Student, SubmissionResult, Verdict};
use crate::store::{Store, StoreError};

/// The student's result; none if one of their programs has not been judged yet.
pub(super) fn result_of(
    seat: &Seat,
    class: &Class,
    store: &Store,
) -> Result<Option<SubmissionResult>, StoreError> {
    let mut parts = Vec::new();
    let mut files = Vec::new();
    for (slot, part) in seat.slots.iter().zip(&class.parts) {
        let untested = |ruling| SubmissionResult::untested(&part.name, ruling, part.points);
        parts.push(match &slot.filed {
            Filed::Program(manifest) => {
                let judged: Option<Judged<SubmissionResult>> = store.get(JUDGED, &slot.key)?;
                let Some(judged) = judged else {
                    return Ok(None);
                };
                files.extend(
                    manifest
                        .files
                        .iter()
                        .map(|(path, _)| path.display().to_string()),
                );
                scaled(judged.result, part)
            }
            Filed::Unidentified(reason) => untested(Ruling::failed(Cause::Unidentified, reason)),
            Filed::Absent => untested(Ruling::remark(Verdict::Missing, "Nothing was handed in.")),
        });
    }
    let time = seat.entrant.and_then(|at| class.entrants[at].time());
    let mut student = Student {
        id: seat.person.id.clone(),
        page: seat.page.clone(),
        files,
        submitted_at: time.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()),
        late: seat.late,
        late_penalty: None,
        team: seat.team.clone(),
        overrides: seat.overrides.clone(),
        flags: seat.flags.clone(),
    };
    let score = settle(&mut parts, &mut student, seat.late_share);
    let mut result = match parts.pop_if(|_| !class.has_parts) {
        Some(only) => only,
        None => {
            let mut total =
                SubmissionResult::untested("", overall(&parts), Part::total(&class.parts));
            total.parts = parts;
            total
        }
    };
    result.name = seat.person.name.clone();
    result.score = score;
    result.student = Some(student);
    Ok(Some(result))
}

fn scaled(mut result: SubmissionResult, part: &Part) -> SubmissionResult {
    result.name = part.name.clone();
    if result.max_score != part.points && result.max_score > 0.0 {
        let factor = part.points / result.max_score;
        let scale = |score: f64| rounded(score * factor);
        for group in &mut result.groups {
            (group.score, group.max_score) = (group.score.map(scale), scale(group.max_score));
        }
        (result.score, result.max_score) = (result.score.map(scale), part.points);
    }
    result
}

/// Applies the late penalty and the overrides, and returns the total. What the teacher sets is final.
fn settle(parts: &mut [SubmissionResult], student: &mut Student, late_share: f64) -> Option<f64> {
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
