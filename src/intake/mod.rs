//! Turns a course system's download into students and the programs that they handed in.

mod layout;
mod names;
mod work;

use std::path::Path;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::archive::{self, ArchiveError, ArchiveLimits, Node};
use crate::language::Catalog;
use crate::model::Source;
use crate::store::Store;

pub(crate) use work::{FilePatterns, Pick, Work};

/// How a download names its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    /// A file, folder or zip for each student, named after them.
    #[default]
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

/// The students in a download. Their files have not been read yet.
pub(crate) struct Download {
    pub layout: Layout,
    pub handins: Vec<Handin>,
    /// What was left out, for the teacher to check.
    pub notices: Vec<String>,
}

/// All that one student or team handed in.
#[derive(Default)]
pub(crate) struct Handin {
    pub id: String,
    pub name: String,
    /// Another id that a roster may know them by.
    pub login: Option<String>,
    /// Oldest first, and never empty.
    pub attempts: Vec<Attempt>,
}

/// The files that were handed in at one time.
pub(crate) struct Attempt {
    /// In the course system's time zone.
    pub time: Option<DateTime>,
    /// Whether the course system marks it as late.
    pub late: bool,
    uploads: Vec<Upload>,
}

struct Upload {
    node: Node,
    /// Its name without what may be Canvas's mark of a repeated name.
    unmarked: Option<String>,
}

/// Orders attempts so that the greatest counts: the latest by `due`, else the latest.
pub(crate) fn rank(time: Option<DateTime>, due: Option<DateTime>) -> impl Ord {
    let is_overdue = time.zip(due).is_some_and(|(time, due)| time > due);
    (!is_overdue, time)
}

/// Lists the students in a folder or zip. `is_teachers` says which real paths are no student's.
pub(crate) fn read(
    path: &Path,
    is_teachers: impl Fn(&Path) -> bool,
    catalog: &Catalog,
) -> Result<Download, ArchiveError> {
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
        match &entries[..] {
            [only] if wraps_class(only, &folder, catalog) => folder = only.clone(),
            _ => {
                let (layout, handins) = layout::sort(entries, catalog);
                return Ok(Download {
                    layout,
                    handins,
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
            true => node.children().map_or(true, has_one),
            false => {
                node.is_zip()
                    || node
                        .as_file()
                        .is_some_and(|it| catalog.choose(&[it]).is_ok())
            }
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
        let work = Work::of_node(only);
        work.is_ok_and(|work| {
            matches!(
                work.pick(None, &Source::new("", Vec::new()), catalog),
                Pick::Program(_)
            )
        })
    };
    // Zipping a folder puts the folder itself in the zip.
    let was_zipped = parent.disk_path().is_none() && inside.len() > 1;
    only.name.to_lowercase().contains("submissions")
        || layout::detect(&inside) != Layout::Plain
        || was_zipped && !is_one_program()
}

/// Reads a whole download, for the fuzzer.
#[cfg(fuzzing)]
#[doc(hidden)]
pub fn count_students(path: &Path, catalog: &Catalog) -> Option<usize> {
    let handins = read(path, |_| false, catalog).ok()?.handins;
    let attempts = handins.iter().flat_map(|handin| &handin.attempts);
    attempts.for_each(|attempt| drop(attempt.read()));
    Some(handins.len())
}
