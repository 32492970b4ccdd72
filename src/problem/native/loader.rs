//! Turns the keys of `problem.toml` into limits, files and programs.

use std::cell::OnceCell;

use super::manifest::{MAX_PROCESSES, Manifest, ProgramTable};
use crate::language::{Catalog, Language};
use crate::model::Source;
use crate::problem::markers::FILES;
use crate::problem::mistake::TomlText;
use crate::problem::place::{Place, is_plain_name};
use crate::problem::{Io, Problem, ProblemError, Validator};

pub(super) struct Loader<'a> {
    pub top: &'a Place,
    pub text: TomlText,
    /// The languages, which only some problems need.
    pub catalog: OnceCell<Catalog>,
}

impl Loader<'_> {
    /// Applies the limits, the files and the programs.
    pub fn apply(
        &self,
        manifest: &mut Manifest,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        problem.title = manifest.title.take();
        problem.exit_code = manifest.exit_code.unwrap_or_default();
        if let Some(folder) = self.top.get(FILES).filter(Place::is_folder) {
            problem.files = folder.files()?;
        }
        let (given, limits) = (
            manifest.limits.take().unwrap_or_default(),
            &mut problem.limits,
        );
        limits.time_ms = given.time.map_or(limits.time_ms, |time| time.0);
        limits.memory_bytes = given.memory.map_or(limits.memory_bytes, |size| size.0);
        limits.output_bytes = given.output.map_or(limits.output_bytes, |size| size.0);
        limits.processes = given.processes.unwrap_or(limits.processes);
        if !(1..=MAX_PROCESSES).contains(&limits.processes) {
            let message = format!("this must be a number from 1 to {MAX_PROCESSES}");
            return Err(self.text.mistake("limits.processes", message));
        }
        let tools = &mut problem.tool_limits;
        tools.time_ms = given.checker_time.map_or(tools.time_ms, |time| time.0);

        let files = manifest.files.take().unwrap_or_default();
        let interactive = manifest.interactor.is_some();
        if files.input.is_some() && files.input == files.output {
            return Err(self
                .text
                .mistake("files.output", "this is the input's name too"));
        }
        problem.io = Io {
            input_file: self.file_name("files.input", files.input, interactive)?,
            output_file: self.file_name("files.output", files.output, interactive)?,
            may_write_files: files.scratch.unwrap_or(false),
            binary: files.binary.unwrap_or(false),
        };

        let source = |key, path: Option<String>| path.map(|it| self.source(key, &it)).transpose();
        problem.solution = source("solution", manifest.solution.take())?;
        problem.generator = source("generator", manifest.generator.take())?;
        problem.interactor = self.validator("interactor.program", manifest.interactor.take())?;
        problem.input_validators =
            Vec::from_iter(self.validator("validator.program", manifest.validator.take())?);
        Ok(())
    }

    pub fn catalog(&self) -> Result<&Catalog, ProblemError> {
        if let Some(catalog) = self.catalog.get() {
            return Ok(catalog);
        }
        let catalog = Catalog::load().map_err(|error| self.top.invalid(error.to_string()))?;
        Ok(self.catalog.get_or_init(|| catalog))
    }

    /// The language `id`, which stands at `key`, and then its dialects.
    pub fn dialects(&self, key: &str, id: &str) -> Result<Vec<&Language>, ProblemError> {
        (self.catalog()?.dialects(id)).map_err(|it| self.text.mistake(key, it.to_string()))
    }

    fn file_name(
        &self,
        key: &str,
        name: Option<String>,
        interactive: bool,
    ) -> Result<Option<String>, ProblemError> {
        let message = match &name {
            Some(_) if interactive => "an interactive problem uses the standard streams",
            Some(name) if !is_plain_name(name) => "this must be a file's name, with no folder",
            _ => return Ok(name),
        };
        Err(self.text.mistake(key, message))
    }

    fn validator(
        &self,
        key: &str,
        table: Option<ProgramTable>,
    ) -> Result<Option<Validator>, ProblemError> {
        let validator = |table: ProgramTable| {
            Ok(Validator {
                source: self.source(key, &table.program)?,
                protocol: table.protocol,
            })
        };
        table.map(validator).transpose()
    }

    pub fn source(&self, key: &str, path: &str) -> Result<Source, ProblemError> {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        match (self.top.get(path), self.top.get(folder)) {
            (Some(place), Some(folder)) if !place.name().is_empty() => {
                place.program_with_headers(&folder)
            }
            _ => Err(self
                .text
                .mistake(key, "there is no such file inside the problem's folder")),
        }
    }
}
