//! Which cases are legal, and all of them in order.

use super::{Case, Rules};

/// Above this capacity, counting the cases pair by pair would hold up the start of a search.
const LARGEST_COUNTED: u32 = 3000;

/// A bound that a case breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Breach {
    #[error("a capacity must be from 1 to {0}")]
    Capacity(u32),
    #[error("the target must be from 1 to {0}")]
    Target(u32),
    #[error("the first capacity must not exceed the second")]
    Order,
    #[error("the capacities must be coprime, but both are multiples of {0}")]
    Factor(u32),
    #[error("it has no solution, and the problem promises one")]
    Impossible,
}

impl Rules {
    pub(crate) fn allows(&self, case: Case) -> bool {
        self.breach(case).is_none()
    }

    pub(super) fn breach(&self, case: Case) -> Option<Breach> {
        let [first, second] = case.capacities;
        Some(
            if first.min(second) == 0 || case.size() > self.max_capacity() {
                Breach::Capacity(self.max_capacity())
            } else if self.input.ordered && first > second {
                Breach::Order
            } else if self.input.coprime && case.unit() > 1 {
                Breach::Factor(case.unit())
            } else if !(1..=self.max_target(case)).contains(&case.target) {
                Breach::Target(self.max_target(case))
            } else if self.impossible.is_none() && self.fewest_steps(case).is_none() {
                Breach::Impossible
            } else {
                return None;
            },
        )
    }

    /// The bound on the target for the jugs of `case`.
    pub(super) fn max_target(&self, case: Case) -> u32 {
        self.input.max_target.map_or(case.size(), |most| most.0)
    }

    /// Every legal case with no number above `up_to`, smallest first.
    pub(crate) fn domain(&self, up_to: u32) -> impl Iterator<Item = Case> + Send {
        (1..=up_to.min(self.max_capacity()))
            .flat_map(|size| self.pairs(size))
            .flat_map(move |jugs| {
                let (unit, count) = self.targets(jugs, up_to);
                (1..count + 1).map(move |multiple| Case {
                    target: unit * multiple,
                    ..jugs
                })
            })
    }

    /// How many cases [`Self::domain`] has, unless counting them would take long.
    pub(crate) fn domain_size(&self, up_to: u32) -> Option<u64> {
        let largest = up_to.min(self.max_capacity());
        let targets = |jugs| u64::from(self.targets(jugs, up_to).1);
        if !self.input.coprime && self.impossible.is_some() {
            // All pairs of one size have the same targets.
            let pairs = |size| {
                if self.input.ordered {
                    size
                } else {
                    2 * size - 1
                }
            };
            let layer = |size| u64::from(pairs(size)) * targets(Case::new(size, size, 1));
            return Some((1..=largest).map(layer).sum());
        }
        let pairs = (1..=largest).flat_map(|size| self.pairs(size));
        (largest <= LARGEST_COUNTED).then(|| pairs.map(targets).sum())
    }

    /// The legal pairs of jugs whose larger one holds `size`.
    fn pairs(&self, size: u32) -> impl Iterator<Item = Case> + Send {
        let rising = (1..=size).map(move |smaller| Case::new(smaller, size, 1));
        rising
            .filter(|jugs| !self.input.coprime || jugs.unit() == 1)
            .flat_map(|jugs| {
                let both_orders = !self.input.ordered && jugs != jugs.mirrored();
                std::iter::once(jugs).chain(both_orders.then(|| jugs.mirrored()))
            })
    }

    /// The legal targets for `jugs` are the first so many multiples of a unit: returns both.
    fn targets(&self, jugs: Case, up_to: u32) -> (u32, u32) {
        let most = self.max_target(jugs).min(up_to);
        if self.impossible.is_some() {
            return (1, most);
        }
        let unit = jugs.unit();
        (unit, most.min(self.goal.largest_target(jugs)) / unit)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{jugs, pots, pour_count, pour_water, rules_with};
    use super::*;

    #[test]
    fn the_domain_is_every_legal_case_in_order() {
        let any_factor = rules_with("jugs", "coprime = true", "").unwrap();
        let any_order = rules_with("jugs", "ordered = true", "").unwrap();
        for rules in [pots(), jugs(), pour_count(), any_factor, any_order] {
            let numbers = (0..13 * 13 * 13).map(|n| Case::new(n / 169, n / 13 % 13, n % 13));
            let mut legal: Vec<_> = numbers.filter(|&case| rules.allows(case)).collect();
            legal.sort();
            assert_eq!(rules.domain(12).collect::<Vec<_>>(), legal);
            assert_eq!(rules.domain_size(12), Some(legal.len() as u64));
        }
    }

    #[test]
    fn whole_domains_are_counted() {
        assert_eq!(pots().domain_size(u32::MAX), Some(671_650));
        assert_eq!(pour_water().domain_size(u32::MAX), Some(202_870_719));
        assert_eq!(pour_count().domain_size(u32::MAX), Some(40_000_u64.pow(3)));
    }
}
