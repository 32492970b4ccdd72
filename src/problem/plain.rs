//! Loads a plain folder of tests, with its checker and examples.

use super::place::Place;
use super::plain_scoring::{hydro_settings, scored_tests};
use super::{Checker, Problem, ProblemError, Protocol, Validator, foreign, hydro, solutions};

pub(super) fn load(top: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    if let Some(checker) = top.get("checker.cpp") {
        problem.checker = Checker::Programs(vec![Validator {
            source: checker.program_with_headers(top)?,
            protocol: Protocol::Testlib,
        }]);
    }
    match hydro_settings(top).filter(|_| foreign::judge_of(top).is_none()) {
        Some(file) => hydro::load(top, &file, problem)?,
        None => {
            foreign::refuse(top)?;
            (problem.tests, problem.scoring) = scored_tests(top)?;
        }
    }
    add_statement_and_examples(top, problem)
}

/// Adds `statement.md` and `solutions/`, which need no `problem.toml`.
pub(super) fn add_statement_and_examples(
    top: &Place,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let statement = top.get("statement.md");
    problem.statement = statement.map(|file| file.data()).transpose()?;
    let solutions = top.get("solutions").filter(Place::is_folder);
    solutions.map_or(Ok(()), |folder| solutions::add_examples(&folder, problem))
}
