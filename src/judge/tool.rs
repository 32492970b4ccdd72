//! The problem's own programs. They are confined like submissions, but their faults are `JE`.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::fd::AsFd;
use std::time::Duration;

use super::context::Context;
use super::error::RunError;
use super::verdict::Allowed;
use super::warm::{Ending, Standing, WarmRuns};
use crate::archive::extension;
use crate::check::program;
use crate::language::{Diagnosis, Profile, Program};
use crate::model::{Cause, Data, Limits, NamedFile, Ruling, Source, excerpt};
use crate::sandbox::{self, Exit, Facts, Run, Slot, WarmStart, input_file};

/// No grade depends on how long a tool takes, so a busy host is simply waited out.
const WALL_MULTIPLIER: u32 = 2;

/// A generator, validator, checker, interactor or trusted solution, ready to run.
pub struct Tool {
    name: String,
    program: Program,
    allowed: Allowed,
    cold: Slot,
    warm: Option<WarmRuns>,
    /// Whether the current run, or the last one, is warm.
    is_warm: bool,
    /// Whether, as a testlib checker, it has the words for a partial score.
    pub(super) gives_shares: bool,
    /// The CPU time of all its runs.
    pub(super) cpu: Duration,
    /// Those of its files that are no code.
    data_files: Vec<NamedFile>,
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
        context: &Context<'_>,
        source: &Source,
        profile: Profile,
    ) -> Result<Self, Ruling> {
        let build = || {
            let plan = context.judge.builder().catalog().plan(source);
            let plan = plan.map_err(|error| error.ruling())?;
            let mut plan = context.in_preferred_dialect(plan, source);
            plan.profile = profile;
            context.build(&plan)
        };
        let mut tool = Self::new(context, &source.name, build())?;
        tool.gives_shares = profile == Profile::Checker && program::can_give_shares(source);
        let catalog = context.judge.builder().catalog();
        let is_data = |it: &&NamedFile| {
            !catalog.is_source(&it.path) && !["h", "hpp"].contains(&&*extension(&it.path))
        };
        tool.data_files = source
            .files
            .iter()
            .filter(is_data)
            .filter(|_| source.files.len() > 1)
            .cloned()
            .collect();
        Ok(tool)
    }

    /// The tool called `name`, unless its build failed.
    pub(super) fn new(
        context: &Context<'_>,
        name: &str,
        built: Result<Program, Ruling>,
    ) -> Result<Self, Ruling> {
        let program = built.map_err(|ruling| blame(name, ruling))?;
        let limits = Limits {
            processes: program.tool_processes(),
            ..context.problem.tool_limits
        };
        let allowed = Allowed {
            limits,
            memory_allowance: program.memory_allowance,
        };
        let configure = |launch| {
            let config = context.slot_config(launch, allowed.bounds(WALL_MULTIPLIER));
            config.with_folder(Some(limits.output_bytes))
        };
        let warm = WarmRuns::new(
            context,
            &program,
            allowed,
            |it| it == WarmStart::Interpreter,
            configure,
        );
        Ok(Self {
            name: name.to_owned(),
            cold: Slot::new(configure(program.cold(&limits))),
            is_warm: warm.is_some(),
            warm,
            program,
            allowed,
            gives_shares: false,
            cpu: Duration::ZERO,
            data_files: Vec::new(),
        })
    }

    /// The slot of its current run, or of the last one.
    pub(super) fn slot(&mut self) -> &mut Slot {
        match &mut self.warm {
            Some(warm) if self.is_warm => &mut warm.slot,
            _ => &mut self.cold,
        }
    }

    /// Starts all its later runs cold, and says whether that is a change.
    pub(super) fn stay_cold(&mut self) -> bool {
        self.warm.take().is_some()
    }

    /// Runs the tool in a folder with its own data files. Going over a limit is an error; any exit is not.
    pub fn run(&mut self, args: &[String], input: &Data) -> Result<ToolRun, Ruling> {
        self.run_beside(&[], args, input)
    }

    /// The same, with a test's `files` in that folder too.
    pub(crate) fn run_beside(
        &mut self,
        files: &[NamedFile],
        args: &[String],
        input: &Data,
    ) -> Result<ToolRun, Ruling> {
        let files = [&self.data_files, files].concat();
        self.run_with(args, |slot| {
            slot.clear_folder()?;
            for file in &files {
                slot.place(&file.path, file.data.open()?)?;
            }
            input_file(input.open()?)
        })
    }

    /// What the tool prints. It must exit with code 0; if not, the message starts with `title`.
    pub(crate) fn output(
        &mut self,
        title: &str,
        args: &[String],
        input: &Data,
    ) -> Result<Vec<u8>, Ruling> {
        let mut run = self.run(args, input)?;
        if run.exit != Exit::Code(0) {
            let mut ruling =
                Ruling::failed(Cause::Problem, format!("{title} did not exit with code 0."));
            ruling.detail_mut().stderr = Some(run.stderr).filter(|text| !text.is_empty());
            return Err(ruling);
        }
        let mut bytes = Vec::new();
        run.stdout.read_to_end(&mut bytes).map_err(RunError::from)?;
        Ok(bytes)
    }

    /// Runs the tool on the input that `prepare` returns, once more if the sandbox is lost.
    pub(super) fn run_with(
        &mut self,
        args: &[String],
        prepare: impl Fn(&mut Slot) -> std::io::Result<File>,
    ) -> Result<ToolRun, Ruling> {
        let attempt = |slot: &mut Slot| -> Result<(Run, File), RunError> {
            let stdin = prepare(slot)?;
            let mut stdout = sandbox::memory_file()?;
            let pending = slot.start(args, stdin.as_fd(), stdout.as_fd())?;
            let run = slot.wait(pending)?;
            stdout.rewind()?;
            Ok((run, stdout))
        };
        let ending = |run: &Run| Ending {
            exit: run.facts.exit,
            fault: (run.facts.exit != Exit::Code(0))
                .then(|| self.program.fault(&excerpt::both_ends(&run.stderr)))
                .flatten(),
        };
        let mut run_cold = || attempt(&mut self.cold).or_else(|_| attempt(&mut self.cold));
        self.is_warm = self.warm.as_mut().is_some_and(|it| it.takes(args));
        let (run, stdout) = match self.warm.as_mut().filter(|_| self.is_warm) {
            None => run_cold()?,
            Some(warm) => {
                let first = attempt(&mut warm.slot);
                let standing = first.as_ref().map_or(Standing::Wasted, |(run, _)| {
                    warm.standing(&run.facts, ending(run).fault)
                });
                if let Standing::Stands = standing {
                    first?
                } else {
                    self.is_warm = false;
                    let cold = run_cold()?;
                    warm.compare(standing, Some(ending(&cold.0)));
                    cold
                }
            }
        };
        self.cpu += run.facts.cpu;
        Ok(ToolRun {
            exit: run.facts.exit,
            memory: run.facts.memory,
            stderr: self.kept_limits(&run)?,
            stdout,
        })
    }

    /// Lets the tool wait for `other` on top of its own time.
    pub(super) fn outwait(&mut self, other: Duration) {
        let wall = self.allowed.bounds(WALL_MULTIPLIER).wall + other;
        self.slot().set_wall(wall);
    }

    /// The standard error of a run that kept the tool's limits.
    pub(super) fn kept_limits(&self, run: &Run) -> Result<String, Ruling> {
        let as_if_clean = Facts {
            exit: Exit::Code(0),
            ..run.facts
        };
        match self.allowed.fault(&as_if_clean, Diagnosis::default) {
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
