//! The grades of a class as a spreadsheet.

use super::words::points;
use crate::class::Class;
use crate::class::sheets::{text_cell, write_csv};
use crate::model::SubmissionResult;

/// A row for each of `results`, with a column for each problem of an assignment.
pub(crate) fn grades_csv(class: &Class, results: &[SubmissionResult]) -> Vec<u8> {
    let parts = class.problems.iter().filter(|_| class.is_assignment);
    let header = ["student", "id", "verdict", "score", "max_score"]
        .into_iter()
        .chain(parts.map(|part| part.name.as_str()))
        .chain(["language", "submitted_at", "late", "late_penalty", "team"])
        .chain(["override", "flags", "message", "feedback"]);
    let header = header.map(text_cell).collect();
    write_csv(std::iter::once(header).chain(results.iter().map(row)), true)
}

fn row(result: &SubmissionResult) -> Vec<String> {
    let student = result.student.clone().unwrap_or_default();
    let number = |score: Option<f64>| score.map(points).unwrap_or_default();
    let programs = std::iter::once(result).chain(&result.parts);
    let mut languages: Vec<&str> = programs.filter_map(|it| it.language.as_deref()).collect();
    languages.dedup();
    let reasons = student
        .overrides
        .iter()
        .map(|change| match change.reason.as_str() {
            "" => "yes",
            reason => reason,
        });
    let mut cells = vec![
        text_cell(&result.name),
        text_cell(&student.id),
        result.verdict().to_string(),
        number(result.score),
        points(result.max_score),
    ];
    cells.extend(result.parts.iter().map(|part| number(part.score)));
    cells.extend([
        text_cell(&languages.join(" ")),
        student.submitted_at.unwrap_or_default(),
        if student.late { "yes" } else { "" }.to_owned(),
        number(student.late_penalty),
        text_cell(&student.team.unwrap_or_default()),
        text_cell(&reasons.collect::<Vec<_>>().join("; ")),
        text_cell(&student.flags.join(" ")),
        text_cell(result.ruling.message.lines().next().unwrap_or_default()),
        student.page,
    ]);
    cells
}
