//! A test in several passes: the validator gives each run after the first its input.

use std::{fs, io};

use super::{batch, interactive, working_folder};
use crate::check::program::{FEEDBACK, INPUT, NEXT_PASS};
use crate::judge::checker;
use crate::judge::error::RunError;
use crate::judge::executor::{Executor, Outcome};
use crate::judge::tool::Tool;
use crate::model::{Cause, Ruling};
use crate::problem::{Protocol, Test, Validator};
use crate::sandbox::Slot;

pub fn run(
    validator: &Validator,
    most: u32,
    executor: &Executor<'_>,
    slot: &mut Slot,
    test: &Test,
) -> Result<Outcome, RunError> {
    executor.checkers.partners.lend(
        || checker::build(executor.context, validator).map_err(RunError::Tool),
        |validator| run_all(validator, most, executor, slot, test.clone()),
    )
}

fn run_all(
    validator: &mut Tool,
    most: u32,
    executor: &Executor<'_>,
    slot: &mut Slot,
    mut test: Test,
) -> Result<Outcome, RunError> {
    let shown = &executor.program.shown_files;
    // Its folder lasts from pass to pass, so none of its runs can be repeated elsewhere.
    validator.stay_cold();
    validator.outwait(slot.config.spec.bounds.longest_wall());
    checker::lay_out(validator.slot(), executor.context.problem, &test, shown)?;
    let mut outcome = run_one(validator, executor, slot, &test)?;
    let mut number = 1;
    while outcome.ruling.verdict.is_accepted()
        && let Some(input) = take_next_input(validator)?
    {
        if number >= most {
            let message = format!("The checker asked for more than {most} passes.");
            outcome.ruling = Ruling::failed(Cause::Problem, message);
            return Ok(outcome);
        }
        number += 1;
        validator.slot().place(INPUT, &*input)?;
        test.input = input.into();
        // A new sandbox keeps one pass from leaving anything for the next.
        slot.reset();
        working_folder::fill(executor, slot, &test)?;
        let earlier = outcome.facts;
        outcome = run_one(validator, executor, slot, &test)?;
        outcome.facts.cpu = outcome.facts.cpu.max(earlier.cpu);
        outcome.facts.memory = outcome.facts.memory.max(earlier.memory);
    }
    if number > 1 && outcome.ruling.verdict.is_failure() {
        // Its input may have told it that it had lost.
        outcome.lost_dialogue = true;
        let ruling = &mut outcome.ruling;
        let numbered = |message: &str| format!("Pass {number}: {message}");
        ruling.team_message = ruling.team_message.as_deref().map(|it| numbered(it).into());
        ruling.message = numbered(&ruling.message);
    }
    Ok(outcome)
}

fn run_one(
    validator: &mut Tool,
    executor: &Executor<'_>,
    slot: &mut Slot,
    test: &Test,
) -> Result<Outcome, RunError> {
    let problem = executor.context.problem;
    if problem.interactor.is_some() {
        return interactive::converse(validator, Protocol::Icpc, executor, slot, test);
    }
    batch::start(executor, slot, test)?.finish_with(executor, slot, test, |output| {
        // Its folder stays as the last pass left it.
        let ruling = checker::ask(validator, Protocol::Icpc, problem, test, output, |_| Ok(()));
        ruling.unwrap_or_else(|fault| fault)
    })
}

fn take_next_input(validator: &mut Tool) -> io::Result<Option<Vec<u8>>> {
    let path = validator.slot().folder()?.join(FEEDBACK).join(NEXT_PASS);
    match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        input => fs::remove_file(path).and(input).map(Some),
    }
}
