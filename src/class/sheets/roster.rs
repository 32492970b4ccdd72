//! The students of a course, from a plain list or a course system's gradebook.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::columns::{is_points_row, numbered};
use super::matching::Person;
use super::table::{self, HEADER_WITHIN, Row, SheetError, Table, fold};
use super::titles::{is_blackboards, is_brightspaces};
use super::worksheet::{self, Times, Worksheet, participant_id};

/// The titles of the columns that identify a student, best first.
const ID_TITLES: &[&str] = &[
    "identifier",
    "id",
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "userid",
    "orgdefinedid",
    "sisuserid",
    "username",
    "login",
    "netid",
    "sisloginid",
    "githubusername",
    "studentrepositoryname",
    "rosteridentifier",
    "email",
    "emailaddress",
];
const NAME_TITLES: &[&str] = &["fullname", "name", "studentname", "student", "students"];
const FIRST_NAME_TITLES: &[&str] = &["firstname", "givenname", "first"];
const LAST_NAME_TITLES: &[&str] = &["lastname", "surname", "familyname", "last"];
/// An identifier, a name, a grade and its maximum.
const WORKSHEET_WIDTH: usize = 4;
const GROUP_TITLES: &[&str] = &["group"];
pub(super) const TITLES: &[&[&str]] =
    &[ID_TITLES, NAME_TITLES, FIRST_NAME_TITLES, LAST_NAME_TITLES];

/// Where a roster came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RosterKind {
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

/// The students of a course, with the sheet that lists them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub kind: RosterKind,
    pub students: Vec<Enrolled>,
    pub(super) table: Table,
    pub(super) name_columns: Vec<usize>,
}

/// One student on a roster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Enrolled {
    pub person: Person,
    /// Their team in a Moodle worksheet.
    pub group: Option<String>,
    pub(super) row: usize,
}

impl Roster {
    /// Reads a plain list or a course system's gradebook.
    pub fn read(path: &Path) -> Result<Self, SheetError> {
        Self::from_table(Table::read(path, TITLES)?)
    }

    pub(super) fn from_table(mut table: Table) -> Result<Self, SheetError> {
        adopt_worksheet_header(&mut table);
        let kind = kind_of(&table);
        if kind == RosterKind::Plain && worksheet::is_rearranged(&table) {
            let advice =
                "it looks like a Moodle worksheet whose columns were moved; download it again";
            return Err(SheetError::new(&table.file, advice));
        }
        let name_columns = match table.column(NAME_TITLES) {
            Some(column) => vec![column],
            None if kind == RosterKind::Moodle => {
                Vec::from_iter(Worksheet::of(&table).filter(|it| !it.is_blind()).map(|_| 1))
            }
            None if kind == RosterKind::Canvas && table.column(LAST_NAME_TITLES).is_none() => {
                vec![0]
            }
            None if kind == RosterKind::Blackboard && table.column(LAST_NAME_TITLES).is_none() => {
                vec![1, 0]
            }
            None => [FIRST_NAME_TITLES, LAST_NAME_TITLES]
                .iter()
                .filter_map(|titles| table.column(titles))
                .collect(),
        };
        let mut id_columns = table.columns(ID_TITLES);
        if kind == RosterKind::Moodle && table.column(&["identifier"]).is_none() {
            id_columns.insert(0, 0);
        }
        if kind == RosterKind::Blackboard {
            // Its downloads and its import go by the username, which follows the two names.
            id_columns.insert(0, table.column(&["username"]).unwrap_or(2));
        }
        let group_column = table.column(GROUP_TITLES);
        let mut students = Vec::new();
        for (index, row) in table.rows.iter().enumerate() {
            let person = if table.header.len() <= 1 {
                unlabelled_person(row)
            } else {
                labelled_person(row, kind, &id_columns, &name_columns)
            };
            if person.name.contains('\n') || person.id.contains('\n') {
                let cause = "a name or id runs over several lines, as when a quotation mark is never closed";
                return Err(table.error_at(row, cause));
            }
            if is_student(&table, kind, index, &person) {
                let group = group_column.map(|column| row.cell(column).to_owned());
                students.push(Enrolled {
                    person,
                    group: group.filter(|group| kind == RosterKind::Moodle && !group.is_empty()),
                    row: index,
                });
            }
        }
        let roster = Self {
            kind,
            students,
            table,
            name_columns,
        };
        roster.check_ids()?;
        Ok(roster)
    }

    pub fn has_column(&self, title: &str) -> bool {
        self.table.header.iter().any(|it| it.trim() == title)
    }

    /// Takes as a worksheet's groups the column that has the `names` of a download's folders.
    pub fn find_groups(&mut self, names: &HashSet<String>) {
        let is_unknown = self.students.iter().all(|it| it.group.is_none());
        let sheet = self.worksheet().filter(|_| is_unknown);
        let Some(column) = sheet.and_then(|it| it.group_column(names)) else {
            return;
        };
        for student in &mut self.students {
            let cell = self.table.rows[student.row].cell(column);
            student.group = (!cell.is_empty()).then(|| cell.to_owned());
        }
    }

    /// The times of each student of a Moodle worksheet; none for another roster.
    pub fn times(&self) -> Result<Vec<Times>, SheetError> {
        let rows = self.students.iter().map(|it| &self.table.rows[it.row]);
        self.worksheet().map_or(Ok(Vec::new()), |it| it.times(rows))
    }

    pub(super) fn worksheet(&self) -> Option<Worksheet<'_>> {
        (self.kind == RosterKind::Moodle).then(|| Worksheet::of(&self.table))?
    }

    fn check_ids(&self) -> Result<(), SheetError> {
        if self.students.is_empty() {
            return Err(SheetError::new(&self.table.file, "it lists no students"));
        }
        let mut lines = HashMap::new();
        for student in &self.students {
            let (id, row) = (&student.person.id, &self.table.rows[student.row]);
            if let Some(first) = lines.insert(id, row.line) {
                let message =
                    format!("{id} is on line {first} too; each student needs a different id");
                return Err(self.table.error_at(row, message));
            }
        }
        Ok(())
    }
}

/// A translated worksheet may have no title that is known. Its header is above the first participant.
fn adopt_worksheet_header(table: &mut Table) {
    let first = table
        .rows
        .iter()
        .position(|row| row.filled().count() > 1 && participant_id(row.cell(0)).is_some());
    if let Some(first @ 1..) =
        first.filter(|_| table.header.is_empty() && Worksheet::of(table).is_some())
    {
        table.header = table
            .rows
            .drain(..first)
            .next_back()
            .unwrap_or_default()
            .cells;
    }
}

fn kind_of(table: &Table) -> RosterKind {
    let canvas_only = table.column(&["sisuserid", "sisloginid", "section"]);
    let has_title = |fits: fn(&str) -> bool| table.header.iter().any(|it| fits(it));
    let has_canvas_shape = table.column(&["id"]) == Some(1)
        && has_title(|it| numbered(it).is_some())
        && table.rows.first().is_some_and(|it| it.cell(1).is_empty());
    if has_title(is_blackboards) {
        RosterKind::Blackboard
    } else if has_title(is_brightspaces) {
        RosterKind::Brightspace
    } else if has_canvas_shape {
        RosterKind::Canvas
    } else if table.header.len() >= WORKSHEET_WIDTH && Worksheet::of(table).is_some() {
        RosterKind::Moodle
    } else if table.column(&["id"]).is_some()
        && table.column(&["student", "lastname"]).is_some()
        && canvas_only.is_some()
    {
        RosterKind::Canvas
    } else {
        RosterKind::Plain
    }
}

fn is_student(table: &Table, kind: RosterKind, index: usize, person: &Person) -> bool {
    let row = &table.rows[index];
    let is_narrow = |row: &Row| row.filled().count() == 1;
    let is_title = table.header.is_empty()
        && index < HEADER_WITHIN
        && table.rows[..=index].iter().all(is_narrow)
        && table
            .rows
            .last()
            .is_some_and(|last| unlabelled_person(last).has_name());
    let is_canvas_dummy = kind == RosterKind::Canvas && person.name == "Student, Test";
    !(fold(&person.id).is_empty() || is_points_row(row) || is_title || is_canvas_dummy)
}

fn labelled_person(row: &Row, kind: RosterKind, ids: &[usize], names: &[usize]) -> Person {
    let cells = |columns: &[usize]| -> Vec<&str> {
        let cells = columns.iter().map(|&column| row.cell(column));
        cells.filter(|cell| !cell.is_empty()).collect()
    };
    let mut ids: Vec<_> = cells(ids).into_iter().map(table::id).collect();
    // A course system gives every student an id, so a row without one is a note or a total.
    match (kind, ids.first().map(|id| participant_id(id))) {
        // Blind marking has no names.
        (RosterKind::Moodle, Some(Some(id))) if names.is_empty() => {
            return Person::new(ids[0], &[id]);
        }
        (RosterKind::Moodle, Some(Some(id))) => ids[0] = id,
        (RosterKind::Moodle, _) | (RosterKind::Canvas, None) => return Person::default(),
        _ => {}
    }
    Person::new(&cells(names).join(" "), &ids)
}

/// Without titles, an id is a word with a digit or an `@`, or a lower-case word beside a full name.
fn unlabelled_person(row: &Row) -> Person {
    let is_id = |cell: &&str| {
        !cell.contains(' ')
            && cell.contains(|letter: char| letter.is_ascii_digit() || letter == '@')
    };
    let (mut ids, mut names): (Vec<&str>, Vec<&str>) = row.filled().partition(is_id);
    let is_login = |cell: &&str| cell.bytes().all(|letter| letter.is_ascii_lowercase());
    if ids.is_empty() && names.iter().any(|cell| cell.contains(' ')) {
        (ids, names) = row.filled().partition(is_login);
    }
    Person::new(&names.join(", "), &ids)
}
