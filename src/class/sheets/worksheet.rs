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

/// The number in `Participant 1234`, in any language.
pub(super) fn participant_id(cell: &str) -> Option<&str> {
    static PARTICIPANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\D+(\d+)$").expect("the pattern is valid"));
    Some(PARTICIPANT.captures(cell)?.get(1)?.as_str())
}

fn has_year(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_digit())
        .any(|it| it.len() == 4)
}

/// Whether every row has a time there, or the dash that stands for none.
fn holds_times(rows: &[Row], column: usize) -> bool {
    rows.iter()
        .map(|row| row.cell(column))
        .all(|cell| cell == "-" || has_year(cell) && table::number(cell).is_none())
}

/// The column that gives each row the same maximum, such as `100.00`.
pub(super) fn maximum_column(table: &Table, rows: &[Row]) -> Option<usize> {
    table.column(&["maximumgrade"]).or_else(|| {
        let first = rows.first()?;
        let width = first.cells.len();
        (FIRST_MAXIMUM..width).rev().find(|&column| {
            let cell = first.cell(column);
            // A whole number may be anything, such as a year, unless the times follow it.
            let is_maximum =
                cell.contains(['.', ',']) || (column + 2..width).any(|it| holds_times(rows, it));
            is_maximum
                && table::number(cell).is_some()
                && rows.iter().all(|row| row.cell(column) == cell)
        })
    })
}

pub(super) fn is_worksheet(table: &Table, rows: &[Row]) -> bool {
    let column = table.column(&["identifier"]);
    let numbered = |row: &Row| participant_id(row.cell(column.unwrap_or(0))).is_some();
    let moodle_only = table.column(&["maximumgrade", "lastmodifiedgrade"]);
    column.and(moodle_only).is_some()
        || rows.iter().all(numbered) && maximum_column(table, rows).is_some()
}

/// Whether the second column is the status, so that the sheet has no names.
pub(super) fn is_blind(table: &Table) -> bool {
    let cells = || table.rows.iter().map(|row| row.cell(1));
    let mostly_repeats = 2 * HashSet::<&str>::from_iter(cells()).len() <= table.rows.len();
    table.column(&["status"]) == Some(1)
        || maximum_column(table, &table.rows) == Some(FIRST_MAXIMUM)
        || mostly_repeats
        || cells().all(|it| it.contains(" -"))
}

/// The column whose cells are most often among the folded `names`.
pub(super) fn group_column(table: &Table, names: &HashSet<String>) -> Option<usize> {
    let hits = |&column: &usize| {
        table
            .rows
            .iter()
            .filter(|row| names.contains(&fold(row.cell(column))))
            .count()
    };
    let grade = maximum_column(table, &table.rows)?.checked_sub(1)?;
    (2..grade).max_by_key(hits).filter(|it| hits(it) > 0)
}

/// The column of the time at which each student handed in. The next such column is that of the grade.
pub(super) fn submitted_column(table: &Table) -> Option<usize> {
    table.column(&["lastmodifiedsubmission"]).or_else(|| {
        let after = maximum_column(table, &table.rows)? + 1..table.header.len();
        let mut times = after.filter(|&it| holds_times(&table.rows, it));
        times.next().filter(|_| times.next().is_some())
    })
}

/// The time in `text`, which stands in `row`; none for an empty cell or a dash.
pub(super) fn time_in(
    table: &Table,
    row: &Row,
    text: &str,
) -> Result<Option<DateTime>, SheetError> {
    if matches!(text, "" | "-") {
        return Ok(None);
    }
    let advice = "download the worksheet with the site in English";
    let unread = || {
        table.error_at(
            row,
            format!("the time {text} cannot be read, or can be read in two ways; {advice}"),
        )
    };
    read_time(text).map(Some).ok_or_else(unread)
}

/// The text of a student's own deadline. The status gives an extension's after a dash.
pub(super) fn deadline_text(row: &Row, due_column: Option<usize>, grade: usize) -> &str {
    let parts = (1..grade).flat_map(|column| row.cell(column).split(" - ").skip(1));
    let extension = parts.filter(|it| has_year(it)).last();
    extension
        .or(due_column.map(|it| row.cell(it)))
        .unwrap_or_default()
}
