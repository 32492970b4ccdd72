//! Plans a submission together with the problem's driver, which is then the program's entry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::detect::{read_units, several, with_companions, without_copies};
use super::unit::Unit;
use super::{BuildError, BuildPlan, Catalog, Language};
use crate::model::excerpt::listed;
use crate::model::{BuildSettings, NamedFile, Source};

impl Catalog {
    /// Whether `source` has code in `language` and in no other, whether or not that is a program.
    pub fn is_written_in(&self, source: &Source, language: &Language) -> bool {
        let is_foreign = |path: &Path| {
            !language.compiles(path) && self.by_extension(path).is_some_and(|it| !it.last_resort)
        };
        let mut paths = source.files.iter().map(|file| &*file.path);
        match &source.language {
            Some(stated) => self.get(stated).is_ok_and(|it| it.id == language.id),
            None => paths.clone().any(|it| language.is_code(it)) && !paths.any(is_foreign),
        }
    }
}

impl BuildPlan {
    /// The plan for `source` with the driver that `settings` names among the `included` files.
    /// `own_entry` is the file that the submission would start from, if it is a program itself.
    pub fn with_driver(
        source: &Source,
        own_entry: Option<&Path>,
        language: &Arc<Language>,
        included: &[NamedFile],
        settings: &BuildSettings,
    ) -> Result<Self, BuildError> {
        let read = |files: &[NamedFile]| {
            let sources = files.iter().filter(|file| language.compiles(&file.path));
            read_units(sources.map(|file| (file, language)).collect())
        };
        let mut units = read(included)?;
        let name = settings.entry.as_deref().unwrap_or_default();
        let entry = units.iter().position(|unit| unit.answers_to(name));
        let entry = entry.ok_or_else(|| {
            BuildError::Problem(format!("The problem includes no file or class `{name}`."))
        })?;
        units[..=entry].rotate_right(1);

        let mut files = own_files(source, own_entry, language, settings.file.as_deref());
        let is_replaced = |file: &mut NamedFile| included.iter().any(|it| it.path == file.path);
        let replaced = Vec::from_iter(files.extract_if(.., is_replaced).map(|it| it.path));
        if !files.iter().any(|file| language.is_code(&file.path)) {
            let name = replaced
                .first()
                .map_or("It".into(), |it| it.display().to_string());
            let reason = format!(
                "{name} has the name of one of the problem's own files, which replaces it. Rename it."
            );
            return Err(BuildError::Unidentified(reason));
        }
        let mut own = read(&files)?;
        let is_named = |unit: &Unit| unit.file.path.to_str() == settings.file.as_deref();
        if own.iter().any(|unit| !unit.is_unit_test()) {
            own.retain(|unit| !unit.is_unit_test() || is_named(unit));
        }
        let first_own = units.len();
        units.extend(own);
        mark_imported(&mut units);
        if let Some(name) = settings.file.as_deref().filter(|_| language.main.is_none()) {
            let own = &mut units[first_own..];
            let Some(module) = own.iter().position(is_named) else {
                let names = listed(own.iter().map(|it| it.file.path.display()));
                return Err(BuildError::Unidentified(format!(
                    "There is no {name}, only {names}. Rename the right one."
                )));
            };
            own[module].imported = true;
        }
        let own = choose(units.split_off(first_own), language)?;
        units.extend(own);

        // A script that no import names may still be loaded by other means.
        let is_kept = |file: &&NamedFile| language.main.is_none() && language.compiles(&file.path);
        let scripts = Vec::from_iter(files.iter().filter(is_kept).cloned());
        files.extend_from_slice(included);
        let mut planned = with_companions(&Source::new("", files), &units)?;
        for file in included.iter().chain(&scripts) {
            if let Err(place) = planned.binary_search_by(|it| it.path.cmp(&file.path)) {
                planned.insert(place, file.clone());
            }
        }
        let mut plan = Self::new(planned, units, settings.entry.clone());
        plan.has_driver = true;
        Ok(plan)
    }
}

/// The submission's files, with its code beside the driver's and a lone source file called `name`.
fn own_files(
    source: &Source,
    entry: Option<&Path>,
    language: &Language,
    name: Option<&str>,
) -> Vec<NamedFile> {
    let mut files = source.files.clone();
    // Its language may be known from its first line, or from a name like `add.c.txt`.
    let unmarked = files
        .iter_mut()
        .find(|it| Some(&*it.path) == entry && !language.compiles(&it.path));
    if let Some(NamedFile { path, .. }) = unmarked {
        *path = path
            .with_extension("")
            .with_extension(&language.extensions[0]);
    }
    let marked = Source::new("", files);
    let mut files = without_copies(&marked).unwrap_or(marked).files;
    let code = Vec::from_iter(
        files
            .iter()
            .map(|it| &it.path)
            .filter(|it| language.is_code(it)),
    );
    let holds_all = |folder: &&Path| code.iter().all(|path| path.starts_with(folder));
    let top = code
        .first()
        .and_then(|it| it.ancestors().skip(1).find(holds_all))
        .map(Path::to_owned);
    for NamedFile { path, .. } in &mut files {
        *path = top
            .as_ref()
            .and_then(|top| path.strip_prefix(top).ok())
            .unwrap_or(path)
            .to_owned();
    }
    let mut sources = Vec::from_iter(files.iter_mut().filter(|it| language.compiles(&it.path)));
    // A name in another letter case leaves no doubt which file is meant.
    let is_named =
        |path: &Path| name.is_some_and(|name| path.as_os_str().eq_ignore_ascii_case(name));
    if sources.iter().any(|it| is_named(&it.path)) {
        sources.retain(|it| is_named(&it.path));
    }
    // Of several scripts, the one that would be started holds or imports the work.
    if sources.len() > 1
        && language.main.is_none()
        && !sources.iter().any(|it| it.path.to_str() == name)
    {
        sources.retain(|it| entry.is_some_and(|entry| entry.ends_with(&it.path)));
    }
    if let ([only], Some(name)) = (&mut sources[..], name) {
        only.path = PathBuf::from(name);
    }
    files
}

fn mark_imported(units: &mut [Unit]) {
    let imports: Vec<HashSet<String>> = units.iter().map(Unit::imports).collect();
    for (index, unit) in units.iter_mut().enumerate() {
        let stem = unit.stem();
        let mut importers = imports.iter().enumerate().filter(|it| it.0 != index);
        unit.imported = importers.any(|(_, names)| names.contains(&stem));
    }
}

/// Those of the submission's units that are built with the driver.
fn choose(mut units: Vec<Unit>, language: &Language) -> Result<Vec<Unit>, BuildError> {
    if language.main.is_none() {
        // A mistake in a script that nothing imports must not fail the build.
        units.retain(|unit| unit.imported);
        return Ok(units);
    }
    let is_program = |unit: &Unit| !unit.imported && unit.can_start();
    let programs = units.iter().filter(|it| is_program(it)).count();
    // One file with a `main` may hold the work too. Several are versions, or try the others out.
    let allowed = usize::from(language.second_main.is_some());
    if programs > allowed && programs < units.len() && !language.java_classes {
        units.retain(|unit| !is_program(unit));
    } else if programs > 1 && !language.java_classes {
        return Err(several(units.iter().map(|unit| &unit.file.path)));
    }
    for unit in &mut units {
        unit.has_second_main = unit.can_start();
    }
    Ok(units)
}
