//! Finds the columns of a Moodle grading worksheet. Its titles are translated, so their order and
//! their values decide: an identifier, a name unless marking is blind, a status, a group, the grade,
//! its maximum, and the times of the submission and of the grade.

use std::collections::HashSet;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::Regex;

use super::table::{self, Row, SheetError, Table, fold};
use crate::class::dates::read_time;

/// The first place for the maximum, after an identifier, a name or status, and the grade.
const FIRST_MAXIMUM: usize = 3;

/// A table that is a worksheet.
pub(super) struct Worksheet<'a> {
    table: &'a Table,
    /// The students' rows, without any note or total.
    rows: Vec<&'a Row>,
    /// The column that gives each row the same maximum, such as `100.00`. A scale has none.
    pub maximum: Option<usize>,
}

/// What a worksheet says of one student.
pub(crate) struct Times {
    pub submitted: Option<DateTime>,
    /// Their own deadline.
    pub due: Option<DateTime>,
}

impl<'a> Worksheet<'a> {
    pub fn of(table: &'a Table) -> Option<Self> {
        let identifier = table.column(&["identifier"]);
        let rows = participants(table, identifier.unwrap_or(0));
        let maximum = (table.column(&["maximumgrade"])).or_else(|| maximum_by_values(&rows));
        let has_titles = identifier.and(table.column(&["maximumgrade", "lastmodifiedgrade"]));
        (has_titles.is_some() || !rows.is_empty() && maximum.is_some()).then_some(Self {
            table,
            rows,
            maximum,
        })
    }

    /// Whether the second column is the status, so that the sheet has no names.
    pub fn is_blind(&self) -> bool {
        let cells = || self.rows.iter().map(|row| row.cell(1));
        let mostly_repeats = 2 * HashSet::<&str>::from_iter(cells()).len() <= self.rows.len();
        self.table.column(&["status"]) == Some(1)
            || self.maximum == Some(FIRST_MAXIMUM)
            || mostly_repeats
            || cells().all(|it| it.contains(" -"))
    }

    /// The column whose cells are most often among the folded `names`.
    pub fn group_column(&self, names: &HashSet<String>) -> Option<usize> {
        let hits = |&column: &usize| {
            let cells = self.rows.iter().map(|row| fold(row.cell(column)));
            cells.filter(|it| names.contains(it)).count()
        };
        let grade = self.maximum?.checked_sub(1)?;
        (2..grade).max_by_key(hits).filter(|it| hits(it) > 0)
    }

    /// The times in each of `rows`.
    pub fn times(&self, rows: impl Iterator<Item = &'a Row>) -> Result<Vec<Times>, SheetError> {
        let (submitted, due) = (self.submitted_column(), self.table.column(&["duedate"]));
        // Later columns hold text that students and teachers wrote.
        let status = match self.table.column(&["status"]) {
            Some(column) => column..column + 1,
            None => 1..self.maximum.unwrap_or(0),
        };
        let read = |row: &Row| {
            let cell = |column: Option<usize>| column.map_or("", |it| row.cell(it));
            // The status gives an extension after a dash.
            let notes = status
                .clone()
                .flat_map(|it| row.cell(it).split(" - ").skip(1));
            let extension = notes.filter(|it| has_year(it)).last();
            Ok(Times {
                submitted: self.time_in(row, cell(submitted))?,
                due: self.time_in(row, extension.unwrap_or(cell(due)))?,
            })
        };
        rows.map(read).collect()
    }

    /// The column of the time at which each student handed in. The next such column is that of the grade.
    fn submitted_column(&self) -> Option<usize> {
        self.table.column(&["lastmodifiedsubmission"]).or_else(|| {
            let after = self.maximum? + 1..self.table.header.len();
            let mut times = after.filter(|&it| holds_times(&self.rows, it));
            times.next().filter(|_| times.next().is_some())
        })
    }

    /// The time in `text`, which stands in `row`; none for an empty cell or a dash.
    fn time_in(&self, row: &Row, text: &str) -> Result<Option<DateTime>, SheetError> {
        if matches!(text, "" | "-") {
            return Ok(None);
        }
        let unread = || {
            let advice = "download the worksheet with the site in English";
            let message =
                format!("the time {text} cannot be read, or can be read in two ways; {advice}");
            self.table.error_at(row, message)
        };
        read_time(text).map(Some).ok_or_else(unread)
    }
}

/// Whether `table`, which is no [`Worksheet`], has the values of one in other columns.
pub(super) fn is_rearranged(table: &Table) -> bool {
    let columns = 0..table.rows.first().map_or(0, |row| row.cells.len());
    columns.clone().any(|column| {
        let rows = participants(table, column);
        let mut columns = columns.clone();
        // A plain list may have dates too, but only Moodle writes a dash for the grade's time.
        !rows.is_empty()
            && columns.clone().any(|it| is_constant_number(&rows, it))
            && columns.clone().filter(|&it| holds_times(&rows, it)).count() > 1
            && columns
                .any(|it| holds_times(&rows, it) && rows.iter().any(|row| row.cell(it) == "-"))
    })
}

/// The number in `Participant 1234`, in any language.
pub(super) fn participant_id(cell: &str) -> Option<&str> {
    static PARTICIPANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\D+(\d+)$").expect("the pattern is valid"));
    Some(PARTICIPANT.captures(cell)?.get(1)?.as_str())
}

/// The rows with a participant's number in `column`, if at least half have one.
fn participants(table: &Table, column: usize) -> Vec<&Row> {
    // A title or a note fills one cell.
    let wide = Vec::from_iter(table.rows.iter().filter(|row| row.filled().count() > 1));
    let mut rows = wide.clone();
    rows.retain(|row| participant_id(row.cell(column)).is_some());
    if 2 * rows.len() < wide.len() {
        rows.clear();
    }
    rows
}

fn maximum_by_values(rows: &[&Row]) -> Option<usize> {
    let first = rows.first()?;
    let width = first.cells.len();
    (FIRST_MAXIMUM..width).rev().find(|&column| {
        // A whole number may be anything, such as a year, unless the times follow it.
        is_constant_number(rows, column)
            && (first.cell(column).contains(['.', ','])
                || (column + 2..width).any(|it| holds_times(rows, it)))
    })
}

fn is_constant_number(rows: &[&Row], column: usize) -> bool {
    let first = rows.first().map_or("", |row| row.cell(column));
    table::number(first).is_some() && rows.iter().all(|row| row.cell(column) == first)
}

/// Whether every row has a time there, or the dash that stands for none.
fn holds_times(rows: &[&Row], column: usize) -> bool {
    rows.iter()
        .map(|row| row.cell(column))
        .all(|cell| cell == "-" || has_year(cell) && table::number(cell).is_none())
}

fn has_year(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_digit())
        .any(|it| it.len() == 4)
}
