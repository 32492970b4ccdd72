//! Which programs a problem takes, and what it adds to them.

use std::collections::BTreeMap;

use crate::archive::extension;
use crate::language::{ANSWERS, BuildError, BuildPlan, Catalog};
use crate::model::{BuildSettings, Cause, NamedFile, Ruling, Source};

/// What a submission may be, and the files that are added to it.
#[derive(Clone, Debug, Default)]
pub struct Admission {
    /// The ids of the languages allowed; none allows all.
    pub languages: Option<Vec<String>>,
    /// The language to use in place of another, by id, if it is installed and none is stated.
    pub preferred: BTreeMap<String, String>,
    /// The most bytes of source.
    pub source_bytes: Option<u64>,
    /// Files to add, by language id, or under `default` for the other languages.
    pub included: BTreeMap<String, Vec<NamedFile>>,
    /// How submissions are built, by language id.
    pub builds: BTreeMap<String, BuildSettings>,
    /// Whether a submission may be the answers themselves, each in a file named after its test.
    pub takes_answers: bool,
}

impl Admission {
    /// Whether [`admit`](Self::admit) takes every program as it is.
    pub fn is_open(&self) -> bool {
        self.languages.is_none()
            && self.source_bytes.is_none()
            && self.included.is_empty()
            && self.builds.is_empty()
            && !self.takes_answers
    }

    /// The files that are added to a submission in `language`.
    pub(crate) fn included_for(&self, language: Option<&str>) -> &[NamedFile] {
        let included =
            language.and_then(|id| self.included.get(id).or(self.included.get("default")));
        included.map_or(&[], Vec::as_slice)
    }

    /// The program in `source`: its own, or that of the driver for its language. With a driver it
    /// need not be a program on its own.
    pub(crate) fn plan(&self, catalog: &Catalog, source: &Source) -> Result<BuildPlan, BuildError> {
        let source = &*catalog.with_notebooks_as_scripts(source)?;
        let own = catalog.plan(source);
        // Answers often come with the program that found them.
        let is_answer = |file: &NamedFile| {
            ["ans", "out"].contains(&&*extension(&file.path)) && !file.path.ends_with("a.out")
        };
        let is_source = |file: &NamedFile| catalog.is_source(&file.path);
        if self.takes_answers
            && (source.language.is_none() && source.files.iter().any(is_answer)
                || own.is_err() && !source.files.iter().any(is_source))
        {
            return catalog.plan(&Source {
                language: Some(ANSWERS.into()),
                ..source.clone()
            });
        }
        let mut drivers = catalog.languages().filter_map(|language| {
            let settings = self
                .builds
                .get(&language.id)
                .filter(|it| it.entry.is_some())?;
            Some((catalog.get(&language.id).ok()?, settings))
        });
        let Some((language, settings)) = drivers.find(|(language, _)| match &own {
            Ok(own) => own.language.as_ref() == Some(&language.id),
            Err(_) => catalog.is_written_in(source, language),
        }) else {
            return own;
        };
        let own_entry = own.as_ref().ok().map(|it| &*it.entry);
        let included = self.included_for(Some(&language.id));
        BuildPlan::with_driver(source, own_entry, language, included, settings)
    }

    /// The program to build for a submission in `language`, or the reason to turn it down.
    pub fn admit(&self, source: &Source, language: Option<&str>) -> Result<Source, Ruling> {
        if let Some(allowed) = &self.languages
            && language != Some(ANSWERS)
            && !allowed.iter().any(|id| Some(id.as_str()) == language)
        {
            let message = format!("This problem takes only: {}.", allowed.join(", "));
            return Err(Ruling::failed(Cause::Compile, message));
        }
        if let (Some(limit), Some(_)) = (self.source_bytes, language) {
            let sizes = source.files.iter().map(|file| Ok(file.data.read()?.len()));
            let size = sizes
                .sum::<std::io::Result<usize>>()
                .map_err(|error| Ruling::failed(Cause::Host, error.to_string()))?;
            if size as u64 > limit {
                let message = format!("The source has {size} bytes; this problem allows {limit}.");
                return Err(Ruling::failed(Cause::Compile, message));
            }
        }
        let mut program = source.clone();
        for file in self.included_for(language) {
            program.files.retain(|own| own.path != file.path);
            program.files.push(file.clone());
        }
        program.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(program)
    }
}
