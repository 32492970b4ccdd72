//! Turns a course system's download into students and the programs that they handed in.

mod files;
mod gradescope;
mod layout;
mod names;

use std::collections::HashMap;
use std::path::Path;

use crate::archive::{self, ArchiveError, ArchiveLimits, Node};
use crate::class::error::ClassError;
use crate::class::sheets::{Roster, fold};
use crate::language::Catalog;
use crate::model::Source;
use crate::problem::Admission;
use crate::store::Store;

pub(crate) use files::{AttemptFiles, FilePatterns, Pick};
pub(crate) use layout::Uploader;
pub(crate) use names::Layout;

/// The folder of an output folder that has the students' programs.
pub(crate) const SOURCES: &str = "sources";

/// The students in a download. Their files have not been read yet.
pub(crate) struct Download {
    pub layout: Layout,
    pub uploaders: Vec<Uploader>,
    /// What was left out, for the teacher to check.
    pub notices: Vec<String>,
}

impl Download {
    /// Tells a Moodle worksheet its groups and, with `wants_times`, takes its times for the work.
    pub fn join(&mut self, roster: &mut Roster, wants_times: bool) -> Result<(), ClassError> {
        if self.layout != Layout::Moodle {
            return Ok(());
        }
        roster.find_groups(&self.uploaders.iter().map(|it| fold(&it.name)).collect());
        let (mut of_groups, mut of_students) = (HashMap::new(), HashMap::new());
        let times = if wants_times {
            roster.times()?
        } else {
            Vec::new()
        };
        for (student, times) in roster.students.iter().zip(times) {
            let time = times.submitted;
            of_students.insert(&student.person.id, time);
            if let Some(group) = &student.group {
                let latest = of_groups.entry(fold(group)).or_insert(time);
                *latest = time.max(*latest);
            }
        }
        for uploader in &mut self.uploaders {
            let time = of_groups
                .get(&fold(&uploader.name))
                .or(of_students.get(&uploader.id));
            uploader.attempts[0].time = time.copied().flatten();
        }
        Ok(())
    }
}

/// Lists the students in a folder or zip. `is_teachers` says which real paths are no student's.
pub(crate) fn read(
    path: &Path,
    is_teachers: impl Fn(&Path) -> bool,
    catalog: &Catalog,
) -> Result<Download, ClassError> {
    let mut notices = Vec::new();
    let mut folder = Node::folder_at(path, ArchiveLimits::PACKAGE)?;
    loop {
        let mut entries = folder.children()?;
        entries.retain(|entry| {
            let reason = match entry.fault() {
                _ if entry.disk_path().is_some_and(&is_teachers) => None,
                _ if entry.name == "index.html" => None,
                Some(fault @ ArchiveError::PathOutside(_)) => Some(fault.to_string()),
                _ if is_output_folder(entry, catalog) => {
                    Some(format!("{} holds only pourjudge's results", entry.name))
                }
                _ if is_paperwork(entry) => Some(format!("{} is not a student", entry.name)),
                _ => return true,
            };
            notices.extend(reason.map(|reason| format!("Left out of the download: {reason}.")));
            false
        });
        if let Some(metadata) = entries
            .extract_if(.., |it| it.name == gradescope::METADATA)
            .last()
        {
            let uploaders = gradescope::uploaders(&metadata, entries, &mut notices)?;
            return Ok(Download {
                layout: Layout::Gradescope,
                uploaders,
                notices,
            });
        }
        if let Some(Node { name, .. }) = entries
            .iter()
            .find(|it| names::has_unreadable_time(&it.name))
        {
            return Err(ClassError::Invalid(format!(
                "{name} looks like a course system's name, but its date cannot be read, or can be read in two ways. \
                 Download it again with the site in English"
            )));
        }
        match &entries[..] {
            [only] if wraps_class(only, &folder, catalog) => folder = only.clone(),
            _ => {
                let (layout, uploaders) = layout::sort(entries, catalog);
                return Ok(Download {
                    layout,
                    uploaders,
                    notices,
                });
            }
        }
    }
}

/// Whether this is the teacher's README, spreadsheet or settings.
fn is_paperwork(entry: &Node) -> bool {
    let is_readme = entry.name.to_lowercase().split('.').next() == Some("readme");
    let is_data = matches!(archive::extension(&entry.name).as_str(), "csv" | "toml");
    (is_readme || is_data) && !entry.is_folder() && names::parse(&entry.name).is_none()
}

/// Whether this is the `--out` of another run. A student's folder may have a store too, beside
/// their program.
fn is_output_folder(entry: &Node, catalog: &Catalog) -> bool {
    fn may_be_program(node: &Node, catalog: &Catalog) -> bool {
        let has_one = |inside: Vec<Node>| inside.iter().any(|it| may_be_program(it, catalog));
        match node.is_folder() {
            true if node.name == SOURCES => false,
            true => node.children().map_or(true, has_one),
            false => node.is_archive() || node.as_file().is_some_and(|it| catalog.is_program(&it)),
        }
    }
    let has_results = |path: &Path| Store::exists_in(path) && path.join("results.json").exists();
    entry.disk_path().is_some_and(has_results) && !may_be_program(entry, catalog)
}

/// Whether the only entry of `parent` is a folder of students, and not one student's folder.
fn wraps_class(only: &Node, parent: &Node, catalog: &Catalog) -> bool {
    if !only.is_folder() || layout::detect(std::slice::from_ref(only)) != Layout::Plain {
        return false;
    }
    let inside = only.children().unwrap_or_default();
    let is_one_program = || {
        let work = AttemptFiles::of_node(only);
        work.is_ok_and(|work| {
            matches!(
                work.pick(
                    None,
                    &Source::new("", Vec::new()),
                    &Admission::default(),
                    catalog
                ),
                Pick::Program(_)
            )
        })
    };
    // Zipping a folder puts the folder itself in the zip.
    let was_zipped = parent.disk_path().is_none() && inside.len() > 1;
    only.name.to_lowercase().contains("submissions")
        || layout::detect(&inside) != Layout::Plain
        || inside
            .iter()
            .any(|it| it.name == gradescope::METADATA || names::has_unreadable_time(&it.name))
        || was_zipped && !is_one_program()
}

/// Reads a whole download, for the fuzzer.
#[cfg(fuzzing)]
#[doc(hidden)]
pub fn count_students(path: &Path, catalog: &Catalog) -> Option<usize> {
    let uploaders = read(path, |_| false, catalog).ok()?.uploaders;
    let attempts = uploaders.iter().flat_map(|uploader| &uploader.attempts);
    attempts.for_each(|attempt| drop(attempt.read()));
    Some(uploaders.len())
}
