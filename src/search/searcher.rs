//! The program under search, and the two ways to run it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::budget::Budget;
use super::withheld::Withheld;
use crate::judge::{AsTest, Runner, Session};
use crate::language::Program;
use crate::model::{Cause, Ruling, TestResult};
use crate::problem::Test;

/// A failure counts once it has repeated this often, or for as long as `confirm_for` allows.
const REPEATS: u32 = 10;

/// Shrinking takes a second or two, unless the program is slow to start or to finish.
pub(crate) const SHRINKING_TIME: Duration = Duration::from_secs(20);

/// Why a search ended before it had an answer.
#[derive(Debug)]
pub(crate) enum Stop {
    /// It was told to, or its budget was spent.
    Interrupted,
    /// A ruling that says nothing about the program, such as `JE`.
    Fault(Ruling),
}

impl From<Ruling> for Stop {
    fn from(ruling: Ruling) -> Self {
        Self::Fault(ruling)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Searcher<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) program: &'a Program,
    pub(crate) interrupted: &'a AtomicBool,
    pub(crate) budget: Option<&'a Budget>,
    /// The inputs that shrinking must not end in.
    pub(crate) withheld: Option<&'a Withheld>,
    /// How long a failure is repeated at most, after the one fresh run that each gets.
    pub(crate) confirm_for: Duration,
}

impl<'a> Searcher<'a> {
    /// Runs the program as `run` would with no warm starts.
    pub(super) fn runner(self) -> SerialRunner<'a> {
        SerialRunner {
            searcher: self,
            runner: self.session.runner(self.program),
        }
    }

    /// Runs it as [`stream`](Self::stream) does.
    pub(super) fn warm_runner(self) -> SerialRunner<'a> {
        SerialRunner {
            searcher: self,
            runner: self.session.search_runner(self.program),
        }
    }

    /// Judges `tests` on all workers, and gives `visit` each with its result, in order.
    pub(super) fn stream<T: AsTest>(
        self,
        tests: impl Iterator<Item = T> + Send,
        mut visit: impl FnMut(T, TestResult) -> Result<ControlFlow<()>, Stop> + Send,
    ) -> Result<(), Stop> {
        let mut ended = Ok(());
        self.session.stream(self.program, tests, |test, result| {
            let flow = self
                .proceed()
                .and_then(|()| visit(test, self.take(result)?));
            flow.unwrap_or_else(|stop| {
                ended = Err(stop);
                ControlFlow::Break(())
            })
        });
        ended
    }

    /// Lets `improve` shrink a failure for this much CPU `time`. What it has by then stands.
    pub(crate) fn within(
        self,
        time: Duration,
        improve: impl FnOnce(Searcher<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let budget = Some(&Budget::new(time));
        match improve(Searcher { budget, ..self }) {
            Err(Stop::Interrupted) => Ok(()),
            outcome => outcome,
        }
    }

    pub(super) fn may_show(self, input: &str) -> bool {
        !self.withheld.is_some_and(|it| it.holds(input))
    }

    pub(super) fn charge(self, cpu: Duration) {
        if let Some(budget) = self.budget {
            budget.charge(cpu);
        }
    }

    pub(super) fn proceed(self) -> Result<(), Stop> {
        let is_spent = self.budget.is_some_and(Budget::is_spent);
        match is_spent || self.interrupted.load(Ordering::Relaxed) {
            true => Err(Stop::Interrupted),
            false => Ok(()),
        }
    }

    /// Pays for a run, and stops on a result that says nothing about the program.
    fn take(self, result: TestResult) -> Result<TestResult, Stop> {
        // Failing runs are few, and one endless loop would use up what confirming it takes.
        if result.verdict().is_accepted() {
            self.charge(Duration::from_secs_f64(result.usage.cpu_ms / 1000.0));
        }
        match result.verdict().has_score() {
            true => Ok(result),
            false => Err(Stop::Fault(result.ruling)),
        }
    }
}

/// Runs the program on one test at a time.
pub(super) struct SerialRunner<'a> {
    pub(super) searcher: Searcher<'a>,
    runner: Runner<'a>,
}

impl SerialRunner<'_> {
    pub(super) fn judge(&mut self, test: &Test) -> Result<TestResult, Stop> {
        self.searcher.proceed()?;
        self.searcher.take(self.runner.judge(test))
    }

    /// The ruling on `test`, which a search has `seen` fail, if the program fails it on every fresh run.
    pub(super) fn confirm(&mut self, test: &Test, seen: &Ruling) -> Result<Option<Ruling>, Stop> {
        // A fresh run would be no quicker, and a quick search cannot afford to see that.
        if self.searcher.confirm_for.is_zero() && seen.cause == Some(Cause::CpuTime) {
            return Ok(Some(seen.clone()));
        }
        let start = Instant::now();
        let mut first = None;
        for _ in 0..REPEATS {
            let result = self.judge(test)?;
            if result.verdict().is_accepted() {
                return Ok(None);
            }
            first.get_or_insert(result.ruling);
            if start.elapsed() >= self.searcher.confirm_for {
                break;
            }
        }
        Ok(first)
    }
}
