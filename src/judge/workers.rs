//! How many workers the host can serve, and which core each starts its runs on.

use rustix::process::{self, Resource, Rlimit};
use rustix::thread::{self, CpuSet};

/// A bound on what one worker holds open, and on what it has in transit to its sandboxes.
const DESCRIPTORS_EACH: u64 = 48;
/// Enough for a thousand workers. Some programs that we start loop up to their limit.
const DESCRIPTORS_WANTED: u64 = 1 << 16;

/// The workers of a judge.
#[derive(Clone)]
pub struct Workers {
    count: usize,
    /// One for each worker, or none.
    cores: Vec<usize>,
}

impl Workers {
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

    /// The core of the worker with this number, counted from 0.
    pub fn core(&self, worker: usize) -> Option<usize> {
        self.cores.get(worker).copied()
    }
}

/// Returns the limit that then holds.
fn raise_limit_on_files() -> u64 {
    let Rlimit { current, maximum } = process::getrlimit(Resource::Nofile);
    let [old, most] = [current, maximum].map(|limit| limit.unwrap_or(u64::MAX));
    let new = DESCRIPTORS_WANTED.min(most).max(old);
    let current = Some(new);
    process::setrlimit(Resource::Nofile, Rlimit { current, maximum }).map_or(old, |()| new)
}
