//! Builds the programs of one language.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::cache::{Cache, Entry};
use super::compile::{Job, Refusal};
use super::layout::{BINARY, Layout};
use super::shared::SharedFiles;
use super::support::Support;
use super::template::Variables;
use super::{BuildError, Identity, Language, Profile, Toolchain, executable};
use crate::model::{Isolation, MIB};
use crate::sandbox;

const BUILD_SECONDS: u32 = 30;
const BUILD_QUOTA: u64 = 256 * MIB;
const SHARED_TIME: Duration = Duration::from_secs(600);
const SHARED_QUOTA: u64 = 2048 * MIB;

/// A language with its toolchain found.
#[derive(Debug)]
pub(super) struct Workshop {
    pub language: Arc<Language>,
    pub toolchain: Toolchain,
    pub identity: Identity,
    pub support: Arc<Support>,
    pub cache: Cache,
    pub shared: SharedFiles,
    isolation: Isolation,
    /// Set once the toolchain has been seen to build a correct program.
    is_sound: AtomicBool,
}

/// A finished build.
#[derive(Debug)]
pub(super) struct Built {
    pub entry: Entry<Option<Refusal>>,
    pub shared: Option<Arc<Entry<()>>>,
}

/// The circumstances of one build.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub profile: Profile,
    pub private: &'a [PathBuf],
    /// How many programs are still to be built, as far as is known.
    pub upcoming: usize,
    /// A correct program, to try the toolchain with before blaming a submission.
    pub sample: &'a dyn Fn() -> Option<Layout>,
}

impl Workshop {
    pub fn open(
        language: &Arc<Language>,
        cache: &Cache,
        support: Arc<Support>,
        isolation: Isolation,
    ) -> Result<Self, BuildError> {
        let toolchain = Toolchain::find(language, cache)?;
        let parts = [&language.fingerprint, &toolchain.fingerprint()];
        Ok(Self {
            identity: Identity {
                language: Some(language.id.clone()),
                compiler: toolchain.version.clone(),
                fingerprint: blake3::hash(format!("{parts:?}").as_bytes()).to_string(),
            },
            language: Arc::clone(language),
            cache: cache.clone(),
            shared: SharedFiles::default(),
            is_sound: AtomicBool::new(false),
            toolchain,
            support,
            isolation,
        })
    }

    /// Builds `layout`, unless the cache has it. Only what the source is to blame for is kept.
    pub fn build(&self, layout: &Layout, order: Order<'_>) -> Result<Built, BuildError> {
        let entry = self
            .cache
            .slot(self.key(layout, order))?
            .read_or_make(|folder| {
                let shared = self.shared_for(layout, order.upcoming)?;
                let compile = || self.compile(layout, folder, shared.as_deref(), order);
                let mut refusal = compile()?;
                let is_suspect = refusal.as_ref().is_some_and(Refusal::may_be_the_hosts);
                if is_suspect {
                    refusal = compile()?;
                }
                if refusal.is_some() && (is_suspect || !self.is_sound.load(Ordering::Relaxed)) {
                    self.check_soundness(order)?;
                }
                self.is_sound.store(true, Ordering::Relaxed);
                Ok::<_, BuildError>(refusal)
            })?;
        let runs_use_shared = self
            .language
            .run
            .iter()
            .any(|word| word.contains("{shared}"));
        let shared = runs_use_shared.then(|| self.shared_if_made()).flatten();
        Ok(Built { entry, shared })
    }

    /// What a build could read is part of its key, since it may have put that into the program.
    fn key(&self, layout: &Layout, order: Order<'_>) -> blake3::Hash {
        let hidden = sandbox::withheld(&self.readable(), order.private);
        let fill = self.fill_for(order.profile);
        let confined = self.isolation != Isolation::None;
        let mut hasher = blake3::Hasher::new();
        let tools = [&self.identity.fingerprint, &self.support.fingerprint];
        hasher.update(format!("build {tools:?} {confined} {hidden:?} {fill:?}").as_bytes());
        layout.hash(&mut hasher);
        hasher.finalize()
    }

    /// What a build for `profile` fills local variables with, if this toolchain does so.
    pub fn fill_for(&self, profile: Profile) -> Option<&'static str> {
        let mut variables = self.toolchain.variables();
        variables.set_list("fill", profile.fill());
        let words = self.language.build.iter().flatten();
        let mut uses = words.filter(|word| word.contains("{fill}"));
        let is_passed = uses.any(|word| variables.fill_word(word).is_ok_and(|it| !it.is_empty()));
        profile.fill().filter(|_| is_passed)
    }

    fn compile(
        &self,
        layout: &Layout,
        folder: &Path,
        shared: Option<&Entry<()>>,
        order: Order<'_>,
    ) -> Result<Option<Refusal>, BuildError> {
        layout.write(folder)?;
        let mut variables = self.variables(shared);
        layout.name_files(&mut variables, None);
        variables.set_list("fill", order.profile.fill());
        let mut attempt = |retry_flags: &[String]| {
            variables.set_list("retry", retry_flags);
            let seconds = self.language.build_seconds.unwrap_or(BUILD_SECONDS);
            let mut job = self.job(folder, &variables, &self.language.build)?;
            job.readable.extend(shared.map(|it| it.folder.clone()));
            (job.cpu, job.quota) = (Duration::from_secs(seconds.into()), BUILD_QUOTA);
            job.private = order.private;
            job.run()
        };
        let mut refusal = attempt(&[])?;
        if let (Some(first), Some(retry)) = (&refusal, &self.language.retry)
            && !first.hit_a_limit()
            && retry.when.is_match(&first.messages)
        {
            refusal = attempt(&retry.flags)?;
        }
        let binary = folder.join(BINARY);
        if refusal.is_none() && self.language.is_native() {
            if !fs::symlink_metadata(&binary).is_ok_and(|status| status.is_file()) {
                return Err(self.language.broken("its build does not write {binary}"));
            }
            let linked = fs::read(&binary)?;
            fs::remove_file(&binary)?;
            executable::write(&binary, &linked)?;
        }
        Ok(refusal)
    }

    /// A compiler with a missing header, or on a failing disk, refuses every program, which is not a `CE`.
    fn check_soundness(&self, order: Order<'_>) -> Result<(), BuildError> {
        let Some(sample) = (order.sample)() else {
            return Ok(());
        };
        let slot = self.cache.slot(blake3::hash(b"samples"))?;
        let shared = self.shared_for(&sample, 0)?;
        let scratch = slot.scratch()?;
        if let Some(refusal) = self.compile(&sample, scratch.path(), shared.as_deref(), order)? {
            let reason = format!("it cannot build a correct program. {}", refusal.gist());
            return Err(self.language.broken(reason));
        }
        Ok(())
    }

    /// The placeholders that do not depend on the program.
    pub fn variables(&self, shared: Option<&Entry<()>>) -> Variables {
        let mut variables = self.toolchain.variables();
        self.support.name_files(&mut variables);
        variables.set_list("flags", &self.language.flags);
        variables.set_list("shared", shared.map(|entry| &entry.folder));
        variables
    }

    fn fill(&self, variables: &Variables, words: &[String]) -> Result<Vec<OsString>, BuildError> {
        variables
            .fill(words)
            .map_err(|error| self.language.broken(error))
    }

    /// The files of the toolchain.
    pub fn readable(&self) -> Vec<PathBuf> {
        let mut paths = self.toolchain.paths(&["program", "library", "readable"]);
        paths.extend(self.language.readable.iter().map(PathBuf::from));
        paths
    }

    /// A job with the generous bounds of one that reads nothing of a submission's.
    pub fn job<'a>(
        &self,
        folder: &'a Path,
        variables: &Variables,
        steps: &[Vec<String>],
    ) -> Result<Job<'a>, BuildError> {
        let mut env = super::program::common_env();
        env.push(("TMPDIR".to_owned(), folder.to_string_lossy().into_owned()));
        env.extend(self.toolchain.search_path("PATH", "program"));
        env.extend(self.toolchain.search_path("LD_LIBRARY_PATH", "library"));
        env.extend(self.toolchain.build_env());
        Ok(Job {
            isolation: self.isolation,
            steps: steps
                .iter()
                .map(|step| self.fill(variables, step))
                .collect::<Result<_, _>>()?,
            readable: [self.readable(), vec![self.support.folder().to_owned()]].concat(),
            private: &[],
            cpu: SHARED_TIME,
            quota: SHARED_QUOTA,
            folder,
            env,
        })
    }
}
