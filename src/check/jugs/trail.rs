//! Replays submitted steps, keeping only those that an explanation can need.

use crate::jugs::{Case, State, Step};

/// A path of up to this many steps is shown whole.
pub(super) const SHORT_PATH: u64 = 60;

/// How many steps of a longer path are shown on each side of the one at fault.
pub(super) const CONTEXT: u64 = 6;

/// A submitted step.
#[derive(Clone, Copy)]
pub(super) struct Taken {
    pub(super) step: Step,
    /// Its place in the path, counted from 1.
    pub(super) number: u64,
    /// Its line in the output.
    pub(super) line: u64,
    /// What the jugs hold after it.
    pub(super) state: State,
}

/// The steps submitted for one case.
#[derive(Default)]
pub(super) struct Trail {
    /// The line on which the answer starts.
    pub(super) start: u64,
    pub(super) state: State,
    pub(super) length: u64,
    /// The number of the first step after which either jug held the target.
    pub(super) first_sighting: Option<u64>,
    /// The first `head` steps, and the latest ones.
    pub(super) kept: Vec<Taken>,
    head: usize,
}

impl Trail {
    /// Starts the answer on `line` to a case whose shortest path has `fewest` steps.
    pub(super) fn restart(&mut self, line: u64, fewest: Option<u64>) {
        self.start = line;
        self.state = [0, 0];
        self.length = 0;
        self.first_sighting = None;
        self.kept.clear();
        // By step `fewest + 1`, a path has left every shortest one.
        self.head = (fewest.unwrap_or(0).max(SHORT_PATH) + 1 + CONTEXT) as usize;
    }

    #[inline]
    pub(super) fn take(&mut self, step: Step, case: Case, line: u64) {
        const TAIL: usize = 2 * CONTEXT as usize;
        self.state = step.apply(self.state, case.capacities);
        self.length += 1;
        if self.state.contains(&case.target) {
            self.first_sighting.get_or_insert(self.length);
        }
        match self.kept.len() {
            0 => self.kept.reserve(self.head),
            length if length == self.head + 2 * TAIL => {
                self.kept.drain(self.head..self.head + TAIL);
            }
            _ => {}
        }
        self.kept.push(Taken {
            step,
            number: self.length,
            line,
            state: self.state,
        });
    }
}
