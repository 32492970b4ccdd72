//! Solutions that are kept in folders named after the verdict that they must get.

use std::collections::BTreeSet;
use std::path::Path;

use super::example::RUN_FAILURES;
use super::place::Place;
use super::{Example, Expectation, Problem, ProblemError, TimeBound};
use crate::archive::extension;
use crate::model::Verdict;

/// Adds the examples in the verdict folders of `folder`.
pub(super) fn add_examples(folder: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    for kind in folder.children()? {
        match in_verdict_folder(&kind)? {
            Some(examples) => problem.examples.extend(examples),
            None if is_prose(&kind) => {}
            None => {
                let reason =
                    "not judged, since it is in no folder such as accepted or wrong_answer";
                problem.notes.push(format!("{}: {reason}", kind.name()));
            }
        }
    }
    Ok(())
}

/// The names of the problems that the archive at `path` has solutions for.
pub(crate) fn archived_problems(path: &Path) -> Result<Vec<String>, ProblemError> {
    let top = Place::on_disk(path, path)?;
    let entries = top.children()?;
    let names: BTreeSet<_> = entries
        .iter()
        .filter(|it| !is_prose(it))
        .map(problem_name)
        .collect();
    match names.is_empty() {
        true => Err(top.invalid("it holds no solutions")),
        false => Ok(names.into_iter().map(String::from).collect()),
    }
}

/// The solutions of the problem `name` in the archive at `path`: the folder and the files of that
/// name or, failing those for a problem that `is_alone`, all. One outside a verdict's folder must
/// be accepted. `problems` are the names that stand for other problems.
pub(crate) fn archived_solutions(
    path: &Path,
    name: &str,
    is_alone: bool,
    problems: &BTreeSet<String>,
) -> Result<Vec<Example>, ProblemError> {
    let top = Place::on_disk(path, path)?;
    let (named, others): (Vec<_>, Vec<_>) =
        (top.children()?.into_iter()).partition(|it| problem_name(it) == name);
    let has_folder = named.iter().any(Place::is_folder);
    let mut entries = Vec::new();
    for entry in named {
        match entry.is_folder() {
            true => entries.extend(entry.children()?),
            false => entries.push(entry),
        }
    }
    let is_problem = |entry: &Place| problems.contains(problem_name(entry));
    if is_alone && !has_folder && !others.iter().any(is_problem) {
        entries.extend(others);
    }
    let mut examples = Vec::new();
    for entry in entries.iter().filter(|entry| !is_prose(entry)) {
        match in_verdict_folder(entry)? {
            Some(found) => examples.extend(found),
            None => examples.push(Example {
                source: entry.program(entry.name())?,
                expectations: Vec::from_iter(expectation("accepted")),
            }),
        }
    }
    Ok(examples)
}

fn problem_name(entry: &Place) -> &str {
    let stem = entry.name().rsplit_once('.').filter(|_| !entry.is_folder());
    stem.map_or(entry.name(), |(stem, _)| stem)
}

fn is_prose(place: &Place) -> bool {
    !place.is_folder() && ["md", "txt", "pdf"].contains(&extension(place.name()).as_str())
}

/// The examples in `folder`, if it is named after a verdict.
fn in_verdict_folder(folder: &Place) -> Result<Option<Vec<Example>>, ProblemError> {
    let Some(expectation) = expectation(folder.name()).filter(|_| folder.is_folder()) else {
        return Ok(None);
    };
    let example = |program: &Place| {
        Ok(Example {
            source: program.program(&format!("{}/{}", folder.name(), program.name()))?,
            expectations: vec![expectation.clone()],
        })
    };
    let programs = folder.children()?;
    programs
        .iter()
        .filter(|it| !is_prose(it))
        .map(example)
        .collect::<Result<_, _>>()
        .map(Some)
}

/// What the examples in a folder of this name must get.
fn expectation(folder: &str) -> Option<Expectation> {
    let mut expectation = Expectation::default();
    let verdict = match folder {
        "accepted" => {
            expectation.full_score = Some(true);
            expectation.timing = Some(TimeBound::Lower);
            Verdict::Accepted
        }
        "time_limit_exceeded" => {
            expectation.timing = Some(TimeBound::Upper);
            Verdict::TimeLimit
        }
        "wrong_answer" => Verdict::WrongAnswer,
        "presentation_error" => Verdict::PresentationError,
        "memory_limit_exceeded" => Verdict::MemoryLimit,
        "output_limit_exceeded" => Verdict::OutputLimit,
        "run_time_error" | "runtime_error" => Verdict::RuntimeError,
        "compile_error" => Verdict::CompileError,
        "partially_accepted" => {
            expectation.full_score = Some(false);
            expectation.score = Some(1e-3..=f64::INFINITY);
            return Some(expectation);
        }
        "rejected" => {
            expectation.overall = RUN_FAILURES.to_vec();
            return Some(expectation);
        }
        _ => return None,
    };
    expectation.overall = vec![verdict];
    Some(expectation)
}
