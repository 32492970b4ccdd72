//! Tries a program on generated inputs, and shrinks the first that fails.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::error::CommandError;
use super::search::{Heading, SearchResult, Watch, run};
use crate::judge::{Generator, Judge};
use crate::model::Source;
use crate::problem::Problem;
use crate::search::{self, SHRINKING_TIME, SearchState};

/// Which inputs to try, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Stress {
    /// How long to try inputs. Building and shrinking come on top.
    pub duration: Duration,
    /// The same seed gives the same inputs in the same order.
    pub seed: u64,
    /// The largest capacity, for a jug problem; by default, the problem's bound.
    pub up_to: Option<u32>,
}

/// Judges `source` on generated inputs until one fails, and shrinks that one.
///
/// They come from the problem's generator. A jug problem needs none.
pub fn stress(
    judge: &Judge,
    mut problem: Problem,
    source: &Source,
    options: Stress,
    watch: Watch<'_>,
) -> Result<SearchResult, CommandError> {
    judge.prepare(&mut problem, None)?;
    let session = judge.open(&problem);
    let program = session.context.detect(source);
    let heading = Heading::new(&session, &program);
    let observe = |state: &SearchState| (watch.on_progress)(state.checked, None);
    let mut state = SearchState::default();
    let ended = match problem.jug_rules().filter(|_| problem.generator.is_none()) {
        Some(rules) => run(session, program, watch, &mut state, |searcher, state| {
            let (start, up_to) = (Instant::now(), options.up_to.unwrap_or(u32::MAX).max(1));
            let mut packs = search::drawn(rules, up_to, options.seed);
            // However short the time, no program passes untried.
            let first = packs.next().into_iter();
            let packs = first.chain(packs.take_while(|_| start.elapsed() < options.duration));
            search::sweep(searcher, rules, packs, false, state, observe)?;
            let found = state.confirmed.as_mut();
            found.map_or(Ok(()), |it| {
                searcher.within(SHRINKING_TIME, |searcher| {
                    search::shrink(searcher, rules, &mut it.example)
                })
            })
        }),
        None => {
            let generator = Generator::source(&problem)?;
            run(session, program, watch, &mut state, |searcher, state| {
                let start = OnceLock::new();
                search::stress_generated(searcher, generator, options.seed, state, |state| {
                    observe(state);
                    // The clock starts with the first result, when the problem's programs are built.
                    start.get_or_init(Instant::now).elapsed() < options.duration
                })
            })
        }
    };
    let mut result = SearchResult::new(heading, options.up_to, state, ended.err());
    result.seed = Some(options.seed);
    Ok(result)
}
