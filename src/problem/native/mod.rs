//! Loads a problem that has a `problem.toml`.

mod checker;
mod groups;
mod harness;
mod languages;
mod loader;
mod manifest;
mod test_methods;
mod unit_tests;

use std::cell::OnceCell;

use self::loader::Loader;
use self::manifest::Manifest;
use super::markers::MANIFEST;
use super::mistake::TomlText;
use super::place::Place;
use super::{Problem, ProblemError, plain, solutions};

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
    let (mut manifest, text) = TomlText::read::<Manifest>(&top.require(MANIFEST)?)?;
    if manifest.format.is_some_and(|format| format != FORMAT) {
        return Err(text.mistake("format", format!("this pourjudge reads format {FORMAT}")));
    }
    plain::add_statement_and_examples(top, problem)?;
    if let Some(folder) = reference {
        solutions::add_examples(folder, problem)?;
    }
    let loader = Loader {
        top,
        text,
        catalog: OnceCell::new(),
    };
    let units = loader.unit_tests(manifest.unit_tests.as_ref())?;
    let inline = loader.add_tests(&manifest, units.tests, problem)?;
    loader.set_languages(&manifest, problem)?;
    let (jugs, checker) = (manifest.jugs.take(), manifest.checker.take());
    loader.apply(&mut manifest, problem)?;
    loader.set_checker(jugs, checker, problem)?;
    loader.set_harness(&manifest, &units.files, problem)?;
    loader.check_answers(&inline, problem)
}
