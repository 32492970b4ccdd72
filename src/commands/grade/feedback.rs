//! The students' pages in one zip, under the names by which Canvas or Moodle takes them back.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::class::sheets::Person;
use crate::class::{Class, StudentRecord, StudentResult};
use crate::model::{Redacted, Results};
use crate::report;
use crate::store::{Store, StoreError};

/// The name of the entry for each submission that can take feedback, with one of its students.
pub fn entries(class: &Class) -> Vec<(&str, &StudentRecord)> {
    // A team's page is that of the member whose own terms differ least from the team's.
    let has_own_file =
        |it: &StudentRecord| it.team.is_some() && it.overrides.iter().any(|it| it.file.is_some());
    let mut students = Vec::from_iter(class.students.iter().filter(|it| !has_own_file(it)));
    students.sort_by_key(|it| (it.overrides.iter().any(|it| it.due.is_some()), it.due));
    let mut entries = BTreeMap::new();
    for student in students {
        let name = student
            .submission
            .and_then(|at| class.submissions[at].feedback_name.as_deref());
        if let Some(name) = name {
            entries.entry(name).or_insert(student);
        }
    }
    entries.into_iter().collect()
}

/// Writes the zip. `setting` has what all pages say of the class.
pub fn write(
    class: &Class,
    setting: &Results,
    store: &Store,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, student) in entries(class) {
        let Some(page) = page(student, class, setting, store).map_err(io::Error::other)? else {
            continue;
        };
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(1)),
        )?;
        let mut bytes = Vec::new();
        report::feedback_page(&page, &mut bytes)?;
        zip.write_all(&bytes)?;
    }
    out.write_all(zip.finish()?.get_ref())
}

fn page(
    student: &StudentRecord,
    class: &Class,
    setting: &Results,
    store: &Store,
) -> Result<Option<Redacted>, StoreError> {
    let mut reader = student.clone();
    // All members get a team's file, so it has nothing that is about one of them.
    if let Some(team) = reader.team.take() {
        reader.person = Person::new(&team, &[]);
        reader.overrides.clear();
        reader.due = None;
    }
    let result = StudentResult::of(&reader, class, store)?;
    Ok(result.map(|(it, _)| Redacted::only(setting, &it.into_entry(class))))
}
