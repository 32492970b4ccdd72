//! The steps from the keys of `problem.toml` to a problem.

use super::loader::Loader;
use super::manifest::Manifest;
use crate::problem::place::Place;
use crate::problem::{Problem, ProblemError, plain, solutions};

const FORMAT: u32 = 1;

/// Fills `problem` from the keys of `manifest` and the files that they name, with the further examples in `reference`.
pub(super) fn apply(
    loader: &Loader<'_>,
    mut manifest: Manifest,
    reference: Option<&Place>,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    if manifest.format.is_some_and(|format| format != FORMAT) {
        return Err(loader
            .text
            .mistake("format", format!("this pourjudge reads format {FORMAT}")));
    }
    plain::add_statement_and_examples(loader.top, problem)?;
    if let Some(folder) = reference {
        solutions::add_examples(folder, problem)?;
    }
    let units = loader.unit_tests(manifest.unit_tests.as_ref())?;
    let inline = loader.add_tests(&manifest, units.tests, problem)?;
    loader.set_languages(&manifest, problem)?;
    let (jugs, checker) = (manifest.jugs.take(), manifest.checker.take());
    loader.apply(&mut manifest, problem)?;
    loader.set_checker(jugs, checker, problem)?;
    loader.set_harness(&manifest, &units.files, problem)?;
    loader.check_answers(&inline, problem)
}
