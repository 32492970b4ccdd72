//! Judges the programs of one problem whose stored results are absent or out of date.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::options::Progress;
use crate::class::{ProgramGrade, StoredProgram};
use crate::judge::{Detected, Session, lock};
use crate::model::{Cause, Ruling, SubmissionResult, Verdict};
use crate::search::SmallInputs;
use crate::store::{Basis, ResultCache, StoreError};

/// The kind of the records that name the failed programs which have not been explained yet.
const UNEXPLAINED: &str = "unsearched";

/// Programs, by the subjects of their results.
pub type Programs<'a> = BTreeMap<&'a str, &'a StoredProgram>;

pub struct ProblemGrader<'a> {
    pub cache: ResultCache<'a>,
    pub all_tests: bool,
    /// The fingerprint of the programs that a small failing input comes from.
    pub generator: Option<String>,
    pub progress: &'a dyn Progress,
}

/// What was done for one problem.
pub struct Done<'p> {
    pub judged: Vec<&'p str>,
    /// The programs that have no current result, and were not among those to judge.
    pub waiting: Vec<&'p str>,
    pub tests_run: u64,
}

impl ProblemGrader<'_> {
    /// Judges those of `programs` that have no current result or, given `only`, just those, afresh.
    pub fn judge<'p>(
        &self,
        programs: &Programs<'p>,
        only: Option<&Programs<'_>>,
    ) -> Result<Done<'p>, StoreError> {
        let (store, problem) = (self.cache.store, self.cache.session.problem());
        self.progress
            .begin(&format!("judging {}", problem.name), programs.len());
        let (mut judged, waiting) = (Vec::new(), Mutex::new(Vec::new()));
        let load = |&(subject, program): &(&'p str, &StoredProgram)| {
            let (detected, basis) = self.load(subject, program)?;
            match only.map(|only| only.contains_key(subject)) {
                Some(true) => store.forget_tests(&basis)?,
                None if !store.is_current(&basis)? => {}
                _ => {
                    lock(&waiting).extend((!store.is_current(&basis)?).then_some(subject));
                    self.progress.advance();
                    return Ok(None);
                }
            }
            Ok(Some((detected, basis)))
        };
        let keep = |&(subject, _): &(&'p str, _), basis, result: SubmissionResult| {
            let ran_and_failed = result.verdict().is_failure() && !result.tests.is_empty();
            if ran_and_failed {
                store.put(UNEXPLAINED, subject, &())?;
            }
            judged.push(subject);
            self.progress.advance();
            let is_final = result.verdict() != Verdict::JudgeError;
            store.put_result(&basis, is_final, &ProgramGrade::new(result))
        };
        let programs = Vec::from_iter(programs.iter().map(|(&subject, &it)| (subject, it)));
        let tests_run = self.cache.judge(&programs, self.all_tests, load, keep)?;
        let waiting = lock(&waiting).clone();
        Ok(Done {
            judged,
            waiting,
            tests_run,
        })
    }

    /// A program, and the basis of its result. One whose files are damaged keeps the results that
    /// still hold, and gets a judge error if it has to be run.
    fn load(
        &self,
        subject: &str,
        program: &StoredProgram,
    ) -> Result<(Detected, Basis), StoreError> {
        let (store, context) = (self.cache.store, &self.cache.session.context);
        let detected = match program.load(&context.problem.name, store) {
            Err(StoreError::Damaged(_)) => {
                let message =
                    "The stored copy of the program is damaged. Grade a download that has it.";
                let last = store.result::<ProgramGrade>(subject)?.map(|it| it.result);
                let builder = context.judge.builder();
                Detected {
                    name: context.problem.name.clone(),
                    plan: Err(Ruling::failed(Cause::Host, message)),
                    identity: last
                        .as_ref()
                        .and_then(|it| builder.identity_of(it.language.as_deref()).ok()),
                    provenance: last.and_then(|it| it.provenance),
                }
            }
            source => context.detect(&source?),
        };
        let toolchain = detected.identity.as_ref().map(|it| it.fingerprint.clone());
        let basis = self.cache.basis(
            subject,
            &program.key(toolchain),
            &(self.all_tests, &self.generator),
        );
        Ok((detected, basis))
    }

    /// Finds the line of the fault and a small failing input, for each failed program that has not had
    /// that done. Returns why there can be no such inputs, if the problem's own programs are at fault.
    pub fn explain(&self, programs: &Programs<'_>) -> Result<Option<Ruling>, StoreError> {
        let (store, context) = (self.cache.store, &self.cache.session.context);
        let mut subjects = store.names(UNEXPLAINED)?;
        subjects.retain(|subject| programs.contains_key(subject.as_str()));
        if subjects.is_empty() {
            return Ok(None);
        }
        self.progress.begin("explaining failures", subjects.len());
        let session = Session::new(context.judge, context.problem).on_one_worker();
        let inputs = SmallInputs::new(&session);
        let explain = |subject: &String| {
            let grade = store.result::<ProgramGrade>(subject)?;
            if let Some(mut grade) = grade.filter(|it| it.result.verdict().is_failure())
                && let Ok(source) = programs[subject.as_str()].load("", store)
            {
                session.explain(&source, &mut grade.result);
                let inputs = inputs.as_ref().ok().and_then(Option::as_ref);
                grade.small_failure =
                    inputs.and_then(|it| it.search(&session, &source, &grade.result));
                store.derive_result(subject, subject, &grade)?;
            }
            self.progress.advance();
            store.remove(UNEXPLAINED, subject)
        };
        context.judge.pool.try_map(&subjects, explain)?;
        Ok(inputs.err())
    }
}
