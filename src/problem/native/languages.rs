//! Reads `languages`, the tables `[language.ID]` and the folder `include/`.

use super::loader::Loader;
use super::manifest::{LanguageTable, Manifest};
use crate::language::{BuildError, BuildPlan, Catalog, Language};
use crate::model::{BuildSettings, NamedFile, Source};
use crate::problem::markers::INCLUDE;
use crate::problem::place::is_plain_name;
use crate::problem::{Admission, Problem, ProblemError, TestKind};

/// The folder in `include/` whose files every language gets.
const DEFAULT: &str = "default";

impl Loader<'_> {
    pub(super) fn set_languages(
        &self,
        manifest: &Manifest,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let has_harness = problem
            .tests
            .iter()
            .any(|it| it.kind() != TestKind::Program);
        let rules = &mut problem.admission;
        let include = self.top.get(INCLUDE).filter(|it| it.is_folder());
        if manifest.languages.is_none() && manifest.language.is_empty() && include.is_none() {
            return Ok(());
        }
        let catalog = self.catalog()?;
        if include.is_some() {
            self.add_included(catalog, rules)?;
        }
        if let Some(ids) = &manifest.languages {
            let mut allowed = Vec::new();
            for (number, id) in ids.iter().enumerate() {
                let found = self.dialects(&format!("languages.{number}"), id)?;
                allowed.extend(found.iter().map(|it| it.id.clone()));
            }
            if allowed.is_empty() {
                return Err(self.text.mistake("languages", "this allows no language"));
            }
            rules.languages = Some(allowed);
        }
        for (id, table) in &manifest.language {
            let key = format!("language.{id}");
            let found = self.dialects(&key, id)?;
            if (rules.languages.iter()).any(|allowed| !allowed.contains(&found[0].id)) {
                return Err(self
                    .text
                    .mistake(&key, "this language is not among `languages`"));
            }
            if table.file.is_some()
                && table.entry.is_none()
                && table.prelude.is_none()
                && !has_harness
            {
                return Err(self.text.mistake(
                    &format!("{key}.file"),
                    "`file` needs an `entry` that uses it",
                ));
            }
            let settings = self.settings(&key, table, found[0])?;
            self.require_entry(&key, &settings, found[0], catalog, rules)?;
            // A dialect's own table wins over that of its language.
            for dialect in &found[1..] {
                rules
                    .builds
                    .entry(dialect.id.clone())
                    .or_insert(settings.clone());
            }
            rules.builds.insert(found[0].id.clone(), settings);
        }
        // A submission in another language would get round the driver.
        let driven = rules.builds.iter().filter(|(_, it)| it.entry.is_some());
        let driven = Vec::from_iter(driven.map(|(id, _)| id.clone()));
        if rules.languages.is_none() && !driven.is_empty() {
            rules.languages = Some(driven);
        }
        Ok(())
    }

    /// Gives each language the files of its own folder, and those of `default/` that it lacks.
    fn add_included(&self, catalog: &Catalog, rules: &mut Admission) -> Result<(), ProblemError> {
        let default = self.top.get(&format!("{INCLUDE}/{DEFAULT}"));
        let default = default.map_or(Ok(Vec::new()), |it| it.files())?;
        for folder in self.top.children_of(INCLUDE)? {
            if !folder.is_folder() {
                return Err(folder.invalid(
                    "put it in include/default/, or in a folder named after its language",
                ));
            }
            if folder.name() == DEFAULT {
                continue;
            }
            let found = catalog
                .dialects(folder.name())
                .map_err(|it| folder.invalid(it.to_string()))?;
            let mut files = folder.files()?;
            let is_new = |file: &&NamedFile| files.iter().all(|own| own.path != file.path);
            files.extend(Vec::from_iter(default.iter().filter(is_new).cloned()));
            for dialect in &found[1..] {
                rules
                    .included
                    .entry(dialect.id.clone())
                    .or_insert(files.clone());
            }
            rules.included.insert(found[0].id.clone(), files);
        }
        rules.included.insert(DEFAULT.into(), default);
        Ok(())
    }

    fn settings(
        &self,
        key: &str,
        table: &LanguageTable,
        language: &Language,
    ) -> Result<BuildSettings, ProblemError> {
        let mistake =
            |name: &str, message: String| self.text.mistake(&format!("{key}.{name}"), message);
        for (name, is_given, placeholder) in [
            ("flags", !table.flags.is_empty(), "flags"),
            ("jars", !table.jars.is_empty(), "classpath"),
            ("prelude", table.prelude.is_some(), "python_check"),
        ] {
            if is_given && !language.builds_with(placeholder) {
                return Err(mistake(
                    name,
                    format!("`{name}` does not apply to {}", language.name),
                ));
            }
        }
        if table.flags.iter().any(|flag| flag.contains('\0')) {
            return Err(mistake(
                "flags",
                "a flag cannot hold the character U+0000".into(),
            ));
        }
        if let Some(file) = &table.file
            && (!is_plain_name(file) || !language.compiles(file.as_ref()))
        {
            return Err(mistake(
                "file",
                format!(
                    "this must be the name of a {} file, with no folder",
                    language.name
                ),
            ));
        }
        let mut jars = Vec::new();
        for (number, path) in table.jars.iter().enumerate() {
            let jar = self.top.get(path).filter(|it| !it.is_folder());
            let absent = || {
                mistake(
                    &format!("jars.{number}"),
                    "there is no such file inside the problem's folder".into(),
                )
            };
            jars.extend(jar.ok_or_else(absent)?.files()?);
        }
        Ok(BuildSettings {
            entry: table.entry.clone(),
            file: table.file.clone(),
            flags: table.flags.clone(),
            jars,
        })
    }

    /// Plans the driver with an empty submission, so that no student gets the blame for it.
    fn require_entry(
        &self,
        key: &str,
        settings: &BuildSettings,
        language: &Language,
        catalog: &Catalog,
        rules: &Admission,
    ) -> Result<(), ProblemError> {
        let (Some(entry), Ok(language)) = (&settings.entry, catalog.get(&language.id)) else {
            return Ok(());
        };
        let empty = Source::single(&format!("submission.{}", language.extensions[0]), "");
        let included = rules.included_for(Some(&language.id));
        match BuildPlan::with_driver(&empty, None, language, included, settings) {
            Ok(_) => Ok(()),
            Err(BuildError::Problem(_)) => {
                let message = format!(
                    "there is no file or class `{entry}` in include/{}/",
                    language.id
                );
                Err(self.text.mistake(&format!("{key}.entry"), message))
            }
            Err(error) => Err(self.text.mistake(&format!("{key}.file"), error.to_string())),
        }
    }
}
