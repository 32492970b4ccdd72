//! The problem's own programs. They are confined like submissions, but their faults are `JE`.

use std::fs::File;
use std::io::Seek;
use std::os::fd::AsFd;
use std::time::Duration;

use super::Session;
use super::stage::{self, Folder, Run, Script, Stage, StageError};
use super::verdict::Allowed;
use crate::check::program;
use crate::language::{Profile, Program};
use crate::model::{Cause, Data, Ruling, Source, excerpt};
use crate::sandbox::{self, Exit, Facts};

/// No grade depends on how long a tool takes, so a busy host is simply waited out.
const PATIENCE: u32 = 2;

/// A generator, validator, checker, interactor or trusted solution, ready to run.
pub struct Tool {
    name: String,
    program: Program,
    allowed: Allowed,
    pub(super) stage: Stage,
    /// Whether, as a testlib checker, it has the words for a partial score.
    pub(super) gives_shares: bool,
}

/// A run of a tool that stayed within its limits.
#[derive(Debug)]
pub struct ToolRun {
    /// How it ended.
    pub exit: Exit,
    /// Its peak memory, in bytes.
    pub memory: u64,
    /// What it printed, to be read from the start.
    pub stdout: File,
    /// The start and the end of its standard error.
    pub stderr: String,
}

impl Tool {
    pub(super) fn build(
        session: &Session<'_>,
        source: &Source,
        profile: Profile,
    ) -> Result<Self, Ruling> {
        let name = source.name.clone();
        let program = session
            .build_as_is(source, profile)
            .map_err(|error| blame(&name, error.ruling()))?;
        let limits = session.problem.tool_limits;
        let allowed = Allowed {
            limits,
            memory_allowance: program.memory_allowance,
        };
        let script = Script {
            folder: Folder::Writable {
                quota: limits.output_bytes,
            },
            ..Script::new(session, program.cold(&limits), allowed.bounds(PATIENCE))
        };
        Ok(Self {
            name,
            program,
            allowed,
            stage: Stage::new(script),
            gives_shares: profile == Profile::Checker && program::can_give_shares(source),
        })
    }

    /// Runs the tool in an empty folder. Going over a limit is an error; any exit is not.
    pub fn run(&mut self, args: &[String], input: &Data) -> Result<ToolRun, Ruling> {
        self.run_with(args, |stage| {
            stage.clear_folder()?;
            stage::input_file(input.open()?)
        })
    }

    /// Runs the tool on the input that `prepare` returns, once more if the sandbox is lost.
    pub(super) fn run_with(
        &mut self,
        args: &[String],
        prepare: impl Fn(&mut Stage) -> std::io::Result<File>,
    ) -> Result<ToolRun, Ruling> {
        let mut attempt = || -> Result<(Run, File), StageError> {
            let stdin = prepare(&mut self.stage)?;
            let mut stdout = sandbox::memory_file()?;
            let pending = self.stage.start(args, stdin.as_fd(), stdout.as_fd())?;
            let run = self.stage.wait(pending)?;
            stdout.rewind()?;
            Ok((run, stdout))
        };
        let (run, stdout) = attempt().or_else(|_| attempt())?;
        Ok(ToolRun {
            exit: run.facts.exit,
            memory: run.facts.memory,
            stderr: self.kept_limits(&run)?,
            stdout,
        })
    }

    /// Lets the tool wait for `other` on top of its own time.
    pub(super) fn outwait(&mut self, other: Duration) {
        self.stage
            .set_wall(self.allowed.bounds(PATIENCE).wall + other);
    }

    /// The standard error of a run that kept the tool's limits.
    pub(super) fn kept_limits(&self, run: &Run) -> Result<String, Ruling> {
        let as_if_clean = Facts {
            exit: Exit::Code(0),
            ..run.facts
        };
        match self
            .allowed
            .fault(&as_if_clean, || self.program.explain("", false))
        {
            Some(fault) => Err(blame(
                &self.name,
                Ruling {
                    detail: None,
                    ..fault
                },
            )),
            None => Ok(self.program.tidy(&excerpt::both_ends(&run.stderr))),
        }
    }
}

/// Makes a tool's failure the problem's, unless it is the host's already.
fn blame(name: &str, ruling: Ruling) -> Ruling {
    let cause = match ruling.cause {
        Some(cause @ (Cause::Host | Cause::Toolchain)) => cause,
        _ => Cause::Problem,
    };
    let message = format!("The problem's program {name} failed. {}", ruling.message);
    Ruling {
        detail: ruling.detail,
        ..Ruling::failed(cause, message)
    }
}
