//! The names of the files that mark a folder as a problem, and of those beside them.

use std::path::Path;

pub(crate) const MANIFEST: &str = "problem.toml";
pub(super) const METADATA: &str = "problem.yaml";
pub(super) const DOMJUDGE_SETTINGS: &str = "domjudge-problem.ini";
pub(super) const DESCRIPTOR: &str = "problem.xml";

/// All of them, in the order in which formats are tried.
pub(super) const MARKERS: [&str; 4] = [MANIFEST, METADATA, DOMJUDGE_SETTINGS, DESCRIPTOR];

/// Whether `folder` has the file that describes a problem, in any format.
pub(crate) fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// The folder beside a `problem.toml` whose files every test gets.
pub(super) const FILES: &str = "files";
/// The folder beside it whose files are added to submissions.
pub(super) const INCLUDE: &str = "include";
