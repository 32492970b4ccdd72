//! The two schedules of tests: a problem's own, and a caller's stream.

use std::collections::{HashMap, VecDeque};
use std::iter::Fuse;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::context::{Context, Detected};
use super::grader::Grader;
use super::pool::lock;
use super::queue::Schedule;
use super::runner::skipped;
use super::score::Tally;
use crate::language::Program;
use crate::model::{Provenance, Source, SubmissionResult, TestResult};
use crate::problem::{Problem, Test};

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

    fn tell_result(&self, entry: usize, index: usize, result: &TestResult) {
        self.tell(Event::Test {
            entry,
            index,
            result,
        });
    }

    fn tell(&self, event: Event<'_>) {
        let mut on_event = lock(&self.on_event);
        if !self.has_stopped() && on_event(event).is_break() {
            self.stopped.store(true, Ordering::Relaxed);
        }
    }
}

/// One submission's way through the problem's tests.
///
/// Its visible tests end before any hidden one starts. A run can leave traces that a later one can
/// read, such as the process ids that it used up, and students see what a visible run prints.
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
    /// The pass over the visible tests, while it lasts.
    visible_pass: Option<VisiblePass<'a>>,
    /// The results of that pass, until their turn comes.
    early: HashMap<usize, TestResult>,
    /// How many tests the tally has, and how many were handed out or passed over.
    recorded: usize,
    considered: usize,
    running: VecDeque<usize>,
}

/// Finds the visible tests that may count, by supposing that the hidden ones pass.
struct VisiblePass<'a> {
    tally: Tally<'a>,
    /// The index after the last visible test.
    end: usize,
}

impl<'a, 'l> StoredTests<'a, 'l> {
    pub fn new(
        problem: &'a Problem,
        entry: usize,
        known: Vec<Option<TestResult>>,
        all_tests: bool,
        listener: &'a Listener<'l>,
    ) -> Self {
        Self {
            tests: &problem.tests,
            listener,
            entry,
            name: String::new(),
            language: None,
            provenance: None,
            known,
            tally: Some(Tally::new(problem, all_tests)),
            visible_pass: VisiblePass::new(problem, all_tests),
            early: HashMap::new(),
            recorded: 0,
            considered: 0,
            running: VecDeque::new(),
        }
    }

    pub fn graded_by(mut self, grader: Grader<'a>) -> Self {
        self.tally = self.tally.map(|it| it.graded_by(grader));
        self
    }

    /// Builds the submission, unless it is finished without a run.
    pub fn start(mut self, context: &Context<'_>, submission: Detected) -> Option<(Program, Self)> {
        self.language = submission.language();
        (self.name, self.provenance) = (submission.name, submission.provenance);
        self.catch_up();
        self.tally.as_ref()?;
        match submission
            .plan
            .and_then(|plan| context.build_submission(&plan))
        {
            Ok(program) => Some((program, self)),
            Err(ruling) => {
                let max_score = context.problem.scoring.max_score;
                self.finish(SubmissionResult::untested(&self.name, ruling, max_score));
                None
            }
        }
    }

    /// Records the tests that need no run, up to the first that does.
    fn catch_up(&mut self) {
        if !self.end_visible_pass() {
            return;
        }
        let Some(tally) = &mut self.tally else { return };
        while let Some(test) = self.tests.get(self.recorded) {
            let index = self.recorded;
            if let Some(result) = self.early.remove(&index) {
                if tally.needs(index) {
                    self.listener.tell_result(self.entry, index, &result);
                }
                tally.record(result);
                self.recorded += 1;
                continue;
            }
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

    /// Takes the pass over the visible tests as far as it goes without a run. True if it is over.
    fn end_visible_pass(&mut self) -> bool {
        let Some(VisiblePass { tally, end }) = &mut self.visible_pass else {
            return true;
        };
        for (index, test) in self.tests[..*end].iter().enumerate().skip(self.recorded) {
            let known = self.known.get(index).and_then(Option::as_ref);
            match self.early.get(&index).or(known) {
                Some(result) => tally.record(result.clone()),
                None if test.hidden => tally.suppose_accepted(skipped(test)),
                None if tally.needs(index) || self.running.front() == Some(&index) => return false,
                None => tally.record(skipped(test)),
            }
            self.recorded += 1;
        }
        (self.visible_pass, self.recorded, self.considered) = (None, 0, 0);
        true
    }

    /// Finds the next test to hand out in this pass, and passes over those before it.
    fn upcoming(&mut self) -> Option<usize> {
        let end = self
            .visible_pass
            .as_ref()
            .map_or(self.tests.len(), |pass| pass.end);
        let found = (self.considered.max(self.recorded)..end).find(|&index| {
            let must_wait = self.visible_pass.is_some() && self.tests[index].hidden;
            let has_result = is_known(&self.known, index) || self.early.contains_key(&index);
            !must_wait && !has_result && self.needs(index)
        });
        self.considered = found.unwrap_or(end);
        found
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
        let early = self.visible_pass.as_ref().map(|pass| &pass.tally);
        let tally = early.or(self.tally.as_ref());
        !self.listener.has_stopped() && tally.is_some_and(|tally| tally.needs(index))
    }
}

impl<'a> VisiblePass<'a> {
    /// None unless `problem` has both kinds of test.
    fn new(problem: &'a Problem, all_tests: bool) -> Option<Self> {
        problem.tests.iter().find(|test| test.hidden)?;
        Some(Self {
            end: problem.tests.iter().rposition(|test| !test.hidden)? + 1,
            tally: Tally::new(problem, all_tests),
        })
    }
}

fn is_known(known: &[Option<TestResult>], index: usize) -> bool {
    known.get(index).is_some_and(Option::is_some)
}

impl<'a> Schedule for StoredTests<'a, '_> {
    type Task = (usize, &'a Test);

    fn next(&mut self) -> Option<Self::Task> {
        let index = self.upcoming()?;
        self.considered += 1;
        self.running.push_back(index);
        Some((index, &self.tests[index]))
    }

    fn is_held(&mut self) -> bool {
        self.visible_pass.is_some() && !self.running.is_empty() && self.upcoming().is_none()
    }

    fn wants(&self, &(index, _): &Self::Task) -> bool {
        self.needs(index)
    }

    fn record(&mut self, (index, _): Self::Task, result: TestResult) {
        self.running.pop_front();
        if self.visible_pass.is_some() {
            self.early.insert(index, result);
            return self.catch_up();
        }
        if self.needs(index) {
            self.listener.tell_result(self.entry, index, &result);
        }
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

impl<I, F> Schedule for Streamed<I, F>
where
    I: Iterator<Item: Send> + Send,
    F: FnMut(I::Item, TestResult) -> ControlFlow<()> + Send,
{
    type Task = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        (!self.stopped).then(|| self.tests.next())?
    }

    fn wants(&self, _: &I::Item) -> bool {
        !self.stopped
    }

    fn record(&mut self, test: I::Item, result: TestResult) {
        self.stopped = self.stopped || (self.on_result)(test, result).is_break();
    }
}
