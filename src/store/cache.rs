//! Judges programs on one problem, and runs only the tests that have no stored result.

use std::collections::HashMap;
use std::io;
use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};

use serde::Serialize;

use super::database::Store;
use super::error::StoreError;
use super::key::{Basis, Conditions, Input, ProgramKey};
use crate::judge::{Detected, Event, Session, lock};
use crate::model::{SubmissionResult, TestResult, Verdict, digest};
use crate::problem::{Problem, Test};

pub struct ResultCache<'a> {
    pub store: &'a Store,
    pub session: &'a Session<'a>,
    conditions: Conditions,
    /// The fingerprint of each test, marked if it is hidden. A hidden run may have seen traces of
    /// other hidden runs, so it must never stand in for a visible one.
    tests: Vec<String>,
    /// A hash of all that turns the results of tests into a score.
    scoring: String,
    /// The state of the problem's files before they were hashed.
    file_stamps: String,
}

impl<'a> ResultCache<'a> {
    pub fn new(store: &'a Store, session: &'a Session<'a>) -> Result<Self, StoreError> {
        let problem = session.problem();
        let file_stamps = problem.file_stamps();
        let marked = |test: &Test| Ok(test.fingerprint()? + if test.hidden { "*" } else { "" });
        let tests: Vec<_> = problem
            .tests
            .iter()
            .map(marked)
            .collect::<io::Result<_>>()?;
        let names = Vec::from_iter(problem.tests.iter().map(|test| (&test.name, test.hint())));
        Ok(Self {
            store,
            session,
            conditions: Conditions::of(session)?,
            scoring: digest(&(&tests, names, &problem.scoring)),
            tests,
            file_stamps,
        })
    }

    /// The basis of a result of `program`. `options` is what else the command's result depends on.
    pub fn basis(&self, subject: &str, program: &ProgramKey, options: &impl Serialize) -> Basis {
        self.conditions
            .basis(subject, program, &(&self.scoring, options))
    }

    /// What the shards that judge on this problem, here called `name`, must have in common.
    pub fn inputs(&self, name: &str, options: &impl Serialize) -> Vec<Input> {
        let tests = (format!("other tests for {name}"), digest(&self.tests));
        let scoring = (
            format!("other scoring for {name}"),
            digest(&(&self.scoring, options)),
        );
        let [checker, limits] = self.conditions.inputs(name);
        vec![tests, checker, limits, scoring]
    }

    /// Fails if the problem's files are no longer those that were hashed.
    pub fn require_unchanged(&self) -> Result<(), StoreError> {
        // A store in memory is gone before a wrong result could be reused.
        match self.store.is_in_memory() {
            true => Ok(()),
            false => require_unchanged(self.session.problem(), &self.file_stamps),
        }
    }

    /// Stores those of a program's results, one for each test, that `holds`.
    pub fn put_tests(
        &self,
        basis: &Basis,
        results: &[TestResult],
        holds: impl Fn(usize) -> bool,
    ) -> Result<(), StoreError> {
        self.require_unchanged()?;
        let tests = self.tests.iter().zip(results).enumerate();
        let tests = tests.filter(|(index, _)| holds(*index));
        self.store.put_tests(basis, tests.map(|(_, test)| test))
    }

    /// Judges each of `items` that `load` turns into a program, and gives `finish` its result.
    /// Returns how many tests were run.
    pub fn judge<T: Sync>(
        &self,
        items: &[T],
        all_tests: bool,
        load: impl Fn(&T) -> Result<Option<(Detected, Basis)>, StoreError> + Sync,
        mut finish: impl FnMut(&T, Basis, SubmissionResult) -> Result<(), StoreError> + Send,
    ) -> Result<u64, StoreError> {
        // For each program that is being judged, its basis and which tests had a stored result.
        let started = Mutex::new(HashMap::new());
        let start = |number: usize, item: &T| {
            let Some((program, basis)) = load(item)? else {
                return Ok(None);
            };
            let stored = self.store.tests(&basis)?;
            let known = Vec::from_iter(self.tests.iter().map(|test| stored.get(test).cloned()));
            let is_known = Vec::from_iter(known.iter().map(Option::is_some));
            lock(&started).insert(number, (basis, is_known));
            Ok(Some((program, known)))
        };
        let mut tests_run = 0;
        let mut end = |number: usize, result: SubmissionResult| {
            let (basis, is_known) = lock(&started).remove(&number).expect("it was started");
            let was_run = |index: usize| {
                !is_known[index] && result.tests[index].verdict() != Verdict::Skipped
            };
            tests_run += (0..result.tests.len())
                .filter(|&index| was_run(index))
                .count() as u64;
            self.put_tests(&basis, &result.tests, was_run)?;
            finish(&items[number], basis, result)
        };
        let failure = OnceLock::new();
        let fail = |error| drop(failure.set(error));
        self.session.judge_each(
            items.iter(),
            |number, item| {
                (failure.get().is_none()).then(|| start(number, item).map_err(fail).ok()?)?
            },
            all_tests,
            |event| match event {
                Event::Finished { entry, result } => end(entry, result)
                    .map_err(fail)
                    .map_or(ControlFlow::Break(()), ControlFlow::Continue),
                Event::Test { .. } => ControlFlow::Continue(()),
            },
        );
        failure.into_inner().map_or(Ok(tests_run), Err)
    }
}

/// Fails if the files of `problem` no longer have these stamps. A result may then come from other
/// tests than its key says, and must not be stored.
pub fn require_unchanged(problem: &Problem, file_stamps: &str) -> Result<(), StoreError> {
    match problem.file_stamps() == file_stamps {
        true => Ok(()),
        false => Err(StoreError::ProblemChanged(problem.name.clone())),
    }
}
