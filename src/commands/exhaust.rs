//! Tries every legal input of a jug problem, on one machine or on many.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::search::{self, Heading, SearchResult, Watch};
use crate::judge::Judge;
use crate::model::{Results, Ruling, Shard, Source, Verdict, digest};
use crate::problem::Problem;
use crate::report;
use crate::search::{Found, SearchState, Share, Stop, pack_size, sweep};
use crate::store::{Conditions, Job, JobKind, Manifest, ProgramKey, Shards, Store, StoreError};

const RESULTS: &str = "results.json";

/// The most work that is lost when the process is killed.
const SAVE_EVERY: Duration = Duration::from_millis(500);

/// What to try, and where to keep the progress.
#[derive(Clone, Debug)]
pub struct Exhaust {
    /// The largest number in any input; by default, the problem's bounds.
    pub up_to: Option<u32>,
    /// Whether to count all failures, in place of stopping at the first.
    pub keep_going: bool,
    /// The part of the inputs to try.
    pub shard: Shard,
    /// The folder to keep the progress and the results in, and to resume from.
    pub out: Option<PathBuf>,
}

/// One shard's search, as it is stored.
#[derive(Serialize, Deserialize)]
struct Record {
    heading: Heading,
    up_to: Option<u32>,
    keep_going: bool,
    /// How many cases all shards have together.
    total: Option<u64>,
    share: Share,
    state: SearchState,
    /// Whether it came to its end, or to the failure that ends it.
    finished: bool,
    /// The ruling on a program that did not compile.
    unbuilt: Option<Ruling>,
}

/// Judges `source` on the whole domain of `problem`, smallest input first.
pub fn exhaust(
    judge: &Judge,
    problem: &Problem,
    source: &Source,
    options: &Exhaust,
    watch: Watch<'_>,
) -> Result<SearchResult, CommandError> {
    let Some(rules) = problem.jug_rules() else {
        return Err(CommandError::NoDomain(problem.name.clone()));
    };
    let Exhaust {
        up_to,
        keep_going,
        shard,
        ..
    } = *options;
    let bound = up_to.unwrap_or(u32::MAX).max(1);
    let (session, source) = (judge.open(problem), source.in_memory());
    let program = session.context.detect(&source);
    let (key, conditions) = (
        ProgramKey::new(&source, &program),
        Conditions::of(&session)?,
    );
    let basis = conditions.basis(&shard.to_string(), &key, &(up_to, keep_going));
    let mut record = Record {
        heading: Heading::new(&session, &program),
        up_to,
        keep_going,
        total: rules.domain_size(bound),
        share: Share {
            shard,
            pack_size: pack_size(rules) as u64,
        },
        state: SearchState::default(),
        finished: false,
        unbuilt: None,
    };
    let store = Store::open(
        options.out.as_deref(),
        Job::new(JobKind::Exhaust, &problem.name, shard),
    )?;
    if store.is_current(&basis)?
        && let Some(earlier) = store.result(&basis.subject)?
    {
        record.resume(earlier);
    }
    let save = |record: &Record| store.put_result(&basis, record.unbuilt.is_none(), record);

    let mut stop = None;
    if !record.finished {
        // Results of an earlier search must not pass for this one's if it is killed.
        store.begin()?;
        store.withdraw(RESULTS)?;
        let (total, mut state) = (record.own_total(), record.state.clone());
        let packs = record.share.packs(rules.domain(bound), state.checked);
        let mut saved_at = Instant::now();
        let observe = |state: &SearchState| {
            (watch.on_progress)(state.checked, total);
            if saved_at.elapsed() > SAVE_EVERY {
                record.state = state.clone();
                record.finished = state.confirmed.is_some() && !keep_going;
                // A store that stays unwritable is reported when the search ends.
                let _ = save(&record);
                saved_at = Instant::now();
            }
        };
        match search::run(session, program, watch, &mut state, |searcher, state| {
            sweep(searcher, rules, packs, keep_going, state, observe)
        }) {
            Err(Stop::Fault(ruling)) if ruling.verdict == Verdict::CompileError => {
                record.unbuilt = Some(ruling)
            }
            ended => stop = ended.err(),
        }
        (record.state, record.finished) = (state, stop.is_none());
    }
    save(&record)?;
    if record.finished {
        let mut manifest = Manifest::new(judge.isolation());
        manifest.inputs = vec![
            ("another program".into(), digest(&(&key.hash, &key.entry))),
            ("another compiler".into(), digest(&key.toolchain)),
            (
                "another --up-to or --keep-going".into(),
                digest(&(up_to, keep_going)),
            ),
        ];
        manifest.inputs.extend(conditions.inputs(&problem.name));
        manifest
            .subjects
            .insert((shard.number as usize, basis.subject.clone()));
        store.finish(&manifest)?;
    }
    Ok(record.publish(stop, &store)?)
}

/// Adds up the shards' searches.
pub(super) fn merge(shards: &Shards, target: &Store) -> Result<SearchResult, StoreError> {
    let mut manifest = shards.copy_into(target)?;
    let mut whole: Option<Record> = None;
    for (_, subject) in &manifest.subjects {
        let mut part: Record = target
            .result(subject)?
            .ok_or_else(|| StoreError::Absent(target.folder().into()))?;
        let state = &mut part.state;
        for found in state.confirmed.iter_mut().chain(&mut state.flaky) {
            found.place = part.share.place_in_domain(found.place);
        }
        match &mut whole {
            Some(whole) => add(&mut whole.state, part.state),
            None => whole = Some(part),
        }
    }
    let mut whole = whole.expect("there is a shard");
    whole.share.shard = Shard::WHOLE;
    if !whole.keep_going {
        stop_at_first_failure(&mut whole.state);
    }
    // The sum is as current as the first shard's search, so `exhaust` can resume from it.
    let subject = Shard::WHOLE.to_string();
    target.derive_result(&shards.first().job().shard.to_string(), &subject, &whole)?;
    manifest.subjects = [(1, subject)].into();
    target.finish(&manifest)?;
    whole.publish(None, target)
}

fn add(sum: &mut SearchState, part: SearchState) {
    let earlier =
        |one: Option<Found>, other| one.into_iter().chain(other).min_by_key(|found| found.place);
    sum.checked += part.checked;
    sum.confirmed = earlier(sum.confirmed.take(), part.confirmed);
    sum.flaky = earlier(sum.flaky.take(), part.flaky);
    for (cause, count) in part.failures {
        *sum.failures.entry(cause).or_default() += count;
    }
}

/// Forgets what other shards did beyond the point at which one machine would have stopped.
fn stop_at_first_failure(state: &mut SearchState) {
    let found = state.confirmed.iter().chain(&state.flaky);
    if let Some(first) = found.map(|found| found.place).min() {
        state.checked = first;
        state.confirmed.take_if(|found| found.place > first);
        state.flaky.take_if(|found| found.place > first);
    }
}

impl Record {
    /// How many cases its shard has.
    fn own_total(&self) -> Option<u64> {
        self.total.map(|total| self.share.size(total))
    }

    /// Goes on from where the same search had got to.
    fn resume(&mut self, earlier: Self) {
        (self.state, self.finished) = (earlier.state, earlier.finished);
        // A flaky failure that ended the search gets another try, from the start of its pack.
        if let Some(flaky) = self.state.flaky.take_if(|_| !self.keep_going) {
            self.state.checked = (flaky.place - 1) / self.share.pack_size * self.share.pack_size;
            self.finished = false;
        }
    }

    fn publish(self, stop: Option<Stop>, store: &Store) -> Result<SearchResult, StoreError> {
        let (total, stop) = (self.own_total(), stop.or(self.unbuilt.map(Stop::Fault)));
        let mut result = SearchResult::new(self.heading, self.up_to, self.state, stop);
        result.outcome.total = total;
        result.outcome.complete =
            result.ruling().verdict.is_accepted() && self.share.shard == Shard::WHOLE;
        store.publish(RESULTS, |out| {
            report::json(&Results::from(result.clone()), out)
        })?;
        Ok(result)
    }
}
