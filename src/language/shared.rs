//! Makes what the programs of one language share, such as a precompiled header, once it pays.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::BuildError;
use super::cache::Entry;
use super::definition::{Shared, matches};
use super::layout::{Layout, write_files};
use super::workshop::Workshop;

/// How far a workshop has got with its shared files.
#[derive(Debug, Default)]
pub(super) struct SharedFiles {
    made: OnceLock<Result<Arc<Entry<()>>, BuildError>>,
    is_begun: AtomicBool,
    /// How many builds would have been faster with them.
    missed: AtomicUsize,
}

impl Workshop {
    /// The shared files for a build. Where they only save time, nobody waits for them: one
    /// worker makes them when enough programs will gain, and the others go on without.
    pub fn shared_for(
        &self,
        layout: &Layout,
        upcoming: usize,
    ) -> Result<Option<Arc<Entry<()>>>, BuildError> {
        let Some(shared) = &self.language.shared else {
            return Ok(None);
        };
        let Some(pays_after) = shared.pays_after else {
            return self.make_shared();
        };
        if shared.when.is_some() && !layout.code().iter().all(|code| matches(&shared.when, code)) {
            return Ok(None);
        }
        if let Some(made) = self.shared_if_made() {
            return Ok(Some(made));
        }
        let missed = self.shared.missed.fetch_add(1, Ordering::Relaxed) + 1;
        let is_my_job = missed.max(upcoming) >= pays_after
            && !self.cache.slot(self.shared_key())?.is_being_made()
            && !self.shared.is_begun.swap(true, Ordering::Relaxed);
        Ok(is_my_job
            .then(|| self.make_shared().ok())
            .flatten()
            .flatten())
    }

    pub fn shared_if_made(&self) -> Option<Arc<Entry<()>>> {
        if self.shared.made.get().is_none() {
            let entry = self.cache.slot(self.shared_key()).ok()?.read()?;
            self.shared.made.get_or_init(|| Ok(Arc::new(entry)));
        }
        self.shared.made.get()?.clone().ok()
    }

    /// Makes the language's shared files, if it has any and they are not there.
    pub fn make_shared(&self) -> Result<Option<Arc<Entry<()>>>, BuildError> {
        let make = |shared: &Shared| {
            let entry = self.cache.slot(self.shared_key())?.read_or_make(|folder| {
                write_files(folder, &shared.files)?;
                match self
                    .job(folder, &self.variables(None), &shared.build)?
                    .run()?
                {
                    Some(refusal) => Err(self.language.broken(refusal.gist())),
                    None => Ok(()),
                }
            });
            entry.map(Arc::new)
        };
        let shared = self.language.shared.as_ref();
        (shared.map(|shared| self.shared.made.get_or_init(|| make(shared)).clone())).transpose()
    }

    /// Shared files may hold their own path, so they do not survive a move of the cache.
    fn shared_key(&self) -> blake3::Hash {
        let key = format!("shared {} {:?}", self.identity.fingerprint, self.cache.root);
        blake3::hash(key.as_bytes())
    }
}
