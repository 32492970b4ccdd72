//! One worker's sandboxes for one program, and when a run starts warm.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use super::blame;
use super::error::RunError;
use super::executor::{Executor, Outcome};
use super::queue::{Queue, Schedule};
use super::retry::Retrier;
use super::run::TestRun;
use super::verdict;
use super::warm::{Standing, WarmRuns};
use crate::model::{Cause, Ruling, TestResult, Usage, Verdict};
use crate::problem::Test;
use crate::sandbox::{Exit, SandboxError, Slot};

/// Queuing the next run early gains nothing on runs that take longer, and may waste a long run.
const SHORT_RUN: Duration = Duration::from_millis(20);
/// A longer queue spares switches between processes, but keeps tests from the other workers. So it
/// grows by one only after this many short runs in a row.
const STREAK_STEP: usize = 50;
const LONGEST_QUEUE: usize = 8;

/// A test, or a value that stands for one.
pub trait AsTest: Send {
    /// The test, or the judge error that kept it from being made. It is asked for more than once,
    /// by the worker that runs it and under no lock.
    fn test(&self) -> Result<&Test, Ruling>;
}

impl AsTest for Test {
    fn test(&self) -> Result<&Test, Ruling> {
        Ok(self)
    }
}

/// A test with a label of the caller's.
impl<L: Send, T: Borrow<Test> + Send> AsTest for (L, T) {
    fn test(&self) -> Result<&Test, Ruling> {
        Ok(self.1.borrow())
    }
}

/// Judges one program, one test at a time, on sandboxes that stay resident.
pub struct Runner<'a> {
    executor: Executor<'a>,
    warm: Option<WarmRuns>,
    cold: Slot,
    retrier: Retrier<'a>,
    /// Whether a run has ended cleanly, which shows that the language's runtime works.
    has_worked: bool,
    /// How many runs in a row were short, once any has ended.
    streak: Option<usize>,
}

/// The first run of a test.
struct FirstRun<'a> {
    warm: bool,
    started: Result<TestRun<'a>, RunError>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(executor: Executor<'a>, core: Option<usize>) -> Self {
        let mut cold = executor.cold_config();
        cold.spec.core = core;
        Self {
            warm: executor.warm_runs(),
            cold: Slot::new(cold),
            retrier: Retrier::new(executor.clone()),
            executor,
            has_worked: false,
            streak: None,
        }
    }

    /// Runs the program on `test` and checks its output.
    pub fn judge(&mut self, test: &Test) -> TestResult {
        let first = self.start(test);
        self.finish(test, first)
    }

    /// Runs tests until `queue` has none left. While runs are short, the next is queued in the
    /// sandbox before the last is checked, so that the sandbox never waits for this thread.
    pub(super) fn drain<S: Schedule<Task: AsTest>>(mut self, queue: &Queue<S>) {
        let mut started = VecDeque::new();
        loop {
            while started.len() < self.depth()
                && let Some((place, task)) = queue.take(started.is_empty())
            {
                let first = task.test().map(|test| self.start(test));
                started.push_back((place, task, first));
            }
            let Some((place, task, first)) = started.pop_front() else {
                return;
            };
            let is_slow = self.streak == Some(0);
            let result = match first.and_then(|first| Ok((task.test()?, first))) {
                Ok((test, _)) if is_slow && !queue.wants(&task) => self.abandon(test),
                Ok((test, first)) => self.finish(test, first),
                Err(fault) => result(&Test::new("", ""), fault, Usage::default()),
            };
            queue.give_back(place, task, result);
        }
    }

    /// How many tests should be started at a time.
    fn depth(&self) -> usize {
        let context = self.executor.context;
        let problem = context.problem;
        let has_tester = problem
            .harness
            .as_ref()
            .is_some_and(|it| it.tester.is_some());
        match self.streak {
            _ if problem.is_dialogue() || has_tester || !self.cold.config.keeps_folder() => 1,
            // The next test waits for the folder, and then runs while this one is checked.
            Some(1..) if context.has_own_files => 2,
            Some(streak @ 1..) => (2 + streak / STREAK_STEP).min(LONGEST_QUEUE),
            _ => 1,
        }
    }

    fn start(&mut self, test: &Test) -> FirstRun<'a> {
        let warm = self
            .warm
            .as_mut()
            .and_then(|it| it.takes(test.args()).then_some(it));
        let (warm, slot) = match warm {
            Some(warm) => (true, &mut warm.slot),
            None => (false, &mut self.cold),
        };
        FirstRun {
            warm,
            started: TestRun::start(&self.executor, slot, test),
        }
    }

    /// Kills the last run that was started, whose result is no longer wanted.
    fn abandon(&mut self, test: &Test) -> TestResult {
        self.warm
            .iter_mut()
            .map(|warm| &mut warm.slot)
            .chain([&mut self.cold])
            .for_each(Slot::reset);
        skipped(test)
    }

    /// The outcome that stands, after the `first` run and any that it calls for.
    fn outcome(&mut self, test: &Test, first: FirstRun<'_>) -> Result<Outcome, RunError> {
        let finish = |slot| {
            first
                .started
                .and_then(|it| it.finish(&self.executor, slot, test))
        };
        let Some(warm) = self.warm.as_mut().filter(|_| first.warm) else {
            return self.retrier.conclude(test, finish(&mut self.cold));
        };
        let outcome = finish(&mut warm.slot);
        let standing = match &outcome {
            // The program can tell that a `code` test has failed, and may end so as to be repeated.
            Ok(it) if it.ruling.cause == Some(Cause::Assertion) && it.lost_dialogue => {
                Standing::Stands
            }
            Ok(it) => warm.standing(&it.facts, it.ending().fault),
            Err(_) => Standing::Wasted,
        };
        if let Standing::Stands = standing {
            return self.retrier.conclude(test, outcome);
        }
        let cold = self.retrier.run_cold(test);
        warm.compare(standing, cold.as_ref().ok().map(Outcome::ending));
        cold
    }

    fn finish(&mut self, test: &Test, first: FirstRun<'_>) -> TestResult {
        match self.outcome(test, first) {
            Ok(outcome) => {
                self.streak = Some(match outcome.facts.wall > SHORT_RUN {
                    true => 0,
                    false => self.streak.unwrap_or(0) + 1,
                });
                self.has_worked |= outcome.facts.exit == Exit::Code(0);
                let ruling = blame::elsewhere(&self.executor, &mut self.cold, test, &outcome)
                    .or_else(|| self.broken_runtime(&outcome.ruling))
                    .unwrap_or(outcome.ruling);
                result(test, ruling, verdict::usage(&outcome.facts))
            }
            Err(error) => result(test, self.no_facts(error), Usage::default()),
        }
    }

    /// The judge error behind a crash or a lack of memory that is the runtime's own.
    fn broken_runtime(&self, ruling: &Ruling) -> Option<Ruling> {
        let Executor {
            context, program, ..
        } = &self.executor;
        let is_suspect = ruling.verdict == Verdict::MemoryLimit
            || ruling.verdict == Verdict::RuntimeError && !self.has_worked;
        let language = program.identity.language.as_ref().filter(|_| is_suspect)?;
        context.runtime_fault(language, ruling.verdict)
    }

    fn no_facts(&self, error: RunError) -> Ruling {
        let Executor {
            context, program, ..
        } = &self.executor;
        let RunError::Sandbox(SandboxError::Exec { errno }) = error else {
            return error.into();
        };
        match &program.identity.language {
            None if [libc::ENOENT, libc::ENOEXEC, libc::ELIBBAD].contains(&errno) => {
                let message = "The executable is damaged or was built for another system. Hand in its source.";
                Ruling::failed(Cause::Unidentified, message)
            }
            // Source can name a loader of its own.
            Some(language) if program.is_unloadable() && context.runtime_works(language) => {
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
        let first = runner.start(test);
        let outcome = runner.outcome(test, first);
        match outcome.map_err(|error| runner.no_facts(error))? {
            Outcome { ruling, .. } if !ruling.verdict.is_accepted() => Err(ruling),
            Outcome {
                output: Some(mut output),
                ..
            } => {
                output.rewind().map_err(RunError::from)?;
                Ok(output)
            }
            _ => Err(Ruling::failed(Cause::Problem, "The run left no output.")),
        }
    }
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
