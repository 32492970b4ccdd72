//! The teacher's list of changes to grades.

use std::path::{Path, PathBuf};

use super::SheetError;
use super::table::{Table, id, number};

const STUDENT: &[&str] = &["id", "studentid", "student", "name"];
const PROBLEM: &[&str] = &["problem"];
const SCORE: &[&str] = &["score", "points"];
const FILE: &[&str] = &["file", "replacement", "replacementfile"];
const REASON: &[&str] = &["reason"];

/// One line of `overrides.csv`. It has a score or a file, never both.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OverrideRow {
    /// The file and line, for messages.
    pub place: String,
    pub student: String,
    pub problem: Option<String>,
    pub score: Option<f64>,
    /// The replacement for the student's files.
    pub file: Option<PathBuf>,
    pub reason: String,
}

/// Reads the overrides. A replacement's path is relative to the file that names it.
pub(crate) fn read_overrides(path: &Path) -> Result<Vec<OverrideRow>, SheetError> {
    let table = Table::read(path, &[STUDENT, PROBLEM, SCORE, FILE, REASON])?;
    let has = |titles| table.column(titles).is_some();
    if !table.rows.is_empty() && !(has(STUDENT) && (has(SCORE) || has(FILE))) {
        let message = "it needs the header student,problem,score,file,reason";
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
        let score = cell(SCORE)
            .map(|text| number(text).ok_or_else(|| fail(&format!("{text} is not a score"))))
            .transpose()?;
        if score.is_some() == cell(FILE).is_some() {
            return Err(fail("give either a score or a replacement file"));
        }
        overrides.push(OverrideRow {
            place: table.place(row),
            student: cell(STUDENT)
                .map(id)
                .ok_or_else(|| fail("no student is named"))?
                .to_owned(),
            problem: cell(PROBLEM).map(str::to_owned),
            score,
            file: cell(FILE).map(|file| folder.join(file)),
            reason: cell(REASON).unwrap_or_default().to_owned(),
        });
    }
    Ok(overrides)
}
