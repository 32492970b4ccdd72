//! Loads a problem that has a `problem.toml`.

mod checker;
mod groups;
mod manifest;
mod mistake;

use self::manifest::{Manifest, ProgramTable};
use self::mistake::ManifestText;
use super::place::{Place, is_plain_name};
use super::{Io, Problem, ProblemError, Validator, filing, plain};
use crate::model::Source;

pub(super) const MANIFEST: &str = "problem.toml";
const FORMAT: u32 = 1;

/// The JSON Schema of `problem.toml`.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Manifest)
}

/// Fills `problem` from the folder `top`, with the further examples in `reference`.
pub(super) fn load(
    top: &Place,
    reference: Option<&Place>,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let file = top.require(MANIFEST)?;
    let text = ManifestText {
        path: file.shown().display().to_string(),
        text: file.text()?,
    };
    let manifest: Manifest = toml::from_str(&text.text)
        .map_err(|error| text.mistake_at(error.span(), error.message()))?;
    if manifest.format.is_some_and(|format| format != FORMAT) {
        return Err(text.mistake("format", format!("this pourjudge reads format {FORMAT}")));
    }
    plain::add_statement_and_examples(top, problem)?;
    if let Some(folder) = reference {
        filing::add_examples(folder, problem)?;
    }
    let loader = Loader { top, text };
    loader.add_tests(&manifest, problem)?;
    loader.apply(manifest, problem)
}

struct Loader<'a> {
    top: &'a Place,
    text: ManifestText,
}

impl Loader<'_> {
    fn apply(&self, manifest: Manifest, problem: &mut Problem) -> Result<(), ProblemError> {
        problem.title = manifest.title;
        let (given, limits) = (manifest.limits.unwrap_or_default(), &mut problem.limits);
        limits.time_ms = given.time.map_or(limits.time_ms, |time| time.0);
        limits.memory_bytes = given.memory.map_or(limits.memory_bytes, |size| size.0);
        limits.output_bytes = given.output.map_or(limits.output_bytes, |size| size.0);
        let tools = &mut problem.tool_limits;
        tools.time_ms = given.checker_time.map_or(tools.time_ms, |time| time.0);

        let files = manifest.files.unwrap_or_default();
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
        problem.solution = source("solution", manifest.solution)?;
        problem.generator = source("generator", manifest.generator)?;
        problem.interactor = self.validator("interactor.program", manifest.interactor)?;
        problem.input_validators =
            Vec::from_iter(self.validator("validator.program", manifest.validator)?);

        self.set_checker(manifest.jugs, manifest.checker, problem)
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

    fn source(&self, key: &str, path: &str) -> Result<Source, ProblemError> {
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
