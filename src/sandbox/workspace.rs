//! Measures and empties a folder in which a stranger's code has written.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::process::Pid;

use super::procfs::ProcFs;

/// What an empty file counts as, so that the quota also bounds the number of files.
const FILE_OVERHEAD: u64 = 4096;
/// Folders that nest deeper count as over any quota.
const MAX_DEPTH: u32 = 100;
/// A deleted file that is only mapped has no size to read, and may be as large as the quota. This
/// many of them fill it.
const UNMEASURED_FILES: u64 = 4;

/// The writable folder of a sandbox, which is also the supervisor's working folder.
pub struct Quota {
    pub bytes: u64,
    folder: OwnedFd,
    path: Vec<u8>,
}

/// The size of each file by its inode, so that one which is renamed meanwhile counts once.
#[derive(Default)]
struct Sizes(HashMap<u64, u64>);

impl Quota {
    pub fn here(bytes: u64) -> io::Result<Self> {
        Ok(Self {
            bytes,
            folder: fs::File::open(".")?.into(),
            path: std::env::current_dir()?.as_os_str().as_bytes().to_vec(),
        })
    }

    /// Whether `path`, as `/proc` gives it, is inside the folder.
    pub fn holds(&self, path: &[u8]) -> bool {
        Path::new(OsStr::from_bytes(path)).starts_with(OsStr::from_bytes(&self.path))
    }

    /// The bytes of the files that have a name.
    pub fn named(&self) -> u64 {
        let mut sizes = Sizes::default();
        sizes.add_below(self.folder.as_fd(), 0);
        sizes.total()
    }

    /// The same, with the deleted files that `processes` keep on the disk. `stream` is a file in
    /// memory, as their standard streams are.
    pub fn held_by(&self, processes: &[Pid], procfs: &ProcFs, stream: BorrowedFd<'_>) -> u64 {
        let in_memory = rustix::fs::fstat(stream).map(|it| it.st_dev).ok();
        let is_deleted = |file: &Stat| {
            FileType::from_raw_mode(file.st_mode).is_file()
                && file.st_nlink == 0
                && Some(file.st_dev) != in_memory
        };
        let (mut sizes, mut mapped) = (Sizes::default(), HashSet::new());
        for &pid in processes {
            mapped.extend(procfs.deleted_maps(pid, |path| self.holds(path)));
            for file in procfs.open_files(pid).iter().filter(|it| is_deleted(it)) {
                sizes.add(file);
            }
        }
        sizes.add_below(self.folder.as_fd(), 0);
        for inode in mapped {
            (sizes.0.entry(inode)).or_insert(self.bytes / UNMEASURED_FILES);
        }
        sizes.total()
    }
}

impl Sizes {
    fn add(&mut self, file: &Stat) {
        (self.0).insert(file.st_ino, (file.st_size as u64).max(FILE_OVERHEAD));
    }

    /// It goes by descriptors, since a path can be too long, or be renamed on the way.
    fn add_below(&mut self, folder: BorrowedFd<'_>, depth: u32) {
        if depth > MAX_DEPTH {
            self.0.insert(0, u64::MAX);
            return;
        }
        for entry in Dir::read_from(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name == c"." || name == c".." {
                continue;
            }
            let Ok(file) = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) else {
                continue;
            };
            self.add(&file);
            let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            if FileType::from_raw_mode(file.st_mode).is_dir()
                && let Ok(inner) = rustix::fs::openat(folder, name, flags, Mode::empty())
            {
                self.add_below(inner.as_fd(), depth + 1);
            }
        }
    }

    fn total(&self) -> u64 {
        self.0.values().copied().fold(0, u64::saturating_add)
    }
}

/// Removes all that is in `folder`. Renaming can nest folders too deep for `remove_dir_all`, which
/// takes a descriptor for each level, so this moves each one to the top first.
pub fn empty_folder(folder: &Path) -> io::Result<()> {
    let mut spare_names = (0u64..).map(|number| folder.join(number.to_string()));
    let mut pending = vec![folder.to_owned()];
    while let Some(current) = pending.pop() {
        for entry in fs::read_dir(&current)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if current == folder {
                pending.push(entry.path());
            } else if let Some(spare) = spare_names.find(|it| !it.exists()) {
                fs::rename(entry.path(), &spare)?;
                pending.push(spare);
            }
        }
        if current != folder {
            fs::remove_dir(current)?;
        }
    }
    Ok(())
}
