//! A zip as a tree of names.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::sync::{Arc, Mutex, PoisonError};

use zip::ZipArchive;

use super::names::LOCAL_ENCODING;
use super::{ArchiveError, ArchiveLimits, MAX_DEPTH};
use crate::model::Data;

const MAX_LINK_BYTES: u64 = 4096;
const MAX_LINK_HOPS: usize = 16;

trait Reader: Read + Seek + Send {}
impl<T: Read + Seek + Send> Reader for T {}

/// An open zip. Its members are numbered, and member 0 is its top folder.
pub(super) struct Zip {
    archive: Mutex<ZipArchive<Box<dyn Reader>>>,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    name: Box<str>,
    parent: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    Folder(BTreeMap<String, usize>),
    File(Content),
    Link(Content),
    /// A fault is kept where it was found, so that it spoils only that folder.
    Fault(fn(String) -> ArchiveError, String),
}

#[derive(Clone, Copy)]
pub(super) struct Content {
    index: usize,
    pub size: u64,
    pub executable: bool,
}

impl Zip {
    pub fn open(name: &str, data: &Data, limits: ArchiveLimits) -> Result<Self, ArchiveError> {
        let reader: Box<dyn Reader> = match data {
            Data::File(path) => {
                let file = File::open(path).map_err(ArchiveError::io(path))?;
                Box::new(BufReader::new(file))
            }
            Data::Bytes(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
        };
        let archive = ZipArchive::new(reader).map_err(|error| bad(name, error))?;
        let metadata = archive.metadata();
        let mut zip = Self {
            archive: Mutex::new(archive),
            members: vec![Member {
                name: "".into(),
                parent: 0,
                kind: Kind::Folder(BTreeMap::new()),
            }],
        };
        for index in 0..metadata.len() {
            let entry = metadata.entry(index).map_err(|error| bad(name, error))?;
            let path = match (str::from_utf8(entry.name_raw()), *LOCAL_ENCODING) {
                (Ok(path), _) => path.into(),
                (_, Some(encoding)) => encoding.decode_without_bom_handling(entry.name_raw()).0,
                (_, None) => entry.name().map_err(|error| bad(name, error))?,
            };
            let content = Content {
                index,
                size: entry.size(),
                executable: entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
            };
            let kind = if path.ends_with(['/', '\\']) {
                Kind::Folder(BTreeMap::new())
            } else if entry.is_symlink() {
                Kind::Link(content)
            } else {
                Kind::File(content)
            };
            zip.insert(&path, kind);
            if zip.members.len() > limits.files {
                return Err(ArchiveError::TooMany(limits.files));
            }
        }
        Ok(zip)
    }

    fn insert(&mut self, path: &str, mut kind: Kind) {
        let mut names: Vec<&str> = components(path).collect();
        if let Some(first) = names.iter().position(|name| *name == "..") {
            names.truncate(first);
            names.push("(outside)");
            kind = Kind::Fault(ArchiveError::PathOutside, path.to_owned());
        }
        if names.len() > MAX_DEPTH {
            names.truncate(MAX_DEPTH);
            kind = Kind::Fault(ArchiveError::TooDeep, names.join("/"));
        }
        let Some(last) = names.pop() else { return };
        let mut folder = 0;
        for name in names {
            folder = self.add(folder, name, Kind::Folder(BTreeMap::new()));
        }
        self.add(folder, last, kind);
    }

    fn add(&mut self, parent: usize, name: &str, kind: Kind) -> usize {
        let next = self.members.len();
        let Kind::Folder(children) = &mut self.members[parent].kind else {
            return parent;
        };
        let Some(&known) = children.get(name) else {
            children.insert(name.to_owned(), next);
            self.members.push(Member {
                name: name.into(),
                parent,
                kind,
            });
            return next;
        };
        let existing = &mut self.members[known].kind;
        if !matches!(
            (&*existing, &kind),
            (Kind::Folder(_), Kind::Folder(_)) | (Kind::Fault(..), _)
        ) {
            *existing = Kind::Fault(ArchiveError::Clash, name.to_owned());
        }
        known
    }

    /// Unpacks a file. No more is read than the size that the zip declares for it.
    pub fn copy(&self, name: &str, content: Content, to: impl Write) -> Result<(), ArchiveError> {
        self.copy_start(name, content, content.size.saturating_add(1), to)
    }

    /// Unpacks at most `length` bytes of a file.
    pub fn copy_start(
        &self,
        name: &str,
        content: Content,
        length: u64,
        mut to: impl Write,
    ) -> Result<(), ArchiveError> {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let file = archive
            .by_index(content.index)
            .map_err(|error| bad(name, error))?;
        match io::copy(&mut file.take(length), &mut to) {
            Ok(size) if size == content.size.min(length) => Ok(()),
            Ok(_) => Err(bad(name, "its size is not what the zip says")),
            Err(error) if error.raw_os_error().is_some() => {
                Err(ArchiveError::io(name.as_ref())(error))
            }
            Err(error) => Err(bad(name, error)),
        }
    }

    pub fn link_target(&self, name: &str, link: Content) -> Result<String, ArchiveError> {
        if link.size > MAX_LINK_BYTES {
            return Err(ArchiveError::LinkOutside(name.to_owned()));
        }
        let mut target = Vec::new();
        self.copy(name, link, &mut target)?;
        Ok(String::from_utf8_lossy(&target).into_owned())
    }

    /// The names of `member` and of the folders around it, up to but without `top`.
    pub fn names_up(&self, member: usize, top: usize) -> impl Iterator<Item = &str> {
        let outwards = std::iter::successors(Some(member), |&it| Some(self.members[it].parent));
        (outwards.take_while(move |&it| it != top && it != 0)).map(|it| &*self.members[it].name)
    }

    /// The member that a link leads to, unless the way there leaves the member `boundary`.
    pub fn follow(&self, name: &str, mut member: usize, boundary: usize) -> Option<usize> {
        for _ in 0..MAX_LINK_HOPS {
            let Kind::Link(link) = self.members[member].kind else {
                return Some(member);
            };
            let target = self.link_target(name, link).ok()?;
            if target.starts_with('/') {
                return None;
            }
            for step in std::iter::once("..").chain(components(&target)) {
                member = match (step, &self.members[member].kind) {
                    ("..", _) if member != boundary => self.members[member].parent,
                    (_, Kind::Folder(children)) => *children.get(step)?,
                    _ => return None,
                };
            }
        }
        None
    }
}

/// Zips made on Windows may separate names with backslashes.
fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
}

pub(super) fn bad(name: &str, reason: impl ToString) -> ArchiveError {
    ArchiveError::BadZip {
        name: name.to_owned(),
        reason: reason.to_string(),
    }
}
