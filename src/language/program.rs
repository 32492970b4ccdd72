//! A built program, and how to start it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::cache::CacheEntry;
use super::compiler::{Built, Compiler};
use super::definition::{Injection, Server};
use super::executable::Linkage;
use super::layout::{BINARY, Layout};
use super::steps::common_env;
use super::support::{LAUNCHER_ENTRY, Support};
use super::template::{UnknownPlaceholder, Variables};
use super::{ANSWERS, BuildError, Identity, Language, Profile, filling, utilities, warm};
use crate::model::{Limits, MIB, NamedFile};
use crate::sandbox::{self, Guest, PROGRAM_FOLDER, hard_limits};

/// The JVM and Node.js refuse a larger stack.
const MAX_STACK: u64 = 1024 * MIB;
/// The most cores that a runtime is told of. Each worker of a pool takes two of a run's descriptors.
const MAX_WORKERS: u64 = 4;

/// A command for a sandbox.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The command, whose first word is an absolute path.
    pub argv: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(String, String)>,
    /// What it must be able to read.
    pub readable: Vec<PathBuf>,
}

/// The command of a fork server.
#[derive(Clone, Debug)]
pub struct WarmLaunch {
    /// The command.
    pub launch: Launch,
    /// What an interpreter's server, which any program may share, is given of this one.
    pub guest: Option<Guest>,
}

/// Something that can be run. It stays in the build cache for as long as this value lives.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its language and toolchain.
    pub identity: Identity,
    /// The bytes that its runtime gets on top of a problem's memory limit.
    pub memory_allowance: u64,
    /// The files that each of its runs finds in the working folder.
    pub data_files: Arc<[NamedFile]>,
    /// The files that a validator is shown of it.
    pub(crate) shown_files: Arc<[NamedFile]>,
    /// The stack that its runtime is told to use, if not all that the memory limit allows.
    short_stack: Option<u64>,
    kind: Arc<Kind>,
}

#[derive(Debug)]
enum Kind {
    Executable(Executable),
    Source(Box<FromSource>),
}

/// A program that was handed in as an executable.
#[derive(Debug)]
pub(super) struct Executable {
    pub entry: CacheEntry<Linkage>,
    /// Where the fork server is, if the executable is dynamically linked and so can preload it.
    pub support: Option<Arc<Support>>,
    /// The languages that it may have been compiled from.
    pub languages: Vec<Arc<Language>>,
}

#[derive(Debug)]
struct FromSource {
    compiler: Arc<Compiler>,
    layout: Arc<Layout>,
    built: Built,
    profile: Profile,
    variables: Variables,
    /// The files of its build, for a fork server.
    files: OnceLock<Option<Arc<[NamedFile]>>>,
}

impl Launch {
    fn preload(&mut self, library: Option<String>) {
        self.readable.extend(library.iter().map(PathBuf::from));
        (self.env).extend(library.map(|path| ("LD_PRELOAD".to_owned(), path)));
    }
}

impl Program {
    pub(super) fn from_executable(executable: Executable) -> Self {
        Self {
            identity: Identity::of_executable(),
            memory_allowance: 0,
            data_files: Arc::default(),
            shown_files: Arc::default(),
            short_stack: None,
            kind: Arc::new(Kind::Executable(executable)),
        }
    }

    pub(super) fn from_source(
        compiler: Arc<Compiler>,
        layout: Arc<Layout>,
        built: Built,
        profile: Profile,
    ) -> Result<Self, BuildError> {
        let mut variables = compiler.variables(built.shared.as_deref());
        layout.name_files(&mut variables, Some(&built.entry.folder));
        let program = FromSource {
            compiler,
            layout,
            built,
            profile,
            variables,
            files: OnceLock::new(),
        };
        let language = &program.compiler.language;
        let launch = (program.cold(&Limits::default(), None)).map_err(|it| language.broken(it))?;
        if !(launch.argv.first()).is_some_and(|it| Path::new(it).is_absolute()) {
            return Err(language.broken("`run` must start with {tool}, {binary} or a full path"));
        }
        Ok(Self {
            identity: program.compiler.identity.clone(),
            memory_allowance: language.allowance(),
            data_files: Arc::default(),
            shown_files: Arc::default(),
            short_stack: None,
            kind: Arc::new(Kind::Source(Box::new(program))),
        })
    }

    /// The same program, whose runtime is told to use only `bytes` of stack.
    pub(crate) fn with_stack(&self, bytes: u64) -> Self {
        Self {
            short_stack: Some(bytes),
            ..self.clone()
        }
    }

    /// The processes that it needs as one of a problem's own programs.
    pub(crate) fn tool_processes(&self) -> u32 {
        self.layout()
            .and_then(|it| it.language.tool_processes)
            .unwrap_or(1)
    }

    /// If it is only answers, the path of the one to the test called `name`, if it has one.
    pub(crate) fn answer_to(&self, name: &str, is_alone: bool) -> Option<Option<String>> {
        let Kind::Source(program) = &*self.kind else {
            return None;
        };
        let path = |file| program.built.entry.folder.join(file).display().to_string();
        (program.layout.language.id == ANSWERS)
            .then(|| program.layout.answer_to(name, is_alone).map(path))
    }

    /// Whether its build gave a value to local variables that have none.
    pub fn has_filled_locals(&self) -> bool {
        self.source_if_filled().is_some()
    }

    /// Whether filling them is known to take next to no time.
    pub(crate) fn fills_cheaply(&self) -> bool {
        matches!(&*self.kind, Kind::Source(it) if filling::was_cheap(&it.built.entry.folder))
    }

    /// Whether its build wrote an executable that is not for this host's loader.
    pub fn is_unloadable(&self) -> bool {
        let Kind::Source(program) = &*self.kind else {
            return false;
        };
        let binary = std::fs::read(program.built.entry.folder.join(BINARY));
        binary.is_ok_and(|elf| Linkage::of(&elf).is_err())
    }

    /// A hash of all the files of its build.
    pub(super) fn built_hash(&self) -> &str {
        match &*self.kind {
            Kind::Executable(program) => &program.entry.hash,
            Kind::Source(program) => &program.built.entry.hash,
        }
    }

    pub(super) fn source_if_filled(&self) -> Option<(Arc<Compiler>, Arc<Layout>)> {
        let Kind::Source(program) = &*self.kind else {
            return None;
        };
        program.compiler.fill_for(program.profile)?;
        Some((Arc::clone(&program.compiler), Arc::clone(&program.layout)))
    }

    /// The command that starts the program afresh.
    pub fn cold(&self, limits: &Limits) -> Launch {
        let mut launch = self.bare(limits);
        if self.ask_for_stack(&mut launch, limits) {
            launch.preload(self.preloadable());
        }
        if limits.processes > 1 {
            launch.readable.extend(utilities::paths());
            if launch.env.iter().all(|(name, _)| name != "PATH") {
                // An interpreter is found by its usual name, wherever it is installed.
                let own = Path::new(&launch.argv[0]).with_file_name("");
                let path = format!("{}:{}", own.display(), utilities::SEARCH_PATH);
                launch.env.push(("PATH".into(), path));
            }
        }
        launch
    }

    /// The command that starts a fork server for the program, if it can have one.
    pub(super) fn warm(&self, limits: &Limits) -> Option<WarmLaunch> {
        let (mut launch, guest) = match &*self.kind {
            _ if limits.processes > 1 => return None,
            Kind::Executable(_) => {
                let mut launch = self.bare(limits);
                launch.preload(Some(self.preloadable()?));
                (launch, None)
            }
            Kind::Source(_) if self.has_server_linked() => (self.bare(limits), None),
            Kind::Source(program) => {
                let (launch, guest) =
                    program.as_guest(program.compiler.language.server()?, limits)?;
                (launch, Some(guest))
            }
        };
        // Each run would otherwise look up the same functions again.
        launch.env.push(("LD_BIND_NOW".to_owned(), "1".to_owned()));
        self.ask_for_stack(&mut launch, limits);
        Some(WarmLaunch { launch, guest })
    }

    /// The bytes of stack that it can have only if the host's hard limit allows them.
    pub fn stack_from_host(&self, limits: &Limits) -> u64 {
        match self.has_server_linked() || self.preloadable().is_some() {
            true => 0,
            false => self.stack(limits),
        }
    }

    fn stack(&self, limits: &Limits) -> u64 {
        sandbox::stack_for(limits.memory_bytes.saturating_add(self.memory_allowance))
    }

    /// Has the fork server make the stack, if the host's is too small, and says whether it is.
    fn ask_for_stack(&self, launch: &mut Launch, limits: &Limits) -> bool {
        let stack = self.stack(limits);
        let is_short = hard_limits::refuses_stack(stack);
        let setting = (hard_limits::STACK_VARIABLE.to_owned(), stack.to_string());
        launch.env.extend(is_short.then_some(setting));
        is_short
    }

    fn bare(&self, limits: &Limits) -> Launch {
        match &*self.kind {
            Kind::Executable(program) => Launch {
                argv: vec![program.entry.folder.join(BINARY).into()],
                env: common_env(),
                readable: vec![program.entry.folder.clone()],
            },
            Kind::Source(program) => (program.cold(limits, self.short_stack))
                .expect("the placeholders were tried when the program was made"),
        }
    }

    fn has_server_linked(&self) -> bool {
        matches!(&*self.kind, Kind::Source(it) if matches!(it.compiler.language.warm_start, Injection::Linked))
    }

    /// The path of the fork server's library, if the program's loader can be given it.
    fn preloadable(&self) -> Option<String> {
        let support = match &*self.kind {
            Kind::Executable(program) => program.support.as_ref()?,
            Kind::Source(program) if program.compiler.language.is_native() => return None,
            Kind::Source(program) => &program.compiler.support,
        };
        let path = support.fork_server_library().into_os_string();
        // The loader splits its list at these.
        (path.into_string().ok()).filter(|path| !path.contains([' ', ':']))
    }

    /// The languages that it is, or may be, written in.
    pub(super) fn languages(&self) -> &[Arc<Language>] {
        match &*self.kind {
            Kind::Executable(program) => &program.languages,
            Kind::Source(program) => std::slice::from_ref(&program.compiler.language),
        }
    }

    /// Its files, if it was built from source.
    pub(super) fn layout(&self) -> Option<&Layout> {
        match &*self.kind {
            Kind::Executable(_) => None,
            Kind::Source(program) => Some(&program.layout),
        }
    }

    /// What the compiler printed.
    pub(super) fn build_messages(&self) -> &str {
        match &*self.kind {
            Kind::Executable(_) => "",
            Kind::Source(program) => program.built.entry.note.as_deref().unwrap_or_default(),
        }
    }

    /// `messages` with no path of the judge's own folders in them.
    pub(super) fn without_folder(&self, messages: &str) -> String {
        let folder = match &*self.kind {
            Kind::Executable(program) => &program.entry.folder,
            Kind::Source(program) => &program.built.entry.folder,
        };
        sandbox::without_program_folders(&messages.replace(&format!("{}/", folder.display()), ""))
    }

    /// Words a run's messages in terms of the submitted files.
    pub fn tidy(&self, messages: &str) -> String {
        let messages = self.without_folder(messages);
        match self.layout() {
            Some(layout) => layout.with_submitted_name(&messages),
            None => messages,
        }
    }
}

impl FromSource {
    fn support_folder(&self) -> PathBuf {
        self.compiler.support.folder().to_owned()
    }

    fn cold(
        &self,
        limits: &Limits,
        short_stack: Option<u64>,
    ) -> Result<Launch, UnknownPlaceholder> {
        let variables = self.variables_under(limits, short_stack);
        let mut launch = self.launch(&self.words().0, &variables, limits)?;
        launch.readable.push(self.built.entry.folder.clone());
        Ok(launch)
    }

    /// The command of a `server` that this program can be forked from, and the program as its guest.
    fn as_guest(&self, server: &Server, limits: &Limits) -> Option<(Launch, Guest)> {
        let (words, start) = self.words();
        let (runtime, program) = words.split_at(start.filter(|_| server.suits(&self.layout))?);
        let mut variables = self.variables_under(limits, None);
        self.layout
            .name_files(&mut variables, Some(PROGRAM_FOLDER.as_ref()));
        let checker = &self.compiler.language.as_checker;
        let added = if self.profile == Profile::Checker {
            &checker.imports[..]
        } else {
            &[]
        };
        server.name_preloads(&self.layout, added, &mut variables);
        let driver = self.compiler.driver().ok()?;
        variables.set_list("driver", driver);
        let mut launch = self
            .launch(&[runtime, &server.args].concat(), &variables, limits)
            .ok()?;
        // Only a command can name the folder of a server's guests.
        if launch
            .env
            .iter()
            .any(|(_, value)| value.contains(PROGRAM_FOLDER))
        {
            return None;
        }
        launch.readable.push(self.support_folder());
        launch.readable.extend(driver.map(Path::to_owned));

        let args = variables.fill(program).ok()?.into_iter();
        let read = || warm::read_files(&self.built.entry.folder).map(Arc::from);
        let guest = Guest {
            args: args
                .map(|it| it.into_string().ok())
                .collect::<Option<_>>()?,
            files: self.files.get_or_init(read).clone()?,
        };
        Some((launch, guest))
    }

    /// The words of its command, and the place of the first that is no option of the runtime's.
    fn words(&self) -> (Vec<String>, Option<usize>) {
        let language = &self.compiler.language;
        let mut words = language.run.clone();
        let start = words
            .iter()
            .position(|it| it == "{entry}" || it == "{class}");
        let Some(mut start @ 1..) = start else {
            return (words, None);
        };
        if self.profile == Profile::Checker {
            let args = &language.as_checker.args;
            words.splice(start..start, args.iter().cloned());
            start += args.iter().take_while(|it| it.starts_with('-')).count();
        }
        (words, Some(start))
    }

    fn variables_under(&self, limits: &Limits, short_stack: Option<u64>) -> Variables {
        let mut variables = self.variables.clone();
        let memory = limits.memory_bytes;
        let heap = memory.saturating_add(self.compiler.language.allowance() / 2);
        let stack = short_stack.unwrap_or(memory.clamp(MIB, MAX_STACK));
        for (name, value) in [
            ("memory_mib", memory.div_ceil(MIB)),
            ("heap_mib", heap.div_ceil(MIB)),
            ("stack_kib", stack / 1024),
            ("stack_bytes", stack),
            ("workers", u64::from(limits.processes - 1).min(MAX_WORKERS)),
        ] {
            variables.set(name, value.to_string());
        }
        variables
    }

    /// The command `words`, with all that it needs but the program's own files.
    fn launch(
        &self,
        words: &[String],
        variables: &Variables,
        limits: &Limits,
    ) -> Result<Launch, UnknownPlaceholder> {
        let Compiler {
            language,
            toolchain,
            ..
        } = &*self.compiler;
        let checker = (self.profile == Profile::Checker).then_some(&language.as_checker);
        let process_env =
            Some(&language.process_env).filter(|it| limits.processes > 1 && !it.is_empty());
        let mut env = common_env();
        for (name, value) in language
            .env
            .iter()
            .chain(checker.iter().flat_map(|it| &it.env))
            .chain(process_env.into_iter().flatten())
        {
            let value = variables.fill_word(value)?.join(" ".as_ref());
            env.retain(|(known, _)| known != name);
            env.push((name.clone(), value.to_string_lossy().into_owned()));
        }
        // A compiled program has no business with its compiler.
        let (libraries, mut readable) = match language.is_native() {
            true => ("runtime", toolchain.paths(&["runtime"])),
            false => (
                "library",
                toolchain.paths(&["program", "library", "readable"]),
            ),
        };
        env.extend(toolchain.search_path("LD_LIBRARY_PATH", libraries));
        readable.extend(language.readable.iter().map(PathBuf::from));
        readable.extend(self.built.shared.as_ref().map(|entry| entry.folder.clone()));
        let has_launcher = self.layout.file(LAUNCHER_ENTRY).is_some();
        if has_launcher {
            let folder = variables.fill_word("{python_launcher}")?.join(" ".as_ref());
            env.push((
                "POURJUDGE_LAUNCHER".to_owned(),
                folder.to_string_lossy().into_owned(),
            ));
        }
        if has_launcher || process_env.is_some() || checker.is_some_and(|it| !it.args.is_empty()) {
            readable.push(self.support_folder());
        }
        Ok(Launch {
            argv: variables.fill(words)?,
            env,
            readable,
        })
    }
}
