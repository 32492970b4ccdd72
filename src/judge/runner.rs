//! One worker's sandboxes for one program, and when a run starts warm.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use super::repeat::Repeater;
use super::stage::{Script, Stage, StageError};
use super::trial::{Outcome, Purpose, Started, Trial};
use super::verdict::{self, Allowed};
use super::{Session, blame};
use crate::language::Program;
use crate::model::{Cause, Ruling, TestResult, Usage, Verdict};
use crate::problem::Test;
use crate::sandbox::{Exit, Role, SandboxError};

/// Queuing the next run early gains nothing on runs that take longer, and may waste a long run.
const SHORT_RUN: Duration = Duration::from_millis(20);
/// A longer queue spares switches between processes, but keeps tests from the other workers. So it
/// grows by one only after this many short runs in a row.
const STREAK_STEP: usize = 50;
const LONGEST_QUEUE: usize = 8;

/// Judges one program, one test at a time, on sandboxes that stay resident.
pub struct Runner<'a> {
    trial: Trial<'a>,
    warm: Option<Stage>,
    cold: Stage,
    repeater: Repeater<'a>,
    /// Whether a run has ended cleanly, which shows that the language's runtime works.
    has_worked: bool,
    /// How many runs in a row were short, once any has ended.
    streak: Option<usize>,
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
    pub(super) fn new(
        session: &'a Session<'a>,
        program: Program,
        purpose: Purpose,
        core: Option<usize>,
    ) -> Self {
        let problem = session.problem;
        let allowed = Allowed {
            limits: problem.limits,
            memory_allowance: program.memory_allowance,
        };
        let trial = Trial {
            session,
            program,
            allowed,
            purpose,
        };
        let cold = trial.cold_script();
        let may_be_warm = session.judge.warm_starts && needs_only_streams(session);
        let warm = may_be_warm
            .then(|| trial.program.warm(&problem.limits))
            .flatten()
            .filter(|(start, _)| purpose.allows(*start))
            .map(|(start, launch)| Script {
                role: Role::Warm(start),
                fixed_addresses: cold.fixed_addresses,
                ..Script::new(session, launch, allowed.warm_bounds())
            });
        Self {
            warm: warm.map(Stage::new),
            cold: Stage::new(Script { core, ..cold }),
            repeater: Repeater::new(trial.clone()),
            trial,
            has_worked: false,
            streak: None,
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
        match self.streak {
            Some(streak @ 1..) if needs_only_streams(self.trial.session) => {
                (2 + streak / STREAK_STEP).min(LONGEST_QUEUE)
            }
            _ => 1,
        }
    }

    pub(super) fn is_slow(&self) -> bool {
        self.streak == Some(0)
    }

    pub(super) fn start(&mut self, test: &Test) -> Attempt<'a> {
        let wants_warm = self.cold_spell == 0 && test.handling.args.is_empty();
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
                .unwrap_or_else(|| self.repeater.run_cold(test))
        } else {
            let first = attempt
                .started
                .and_then(|started| self.trial.finish(&mut self.cold, test, started));
            self.repeater.settle(test, first)
        };
        match outcome {
            Ok(outcome) => {
                self.streak = Some(match outcome.facts.wall > SHORT_RUN {
                    true => 0,
                    false => self.streak.unwrap_or(0) + 1,
                });
                self.has_worked |= outcome.facts.exit == Exit::Code(0);
                let ruling = blame::elsewhere(&self.trial, &mut self.cold, test, &outcome)
                    .or_else(|| self.broken_runtime(&outcome.ruling))
                    .unwrap_or(outcome.ruling);
                result(test, ruling, verdict::usage(&outcome.facts))
            }
            Err(error) => result(test, self.no_facts(error), Usage::default()),
        }
    }

    /// The judge error behind a crash or a lack of memory that is the runtime's own.
    fn broken_runtime(&self, ruling: &Ruling) -> Option<Ruling> {
        let Trial {
            session, program, ..
        } = &self.trial;
        let is_suspect = ruling.verdict == Verdict::MemoryLimit
            || ruling.verdict == Verdict::RuntimeError && !self.has_worked;
        let language = program.identity.language.as_ref().filter(|_| is_suspect)?;
        session.runtimes.fault(session, language, ruling.verdict)
    }

    /// The outcome of a warm run, if it ended normally and clear of every limit. Its output has no
    /// say in that, since repeating a wrong run would give the program a second guess.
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
                Some(outcome).filter(|outcome| outcome.facts.exit == Exit::Code(0))
            }
            // The runs that were queued when the spell began say nothing new.
            None if self.cold_spell > 0 => None,
            None => {
                // Backing off keeps a slow program from running twice, and a quick one warm.
                self.wasted_warm += 1;
                self.cold_spell = 4u32.saturating_pow(self.wasted_warm);
                None
            }
        }
    }

    fn no_facts(&self, error: StageError) -> Ruling {
        let Trial {
            session, program, ..
        } = &self.trial;
        let StageError::Sandbox(SandboxError::Exec { errno }) = error else {
            return error.into();
        };
        match &program.identity.language {
            None if [libc::ENOENT, libc::ENOEXEC, libc::ELIBBAD].contains(&errno) => {
                let message = "The executable is damaged or was built for another system. Hand in its source.";
                Ruling::failed(Cause::Unidentified, message)
            }
            // Source can name a loader of its own.
            Some(language)
                if program.is_unloadable() && session.runtimes.works(session, language) =>
            {
                Ruling::failed(
                    Cause::Signal,
                    "The program compiles to a file that cannot be started.",
                )
            }
            _ => error.into(),
        }
    }
}

/// Runs a trusted program for what it prints.
pub struct Solver<'a>(pub(super) Runner<'a>);

impl Solver<'_> {
    /// Runs the program on `test` and returns its output unchecked, to be read from the start.
    pub fn output(&mut self, test: &Test) -> Result<File, Ruling> {
        let runner = &mut self.0;
        let outcome = runner.repeater.run_cold(test);
        match outcome.map_err(|error| runner.no_facts(error))? {
            Outcome { ruling, .. } if !ruling.verdict.is_accepted() => Err(ruling),
            Outcome {
                output: Some(mut output),
                ..
            } => {
                output.rewind().map_err(StageError::from)?;
                Ok(output)
            }
            _ => Err(Ruling::failed(
                Cause::Problem,
                "An interactive run has no output of its own.",
            )),
        }
    }
}

/// Whether a run needs nothing but its three streams, so that it can be queued or forked.
fn needs_only_streams(session: &Session<'_>) -> bool {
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
