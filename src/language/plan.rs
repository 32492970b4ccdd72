//! What a submission is, as decided once before it is built.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::definition::matches;
use super::unit::Unit;
use super::{Language, Profile};
use crate::model::{BuildSettings, NamedFile};

/// The one program among a submission's files, and how to build it.
#[derive(Clone, Debug)]
pub struct BuildPlan {
    /// The id of its language; none for an executable.
    pub language: Option<String>,
    /// The file that it starts from.
    pub entry: PathBuf,
    /// The file or class that the submission says to start from, if it says.
    pub stated_entry: Option<String>,
    /// The files that it is made of, those that the problem includes among them, sorted by path.
    pub files: Vec<NamedFile>,
    /// Whether it starts from a driver of the problem's.
    pub has_driver: bool,
    /// The problem's flags for the compiler.
    pub flags: Vec<String>,
    /// The problem's Java libraries.
    pub jars: Vec<NamedFile>,
    /// What it is built for.
    pub profile: Profile,
    /// Whether its build is kept only for a short while, and adds nothing to the cache.
    pub is_transient: bool,
    /// Its source files, the entry first.
    pub(super) units: Vec<Unit>,
    /// Those of `files` that were handed in, each with the name that it had then.
    pub(super) submitted: BTreeMap<PathBuf, PathBuf>,
}

impl BuildPlan {
    /// A plain build of `files`, from the first of `units` or, with none, of the one executable.
    pub(super) fn new(
        files: Vec<NamedFile>,
        units: Vec<Unit>,
        stated_entry: Option<String>,
    ) -> Self {
        let first = units.first();
        Self {
            language: first.map(|it| it.language.id.clone()),
            entry: first.map_or(&files[0], |it| &it.file).path.clone(),
            stated_entry,
            files,
            has_driver: false,
            flags: Vec::new(),
            jars: Vec::new(),
            profile: Profile::Plain,
            is_transient: false,
            units,
            submitted: BTreeMap::new(),
        }
    }

    /// Builds it as the problem says, with the files that it has `included`.
    pub fn apply(&mut self, settings: &BuildSettings, included: &[NamedFile]) {
        let language = self.units.first().map(|it| &it.language);
        let header_flag = language.and_then(|it| it.header_flag.clone());
        self.flags
            .extend(header_flag.filter(|_| !included.is_empty()));
        self.flags.extend_from_slice(&settings.flags);
        self.jars.clone_from(&settings.jars);
    }

    /// Notes which of its files are `submitted` ones, and not `included` by the problem.
    pub fn mark_submitted(&mut self, submitted: &[NamedFile], included: &[NamedFile]) {
        let included = HashSet::<&PathBuf>::from_iter(included.iter().map(|it| &it.path));
        let names = HashSet::<&PathBuf>::from_iter(submitted.iter().map(|it| &it.path));
        // A driver moves the files beside itself, and may rename one.
        let by_content = LazyCell::new(|| {
            let hashed = submitted
                .iter()
                .filter_map(|it| Some((it.data.hash().ok()?, &it.path)));
            HashMap::<_, _>::from_iter(hashed)
        });
        for file in self.files.iter().filter(|it| !included.contains(&it.path)) {
            let original = || by_content.get(&file.data.hash().ok()?).copied();
            let name = names.get(&file.path).copied().or_else(original);
            let name = name.unwrap_or(&file.path).clone();
            self.submitted.insert(file.path.clone(), name);
        }
    }

    /// Whether a failure can be explained by a build with [`Profile::Sanitized`].
    pub fn has_sanitizer(&self) -> bool {
        (self.units.first()).is_some_and(|it| it.language.sanitizer.is_some())
    }

    /// Whether its runtime is told how much stack to use, and so reports a recursion that passes that.
    pub fn checks_its_stack(&self) -> bool {
        let mut words = self
            .units
            .first()
            .into_iter()
            .flat_map(|it| &it.language.run);
        words.any(|it| it.contains("{stack_kib}"))
    }

    /// Those of `files` that are data for a run of this program, and not part of its code.
    pub fn data_among<'a>(&self, files: &'a [NamedFile]) -> impl Iterator<Item = &'a NamedFile> {
        let language = self.units.first().map(|it| &it.language);
        files.iter().filter(move |file| {
            let is_unit = self.units.iter().any(|unit| unit.file.path == file.path);
            language
                .filter(|it| !it.internal)
                .is_some_and(|it| match is_unit {
                    true => it.sources_in_folder && file.path != self.entry,
                    false => !it.is_code(&file.path) && !it.is_build_file(&file.path),
                })
        })
    }

    /// Whether its language has no `main`, so that any file could be started.
    pub fn is_script(&self) -> bool {
        self.units
            .first()
            .is_some_and(|it| it.language.main.is_none())
    }

    /// Whether `dialect` has all that its source asks for.
    pub fn suits(&self, dialect: &Language) -> bool {
        !self
            .units
            .iter()
            .any(|unit| matches(&dialect.lacks, &unit.text))
    }

    /// Builds the same files in another dialect of their language, such as PyPy for Python.
    pub fn set_language(&mut self, language: &Arc<Language>) {
        self.language = Some(language.id.clone());
        for unit in &mut self.units {
            unit.language = Arc::clone(language);
        }
    }
}
