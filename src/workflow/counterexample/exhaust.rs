//! Tries every legal input of a jug problem, on one machine or on many.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::report::{Heading, outcome};
use super::{SearchError, Watch};
use crate::judge::Judge;
use crate::model::{Results, Ruling, SearchOutcome, Shard, Source, Verdict};
use crate::problem::Problem;
use crate::report;
use crate::search::{Found, Halt, Progress, Share, pack_size, sweep};
use crate::store::{Job, JobKind, Store, StoreError};

const TABLE: &str = "exhaust";
const KEY: &str = "search";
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

/// One search, as it is stored.
#[derive(Clone, Serialize, Deserialize)]
struct Record {
    heading: Heading,
    terms: Terms,
    share: Share,
    progress: Progress,
    /// Whether it came to its end, or to the failure that ends it.
    finished: bool,
    /// The ruling on a program that did not compile.
    unbuilt: Option<Ruling>,
}

/// What the outcome depends on, besides the heading's provenance.
#[derive(Clone, Serialize, Deserialize)]
struct Terms {
    /// The version of pourjudge.
    #[serde(default)]
    version: String,
    checker: String,
    toolchain: Option<String>,
    up_to: Option<u32>,
    keep_going: bool,
    /// How many cases all shards have together.
    total: Option<u64>,
}

/// Judges `source` on the whole domain of `problem`, smallest input first.
pub fn exhaust(
    judge: &Judge,
    problem: &Problem,
    source: &Source,
    options: &Exhaust,
    watch: Watch<'_>,
) -> Result<Results, SearchError> {
    let Some(rules) = problem.jug_rules() else {
        return Err(SearchError::NoDomain(problem.name.clone()));
    };
    let up_to = options.up_to.unwrap_or(u32::MAX).max(1);
    let session = judge.open(problem);
    let identity = session.identify(source).ok();
    let checker = problem.checker_fingerprint().map_err(|cause| {
        let path = problem.origin.to_string().into();
        SearchError::Io { path, cause }
    })?;
    let mut record = Record {
        heading: Heading::new(judge, &session, source),
        terms: Terms {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            checker,
            toolchain: identity.map(|identity| identity.fingerprint),
            up_to: options.up_to,
            keep_going: options.keep_going,
            total: rules.domain_size(up_to),
        },
        share: Share {
            shard: options.shard,
            pack_size: pack_size(rules) as u64,
        },
        progress: Progress::default(),
        finished: false,
        unbuilt: None,
    };
    let job = Job {
        kind: JobKind::Exhaust,
        problem: problem.name.clone(),
        shard: options.shard,
    };
    let store = options.out.as_ref().map(|out| Store::open(out, job));
    let store = store.transpose()?;
    if let Some(store) = &store {
        record.resume(store)?;
    }

    let mut halt = None;
    if !record.finished {
        let (total, mut progress) = (record.total(), record.progress.clone());
        let packs = record.share.packs(rules.domain(up_to), progress.checked);
        let mut saved_at = Instant::now();
        let observe = |progress: &Progress| {
            (watch.on_progress)(progress.checked, total);
            if let Some(store) = store.as_ref().filter(|_| saved_at.elapsed() > SAVE_EVERY) {
                record.progress = progress.clone();
                record.finished = progress.confirmed.is_some() && !options.keep_going;
                // A store that stays unwritable is reported when the search ends.
                let _ = store.put(TABLE, KEY, &record);
                saved_at = Instant::now();
            }
        };
        let ended = watch.search(
            judge,
            problem,
            source,
            &mut progress,
            |subject, progress| sweep(subject, rules, packs, options.keep_going, progress, observe),
        );
        halt = match ended {
            Err(Halt::Fault(ruling)) if ruling.verdict == Verdict::CompileError => {
                record.unbuilt = Some(ruling);
                None
            }
            ended => ended.err(),
        };
        record.progress = progress;
        record.finished = halt.is_none();
    }
    record.conclude(halt, store.as_ref())
}

/// Joins finished `shards`, given in order, into what one machine would have left in `target`.
pub(crate) fn join(shards: &[Store], target: &Store) -> Result<Results, SearchError> {
    let mut joined: Option<Record> = None;
    for store in shards {
        let record: Option<Record> = store.get(TABLE, KEY)?;
        let Some(mut record) = record.filter(|record| record.finished) else {
            return Err(SearchError::Unfinished(store.folder().into()));
        };
        let progress = &mut record.progress;
        for found in progress.confirmed.iter_mut().chain(&mut progress.flaky) {
            found.place = record.share.place_in_domain(found.place);
        }
        let Some(joined) = &mut joined else {
            joined = Some(record);
            continue;
        };
        if let Some(what) = joined.difference(&record) {
            let (one, other) = (shards[0].folder().into(), store.folder().into());
            return Err(SearchError::Mismatched { one, other, what });
        }
        add(&mut joined.progress, record.progress);
    }
    let mut joined = joined.ok_or_else(|| StoreError::Absent(target.folder().into()))?;
    joined.share.shard = Shard::WHOLE;
    if !joined.terms.keep_going {
        stop_at_first_failure(&mut joined.progress);
    }
    joined.conclude(None, Some(target))
}

fn add(sum: &mut Progress, part: Progress) {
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
fn stop_at_first_failure(progress: &mut Progress) {
    let found = progress.confirmed.iter().chain(&progress.flaky);
    if let Some(first) = found.map(|found| found.place).min() {
        progress.checked = first;
        progress.confirmed.take_if(|found| found.place > first);
        progress.flaky.take_if(|found| found.place > first);
    }
}

impl Record {
    /// How many cases its shard has.
    fn total(&self) -> Option<u64> {
        self.terms.total.map(|total| self.share.size(total))
    }

    /// What makes `other` a different search.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let (mine, theirs) = (&self.terms, &other.terms);
        let [program, other_program] = [self, other].map(|record| {
            let provenance = record.heading.provenance.as_ref();
            provenance.map(|one| (&one.source_hash, one.limits)).unzip()
        });
        let differences = [
            (program.0 != other_program.0, "program"),
            (program.1 != other_program.1, "limits"),
            (mine.toolchain != theirs.toolchain, "compiler"),
            (mine.checker != theirs.checker, "problem"),
            (mine.version != theirs.version, "version of pourjudge"),
            (mine.up_to != theirs.up_to, "--up-to"),
            (mine.keep_going != theirs.keep_going, "--keep-going"),
        ];
        differences.into_iter().find(|one| one.0).map(|one| one.1)
    }

    /// Takes over the progress in `store` if it is that of the same search, and else replaces it.
    fn resume(&mut self, store: &Store) -> Result<(), StoreError> {
        let earlier: Option<Self> = store.get(TABLE, KEY)?;
        let is_same =
            |earlier: &Self| earlier.unbuilt.is_none() && self.difference(earlier).is_none();
        if let Some(earlier) = earlier.filter(is_same) {
            (self.progress, self.finished) = (earlier.progress, earlier.finished);
        }
        // A flaky failure that ended the search gets another try, from the start of its pack.
        if let Some(flaky) = self.progress.flaky.take_if(|_| !self.terms.keep_going) {
            self.progress.checked = (flaky.place - 1) / self.share.pack_size * self.share.pack_size;
            self.finished = false;
        }
        if !self.finished {
            // Results of an earlier search must not pass for this one's if it is killed.
            store.withdraw(RESULTS)?;
        }
        store.put(TABLE, KEY, self)
    }

    fn conclude(&self, halt: Option<Halt>, store: Option<&Store>) -> Result<Results, SearchError> {
        let found = outcome(self.progress.clone());
        let passed = found.counterexample.is_none() && found.flaky.is_none();
        let outcome = SearchOutcome {
            complete: passed && self.share.shard == Shard::WHOLE,
            total: self.total(),
            ..found
        };
        let halt = halt.or(self.unbuilt.clone().map(Halt::Fault));
        let results = self.heading.results(outcome, halt);
        if let Some(store) = store {
            store.put(TABLE, KEY, self)?;
            store.publish_with(RESULTS, |out| report::json(&results, out))?;
        }
        Ok(results)
    }
}
