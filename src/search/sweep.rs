//! Runs a list of jug inputs in order, and reports the first that fails.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::narrow::{Narrower, test_of};
use super::subject::{Halt, Subject};
use crate::jugs::{Case, Rules};
use crate::model::{Cause, Counterexample, Ruling};

const LEFT_OVER: &str = "It takes all of these cases to fail. Reset all state between cases.";

/// How far a search has got, and what it has found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// How many cases were tried, up to the failure that ended the search if one did.
    pub(crate) checked: u64,
    /// The first failure that repeated.
    pub(crate) confirmed: Option<Found>,
    /// The first failure that did not.
    pub(crate) flaky: Option<Found>,
    /// How many inputs failed in each way, if the search goes on after a failure.
    pub(crate) failures: BTreeMap<Cause, u64>,
}

/// A failure, and where in the search it came.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Found {
    /// The place of its last case among those tried, counted from 1.
    pub(crate) place: u64,
    pub(crate) example: Counterexample,
}

/// Judges each of `packs` in a run of its own, adding to `progress` and showing it to `observe`.
pub(crate) fn sweep(
    subject: Subject<'_>,
    rules: &Rules,
    packs: impl Iterator<Item = Vec<Case>> + Send,
    keep_going: bool,
    progress: &mut Progress,
    mut observe: impl FnMut(&Progress) + Send,
) -> Result<(), Halt> {
    let mut narrower = Narrower {
        rules,
        fresh: subject.runner(),
        finds_all: keep_going,
    };
    let tests = packs.map(|pack| {
        let test = test_of(rules, &pack);
        (pack, test)
    });
    subject.stream(tests, |pack, result| {
        if result.verdict().is_accepted() {
            progress.checked += pack.len() as u64;
        } else {
            // A pack counts wholly or not at all, so that a search can resume after any halt.
            *progress = after_failure(progress.clone(), &mut narrower, &pack, result.ruling)?;
        }
        observe(progress);
        let has_found = progress.confirmed.is_some() || progress.flaky.is_some();
        Ok(match has_found && !keep_going {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    })
}

fn after_failure(
    mut progress: Progress,
    narrower: &mut Narrower<'_>,
    pack: &[Case],
    ruling: Ruling,
) -> Result<Progress, Halt> {
    for suspect in narrower.narrow(pack, 0, ruling)? {
        let place = progress.checked + suspect.place as u64;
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
        if progress.confirmed.is_none() {
            let test = test_of(narrower.rules, &suspect.cases);
            match narrower.fresh.confirm(&test)? {
                Some(mut ruling) => {
                    if suspect.cases.len() > 1 {
                        ruling.detail_mut().hint = Some(LEFT_OVER.into());
                    }
                    progress.confirmed = Some(found(ruling));
                }
                None => {
                    cause = None;
                    progress.flaky.get_or_insert(found(suspect.ruling.clone()));
                }
            }
        }
        if !narrower.finds_all {
            progress.checked = place;
            return Ok(progress);
        }
        if let Some(cause) = cause {
            *progress.failures.entry(cause).or_default() += 1;
        }
    }
    progress.checked += pack.len() as u64;
    Ok(progress)
}
