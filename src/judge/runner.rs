//! One worker's sandboxes for one program, and the rules for repeating a run.

use std::time::Duration;

use super::Session;
use super::stage::{Folder, Script, Stage, StageError};
use super::trial::{Outcome, Started, Trial};
use super::verdict::{self, Allowed};
use crate::language::Program;
use crate::model::{Cause, Ruling, TestResult, Usage, Verdict};
use crate::problem::Test;
use crate::sandbox::{Role, SandboxError, WarmStart};

/// How often a cold run is repeated at most.
const REPEATS: u32 = 2;
/// How much longer the clock runs after each time that a run was starved.
const PATIENCE_STEP: u32 = 4;
/// Queuing the next run early gains nothing on runs that take longer, and may waste a long run.
const SHORT_RUN: Duration = Duration::from_millis(20);

/// Which programs may start warm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Warmth {
    None,
    Interpreters,
    All,
}

/// Judges one program, one test at a time, on sandboxes that stay resident.
pub struct Runner<'a> {
    trial: Trial<'a>,
    warm: Option<Stage>,
    cold: Stage,
    /// Repeats have a stage of their own, since the others may have a run queued.
    spare: Stage,
    last_wall: Option<Duration>,
    /// How many warm runs in a row were wasted, and how many tests now start cold for that.
    wasted_warm: u32,
    cold_spell: u32,
}

/// The first run of a test.
pub(super) struct Attempt<'a> {
    warm: bool,
    started: Result<Started<'a>, StageError>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(session: &'a Session<'a>, program: Program, warmth: Warmth) -> Self {
        let problem = session.problem;
        let allowed = Allowed {
            limits: problem.limits,
            memory_allowance: program.memory_allowance,
        };
        let mut cold = Script::new(session, program.cold(&problem.limits), allowed.bounds(1));
        if problem.io.output_file.is_some() || problem.io.may_write_files {
            cold.folder = Folder::Writable {
                quota: problem.limits.output_bytes,
            };
        } else if session.uses_files {
            cold.folder = Folder::ReadOnly;
        }
        let may_be_warm =
            session.judge.settings.warm_starts && warmth != Warmth::None && is_plain(session);
        let warm = may_be_warm
            .then(|| program.warm(&problem.limits))
            .flatten()
            .filter(|(start, _)| *start == WarmStart::Interpreter || warmth == Warmth::All)
            .map(|(start, launch)| Script {
                role: Role::Warm(start),
                ..Script::new(session, launch, allowed.warm_bounds())
            });
        Self {
            trial: Trial {
                session,
                program,
                allowed,
            },
            warm: warm.map(Stage::new),
            spare: Stage::new(cold.clone()),
            cold: Stage::new(cold),
            last_wall: None,
            wasted_warm: 0,
            cold_spell: 0,
        }
    }

    /// Runs the program on `test` and checks its output.
    pub fn judge(&mut self, test: &Test) -> TestResult {
        let attempt = self.start(test);
        self.finish(test, attempt)
    }

    /// How many tests should be started at a time.
    pub(super) fn depth(&self) -> usize {
        let short = self.last_wall.is_some() && !self.is_slow();
        if short && is_plain(self.trial.session) {
            2
        } else {
            1
        }
    }

    pub(super) fn is_slow(&self) -> bool {
        self.last_wall.is_some_and(|wall| wall > SHORT_RUN)
    }

    pub(super) fn start(&mut self, test: &Test) -> Attempt<'a> {
        let wants_warm = self.cold_spell == 0 && test.args.is_empty();
        self.cold_spell = self.cold_spell.saturating_sub(1);
        let (warm, stage) = match self.warm.as_mut().filter(|_| wants_warm) {
            Some(stage) => (true, stage),
            None => (false, &mut self.cold),
        };
        Attempt {
            warm,
            started: self.trial.start(stage, test),
        }
    }

    /// Kills the last run that was started, whose result is no longer wanted.
    pub(super) fn abandon(&mut self, test: &Test) -> TestResult {
        self.warm
            .iter_mut()
            .chain([&mut self.cold])
            .for_each(Stage::reset);
        skipped(test)
    }

    pub(super) fn finish(&mut self, test: &Test, attempt: Attempt<'_>) -> TestResult {
        let outcome = if attempt.warm {
            self.finish_warm(test, attempt.started)
                .map(Ok)
                .unwrap_or_else(|| {
                    let first = self.repeat(test, 1);
                    self.settle(test, first)
                })
        } else {
            let first = attempt
                .started
                .and_then(|started| self.trial.finish(&mut self.cold, test, started));
            self.settle(test, first)
        };
        match outcome {
            Ok(outcome) => {
                self.last_wall = Some(outcome.facts.wall);
                result(test, outcome.ruling, verdict::usage(&outcome.facts))
            }
            Err(error) => result(test, self.no_facts(error), Usage::default()),
        }
    }

    /// The outcome of a warm run, if it passed clear of every limit.
    fn finish_warm(
        &mut self,
        test: &Test,
        started: Result<Started<'_>, StageError>,
    ) -> Option<Outcome> {
        let stage = self.warm.as_mut()?;
        let outcome = started
            .and_then(|started| self.trial.finish(stage, test, started))
            .ok();
        match outcome.filter(|outcome| self.trial.allowed.is_clear_warm(&outcome.facts)) {
            Some(outcome) => {
                self.wasted_warm = 0;
                Some(outcome).filter(|outcome| outcome.ruling.verdict.is_accepted())
            }
            None => {
                // Backing off keeps a slow program from running twice, and a quick one warm.
                self.wasted_warm += 1;
                self.cold_spell = 4u32.saturating_pow(self.wasted_warm);
                None
            }
        }
    }

    /// Repeats a cold run for as long as the host, and not the program, may be why it failed.
    fn settle(
        &mut self,
        test: &Test,
        first: Result<Outcome, StageError>,
    ) -> Result<Outcome, StageError> {
        let mut best = first;
        let mut patience = 1;
        for _ in 0..REPEATS {
            let late = match &best {
                Err(_) => None,
                Ok(outcome) if outcome.was_starved() => {
                    patience *= PATIENCE_STEP;
                    None
                }
                Ok(Outcome { facts, .. }) if verdict::was_killed(facts) => None,
                Ok(Outcome { facts, .. }) if self.trial.allowed.is_just_late(facts) => {
                    Some(facts.cpu)
                }
                Ok(_) => return best,
            };
            let next = self.repeat(test, patience);
            let is_faster = |cpu| {
                next.as_ref()
                    .is_ok_and(|next| next.facts.exceeded.is_none() && next.facts.cpu < cpu)
            };
            if late.is_none_or(is_faster) {
                best = next;
            }
        }
        best.map(|mut outcome| {
            if outcome.was_starved() {
                let message =
                    "The host was too busy to run the program. Try again, or with fewer jobs.";
                outcome.ruling = Ruling::failed(Cause::Host, message);
            }
            outcome
        })
    }

    fn repeat(&mut self, test: &Test, patience: u32) -> Result<Outcome, StageError> {
        self.spare
            .set_wall(self.trial.allowed.bounds(patience).wall);
        let started = self.trial.start(&mut self.spare, test)?;
        self.trial.finish(&mut self.spare, test, started)
    }

    fn no_facts(&self, error: StageError) -> Ruling {
        let was_handed_in_built = self.trial.program.identity.language.is_none();
        match error {
            StageError::Sandbox(SandboxError::Exec {
                errno: libc::ENOENT | libc::ENOEXEC | libc::ELIBBAD,
            }) if was_handed_in_built => {
                let message = "The executable is damaged or was built for another system. Hand in its source.";
                Ruling::failed(Cause::Unidentified, message)
            }
            error => error.into(),
        }
    }
}

/// Whether a run needs nothing but its three streams, so that it can be queued or forked.
fn is_plain(session: &Session<'_>) -> bool {
    !session.uses_files && session.problem.interactor.is_none()
}

pub(super) fn skipped(test: &Test) -> TestResult {
    result(test, Ruling::plain(Verdict::Skipped), Usage::default())
}

fn result(test: &Test, ruling: Ruling, usage: Usage) -> TestResult {
    TestResult {
        name: test.name.clone(),
        ruling,
        usage,
        hidden: test.hidden,
    }
}
