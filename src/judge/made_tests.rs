//! Makes the tests that a package leaves out, with its own generators and main solution.
//!
//! They are kept in the cache, for as long as those programs and the other inputs stay the same.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::error::{PrepareError, RunError};
use super::host::Judge;
use super::pool::Reusable;
use super::session::Session;
use super::tool::Tool;
use crate::model::{Cause, Data, Ruling, hash};
use crate::problem::{Problem, Recipe, Recipes};

pub fn add(judge: &Judge, problem: &mut Problem) -> Result<(), PrepareError> {
    let Some(recipes) = problem.recipes.clone() else {
        return Ok(());
    };
    let folder = judge
        .builder()
        .cached_folder(key(problem, &recipes)?, |folder| {
            let mut draft = problem.clone();
            draft.recipes = None;
            use_files_in(folder, &recipes, &mut draft);
            let made = make_inputs(judge, &draft, &recipes, folder);
            made.and_then(|()| make_answers(judge, &draft, &recipes, folder))
                .map_err(PrepareError::Tool)
        })?;
    use_files_in(folder.path(), &recipes, problem);
    problem.private_paths.push(folder.path().to_owned());
    (problem.recipes, problem.made_tests) = (None, Some(Arc::new(folder)));
    Ok(())
}

fn key(problem: &Problem, recipes: &Recipes) -> io::Result<blake3::Hash> {
    let programs = recipes.generators.values().chain(&problem.solution);
    let programs = programs.map(|it| Ok((it.hash()?.to_string(), &it.language)));
    Ok(hash(&(
        "tests",
        programs.collect::<io::Result<Vec<_>>>()?,
        &recipes.tests,
        problem.test_fingerprints()?,
        problem.checker_fingerprint()?,
    )))
}

/// The place among the problem's tests of each one that has a recipe.
fn places<'a>(problem: &Problem, recipes: &'a Recipes) -> Vec<(usize, &'a Recipe)> {
    let tests = problem.tests.iter().enumerate();
    tests
        .filter_map(|(index, test)| Some((index, recipes.tests.get(&test.name)?)))
        .collect()
}

fn use_files_in(folder: &Path, recipes: &Recipes, problem: &mut Problem) {
    for (index, recipe) in places(problem, recipes) {
        let test = &mut problem.tests[index];
        if !recipe.command.is_empty() {
            test.input = Data::File(folder.join(format!("{index}.in")));
        }
        if recipe.needs_answer {
            test.answer = Some(Data::File(folder.join(format!("{index}.ans"))));
        }
    }
}

fn make_inputs(
    judge: &Judge,
    problem: &Problem,
    recipes: &Recipes,
    folder: &Path,
) -> Result<(), Ruling> {
    // One run may write the inputs of several tests.
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for (index, recipe) in places(problem, recipes) {
        if !recipe.command.is_empty() {
            runs.entry(&recipe.command[..])
                .or_default()
                .push((index, recipe));
        }
    }
    let session = Session::new(judge, problem);
    let names = recipes.generators.keys();
    let tools = HashMap::<_, _>::from_iter(names.map(|name| (name, Reusable::<Tool>::new())));
    let run = |(command, tests): &(&[String], Vec<(usize, &Recipe)>)| {
        let (name, args) = (&command[0], &command[1..]);
        let title = format!("The generator {name}, given `{}`,", args.join(" "));
        let generate = |tool: &mut Tool| {
            let printed = tool.output(&title, args, &"".into())?;
            for (index, Recipe { file, .. }) in tests {
                let written = file
                    .as_ref()
                    .map(|name| fs::read(tool.slot().folder()?.join(name)));
                let missing = |_| {
                    Ruling::failed(
                        Cause::Problem,
                        format!("{title} did not write all its files."),
                    )
                };
                let input = written.transpose().map_err(missing)?;
                fs::write(
                    folder.join(format!("{index}.in")),
                    input.as_ref().unwrap_or(&printed),
                )
                .map_err(RunError::from)?;
            }
            Ok(())
        };
        tools[name].lend(|| session.tool(&recipes.generators[name]), generate)
    };
    judge.pool.try_map(&Vec::from_iter(runs), run).map(drop)
}

fn make_answers(
    judge: &Judge,
    problem: &Problem,
    recipes: &Recipes,
    folder: &Path,
) -> Result<(), Ruling> {
    let mut unanswered = places(problem, recipes);
    unanswered.retain(|it| it.1.needs_answer);
    let Some(solution) = problem.solution.as_ref().filter(|_| !unanswered.is_empty()) else {
        return Ok(());
    };
    let blame = |what: &str, ruling: Ruling| Ruling {
        detail: ruling.detail,
        ..Ruling::failed(
            Cause::Problem,
            format!("{} {what}. {}", solution.name, ruling.message),
        )
    };
    // A slow host must not keep the tests from being made.
    let time_ms = problem.limits.time_ms.max(problem.tool_limits.time_ms);
    let session = Session::new(judge, problem).with_time_limit(time_ms);
    let program = session
        .build(solution)
        .map_err(|it| blame("cannot be built", it))?;
    let solvers = Reusable::new();
    let answer = |&(index, _): &(usize, _)| {
        let test = &problem.tests[index];
        // An interactor is given the answer, which is empty until the run has ended.
        let mut file = File::create(folder.join(format!("{index}.ans"))).map_err(RunError::from)?;
        let output = solvers.lend(|| Ok(session.solver(&program)), |it| it.output(test));
        let mut output = output.map_err(|it| blame(&format!("fails on {}", test.name), it))?;
        io::copy(&mut output, &mut file).map_err(RunError::from)?;
        Ok::<_, Ruling>(())
    };
    judge.pool.try_map(&unanswered, answer).map(drop)
}
