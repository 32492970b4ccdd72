//! A language, as `languages.toml` describes it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use regex_lite::Regex;
use serde::Deserialize;

use super::BuildError;
use crate::model::{Cause, MIB, Source};

/// How to recognise, build and run the programs of one language.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// What `--language` and the results call it.
    #[serde(skip)]
    pub id: String,
    /// What people call it.
    pub name: String,
    /// A hash of the whole definition.
    #[serde(skip)]
    pub(super) fingerprint: String,
    pub(super) like: Option<String>,
    pub(super) aliases: Vec<String>,
    /// Whether only a package chooses it. Its programs are all their files, as they are.
    pub(super) internal: bool,
    /// How many processes a problem's own program in it may have.
    pub(super) tool_processes: Option<u32>,
    /// Source that this dialect cannot run, so that it is not preferred for it.
    pub(super) lacks: Option<Pattern>,
    /// Whether a program looks for its other source files in the working folder.
    pub(super) sources_in_folder: bool,

    /// The extensions of its source files, the usual one first.
    pub extensions: Vec<String>,
    pub(super) companions: Vec<String>,
    pub(super) also_compiles: Vec<String>,
    pub(super) interpreters: Vec<String>,
    pub(super) last_resort: bool,
    pub(super) main: Option<Pattern>,
    pub(super) script_main: Option<Pattern>,
    pub(super) default_entry: Option<String>,
    pub(super) imports: Option<Pattern>,
    pub(super) own_encoding: Option<Pattern>,
    pub(super) java_classes: bool,
    pub(super) one_folder: bool,
    /// The names of the files that describe a project to a build tool.
    pub(super) build_files: Option<Pattern>,
    pub(super) not_built: Vec<NotBuilt>,
    /// What stands in for a submitted `{file}` that has a `main` beside that of a driver.
    pub(super) second_main: Option<SecondMain>,

    pub(super) commands: Vec<String>,
    /// How to install its toolchain.
    pub install: String,
    pub(super) probe: Option<String>,
    pub(super) readable: Vec<String>,

    pub(super) build: Vec<Vec<String>>,
    /// The steps that come first, for a Cargo project that has a library.
    pub(super) build_library: Vec<Vec<String>>,
    pub(super) flags: Vec<String>,
    /// The flag that makes a build find the problem's headers, however they are included.
    /// A language that has one also gets GCC's flags for a program's own header folders.
    pub(super) header_flag: Option<String>,
    /// Source that may define a name which the C library uses, and so is linked dynamically.
    pub(super) shadows_libc: Option<Pattern>,
    /// Placeholders that are left empty if a flag of the problem's matches.
    pub(super) unless_flag: BTreeMap<String, Pattern>,
    pub(super) build_seconds: Option<u32>,
    pub(super) retry: Option<Retry>,
    pub(super) shared: Option<Shared>,
    pub(super) build_server: Option<BuildServer>,

    pub(super) run: Vec<String>,
    pub(super) warm_start: Injection,
    pub(super) env: BTreeMap<String, String>,
    /// What is added to `env` where a problem allows processes.
    pub(super) process_env: BTreeMap<String, String>,
    pub(super) as_checker: AsChecker,
    /// The memory that its runtime gets on top of a problem's limit.
    pub allowance_mib: u32,
    pub(super) sample: Option<String>,

    pub(super) out_of_memory: Option<Pattern>,
    pub(super) exception: Option<Pattern>,
    pub(super) faults: Vec<Fault>,
    /// A frame of a stack trace, with its file and its line as groups.
    pub(super) frame: Option<Pattern>,
    pub(super) innermost_frame_last: bool,
    /// A warning that can explain a failure, with its file, its line and its text as groups.
    pub(super) warning: Option<Pattern>,
    pub(super) harmless_warning: Option<Pattern>,
    pub(super) hints: Vec<Hint>,
    pub(super) sanitizer: Option<Sanitizer>,
}

/// A kind of crash, and the words for it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fault {
    pub messages: Pattern,
    /// `$1` stands for the pattern's first group, which must match only words of a fixed list.
    pub say: String,
}

/// A second build of a program that has failed, which checks it as it runs.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sanitizer {
    pub build: Vec<Vec<String>>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub shared: Option<Shared>,
    /// A program whose crash only the sanitizer can place.
    pub sample: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SecondMain {
    /// For a file that is compiled on its own.
    pub linked: String,
    /// For a file that another includes.
    pub included: String,
}

/// A failed build that the project's own build tool might have managed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NotBuilt {
    /// A setting in a build file.
    pub setting: Pattern,
    /// What a compiler says for the lack of it.
    pub messages: Pattern,
}

/// A second attempt at a build that failed, for a program in a newer dialect.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Retry {
    pub when: Pattern,
    pub flags: Vec<String>,
}

/// What is built once for all the programs of a language, such as a precompiled header.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Shared {
    pub when: Option<Pattern>,
    /// How many programs make it worth building; none if they cannot do without it.
    pub pays_after: Option<usize>,
    /// Whether it is made for each set of standard headers that C++ programs open with.
    pub precompiles: bool,
    pub files: BTreeMap<String, String>,
    pub build: Vec<Vec<String>>,
}

/// What keeps a checker's crash from ending with an exit code that stands for a verdict.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AsChecker {
    /// Arguments to put before the entry or class.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The modules that those arguments import.
    pub imports: Vec<String>,
    /// Sources to build along.
    pub files: BTreeMap<String, String>,
}

/// How the fork server gets into a program.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Injection {
    #[default]
    None,
    Linked,
    Server(Arc<Server>),
}

/// A runtime that is loaded once, and then forked for the runs of any number of programs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Server {
    /// What takes the place of the entry or class in `run`.
    pub args: Vec<String>,
    /// The steps that make its driver, in the folder `{driver}`.
    pub build: Vec<Vec<String>>,
    /// Whether the runtime has threads of its own, which each fork has to start again.
    pub has_threads: bool,
    /// A program that has one of these could tell that it was forked.
    pub cold_words: Vec<String>,
    /// Groups of modules. A program that imports one gets a server that has loaded its group.
    pub preload: Vec<Vec<String>>,
    /// A line of a prelude that may run before the fork. Its first group is a module to preload.
    pub prelude_line: Option<Pattern>,
    /// A program that prints the sum of two numbers, and then a random number on each line.
    pub self_test: String,
}

/// A compiler that is loaded once, and then forked for each build.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BuildServer {
    pub command: Vec<String>,
    /// The first of the words of `build` that it is sent.
    pub from: String,
    /// How many builds make it worth loading.
    pub pays_after: usize,
}

/// Advice that is given when all of its conditions hold.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hint {
    pub messages: Option<Pattern>,
    pub source: Option<Pattern>,
    /// What the source must not match.
    pub unless: Option<Pattern>,
    #[serde(default)]
    pub silent: bool,
    /// Whether the run must have a working folder, or must have none.
    pub files: Option<bool>,
    pub cause: Option<Cause>,
    pub say: String,
}

/// A regular expression.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Regex::new(&text).map(Self)
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

/// Whether there is a pattern and `text` matches it.
pub(super) fn matches(pattern: &Option<Pattern>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|regex| regex.is_match(text))
}

/// The one of `extensions` that `path` has, in any letter case.
pub(super) fn listed<'a>(extensions: &'a [String], path: &Path) -> Option<&'a str> {
    let extension = path.extension()?;
    let exact = extensions.iter().find(|known| extension == known.as_str());
    let folded = || {
        let lower = extension.to_ascii_lowercase();
        extensions.iter().find(|known| lower == known.as_str())
    };
    exact.or_else(folded).map(String::as_str)
}

impl Language {
    /// Whether its build has the placeholder called `name`.
    pub fn builds_with(&self, name: &str) -> bool {
        let placeholder = format!("{{{name}}}");
        self.build
            .iter()
            .flatten()
            .any(|word| word.contains(&placeholder))
    }

    /// Whether a file of this name is compiled or run as part of its programs.
    pub fn compiles(&self, path: &Path) -> bool {
        listed(&self.extensions, path)
            .or(listed(&self.also_compiles, path))
            .is_some()
    }

    /// Whether a file of this name is source or a header, and not data.
    pub(super) fn is_code(&self, path: &Path) -> bool {
        self.compiles(path) || listed(&self.companions, path).is_some()
    }

    /// Whether a file of this name describes a project to a build tool, as a Makefile does.
    pub(super) fn is_build_file(&self, path: &Path) -> bool {
        matches(
            &self.build_files,
            &path.file_name().unwrap_or_default().to_string_lossy(),
        )
    }

    /// What the sample program is given, and what it must then print.
    pub(crate) const SAMPLE_INPUT: &str = "19 23\n";
    pub(crate) const SAMPLE_ANSWER: &str = "42\n";

    /// A correct program that reads two numbers and prints their sum.
    pub fn sample(&self) -> Option<Source> {
        self.program_of(self.sample.as_deref()?)
    }

    /// A program whose crash gets its line only if the language's sanitizer works.
    pub fn faulty_sample(&self) -> Option<Source> {
        self.program_of(self.sanitizer.as_ref()?.sample.as_deref()?)
    }

    pub(super) fn program_of(&self, code: &str) -> Option<Source> {
        let mut source = Source::single(&format!("sample.{}", self.extensions.first()?), code);
        source.language = Some(self.id.clone());
        Some(source)
    }

    /// This language as its sanitizer builds and runs it, if it has one.
    pub(super) fn sanitized(&self) -> Option<Self> {
        let sanitizer = self.sanitizer.clone()?;
        let mut language = self.clone();
        language.fingerprint.push_str(" sanitized");
        language.env.extend(sanitizer.env);
        (language.build, language.shared) = (sanitizer.build, sanitizer.shared);
        language.warm_start = Injection::None;
        Some(language)
    }

    /// The runtime that its programs are forked from, if there is one.
    pub(super) fn server(&self) -> Option<&Server> {
        match &self.warm_start {
            Injection::Server(server) => Some(server),
            Injection::None | Injection::Linked => None,
        }
    }

    /// Whether its programs become executables.
    pub(super) fn is_native(&self) -> bool {
        self.run.first().is_some_and(|word| word == "{binary}")
    }

    pub(crate) fn allowance(&self) -> u64 {
        u64::from(self.allowance_mib) * MIB
    }

    pub(crate) fn broken(&self, reason: impl ToString) -> BuildError {
        BuildError::Toolchain {
            language: self.name.clone(),
            reason: reason.to_string(),
        }
    }
}
