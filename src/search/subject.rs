//! The program under search, and the two ways to run it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::budget::Budget;
use crate::judge::{Runner, Session};
use crate::language::Program;
use crate::model::{Ruling, TestResult};
use crate::problem::Test;

/// A failure counts once it has repeated this often, or for as long as the subject's `doubt`.
const REPEATS: u32 = 10;

/// Shrinking takes a second or two, unless the program is slow to start or to finish.
const SHRINKING_TIME: Duration = Duration::from_secs(20);

/// Why a search ended before it had an answer.
#[derive(Debug)]
pub(crate) enum Halt {
    /// It was told to, or its budget was spent.
    Stopped,
    /// A ruling that says nothing about the program, such as `JE`.
    Fault(Ruling),
}

impl From<Ruling> for Halt {
    fn from(ruling: Ruling) -> Self {
        Self::Fault(ruling)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) program: &'a Program,
    pub(crate) interrupted: &'a AtomicBool,
    pub(crate) budget: Option<&'a Budget>,
    /// How long a failure is repeated at most, after the one fresh run that each gets.
    pub(crate) doubt: Duration,
}

impl<'a> Subject<'a> {
    pub(super) fn runner(self) -> Fresh<'a> {
        Fresh {
            subject: self,
            runner: self.session.runner(self.program),
        }
    }

    /// Judges `tests` on all workers, and gives `visit` each result in order, with its label.
    pub(super) fn stream<T: Send>(
        self,
        tests: impl Iterator<Item = (T, Test)> + Send,
        mut visit: impl FnMut(T, TestResult) -> Result<ControlFlow<()>, Halt> + Send,
    ) -> Result<(), Halt> {
        let (sender, labels) = mpsc::channel();
        let tests = tests.map_while(move |(label, test)| sender.send(label).ok().map(|()| test));
        let mut halt = None;
        let halt_slot = &mut halt;
        self.session.stream(self.program, tests, move |_, result| {
            let Ok(label) = labels.try_recv() else {
                unreachable!("a label is sent before its test is handed out");
            };
            let flow = self
                .proceed()
                .and_then(|()| visit(label, self.take(result)?));
            flow.unwrap_or_else(|halt| {
                *halt_slot = Some(halt);
                ControlFlow::Break(())
            })
        });
        halt.map_or(Ok(()), Err)
    }

    /// Lets `improve` shrink a failure for a limited time. What it has by then stands.
    pub(super) fn for_a_while(
        self,
        improve: impl FnOnce(Subject<'_>) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let budget = Some(&Budget::new(SHRINKING_TIME));
        match improve(Subject { budget, ..self }) {
            Err(Halt::Stopped) => Ok(()),
            outcome => outcome,
        }
    }

    pub(super) fn proceed(self) -> Result<(), Halt> {
        let is_spent = self.budget.is_some_and(Budget::is_spent);
        match is_spent || self.interrupted.load(Ordering::Relaxed) {
            true => Err(Halt::Stopped),
            false => Ok(()),
        }
    }

    /// Pays for a run, and halts on a result that says nothing about the program.
    fn take(self, result: TestResult) -> Result<TestResult, Halt> {
        // Failing runs are few, and one endless loop would use up what confirming it takes.
        if let Some(budget) = self.budget.filter(|_| result.verdict().is_accepted()) {
            budget.charge(&result.usage);
        }
        match result.verdict().has_score() {
            true => Ok(result),
            false => Err(Halt::Fault(result.ruling)),
        }
    }
}

/// Runs the subject as `run` would, one test at a time.
pub(super) struct Fresh<'a> {
    pub(super) subject: Subject<'a>,
    runner: Runner<'a>,
}

impl Fresh<'_> {
    pub(super) fn judge(&mut self, test: &Test) -> Result<TestResult, Halt> {
        self.subject.proceed()?;
        self.subject.take(self.runner.judge(test))
    }

    /// The ruling on `test`, if the program fails it on every fresh run.
    pub(super) fn confirm(&mut self, test: &Test) -> Result<Option<Ruling>, Halt> {
        let start = Instant::now();
        let mut first = None;
        for _ in 0..REPEATS {
            let result = self.judge(test)?;
            if result.verdict().is_accepted() {
                return Ok(None);
            }
            first.get_or_insert(result.ruling);
            if start.elapsed() >= self.subject.doubt {
                break;
            }
        }
        Ok(first)
    }
}
