//! A file or folder, on disk, inside a zip, inside the binary or in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, DirEntry};

use super::repack::Format;
use super::zipped::{Kind, Zip};
use super::{ArchiveError, ArchiveLimits, Budget, MAX_DEPTH, clutter, extension, names, text};
use crate::model::{Data, NamedFile};

/// A file, folder or link. Nothing is read until it is asked for.
#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    pub(super) location: Location,
}

#[derive(Clone)]
pub(super) enum Location {
    Disk(PathBuf, fs::FileType),
    Zipped(Arc<Zip>, usize),
    BundledFolder(&'static Dir<'static>),
    BundledFile(&'static [u8]),
    MemoryFolder(Arc<BTreeMap<String, Node>>),
    MemoryFile(Data),
}

impl Node {
    /// What the user named. Unlike a link inside a folder, a link at `path` is followed.
    pub fn at(path: &Path) -> Result<Self, ArchiveError> {
        let real = path.canonicalize().map_err(ArchiveError::io(path))?;
        let metadata = real.metadata().map_err(ArchiveError::io(path))?;
        let name = path.file_name().or(real.file_name()).unwrap_or_default();
        Ok(Self {
            name: names::decode(name),
            location: Location::Disk(real, metadata.file_type()),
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

    /// A folder that is compiled into the binary.
    pub fn bundled(folder: &'static Dir<'static>) -> Self {
        Self::named(folder.path(), Location::BundledFolder(folder))
    }

    /// A folder that holds `files`, whose paths have `/` between their names.
    pub fn in_memory(
        files: impl IntoIterator<Item = (String, Data)>,
    ) -> Result<Self, ArchiveError> {
        let folder =
            |name: &str| Self::named(name.as_ref(), Location::MemoryFolder(Arc::default()));
        let (mut top, mut budget) = (folder(""), Budget::new(ArchiveLimits::PACKAGE));
        for (path, data) in files {
            budget.count_file()?;
            let names = Vec::from_iter(path.split('/').filter(|it| *it != "."));
            if names.len() > MAX_DEPTH {
                return Err(ArchiveError::TooDeep(path));
            } else if names
                .iter()
                .any(|it| ["", ".."].contains(it) || it.contains('\0'))
            {
                return Err(ArchiveError::PathOutside(path));
            }
            let mut node = &mut top;
            for name in &names {
                let Location::MemoryFolder(nodes) = &mut node.location else {
                    return Err(ArchiveError::Clash(node.name.clone()));
                };
                node = Arc::make_mut(nodes)
                    .entry((*name).to_owned())
                    .or_insert_with(|| folder(name));
            }
            if names.is_empty()
                || !matches!(&node.location, Location::MemoryFolder(it) if it.is_empty())
            {
                return Err(ArchiveError::Clash(path));
            }
            node.location = Location::MemoryFile(data);
        }
        Ok(top)
    }

    fn named(path: &Path, location: Location) -> Self {
        let name = names::decode(path.file_name().unwrap_or_default());
        Self { name, location }
    }

    pub(super) fn unzip(
        name: &str,
        data: &Data,
        limits: ArchiveLimits,
    ) -> Result<Self, ArchiveError> {
        Ok(Self {
            name: name.to_owned(),
            location: Location::Zipped(Arc::new(Zip::open(name, data, limits)?), 0),
        })
    }

    pub fn is_folder(&self) -> bool {
        match &self.location {
            Location::Disk(_, kind) => kind.is_dir(),
            Location::Zipped(zip, member) => matches!(zip.members[*member].kind, Kind::Folder(_)),
            Location::BundledFolder(_) | Location::MemoryFolder(_) => true,
            Location::BundledFile(_) | Location::MemoryFile(_) => false,
        }
    }

    /// Whether it is an archive that a program may be handed in as.
    pub fn is_archive(&self) -> bool {
        !self.is_folder() && (extension(&self.name) == "zip" || Format::of(&self.name).is_some())
    }

    /// Where it is on disk, if it is there.
    pub fn disk_path(&self) -> Option<&Path> {
        match &self.location {
            Location::Disk(path, _) => Some(path),
            _ => None,
        }
    }

    /// What is wrong with it, if it stands for an entry that a zip should not have.
    pub fn fault(&self) -> Option<ArchiveError> {
        match &self.location {
            Location::Zipped(zip, member) => match &zip.members[*member].kind {
                Kind::Fault(error, name) => Some(error(name.clone())),
                _ => None,
            },
            _ => None,
        }
    }

    /// What a folder holds, by name, without hidden and system files.
    pub fn children(&self) -> Result<Vec<Self>, ArchiveError> {
        let mut children = Vec::new();
        match &self.location {
            Location::Disk(path, kind) if kind.is_dir() => {
                for entry in fs::read_dir(path).map_err(ArchiveError::io(path))? {
                    let entry = entry.map_err(ArchiveError::io(path))?;
                    let kind = entry.file_type().map_err(ArchiveError::io(path))?;
                    children.push(Self {
                        name: names::decode(&entry.file_name()),
                        location: Location::Disk(entry.path(), kind),
                    });
                }
            }
            Location::Zipped(zip, member) => {
                if let Kind::Folder(names) = &zip.members[*member].kind {
                    children.extend(names.iter().map(|(name, &member)| Self {
                        name: name.clone(),
                        location: Location::Zipped(Arc::clone(zip), member),
                    }));
                }
            }
            Location::BundledFolder(folder) => {
                children.extend(folder.entries().iter().map(|entry| match entry {
                    DirEntry::Dir(inner) => Self::bundled(inner),
                    DirEntry::File(it) => {
                        Self::named(it.path(), Location::BundledFile(it.contents()))
                    }
                }));
            }
            Location::MemoryFolder(nodes) => children.extend(nodes.values().cloned()),
            _ => {}
        }
        children.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        children.retain(|child| !clutter::is_system(&child.name));
        Ok(children)
    }

    /// What this folder holds under `name`, hidden or not.
    pub fn child(&self, name: &str) -> Option<Self> {
        let folder = match &self.location {
            Location::Disk(folder, _) => folder,
            Location::MemoryFolder(nodes) => return nodes.get(name).cloned(),
            _ => return self.children().ok()?.into_iter().find(|it| it.name == name),
        };
        let path = folder.join(name);
        let kind = path.symlink_metadata().ok()?.file_type();
        Some(Self::named(name.as_ref(), Location::Disk(path, kind)))
    }

    /// Makes a link on disk act as what it leads to, wherever that is, and returns that place.
    pub fn resolve_link(&mut self) -> Option<PathBuf> {
        let Location::Disk(path, kind) = &mut self.location else {
            return None;
        };
        let target = kind.is_symlink().then(|| path.canonicalize().ok())??;
        *kind = target.metadata().ok()?.file_type();
        Some(target)
    }

    /// The content of a plain file that is not in a zip, whatever its size.
    pub fn unzipped_data(&self) -> Option<Data> {
        match &self.location {
            Location::Disk(path, kind) if kind.is_file() => Some(Data::File(path.clone())),
            Location::BundledFile(bytes) => Some(Data::Bytes((*bytes).into())),
            Location::MemoryFile(data) => Some(data.clone()),
            _ => None,
        }
    }

    /// A plain file, under its own name.
    pub fn as_file(&self) -> Option<NamedFile> {
        Some(NamedFile {
            path: self.name.clone().into(),
            data: self.data(&mut Budget::default()).ok()?,
        })
    }

    /// The start of a plain file, as text.
    pub fn head(&self) -> Option<String> {
        const LENGTH: u64 = 64 << 10;
        let head = self.as_file()?.data.head(LENGTH).ok()?;
        Some(text::decode(&head).into_owned())
    }

    /// The content of a plain file. Its size is checked before any of it is read.
    pub(super) fn data(&self, budget: &mut Budget) -> Result<Data, ArchiveError> {
        match &self.location {
            Location::Disk(path, kind) if kind.is_file() => {
                let metadata = File::open(path).and_then(|file| file.metadata());
                let size = metadata
                    .map_err(ArchiveError::io(self.name.as_ref()))?
                    .len();
                budget.count_bytes(&self.name, size)?;
                return Ok(Data::File(path.clone()));
            }
            Location::Zipped(zip, member) => {
                if let Kind::File(content) = zip.members[*member].kind {
                    budget.count_bytes(&self.name, content.size)?;
                    let mut bytes = Vec::with_capacity(content.size as usize);
                    zip.copy(&self.name, content, &mut bytes)?;
                    return Ok(bytes.into());
                }
            }
            _ => {}
        }
        Err(self
            .fault()
            .unwrap_or_else(|| ArchiveError::NotAFile(self.name.clone())))
    }

    /// Whether it is hidden, or lies in a hidden folder below `top`.
    pub(super) fn is_hidden_below(&self, top: &Self) -> bool {
        match (&self.location, &top.location) {
            (Location::Disk(path, _), Location::Disk(top, _)) => {
                (path.strip_prefix(top).into_iter())
                    .flatten()
                    .any(|name| clutter::is_system(&names::decode(name)))
            }
            (Location::Zipped(zip, member), Location::Zipped(_, top)) => {
                zip.names_up(*member, *top).any(clutter::is_system)
            }
            _ => false,
        }
    }

    /// What a link leads to, which must be inside `boundary`; none if this is no link.
    pub(super) fn follow(&self, boundary: &Self) -> Result<Option<Self>, ArchiveError> {
        let location = match (&self.location, &boundary.location) {
            (Location::Disk(path, kind), Location::Disk(boundary, _)) if kind.is_symlink() => path
                .canonicalize()
                .ok()
                .filter(|real| real.starts_with(boundary))
                .and_then(|real| Some((real.metadata().ok()?.file_type(), real)))
                .map(|(kind, real)| Location::Disk(real, kind)),
            (Location::Zipped(zip, member), Location::Zipped(_, boundary))
                if matches!(zip.members[*member].kind, Kind::Link(_)) =>
            {
                zip.follow(&self.name, *member, *boundary)
                    .map(|member| Location::Zipped(Arc::clone(zip), member))
            }
            _ => return Ok(None),
        };
        let name = self.name.clone();
        match location {
            Some(location) => Ok(Some(Self { name, location })),
            None => Err(ArchiveError::LinkOutside(name)),
        }
    }
}
