//! Draws cases of the kinds that programs get wrong.
//!
//! A seed in an old report must still give the same tests, so the generator is written out here
//! and a test pins what it draws. Add kinds freely, but never change how one is drawn.

use super::rules::{Amount, Cover, Kind};
use super::{Case, Rules};

/// How often a kind is tried before it is taken not to exist within the bounds.
const ATTEMPTS: u32 = 2000;

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub(crate) struct Random(u64);

impl Random {
    /// The sequence numbered `stream` of those that `seed` stands for.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).next() ^ stream).next())
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A number from `low` to `high`, or `low` if there is none.
    pub(crate) fn between(&mut self, low: u32, high: u32) -> u32 {
        low + (self.next() % (u64::from(high.saturating_sub(low)) + 1)) as u32
    }

    /// One of `items`, which must not be empty.
    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.between(1, items.len() as u32) as usize - 1]
    }
}

impl Kind {
    const ALL: [Self; 10] = [
        Self::Solvable,
        Self::Long,
        Self::Tie,
        Self::Impossible,
        Self::Overflowing,
        Self::CommonFactor,
        Self::EqualJugs,
        Self::FullJug,
        Self::Lopsided,
        Self::Extreme,
    ];
}

impl Rules {
    /// Whether there are legal cases of `kind` with capacities up to `up_to`.
    pub(super) fn has(&self, kind: Kind, up_to: u32) -> bool {
        self.try_draw(kind, up_to, &mut Random::new(0, 0)).is_some()
    }

    /// The kinds of which there are legal cases with capacities up to `up_to`.
    pub(crate) fn kinds(&self, up_to: u32) -> Vec<Kind> {
        let exists = |kind: &Kind| self.has(*kind, up_to);
        Kind::ALL.into_iter().filter(exists).collect()
    }

    /// What `group` covers: what the problem says, or else a few cases of any kind.
    pub(crate) fn cover(&self, group: &str) -> Cover {
        self.random.get(group).cloned().unwrap_or_else(|| Cover {
            kinds: self.kinds(self.max_capacity()),
            up_to: None,
            cases: Some(Amount(self.max_cases().min(3) as u32)),
        })
    }

    /// The cases of one test that `cover` describes.
    pub(crate) fn draw_for(&self, cover: &Cover, random: &mut Random) -> Vec<Case> {
        let up_to = cover.up_to.map_or(self.max_capacity(), |up_to| up_to.0);
        (0..cover.cases.map_or(1, |cases| cases.0))
            .map(|_| self.draw(random.pick(&cover.kinds), up_to, random))
            .collect()
    }

    /// A legal case with capacities up to `up_to`, of `kind` if the bounds allow one.
    pub(crate) fn draw(&self, kind: Kind, up_to: u32, random: &mut Random) -> Case {
        // All bounds allow `1 1 1`.
        self.try_draw(kind, up_to, random)
            .unwrap_or(Case::new(1, 1, 1))
    }

    fn try_draw(&self, kind: Kind, up_to: u32, random: &mut Random) -> Option<Case> {
        (0..ATTEMPTS).find_map(|_| {
            let mut jugs = draw_jugs(kind, up_to, random);
            let rising = self.input.ordered || random.between(0, 1) == 0;
            if rising != (jugs.capacities[0] <= jugs.capacities[1]) {
                jugs = jugs.mirrored();
            }
            let target = self.draw_target(kind, jugs, random);
            let case = Case { target, ..jugs };
            (case.size() <= up_to && self.allows(case) && self.is_of(kind, case)).then_some(case)
        })
    }

    fn draw_target(&self, kind: Kind, jugs: Case, random: &mut Random) -> u32 {
        let (size, unit, most) = (jugs.size(), jugs.unit(), self.max_target(jugs));
        match kind {
            Kind::Solvable | Kind::CommonFactor | Kind::Lopsided => {
                unit * random.between(1, size.min(most) / unit)
            }
            Kind::Long | Kind::Tie => random.pick(&far_targets(jugs)),
            Kind::Impossible => random.between(1, size.min(most)),
            Kind::Overflowing => {
                let both = jugs.capacities[0] + jugs.capacities[1];
                let reach = random.pick(&[both, most]);
                unit * random.between(size / unit + 1, reach / unit)
            }
            Kind::EqualJugs => {
                let other = random.between(1, size);
                random.pick(&[size, other])
            }
            Kind::FullJug => random.pick(&jugs.capacities),
            Kind::Extreme => random.pick(&[1, 2, size / 2, size - 1, size, most]),
        }
    }

    fn is_of(&self, kind: Kind, case: Case) -> bool {
        let solvable = self.fewest_steps(case).is_some();
        match kind {
            Kind::Solvable | Kind::FullJug | Kind::Lopsided => solvable,
            Kind::Long => solvable && case.unit() == 1,
            Kind::Tie => self.is_tie(case),
            Kind::Impossible => !solvable,
            Kind::Overflowing => case.target > case.size(),
            Kind::CommonFactor => solvable && case.unit() > 1,
            Kind::EqualJugs | Kind::Extreme => true,
        }
    }

    /// The jugs of `case`, with a target that takes as many steps as any.
    pub(crate) fn hardest(&self, case: Case) -> Case {
        let cases = far_targets(case).map(|target| Case { target, ..case });
        let steps = |case: &Case| self.fewest_steps(*case);
        cases.into_iter().max_by_key(steps).unwrap_or(case)
    }
}

fn draw_jugs(kind: Kind, up_to: u32, random: &mut Random) -> Case {
    let [one, other] = match kind {
        Kind::Long => [(); 2].map(|()| random.between(up_to - up_to / 4, up_to)),
        Kind::Impossible | Kind::CommonFactor => {
            let factor = random.between(2, up_to.isqrt() + 1);
            [(); 2].map(|()| factor * random.between(1, up_to / factor))
        }
        Kind::EqualJugs => [random.between(1, up_to); 2],
        Kind::Lopsided => [
            random.between(1, up_to.isqrt() / 3 + 1),
            random.between(up_to.div_ceil(2), up_to),
        ],
        Kind::Extreme => [random.pick(&[1, 2, (up_to - 1).max(1), up_to]), up_to],
        Kind::Solvable | Kind::Tie | Kind::Overflowing | Kind::FullJug => {
            [(); 2].map(|()| random.between(1, up_to))
        }
    };
    Case::new(one, other, 1)
}

/// The amounts in the larger jug where the two chains of steps meet, halfway round.
fn far_targets(jugs: Case) -> [u32; 5] {
    let large = u64::from(jugs.size());
    let small = u64::from(jugs.capacities[0].min(jugs.capacities[1]));
    let halfway = large / u64::from(jugs.unit()) / 2;
    [0, 1, 2, 3, 4].map(|offset| {
        let fills = (halfway + offset).saturating_sub(2).max(1);
        ((fills * small - 1) % large + 1) as u32
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{jugs, pots, pour_count, pour_water};
    use super::*;

    #[test]
    fn every_draw_is_legal_and_of_its_kind() {
        for rules in [pots(), jugs(), pour_water(), pour_count()] {
            for up_to in [1, 2, 9, rules.max_capacity()] {
                for kind in rules.kinds(up_to) {
                    for seed in 0..20 {
                        let case = rules.draw(kind, up_to, &mut Random::new(seed, 0));
                        assert!(rules.allows(case) && case.size() <= up_to, "{case}");
                        assert!(rules.is_of(kind, case), "{case} is not {kind}");
                    }
                }
            }
        }
    }

    #[test]
    fn the_hardest_target_takes_the_most_steps() {
        for rules in [pots(), jugs()] {
            for case in rules.domain(25) {
                let most = rules.fewest_steps(rules.hardest(case));
                assert!(rules.fewest_steps(case) <= most, "{case}");
            }
        }
    }
}
