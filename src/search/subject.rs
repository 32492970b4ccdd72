//! The program under search, and the two ways to run it.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::judge::{Runner, Session};
use crate::language::Program;
use crate::model::{Ruling, TestResult};
use crate::problem::Test;

/// A failure counts once it has repeated this often, or for as long as the subject's `doubt`.
const REPEATS: u32 = 10;

/// Shrinking takes a second or two, unless each failing run uses up the time limit.
const SHRINKING_TIME: Duration = Duration::from_secs(20);

/// Why a search ended before it had an answer.
#[derive(Debug)]
pub(crate) enum Halt {
    /// It was told to, or its time was up.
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
    pub(crate) must_stop: &'a (dyn Fn() -> bool + Sync),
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
            let flow = self.proceed().and_then(|()| visit(label, judged(result)?));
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
        let start = Instant::now();
        let must_stop = &|| (self.must_stop)() || start.elapsed() > SHRINKING_TIME;
        match improve(Subject { must_stop, ..self }) {
            Err(Halt::Stopped) => Ok(()),
            outcome => outcome,
        }
    }

    pub(super) fn proceed(self) -> Result<(), Halt> {
        match (self.must_stop)() {
            true => Err(Halt::Stopped),
            false => Ok(()),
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
        judged(self.runner.judge(test))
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

fn judged(result: TestResult) -> Result<TestResult, Halt> {
    match result.verdict().has_score() {
        true => Ok(result),
        false => Err(Halt::Fault(result.ruling)),
    }
}
