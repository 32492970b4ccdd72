//! Adds seeded tests to the stored ones, which a program could have learned by heart.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use super::error::PrepareError;
use super::generator::Generator;
use super::host::Judge;
use super::pool::Reusable;
use super::session::Session;
use crate::jugs::Random;
use crate::problem::{Group, Problem, Test};

/// Hidden tests to add, which are dealt in turn to the groups that they are drawn for and scored with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomTests {
    /// The same seed gives the same tests.
    pub seed: u64,
    /// How many. A larger count only adds to the tests of a smaller one.
    pub count: usize,
}

impl RandomTests {
    /// A seed that nobody can know beforehand. It is small enough for any JSON reader to keep exact.
    pub fn fresh_seed() -> u64 {
        RandomState::new().hash_one(()) >> 16
    }
}

pub fn add(judge: &Judge, problem: &mut Problem, random: RandomTests) -> Result<(), PrepareError> {
    let groups = groups(problem);
    if groups.is_empty() {
        return Err(PrepareError::NoGroup(problem.name.clone()));
    }
    let dealt = Vec::from_iter((0..random.count as u64).zip(groups.into_iter().cycle()));
    let mut by_group = BTreeMap::<_, Vec<_>>::new();
    for ((_, group), test) in dealt.iter().zip(make(judge, problem, random.seed, &dealt)?) {
        let added = by_group.entry(group.name.clone()).or_default();
        let name = format!("{}/random-{:03}", group.name, added.len() + 1);
        added.push(Test {
            name: name.trim_start_matches('/').into(),
            hidden: true,
            ..test
        });
    }
    problem.add_tests(|group| by_group.remove(&group.name).unwrap_or_default());
    Ok(())
}

/// A test for each number and group in `dealt`.
fn make(
    judge: &Judge,
    problem: &Problem,
    seed: u64,
    dealt: &[(u64, &Group)],
) -> Result<Vec<Test>, PrepareError> {
    if let Some(rules) = problem.jug_rules().filter(|_| problem.generator.is_none()) {
        let mut covers = BTreeMap::new();
        let tests = dealt.iter().map(|(index, group)| {
            let cover = covers
                .entry(&group.name)
                .or_insert_with(|| rules.cover(&group.name));
            let cases = rules.draw_for(cover, &mut Random::new(seed, *index));
            Test::new("", rules.write_input(&cases).into_bytes())
        });
        return Ok(tests.collect());
    }
    let (source, session) = (Generator::source(problem)?, Session::new(judge, problem));
    let generators = Reusable::new();
    let tests = judge.pool.try_map(dealt, |&(index, group)| {
        let start = || Generator::new(&session, source);
        generators.lend(start, |generator| generator.test(group, seed, index))
    });
    tests.map_err(PrepareError::Tool)
}

/// The groups that say which jug inputs they cover or, if none does, all that have points.
fn groups(problem: &Problem) -> Vec<&Group> {
    let is_covered = |group: &Group| {
        (problem.jug_rules()).is_some_and(|rules| rules.random.contains_key(&group.name))
    };
    let mut groups = problem.scoring.leaves();
    match groups.iter().any(|group| is_covered(group)) {
        true => groups.retain(|group| is_covered(group)),
        false => groups.retain(|group| group.max_score > 0.0),
    }
    groups
}
