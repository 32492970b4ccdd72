//! The one scheduler: it spreads programs over workers, and puts each one's results in order.
//!
//! A worker takes a program, builds it and runs its tests on a sandbox of its own, so one
//! program's build overlaps with another's runs. When no program is left, workers join the ones
//! that are still running.

use std::collections::VecDeque;
use std::iter::Fuse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use super::Session;
use super::runner::Runner;
use super::session::lock;
use super::trial::Purpose;
use crate::language::Program;
use crate::model::TestResult;
use crate::problem::Test;

/// Which tests a program runs, and what becomes of the results.
pub trait Plan: Send {
    /// A test that was handed out.
    type Ticket: Send;

    fn test(ticket: &Self::Ticket) -> &Test;

    /// The next test to run. Once there is none, there never is, unless the plan is held.
    fn next(&mut self) -> Option<Self::Ticket>;

    /// Whether no more tests may start until those that were handed out are recorded.
    fn is_held(&mut self) -> bool {
        false
    }

    /// Whether the result of a test that was handed out can still matter.
    fn wants(&self, ticket: &Self::Ticket) -> bool;

    /// Takes each result, in the order in which the tests were handed out.
    fn record(&mut self, ticket: Self::Ticket, result: TestResult);
}

/// A program with its plan.
pub struct Job<P: Plan> {
    program: Program,
    queue: Mutex<Queue<P>>,
    /// Tells the workers that wait for a held plan that it may have moved on.
    released: Condvar,
}

struct Queue<P: Plan> {
    plan: P,
    recorded: usize,
    /// How many workers wait for the plan.
    sleepers: usize,
    /// Whether a worker has panicked, and so will never give its tests back.
    is_broken: bool,
    /// A place for each test that was handed out and is not yet recorded.
    waiting: VecDeque<Option<(P::Ticket, TestResult)>>,
}

impl<P: Plan> Job<P> {
    pub fn new(program: Program, plan: P) -> Self {
        let queue = Queue {
            plan,
            recorded: 0,
            sleepers: 0,
            is_broken: false,
            waiting: VecDeque::new(),
        };
        Self {
            program,
            queue: Mutex::new(queue),
            released: Condvar::new(),
        }
    }

    /// The next test. Only a worker that has none under way may wait for one.
    fn take(&self, may_wait: bool) -> Option<(usize, P::Ticket)> {
        let mut queue = lock(&self.queue);
        while queue.plan.is_held() {
            if !may_wait || queue.is_broken {
                return None;
            }
            queue.sleepers += 1;
            queue = (self.released.wait(queue)).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        let ticket = queue.plan.next()?;
        queue.waiting.push_back(None);
        Some((queue.recorded + queue.waiting.len() - 1, ticket))
    }

    fn give_back(&self, place: usize, ticket: P::Ticket, result: TestResult) {
        let queue = &mut *lock(&self.queue);
        queue.waiting[place - queue.recorded] = Some((ticket, result));
        while let Some(Some((ticket, result))) = queue.waiting.pop_front_if(|next| next.is_some()) {
            queue.recorded += 1;
            queue.plan.record(ticket, result);
        }
        if queue.sleepers > 0 {
            self.released.notify_all();
        }
    }

    /// Runs tests until none is left. While runs are short, the next is queued in the sandbox
    /// before the last is checked, so that the sandbox never waits for this thread.
    fn work(&self, mut runner: Runner<'_>) {
        let mut started = VecDeque::new();
        loop {
            while started.len() < runner.depth()
                && let Some((place, ticket)) = self.take(started.is_empty())
            {
                let attempt = runner.start(P::test(&ticket));
                started.push_back((place, ticket, attempt));
            }
            let Some((place, ticket, attempt)) = started.pop_front() else {
                return;
            };
            let result = match runner.is_slow() && !lock(&self.queue).plan.wants(&ticket) {
                true => runner.abandon(P::test(&ticket)),
                false => runner.finish(P::test(&ticket), attempt),
            };
            self.give_back(place, ticket, result);
        }
    }
}

/// What the workers share.
struct Board<I, P: Plan> {
    inputs: Fuse<I>,
    /// How many inputs are being turned into jobs.
    preparing: usize,
    /// The jobs that may have tests left.
    open: VecDeque<Arc<Job<P>>>,
}

/// Turns each of `inputs` into a job with `prepare`, and works all jobs off.
pub fn run<I, P>(
    session: &Session<'_>,
    inputs: I,
    purpose: Purpose,
    prepare: impl Fn(I::Item) -> Option<Job<P>> + Sync,
) where
    I: Iterator + Send,
    P: Plan,
{
    let board = Mutex::new(Board {
        inputs: inputs.fuse(),
        preparing: 0,
        open: VecDeque::new(),
    });
    let prepared = Condvar::new();
    let work = |worker| {
        let core = session.workers.core(worker);
        while let Some(job) = next_job(&board, &prepared, &prepare) {
            let runner = Runner::new(session, job.program.clone(), purpose, core);
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job.work(runner))) {
                lock(&job.queue).is_broken = true;
                job.released.notify_all();
                resume_unwind(panic);
            }
            lock(&board).open.retain(|open| !Arc::ptr_eq(open, &job));
        }
    };
    thread::scope(|scope| {
        for worker in 1..session.workers.count() {
            // A host that has no more threads to give is served by those that exist.
            let _ = thread::Builder::new().spawn_scoped(scope, move || work(worker));
        }
        work(0);
    });
}

fn next_job<I: Iterator, P: Plan>(
    board: &Mutex<Board<I, P>>,
    prepared: &Condvar,
    prepare: &impl Fn(I::Item) -> Option<Job<P>>,
) -> Option<Arc<Job<P>>> {
    let mut shared = lock(board);
    loop {
        if let Some(input) = shared.inputs.next() {
            shared.preparing += 1;
            drop(shared);
            let job = catch_unwind(AssertUnwindSafe(|| prepare(input)));
            shared = lock(board);
            shared.preparing -= 1;
            prepared.notify_all();
            // Only now can a panic go on without leaving the other workers waiting for ever.
            if let Some(job) = job.unwrap_or_else(|panic| resume_unwind(panic)) {
                let job = Arc::new(job);
                shared.open.push_back(Arc::clone(&job));
                return Some(job);
            }
        } else if let Some(job) = shared.open.pop_front() {
            shared.open.push_back(Arc::clone(&job));
            return Some(job);
        } else if shared.preparing > 0 {
            shared = prepared
                .wait(shared)
                .unwrap_or_else(PoisonError::into_inner);
        } else {
            return None;
        }
    }
}
