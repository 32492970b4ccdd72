//! One worker's sandboxes for one program, and the rules for repeating a run.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use super::stage::{Folder, Script, Stage, StageError};
use super::trial::{Outcome, Purpose, Started, Trial};
use super::verdict::{self, Allowed, Doubt};
use super::{Session, blame};
use crate::language::{BuildError, Profile, Program};
use crate::model::{Cause, Ruling, TestResult, Usage, Verdict};
use crate::problem::Test;
use crate::sandbox::{self, Exit, Role, SandboxError};

/// How often a cold run is repeated for each kind of doubt.
const REPEATS: u32 = 2;
/// How much longer the clock runs after each time that a run was starved.
const PATIENCE_STEP: u32 = 4;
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
    /// Repeats have a stage of their own, since the others may have a run queued.
    spare: Stage,
    /// For the plain build of a program whose locals are filled, once that has been needed.
    plain: Option<Box<Runner<'a>>>,
    /// The host's count of kills for lack of memory, before any of these runs.
    kills_before: u64,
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
        let mut cold = Script::new(session, program.cold(&problem.limits), allowed.bounds(1));
        // A search is to expose a program that depends on its addresses, and a grade to repeat.
        let fixed_addresses = session.profile != Profile::Search;
        cold.fixed_addresses = fixed_addresses;
        if problem.io.output_file.is_some() || problem.io.may_write_files {
            cold.folder = Folder::Writable {
                quota: problem.limits.output_bytes,
            };
        } else if session.uses_files {
            cold.folder = Folder::ReadOnly;
        }
        let may_be_warm = session.judge.warm_starts && is_plain(session);
        let warm = may_be_warm
            .then(|| program.warm(&problem.limits))
            .flatten()
            .filter(|(start, _)| purpose.allows(*start))
            .map(|(start, launch)| Script {
                role: Role::Warm(start),
                fixed_addresses,
                ..Script::new(session, launch, allowed.warm_bounds())
            });
        Self {
            trial: Trial {
                session,
                program,
                allowed,
                purpose,
            },
            warm: warm.map(Stage::new),
            spare: Stage::new(cold.clone()),
            cold: Stage::new(Script { core, ..cold }),
            plain: None,
            kills_before: sandbox::out_of_memory_kills(),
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
            Some(streak @ 1..) if is_plain(self.trial.session) => {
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
                .unwrap_or_else(|| self.run_cold(test))
        } else {
            let first = attempt
                .started
                .and_then(|started| self.trial.finish(&mut self.cold, test, started));
            self.settle(test, first)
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

    fn run_cold(&mut self, test: &Test) -> Result<Outcome, StageError> {
        let first = self.repeat(test, 1);
        self.settle(test, first)
    }

    /// The outcome that stands, after the `first` cold run.
    fn settle(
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

    fn plain(&mut self) -> Result<Option<&mut Self>, StageError> {
        let Trial {
            session,
            program,
            purpose,
            ..
        } = &self.trial;
        if self.plain.is_none() {
            let builder = &session.judge.builder;
            let plain = match builder.build_plain(program, &session.problem.private_paths) {
                None | Some(Err(BuildError::Compile { .. })) => return Ok(None),
                Some(built) => built.map_err(|error| StageError::Tool(error.ruling()))?,
            };
            self.plain = Some(Box::new(Self::new(session, plain, *purpose, None)));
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

/// Runs a trusted program for what it prints.
pub struct Solver<'a>(pub(super) Runner<'a>);

impl Solver<'_> {
    /// Runs the program on `test` and returns its output unchecked, to be read from the start.
    pub fn output(&mut self, test: &Test) -> Result<File, Ruling> {
        let runner = &mut self.0;
        let outcome = runner.run_cold(test);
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
