//! Decides which of a submission's files make the program, and in which language.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::definition::listed;
use super::executable::Format;
use super::unit::{Unit, is_called};
use super::{BuildError, BuildPlan, Catalog, Language, notebook};
use crate::archive::text::decode_lines;
use crate::archive::{extension, unwrapped};
use crate::model::{MIB, NamedFile, Source, excerpt};

/// The most source text in one submission.
const MAX_SOURCE_BYTES: u64 = 16 * MIB;

impl Catalog {
    /// Whether `file` is a program on its own.
    pub fn is_program(&self, file: &NamedFile) -> bool {
        self.detect(&Source::new("", vec![file.clone()])).is_ok()
    }

    /// Finds the program among the files of `source`, without any toolchain. Several programs are
    /// an error, unless they are copies: students often hand in a zip beside its unpacked files.
    pub fn plan(&self, source: &Source) -> Result<BuildPlan, BuildError> {
        let source = &*self.with_notebooks_as_scripts(source)?;
        self.detect(source).or_else(|error| {
            without_copies(source)
                .and_then(|it| self.detect(&it).ok())
                .ok_or(error)
        })
    }

    /// `source` with its notebooks as scripts, unless its program is in another language.
    pub fn with_notebooks_as_scripts<'a>(
        &self,
        source: &'a Source,
    ) -> Result<Cow<'a, Source>, BuildError> {
        let is_notebook = |file: &NamedFile| extension(&file.path) == "ipynb";
        if !source.files.iter().any(is_notebook) {
            return Ok(Cow::Borrowed(source));
        }
        let (notebooks, files): (Vec<_>, Vec<_>) =
            source.files.iter().cloned().partition(is_notebook);
        let mut rest = Source {
            files,
            ..source.clone()
        };
        // A script of the same name was exported from the notebook.
        let is_new = |it: &&NamedFile| {
            rest.files
                .iter()
                .all(|file| file.path != it.path.with_extension("py"))
        };
        let scripts = notebooks.iter().filter(is_new).map(notebook::script);
        let scripts = match (self.detect(&rest), scripts.collect::<Result<Vec<_>, _>>()) {
            (Ok(other), Ok(scripts)) if extension(&other.entry) == "py" => scripts,
            (Ok(_), _) => Vec::new(),
            (Err(_), scripts) => scripts?,
        };
        rest.files.extend(scripts);
        rest.files.sort_by(|left, right| left.path.cmp(&right.path));
        rest.entry = rest.entry.map(|it| it.replace(".ipynb", ".py"));
        Ok(Cow::Owned(rest))
    }

    fn detect(&self, source: &Source) -> Result<BuildPlan, BuildError> {
        let stated = (source.language.as_ref().map(|id| self.get(id)).transpose())
            .map_err(|error| BuildError::Unidentified(format!("Cannot judge this: {error}.")))?;
        if let Some(language) = stated.filter(|it| it.internal) {
            return whole(source, language);
        }
        let mut sources = Vec::new();
        let mut scripts = Vec::new();
        let mut binaries = Vec::new();
        for file in &source.files {
            let start = file.data.head(256)?;
            if let Some(format) = Format::of(&start) {
                binaries.push((file, format));
            } else if let Some((language, plainly)) = self.language_of(file, &start, stated) {
                let list = if plainly { &mut sources } else { &mut scripts };
                list.push((file, language));
            } else if let (Some(language), [_]) = (stated, &source.files[..]) {
                scripts.push((file, language));
            }
        }
        // A binary or a script beside sources is only the product or the tool of a build.
        if !sources.is_empty() {
            choose_source(source, read_units(sources)?)
        } else if scripts.is_empty() {
            choose_binary(source, &binaries)
        } else if let Some((binary, _)) = binaries.first() {
            Err(several([&binary.path, &scripts[0].0.path]))
        } else {
            choose_source(source, read_units(scripts)?)
        }
    }

    /// The language of a file, and whether its extension plainly makes it a submission's source.
    fn language_of<'a>(
        &'a self,
        file: &NamedFile,
        start: &[u8],
        stated: Option<&'a Arc<Language>>,
    ) -> Option<(&'a Arc<Language>, bool)> {
        let path = &file.path;
        let fits = |language: &&Arc<Language>| listed(&language.extensions, path).is_some();
        if let Some(language) = stated {
            return language.compiles(path).then_some((language, true));
        }
        let asked = self.by_first_line(&decode_lines(start));
        if let Some(language) = asked.filter(fits).or_else(|| self.by_extension(path)) {
            return Some((language, !language.last_resort));
        }
        // Notepad saves `main.cpp` as `main.cpp.txt`.
        let is_text = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("txt"));
        let inner = is_text.then(|| self.by_extension(&path.with_extension("")));
        Some((asked.or(inner.flatten())?, false))
    }
}

/// `source` with only the outermost of the files that have one name and content; none if that is all.
pub(super) fn without_copies(source: &Source) -> Option<Source> {
    let (mut files, mut seen) = (source.files.clone(), HashSet::new());
    files.sort_by_key(|file| file.path.iter().count());
    files.retain(|file| {
        let name = file.path.file_name().map(ToOwned::to_owned);
        (file.data.hash()).map_or(true, |hash| seen.insert((name, hash)))
    });
    files.sort_by(|left, right| left.path.cmp(&right.path));
    (files.len() < source.files.len()).then(|| Source {
        files: unwrapped(files),
        ..source.clone()
    })
}

pub(super) fn read_units(
    files: Vec<(&NamedFile, &Arc<Language>)>,
) -> Result<Vec<Unit>, BuildError> {
    let mut budget = MAX_SOURCE_BYTES;
    let mut units = Vec::new();
    for (file, language) in files {
        let file = load(file, &mut budget)?;
        units.push(Unit {
            text: decode_lines(&file.data.read()?),
            language: Arc::clone(language),
            imported: false,
            has_second_main: false,
            file,
        });
    }
    Ok(units)
}

/// Reads a file into memory, so that what is hashed is what is built.
fn load(file: &NamedFile, budget: &mut u64) -> Result<NamedFile, BuildError> {
    let bytes = file.data.head(*budget + 1)?;
    *budget = budget.checked_sub(bytes.len() as u64).ok_or_else(|| {
        let limit = MAX_SOURCE_BYTES / MIB;
        BuildError::Unidentified(format!("The source is larger than {limit} MiB."))
    })?;
    Ok(NamedFile {
        path: file.path.clone(),
        data: bytes.into(),
    })
}

/// The plan for all the files of `source`, in an internal language.
fn whole(source: &Source, language: &Arc<Language>) -> Result<BuildPlan, BuildError> {
    let is_entry = |file: &&NamedFile| source.entry.as_ref().is_none_or(|it| file.path == **it);
    let entry = source.files.iter().find(is_entry);
    let entry = entry.ok_or_else(|| BuildError::Unidentified("There are no files.".into()))?;
    let units = read_units(vec![(entry, language)])?;
    Ok(BuildPlan::new(
        source.files.clone(),
        units,
        source.entry.clone(),
    ))
}

fn choose_binary(
    source: &Source,
    binaries: &[(&NamedFile, Format)],
) -> Result<BuildPlan, BuildError> {
    let native: Vec<&NamedFile> = (binaries.iter())
        .filter(|(_, format)| *format == Format::Native)
        .map(|(file, _)| *file)
        .filter(|file| {
            source
                .entry
                .as_ref()
                .is_none_or(|it| is_called(&file.path, it))
        })
        .collect();
    let reason = match (&native[..], binaries) {
        ([file], _) => {
            return Ok(BuildPlan::new(
                vec![(*file).clone()],
                Vec::new(),
                source.entry.clone(),
            ));
        }
        ([_, ..], _) => return Err(several(native.iter().map(|file| &file.path))),
        (_, [(file, Format::Foreign(what)), ..]) => {
            format!("{} is {what}. Hand in the source.", file.path.display())
        }
        _ if source.files.is_empty() => "There are no files.".to_owned(),
        _ => format!(
            "No program in a known language was found in {}.",
            names(source.files.iter().map(|file| &file.path))
        ),
    };
    Err(BuildError::Unidentified(reason))
}

fn choose_source(source: &Source, mut units: Vec<Unit>) -> Result<BuildPlan, BuildError> {
    if units.iter().any(|unit| !unit.is_unit_test()) {
        units.retain(|unit| !unit.is_unit_test());
    }
    let programs = if units.len() == 1 {
        vec![0]
    } else {
        find_programs(&mut units)
    };
    let entry = match &source.entry {
        Some(name) => (units.iter().position(|unit| unit.answers_to(name))).ok_or_else(|| {
            BuildError::Unidentified(format!("The program has no file or class `{name}`."))
        })?,
        None => pick_entry(&units, &programs)?,
    };

    let programs: HashSet<usize> = programs.into_iter().collect();
    let mut chosen = vec![units[entry].clone()];
    let language = Arc::clone(&chosen[0].language);
    for (index, unit) in (0..).zip(units).filter(|(index, _)| *index != entry) {
        let joins = language.compiles(&unit.file.path);
        if joins && (unit.imported || !programs.contains(&index)) {
            chosen.push(unit);
        } else if !joins && source.entry.is_none() {
            // It may be the real program, with its `main` misspelt.
            return Err(several([&chosen[0].file.path, &unit.file.path]));
        }
    }
    let entry = chosen[0].file.path.clone();
    if language.one_folder
        && chosen
            .iter()
            .any(|it| it.file.path.parent() != entry.parent())
    {
        let name = &language.name;
        let reason = format!("A {name} program in several folders cannot be built.");
        return Err(BuildError::Unidentified(reason));
    }
    let files = with_companions(source, &chosen)?;
    Ok(BuildPlan::new(files, chosen, source.entry.clone()))
}

/// Marks the units that others import, and returns those that could be started.
fn find_programs(units: &mut [Unit]) -> Vec<usize> {
    // For each name, the languages and files that import it; two files are enough to know.
    let mut importers: HashMap<(String, String), Vec<usize>> = HashMap::new();
    for (index, unit) in units.iter().enumerate() {
        // A script that tries the program out is not thereby the program.
        if unit.language.main.is_some() || !unit.is_named_like_a_test() {
            for name in unit.imports() {
                let list = importers
                    .entry((unit.language.id.clone(), name))
                    .or_default();
                list.extend((list.len() < 2).then_some(index));
            }
        }
    }
    let languages: HashSet<String> = units.iter().map(|it| it.language.id.clone()).collect();
    for (index, unit) in units.iter_mut().enumerate() {
        let related = |id: &&String| unit.language.main.is_some() || **id == unit.language.id;
        let imported = (languages.iter().filter(related))
            .filter_map(|id| importers.get(&(id.clone(), unit.stem())))
            .any(|list| list.iter().any(|importer| *importer != index));
        unit.imported = imported || unit.stem() == "__init__";
    }
    (0..units.len())
        .filter(|index| units[*index].can_start())
        .collect()
}

fn pick_entry(units: &[Unit], programs: &[usize]) -> Result<usize, BuildError> {
    let paths = |indices: &[usize]| -> Vec<&PathBuf> {
        indices
            .iter()
            .map(|index| &units[*index].file.path)
            .collect()
    };
    // A `main` file that uses all the others: they only try themselves out when started.
    let leads = |index: &usize| {
        let unit = &units[*index];
        let others = || {
            programs
                .iter()
                .filter(|it| *it != index)
                .map(|it| &units[*it])
        };
        let is_default = unit
            .language
            .default_entry
            .as_ref()
            .is_some_and(|it| unit.file.path == **it);
        is_default || (unit.stem().eq_ignore_ascii_case("main") && others().all(|it| it.imported))
    };
    let leaders: Vec<usize> = programs.iter().copied().filter(leads).collect();
    match (programs, &leaders[..]) {
        ([only], _) | (_, [only]) => Ok(*only),
        // The compiler will say that `main` is missing.
        ([], _) if units.iter().all(|it| it.language.main.is_some()) => Ok(0),
        ([], _) => Err(several(units.iter().map(|unit| &unit.file.path))),
        _ => Err(several(paths(programs))),
    }
}

/// The units' files, with the headers, the build files and any other file that the code names in quotes.
pub(super) fn with_companions(
    source: &Source,
    units: &[Unit],
) -> Result<Vec<NamedFile>, BuildError> {
    let mut files: BTreeMap<&Path, NamedFile> = (units
        .iter()
        .map(|unit| (&*unit.file.path, unit.file.clone())))
    .collect();
    let mut others: HashMap<String, Vec<&NamedFile>> = HashMap::new();
    let mut unread = Vec::new();
    for file in source
        .files
        .iter()
        .filter(|it| !files.contains_key(&*it.path))
    {
        if listed(&units[0].language.companions, &file.path).is_some() {
            unread.push(file);
        } else if let Some(name) = file.path.file_name() {
            others
                .entry(name.to_string_lossy().into())
                .or_default()
                .push(file);
        }
    }
    let mut named_in = |text: &str| -> Vec<&NamedFile> {
        let words = text.split(['"', '\'', '/']);
        words
            .filter_map(|word| others.remove(word))
            .flatten()
            .collect()
    };
    unread.extend(units.iter().flat_map(|unit| named_in(&unit.text)));
    let mut budget = MAX_SOURCE_BYTES;
    while let Some(file) = unread.pop() {
        let loaded = load(file, &mut budget)?;
        unread.extend(named_in(&decode_lines(&loaded.data.read()?)));
        files.insert(&file.path, loaded);
    }
    for file in source
        .files
        .iter()
        .filter(|it| units[0].language.is_build_file(&it.path))
    {
        files.insert(&file.path, load(file, &mut budget)?);
    }
    Ok(files.into_values().collect())
}

pub(super) fn several<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BuildError {
    let names = names(paths);
    BuildError::Unidentified(format!("There are several programs: {names}. Keep one."))
}

fn names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    excerpt::listed(paths.into_iter().map(|path| path.display()))
}
