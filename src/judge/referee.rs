//! Gets an output checked, by a built-in checker or by the problem's programs.

use std::fs::{self, File};
use std::io::{self, BufReader, Seek};
use std::sync::Mutex;

use super::session::lock;
use super::stage::{self, Stage, StageError};
use super::{Session, Tool};
use crate::check::{self, program};
use crate::model::{Cause, Data, Ruling, excerpt};
use crate::problem::{Checker, Problem, Protocol, Test, Validator};
use crate::sandbox::Exit;

const READ_BUFFER: usize = 64 << 10;

/// The referees that are free. Their sandboxes outlast any one submission.
#[derive(Default)]
pub struct Referees(Mutex<Vec<Referee>>);

impl Referees {
    pub fn lend<T>(&self, task: impl FnOnce(&mut Referee) -> T) -> T {
        let mut referee = lock(&self.0).pop().unwrap_or_default();
        let outcome = task(&mut referee);
        lock(&self.0).push(referee);
        outcome
    }
}

/// One worker's checker programs and interactor, each built when it is first needed.
#[derive(Default)]
pub struct Referee {
    checkers: Option<Result<Vec<Tool>, Ruling>>,
    interactor: Option<Result<Tool, Ruling>>,
}

impl Referee {
    pub fn check_saved(&mut self, session: &Session<'_>, test: &Test, output: &Data) -> Ruling {
        let file = match output {
            Data::File(path) => File::open(path),
            Data::Bytes(bytes) => stage::input_file(&**bytes),
        };
        match file {
            Ok(file) => self.check(session, test, &file),
            Err(error) => StageError::from(error).into(),
        }
    }

    pub fn check(&mut self, session: &Session<'_>, test: &Test, output: &File) -> Ruling {
        let problem = session.problem;
        let ruling = match &problem.checker {
            Checker::Programs(validators) => self.ask_programs(session, validators, test, output),
            _ => from_start(output)
                .map(|output| check::output(problem, test, output))
                .map_err(|error| StageError::from(error).into()),
        };
        ruling.unwrap_or_else(|fault| fault)
    }

    pub fn interactor(
        &mut self,
        session: &Session<'_>,
        interactor: &Validator,
    ) -> Result<&mut Tool, Ruling> {
        let built = self
            .interactor
            .get_or_insert_with(|| session.checker(interactor));
        built.as_mut().map_err(|fault| fault.clone())
    }

    /// The first rejection, or else the last acceptance.
    fn ask_programs(
        &mut self,
        session: &Session<'_>,
        validators: &[Validator],
        test: &Test,
        output: &File,
    ) -> Result<Ruling, Ruling> {
        let build = || {
            validators
                .iter()
                .map(|validator| session.checker(validator))
                .collect()
        };
        let tools = self
            .checkers
            .get_or_insert_with(build)
            .as_mut()
            .map_err(|fault| fault.clone())?;
        let mut ruling = Ruling::failed(Cause::Problem, "The problem has no checker.");
        for (tool, &Validator { protocol, .. }) in tools.iter_mut().zip(validators) {
            let run = tool.run_with(&program::arguments(protocol, test), |stage| {
                lay_out(stage, session.problem, test)?;
                match protocol {
                    Protocol::Icpc => stage::input_file(from_start(output)?),
                    Protocol::Testlib => {
                        stage.place(program::OUTPUT, from_start(output)?)?;
                        stage::input_file(io::empty())
                    }
                }
            })?;
            let earlier_credit = ruling.credit;
            ruling = read_ruling(tool, protocol, run.exit, &run.stderr);
            if !ruling.verdict.is_accepted() {
                break;
            }
            ruling.credit = ruling.credit.or(earlier_credit);
        }
        Ok(ruling)
    }
}

/// Fills the folder of a checker or interactor for one test.
pub fn lay_out(stage: &mut Stage, problem: &Problem, test: &Test) -> io::Result<()> {
    stage.clear_folder()?;
    stage.place(program::INPUT, check::input(problem, test)?)?;
    stage.place(program::ANSWER, check::answer(problem, test)?)?;
    fs::create_dir(stage.folder()?.join(program::FEEDBACK))
}

/// What a checker or interactor ruled, by its exit and the files that it left.
pub fn read_ruling(tool: &mut Tool, protocol: Protocol, exit: Exit, stderr: &str) -> Ruling {
    let gives_shares = tool.gives_shares;
    let feedback = tool
        .stage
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
