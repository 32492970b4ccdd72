//! A copy of the roster with one column of marks filled in. No mark of the teacher's is erased.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::roster::{Roster, RosterKind, is_points_row, maximum_column};
use super::table::{Row, SheetError, fold, number, text_cell, write_csv};
use crate::model::digest;

/// For each student's id, the marks written for them that may have been uploaded, oldest first.
pub(crate) type History = BTreeMap<String, Vec<f64>>;

/// Course systems keep two decimals.
const PRECISION: f64 = 100.0;

/// A roster, and the column that takes the marks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gradebook {
    pub roster: Roster,
    /// The title of the column.
    pub title: String,
    column: usize,
    /// What a full score is worth in the column, if the sheet says.
    points: Option<f64>,
    decimal_comma: bool,
}

impl Gradebook {
    /// Finds the column titled `wanted` or, without it, the only one that `assignment` can mean.
    pub fn new(roster: Roster, wanted: Option<&str>, assignment: &str) -> Result<Self, SheetError> {
        let table = &roster.table;
        let maximum = maximum_column(table, &table.rows);
        let width = table.rows.iter().map(|row| row.cells.len());
        let appended = width.fold(table.header.len(), usize::max);
        let column = match (roster.kind, wanted) {
            (RosterKind::Canvas, _) => canvas_column(&roster, wanted, assignment)?,
            (RosterKind::Moodle, None) => {
                table.column(&["grade"]).or_else(|| maximum?.checked_sub(1))
            }
            (_, Some(title)) => table.column(&[&fold(title)]),
            (RosterKind::Plain, None) => table.column(&[&fold(assignment), "score", "grade"]),
        };
        let points_cell = match (roster.kind, column, maximum) {
            (RosterKind::Moodle, Some(_), Some(maximum)) => {
                let cells = roster
                    .students
                    .iter()
                    .map(|it| table.rows[it.row].cell(maximum));
                cells
                    .max_by_key(|cell| number(cell).is_some())
                    .unwrap_or_default()
            }
            (RosterKind::Moodle, None, _) => {
                let titles = table.header.join(", ");
                let message = format!("name the grade's column with --column, one of: {titles}");
                return Err(SheetError::new(&table.file, message));
            }
            (RosterKind::Moodle, _, None) => {
                let message = "it has no Maximum Grade, and a scale cannot take a score";
                return Err(SheetError::new(&table.file, message));
            }
            (_, Some(column), _) => {
                let row = table.rows.iter().find(|row| is_points_row(row));
                row.map_or("", |row| row.cell(column))
            }
            (_, None, _) => "",
        };
        let title = column.map_or(wanted.unwrap_or(assignment), |at| table.header[at].trim());
        let points = number(points_cell).filter(|points| *points > 0.0);
        if points.is_none() && (roster.kind == RosterKind::Moodle || !points_cell.is_empty()) {
            let message = format!("the column {title} is out of \"{points_cell}\" points");
            return Err(SheetError::new(&table.file, message));
        }
        Ok(Self {
            title: title.to_owned(),
            column: column.unwrap_or(appended),
            points,
            decimal_comma: roster.kind == RosterKind::Moodle && points_cell.contains(','),
            roster,
        })
    }

    /// The sheet to upload, and notices such as each mark that was kept in place of a score.
    ///
    /// `scores` is in the order of the roster's students. A student without one keeps their cell.
    pub fn fill(
        &self,
        scores: &[Option<f64>],
        max_score: f64,
        history: &mut History,
    ) -> (Vec<u8>, Vec<String>) {
        let table = &self.roster.table;
        let scale = self.points.filter(|_| max_score > 0.0);
        let scale = scale.map_or(1.0, |points| points / max_score);
        let mut rows = table.rows.clone();
        let mut notices = Vec::new();
        if self.roster.kind == RosterKind::Canvas && self.points.is_none() {
            let title = &self.title;
            notices.push(format!(
                "{title} has no Points Possible, so its marks are not scaled."
            ));
        }
        for (student, score) in self.roster.students.iter().zip(scores) {
            let row = &mut rows[student.row];
            self.defuse_name(row);
            let Some(score) = score else { continue };
            let mark = (score * scale * PRECISION).round() / PRECISION;
            let cell = row.cell(self.column).to_owned();
            let written = history.entry(student.person.id.clone()).or_default();
            let found = number(&cell);
            let ours = written.iter().position(|old| Some(*old) == found);
            // A mark from before the one that was uploaded can only come back by hand.
            written.drain(..ours.unwrap_or(0));
            if ours.is_none() && !matches!(cell.as_str(), "" | "-") {
                if found != Some(mark) {
                    notices.push(format!(
                        "Conflict: the gradebook has {cell} for {}, which pourjudge did not write. \
                         It is kept in place of {mark}.",
                        student.person.name
                    ));
                }
                continue;
            }
            if written.last() != Some(&mark) {
                written.push(mark);
            }
            if found != Some(mark) {
                let separator = if self.decimal_comma { "," } else { "." };
                set(
                    &mut row.cells,
                    self.column,
                    mark.to_string().replace('.', separator),
                );
            }
        }
        let mut header = table.header.clone();
        if !header.is_empty() && self.column >= header.len() {
            set(&mut header, self.column, text_cell(&self.title));
        }
        let rows = rows.into_iter().map(|mut row| {
            let width = header.len().max(self.column + 1).max(row.cells.len());
            row.cells.resize(width, String::new());
            row.cells
        });
        let header = Some(header.clone()).filter(|header| !header.is_empty());
        let sheet = write_csv(header.into_iter().chain(rows), table.had_bom);
        (sheet, notices)
    }

    /// A hash of its cells and its column, wherever its file was.
    pub fn fingerprint(&self) -> String {
        let table = &self.roster.table;
        digest(&(&table.header, &table.rows, &self.title))
    }

    /// Students choose their own names, and course systems match rows by id.
    fn defuse_name(&self, row: &mut Row) {
        let unlabelled = self.roster.table.header.len() <= 1;
        for (column, cell) in row.cells.iter_mut().enumerate() {
            if unlabelled || self.roster.name_columns.contains(&column) {
                *cell = text_cell(cell);
            }
        }
    }
}

fn set(cells: &mut Vec<String>, column: usize, text: String) {
    cells.resize(cells.len().max(column + 1), String::new());
    cells[column] = text;
}

/// None if the gradebook has no assignments yet, so that a column is to be added.
fn canvas_column(
    roster: &Roster,
    wanted: Option<&str>,
    assignment: &str,
) -> Result<Option<usize>, SheetError> {
    let table = &roster.table;
    let identity = table.columns(&["id", "sisuserid", "sisloginid", "section"]);
    let first = identity.into_iter().max().map_or(0, |last| last + 1);
    let is_total = |title: &str| {
        let title = fold(title);
        ["current", "final"].iter().any(|when| {
            let totals = ["score", "points", "grade"].map(|what| format!("{when}{what}"));
            totals.iter().any(|total| title.ends_with(total))
        })
    };
    let title_of = |column: usize| table.header[column].trim();
    // Canvas puts assignments after the ids. In a sheet that was rearranged, they keep their own.
    let has_id = |column| numbered(title_of(column)).is_some();
    let assignments: Vec<usize> = (0..table.header.len())
        .filter(|&column| column >= first || has_id(column))
        .filter(|column| !roster.name_columns.contains(column))
        .filter(|&column| !title_of(column).is_empty() && !is_total(title_of(column)))
        .collect();
    let name = wanted.unwrap_or(assignment).trim().to_lowercase();
    let is_named = |column: &&usize| {
        let title = title_of(**column).to_lowercase();
        title == name || numbered(&title).is_some_and(|(text, id)| text == name || id == name)
    };
    let named: Vec<&usize> = assignments.iter().filter(is_named).collect();
    match (&named[..], &assignments[..], wanted) {
        (&[&column], ..) | ([], &[column], None) => Ok(Some(column)),
        (_, [], _) => Ok(None),
        _ => {
            let titles: Vec<&str> = assignments.iter().copied().map(title_of).collect();
            let trouble = match (wanted, named.len()) {
                (Some(wanted), 0) => format!("no column is called {wanted}"),
                _ => "it has several assignments".to_owned(),
            };
            let message = format!("{trouble}; give --column one of: {}", titles.join(", "));
            Err(SheetError::new(&table.file, message))
        }
    }
}

/// The name and the id in a title such as `Homework 3 (77)`.
fn numbered(title: &str) -> Option<(&str, &str)> {
    let parts = title.strip_suffix(')')?.rsplit_once(" (");
    parts.filter(|(_, id)| id.parse::<u64>().is_ok())
}
