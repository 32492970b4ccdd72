//! The inputs that a search for a student's page must never come up with.

use std::collections::HashSet;

use crate::archive::text;
use crate::problem::Problem;

/// The inputs of a problem's hidden tests, however they are spaced.
pub(crate) struct Withheld(HashSet<blake3::Hash>);

impl Withheld {
    /// Only the first `longest` bytes of each are read. No longer input is ever shown.
    pub(super) fn new(problem: &Problem, longest: u64) -> Self {
        let hidden = problem.tests.iter().filter(|test| test.hidden);
        let starts = hidden.filter_map(|test| test.input.head(longest).ok());
        Self(starts.map(|it| key(&text::decode(&it))).collect())
    }

    pub(super) fn holds(&self, input: &str) -> bool {
        self.0.contains(&key(input))
    }
}

fn key(input: &str) -> blake3::Hash {
    blake3::hash(
        Vec::from_iter(input.split_whitespace())
            .join(" ")
            .as_bytes(),
    )
}
