//! The rules for repeating a cold run. No run is repeated because its output was wrong, which would
//! give the program a second guess.

use super::error::RunError;
use super::executor::{Executor, Outcome};
use super::run::TestRun;
use super::verdict::RetryReason;
use crate::language::BuildError;
use crate::model::{Cause, Ruling};
use crate::problem::Test;
use crate::sandbox::{self, Exit, Slot};

/// How often a cold run is repeated for each reason.
const RETRIES: u32 = 2;
/// How much longer the clock runs after each time that an interactor held a run up.
const WALL_STEP: u32 = 4;

/// Repeats the runs of one program.
pub struct Retrier<'a> {
    executor: Executor<'a>,
    /// Repeats have a slot of their own, since the others may have a run queued.
    slot: Slot,
    plain: Option<Box<Self>>,
    /// The host's count of kills for lack of memory, before any of the program's runs.
    kills_before: u64,
}

impl<'a> Retrier<'a> {
    pub fn new(executor: Executor<'a>) -> Self {
        Self {
            slot: Slot::new(executor.cold_config()),
            executor,
            plain: None,
            kills_before: sandbox::out_of_memory_kills(),
        }
    }

    /// Runs `test` afresh, and again if there is a reason to.
    pub fn run_cold(&mut self, test: &Test) -> Result<Outcome, RunError> {
        let first = self.repeat(test, 1);
        self.conclude(test, first)
    }

    /// The outcome that stands, after the `first` cold run.
    pub fn conclude(
        &mut self,
        test: &Test,
        first: Result<Outcome, RunError>,
    ) -> Result<Outcome, RunError> {
        let outcome = self.retry(test, first)?;
        // Filling a large local array takes time and memory that the program did not ask for.
        let may_be_filling = match outcome.ruling.cause {
            Some(Cause::CpuTime) => !self.executor.program.fills_cheaply(),
            cause => cause == Some(Cause::Memory),
        };
        if may_be_filling && let Some(plain) = self.plain()? {
            return plain.run_cold(test);
        }
        Ok(outcome)
    }

    /// The same for the program's plain build, if that differs.
    fn plain(&mut self) -> Result<Option<&mut Self>, RunError> {
        if self.plain.is_none() {
            let Executor {
                context, program, ..
            } = &self.executor;
            let builder = &context.judge.builder();
            let program = match builder.build_plain(program, &context.problem.private_paths) {
                None | Some(Err(BuildError::Compile { .. })) => return Ok(None),
                Some(built) => built.map_err(|error| RunError::Tool(error.ruling()))?,
            };
            self.plain = Some(Box::new(Self::new(Executor {
                program,
                ..self.executor
            })));
        }
        Ok(self.plain.as_deref_mut())
    }

    /// Why `outcome` may be the host's doing. A program that lost a dialogue gets another only if
    /// the host shows signs of trouble.
    fn retry_reason(&self, outcome: &Outcome) -> Option<RetryReason> {
        let reason = self.executor.retry_reason(outcome)?;
        let is_evident = || {
            matches!(reason, RetryReason::Starved | RetryReason::HeldUp)
                || self.was_killed_for_memory(outcome)
        };
        (!outcome.lost_dialogue || is_evident()).then_some(reason)
    }

    fn was_killed_for_memory(&self, Outcome { facts, .. }: &Outcome) -> bool {
        (facts.exit, facts.exceeded) == (Exit::Signal(libc::SIGKILL), None)
            && sandbox::out_of_memory_kills() > self.kills_before
    }

    /// Repeats a cold run for as long as the host, and not the program, may be why it failed.
    fn retry(
        &mut self,
        test: &Test,
        first: Result<Outcome, RunError>,
    ) -> Result<Outcome, RunError> {
        let mut outcome = first;
        let mut fastest_late: Option<Outcome> = None;
        let mut reasons = Vec::new();
        loop {
            // A run that left no facts is taken for killed.
            let reason = outcome
                .as_ref()
                .map_or(Some(RetryReason::Signalled), |outcome| {
                    self.retry_reason(outcome)
                });
            // The sandbox has given a starved run all the time that it can have.
            let reason = reason.filter(|&it| it != RetryReason::Starved);
            let times = |kind| reasons.iter().filter(|&&earlier| earlier == kind).count() as u32;
            let Some(reason) = reason.filter(|&reason| times(reason) < RETRIES) else {
                break;
            };
            let held_up = times(RetryReason::HeldUp) + u32::from(reason == RetryReason::HeldUp);
            reasons.push(reason);
            if let (RetryReason::JustLate, Ok(late)) = (reason, outcome) {
                fastest_late = fastest_late
                    .into_iter()
                    .chain([late])
                    .min_by_key(|late| late.facts.cpu);
            }
            outcome = self.repeat(test, WALL_STEP.pow(held_up));
        }
        let mut last = outcome?;
        let trouble = match self.retry_reason(&last) {
            Some(RetryReason::Starved | RetryReason::HeldUp) => Some("was too busy"),
            Some(RetryReason::Signalled) if self.was_killed_for_memory(&last) => {
                Some("had too little memory")
            }
            _ => None,
        };
        if let Some(trouble) = trouble {
            let message =
                format!("The host {trouble} to run the program. Try again, or with fewer jobs.");
            last.ruling = Ruling::failed(Cause::Host, message);
        }
        Ok(fastest_late
            .filter(|late| late.facts.cpu < last.facts.cpu)
            .unwrap_or(last))
    }

    fn repeat(&mut self, test: &Test, wall_multiplier: u32) -> Result<Outcome, RunError> {
        self.slot
            .set_wall(self.executor.allowed.bounds(wall_multiplier).wall);
        TestRun::start(&self.executor, &mut self.slot, test)?.finish(
            &self.executor,
            &mut self.slot,
            test,
        )
    }
}
