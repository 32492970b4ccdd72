//! The teacher's list of changes to grades.

use std::path::{Path, PathBuf};

use super::SheetError;
use super::table::{Table, id, number};
use crate::class::deadline::Due;

const STUDENT: &[&str] = &["id", "studentid", "student", "name"];
const PROBLEM: &[&str] = &["problem"];
const SCORE: &[&str] = &["score", "points"];
const FILE: &[&str] = &["file", "replacement", "replacementfile"];
const ADJUST: &[&str] = &["adjust", "adjustment"];
const DUE: &[&str] = &["due", "deadline", "extension"];
const REASON: &[&str] = &["reason"];

/// One line of `overrides.csv`. One that has a score has no file and no adjustment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OverrideRow {
    /// The file and line, for messages.
    pub place: String,
    pub student: String,
    pub problem: Option<String>,
    pub score: Option<f64>,
    /// The replacement for the student's files.
    pub file: Option<PathBuf>,
    pub adjust: Option<f64>,
    pub due: Option<Due>,
    pub reason: String,
}

/// Reads the overrides. A replacement's path is relative to the file that names it.
pub(crate) fn read_overrides(path: &Path) -> Result<Vec<OverrideRow>, SheetError> {
    let table = Table::read(path, &[STUDENT, PROBLEM, SCORE, FILE, ADJUST, DUE, REASON])?;
    let has = |titles| table.column(titles).is_some();
    let has_header = has(STUDENT) && [SCORE, FILE, ADJUST, DUE].into_iter().any(has);
    if !table.rows.is_empty() && !has_header {
        let message = "it needs the header student,problem,score,adjust,due,file,reason";
        return Err(SheetError::new(&table.file, message));
    }
    let folder = path.parent().unwrap_or(path);
    let mut overrides = Vec::new();
    for row in &table.rows {
        let cell = |titles| {
            let cells = table.columns(titles).into_iter().map(|at| row.cell(at));
            cells.into_iter().find(|cell| !cell.is_empty())
        };
        let fail = |message: &str| table.error_at(row, message);
        if let Some(signed) = cell(SCORE).filter(|it| it.starts_with(['+', '-', '−'])) {
            return Err(fail(&format!(
                "a score is the final one; to change it by {signed}, use the column `adjust`"
            )));
        }
        let points = |titles| {
            let read = |text: &str| {
                number(&text.replace('−', "-"))
                    .ok_or_else(|| fail(&format!("{text} is not a score")))
            };
            cell(titles).map(read).transpose()
        };
        let (score, adjust) = (points(SCORE)?, points(ADJUST)?);
        let read_due = |text| {
            Due::from_sheet(text).map_err(|error| fail(&format!("{text} is unclear: {error}")))
        };
        let due = cell(DUE).map(read_due).transpose()?;
        let changes_work = cell(FILE).is_some() || adjust.is_some();
        if score.is_some() == changes_work && (changes_work || due.is_none()) {
            return Err(fail(
                "give either a score, or any of `adjust`, `due` and a replacement file",
            ));
        }
        if due.is_some() && cell(PROBLEM).is_some() {
            return Err(fail(
                "a deadline is for all problems; leave `problem` empty",
            ));
        }
        overrides.push(OverrideRow {
            place: table.place(row),
            student: cell(STUDENT)
                .map(id)
                .ok_or_else(|| fail("no student is named"))?
                .to_owned(),
            problem: cell(PROBLEM).map(str::to_owned),
            score,
            adjust,
            due,
            file: cell(FILE).map(|file| folder.join(file)),
            reason: cell(REASON).unwrap_or_default().to_owned(),
        });
    }
    Ok(overrides)
}
