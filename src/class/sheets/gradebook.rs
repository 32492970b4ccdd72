//! A copy of the roster with one column of marks filled in. No mark of the teacher's is erased.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::columns::{self, is_points_row};
use super::roster::{Roster, RosterKind};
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
        let width = table.rows.iter().map(|row| row.cells.len());
        let appended = width.fold(table.header.len(), usize::max);
        let fail = |message: &str| Err(SheetError::new(&table.file, message));
        let (column, points_cell) = match roster.kind {
            RosterKind::Canvas | RosterKind::Blackboard | RosterKind::Brightspace => {
                let all = match roster.kind {
                    RosterKind::Canvas => columns::of_canvas(table, &roster.name_columns),
                    _ => columns::titled(table),
                };
                let found = columns::choose(table, all, wanted, assignment)?;
                (
                    found.as_ref().map(|it| it.column),
                    found.map_or("", |it| it.points),
                )
            }
            RosterKind::Moodle => {
                let Some(maximum) = roster.worksheet().and_then(|it| it.maximum) else {
                    return fail("it has no Maximum Grade, and a scale cannot take a score");
                };
                let column = match wanted {
                    Some(title) => table.column(&[&fold(title)]),
                    None => table.column(&["grade"]).or(maximum.checked_sub(1)),
                };
                if column.is_none() {
                    let titles = table.header.join(", ");
                    return fail(&format!(
                        "name the grade's column with --column, one of: {titles}"
                    ));
                }
                let cells = roster
                    .students
                    .iter()
                    .map(|it| table.rows[it.row].cell(maximum));
                (
                    column,
                    cells
                        .max_by_key(|cell| number(cell).is_some())
                        .unwrap_or_default(),
                )
            }
            RosterKind::Plain => {
                let column = match wanted {
                    Some(title) => table.column(&[&fold(title)]),
                    None => table.column(&[&fold(assignment), "score", "grade"]),
                };
                let row = table.rows.iter().find(|row| is_points_row(row));
                (
                    column,
                    row.zip(column).map_or("", |(row, column)| row.cell(column)),
                )
            }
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
            decimal_comma: roster.kind != RosterKind::Canvas && points_cell.contains(','),
            roster,
        })
    }

    /// The sheet to upload, and notices such as each mark that was kept in place of a score, with
    /// the place of the student whom that is about.
    ///
    /// `scores` is in the order of the roster's students. A student without one keeps their cell.
    pub fn fill(
        &self,
        scores: &[Option<f64>],
        max_score: f64,
        history: &mut History,
    ) -> (Vec<u8>, Vec<(Option<usize>, String)>) {
        let table = &self.roster.table;
        let scale = self.points.filter(|_| max_score > 0.0);
        let scale = scale.map_or(1.0, |points| points / max_score);
        let mut rows = table.rows.clone();
        let mut notices = Vec::new();
        if self.roster.kind == RosterKind::Canvas && self.points.is_none() {
            let title = &self.title;
            notices.push((
                None,
                format!("{title} has no Points Possible, so its marks are not scaled."),
            ));
        }
        for (place, (student, score)) in self.roster.students.iter().zip(scores).enumerate() {
            let row = &mut rows[student.row];
            self.defuse_name(row);
            let Some(score) = score else { continue };
            let mark = (score * scale * PRECISION).round() / PRECISION;
            let cell = row.cell(self.column).to_owned();
            let written = history.entry(student.person.id.clone()).or_default();
            let shown = self.mark_in(&cell);
            let found = number(shown);
            let ours = written.iter().position(|&old| self.shows(shown, old));
            // A mark from before the one that was uploaded can only come back by hand.
            written.drain(..ours.unwrap_or(0));
            if ours.is_none() && !matches!(shown, "" | "-") {
                if !self.shows(shown, mark) {
                    notices.push((Some(place), format!(
                        "Conflict: the gradebook has {cell} for {}, which pourjudge did not write. \
                         It is kept in place of {mark}.",
                        student.person.name
                    )));
                }
                continue;
            }
            if written.last() != Some(&mark) {
                written.push(mark);
            }
            if found != Some(mark) || shown != cell {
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

    /// `cell` without Blackboard's note that work waits, after which any earlier mark stands in brackets.
    fn mark_in<'a>(&self, cell: &'a str) -> &'a str {
        let (note, mark) = cell.split_once('(').unwrap_or((cell, ""));
        let is_note = ["needsgrading", "needsmarking", "inprogress"].contains(&&*fold(note));
        match is_note && self.roster.kind == RosterKind::Blackboard {
            true => mark.trim_end_matches(')'),
            false => cell,
        }
    }

    /// Whether `cell` is how the course system exports `mark`. Moodle rounds it as the course is set to.
    fn shows(&self, cell: &str, mark: f64) -> bool {
        let decimals = cell.split_once(['.', ',']).map_or(0, |it| it.1.len());
        let error = match self.roster.kind {
            RosterKind::Moodle if decimals < 2 => 0.5001 / 10f64.powi(decimals as i32),
            _ => 0.0,
        };
        number(cell).is_some_and(|found| (found - mark).abs() <= error)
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
