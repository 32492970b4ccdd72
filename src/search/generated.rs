//! Searches with a problem's own generator, whose inputs are opaque text.
//!
//! Editing such an input may make it illegal, and a failure on that would prove nothing. So it is
//! edited only where the problem has a validator. Otherwise the shortest generated failure stands.

use std::cell::LazyCell;
use std::ops::{ControlFlow, Range};

use super::searcher::{ColdRunner, SHRINKING_TIME, Searcher, Stop};
use super::shrink::{ladder, shrink};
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
    let Some(ruling) = searcher.runner().confirm(&test)? else {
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
    let outcome = searcher.within(SHRINKING_TIME, |searcher| {
        let cold = &mut searcher.runner();
        for index in place..place + MORE_INPUTS {
            searcher.proceed()?;
            let test = generate(index)?;
            if weight(&text(&test.input)) < weight(&text(&best.test.input)) {
                best.replace_by(test, cold)?;
            }
        }
        generators.lend(
            || Ok(start()?),
            |generator| best.reduce(generator, searcher),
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

pub(super) struct Failure {
    pub(super) test: Test,
    pub(super) ruling: Ruling,
}

impl Failure {
    pub(super) fn example(&self) -> Counterexample {
        Counterexample {
            input: text(&self.test.input),
            answer: self.test.answer.as_ref().map(text),
            ruling: self.ruling.clone(),
        }
    }

    /// Takes `test` in place of its own, if the program fails that too.
    fn replace_by(&mut self, test: Test, cold: &mut ColdRunner<'_>) -> Result<bool, Stop> {
        let Some(ruling) = cold.confirm(&test)? else {
            return Ok(false);
        };
        *self = Self { test, ruling };
        Ok(true)
    }

    /// Edits the input for as long as that makes it smaller, if the problem has a validator.
    pub(super) fn reduce(
        &mut self,
        generator: &mut Generator<'_>,
        searcher: Searcher<'_>,
    ) -> Result<(), Stop> {
        let cold = &mut searcher.runner();
        while !searcher.session.problem().input_validators.is_empty()
            && self.edit(generator, cold)?
        {}
        Ok(())
    }

    /// Makes the first edit that leaves the input legal and failing, if there is one.
    fn edit(
        &mut self,
        generator: &mut Generator<'_>,
        cold: &mut ColdRunner<'_>,
    ) -> Result<bool, Stop> {
        let input = text(&self.test.input);
        let lines: Lines = (input.lines())
            .map(|line| line.split(' ').map(str::to_owned).collect())
            .collect();
        for edited in edits(&lines) {
            cold.searcher.proceed()?;
            let input: String = edited.iter().map(|words| words.join(" ") + "\n").collect();
            if !cold.searcher.may_show(&input) {
                continue;
            }
            let test = Test {
                input: input.into_bytes().into(),
                ..self.test.clone()
            };
            let before = generator.cpu();
            let is_legal = generator.objection(&test)?.is_none();
            let answered = is_legal.then(|| generator.answered(test));
            cold.searcher.charge(generator.cpu() - before);
            if let Some(Ok(test)) = answered
                && self.replace_by(test, cold)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Generated data is in memory, so reading it cannot fail.
pub(super) fn text(data: &Data) -> String {
    String::from_utf8_lossy(&data.read().unwrap_or_default()).into_owned()
}

fn weight(input: &str) -> (usize, &str) {
    (input.len(), input)
}

/// An input as lines of words.
type Lines = Vec<Vec<String>>;

/// Smaller inputs, boldest first: with fewer lines, with fewer words, and with lower numbers.
fn edits(lines: &Lines) -> impl Iterator<Item = Lines> {
    let fewer_lines = chunks(lines.len()).flat_map(move |chunk| {
        let mut rest = lines.clone();
        rest.drain(chunk.clone());
        recounted(rest, chunk.len())
    });
    let fewer_words = (0..lines.len()).flat_map(move |line| {
        chunks(lines[line].len()).flat_map(move |chunk| {
            let mut rest = lines.clone();
            rest[line].drain(chunk.clone());
            recounted(rest, chunk.len())
        })
    });
    let places =
        (0..lines.len()).flat_map(|line| (0..lines[line].len()).map(move |word| (line, word)));
    let lower = places.flat_map(move |(line, word)| {
        let number: i64 = lines[line][word].parse().unwrap_or(0);
        ladder(number.unsigned_abs()).map(move |rung| {
            let mut lowered = lines.clone();
            lowered[line][word] = (rung as i64 * number.signum()).to_string();
            lowered
        })
    });
    fewer_lines.chain(fewer_words).chain(lower)
}

/// The halves of `0..length`, then its quarters, and so on down to single items.
fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length / 2), |size| Some(size / 2));
    sizes.take_while(|&size| size > 0).flat_map(move |size| {
        let starts = (0..length).step_by(size);
        starts.map(move |start| start..length.min(start + size))
    })
}

/// `lines` as they are, and with each number of the first line, which may be a count, lowered.
fn recounted(lines: Lines, removed: usize) -> Vec<Lines> {
    let header = lines.first().into_iter().flatten().take(3).enumerate();
    let lowered = header.filter_map(|(place, word)| {
        let count = word.parse::<usize>().ok()?.checked_sub(removed)?;
        let mut lines = lines.clone();
        lines[0][place] = count.to_string();
        Some(lines)
    });
    let mut variants: Vec<_> = lowered.collect();
    variants.push(lines);
    variants
}
