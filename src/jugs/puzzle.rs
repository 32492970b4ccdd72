//! Two jugs, a tap and a drain.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the two jugs hold.
pub(crate) type State = [u32; 2];

/// One puzzle: measure `target` with two jugs that start empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Case {
    pub(crate) capacities: [u32; 2],
    pub(crate) target: u32,
}

impl Case {
    pub(crate) fn new(first: u32, second: u32, target: u32) -> Self {
        Self {
            capacities: [first, second],
            target,
        }
    }

    /// The larger capacity.
    pub(crate) fn size(self) -> u32 {
        self.capacities[0].max(self.capacities[1])
    }

    /// The amount that everything the jugs can hold is a multiple of.
    pub(crate) fn unit(self) -> u32 {
        let [mut left, mut right] = self.capacities;
        while right != 0 {
            (left, right) = (right, left % right);
        }
        left
    }

    /// The same puzzle with the jugs exchanged.
    pub(crate) fn mirrored(self) -> Self {
        Self::new(self.capacities[1], self.capacities[0], self.target)
    }
}

/// Smaller cases come first: by max(A, B), then A + B, then A, then C.
impl Ord for Case {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let key = |case: &Self| {
            let [first, second] = case.capacities;
            (case.size(), first + second, first, case.target)
        };
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Case {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.capacities;
        write!(formatter, "{first} {second} {}", self.target)
    }
}

/// Which jug must hold the target in the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Goal {
    /// Either of them.
    #[default]
    Either,
    /// The second one.
    Second,
}

impl Goal {
    pub(crate) fn is_met(self, state: State, target: u32) -> bool {
        state[1] == target || (self == Self::Either && state[0] == target)
    }

    /// The most that a jug which counts can hold.
    pub(crate) fn largest_target(self, case: Case) -> u32 {
        match self {
            Self::Either => case.size(),
            Self::Second => case.capacities[1],
        }
    }
}

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    FillFirst,
    FillSecond,
    EmptyFirst,
    EmptySecond,
    PourFirst,
    PourSecond,
}

impl Step {
    pub(crate) const ALL: [Self; 6] = [
        Self::FillFirst,
        Self::FillSecond,
        Self::EmptyFirst,
        Self::EmptySecond,
        Self::PourFirst,
        Self::PourSecond,
    ];

    /// What the jugs hold after this step.
    #[inline]
    pub(crate) fn apply(self, [first, second]: State, capacities: [u32; 2]) -> State {
        match self {
            Self::FillFirst => [capacities[0], second],
            Self::FillSecond => [first, capacities[1]],
            Self::EmptyFirst => [0, second],
            Self::EmptySecond => [first, 0],
            Self::PourFirst => {
                let moved = first.min(capacities[1] - second);
                [first - moved, second + moved]
            }
            Self::PourSecond => {
                let moved = second.min(capacities[0] - first);
                [first + moved, second - moved]
            }
        }
    }
}
