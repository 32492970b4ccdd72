//! The length of a shortest path in O(log(A + B)), which is all that a right answer needs.
//!
//! A path that wastes no step always pours the same way: it fills the source when that is empty,
//! empties the sink when that is full, and pours after each. So there are two such chains of
//! steps. After `fills` fills and `empties` empties the jugs hold
//! `fills × source − empties × sink` together, which is solved for the target. The tests hold this
//! against the breadth-first search.

use super::{Case, Goal, Rules};

impl Rules {
    /// The length of a shortest path, or none if the case is impossible.
    pub fn fewest_steps(&self, case: Case) -> Option<u32> {
        chains(self.goal, case).map(|[one, other]| one.min(other))
    }

    /// Whether there is more than one shortest path.
    pub(crate) fn is_tie(&self, case: Case) -> bool {
        chains(self.goal, case).is_some_and(|[one, other]| one == other)
    }
}

/// The steps that it takes when the first jug is the source, and when the second is.
fn chains(goal: Goal, case: Case) -> Option<[u32; 2]> {
    let unit = case.unit();
    if case.target > goal.largest_target(case) || !case.target.is_multiple_of(unit) {
        return None;
    }
    let [first, second] = case.capacities.map(|capacity| i64::from(capacity / unit));
    let target = i64::from(case.target / unit);
    Some([
        chain(first, second, target, goal == Goal::Either),
        chain(second, first, target, true),
    ])
}

/// The steps until a jug holds `target`, for coprime capacities. `source_counts` says whether the
/// source may be that jug.
fn chain(source: i64, sink: i64, target: i64, source_counts: bool) -> u32 {
    if source_counts && target == source {
        return 1;
    }
    let fills = (target * inverse(source, sink) - 1).rem_euclid(sink) + 1;
    let empties = (fills * source - target) / sink;
    // What fits in the source is left over there, before the sink is emptied and takes it.
    let saved = i64::from(source_counts && target < source);
    (2 * (fills + empties - saved)) as u32
}

/// A number whose product with `value` is 1 modulo `modulus`, by Euclid's extended algorithm.
fn inverse(value: i64, modulus: i64) -> i64 {
    let (mut previous, mut current) = ((value, 1), (modulus, 0));
    while current.0 != 0 {
        let quotient = previous.0 / current.0;
        let next = (
            previous.0 - quotient * current.0,
            previous.1 - quotient * current.1,
        );
        (previous, current) = (current, next);
    }
    previous.1
}
