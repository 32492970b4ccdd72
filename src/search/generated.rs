//! Searches with a problem's own generator, whose inputs are opaque text.
//!
//! Editing such an input may make it illegal, and a failure on that would prove nothing. So it is
//! edited only where the problem has a validator. Otherwise the shortest generated failure stands.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use super::failure::Failure;
use super::searcher::{SHRINKING_TIME, Searcher, Stop};
use super::shrink::shrink;
use super::sweep::{Found, SearchState};
use crate::judge::{AsTest, Generator, Reusable};
use crate::model::{Counterexample, Data, Ruling, Source};
use crate::problem::{Group, Problem, Test};

/// How many more inputs are generated after a failure, in the hope of a shorter one.
const MORE_INPUTS: u64 = 200;

/// A test that the worker which runs it generates, so that generators run in parallel.
struct Generated<F>(LazyCell<Result<Test, Ruling>, F>);

impl<F: FnOnce() -> Result<Test, Ruling> + Send> AsTest for Generated<F> {
    fn test(&self) -> Result<&Test, Ruling> {
        self.0.as_ref().map_err(Ruling::clone)
    }
}

/// Judges generated tests until one fails or `goes_on` says no, then looks for a smaller failure.
pub(crate) fn stress_generated(
    searcher: Searcher<'_>,
    source: &Source,
    seed: u64,
    state: &mut SearchState,
    goes_on: impl Fn(&SearchState) -> bool + Sync,
) -> Result<(), Stop> {
    let problem = searcher.session.problem();
    let groups = generated_groups(problem);
    let generators = Reusable::new();
    let start = || Generator::new(searcher.session, source);
    let generate = &|index: u64| {
        let group = groups[index as usize % groups.len()];
        generators.lend(start, |generator| generator.test(group, seed, index))
    };

    let mut failure = None;
    let tests = (0..).map(|index| Generated(LazyCell::new(move || generate(index))));
    searcher.stream(tests, |generated, result| {
        state.checked += 1;
        if !result.verdict().is_accepted() {
            failure = Some((generated.test()?.clone(), result.ruling));
        }
        Ok(match failure.is_none() && goes_on(state) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
    })?;
    let Some((test, first)) = failure else {
        return Ok(());
    };

    let place = state.checked;
    let Some(ruling) = searcher.runner().confirm(&test, &first)? else {
        let example = Failure {
            test,
            ruling: first,
        }
        .example();
        state.flaky = Some(Found { place, example });
        return Ok(());
    };
    let mut best = Failure { test, ruling };
    if let Some(rules) = problem.jug_rules() {
        let example = best.example();
        let found = state.confirmed.insert(Found { place, example });
        return searcher.within(SHRINKING_TIME, |it| shrink(it, rules, &mut found.example));
    }
    let outcome = best.improve(searcher, SHRINKING_TIME, |shrinker| {
        generators.lend(
            || Ok(start()?),
            |generator| {
                shrinker.reduce(generator)?;
                for index in place..place + MORE_INPUTS {
                    if shrinker.is_done() {
                        break;
                    }
                    let group = groups[index as usize % groups.len()];
                    if shrinker.offer(generator.input(group, seed, index)?.0, generator)? {
                        shrinker.reduce(generator)?;
                    }
                }
                Ok(())
            },
        )
    });
    let example = best.example();
    state.confirmed = Some(Found { place, example });
    outcome
}

/// The groups that inputs are generated for, in turn: those with points, if any has them.
pub(super) fn generated_groups(problem: &Problem) -> Vec<&Group> {
    let mut groups = problem.scoring.leaves();
    if groups.iter().any(|group| group.max_score > 0.0) {
        groups.retain(|group| group.max_score > 0.0);
    }
    groups.extend(groups.is_empty().then_some(&problem.scoring));
    groups
}

/// A test that repeats `example`.
pub(crate) fn test_of_example(problem: &Problem, example: &Counterexample) -> Test {
    let mut test = Test {
        answer: example.answer.as_deref().map(Data::from),
        ..Test::new("search", example.input.as_str())
    };
    if let Some(model) = problem.tests.last() {
        test.handle_like(model);
    }
    test
}
