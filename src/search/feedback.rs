//! The quick search for a small failing input, which a student's page shows.
//!
//! Students may see what it finds: the inputs owe nothing to the problem's tests, and none is a hidden one.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::budget::Budget;
use super::failure::{Failure, text};
use super::generated::{generated_groups, test_of_example};
use super::inputs::{drawn, pack_size, probes};
use super::searcher::{Searcher, Stop};
use super::shrink::shrink;
use super::sweep::{Found, SearchState, sweep};
use super::withheld::Withheld;
use crate::judge::{Generator, Reusable, Session};
use crate::jugs::{Case, Rules};
use crate::model::{Ruling, SearchOutcome, Source, SubmissionResult, Verdict};
use crate::problem::Test;

/// The CPU time of one student's passing runs, for finding an input and again for shrinking it.
const SEARCH_TIME: Duration = Duration::from_secs(1);
/// The CPU time that the problem's programs get to make the inputs, once for the class.
const MAKING_TIME: Duration = Duration::from_secs(5);
/// How many inputs are generated, or drawn for a jug problem after its probes.
const INPUTS: usize = 500;
/// A longer input is not worth shrinking, and one that stays longer than the second is not shown.
const LONGEST_TRIED: usize = 64 << 10;
const LONGEST_SHOWN: usize = 2 << 10;
/// Any seed will do that gives every student and every run the same inputs.
const SEED: u64 = 0x706f_7572;

/// The inputs that all failed programs for one problem are tried on.
pub(crate) struct SmallInputs<'a> {
    withheld: Withheld,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Jugs(&'a Rules),
    Generated {
        /// With their answers, the shortest first.
        tests: Vec<Test>,
        source: &'a Source,
        generators: Reusable<Generator<'a>>,
    },
}

impl<'a> SmallInputs<'a> {
    /// None if the problem has no way to make inputs.
    pub(crate) fn new(session: &Session<'a>) -> Result<Option<Self>, Ruling> {
        let problem = session.problem();
        let withheld = || Withheld::new(problem, 2 * LONGEST_TRIED as u64);
        if let Some(rules) = problem.jug_rules() {
            let (withheld, kind) = (withheld(), Kind::Jugs(rules));
            return Ok(Some(Self { withheld, kind }));
        }
        let Ok(source) = Generator::source(problem) else {
            return Ok(None);
        };
        let (withheld, generators) = (withheld(), Reusable::new());
        let mut tests = generators.lend(
            || Generator::new(session, source),
            |generator| {
                let (groups, mut tests) = (generated_groups(problem), Vec::new());
                for (index, group) in (0..INPUTS as u64).zip(groups.into_iter().cycle()) {
                    let test = generator.test(group, SEED, index)?;
                    let input = text(&test.input);
                    if input.len() <= LONGEST_TRIED && !withheld.holds(&input) {
                        tests.push((input, test));
                    }
                    if generator.cpu() > MAKING_TIME {
                        break;
                    }
                }
                Ok(tests)
            },
        )?;
        tests.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        tests.dedup_by(|(a, _), (b, _)| a == b);
        let kind = Kind::Generated {
            tests: tests.into_iter().map(|it| it.1).collect(),
            source,
            generators,
        };
        Ok(Some(Self { withheld, kind }))
    }

    /// What the search finds for `source`, which was `graded` so; none if it is not worth making,
    /// or the judge kept it from an outcome.
    pub(crate) fn search(
        &self,
        session: &Session<'a>,
        source: &Source,
        graded: &SubmissionResult,
    ) -> Option<SearchOutcome> {
        // The student has an input already, and any other would cost the whole time limit again.
        if (graded.tests.iter()).any(|it| !it.hidden && it.verdict() == Verdict::TimeLimit) {
            return None;
        }
        let plan = session.context.detect(source).plan.ok()?;
        let searcher = Searcher {
            session,
            program: &session.context.build_submission(&plan).ok()?,
            interrupted: &AtomicBool::new(false),
            budget: Some(&Budget::new(SEARCH_TIME)),
            withheld: Some(&self.withheld),
            confirm_for: Duration::ZERO,
        };
        let mut state = SearchState::default();
        let ended = match &self.kind {
            Kind::Jugs(rules) => search_jugs(searcher, rules, graded.verdict(), &mut state),
            Kind::Generated {
                tests,
                source,
                generators,
            } => first_failure(searcher, tests, &mut state, |failure| {
                failure.improve(searcher, SEARCH_TIME, |shrinker| {
                    let start = || Ok(Generator::new(session, source)?);
                    generators.lend(start, |it| shrinker.reduce(it))
                })
            }),
        };
        if let Err(Stop::Fault(_)) = ended {
            return None;
        }
        for found in [&mut state.confirmed, &mut state.flaky] {
            let input = found.as_ref().map(|it| &*it.example.input);
            if input.is_some_and(|it| it.len() > LONGEST_SHOWN || self.withheld.holds(it)) {
                *found = None;
            }
        }
        if let Some(Found { example, .. }) = &mut state.confirmed {
            let test = test_of_example(session.problem(), example);
            session.explain_one(&plan, &test, &mut example.ruling);
        }
        Some(state.into())
    }
}

/// Each run that breaks a limit is costly, so such an input is left as it is.
fn is_cheap_to_shrink(ruling: &Ruling) -> bool {
    !matches!(ruling.verdict, Verdict::TimeLimit | Verdict::MemoryLimit)
}

/// Tries the probes, the smallest first, and then drawn cases, which have to be shrunk.
fn search_jugs(
    searcher: Searcher<'_>,
    rules: &Rules,
    verdict: Verdict,
    state: &mut SearchState,
) -> Result<(), Stop> {
    let mut cases = Vec::from_iter(probes(rules));
    let probed = cases.len() as u64;
    cases.extend(drawn(rules, u32::MAX, SEED).flatten().take(INPUTS));
    cases.retain(|&case| searcher.may_show(&rules.write_input(&[case])));
    // Short packs keep the narrowing short, and still expose state that is left over.
    let most = if verdict == Verdict::TimeLimit { 1 } else { 8 };
    let packs = cases
        .chunks(pack_size(rules).min(most))
        .map(<[Case]>::to_vec);
    sweep(searcher, rules, packs, false, state, |_| ())?;
    match &mut state.confirmed {
        Some(found) if found.place > probed && is_cheap_to_shrink(&found.example.ruling) => {
            searcher.within(SEARCH_TIME, |it| shrink(it, rules, &mut found.example))
        }
        _ => Ok(()),
    }
}

fn first_failure(
    searcher: Searcher<'_>,
    tests: &[Test],
    state: &mut SearchState,
    reduce: impl FnOnce(&mut Failure) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut failed = None;
    searcher.stream(tests.iter().map(|test| ((), test)), |((), test), result| {
        state.checked += 1;
        failed = (!result.verdict().is_accepted()).then(|| (test.clone(), result.ruling));
        Ok(failed
            .as_ref()
            .map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
    })?;
    let Some((test, seen)) = failed else {
        return Ok(());
    };
    let Some(ruling) = searcher.runner().confirm(&test, &seen)? else {
        return Ok(());
    };
    let mut failure = Failure { test, ruling };
    if is_cheap_to_shrink(&failure.ruling) {
        reduce(&mut failure)?;
    }
    let (place, example) = (state.checked, failure.example());
    state.confirmed = Some(Found { place, example });
    Ok(())
}
