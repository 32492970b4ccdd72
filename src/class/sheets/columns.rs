//! Finds an assignment's column in the gradebook of Canvas, Blackboard or Brightspace.

use super::table::{Row, SheetError, Table, fold, number};
use super::titles::{BLACKBOARD, BRIGHTSPACE};

/// A column that takes marks.
pub(super) struct Assignment<'a> {
    pub column: usize,
    name: &'a str,
    id: Option<&'a str>,
    /// What a full score is worth; empty if the sheet does not say.
    pub points: &'a str,
}

/// The columns of Blackboard or Brightspace, whose titles hold their maximum.
pub(super) fn titled<'a>(table: &'a Table) -> Vec<Assignment<'a>> {
    let read = |(column, title): (usize, &'a String)| {
        let title = title.trim();
        let parts = BLACKBOARD
            .captures(title)
            .or_else(|| BRIGHTSPACE.captures(title))?;
        let part = |name| parts.name(name).map(|it| it.as_str());
        let points = match part("display") {
            Some("Percentage") => "100",
            Some(scale @ ("Letter" | "Text" | "Complete/Incomplete")) => scale,
            _ => part("points")?,
        };
        Some(Assignment {
            column,
            name: part("name")?,
            id: part("id"),
            points,
        })
    };
    table.header.iter().enumerate().filter_map(read).collect()
}

/// The name and the id in a title of Canvas's, such as `Homework 3 (77)`.
pub(super) fn numbered(title: &str) -> Option<(&str, &str)> {
    let parts = title.trim().strip_suffix(')')?.rsplit_once(" (");
    parts.filter(|(_, id)| id.parse::<u64>().is_ok())
}

pub(super) fn is_points_row(row: &Row) -> bool {
    row.filled().any(|cell| fold(cell) == "pointspossible")
}

/// Canvas's row of points, which in any language is among the first, and has numbers but no id.
fn points_row(table: &Table) -> Option<&Row> {
    let id = table.column(&["id"]);
    let mut first = table
        .rows
        .iter()
        .take_while(|row| id.is_some_and(|it| row.cell(it).is_empty()));
    let by_shape = || first.find(|row| row.filled().any(|it| number(it).is_some()));
    table
        .rows
        .iter()
        .find(|row| is_points_row(row))
        .or_else(by_shape)
}

/// The columns of a Canvas gradebook that are neither about the student nor totals.
pub(super) fn of_canvas<'a>(table: &'a Table, name_columns: &[usize]) -> Vec<Assignment<'a>> {
    let identity = table.columns(&["id", "sisuserid", "sisloginid", "section"]);
    let first = identity.into_iter().max().map_or(0, |last| last + 1);
    let points = points_row(table);
    let read = |(column, title): (usize, &'a String)| {
        let title = title.trim();
        let (name, id) = numbered(title).map_or((title, None), |it| (it.0, Some(it.1)));
        let points = points.map_or("", |row| row.cell(column));
        // A grading period's name follows that of a total.
        let folded = fold(title.split(" (").next()?);
        let is_total = ["current", "final", "override"].iter().any(|when| {
            ["score", "points", "grade"]
                .iter()
                .any(|what| folded.ends_with(&format!("{when}{what}")))
        });
        let is_read_only = points.starts_with('(');
        // Canvas puts assignments after the ids. In a sheet that was rearranged, they keep their own.
        let is_placed = (column >= first || id.is_some()) && !name_columns.contains(&column);
        let takes_marks =
            !title.is_empty() && !is_read_only && (!is_total || id.is_some() && !points.is_empty());
        (is_placed && takes_marks).then_some(Assignment {
            column,
            name,
            id,
            points,
        })
    };
    table.header.iter().enumerate().filter_map(read).collect()
}

/// The one of `all` that is `wanted` or, without that, the only one that `assignment` can mean.
/// None if there are none.
pub(super) fn choose<'a>(
    table: &Table,
    mut all: Vec<Assignment<'a>>,
    wanted: Option<&str>,
    assignment: &str,
) -> Result<Option<Assignment<'a>>, SheetError> {
    let title_of = |it: &Assignment<'_>| table.header[it.column].trim();
    let name = wanted.unwrap_or(assignment).trim().to_lowercase();
    let is_named = |it: &Assignment<'_>| {
        [title_of(it), it.name, it.id.unwrap_or(it.name)]
            .iter()
            .any(|it| it.to_lowercase() == name)
    };
    let named = all.iter().filter(|it| is_named(it)).count();
    if named == 1 {
        return Ok(all.into_iter().find(is_named));
    }
    if all.iter().any(|it| it.id.is_some()) {
        all.retain(|it| it.id.is_some());
    }
    if all.is_empty() || all.len() == 1 && wanted.is_none() {
        return Ok(all.pop());
    }
    let trouble = match (wanted, named) {
        (Some(wanted), 0) => format!("no column is called {wanted}"),
        _ => "it has several assignments".to_owned(),
    };
    let titles = Vec::from_iter(all.iter().map(title_of)).join(", ");
    Err(SheetError::new(
        &table.file,
        format!("{trouble}; give --column one of: {titles}"),
    ))
}
