//! The one pool of workers.
//!
//! A worker takes an input and turns it into a job, as by building a program, so one build overlaps
//! with another program's runs. When no input is left, workers join the jobs that are still open.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::iter::Fuse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rustix::process::{self, Resource, Rlimit};
use rustix::thread::{self, CpuSet};

/// A bound on what one worker holds open, and on what it has in transit to its sandboxes.
const DESCRIPTORS_EACH: u64 = 48;
/// Enough for a thousand workers. Some programs that we start loop up to their limit.
const DESCRIPTORS_WANTED: u64 = 1 << 16;

/// The workers of a judge.
#[derive(Clone)]
pub struct Pool {
    count: usize,
    /// One for each worker, or none.
    cores: Vec<usize>,
}

impl Pool {
    /// As many of `jobs` as this process can open files for.
    pub fn new(jobs: usize) -> Self {
        let most = (raise_limit_on_files() / DESCRIPTORS_EACH) as usize;
        let count = jobs.min(most).max(1);

        // With no core to spare, the kernel often leaves two workers' short runs on one core
        // while another idles. With any to spare, it knows best which are free.
        let allowed = thread::sched_getaffinity(None).unwrap_or_default();
        let mut cores: Vec<_> = (0..CpuSet::MAX_CPU)
            .filter(|&core| allowed.is_set(core))
            .collect();
        if cores.len() != count {
            cores.clear();
        }
        Self { count, cores }
    }

    /// One worker, which starts its runs anywhere.
    pub fn one() -> Self {
        Self {
            count: 1,
            cores: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Turns each of `inputs` into a job with `prepare`, and lets workers `work` on each job until
    /// one of them returns. `work` is told the core on which to start its runs.
    pub fn run<I: Iterator + Send, J: Send + Sync>(
        &self,
        inputs: I,
        prepare: impl Fn(I::Item) -> Option<J> + Sync,
        work: impl Fn(&J, Option<usize>) + Sync,
    ) {
        let jobs = Mutex::new(Jobs {
            inputs: inputs.fuse(),
            preparing: 0,
            open: VecDeque::new(),
        });
        let prepared = Condvar::new();
        let serve = |worker: usize| {
            while let Some(job) = next_job(&jobs, &prepared, &prepare) {
                work(&job, self.cores.get(worker).copied());
                lock(&jobs).open.retain(|open| !Arc::ptr_eq(open, &job));
            }
        };
        std::thread::scope(|scope| {
            for worker in 1..self.count {
                // A host that has no more threads to give is served by those that exist.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || serve(worker));
            }
            serve(0);
        });
    }

    /// Does `task` for each of `items`.
    pub fn for_each<I: Iterator + Send>(&self, items: I, task: impl Fn(I::Item) + Sync) {
        let do_whole = |item| {
            task(item);
            None
        };
        self.run(items, do_whole, |(), _| ());
    }

    /// The result of `task` for each of `items`, in their order.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], task: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let Ok(results) = self.try_map(items, |item| Ok::<_, Infallible>(task(item)));
        results
    }

    /// Like [`map`](Self::map), but no task starts after one has failed. The first error counts.
    pub fn try_map<T: Sync, R: Send, E: Send>(
        &self,
        items: &[T],
        task: impl Fn(&T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let results = Mutex::new(Vec::from_iter(items.iter().map(|_| None)));
        let has_failed = AtomicBool::new(false);
        let items = items
            .iter()
            .take_while(|_| !has_failed.load(Ordering::Relaxed));
        self.for_each(items.enumerate(), |(index, item)| {
            let result = task(item);
            has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
            lock(&results)[index] = Some(result);
        });
        lock(&results).drain(..).flatten().collect()
    }
}

/// What the workers share.
struct Jobs<I, J> {
    inputs: Fuse<I>,
    /// How many inputs are being turned into jobs.
    preparing: usize,
    /// The jobs that may have work left.
    open: VecDeque<Arc<J>>,
}

fn next_job<I: Iterator, J>(
    jobs: &Mutex<Jobs<I, J>>,
    prepared: &Condvar,
    prepare: &impl Fn(I::Item) -> Option<J>,
) -> Option<Arc<J>> {
    let mut shared = lock(jobs);
    loop {
        if let Some(input) = shared.inputs.next() {
            shared.preparing += 1;
            drop(shared);
            let job = catch_unwind(AssertUnwindSafe(|| prepare(input)));
            shared = lock(jobs);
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

/// Things that are costly to set up, such as a checker's sandbox. Each serves one worker at a time.
pub struct Reusable<T>(Mutex<Vec<T>>);

impl<T> Default for Reusable<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Reusable<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Lends `task` one that is free or, if none is, one that `make` sets up.
    pub fn lend<R, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
        task: impl FnOnce(&mut T) -> Result<R, E>,
    ) -> Result<R, E> {
        let free = lock(&self.0).pop();
        let mut thing = free.map_or_else(make, Ok)?;
        let outcome = task(&mut thing);
        lock(&self.0).push(thing);
        outcome
    }
}

/// A panic in one worker is already on its way up, so the others need not add their own.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the limit that then holds.
fn raise_limit_on_files() -> u64 {
    let Rlimit { current, maximum } = process::getrlimit(Resource::Nofile);
    let [old, most] = [current, maximum].map(|limit| limit.unwrap_or(u64::MAX));
    let new = DESCRIPTORS_WANTED.min(most).max(old);
    let current = Some(new);
    process::setrlimit(Resource::Nofile, Rlimit { current, maximum }).map_or(old, |()| new)
}
