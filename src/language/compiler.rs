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
use super::definition::Shared;
use super::layout::{BINARY, Layout, write_files};
use super::precompiled::Header;
use super::shared::SharedFiles;
use super::steps::{BuildSteps, CompileFailure, Compiled, common_env};
use super::support::Support;
use super::template::Variables;
use super::{BuildError, Identity, Language, Profile, Toolchain, executable, filling, utilities};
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
        let identity = Identity {
            language: Some(language.id.clone()),
            compiler: toolchain.version.clone(),
            fingerprint: digest(&parts),
        };
        Ok(Self {
            language: Arc::clone(language),
            cache: cache.clone(),
            shared: SharedFiles::new(language, &toolchain, &identity, cache),
            is_working: AtomicBool::new(false),
            builds: AtomicUsize::new(0),
            recent: Mutex::new(LruCache::new(RECENT_BUILDS)),
            driver: OnceLock::new(),
            identity,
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
        let shared = (runs_use_shared && !layout.orders_by_identity())
            .then(|| self.shared.for_runs())
            .flatten();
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
        let is_whole = self.is_whole_program(layout, options.profile);
        let confined = self.isolation != Isolation::None;
        let tools = [&self.identity.fingerprint, &self.support.fingerprint];
        let hidden = Vec::from_iter(hidden.iter().map(|path| path.as_os_str()));
        hash(&(
            "compiled",
            tools,
            confined,
            hidden,
            (fill, is_whole),
            layout.fingerprint(),
        ))
    }

    /// Whether the compiler may drop all that the one file does not use, such as most of testlib.
    fn is_whole_program(&self, layout: &Layout, profile: Profile) -> bool {
        profile.is_tool() && layout.code().len() == 1 && self.language.builds_with("whole_program")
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
        if options.profile != Profile::Graded {
            variables.set_list("report_fills", [""; 0]);
        }
        if !self.is_whole_program(layout, options.profile) {
            variables.set_list("whole_program", [""; 0]);
        }
        // A linker takes a library only for the code that comes before it.
        let is_library =
            |flag: &&String| flag.starts_with("-l") && self.language.builds_with("libraries");
        let (libraries, flags): (Vec<_>, Vec<_>) = layout.flags.iter().partition(is_library);
        variables.set_list("libraries", libraries);
        variables.set_list("flags", self.language.flags.iter().chain(flags));
        if layout.shadows_libc() {
            // Gold, too, fails such programs where the compiler's usual linker does not.
            variables.set_list("linker", [""; 0]);
            variables.set_list("static", self.toolchain.paths(&["dynamic"]));
        }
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
        let mut attempt = |retry_flags: &[String], shared: Option<&CacheEntry<()>>| {
            variables.set_list("retry", retry_flags);
            variables.set_list("shared", shared.map(|it| &it.folder));
            let mut steps = self.submission_steps(folder, &variables, &commands, options)?;
            steps.readable.extend(shared.map(|it| it.folder.clone()));
            steps.run()
        };
        let mut compiled = attempt(&[], shared)?;
        if let Err(first) = &compiled
            && !first.hit_a_limit()
        {
            // What a student is told must not depend on whether a header was precompiled.
            let is_header = self
                .language
                .shared
                .as_ref()
                .is_some_and(|it| it.precompiles);
            let retry =
                (self.language.retry.as_ref()).filter(|it| it.when.is_match(&first.messages));
            if retry.is_some() || is_header && shared.is_some() {
                compiled = attempt(
                    retry.map_or(&[], |it| &it.flags),
                    shared.filter(|_| !is_header),
                )?;
            }
        }
        let binary = folder.join(BINARY);
        if compiled.is_ok() && self.language.is_native() {
            if !fs::symlink_metadata(&binary).is_ok_and(|status| status.is_file()) {
                return Err(self.language.broken("its build does not write {binary}"));
            }
            let linked = fs::read(&binary)?;
            fs::remove_file(&binary)?;
            executable::write(&binary, &linked)?;
            filling::summarise(folder)?;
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

    fn shared_for(
        &self,
        layout: &Layout,
        upcoming: usize,
    ) -> Result<Option<Arc<CacheEntry<()>>>, BuildError> {
        (self.shared).for_build(layout, upcoming, &|key, shared, header| {
            self.make_shared(key, shared, header)
        })
    }

    /// Makes the shared files that most programs use.
    pub fn prepare(&self) -> Result<(), BuildError> {
        (self.shared).prepare(&|key, shared, header| self.make_shared(key, shared, header))
    }

    fn make_shared(
        &self,
        key: blake3::Hash,
        shared: &Shared,
        header: Option<&Header>,
    ) -> Result<CacheEntry<()>, BuildError> {
        let (mut files, mut variables) = (shared.files.clone(), self.variables(None));
        if let Some(header) = header {
            header.lay_out(&mut files, &mut variables, &self.language.flags);
        }
        self.make_once(key, &files, &shared.build, &variables)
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
        let made = self.driver.get_or_init(|| {
            self.make_once(
                key(),
                &BTreeMap::new(),
                &server.build,
                &self.variables(None),
            )
        });
        Ok(Some(&made.as_ref().map_err(Clone::clone)?.folder))
    }

    /// The cache's entry for `key`, which the `steps` make of `files`.
    fn make_once(
        &self,
        key: blake3::Hash,
        files: &BTreeMap<String, String>,
        steps: &[Vec<String>],
        variables: &Variables,
    ) -> Result<CacheEntry<()>, BuildError> {
        self.cache.slot(key)?.read_or_make(|folder| {
            write_files(folder, files)?;
            let made = self.steps(folder, variables, steps)?.run()?;
            made.map(drop)
                .map_err(|failure| self.language.broken(failure.gist()))
        })
    }
}
