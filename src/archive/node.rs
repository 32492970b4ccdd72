//! A file or folder, on disk or inside a zip.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::zipped::{Kind, Zip};
use super::{ArchiveError, ArchiveLimits, Budget, clutter, extension, names};
use crate::model::{Data, NamedFile};

/// A file, folder or link. Nothing is read until it is asked for.
#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    pub(super) place: Place,
}

#[derive(Clone)]
pub(super) enum Place {
    Disk(PathBuf, fs::FileType),
    Zipped(Arc<Zip>, usize),
}

impl Node {
    /// What the user named. Unlike a link inside a folder, a link at `path` is followed.
    pub fn at(path: &Path) -> Result<Self, ArchiveError> {
        let real = path.canonicalize().map_err(ArchiveError::io(path))?;
        let metadata = real.metadata().map_err(ArchiveError::io(path))?;
        let name = path.file_name().or(real.file_name()).unwrap_or_default();
        Ok(Self {
            name: names::decode(name),
            place: Place::Disk(real, metadata.file_type()),
        })
    }

    /// The folder at `path`, or the top folder of the zip at `path`.
    pub fn folder_at(path: &Path, limits: ArchiveLimits) -> Result<Self, ArchiveError> {
        let node = Self::at(path)?;
        if node.is_folder() {
            return Ok(node);
        }
        Self::unzip(&node.name, &Data::File(path.to_owned()), limits)
    }

    pub(super) fn unzip(
        name: &str,
        data: &Data,
        limits: ArchiveLimits,
    ) -> Result<Self, ArchiveError> {
        Ok(Self {
            name: name.to_owned(),
            place: Place::Zipped(Arc::new(Zip::open(name, data, limits)?), 0),
        })
    }

    pub fn is_folder(&self) -> bool {
        match &self.place {
            Place::Disk(_, kind) => kind.is_dir(),
            Place::Zipped(zip, member) => matches!(zip.members[*member].kind, Kind::Folder(_)),
        }
    }

    pub fn is_zip(&self) -> bool {
        !self.is_folder() && extension(&self.name) == "zip"
    }

    /// Where it is on disk, unless it is inside a zip.
    pub fn disk_path(&self) -> Option<&Path> {
        match &self.place {
            Place::Disk(path, _) => Some(path),
            Place::Zipped(..) => None,
        }
    }

    /// What is wrong with it, if it stands for an entry that a zip should not have.
    pub fn fault(&self) -> Option<ArchiveError> {
        match &self.place {
            Place::Zipped(zip, member) => match &zip.members[*member].kind {
                Kind::Fault(error, name) => Some(error(name.clone())),
                _ => None,
            },
            Place::Disk(..) => None,
        }
    }

    /// What a folder holds, by name, without hidden and system files.
    pub fn children(&self) -> Result<Vec<Self>, ArchiveError> {
        let mut children = Vec::new();
        match &self.place {
            Place::Disk(path, kind) if kind.is_dir() => {
                for entry in fs::read_dir(path).map_err(ArchiveError::io(path))? {
                    let entry = entry.map_err(ArchiveError::io(path))?;
                    let kind = entry.file_type().map_err(ArchiveError::io(path))?;
                    children.push(Self {
                        name: names::decode(&entry.file_name()),
                        place: Place::Disk(entry.path(), kind),
                    });
                }
                children.sort_by(|left, right| left.name.cmp(&right.name));
            }
            Place::Zipped(zip, member) => {
                if let Kind::Folder(names) = &zip.members[*member].kind {
                    children.extend(names.iter().map(|(name, &member)| Self {
                        name: name.clone(),
                        place: Place::Zipped(Arc::clone(zip), member),
                    }));
                }
            }
            Place::Disk(..) => {}
        }
        children.retain(|child| !clutter::is_system(&child.name));
        Ok(children)
    }

    /// A plain file, under its own name.
    pub fn as_file(&self) -> Option<NamedFile> {
        Some(NamedFile {
            path: self.name.clone().into(),
            data: self.data(&mut Budget::new(ArchiveLimits::PROGRAM)).ok()?,
        })
    }

    /// The start of a plain file, as text.
    pub fn head(&self) -> Option<String> {
        const LENGTH: u64 = 64 << 10;
        let head = self.as_file()?.data.head(LENGTH).ok()?;
        Some(encoding_rs::UTF_8.decode(&head).0.into_owned())
    }

    /// The content of a plain file. Its size is checked before any of it is read.
    pub(super) fn data(&self, budget: &mut Budget) -> Result<Data, ArchiveError> {
        match &self.place {
            Place::Disk(path, kind) if kind.is_file() => {
                let metadata = File::open(path).and_then(|file| file.metadata());
                let size = metadata
                    .map_err(ArchiveError::io(self.name.as_ref()))?
                    .len();
                budget.count_bytes(&self.name, size)?;
                return Ok(Data::File(path.clone()));
            }
            Place::Zipped(zip, member) => {
                if let Kind::File(content) = zip.members[*member].kind {
                    budget.count_bytes(&self.name, content.size)?;
                    let mut bytes = Vec::with_capacity(content.size as usize);
                    zip.copy(&self.name, content, &mut bytes)?;
                    return Ok(bytes.into());
                }
            }
            Place::Disk(..) => {}
        }
        Err(self
            .fault()
            .unwrap_or_else(|| ArchiveError::NotAFile(self.name.clone())))
    }

    /// Whether it is hidden, or lies in a hidden folder below `top`.
    pub(super) fn is_hidden_below(&self, top: &Self) -> bool {
        match (&self.place, &top.place) {
            (Place::Disk(path, _), Place::Disk(top, _)) => (path.strip_prefix(top).into_iter())
                .flatten()
                .any(|name| clutter::is_system(&names::decode(name))),
            (Place::Zipped(zip, member), Place::Zipped(_, top)) => {
                zip.names_up(*member, *top).any(clutter::is_system)
            }
            _ => false,
        }
    }

    /// What a link leads to, which must be inside `boundary`; none if this is no link.
    pub(super) fn follow(&self, boundary: &Self) -> Result<Option<Self>, ArchiveError> {
        let place = match (&self.place, &boundary.place) {
            (Place::Disk(path, kind), Place::Disk(boundary, _)) if kind.is_symlink() => path
                .canonicalize()
                .ok()
                .filter(|real| real.starts_with(boundary))
                .and_then(|real| Some((real.metadata().ok()?.file_type(), real)))
                .map(|(kind, real)| Place::Disk(real, kind)),
            (Place::Zipped(zip, member), Place::Zipped(_, boundary))
                if matches!(zip.members[*member].kind, Kind::Link(_)) =>
            {
                zip.follow(&self.name, *member, *boundary)
                    .map(|member| Place::Zipped(Arc::clone(zip), member))
            }
            _ => return Ok(None),
        };
        let name = self.name.clone();
        match place {
            Some(place) => Ok(Some(Self { name, place })),
            None => Err(ArchiveError::LinkOutside(name)),
        }
    }
}
