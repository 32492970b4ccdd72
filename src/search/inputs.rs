//! The lists of jug inputs that searches try. Each item is a pack: the cases of one run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::jugs::{Case, Random, Rules};
use crate::model::Shard;

/// Enough cases that starting the program costs little beside solving them.
const LARGEST_PACK: usize = 100;

/// The work in a drawn pack, as the sum of its cases' sizes, beyond which no case is added.
const HEAVIEST_PACK: u32 = 50_000;

/// The probes hold every case with no number above this.
const TINY: u32 = 6;

/// How many cases go into one run.
pub(crate) fn pack_size(rules: &Rules) -> usize {
    rules.max_cases().min(LARGEST_PACK)
}

/// One machine's part of a domain. The packs are dealt out in turn, so all get equal work.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Share {
    pub(crate) shard: Shard,
    pub(crate) pack_size: u64,
}

impl Share {
    /// Its packs of `domain`, after those that hold its first `done` cases.
    pub(crate) fn packs(
        self,
        mut domain: impl Iterator<Item = Case> + Send,
        done: u64,
    ) -> impl Iterator<Item = Vec<Case>> + Send {
        let mut gap = self.place_in_domain(done.next_multiple_of(self.pack_size) + 1) - 1;
        std::iter::from_fn(move || {
            let pack = domain.by_ref().skip(gap as usize);
            let pack: Vec<_> = pack.take(self.pack_size as usize).collect();
            gap = self.pack_size * u64::from(self.shard.count - 1);
            Some(pack).filter(|pack| !pack.is_empty())
        })
    }

    /// The place in the whole domain of the case that has `place` in this part. Both count from 1.
    pub(crate) fn place_in_domain(self, place: u64) -> u64 {
        let (pack, offset) = ((place - 1) / self.pack_size, (place - 1) % self.pack_size);
        let pack = pack * u64::from(self.shard.count) + u64::from(self.shard.number - 1);
        pack * self.pack_size + offset + 1
    }

    /// How many of the domain's `total` cases it holds.
    pub(crate) fn size(self, total: u64) -> u64 {
        let round = self.pack_size * u64::from(self.shard.count);
        let others_first = self.pack_size * u64::from(self.shard.number - 1);
        let last = (total % round).saturating_sub(others_first);
        total / round * self.pack_size + last.min(self.pack_size)
    }
}

/// Endless packs of every kind and size of case, the same for the same `seed`.
pub(crate) fn drawn(
    rules: &Rules,
    up_to: u32,
    seed: u64,
) -> impl Iterator<Item = Vec<Case>> + Send {
    let up_to = up_to.min(rules.max_capacity());
    let kinds = rules.kinds(up_to);
    (0..).map(move |index| {
        let random = &mut Random::new(seed, index);
        let length = random.between(1, pack_size(rules) as u32) as usize;
        let length = random.pick(&[length.min(3), length]);
        let (mut pack, mut weight) = (Vec::<Case>::new(), 0);
        while pack.len() < length && weight < HEAVIEST_PACK {
            let smaller = up_to >> random.between(0, up_to.ilog2());
            let size = random.pick(&[up_to, smaller]);
            let mut case = rules.draw(random.pick(&kinds), size, random);
            // The same jugs twice in a row catch what a program caches.
            if let Some(&last) = pack.last().filter(|_| random.between(0, 7) == 0) {
                let again = Case {
                    target: case.target,
                    ..last
                };
                case = if rules.allows(again) { again } else { last };
            }
            weight += case.size();
            pack.push(case);
        }
        pack
    })
}

/// A few hundred fixed cases that expose most mistakes: tiny, of each kind by size, and extreme.
pub(crate) fn probes(rules: &Rules) -> BTreeSet<Case> {
    let largest = rules.max_capacity();
    let kinds = rules.kinds(largest);
    let mut probes: BTreeSet<_> = rules.domain(TINY).collect();
    let sizes = std::iter::successors(Some(largest), |size| Some(size * 2 / 3));
    for size in sizes.take_while(|&size| size > TINY) {
        let random = &mut Random::new(0, size.into());
        probes.extend(kinds.iter().map(|&kind| rules.draw(kind, size, random)));
        let longest = Case::new(size - 1, size, 1);
        probes.extend([longest, longest.mirrored()].map(|case| rules.hardest(case)));
    }
    for small in [1, 2, 3, largest - 1] {
        let at_bounds =
            [1, 2, largest - 1, largest].map(|target| Case::new(small, largest, target));
        probes.extend(
            at_bounds
                .into_iter()
                .flat_map(|case| [case, case.mirrored()]),
        );
    }
    probes.retain(|&case| rules.allows(case));
    probes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jugs::testing::{pots, pour_count, pour_water};

    #[test]
    fn the_shares_make_up_the_domain_and_resume_anywhere() {
        let rules = pour_water();
        let domain: Vec<_> = rules.domain(9).collect();
        for (count, pack_size) in [(1, 1), (3, 1), (3, 10), (4, 100)] {
            let mut places = Vec::new();
            for number in 1..=count {
                let shard = Shard { number, count };
                let share = Share { shard, pack_size };
                let cases = |done| {
                    share
                        .packs(rules.domain(9), done)
                        .flatten()
                        .collect::<Vec<_>>()
                };
                let all = cases(0);
                assert_eq!(all.len() as u64, share.size(domain.len() as u64));
                for (done, case) in (0..).zip(&all) {
                    let place = share.place_in_domain(done + 1);
                    assert_eq!(domain[place as usize - 1], *case);
                    let rest = all.get(done.next_multiple_of(pack_size) as usize..);
                    assert_eq!(cases(done), rest.unwrap_or_default());
                    places.push(place);
                }
            }
            places.sort_unstable();
            assert!(places.into_iter().eq(1..=domain.len() as u64));
        }
    }

    #[test]
    fn every_drawn_pack_is_a_legal_input() {
        for rules in [pots(), pour_water(), pour_count()] {
            for pack in drawn(&rules, u32::MAX, 5).take(40) {
                assert_eq!(rules.parse(rules.write_input(&pack).as_bytes()), Ok(pack));
            }
        }
    }
}
