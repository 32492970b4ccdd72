//! The quick search behind a student's page.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::budget::Budget;
use super::inputs::{pack_size, probes};
use super::searcher::Searcher;
use super::sweep::{SearchState, sweep};
use crate::judge::Session;
use crate::jugs::Case;
use crate::language::Program;
use crate::model::SearchOutcome;

/// The first of a few hundred fixed jug inputs that `program` fails, within `time` of its CPU.
///
/// Students may see it: the inputs owe nothing to the problem's tests, and none is a hidden one.
pub(crate) fn small_failure(
    session: &Session<'_>,
    program: &Program,
    time: Duration,
) -> Option<SearchOutcome> {
    let problem = session.problem();
    let rules = problem.jug_rules()?;
    let hidden: HashSet<Vec<Case>> = (problem.tests.iter())
        .filter(|test| test.hidden)
        .filter_map(|test| rules.parse(&test.input.read().ok()?).ok())
        .collect();
    let mut probes = Vec::from_iter(probes(rules));
    probes.retain(|&case| !hidden.contains(&[case][..]));
    // Short packs keep the narrowing short, and still expose state that is left over.
    let packs = probes.chunks(pack_size(rules).min(8));

    let searcher = Searcher {
        session,
        program,
        interrupted: &AtomicBool::new(false),
        budget: Some(&Budget::new(time)),
        confirm_for: Duration::ZERO,
    };
    let mut state = SearchState::default();
    sweep(
        searcher,
        rules,
        packs.map(<[Case]>::to_vec),
        false,
        &mut state,
        |_| (),
    )
    .ok()?;
    let cases = rules.parse(state.confirmed.as_ref()?.example.input.as_bytes());
    (!hidden.contains(&cases.ok()?)).then(|| state.into())
}
