//! Turns a course system's download into students and the programs that they handed in.

mod files;
mod layout;
mod names;

use std::path::Path;

use crate::archive::{self, ArchiveError, ArchiveLimits, Node};
use crate::language::Catalog;
use crate::model::Source;
use crate::problem::Admission;
use crate::store::Store;

pub(crate) use files::{AttemptFiles, FilePatterns, Pick};
pub(crate) use layout::Uploader;
pub(crate) use names::Layout;

/// The students in a download. Their files have not been read yet.
pub(crate) struct Download {
    pub layout: Layout,
    pub uploaders: Vec<Uploader>,
    /// What was left out, for the teacher to check.
    pub notices: Vec<String>,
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
