//! The build cache, which any number of processes share and any of them may die in.
//!
//! Each key has a folder, its slot:
//!
//! ```text
//! use        locked shared by whoever uses the slot, and exclusively to evict it
//! write      locked by the one process that fills the slot
//! misses     a byte for each build that would have used an optional entry
//! manifest   appears in one step, once the entry is whole
//! XXXXXX/    the entry's files; a folder that the manifest does not name is rubbish
//! ```

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{Access, StatVfsMountFlags};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use super::catalog::user_folder;
use crate::model::{MIB, hash};

/// Names the layout of slots and manifests.
const VERSION: &str = "v1";
const MAX_BYTES: u64 = 2048 * MIB;
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 3600);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// A folder of slots that only this user can enter.
#[derive(Clone, Debug)]
pub(super) struct Cache {
    pub root: PathBuf,
}

/// A finished entry. It is not evicted while this value lives.
#[derive(Debug)]
pub(super) struct CacheEntry<T> {
    pub folder: PathBuf,
    pub note: T,
    /// Of its files.
    pub hash: String,
    /// The folder of an entry that goes with this value.
    _transient: Option<TempDir>,
    _in_use: File,
}

/// Files in the cache that are no build. They stay while this value lives.
#[derive(Debug)]
pub(crate) struct CachedFolder(pub(super) CacheEntry<()>);

impl CachedFolder {
    pub fn path(&self) -> &Path {
        &self.0.folder
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    folder: String,
    content: Content,
    note: T,
}

/// Enough to notice files that a cleaner, a power cut or a bad disk took away or damaged.
#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
struct Content {
    files: u64,
    bytes: u64,
    /// Of every file's name, mode and bytes.
    hash: String,
}

/// The place of one key.
pub(super) struct Slot<'a> {
    cache: &'a Cache,
    path: PathBuf,
    in_use: File,
}

impl Cache {
    /// The user's cache or, if programs cannot be kept and run there, one in the temporary folder.
    pub fn open() -> io::Result<Self> {
        let own = user_folder("XDG_CACHE_HOME", ".cache").map(|base| Self::at(&base.join(VERSION)));
        let own = own.and_then(Result::ok);
        if let Some(cache) = own.clone().filter(Self::can_execute) {
            return Ok(cache);
        }
        let user = rustix::process::geteuid().as_raw();
        let temporary =
            Self::at(&std::env::temp_dir().join(format!("pourjudge-cache-{user}-{VERSION}")));
        match own {
            // Interpreted programs work all the same.
            Some(own) if !temporary.as_ref().is_ok_and(Self::can_execute) => Ok(own),
            _ => temporary,
        }
    }

    fn can_execute(&self) -> bool {
        let mount = rustix::fs::statvfs(&self.root);
        mount.is_ok_and(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
    }

    fn at(root: &Path) -> io::Result<Self> {
        let prepare = || {
            DirBuilder::new().recursive(true).mode(0o700).create(root)?;
            let status = fs::symlink_metadata(root)?;
            if !status.is_dir() || status.uid() != rustix::process::geteuid().as_raw() {
                return Err(io::Error::other("it is not this user's own folder"));
            }
            if status.mode() & 0o077 != 0 {
                fs::set_permissions(root, Permissions::from_mode(0o700))?;
            }
            rustix::fs::access(root, Access::WRITE_OK)?;
            root.canonicalize()
        };
        let root = prepare().map_err(|error| {
            let root = root.display();
            io::Error::other(format!("cannot keep builds in {root}: {error}"))
        })?;
        Ok(Self { root })
    }

    pub fn slot(&self, key: blake3::Hash) -> io::Result<Slot<'_>> {
        let path = self.root.join(&key.to_hex()[..32]);
        let name = path.join("use");
        let mut attempts = 0..100;
        loop {
            let attempt = fs::create_dir_all(&path).and_then(|()| {
                let file = open_lock(&name)?;
                // Without locks, as on some cluster file systems, work is only done twice.
                let _ = file.lock_shared();
                // A sweep may have removed the slot before the lock was granted.
                if fs::metadata(&name)?.ino() != file.metadata()?.ino() {
                    return Err(io::ErrorKind::NotFound.into());
                }
                file.set_modified(SystemTime::now())?;
                Ok(file)
            });
            match attempt {
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && attempts.next().is_some() => {}
                outcome => {
                    return outcome.map(|in_use| Slot {
                        cache: self,
                        path,
                        in_use,
                    });
                }
            }
        }
    }

    /// An entry that no other process finds, and that goes when it is dropped. If this process is
    /// killed, a later sweep removes it.
    pub fn transient<T, E: From<io::Error>>(
        &self,
        make: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Result<CacheEntry<T>, E> {
        let slot = self.slot(hash(&("transient", std::process::id())))?;
        let scratch = slot.scratch()?;
        let note = make(scratch.path())?;
        self.sweep_if_due();
        Ok(CacheEntry {
            folder: scratch.path().to_owned(),
            hash: measure(scratch.path())?.hash,
            note,
            _transient: Some(scratch),
            _in_use: slot.in_use,
        })
    }

    fn sweep_if_due(&self) {
        let stamp = self.root.join("swept");
        if idle_time(&stamp).is_none_or(|idle| idle > SWEEP_INTERVAL)
            && fs::write(stamp, "\n").is_ok()
        {
            self.sweep(MAX_BYTES);
        }
    }

    /// Evicts what is abandoned, long unused, or least recently used beyond `max_bytes`.
    fn sweep(&self, max_bytes: u64) {
        let paths = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut slots: Vec<(Duration, PathBuf)> = (paths.map(|entry| entry.path()))
            .filter_map(|path| Some((idle_time(&path.join("use"))?, path)))
            .collect();
        slots.sort();
        let mut kept = 0;
        for (idle, path) in slots {
            let manifest = read_manifest::<IgnoredAny>(&path);
            // Folders and part-filled blocks take room too.
            let content = manifest.as_ref().map(|it| &it.content);
            kept += content.map_or(0, |it| it.bytes + (it.files << 12)) + (3 << 12);
            let is_abandoned = manifest.is_none() && !path.join("misses").exists();
            if is_abandoned || kept > max_bytes || idle > MAX_IDLE {
                // One that is in use, or that cannot be removed, waits for the next sweep.
                let _ = evict(&path);
            }
        }
    }
}

impl Slot<'_> {
    /// The entry, if it is there and whole.
    pub fn read<T: DeserializeOwned>(&self) -> Option<CacheEntry<T>> {
        let manifest: Manifest<T> = read_manifest(&self.path)?;
        let folder = self.path.join(manifest.folder);
        (measure(&folder).ok()? == manifest.content).then_some(CacheEntry {
            folder,
            note: manifest.note,
            hash: manifest.content.hash,
            _transient: None,
            _in_use: self.in_use.try_clone().ok()?,
        })
    }

    /// The entry, which `make` builds in an empty folder unless somebody else does first.
    pub fn read_or_make<T: Serialize + DeserializeOwned, E: From<io::Error>>(
        &self,
        make: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Result<CacheEntry<T>, E> {
        if let Some(entry) = self.read() {
            return Ok(entry);
        }
        let turn = open_lock(&self.path.join("write"))?;
        let alone = turn.lock().is_ok();
        if let Some(entry) = self.read() {
            return Ok(entry);
        }
        if alone {
            remove_folders(&self.path)?;
        }
        self.write(make)
    }

    /// Notes that the entry was wanted and not there, and says how often any process has noted that.
    pub fn count_miss(&self) -> u64 {
        let count = || {
            let mut file = open_lock(&self.path.join("misses"))?;
            file.write_all(b".")?;
            file.stream_position()
        };
        count().unwrap_or(1)
    }

    /// Whether somebody is filling the slot now.
    pub fn is_being_made(&self) -> bool {
        let turn = open_lock(&self.path.join("write"));
        turn.is_ok_and(|turn| matches!(turn.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Makes a new entry, in place of any other.
    pub fn write<T: Serialize, E: From<io::Error>>(
        &self,
        make: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Result<CacheEntry<T>, E> {
        let scratch = self.scratch()?;
        let note = make(scratch.path())?;
        let name = scratch.path().file_name().unwrap_or_default();
        let manifest = Manifest {
            folder: name.to_string_lossy().into_owned(),
            content: measure(scratch.path())?,
            note,
        };
        let mut file = NamedTempFile::new_in(&self.path)?;
        file.write_all(&serde_json::to_vec(&manifest).map_err(io::Error::from)?)?;
        file.persist(self.path.join("manifest"))
            .map_err(io::Error::from)?;
        let entry = CacheEntry {
            _in_use: self.in_use.try_clone()?,
            _transient: None,
            folder: scratch.keep(),
            hash: manifest.content.hash,
            note: manifest.note,
        };
        self.cache.sweep_if_due();
        Ok(entry)
    }

    /// An empty folder that goes when it is dropped.
    pub fn scratch(&self) -> io::Result<TempDir> {
        TempDir::with_prefix_in("", &self.path)
    }
}

/// Opens for writing, which an exclusive lock needs on NFS.
fn open_lock(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

fn idle_time(path: &Path) -> Option<Duration> {
    let used = fs::metadata(path).ok()?.modified().ok()?;
    Some(used.elapsed().unwrap_or_default())
}

fn read_manifest<T: DeserializeOwned>(slot: &Path) -> Option<Manifest<T>> {
    serde_json::from_slice(&fs::read(slot.join("manifest")).ok()?).ok()
}

fn measure(folder: &Path) -> io::Result<Content> {
    let (mut content, mut hasher) = (Content::default(), blake3::Hasher::new());
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let file = File::open(entry.path())?;
            let status = file.metadata()?;
            content.files += 1;
            content.bytes += status.len();
            hasher.update(entry.file_name().as_encoded_bytes());
            hasher.update(&status.mode().to_le_bytes());
            hasher.update_reader(file)?;
        }
    }
    content.hash = hasher.finalize().to_string();
    Ok(content)
}

fn remove_folders(slot: &Path) -> io::Result<()> {
    for entry in fs::read_dir(slot)? {
        // The sandbox of a killed process may be removing it at the same time.
        let _ = fs::remove_dir_all(entry?.path());
    }
    Ok(())
}

fn evict(slot: &Path) -> io::Result<()> {
    let in_use = open_lock(&slot.join("use"))?;
    in_use.try_lock()?;
    if fs::metadata(slot.join("use"))?.ino() != in_use.metadata()?.ino() {
        return Ok(());
    }
    // `use` goes last: from then on, others may make the slot anew.
    remove_folders(slot)?;
    for entry in fs::read_dir(slot)?
        .flatten()
        .filter(|entry| entry.file_name() != "use")
    {
        fs::remove_file(entry.path())?;
    }
    fs::remove_file(slot.join("use"))?;
    fs::remove_dir(slot)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    fn put(cache: &Cache, key: &str, made: &AtomicU32) -> CacheEntry<()> {
        let slot = cache.slot(blake3::hash(key.as_bytes())).unwrap();
        let entry = slot.read_or_make(|folder| {
            made.fetch_add(1, Ordering::SeqCst);
            fs::write(folder.join("file"), key)
        });
        entry.unwrap()
    }

    #[test]
    fn an_entry_is_made_once_and_again_if_it_is_damaged() {
        let home = TempDir::new().unwrap();
        let cache = Cache::at(&home.path().join("cache")).unwrap();
        let made = AtomicU32::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| put(&cache, "key", &made));
            }
        });
        assert_eq!(made.load(Ordering::SeqCst), 1);
        fs::write(put(&cache, "key", &made).folder.join("file"), "kez").unwrap();
        assert_eq!(
            fs::read(put(&cache, "key", &made).folder.join("file")).unwrap(),
            b"key"
        );
        assert_eq!(fs::metadata(&cache.root).unwrap().mode() & 0o777, 0o700);
    }

    #[test]
    fn a_sweep_takes_the_oldest_and_spares_what_is_in_use() {
        let home = TempDir::new().unwrap();
        let cache = Cache::at(home.path()).unwrap();
        let made = AtomicU32::new(0);
        let [held, old, new] = ["held", "old", "new"].map(|key| put(&cache, key, &made));
        for (entry, hours) in [(&held, 3), (&old, 2)] {
            let used = SystemTime::now() - Duration::from_secs(hours * 3600);
            entry._in_use.set_modified(used).unwrap();
        }
        let [old, new] = [old, new].map(|entry| {
            // Closing is not enough while another test's fork holds a copy.
            entry._in_use.unlock().unwrap();
            entry.folder
        });
        cache.sweep(20_000);
        assert!(held.folder.exists() && new.exists());
        assert!(!old.parent().unwrap().exists());
    }

    #[test]
    fn sweeps_never_break_a_user() {
        let home = TempDir::new().unwrap();
        let cache = Cache::at(home.path()).unwrap();
        let made = AtomicU32::new(0);
        std::thread::scope(|scope| {
            let users = [(); 2].map(|()| {
                scope.spawn(|| {
                    for _ in 0..200 {
                        let entry = put(&cache, "key", &made);
                        assert_eq!(fs::read(entry.folder.join("file")).unwrap(), b"key");
                    }
                })
            });
            while !users.iter().all(|user| user.is_finished()) {
                cache.sweep(0);
            }
        });
    }
}
