//! From a submission's files to a program.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::cache::{Cache, CachedFolder};
use super::compiler::{BuildOptions, Compiler};
use super::diagnosis::{self, Symptoms};
use super::executable::{self, Linkage};
use super::layout::{BINARY, Layout};
use super::program::Executable;
use super::support::Support;
use super::{
    BuildError, BuildPlan, Catalog, Identity, Language, Profile, Program, Toolchain, WarmLaunch,
    self_test,
};
use crate::model::{Cause, Isolation, Limits, MIB, NamedFile, hash};
use crate::sandbox::{FORKS_THREADS, Servers};

const MAX_EXECUTABLE_BYTES: u64 = 256 * MIB;

type Lazy<T> = OnceLock<Result<T, BuildError>>;

/// Builds submissions in a sandbox and keeps the results. One serves any number of threads.
#[derive(Debug)]
pub struct Builder {
    catalog: Catalog,
    isolation: Isolation,
    cache: Lazy<Cache>,
    support: Lazy<Arc<Support>>,
    /// By the id of the language: its usual compiler, and the one for its sanitizer.
    compilers: HashMap<String, [Lazy<Arc<Compiler>>; 2]>,
    upcoming: AtomicUsize,
    /// None if nothing may start warm.
    servers: Option<Servers>,
    /// By the id of the language: whether its fork server works on this host.
    self_tests: HashMap<String, OnceLock<Result<(), String>>>,
}

impl Builder {
    /// A builder of the languages in `catalog`. A toolchain is looked for when a program first needs it.
    pub fn new(catalog: Catalog, isolation: Isolation, servers: Option<Servers>) -> Self {
        Self {
            self_tests: catalog
                .all()
                .map(|it| (it.id.clone(), OnceLock::new()))
                .collect(),
            servers,
            compilers: catalog
                .all()
                .map(|it| (it.id.clone(), Default::default()))
                .collect(),
            cache: Lazy::new(),
            support: Lazy::new(),
            upcoming: AtomicUsize::new(0),
            catalog,
            isolation,
        }
    }

    /// The languages.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Says how many programs are about to be built. With enough of them, a precompiled header
    /// pays from the first.
    pub fn expect(&self, programs: usize) {
        self.upcoming.store(programs, Ordering::Relaxed);
    }

    /// Builds `plan` or takes it from the cache. The build cannot read the `private` paths.
    pub fn build(&self, plan: &BuildPlan, private: &[PathBuf]) -> Result<Program, BuildError> {
        let count_down = |count: usize| Some(count.saturating_sub(1));
        let upcoming = self
            .upcoming
            .try_update(Ordering::Relaxed, Ordering::Relaxed, count_down);
        let Some(language) = &plan.language else {
            return self.install(&plan.files[0], plan.is_transient);
        };
        let compiler = match plan.profile {
            Profile::Sanitized => self.sanitizing_compiler(language)?,
            _ => self.compiler(language)?,
        };
        let mut layout = Layout::new(plan)?;
        if plan.profile == Profile::Checker {
            layout.add_sources(&compiler.language.as_checker.files);
        }
        let upcoming = upcoming.unwrap_or(0);
        let built = self.build_layout(
            Arc::clone(&compiler),
            Arc::new(layout),
            plan.profile,
            private,
            upcoming,
        );
        if let Err(BuildError::Compile { .. }) = built {
            self.try_flags(compiler, plan, private)?;
        }
        built
    }

    /// Flags or libraries with which even a correct program fails are the problem's fault.
    fn try_flags(
        &self,
        compiler: Arc<Compiler>,
        plan: &BuildPlan,
        private: &[PathBuf],
    ) -> Result<(), BuildError> {
        let has_settings = !plan.flags.is_empty() || !plan.jars.is_empty();
        let Some(sample) = compiler.language.sample().filter(|_| has_settings) else {
            return Ok(());
        };
        let mut sample = self.catalog.plan(&sample)?;
        (sample.flags, sample.jars) = (plan.flags.clone(), plan.jars.clone());
        match self.build_layout(
            compiler,
            Arc::new(Layout::new(&sample)?),
            plan.profile,
            private,
            0,
        ) {
            Err(BuildError::Compile { messages, .. }) => {
                let first = messages.lines().next().unwrap_or_default();
                Err(BuildError::Problem(format!(
                    "Even a correct program does not build with the problem's flags and jars: {first}"
                )))
            }
            built => built.map(drop),
        }
    }

    /// `program` as it is when its local variables are not filled; none if that is no different.
    pub fn build_plain(
        &self,
        program: &Program,
        private: &[PathBuf],
    ) -> Option<Result<Program, BuildError>> {
        let (compiler, layout) = program.source_if_filled()?;
        let plain = self.build_layout(compiler, layout, Profile::Plain, private, 0);
        let is_same = |plain: &Program| plain.built_hash() == program.built_hash();
        let plain = plain.map(|mut plain| {
            plain.data_files = Arc::clone(&program.data_files);
            plain.shown_files = Arc::clone(&program.shown_files);
            plain
        });
        Some(plain).filter(|plain| !plain.as_ref().is_ok_and(is_same))
    }

    fn build_layout(
        &self,
        compiler: Arc<Compiler>,
        layout: Arc<Layout>,
        profile: Profile,
        private: &[PathBuf],
        upcoming: usize,
    ) -> Result<Program, BuildError> {
        let language = &compiler.language;
        let options = BuildOptions {
            profile,
            private,
            upcoming,
            servers: &|| {
                self.servers
                    .clone()
                    .filter(|_| !layout.is_self_test && self.self_test(language) == Some(Ok(())))
            },
            sample: &|| Layout::new(&self.catalog.plan(&language.sample()?).ok()?).ok(),
        };
        let built = compiler.build(&layout, options)?;
        let Err(failure) = &built.entry.note else {
            return Program::from_source(compiler, layout, built, profile);
        };
        let messages = failure
            .messages
            .replace(&format!("{}/", built.entry.folder.display()), "");
        if let Some(reason) = layout.unapplied_setting(&messages) {
            return Err(BuildError::Unidentified(reason));
        }
        let symptoms = Symptoms {
            cause: Some(Cause::Compile),
            messages: &messages,
            output: None,
            has_files: None,
        };
        Err(BuildError::Compile {
            summary: failure.summary.clone(),
            hint: (layout.misspelt_header(&messages))
                .or_else(|| diagnosis::hint(&layout, symptoms)),
            messages: layout.with_submitted_name(&messages),
        })
    }

    /// How `program` starts warm, and the servers that it may share; none if it must start cold.
    pub(crate) fn warm(
        &self,
        program: &Program,
        limits: &Limits,
    ) -> Option<(WarmLaunch, &Servers)> {
        let servers = self.servers.as_ref()?;
        let has_failed = program
            .layout()
            .and_then(|it| self.self_test(&it.language))
            .is_some_and(|it| it.is_err());
        Some((program.warm(limits).filter(|_| !has_failed)?, servers))
    }

    /// Whether the fork server of `language` works on this host and, if not, why; none if it has none.
    /// A success is kept until the toolchain, the isolation or the kernel changes.
    pub fn self_test(&self, language: &Language) -> Option<Result<(), String>> {
        let server = language.server()?;
        if server.has_threads && !FORKS_THREADS {
            return Some(Err(
                "a runtime with threads can be forked only on x86-64".to_owned()
            ));
        }
        let source = language.program_of(&server.self_test)?;
        let test = || -> Result<_, Box<dyn std::error::Error>> {
            let compiler = self.compiler(&language.id)?;
            let kernel = rustix::system::uname().release().to_owned();
            let key = hash(&(
                "self-test",
                &compiler.identity.fingerprint,
                &compiler.support.fingerprint,
                self.isolation,
                kernel,
            ));
            self.cached_folder(key, |_| {
                compiler.driver()?;
                let mut layout = Layout::new(&self.catalog.plan(&source)?)?;
                layout.is_self_test = true;
                let program = self.build_layout(
                    Arc::clone(&compiler),
                    Arc::new(layout),
                    Profile::Plain,
                    &[],
                    0,
                )?;
                self_test::run(&program, self.isolation)
            })
        };
        let outcome = self.self_tests[&language.id]
            .get_or_init(|| test().map(drop).map_err(|it| it.to_string()));
        Some(outcome.clone())
    }

    /// The toolchain of the language with this id, or that of executables.
    pub fn identity_of(&self, language: Option<&str>) -> Result<Identity, BuildError> {
        let compiler = language.map(|id| self.compiler(id)).transpose()?;
        Ok(compiler.map_or_else(Identity::of_executable, |it| it.identity.clone()))
    }

    /// The compiler or interpreter of a language in the [`Builder::catalog`].
    pub fn toolchain(&self, language: &Language) -> Result<Toolchain, BuildError> {
        Ok(self.compiler(&language.id)?.toolchain.clone())
    }

    /// Makes what speeds up all programs of a language, such as a precompiled header, now.
    pub fn prepare(&self, language: &Language) -> Result<(), BuildError> {
        self.compiler(&language.id)?.prepare()?;
        // Judging does not depend on it, and `doctor` tries the sanitizer on its own.
        let _ = (self.sanitizing_compiler(&language.id)).and_then(|it| it.prepare());
        Ok(())
    }

    /// The folder of the build cache.
    pub fn cache_folder(&self) -> Result<&Path, BuildError> {
        Ok(&self.cache()?.root)
    }

    /// The cache's folder for `key`, which `make` fills unless that was done before.
    pub(crate) fn cached_folder<E: From<io::Error>>(
        &self,
        key: blake3::Hash,
        make: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<CachedFolder, E> {
        let slot = self.cache().map_err(io::Error::other)?.slot(key)?;
        slot.read_or_make(make).map(CachedFolder)
    }

    fn cache(&self) -> Result<&Cache, BuildError> {
        let cache = self.cache.get_or_init(|| Ok(Cache::open()?));
        cache.as_ref().map_err(Clone::clone)
    }

    fn support(&self) -> Result<Arc<Support>, BuildError> {
        let unpack = || Ok(Arc::new(Support::unpack(self.cache()?)?));
        self.support.get_or_init(unpack).clone()
    }

    fn compiler(&self, id: &str) -> Result<Arc<Compiler>, BuildError> {
        let language =
            (self.catalog.get(id)).map_err(|it| BuildError::Unidentified(it.to_string()))?;
        let [usual, _] = &self.compilers[&language.id];
        usual.get_or_init(|| self.open(language)).clone()
    }

    /// The usual compiler, if the language has no sanitizer.
    fn sanitizing_compiler(&self, id: &str) -> Result<Arc<Compiler>, BuildError> {
        let usual = self.compiler(id)?;
        let [_, sanitizing] = &self.compilers[&usual.language.id];
        let open = || match usual.language.sanitized() {
            Some(language) => self.open(&Arc::new(language)),
            None => Ok(Arc::clone(&usual)),
        };
        sanitizing.get_or_init(open).clone()
    }

    fn open(&self, language: &Arc<Language>) -> Result<Arc<Compiler>, BuildError> {
        Compiler::open(language, self.cache()?, self.support()?, self.isolation).map(Arc::new)
    }

    /// Copies an executable into the cache, where it has its execute bit and cannot change.
    fn install(&self, file: &NamedFile, is_transient: bool) -> Result<Program, BuildError> {
        let unusable =
            |why: String| BuildError::Unidentified(format!("{} {why}.", file.path.display()));
        let hash = file.data.hash()?;
        let copy = |folder: &Path| {
            let elf = file.data.head(MAX_EXECUTABLE_BYTES + 1)?;
            if elf.len() as u64 > MAX_EXECUTABLE_BYTES {
                return Err(unusable(format!(
                    "is larger than {} MiB",
                    MAX_EXECUTABLE_BYTES / MIB
                )));
            }
            if blake3::hash(&elf) != hash {
                return Err(BuildError::Host(
                    "the executable changed while it was read".into(),
                ));
            }
            let linkage = Linkage::of(&elf).map_err(unusable)?;
            executable::write(&folder.join(BINARY), &elf)?;
            Ok(linkage)
        };
        let entry = match is_transient {
            true => self.cache()?.transient(copy)?,
            false => self.cache()?.slot(hash)?.read_or_make(copy)?,
        };
        let is_dynamic = entry.note == Linkage::Dynamic;
        Ok(Program::from_executable(Executable {
            entry,
            support: is_dynamic.then(|| self.support()).transpose()?,
            languages: self.catalog.native_languages(),
        }))
    }
}
