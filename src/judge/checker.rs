//! Gets an output checked, by a built-in checker or by the problem's programs.

use std::fs::{self, File};
use std::io::{self, BufReader, Seek};

use super::context::Context;
use super::pool::Reusable;
use super::slot::{self, Slot, SlotError};
use super::tool::Tool;
use crate::check::{self, program};
use crate::language::Profile;
use crate::model::{Cause, Ruling, excerpt};
use crate::problem::{Checker, Problem, Protocol, Test, Validator};
use crate::sandbox::Exit;

const READ_BUFFER: usize = 64 << 10;

/// A problem's checker programs and interactor. Their sandboxes outlast any one submission.
pub struct Checkers {
    programs: Reusable<Vec<Tool>>,
    pub interactors: Reusable<Tool>,
}

impl Checkers {
    pub fn new() -> Self {
        Self {
            programs: Reusable::new(),
            interactors: Reusable::new(),
        }
    }

    pub fn check(&self, context: &Context<'_>, test: &Test, output: &File) -> Ruling {
        let problem = context.problem;
        let ruling = match &problem.checker {
            Checker::Programs(programs) => self.programs.lend(
                || programs.iter().map(|it| build(context, it)).collect(),
                |tools| ask(tools.iter_mut().zip(programs), problem, test, output),
            ),
            _ => from_start(output)
                .map(|output| check::output(problem, test, output))
                .map_err(|error| SlotError::from(error).into()),
        };
        ruling.unwrap_or_else(|fault| fault)
    }
}

/// Builds a checker or an interactor.
pub fn build(context: &Context<'_>, checker: &Validator) -> Result<Tool, Ruling> {
    let profile = match checker.protocol {
        Protocol::Testlib => Profile::Checker,
        // No runtime crashes with 42 or 43.
        Protocol::Icpc => Profile::Plain,
    };
    Tool::build(context, &checker.source, profile)
}

/// The first rejection, or else the last acceptance.
fn ask<'a>(
    checkers: impl Iterator<Item = (&'a mut Tool, &'a Validator)>,
    problem: &Problem,
    test: &Test,
    output: &File,
) -> Result<Ruling, Ruling> {
    let mut ruling = Ruling::failed(Cause::Problem, "The problem has no checker.");
    for (tool, &Validator { protocol, .. }) in checkers {
        let run = tool.run_with(&program::arguments(protocol, test), |slot| {
            lay_out(slot, problem, test)?;
            match protocol {
                Protocol::Icpc => slot::input_file(from_start(output)?),
                Protocol::Testlib => {
                    slot.place(program::OUTPUT, from_start(output)?)?;
                    slot::input_file(io::empty())
                }
            }
        })?;
        let earlier_credit = ruling.credit;
        ruling = read_ruling(tool, protocol, run.exit, &run.stderr);
        if !ruling.verdict.is_accepted() {
            if let Ok(output) = from_start(output) {
                check::name_prompts(problem, test, output, &mut ruling);
            }
            break;
        }
        ruling.credit = ruling.credit.or(earlier_credit);
    }
    Ok(ruling)
}

/// Fills the folder of a checker or interactor for one test.
pub fn lay_out(slot: &mut Slot, problem: &Problem, test: &Test) -> io::Result<()> {
    slot.clear_folder()?;
    slot.place(program::INPUT, check::input(problem, test)?)?;
    slot.place(program::ANSWER, check::answer(problem, test)?)?;
    fs::create_dir(slot.folder()?.join(program::FEEDBACK))
}

/// What a checker or interactor ruled, by its exit and the files that it left.
pub fn read_ruling(tool: &mut Tool, protocol: Protocol, exit: Exit, stderr: &str) -> Ruling {
    let gives_shares = tool.gives_shares;
    let feedback = tool
        .slot
        .folder()
        .map(|folder| folder.join(program::FEEDBACK));
    program::ruling(protocol, exit, stderr, gives_shares, |name| {
        let file = File::open(feedback.as_ref().ok()?.join(name)).ok()?;
        Some(excerpt::start(file, excerpt::SEARCHED).unwrap_or_default())
    })
}

fn from_start(mut file: &File) -> io::Result<BufReader<&File>> {
    file.rewind()?;
    Ok(BufReader::with_capacity(READ_BUFFER, file))
}
