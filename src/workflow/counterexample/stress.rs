//! Searches that sample the inputs: `stress`, and the quick one behind a feedback page.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::report::{Heading, outcome};
use super::{SearchError, Watch, generator_of};
use crate::judge::{Judge, Session};
use crate::jugs::{Case, Rules};
use crate::language::Program;
use crate::model::{Results, SearchOutcome, Source};
use crate::problem::Problem;
use crate::search::{self, Budget, Generator, Halt, Progress, Subject};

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
    problem: &Problem,
    source: &Source,
    options: Stress,
    watch: Watch<'_>,
) -> Result<Results, SearchError> {
    let session = judge.open(problem);
    let mut progress = Progress::default();
    let ended = match problem.jug_rules().filter(|_| problem.generator.is_none()) {
        Some(rules) => watch.search(
            judge,
            problem,
            source,
            &mut progress,
            |subject, progress| stress_drawn(subject, rules, options, watch, progress),
        ),
        None => {
            let generator = generator_of(problem)?;
            watch.search(
                judge,
                problem,
                source,
                &mut progress,
                |subject, progress| {
                    let generator = &mut Generator::new(&session, generator)?;
                    let start = Instant::now();
                    search::stress_generated(subject, generator, options.seed, progress, |so_far| {
                        (watch.on_progress)(so_far.checked, None);
                        start.elapsed() < options.duration
                    })
                },
            )
        }
    };
    Ok(Results {
        seed: Some(options.seed),
        ..Heading::new(judge, &session, source).results(outcome(progress), ended.err())
    })
}

fn stress_drawn(
    subject: Subject<'_>,
    rules: &Rules,
    options: Stress,
    watch: Watch<'_>,
    progress: &mut Progress,
) -> Result<(), Halt> {
    let start = Instant::now();
    let packs = search::drawn(
        rules,
        options.up_to.unwrap_or(u32::MAX).max(1),
        options.seed,
    )
    .enumerate()
    // However short the time, no program passes untried.
    .take_while(|&(index, _)| index == 0 || start.elapsed() < options.duration)
    .map(|(_, pack)| pack);
    let observe = |so_far: &Progress| (watch.on_progress)(so_far.checked, None);
    search::sweep(subject, rules, packs, false, progress, observe)?;
    match &mut progress.confirmed {
        Some(found) => search::shrink(subject, rules, &mut found.example),
        None => Ok(()),
    }
}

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
    let mut probes = Vec::from_iter(search::probes(rules));
    probes.retain(|&case| !hidden.contains(&[case][..]));
    // Short packs keep the narrowing short, and still expose state that is left over.
    let packs = probes.chunks(search::pack_size(rules).min(8));

    let subject = Subject {
        session,
        program,
        interrupted: &AtomicBool::new(false),
        budget: Some(&Budget::new(time)),
        doubt: Duration::ZERO,
    };
    let mut progress = Progress::default();
    search::sweep(
        subject,
        rules,
        packs.map(<[Case]>::to_vec),
        false,
        &mut progress,
        |_| (),
    )
    .ok()?;
    let cases = rules.parse(progress.confirmed.as_ref()?.example.input.as_bytes());
    (!hidden.contains(&cases.ok()?)).then(|| outcome(progress))
}
