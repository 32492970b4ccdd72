//! Gets an output checked, by a built-in checker or by the problem's programs.

use std::fs::{self, File};
use std::io::{self, BufReader, Seek};

use super::context::Context;
use super::error::RunError;
use super::pool::Reusable;
use super::tool::Tool;
use crate::check::{self, program};
use crate::language::Profile;
use crate::model::{Cause, NamedFile, Ruling, excerpt};
use crate::problem::{Checker, Problem, Protocol, Test, Validator};
use crate::sandbox::{Exit, Slot, input_file};

const READ_BUFFER: usize = 64 << 10;

/// A problem's checker programs, interactor and grader. Their sandboxes outlast any one submission.
#[derive(Default)]
pub struct Checkers {
    programs: Reusable<Vec<Tool>>,
    /// The programs that stay with a run until its test ends: interactors, and validators of several passes.
    pub partners: Reusable<Tool>,
    graders: Reusable<Tool>,
}

impl Checkers {
    /// Checks the `output` of a program whose files are `shown` to a checker program.
    pub fn check(
        &self,
        context: &Context<'_>,
        test: &Test,
        output: &File,
        shown: &[NamedFile],
    ) -> Ruling {
        let problem = context.problem;
        let ruling = match &problem.checker {
            Checker::Programs(programs) => self.programs.lend(
                || programs.iter().map(|it| build(context, it)).collect(),
                |tools| ask_all(tools.iter_mut().zip(programs), problem, test, output, shown),
            ),
            _ => from_start(output)
                .map(|output| check::output(problem, test, output))
                .map_err(|error| RunError::from(error).into()),
        };
        ruling.unwrap_or_else(|fault| fault)
    }

    /// What the problem's grader, given `args`, prints for the `results` of a group's members.
    pub fn grade(
        &self,
        context: &Context<'_>,
        args: &[String],
        results: &str,
    ) -> Result<String, Ruling> {
        let missing = || Ruling::failed(Cause::Problem, "The problem has no grader.");
        let source = context.problem.grader.as_ref().ok_or_else(missing)?;
        let printed = self.graders.lend(
            || Tool::build(context, source, Profile::Tool),
            |grader| grader.output("The grader", args, &results.into()),
        )?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

/// Builds a checker or an interactor.
pub fn build(context: &Context<'_>, checker: &Validator) -> Result<Tool, Ruling> {
    let profile = match checker.protocol {
        Protocol::Testlib => Profile::Checker,
        // No runtime crashes with 42 or 43.
        Protocol::Icpc => Profile::Tool,
    };
    Tool::build(context, &checker.source, profile)
}

/// The first rejection, or else the last acceptance.
fn ask_all<'a>(
    checkers: impl Iterator<Item = (&'a mut Tool, &'a Validator)>,
    problem: &Problem,
    test: &Test,
    output: &File,
    shown: &[NamedFile],
) -> Result<Ruling, Ruling> {
    let mut ruling = Ruling::failed(Cause::Problem, "The problem has no checker.");
    for (tool, &Validator { protocol, .. }) in checkers {
        let earlier_credit = ruling.credit;
        let prepare = |slot: &mut Slot| lay_out(slot, problem, test, shown);
        ruling = ask(tool, protocol, problem, test, output, prepare)?;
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

/// What one checker rules on `output`, in a folder that `prepare` gets ready.
pub fn ask(
    tool: &mut Tool,
    protocol: Protocol,
    problem: &Problem,
    test: &Test,
    output: &File,
    prepare: impl Fn(&mut Slot) -> io::Result<()>,
) -> Result<Ruling, Ruling> {
    let run = tool.run_with(&program::arguments(protocol, test), |slot| {
        prepare(slot)?;
        match protocol {
            Protocol::Icpc => input_file(from_start(output)?),
            Protocol::Testlib => {
                slot.place(program::OUTPUT, from_start(output)?)?;
                input_file(io::empty())
            }
        }
    })?;
    Ok(read_ruling(tool, protocol, problem, run.exit, &run.stderr))
}

/// Fills the folder of a checker or interactor for one test, with the `shown` files of the submission.
pub fn lay_out(
    slot: &mut Slot,
    problem: &Problem,
    test: &Test,
    shown: &[NamedFile],
) -> io::Result<()> {
    slot.clear_folder()?;
    let own = [
        program::INPUT,
        program::ANSWER,
        program::OUTPUT,
        program::FEEDBACK,
    ];
    // A submission must not write the validator's verdict for it.
    for file in shown
        .iter()
        .filter(|it| !own.iter().any(|name| it.path.starts_with(name)))
    {
        slot.place(&file.path, file.data.open()?)?;
    }
    slot.place(program::INPUT, check::input(problem, test)?)?;
    slot.place(program::ANSWER, check::answer(problem, test)?)?;
    fs::create_dir(slot.folder()?.join(program::FEEDBACK))
}

/// What a checker or interactor ruled, by its exit and the files that it left.
pub fn read_ruling(
    tool: &mut Tool,
    protocol: Protocol,
    problem: &Problem,
    exit: Exit,
    stderr: &str,
) -> Ruling {
    let gives_shares = tool.gives_shares;
    let feedback = tool
        .slot()
        .folder()
        .map(|folder| folder.join(program::FEEDBACK));
    program::ruling(
        protocol,
        problem.package,
        exit,
        stderr,
        gives_shares,
        |name| {
            let file = File::open(feedback.as_ref().ok()?.join(name)).ok()?;
            Some(excerpt::start(file, excerpt::SEARCHED).unwrap_or_default())
        },
    )
}

fn from_start(mut file: &File) -> io::Result<BufReader<&File>> {
    file.rewind()?;
    Ok(BufReader::with_capacity(READ_BUFFER, file))
}
