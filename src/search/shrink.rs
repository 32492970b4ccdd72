//! Shrinks a failing jug input, by trying smaller ones that resemble it.

use std::collections::{BTreeSet, HashSet};

use super::inputs::probes;
use super::searcher::{Searcher, Stop};
use super::sweep::{SearchState, sweep};
use crate::jugs::{Case, Rules};
use crate::model::Counterexample;

/// Replaces `example` by smaller failures, each confirmed, until none is found.
pub(crate) fn shrink(
    searcher: Searcher<'_>,
    rules: &Rules,
    example: &mut Counterexample,
) -> Result<(), Stop> {
    let probes = probes(rules);
    let mut tried = HashSet::new();
    while let Ok(cases) = rules.parse(example.input.as_bytes()) {
        let mut packs = smaller_inputs(rules, &cases, &probes);
        packs.retain(|pack| !tried.contains(pack) && searcher.may_show(&rules.write_input(pack)));
        let (mut state, mut runs) = (SearchState::default(), 0);
        let count = |_: &SearchState| runs += 1;
        sweep(
            searcher,
            rules,
            packs.iter().cloned(),
            false,
            &mut state,
            count,
        )?;
        tried.extend(packs.into_iter().take(runs));
        match state.confirmed {
            Some(found) => *example = found.example,
            None => break,
        }
    }
    Ok(())
}

/// `cases` with one of them made smaller, most promising first.
fn smaller_inputs(rules: &Rules, cases: &[Case], probes: &BTreeSet<Case>) -> Vec<Vec<Case>> {
    let mut inputs = Vec::new();
    if let Some(&largest) = cases.iter().max().filter(|_| cases.len() > 1) {
        // A fault that needs several cases seldom needs these, and may need two alike.
        let tiny: Vec<_> = probes.range(..largest).copied().collect();
        inputs.extend(tiny.chunks(cases.len()).map(<[Case]>::to_vec));
        inputs.extend(tiny.iter().map(|&case| vec![case; cases.len()]));
    }
    for (index, &case) in cases.iter().enumerate() {
        let mut smaller = relatives(rules, case);
        smaller.extend(probes);
        inputs.extend(smaller.range(..case).map(|&other| {
            let mut input = cases.to_vec();
            input[index] = other;
            input
        }));
    }
    inputs
}

/// Legal cases that keep something of `case`: its proportions, differences or length of path.
fn relatives(rules: &Rules, case: Case) -> BTreeSet<Case> {
    let ([first, second], target, size) = (case.capacities, case.target, case.size());
    let each =
        |change: &dyn Fn(u32) -> u32| Case::new(change(first), change(second), change(target));
    let mut cases = vec![case.mirrored(), each(&|number| number / case.unit())];
    for smaller in ladder(size.into()).map(|smaller| smaller as u32) {
        cases.push(each(&|number| number.saturating_sub(size - smaller)));
        cases.push(each(&|number| {
            (u64::from(number) * u64::from(smaller)).div_ceil(size.into()) as u32
        }));
        cases.push(Case::new(smaller - 1, smaller, 1));
    }
    for place in 0..3 {
        let mut numbers = [first, second, target];
        for smaller in ladder(numbers[place].into()) {
            numbers[place] = smaller as u32;
            cases.push(Case::new(numbers[0], numbers[1], numbers[2]));
        }
    }
    cases.retain(|case| !case.capacities.contains(&0));
    let hardest: Vec<_> = cases.iter().map(|&case| rules.hardest(case)).collect();
    let all = cases.into_iter().chain(hardest);
    all.filter(|&case| rules.allows(case)).collect()
}

/// Positive numbers below `number`, rising: far apart at first, then ever closer to it.
fn ladder(number: u64) -> impl Iterator<Item = u64> {
    let far = [1, 2, 3, number / 16, number / 4];
    let near = (1..u64::BITS).map(|shift| number >> shift).chain(1..=3);
    let rungs = far
        .into_iter()
        .chain(near.map(|gap| number.saturating_sub(gap)));
    let rungs: BTreeSet<_> = rungs.filter(|rung| (1..number).contains(rung)).collect();
    rungs.into_iter()
}
