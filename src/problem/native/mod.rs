//! Loads a problem that has a `problem.toml`.

mod apply;
mod checker;
mod groups;
mod harness;
mod inline;
mod languages;
mod loader;
mod manifest;
mod test_methods;
mod unit_tests;

use std::cell::OnceCell;

use self::apply::apply;
pub(crate) use self::inline::{InlineProblem, inline};
use self::loader::Loader;
use self::manifest::Manifest;
use super::markers::MANIFEST;
use super::mistake::TomlText;
use super::place::Place;
use super::{Problem, ProblemError};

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
    let (manifest, text) = TomlText::read(&top.require(MANIFEST)?)?;
    let catalog = OnceCell::new();
    apply(&Loader { top, text, catalog }, manifest, reference, problem)
}
