//! The two sources of tests: a problem's own, and a caller's stream.

use std::collections::VecDeque;
use std::iter::Fuse;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Session;
use super::runner::skipped;
use super::schedule::{Job, Plan};
use super::score::Tally;
use super::session::lock;
use crate::model::{Provenance, Source, SubmissionResult, TestResult};
use crate::problem::Test;

/// A submission to judge.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The program.
    pub source: Source,
    /// Results that still hold, by the index of their test. These tests are not run again.
    pub known: Vec<Option<TestResult>>,
}

impl From<Source> for Entry {
    fn from(source: Source) -> Self {
        Self {
            source,
            known: Vec::new(),
        }
    }
}

/// Progress in judging. `entry` counts the entries from 0; each one's events come in order.
#[derive(Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "events are passed on, never stored"
)]
pub enum Event<'a> {
    /// A test was run.
    Test {
        /// The submission.
        entry: usize,
        /// The place of the test among the problem's.
        index: usize,
        /// Its result.
        result: &'a TestResult,
    },
    /// A submission has its grade.
    Finished {
        /// The submission.
        entry: usize,
        /// Its result.
        result: SubmissionResult,
    },
}

type Handler<'a> = dyn FnMut(Event<'_>) -> ControlFlow<()> + Send + 'a;

/// The caller's handler of events, which all workers share.
pub struct Listener<'a> {
    on_event: Mutex<Box<Handler<'a>>>,
    stopped: AtomicBool,
}

impl<'a> Listener<'a> {
    pub fn new(on_event: impl FnMut(Event<'_>) -> ControlFlow<()> + Send + 'a) -> Self {
        Self {
            on_event: Mutex::new(Box::new(on_event)),
            stopped: AtomicBool::new(false),
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    fn tell(&self, event: Event<'_>) {
        let mut on_event = lock(&self.on_event);
        if !self.has_stopped() && on_event(event).is_break() {
            self.stopped.store(true, Ordering::Relaxed);
        }
    }
}

/// One submission's way through the problem's tests.
pub struct StoredTests<'a, 'l> {
    tests: &'a [Test],
    listener: &'a Listener<'l>,
    entry: usize,
    name: String,
    language: Option<String>,
    provenance: Option<Provenance>,
    known: Vec<Option<TestResult>>,
    /// None once the submission is finished.
    tally: Option<Tally<'a>>,
    /// How many tests the tally has, and how many were handed out or passed over.
    recorded: usize,
    considered: usize,
    running: VecDeque<usize>,
}

impl<'a, 'l> StoredTests<'a, 'l> {
    /// Builds the submission, unless it is finished without a run.
    pub fn prepare(
        session: &Session<'a>,
        number: usize,
        entry: Entry,
        all_tests: bool,
        listener: &'a Listener<'l>,
    ) -> Option<Job<Self>> {
        let Entry { source, known } = entry;
        let problem = session.problem;
        let (language, provenance) = session.provenance(&source);
        let mut plan = Self {
            tests: &problem.tests,
            listener,
            entry: number,
            name: source.name.clone(),
            language,
            provenance,
            known,
            tally: Some(Tally::new(problem, all_tests)),
            recorded: 0,
            considered: 0,
            running: VecDeque::new(),
        };
        plan.catch_up();
        plan.tally.as_ref()?;
        match session.build(&source) {
            Ok(program) => Some(Job::new(program, plan)),
            Err(ruling) => {
                let max_score = problem.scoring.max_score;
                plan.finish(SubmissionResult::untested(source.name, ruling, max_score));
                None
            }
        }
    }

    /// Records the tests that need no run, up to the first that does.
    fn catch_up(&mut self) {
        let Some(tally) = &mut self.tally else { return };
        while let Some(test) = self.tests.get(self.recorded) {
            let index = self.recorded;
            let must_run = tally.needs(index) && !is_known(&self.known, index);
            if must_run || self.running.front() == Some(&index) {
                return;
            }
            tally.record(match self.known.get_mut(index).and_then(Option::take) {
                Some(known) => TestResult {
                    name: test.name.clone(),
                    hidden: test.hidden,
                    ..known
                },
                None => skipped(test),
            });
            self.recorded += 1;
        }
        if let Some(tally) = self.tally.take() {
            let result = tally.finish(self.name.as_str());
            self.finish(result);
        }
    }

    fn finish(&mut self, mut result: SubmissionResult) {
        result.language = self.language.take();
        result.provenance = self.provenance.take();
        self.listener.tell(Event::Finished {
            entry: self.entry,
            result,
        });
    }

    fn needs(&self, index: usize) -> bool {
        !self.listener.has_stopped() && self.tally.as_ref().is_some_and(|tally| tally.needs(index))
    }
}

fn is_known(known: &[Option<TestResult>], index: usize) -> bool {
    known.get(index).is_some_and(Option::is_some)
}

impl<'a> Plan for StoredTests<'a, '_> {
    type Ticket = (usize, &'a Test);

    fn test(ticket: &Self::Ticket) -> &Test {
        ticket.1
    }

    fn next(&mut self) -> Option<Self::Ticket> {
        let mut candidates = self.considered.max(self.recorded)..self.tests.len();
        let index = candidates.find(|&index| !is_known(&self.known, index) && self.needs(index));
        self.considered = candidates.start;
        self.running.extend(index);
        index.map(|index| (index, &self.tests[index]))
    }

    fn wants(&self, &(index, _): &Self::Ticket) -> bool {
        self.needs(index)
    }

    fn record(&mut self, (index, _): Self::Ticket, result: TestResult) {
        if self.needs(index) {
            self.listener.tell(Event::Test {
                entry: self.entry,
                index,
                result: &result,
            });
        }
        self.running.pop_front();
        if let Some(tally) = self.tally.as_mut().filter(|_| !self.listener.has_stopped()) {
            tally.record(result);
            self.recorded += 1;
            self.catch_up();
        }
    }
}

/// A caller's tests, whose results go straight back to it.
pub struct Streamed<I, F> {
    tests: Fuse<I>,
    on_result: F,
    stopped: bool,
}

impl<I: Iterator, F> Streamed<I, F> {
    pub fn new(tests: I, on_result: F) -> Self {
        Self {
            tests: tests.fuse(),
            on_result,
            stopped: false,
        }
    }
}

impl<I, F> Plan for Streamed<I, F>
where
    I: Iterator<Item = Test> + Send,
    F: FnMut(Test, TestResult) -> ControlFlow<()> + Send,
{
    type Ticket = Test;

    fn test(ticket: &Test) -> &Test {
        ticket
    }

    fn next(&mut self) -> Option<Test> {
        if self.stopped {
            None
        } else {
            self.tests.next()
        }
    }

    fn wants(&self, _: &Test) -> bool {
        !self.stopped
    }

    fn record(&mut self, test: Test, result: TestResult) {
        self.stopped = self.stopped || (self.on_result)(test, result).is_break();
    }
}
