//! What is built once for many programs of a language, such as a precompiled header.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use super::cache::{Cache, CacheEntry};
use super::definition::{Shared, matches};
use super::layout::Layout;
use super::precompiled::{Header, Worth};
use super::{BuildError, Identity, Language, Toolchain};
use crate::model::hash;

/// How many entries a process holds on to. The cache cannot evict those.
const HELD: NonZero<usize> = NonZero::new(8).expect("it is not 0");

type Entry = Arc<CacheEntry<()>>;
type Known = LruCache<blake3::Hash, Result<Entry, BuildError>>;

/// Builds the entry with a key, unless the cache has it.
pub(super) type Make<'a> =
    &'a dyn Fn(blake3::Hash, &Shared, Option<&Header>) -> Result<CacheEntry<()>, BuildError>;

/// The shared files of one toolchain.
#[derive(Debug)]
pub(super) struct SharedFiles {
    definition: Option<Shared>,
    fingerprint: String,
    system_folders: Vec<PathBuf>,
    cache: Cache,
    /// What this process has used or failed to make.
    known: Mutex<Known>,
}

impl SharedFiles {
    pub fn new(
        language: &Language,
        toolchain: &Toolchain,
        identity: &Identity,
        cache: &Cache,
    ) -> Self {
        // Clang never looks for a precompiled header on its own.
        let is_ignored = |it: &Shared| it.precompiles && toolchain.version.contains("clang");
        Self {
            definition: language.shared.clone().filter(|it| !is_ignored(it)),
            fingerprint: identity.fingerprint.clone(),
            system_folders: toolchain.paths(&["readable"]),
            cache: cache.clone(),
            known: Mutex::new(LruCache::new(HELD)),
        }
    }

    /// Those for a build. Where they only save time, nobody waits for them: one worker makes them
    /// when enough programs will gain, and the others go on without.
    pub fn for_build(
        &self,
        layout: &Layout,
        upcoming: usize,
        make: Make<'_>,
    ) -> Result<Option<Entry>, BuildError> {
        let Some(shared) = &self.definition else {
            return Ok(None);
        };
        let Some(pays_after) = shared.pays_after else {
            return self.made(shared, None, make).map(Some);
        };
        if shared.when.is_some() && !layout.code().iter().all(|code| matches(&shared.when, code)) {
            return Ok(None);
        }
        let if_it_pays = |header: Option<&Header>| {
            let key = self.key(header);
            if let Some(made) = self.if_made(key) {
                return made.ok();
            }
            let slot = self.cache.slot(key).ok()?;
            let is_common = header.is_none_or(|it| it.worth == Worth::Common);
            let uses = header.map_or(pays_after, |it| it.pays_after(pays_after));
            // If making them fails, only every so many builds try again.
            let is_due = slot.count_miss().is_multiple_of(uses as u64);
            let is_my_job =
                (is_due || is_common && upcoming >= pays_after) && !slot.is_being_made();
            is_my_job.then(|| self.made(shared, header, make).ok())?
        };
        Ok(match shared.precompiles {
            true => Header::choices(layout, &self.system_folders)
                .iter()
                .map(Some)
                .find_map(if_it_pays),
            false => if_it_pays(None),
        })
    }

    /// Those that runs read, if they have been made.
    pub fn for_runs(&self) -> Option<Entry> {
        self.if_made(self.key(None))?.ok()
    }

    /// Makes those that most programs use, if they are not there.
    pub fn prepare(&self, make: Make<'_>) -> Result<(), BuildError> {
        match &self.definition {
            Some(shared) if shared.precompiles => (Header::usual().iter())
                .try_for_each(|it| self.made(shared, Some(it), make).map(drop)),
            Some(shared) => self.made(shared, None, make).map(drop),
            None => Ok(()),
        }
    }

    fn if_made(&self, key: blake3::Hash) -> Option<Result<Entry, BuildError>> {
        let read = || Some(Ok(Arc::new(self.cache.slot(key).ok()?.read()?)));
        self.known()
            .try_get_or_insert(key, || read().ok_or(()))
            .ok()
            .cloned()
    }

    fn made(
        &self,
        shared: &Shared,
        header: Option<&Header>,
        make: Make<'_>,
    ) -> Result<Entry, BuildError> {
        let key = self.key(header);
        self.if_made(key).unwrap_or_else(|| {
            let made = make(key, shared, header).map(Arc::new);
            self.known().put(key, made.clone());
            made
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shared files may hold their own path, so they do not survive a move of the cache.
    fn key(&self, header: Option<&Header>) -> blake3::Hash {
        hash(&(
            "shared",
            &self.fingerprint,
            self.cache.root.as_os_str(),
            header,
        ))
    }
}
