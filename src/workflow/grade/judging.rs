//! Judges the programs of one problem whose stored results are absent or out of date.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use serde::de::IgnoredAny;

use super::records::{JUDGED, Judged, Manifest, PUBLISHED, Part, STATE, UNSEARCHED};
use super::{GradeError, Progress};
use crate::judge::{Entry, Event, Judge, Session};
use crate::language::Identity;
use crate::model::{
    Cause, Isolation, Ruling, Source, SubmissionResult, TestResult, Verdict, digest,
};
use crate::problem::{Problem, Test};
use crate::store::{Store, StoreError};
use crate::workflow::counterexample;

/// The CPU time that the search for a small failing input may spend on one student's passing runs.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// A program, under the key of its result.
pub(super) type Programs<'a> = BTreeMap<&'a str, &'a Manifest>;

/// A program that has to be judged.
pub(super) struct Pending<'a> {
    pub key: &'a str,
    manifest: &'a Manifest,
    basis: String,
    /// Whether the stored results of its tests still hold.
    reuses_tests: bool,
}

/// One problem, and where its results go.
pub(super) struct Bench<'a> {
    session: Session<'a>,
    judge: &'a Judge,
    problem: &'a Problem,
    store: &'a Store,
    all_tests: bool,
    /// The fingerprint of each test.
    tests: Vec<String>,
    /// A hash of all that a test's result depends on, apart from the test and the program.
    setting: String,
    /// A hash of all that turns tests' results into a grade.
    scheme: String,
}

impl<'a> Bench<'a> {
    pub fn new(
        judge: &'a Judge,
        problem: &'a Problem,
        part: &Part,
        store: &'a Store,
        all_tests: bool,
    ) -> std::io::Result<Self> {
        let tests = fingerprints(problem)?;
        let sandboxed = judge.isolation() != Isolation::None;
        let version = env!("CARGO_PKG_VERSION");
        Ok(Self {
            session: judge.open(problem),
            judge,
            problem,
            store,
            all_tests,
            setting: digest(&(&part.checker, part.limits, sandboxed, version)),
            scheme: digest(&(&tests, &part.scoring)),
            tests,
        })
    }

    /// Those of `programs` that have no current result, and all of `afresh`. One that should be
    /// among them but whose stored files are damaged gets a judge error instead.
    pub fn pending<'p>(
        &self,
        programs: &Programs<'p>,
        afresh: &Programs<'_>,
    ) -> Result<Vec<Pending<'p>>, StoreError> {
        let mut pending = Vec::new();
        for (&key, &manifest) in programs {
            let (identity, is_damaged) = match manifest.load(&self.problem.name, self.store) {
                Err(StoreError::Damaged(_)) => (self.last_identity(key)?, true),
                loaded => (self.session.identify(&loaded?).ok(), false),
            };
            let compiler = identity.map(|identity| identity.fingerprint);
            let basis = digest(&(&manifest.files, &manifest.entry, compiler, &self.setting));
            let stored: Option<Judged<IgnoredAny>> = self.store.get(JUDGED, key)?;
            let stored = stored.filter(|old| old.basis == basis && !afresh.contains_key(key));
            let reuses_tests = stored.is_some();
            if stored.and_then(|old| old.stamp) == Some(self.scheme.clone()) {
                continue;
            }
            if is_damaged {
                self.keep_damaged(key)?;
            } else {
                pending.push(Pending {
                    key,
                    manifest,
                    basis,
                    reuses_tests,
                });
            }
        }
        Ok(pending)
    }

    /// Judges programs, storing each result as it arrives. Returns how many tests were run.
    pub fn judge(
        &self,
        pending: &[Pending<'_>],
        progress: &dyn Progress,
    ) -> Result<u64, GradeError> {
        if pending.is_empty() {
            return Ok(0);
        }
        self.store.remove(STATE, PUBLISHED)?;
        progress.begin(&format!("judging {}", self.problem.name), pending.len());
        let failure = OnceLock::new();
        let reused = Mutex::new(HashMap::new());
        let reused = || reused.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = pending.iter().enumerate().map(|(at, program)| {
            let entry = self.entry(program).unwrap_or_else(|error| {
                failure.get_or_init(|| error);
                Source::new("", Vec::new()).into()
            });
            reused().insert(
                at,
                entry.known.iter().map(Option::is_some).collect::<Vec<_>>(),
            );
            entry
        });
        let mut tests_run = 0;
        self.session.judge(entries, self.all_tests, |event| {
            if failure.get().is_some() {
                return ControlFlow::Break(());
            }
            let Event::Finished { entry, result } = event else {
                return ControlFlow::Continue(());
            };
            let reused = reused().remove(&entry).unwrap_or_default();
            let ran = |(at, test): &(usize, &TestResult)| {
                test.verdict() != Verdict::Skipped && reused.get(*at) != Some(&true)
            };
            tests_run += result.tests.iter().enumerate().filter(ran).count() as u64;
            progress.advance();
            if let Err(error) = self.keep(&pending[entry], result) {
                failure.get_or_init(|| error);
            }
            ControlFlow::Continue(())
        });
        failure
            .into_inner()
            .map_or(Ok(tests_run), |error| Err(error.into()))
    }

    fn entry(&self, program: &Pending<'_>) -> Result<Entry, StoreError> {
        let source = program.manifest.load(&self.problem.name, self.store)?;
        let stored = program.reuses_tests.then(|| self.stored(program.key));
        let mut results = HashMap::new();
        if let Some(Judged { tests, result, .. }) = stored.transpose()?.flatten() {
            let judged = tests.into_iter().zip(result.tests);
            results.extend(judged.filter(|(_, test)| test.verdict().has_score()));
        }
        let known = |(fingerprint, test): (&String, &Test)| {
            Some(TestResult {
                name: test.name.clone(),
                hidden: test.hidden,
                ..results.get(fingerprint)?.clone()
            })
        };
        let known = self
            .tests
            .iter()
            .zip(&self.problem.tests)
            .map(known)
            .collect();
        Ok(Entry { source, known })
    }

    fn stored(&self, key: &str) -> Result<Option<Judged<SubmissionResult>>, StoreError> {
        self.store.get(JUDGED, key)
    }

    fn keep(&self, program: &Pending<'_>, result: SubmissionResult) -> Result<(), StoreError> {
        let ran_and_failed = result.verdict().is_failure() && !result.tests.is_empty();
        if ran_and_failed && self.problem.jug_rules().is_some() {
            self.store.put(UNSEARCHED, program.key, &())?;
        }
        let judged = Judged {
            basis: program.basis.clone(),
            stamp: (result.verdict() != Verdict::JudgeError).then(|| self.scheme.clone()),
            tests: self.tests.clone(),
            result,
        };
        self.store.put(JUDGED, program.key, &judged)
    }

    /// Today's toolchain for the language that a program was last judged in.
    fn last_identity(&self, key: &str) -> Result<Option<Identity>, StoreError> {
        let builder = self.judge.builder();
        let identify = |old: Judged<SubmissionResult>| {
            builder.identity_of(old.result.language.as_deref()).ok()
        };
        Ok(self.stored(key)?.and_then(identify))
    }

    fn keep_damaged(&self, key: &str) -> Result<(), StoreError> {
        let message = "The stored copy of the program is damaged. Grade a download that has it.";
        let ruling = Ruling::failed(Cause::Host, message);
        let judged = Judged {
            basis: String::new(),
            stamp: None,
            tests: Vec::new(),
            result: SubmissionResult::untested(
                &self.problem.name,
                ruling,
                self.problem.scoring.max_score,
            ),
        };
        self.store.remove(STATE, PUBLISHED)?;
        self.store.put(JUDGED, key, &judged)
    }

    /// Looks for a small failing input for each failed program that has not had its search.
    pub fn search(
        &self,
        programs: &Programs<'_>,
        progress: &dyn Progress,
    ) -> Result<(), StoreError> {
        let mut keys = self.store.keys(UNSEARCHED)?;
        keys.retain(|key| programs.contains_key(key.as_str()));
        if keys.is_empty() {
            return Ok(());
        }
        self.store.remove(STATE, PUBLISHED)?;
        progress.begin("looking for small failing inputs", keys.len());
        let (next, failure) = (AtomicUsize::new(0), OnceLock::new());
        let session = self.judge.open(self.problem).on_one_worker();
        let work = || {
            while let (Some(key), None) = (
                keys.get(next.fetch_add(1, Ordering::Relaxed)),
                failure.get(),
            ) {
                if let Err(error) = self.search_one(&session, key, programs[key.as_str()]) {
                    failure.get_or_init(|| error);
                }
                progress.advance();
            }
        };
        thread::scope(|scope| {
            (0..self.judge.jobs().min(keys.len())).for_each(|_| drop(scope.spawn(work)))
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn search_one(
        &self,
        session: &Session<'_>,
        key: &str,
        manifest: &Manifest,
    ) -> Result<(), StoreError> {
        if let Some(mut judged) = self
            .stored(key)?
            .filter(|it| it.result.verdict().is_failure())
            && let Ok(program) = session.build(&manifest.load(&self.problem.name, self.store)?)
        {
            judged.result.search = counterexample::small_failure(session, &program, SEARCH_TIME);
            self.store.put(JUDGED, key, &judged)?;
        }
        self.store.remove(UNSEARCHED, key)
    }
}

/// The fingerprint of each of a problem's tests, shortened, since every result lists them.
pub(super) fn fingerprints(problem: &Problem) -> std::io::Result<Vec<String>> {
    let short = |test: &Test| Ok(test.fingerprint()?[..16].to_owned());
    problem.tests.iter().map(short).collect()
}
