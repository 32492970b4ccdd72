//! Hands one job's tasks out to workers, and puts their results back in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use super::pool::lock;
use crate::model::TestResult;

/// Which tests a program runs, and what becomes of the results. It is called under a lock.
pub trait Schedule: Send {
    /// A test that was handed out.
    type Task: Send;

    /// The next test to run. Once there is none, there never is, unless the schedule is held.
    fn next(&mut self) -> Option<Self::Task>;

    /// Whether no more tests may start until those that were handed out are recorded.
    fn is_held(&mut self) -> bool {
        false
    }

    /// Whether the result of a test that was handed out can still matter.
    fn wants(&self, task: &Self::Task) -> bool;

    /// Takes each result, in the order in which the tests were handed out.
    fn record(&mut self, task: Self::Task, result: TestResult);
}

/// A schedule that several workers take tests from.
pub struct Queue<S: Schedule> {
    state: Mutex<State<S>>,
    /// Tells the workers that wait for a held schedule that it may have moved on.
    released: Condvar,
}

struct State<S: Schedule> {
    schedule: S,
    recorded: usize,
    /// How many workers wait for the schedule.
    sleepers: usize,
    /// Whether a worker has panicked, and so will never give its tests back.
    is_broken: bool,
    /// A place for each test that was handed out and is not yet recorded.
    waiting: VecDeque<Option<(S::Task, TestResult)>>,
}

impl<S: Schedule> Queue<S> {
    pub fn new(schedule: S) -> Self {
        let state = Mutex::new(State {
            schedule,
            recorded: 0,
            sleepers: 0,
            is_broken: false,
            waiting: VecDeque::new(),
        });
        let released = Condvar::new();
        Self { state, released }
    }

    /// The next test, with its place. Only a worker that has none under way may wait for one.
    pub fn take(&self, may_wait: bool) -> Option<(usize, S::Task)> {
        let mut state = lock(&self.state);
        while state.schedule.is_held() {
            if !may_wait || state.is_broken {
                return None;
            }
            state.sleepers += 1;
            state = (self.released.wait(state)).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        let task = state.schedule.next()?;
        state.waiting.push_back(None);
        Some((state.recorded + state.waiting.len() - 1, task))
    }

    pub fn wants(&self, task: &S::Task) -> bool {
        lock(&self.state).schedule.wants(task)
    }

    pub fn give_back(&self, place: usize, task: S::Task, result: TestResult) {
        let state = &mut *lock(&self.state);
        state.waiting[place - state.recorded] = Some((task, result));
        while let Some(Some((task, result))) = state.waiting.pop_front_if(|next| next.is_some()) {
            state.recorded += 1;
            state.schedule.record(task, result);
        }
        if state.sleepers > 0 {
            self.released.notify_all();
        }
    }

    /// Does `work`, and frees the workers that wait for its tests if it panics.
    pub fn guard(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            lock(&self.state).is_broken = true;
            self.released.notify_all();
            resume_unwind(panic);
        }
    }
}
