//! Builds the programs of one language.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use lru::LruCache;

use super::cache::{Cache, CacheEntry};
use super::definition::{Shared, matches};
use super::layout::{BINARY, Layout, write_files};
use super::steps::{BuildSteps, CompileFailure, Compiled, common_env};
use super::support::Support;
use super::template::Variables;
use super::{BuildError, Identity, Language, Profile, Toolchain, executable, utilities};
use crate::model::{Isolation, MIB, digest, hash};
use crate::sandbox::{self, Servers};

const BUILD_SECONDS: u32 = 30;
const BUILD_QUOTA: u64 = 256 * MIB;
const RECENT_BUILDS: NonZero<usize> = NonZero::new(32).expect("it is not 0");
const SHARED_TIME: Duration = Duration::from_secs(600);
const SHARED_QUOTA: u64 = 2048 * MIB;

/// A language with its toolchain found.
#[derive(Debug)]
pub(super) struct Compiler {
    pub language: Arc<Language>,
    pub toolchain: Toolchain,
    pub identity: Identity,
    pub support: Arc<Support>,
    pub cache: Cache,
    shared: SharedFiles,
    isolation: Isolation,
    /// Set once the toolchain has been seen to build a correct program.
    is_working: AtomicBool,
    /// How many programs it has been asked to compile.
    builds: AtomicUsize,
    /// The last few transient builds, by their keys.
    recent: Mutex<LruCache<blake3::Hash, Arc<CacheEntry<Compiled>>>>,
    driver: OnceLock<Result<CacheEntry<()>, BuildError>>,
}

/// The state of the files that all programs of a language share, such as a precompiled header.
#[derive(Debug, Default)]
struct SharedFiles {
    made: OnceLock<Result<Arc<CacheEntry<()>>, BuildError>>,
    is_begun: AtomicBool,
}

/// A finished build.
#[derive(Debug)]
pub(super) struct Built {
    pub entry: Arc<CacheEntry<Compiled>>,
    pub shared: Option<Arc<CacheEntry<()>>>,
}

/// The circumstances of one build.
#[derive(Clone, Copy)]
pub(super) struct BuildOptions<'a> {
    pub profile: Profile,
    pub private: &'a [PathBuf],
    /// How many programs are still to be built, as far as is known.
    pub upcoming: usize,
    /// A correct program, to try the toolchain with before blaming a submission.
    pub sample: &'a dyn Fn() -> Option<Layout>,
    /// The fork servers, if the language may have one.
    pub servers: &'a dyn Fn() -> Option<Servers>,
}

impl Compiler {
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
                fingerprint: digest(&parts),
            },
            language: Arc::clone(language),
            cache: cache.clone(),
            shared: SharedFiles::default(),
            is_working: AtomicBool::new(false),
            builds: AtomicUsize::new(0),
            recent: Mutex::new(LruCache::new(RECENT_BUILDS)),
            driver: OnceLock::new(),
            toolchain,
            support,
            isolation,
        })
    }

    /// Builds `layout`, unless the cache has it. Only what the source is to blame for is kept.
    pub fn build(&self, layout: &Layout, options: BuildOptions<'_>) -> Result<Built, BuildError> {
        let (key, make) = (self.key(layout, options), |folder: &Path| {
            self.make(layout, folder, options)
        });
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().get(&key).cloned();
        let entry = match known {
            Some(entry) => entry,
            None if layout.is_transient => {
                let entry = Arc::new(self.cache.transient(make)?);
                let _evicted = recent().push(key, Arc::clone(&entry));
                entry
            }
            None => Arc::new(self.cache.slot(key)?.read_or_make(make)?),
        };
        let runs_use_shared = self
            .language
            .run
            .iter()
            .any(|word| word.contains("{shared}"));
        let shared = runs_use_shared.then(|| self.shared_if_made()).flatten();
        Ok(Built { entry, shared })
    }

    fn make(
        &self,
        layout: &Layout,
        folder: &Path,
        options: BuildOptions<'_>,
    ) -> Result<Compiled, BuildError> {
        layout.write(folder)?;
        let compile = || {
            let shared = self.shared_for(layout, options.upcoming)?;
            self.compile(layout, folder, shared.as_deref(), options)
        };
        let mut compiled = self
            .compile_warm(layout, folder, options)
            .map_or_else(compile, Ok)?;
        let is_suspect = compiled
            .as_ref()
            .is_err_and(CompileFailure::may_be_the_hosts);
        if is_suspect {
            compiled = compile()?;
        }
        if compiled.is_err() && (is_suspect || !self.is_working.load(Ordering::Relaxed)) {
            self.check_toolchain(options)?;
        }
        self.is_working.store(true, Ordering::Relaxed);
        Ok(compiled)
    }

    /// What a build could read is part of its key, since it may have put that into the program.
    fn key(&self, layout: &Layout, options: BuildOptions<'_>) -> blake3::Hash {
        let hidden = sandbox::withheld(&self.readable(), options.private);
        let fill = self.fill_for(options.profile);
        let confined = self.isolation != Isolation::None;
        let tools = [&self.identity.fingerprint, &self.support.fingerprint];
        let hidden = Vec::from_iter(hidden.iter().map(|path| path.as_os_str()));
        hash(&(
            "compiled",
            tools,
            confined,
            hidden,
            fill,
            layout.fingerprint(),
        ))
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

    /// The placeholders of a build of `layout`.
    fn variables_for(
        &self,
        layout: &Layout,
        shared: Option<&CacheEntry<()>>,
        options: BuildOptions<'_>,
    ) -> Variables {
        let mut variables = self.variables(shared);
        layout.name_files(&mut variables, None);
        variables.set_list("fill", options.profile.fill());
        // A linker takes a library only for the code that comes before it.
        let is_library =
            |flag: &&String| flag.starts_with("-l") && self.language.builds_with("libraries");
        let (libraries, flags): (Vec<_>, Vec<_>) = layout.flags.iter().partition(is_library);
        variables.set_list("libraries", libraries);
        variables.set_list("flags", self.language.flags.iter().chain(flags));
        for (name, pattern) in &self.language.unless_flag {
            if layout.flags.iter().any(|flag| pattern.is_match(flag)) {
                variables.set_list(name, [""; 0]);
            }
        }
        variables
    }

    /// Builds in a fork of the loaded compiler; none if the build has to start cold.
    fn compile_warm(
        &self,
        layout: &Layout,
        folder: &Path,
        options: BuildOptions<'_>,
    ) -> Option<Compiled> {
        let (Some(server), [step]) = (&self.language.build_server, &self.language.build[..]) else {
            return None;
        };
        let builds = self.builds.fetch_add(1, Ordering::Relaxed) + options.upcoming.max(1);
        let servers = (builds >= server.pays_after).then(options.servers)??;
        let sent = &step[step.iter().position(|word| *word == server.from)?..];
        let mut variables = self.variables_for(layout, None, options);
        let driver = self.driver().ok()?;
        variables.set_list("driver", driver);
        let commands = [server.command.clone(), sent.to_vec()];
        let mut steps = self
            .submission_steps(folder, &variables, &commands, options)
            .ok()?;
        steps.readable.extend(driver.map(Path::to_owned));
        steps.run_warm(&servers, layout)
    }

    /// Builds the files of `layout`, which are in `folder`.
    fn compile(
        &self,
        layout: &Layout,
        folder: &Path,
        shared: Option<&CacheEntry<()>>,
        options: BuildOptions<'_>,
    ) -> Result<Compiled, BuildError> {
        let mut variables = self.variables_for(layout, shared, options);
        let library = self
            .language
            .build_library
            .iter()
            .filter(|_| layout.package.library.is_some());
        let commands = Vec::from_iter(library.chain(&self.language.build).cloned());
        let mut attempt = |retry_flags: &[String]| {
            variables.set_list("retry", retry_flags);
            let mut steps = self.submission_steps(folder, &variables, &commands, options)?;
            steps.readable.extend(shared.map(|it| it.folder.clone()));
            steps.run()
        };
        let mut compiled = attempt(&[])?;
        if let (Err(first), Some(retry)) = (&compiled, &self.language.retry)
            && !first.hit_a_limit()
            && retry.when.is_match(&first.messages)
        {
            compiled = attempt(&retry.flags)?;
        }
        let binary = folder.join(BINARY);
        if compiled.is_ok() && self.language.is_native() {
            if !fs::symlink_metadata(&binary).is_ok_and(|status| status.is_file()) {
                return Err(self.language.broken("its build does not write {binary}"));
            }
            let linked = fs::read(&binary)?;
            fs::remove_file(&binary)?;
            executable::write(&binary, &linked)?;
        }
        if compiled.is_ok() && self.language.tool_processes.is_some() {
            executable::mark_all(folder)?;
        }
        Ok(compiled)
    }

    /// A compiler with a missing header, or on a failing disk, refuses every program, which is not a `CE`.
    fn check_toolchain(&self, options: BuildOptions<'_>) -> Result<(), BuildError> {
        let Some(sample) = (options.sample)() else {
            return Ok(());
        };
        let slot = self.cache.slot(blake3::hash(b"samples"))?;
        let shared = self.shared_for(&sample, 0)?;
        let scratch = slot.scratch()?;
        sample.write(scratch.path())?;
        if let Err(failure) = self.compile(&sample, scratch.path(), shared.as_deref(), options)? {
            let reason = format!("it cannot build a correct program. {}", failure.gist());
            return Err(self.language.broken(reason));
        }
        Ok(())
    }

    /// The placeholders that do not depend on the program.
    pub fn variables(&self, shared: Option<&CacheEntry<()>>) -> Variables {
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
        if self.language.tool_processes.is_some() {
            paths.extend(utilities::paths());
        }
        paths
    }

    fn submission_steps<'a>(
        &self,
        folder: &'a Path,
        variables: &Variables,
        steps: &[Vec<String>],
        options: BuildOptions<'a>,
    ) -> Result<BuildSteps<'a>, BuildError> {
        let seconds = self.language.build_seconds.unwrap_or(BUILD_SECONDS);
        Ok(BuildSteps {
            cpu: Duration::from_secs(seconds.into()),
            quota: BUILD_QUOTA,
            private: options.private,
            ..self.steps(folder, variables, steps)?
        })
    }

    /// Steps with the generous bounds of a build that reads nothing of a submission's.
    fn steps<'a>(
        &self,
        folder: &'a Path,
        variables: &Variables,
        steps: &[Vec<String>],
    ) -> Result<BuildSteps<'a>, BuildError> {
        let mut env = common_env();
        env.extend(self.toolchain.search_path("PATH", "program"));
        env.extend(self.toolchain.search_path("LD_LIBRARY_PATH", "library"));
        env.extend(self.toolchain.build_env());
        Ok(BuildSteps {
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

    /// The shared files for a build. Where they only save time, nobody waits for them: one
    /// worker makes them when enough programs will gain, and the others go on without.
    fn shared_for(
        &self,
        layout: &Layout,
        upcoming: usize,
    ) -> Result<Option<Arc<CacheEntry<()>>>, BuildError> {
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
        let slot = self.cache.slot(self.shared_key())?;
        // If making them fails, only every so many builds try again.
        let is_due = slot.count_miss().is_multiple_of(pays_after as u64);
        let is_my_job = (is_due || upcoming >= pays_after)
            && !slot.is_being_made()
            && !self.shared.is_begun.swap(true, Ordering::Relaxed);
        Ok(is_my_job
            .then(|| self.make_shared().ok())
            .flatten()
            .flatten())
    }

    fn shared_if_made(&self) -> Option<Arc<CacheEntry<()>>> {
        if self.shared.made.get().is_none() {
            let entry = self.cache.slot(self.shared_key()).ok()?.read()?;
            self.shared.made.get_or_init(|| Ok(Arc::new(entry)));
        }
        self.shared.made.get()?.clone().ok()
    }

    /// Makes the language's shared files, if it has any and they are not there.
    pub fn make_shared(&self) -> Result<Option<Arc<CacheEntry<()>>>, BuildError> {
        let make = |shared: &Shared| {
            self.make_once(self.shared_key(), &shared.files, &shared.build)
                .map(Arc::new)
        };
        let shared = self.language.shared.as_ref();
        (shared.map(|shared| self.shared.made.get_or_init(|| make(shared)).clone())).transpose()
    }

    /// The folder of the fork server's driver, if that has to be compiled.
    pub fn driver(&self) -> Result<Option<&Path>, BuildError> {
        let Some(server) = self.language.server().filter(|it| !it.build.is_empty()) else {
            return Ok(None);
        };
        let key = || {
            hash(&(
                "driver",
                &self.identity.fingerprint,
                &self.support.fingerprint,
            ))
        };
        let made = self
            .driver
            .get_or_init(|| self.make_once(key(), &BTreeMap::new(), &server.build));
        Ok(Some(&made.as_ref().map_err(Clone::clone)?.folder))
    }

    /// The cache's entry for `key`, which the `steps` make of `files`.
    fn make_once(
        &self,
        key: blake3::Hash,
        files: &BTreeMap<String, String>,
        steps: &[Vec<String>],
    ) -> Result<CacheEntry<()>, BuildError> {
        self.cache.slot(key)?.read_or_make(|folder| {
            write_files(folder, files)?;
            let made = self.steps(folder, &self.variables(None), steps)?.run()?;
            made.map(drop)
                .map_err(|failure| self.language.broken(failure.gist()))
        })
    }

    /// Shared files may hold their own path, so they do not survive a move of the cache.
    fn shared_key(&self) -> blake3::Hash {
        hash(&(
            "shared",
            &self.identity.fingerprint,
            self.cache.root.as_os_str(),
        ))
    }
}
