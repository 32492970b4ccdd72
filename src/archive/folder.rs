//! A folder on disk, unpacked from a zip if need be.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::zipped::{Kind, Zip};
use super::{ArchiveError, ArchiveLimits, Budget, Node, extension};
use crate::model::Data;

/// A folder as it is, or a zip unpacked into a temporary folder that lives as long as this value.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _unpacked: Option<TempDir>,
}

impl Folder {
    /// Opens a folder, or unpacks a file as a zip. Links in a zip must stay inside it.
    pub fn open(path: impl AsRef<Path>, limits: ArchiveLimits) -> Result<Self, ArchiveError> {
        Self::open_up_to(path.as_ref(), limits, u64::MAX)
    }

    /// The same, but a file in a zip that looks like a test's is unpacked only up to `head` bytes.
    /// The rest of it is zeros.
    pub(crate) fn open_up_to(
        path: &Path,
        limits: ArchiveLimits,
        head: u64,
    ) -> Result<Self, ArchiveError> {
        let node = Node::at(path)?;
        if node.is_folder() {
            return Ok(Self {
                path: path.to_owned(),
                _unpacked: None,
            });
        }
        let zip = Zip::open(&node.name, &Data::File(path.to_owned()), limits)?;
        check_size(&zip, &node.name, limits)?;
        let unpacked = tempfile::Builder::new().prefix("pourjudge-").tempdir();
        let unpacked = unpacked.map_err(ArchiveError::io(&std::env::temp_dir()))?;
        let top = unpacked.path().canonicalize();
        let top = top.map_err(ArchiveError::io(unpacked.path()))?;
        let mut links = Vec::new();
        unpack(&zip, 0, &top, head, &mut links)?;
        // Only now can a link that leads through other links be resolved.
        for link in links {
            if !link.canonicalize().is_ok_and(|real| real.starts_with(&top)) {
                let name = link.strip_prefix(&top).unwrap_or(&link);
                return Err(ArchiveError::LinkOutside(name.display().to_string()));
            }
        }
        Ok(Self {
            path: top,
            _unpacked: Some(unpacked),
        })
    }

    /// Where the files are.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn check_size(zip: &Zip, name: &str, limits: ArchiveLimits) -> Result<(), ArchiveError> {
    let mut budget = Budget::new(limits);
    zip.members.iter().try_for_each(|member| match member.kind {
        Kind::File(content) => budget.count_bytes(name, content.size),
        _ => Ok(()),
    })
}

/// No member is both a link and a folder, so nothing is ever written through a link.
fn unpack(
    zip: &Zip,
    member: usize,
    to: &Path,
    head: u64,
    links: &mut Vec<PathBuf>,
) -> Result<(), ArchiveError> {
    let name = to.file_name().unwrap_or_default().to_string_lossy();
    match &zip.members[member].kind {
        Kind::Folder(children) => {
            fs::create_dir_all(to).map_err(ArchiveError::io(to))?;
            children
                .iter()
                .filter(|(name, _)| *name != "__MACOSX")
                .try_for_each(|(name, &child)| unpack(zip, child, &to.join(name), head, links))
        }
        Kind::File(content) => {
            let mode = if content.executable { 0o755 } else { 0o644 };
            let mut options = OpenOptions::new();
            let file = options.write(true).create_new(true).mode(mode).open(to);
            let file = file.map_err(ArchiveError::io(to))?;
            if content.size <= head || !["", "in", "ans", "out", "a"].contains(&&*extension(&*name))
            {
                return zip.copy(&name, *content, file);
            }
            zip.copy_start(&name, *content, head, &file)?;
            file.set_len(content.size).map_err(ArchiveError::io(to))
        }
        Kind::Link(link) => {
            links.push(to.to_owned());
            symlink(zip.link_target(&name, *link)?, to).map_err(ArchiveError::io(to))
        }
        Kind::Fault(error, name) => Err(error(name.clone())),
    }
}
