//! The rules for repeating a cold run. No run is repeated because its output was wrong, which would
//! give the program a second guess.

use super::stage::{Stage, StageError};
use super::trial::{Outcome, Trial};
use super::verdict::Doubt;
use crate::language::BuildError;
use crate::model::{Cause, Ruling};
use crate::problem::Test;
use crate::sandbox::{self, Exit};

/// How often a cold run is repeated for each kind of doubt.
const REPEATS: u32 = 2;
/// How much longer the clock runs after each time that a run was starved.
const PATIENCE_STEP: u32 = 4;

/// Repeats the runs of one program.
pub struct Repeater<'a> {
    trial: Trial<'a>,
    /// Repeats have a stage of their own, since the others may have a run queued.
    stage: Stage,
    plain: Option<Box<Self>>,
    /// The host's count of kills for lack of memory, before any of the program's runs.
    kills_before: u64,
}

impl<'a> Repeater<'a> {
    pub fn new(trial: Trial<'a>) -> Self {
        Self {
            stage: Stage::new(trial.cold_script()),
            trial,
            plain: None,
            kills_before: sandbox::out_of_memory_kills(),
        }
    }

    /// Runs `test` afresh, and settles the outcome.
    pub fn run_cold(&mut self, test: &Test) -> Result<Outcome, StageError> {
        let first = self.repeat(test, 1);
        self.settle(test, first)
    }

    /// The outcome that stands, after the `first` cold run.
    pub fn settle(
        &mut self,
        test: &Test,
        first: Result<Outcome, StageError>,
    ) -> Result<Outcome, StageError> {
        let outcome = self.clear_doubts(test, first)?;
        // Filling a large local array takes time and memory that the program did not ask for.
        let may_be_filling = matches!(outcome.ruling.cause, Some(Cause::CpuTime | Cause::Memory));
        if may_be_filling && let Some(plain) = self.plain()? {
            return plain.run_cold(test);
        }
        Ok(outcome)
    }

    /// The same for the program's plain build, if that differs.
    fn plain(&mut self) -> Result<Option<&mut Self>, StageError> {
        if self.plain.is_none() {
            let Trial {
                session, program, ..
            } = &self.trial;
            let builder = &session.judge.builder;
            let program = match builder.build_plain(program, &session.problem.private_paths) {
                None | Some(Err(BuildError::Compile { .. })) => return Ok(None),
                Some(built) => built.map_err(|error| StageError::Tool(error.ruling()))?,
            };
            self.plain = Some(Box::new(Self::new(Trial {
                program,
                ..self.trial
            })));
        }
        Ok(self.plain.as_deref_mut())
    }

    /// Why `outcome` may be the host's doing. A program that lost a dialogue gets another only if
    /// the host shows signs of trouble.
    fn doubt(&self, outcome: &Outcome) -> Option<Doubt> {
        let doubt = self.trial.doubt(outcome)?;
        let is_evident = || doubt == Doubt::Starved || self.was_killed_for_memory(outcome);
        (!outcome.lost_dialogue || is_evident()).then_some(doubt)
    }

    fn was_killed_for_memory(&self, Outcome { facts, .. }: &Outcome) -> bool {
        (facts.exit, facts.exceeded) == (Exit::Signal(libc::SIGKILL), None)
            && sandbox::out_of_memory_kills() > self.kills_before
    }

    /// Repeats a cold run for as long as the host, and not the program, may be why it failed.
    fn clear_doubts(
        &mut self,
        test: &Test,
        first: Result<Outcome, StageError>,
    ) -> Result<Outcome, StageError> {
        let mut outcome = first;
        let mut fastest_late: Option<Outcome> = None;
        let mut doubts = Vec::new();
        loop {
            // A run that left no facts is taken for killed.
            let doubt = outcome
                .as_ref()
                .map_or(Some(Doubt::Signalled), |outcome| self.doubt(outcome));
            let times = |kind| doubts.iter().filter(|&&earlier| earlier == kind).count() as u32;
            let Some(doubt) = doubt.filter(|&doubt| times(doubt) < REPEATS) else {
                break;
            };
            let starved = times(Doubt::Starved) + u32::from(doubt == Doubt::Starved);
            doubts.push(doubt);
            if let (Doubt::JustLate, Ok(late)) = (doubt, outcome) {
                fastest_late = fastest_late
                    .into_iter()
                    .chain([late])
                    .min_by_key(|late| late.facts.cpu);
            }
            outcome = self.repeat(test, PATIENCE_STEP.pow(starved));
        }
        let mut last = outcome?;
        let trouble = match self.doubt(&last) {
            Some(Doubt::Starved) => Some("was too busy"),
            Some(Doubt::Signalled) if self.was_killed_for_memory(&last) => {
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

    fn repeat(&mut self, test: &Test, patience: u32) -> Result<Outcome, StageError> {
        self.stage
            .set_wall(self.trial.allowed.bounds(patience).wall);
        let started = self.trial.start(&mut self.stage, test)?;
        self.trial.finish(&mut self.stage, test, started)
    }
}
