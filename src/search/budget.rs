//! Bounds a search by the CPU time of its runs, so that a busy host does not change what it finds.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// How long the clock may run beyond the budget, for time-outs, sleepers and slow tools.
const GRACE: Duration = Duration::from_secs(40);

pub(crate) struct Budget {
    time: Duration,
    start: Instant,
    spent_micros: AtomicU64,
}

impl Budget {
    pub(crate) fn new(time: Duration) -> Self {
        Self {
            time,
            start: Instant::now(),
            spent_micros: AtomicU64::new(0),
        }
    }

    pub(super) fn charge(&self, cpu: Duration) {
        let micros = cpu.as_micros() as u64;
        self.spent_micros.fetch_add(micros, Ordering::Relaxed);
    }

    pub(super) fn is_spent(&self) -> bool {
        let spent = Duration::from_micros(self.spent_micros.load(Ordering::Relaxed));
        spent > self.time || self.start.elapsed() > self.time + GRACE
    }
}
