//! Adds seeded tests to the stored ones, which a program could have learned by heart.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use super::{SearchError, generator_of};
use crate::judge::Judge;
use crate::jugs::Random;
use crate::problem::{Group, Problem, Test};
use crate::search::Generator;

/// A seed that nobody can know beforehand. It is small enough for any JSON reader to keep exact.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 16
}

/// Adds `count` hidden tests, dealt in turn to the groups that they are drawn for and scored with.
///
/// The same seed gives the same tests, and a larger `count` only adds to them.
pub fn add_random_tests(
    judge: &Judge,
    problem: &mut Problem,
    seed: u64,
    count: usize,
) -> Result<(), SearchError> {
    let mut tests = random_tests(judge, problem, seed, count)?;
    problem.add_tests(|group| tests.remove(&group.name).unwrap_or_default());
    Ok(())
}

/// The new tests, by the name of their group.
fn random_tests(
    judge: &Judge,
    problem: &Problem,
    seed: u64,
    count: usize,
) -> Result<BTreeMap<String, Vec<Test>>, SearchError> {
    let mut tests = BTreeMap::<_, Vec<_>>::new();
    if count == 0 {
        return Ok(tests);
    }
    let groups = groups(problem);
    if groups.is_empty() {
        return Err(SearchError::NoGroup(problem.name.clone()));
    }
    type Maker<'a> = Box<dyn FnMut(&Group, u64) -> Result<Test, SearchError> + 'a>;
    let mut make: Maker<'_> = match problem.jug_rules().filter(|_| problem.generator.is_none()) {
        Some(rules) => {
            let covers: BTreeMap<_, _> = (groups.iter())
                .map(|group| (&group.name, rules.cover(&group.name)))
                .collect();
            Box::new(move |group, index| {
                let cases = rules.draw_for(&covers[&group.name], &mut Random::new(seed, index));
                Ok(Test::new("", rules.write_input(&cases).into_bytes()))
            })
        }
        None => {
            let generator = Generator::new(&judge.open(problem), generator_of(problem)?);
            let mut generator = generator.map_err(SearchError::Tool)?;
            Box::new(move |group, index| {
                generator
                    .test(group, seed, index)
                    .map_err(SearchError::Tool)
            })
        }
    };
    for (index, group) in (0..count as u64).zip(groups.iter().cycle()) {
        let added = tests.entry(group.name.clone()).or_default();
        let name = format!("{}/random-{:03}", group.name, added.len() + 1);
        added.push(Test {
            name: name.trim_start_matches('/').into(),
            hidden: true,
            ..make(group, index)?
        });
    }
    Ok(tests)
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
