//! Runs a list of jug inputs in order, and reports the first that fails.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::narrow::{Narrower, test_of};
use super::searcher::{Searcher, Stop};
use crate::jugs::{Case, Rules};
use crate::model::{Cause, Counterexample, Ruling, SearchOutcome};

const LEFT_OVER: &str = "It takes all of these cases to fail. Reset all state between cases.";
const FLAKY: &str =
    "Look for uninitialised memory, random numbers, threads, or a time near the limit.";

/// How far a search has got, and what it has found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SearchState {
    /// How many cases were tried, up to the failure that ended the search if one did.
    pub(crate) checked: u64,
    /// The first failure that repeated.
    pub(crate) confirmed: Option<Found>,
    /// The first failure that did not.
    pub(crate) flaky: Option<Found>,
    /// How many inputs failed in each way, if the search goes on after a failure.
    pub(crate) failures: BTreeMap<Cause, u64>,
}

impl From<SearchState> for SearchOutcome {
    /// What was found, with no claim that it is complete.
    fn from(state: SearchState) -> Self {
        let flaky = state.flaky.map(|Found { mut example, .. }| {
            let ruling = &mut example.ruling;
            ruling.message = format!("Flaky: a fresh run passed this input. {}", ruling.message);
            ruling.advise(FLAKY);
            example
        });
        Self {
            checked: state.checked,
            counterexample: state.confirmed.map(|found| found.example),
            flaky,
            failures: state.failures,
            ..Self::default()
        }
    }
}

/// A failure, and where in the search it came.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Found {
    /// The place of its last case among those tried, counted from 1.
    pub(crate) place: u64,
    pub(crate) example: Counterexample,
}

/// Judges each of `packs` in a run of its own, adding to `state` and showing it to `observe`.
pub(crate) fn sweep(
    searcher: Searcher<'_>,
    rules: &Rules,
    packs: impl Iterator<Item = Vec<Case>> + Send,
    keep_going: bool,
    state: &mut SearchState,
    mut observe: impl FnMut(&SearchState) + Send,
) -> Result<(), Stop> {
    let mut narrower = Narrower {
        rules,
        cold: searcher.runner(),
        finds_all: keep_going,
    };
    let tests = packs.map(|pack| {
        let test = test_of(rules, &pack);
        (pack, test)
    });
    searcher.stream(tests, |(pack, _), result| {
        if result.verdict().is_accepted() {
            state.checked += pack.len() as u64;
        } else {
            // A pack counts wholly or not at all, so that a search can resume after any stop.
            *state = after_failure(state.clone(), &mut narrower, &pack, result.ruling)?;
        }
        observe(state);
        let has_found = state.confirmed.is_some() || state.flaky.is_some();
        Ok(match has_found && !keep_going {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    })
}

fn after_failure(
    mut state: SearchState,
    narrower: &mut Narrower<'_>,
    pack: &[Case],
    ruling: Ruling,
) -> Result<SearchState, Stop> {
    for suspect in narrower.narrow(pack, 0, ruling)? {
        let place = state.checked + suspect.place as u64;
        let found = |ruling| Found {
            place,
            example: Counterexample {
                input: narrower.rules.write_input(&suspect.cases),
                answer: None,
                ruling,
            },
        };
        let mut cause = suspect.ruling.cause;
        // Only the failure that is reported is repeated. Later ones are just counted.
        if state.confirmed.is_none() {
            let test = test_of(narrower.rules, &suspect.cases);
            match narrower.cold.confirm(&test, &suspect.ruling)? {
                Some(mut ruling) => {
                    if suspect.cases.len() > 1 {
                        ruling.advise(LEFT_OVER);
                    }
                    state.confirmed = Some(found(ruling));
                }
                None => {
                    cause = None;
                    state.flaky.get_or_insert(found(suspect.ruling.clone()));
                }
            }
        }
        if !narrower.finds_all {
            state.checked = place;
            return Ok(state);
        }
        if let Some(cause) = cause {
            *state.failures.entry(cause).or_default() += 1;
        }
    }
    state.checked += pack.len() as u64;
    Ok(state)
}
