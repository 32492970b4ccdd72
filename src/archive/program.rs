//! Gathers the files of one program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::repack::Format;
use super::{
    ArchiveError, ArchiveLimits, Budget, MAX_DEPTH, MAX_ZIP_DEPTH, Node, clutter, extension,
};
use crate::model::{Data, NamedFile, Source};

/// Clutter does not count towards a program's files, so its zip may list more.
const LISTING: ArchiveLimits = ArchiveLimits {
    files: 100_000,
    ..ArchiveLimits::PROGRAM
};

/// Reads a file, a folder or an archive (zip, tar, tar.gz or 7z) as a program, named after it.
///
/// Hidden files, documents and what IDEs and builds leave behind are left out, zips inside it are
/// opened, and a link that leads outside it is an error. For a folder that may hold the problem
/// too, use [`Problem::read_submission`](crate::problem::Problem::read_submission).
pub fn read_program(path: impl AsRef<Path>) -> Result<Source, ArchiveError> {
    read_program_without(path.as_ref(), HashSet::new())
}

/// Like [`read_program`], leaving out the files and folders at the real paths `private`.
pub(crate) fn read_program_without(
    path: &Path,
    private: HashSet<PathBuf>,
) -> Result<Source, ArchiveError> {
    let node = Node::at(path)?;
    let real = node.disk_path().unwrap_or(path);
    if real.is_file() && !node.is_archive() {
        return Ok(Source::single(&node.name, Data::File(real.to_owned())));
    }
    let mut gatherer = Gatherer {
        private,
        ..Gatherer::default()
    };
    gatherer.add(&node)?;
    Ok(Source::new(node.name, unwrapped(gatherer.files)))
}

/// The files without the folders that wrap all of them.
pub(crate) fn unwrapped(mut files: Vec<NamedFile>) -> Vec<NamedFile> {
    let wraps = |folder: &&Path| {
        let is_inside = |file: &NamedFile| file.path.starts_with(folder) && file.path != *folder;
        files.iter().all(is_inside)
    };
    let first = files.first().map(|file| &file.path);
    let wrapper = first.and_then(|path| path.ancestors().find(wraps));
    let depth = wrapper.map_or(0, |folder| folder.iter().count());
    for file in &mut files {
        file.path = file.path.iter().skip(depth).collect();
    }
    files
}

/// Fails if `path` is a link, or leads through one below the working folder. A student who made
/// such a link could have any of the user's files quoted back to them.
#[doc(hidden)]
pub fn refuse_links(path: &Path) -> Result<(), ArchiveError> {
    let (path, here) = (
        path.components().as_path(),
        std::env::current_dir().unwrap_or_default(),
    );
    let is_below = |part: &&Path| *part == path || part.is_relative() || part.starts_with(&here);
    match path
        .ancestors()
        .filter(is_below)
        .find(|part| part.is_symlink())
    {
        Some(link) => Err(ArchiveError::NamedLink(link.display().to_string())),
        None => Ok(()),
    }
}

/// Whether a file of this name may be an answer that is handed in.
pub(crate) fn is_answer_file(name: impl AsRef<Path>) -> bool {
    ["ans", "out", "txt"].contains(&&*extension(name))
}

/// Whether this is an `out/` with only the answers to a submit-answer problem, and not a build's.
fn holds_answers(node: &Node) -> bool {
    let is_answer =
        |file: &Node| is_answer_file(&file.name) && file.name.contains(char::is_numeric);
    let is_out = node.is_folder() && node.name.eq_ignore_ascii_case("out");
    is_out
        && node
            .children()
            .is_ok_and(|it| !it.is_empty() && it.iter().all(is_answer))
}

/// Collects the files of one program or student, within the limits of one.
#[derive(Default)]
pub(crate) struct Gatherer {
    budget: Budget,
    /// For all that tar and 7z archives hold, clutter included.
    repacked: Budget,
    pub files: Vec<NamedFile>,
    /// The names of the documents and build products, which were not read.
    pub left_out: Vec<String>,
    zip_depth: usize,
    /// The real paths that are no part of any program.
    private: HashSet<PathBuf>,
}

impl Gatherer {
    /// Adds a file under its name, or what a folder or zip holds.
    pub fn add(&mut self, node: &Node) -> Result<(), ArchiveError> {
        if node.is_folder() {
            self.add_folder(node, Path::new(""), node)
        } else {
            self.add_file(node, node.name.as_ref(), node)
        }
    }

    fn is_private(&self, node: &Node) -> bool {
        let mut around = node.disk_path().into_iter().flat_map(Path::ancestors);
        !self.private.is_empty() && around.any(|path| self.private.contains(path))
    }

    fn add_folder(&mut self, node: &Node, at: &Path, boundary: &Node) -> Result<(), ArchiveError> {
        if at.iter().count() > MAX_DEPTH {
            return Err(ArchiveError::TooDeep(node.name.clone()));
        }
        let children = node.children()?;
        // A virtual environment is known by this file, whatever its folder is called.
        if !at.is_empty() && children.iter().any(|child| child.name == "pyvenv.cfg") {
            return Ok(());
        }
        for child in children {
            if self.is_private(&child) {
                continue;
            }
            if clutter::is_from_tool(&child.name, child.is_folder()) && !holds_answers(&child) {
                self.left_out.push(child.name);
                continue;
            }
            self.budget.count_file()?;
            let path = at.join(&child.name);
            if child.is_folder() {
                self.add_folder(&child, &path, boundary)?;
            } else {
                self.add_file(&child, &path, boundary)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, node: &Node, at: &Path, boundary: &Node) -> Result<(), ArchiveError> {
        let target = node.follow(boundary)?;
        let node = target.as_ref().unwrap_or(node);
        if node.is_folder() {
            // The folder that the link leads to is read under its own name.
            return Ok(());
        }
        // In a clone, `.git/config` may hold the token of whoever made it.
        let leads_to_secret =
            target.is_some() && (node.is_hidden_below(boundary) || self.is_private(node));
        if leads_to_secret || clutter::is_document(&node.name) {
            self.left_out.push(node.name.clone());
            return Ok(());
        }
        let data = node.data(&mut self.budget)?;
        if !node.is_archive() {
            let path = PathBuf::from(at);
            self.files.push(NamedFile { path, data });
            return Ok(());
        }
        if self.zip_depth == MAX_ZIP_DEPTH {
            return Err(ArchiveError::TooDeep(node.name.clone()));
        }
        let data = match Format::of(&node.name) {
            Some(format) => format.to_zip(&node.name, &data, &mut self.repacked)?,
            None => data,
        };
        let top = Node::unzip(&node.name, &data, LISTING)?;
        self.zip_depth += 1;
        self.add_folder(&top, at, &top)?;
        self.zip_depth -= 1;
        Ok(())
    }
}
