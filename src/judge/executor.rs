//! A built program on a problem, and what every kind of run needs of it.

use std::fs::File;
use std::time::Duration;

use super::checker::Checkers;
use super::context::Context;
use super::verdict::{Allowed, RetryReason};
use super::warm::{Ending, WarmRuns};
use crate::language::{Launch, Profile, Program};
use crate::model::{Cause, Ruling, excerpt};
use crate::problem::{ExitCode, Test};
use crate::sandbox::{Bounds, Exceeded, Exit, Facts, Run, SlotConfig, WarmStart};

/// What runs are for, which decides who may start warm and whether outputs are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Interpreters start warm.
    Grade,
    /// Native programs do too.
    Search,
    /// Every run is cold.
    Confirm,
    /// Interpreters start warm, and the output is wanted as it is.
    Answer,
    /// Every run is cold, and only what a sanitizer says of it is wanted.
    Explain,
}

impl Purpose {
    pub fn checks_outputs(self) -> bool {
        !matches!(self, Self::Answer | Self::Explain)
    }
}

/// A program, with all that running it on a test takes.
#[derive(Clone)]
pub struct Executor<'a> {
    pub context: &'a Context<'a>,
    pub checkers: &'a Checkers,
    pub program: Program,
    pub allowed: Allowed,
    pub purpose: Purpose,
}

/// A run that has ended, and what it earns if it stands.
pub struct Outcome {
    pub facts: Facts,
    pub ruling: Ruling,
    /// What the program wrote, unless that went to an interactor.
    pub output: Option<File>,
    /// How long the interactor computed or waited for a core.
    pub peer_time: Duration,
    /// Whether it failed a dialogue. It may have known that, and ended so as to be repeated.
    pub lost_dialogue: bool,
}

impl Outcome {
    pub fn ending(&self) -> Ending {
        let fault = self.ruling.detail.as_ref().and_then(|it| it.fault.clone());
        Ending {
            exit: self.facts.exit,
            fault,
        }
    }
}

impl Executor<'_> {
    /// Whether its runs get a working folder.
    pub fn uses_files(&self) -> bool {
        self.context.uses_files || !self.program.data_files.is_empty()
    }

    /// How its cold runs are set up.
    pub fn cold_config(&self) -> SlotConfig {
        self.config(
            self.program.cold(&self.context.limits),
            self.allowed.bounds(1),
        )
    }

    /// Its warm runs, if it can have any.
    pub fn warm_runs(&self) -> Option<WarmRuns> {
        let permitted = |start| match start {
            WarmStart::Interpreter => true,
            // It may be the submission's own code, which would outlive a test's files.
            WarmStart::Native => self.purpose == Purpose::Search && !self.uses_files(),
        };
        let configure = |launch| self.config(launch, self.allowed.bounds(1));
        let is_cold = matches!(self.purpose, Purpose::Confirm | Purpose::Explain)
            || self.context.problem.is_dialogue();
        (!is_cold).then(|| {
            WarmRuns::new(
                self.context,
                &self.program,
                self.allowed,
                permitted,
                configure,
            )
        })?
    }

    fn config(&self, launch: Launch, bounds: Bounds) -> SlotConfig {
        let context = self.context;
        let mut config = context.slot_config(launch, bounds);
        // A search is to expose a program that depends on its addresses, and a grade to repeat.
        config.spec.fixed_addresses = context.profile != Profile::Search;
        let may_write = context.problem.allows_writing();
        match self.uses_files() {
            true => config.with_folder(may_write.then_some(context.limits.output_bytes)),
            false => config,
        }
    }

    /// The limit that the run broke, its crash, or its wrong exit code.
    pub fn fault(&self, run: &Run, test: &Test) -> Option<Ruling> {
        let diagnose = || self.program.diagnose(&excerpt::both_ends(&run.stderr));
        let mut facts = run.facts;
        if self.context.problem.package.sums_output {
            let errors = run.stderr.metadata().map_or(0, |it| it.len());
            if facts.output + errors > self.allowed.limits.output_bytes {
                facts.exceeded = Some(Exceeded::Output);
            }
        }
        let fault = self.allowed.fault(&facts, diagnose);
        let has_crashed = (fault.as_ref()).is_some_and(|it| it.cause != Some(Cause::ExitCode));
        match (run.facts.exit, self.context.problem.exit_code_for(test)) {
            (_, ExitCode::Exactly(0)) => fault,
            (Exit::Code(code), ExitCode::Exactly(wanted))
                if !has_crashed && code != i32::from(wanted) =>
            {
                let message =
                    format!("The program exited with code {code}; it must exit with {wanted}.");
                Some(Ruling::failed(Cause::ExitCode, message))
            }
            _ => fault.filter(|_| has_crashed),
        }
    }

    pub fn retry_reason(&self, outcome: &Outcome) -> Option<RetryReason> {
        self.allowed
            .retry_reason(&outcome.facts, outcome.ruling.cause?, outcome.peer_time)
    }
}
