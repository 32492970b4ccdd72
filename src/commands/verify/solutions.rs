//! Judges solutions, and checks their results and their distance from the time limit.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::expect;
use crate::judge::score::SCORE_EPSILON;
use crate::judge::{Detected, Session, Timings, slowest_bound};
use crate::language::Profile;
use crate::model::{
    Cause, CheckStatus, SubmissionResult, Verdict, VerifiedProblem, VerifiedSolution,
};
use crate::problem::{Example, TimeBound};
use crate::report::time;
use crate::store::{Basis, ProgramKey, ResultCache, StoreError};

/// A solution, with the subject of its result.
pub type Solution<'a> = (String, &'a Example);

/// The judging of solutions on one problem.
pub struct Verifier<'a> {
    pub cache: &'a ResultCache<'a>,
    /// What reports call the problem.
    pub label: &'a str,
    pub all_tests: bool,
    /// Whether the solutions come from an archive: each must be judged, but none sets the limit.
    pub is_archive: bool,
    /// Whether the time limit was derived, so that being too near it is only worth a remark.
    pub is_derived: bool,
    pub timings: Timings,
}

impl<'a> Verifier<'a> {
    /// Stores a current result for each of `solutions`, and returns how many had one already.
    pub fn verify(
        &self,
        solutions: &[Solution<'_>],
        on_step: &(dyn Fn(&str) + Sync),
    ) -> Result<usize, StoreError> {
        let store = self.cache.store;
        let reused = AtomicUsize::new(0);
        let mut judged = self.judge(&Vec::from_iter(solutions), self.all_tests, |solution| {
            let (detected, basis) = self.load(solution);
            if store.is_current(&basis)? {
                reused.fetch_add(1, Ordering::Relaxed);
                return Ok(None);
            }
            on_step(&format!("{}: {}", self.label, detected.name));
            self.keep_timed_runs(solution.1, &basis)?;
            Ok(Some((detected, basis)))
        })?;
        let open = judged.extract_if(.., |((_, example), _, result)| {
            expect::needs_all_tests(example, result)
        });
        let open = Vec::from_iter(open.map(|(solution, ..)| solution));
        judged.extend(self.judge(&open, true, |it| Ok(Some(self.load(it))))?);

        let pool = &self.session().context.judge.pool;
        pool.try_map(&judged, |((_, example), basis, result)| {
            let solution = self.compare(example, result.clone());
            // The host may be to blame for a result with no score, and may be mended.
            let is_final = result.score.is_some();
            let fragment = VerifiedProblem {
                name: self.label.to_owned(),
                checks: Vec::new(),
                solutions: vec![solution],
            };
            self.cache.require_unchanged()?;
            store.put_result(basis, is_final, &fragment)
        })?;
        Ok(reused.into_inner())
    }

    fn session(&self) -> &'a Session<'a> {
        self.cache.session
    }

    fn judge<'s>(
        &self,
        solutions: &[&'s Solution<'s>],
        all_tests: bool,
        load: impl Fn(&Solution<'_>) -> Result<Option<(Detected, Basis)>, StoreError> + Sync,
    ) -> Result<Vec<(&'s Solution<'s>, Basis, SubmissionResult)>, StoreError> {
        let mut judged = Vec::new();
        self.cache.judge(
            solutions,
            all_tests,
            |it| load(it),
            |&solution, basis, mut result| {
                result.drop_evidence_of_tests();
                judged.push((solution, basis, result));
                Ok(())
            },
        )?;
        Ok(judged)
    }

    fn load(&self, (subject, example): &Solution<'_>) -> (Detected, Basis) {
        let source = example.source.in_memory();
        let detected = self.session().context.detect(&source);
        let rule = self.session().problem().time_rule;
        let options = (
            &example.expectations,
            rule,
            self.all_tests,
            self.is_archive,
            self.is_derived,
        );
        let basis = self
            .cache
            .basis(subject, &ProgramKey::new(&source, &detected), &options);
        (detected, basis)
    }

    /// Spares the runs that were made to derive the time limit, where they hold under it.
    fn keep_timed_runs(&self, example: &Example, basis: &Basis) -> Result<(), StoreError> {
        let timed = self.timings.get(&example.source.name);
        let Some(SubmissionResult { tests, .. }) = timed.filter(|_| !self.is_archive) else {
            return Ok(());
        };
        let limit = self.session().problem().limits.time_ms as f64;
        self.cache.put_tests(basis, tests, |index| {
            let usage = tests[index].usage;
            tests[index].verdict() == Verdict::TimeLimit || usage.cpu_ms.max(usage.wall_ms) <= limit
        })
    }

    /// Holds what `example` got against what it should get.
    fn compare(&self, example: &Example, result: SubmissionResult) -> VerifiedSolution {
        let has_maximum = !self.session().problem().scoring.open_ended;
        let unmet = expect::unmet(example, &result, has_maximum);
        let (status, mut remarks) = match result.verdict() {
            _ if !self.is_archive && self.lacks_language(example, &result) => {
                (CheckStatus::Skipped, Vec::new())
            }
            Verdict::JudgeError => (CheckStatus::Broken, unmet),
            _ if !unmet.is_empty() => (CheckStatus::Failed, unmet),
            _ if !expect::demands_anything(example) => {
                let remark = "Neither its folder nor a setting says what it should get.";
                (CheckStatus::Skipped, vec![remark.to_owned()])
            }
            _ if self.is_archive => (CheckStatus::Passed, unmet),
            _ => match self
                .too_slow(example, &result)
                .or_else(|| self.too_fast(example, &result))
            {
                Some(margin) if !self.is_derived => (CheckStatus::Failed, vec![margin]),
                margin => (CheckStatus::Passed, Vec::from_iter(margin)),
            },
        };
        let is_short = result
            .score
            .is_some_and(|it| it < result.max_score - SCORE_EPSILON);
        let has_own_score = example.expectations.iter().any(|it| it.score.is_some());
        if status == CheckStatus::Passed
            && has_maximum
            && is_short
            && example.is_accepted()
            && !has_own_score
        {
            remarks.push("It does not earn all points.".to_owned());
        }
        VerifiedSolution {
            status,
            expected: expect::summary(example),
            remarks,
            changed_from: None,
            result,
        }
    }

    /// Whether `example` is in a language that is unknown or not installed.
    fn lacks_language(&self, example: &Example, result: &SubmissionResult) -> bool {
        let (catalog, source) = (
            self.session().context.judge.builder().catalog(),
            &example.source,
        );
        match (result.ruling.cause, &source.language) {
            (Some(Cause::Unidentified), Some(id)) => catalog.get(id).is_err(),
            (Some(Cause::Unidentified), None) => {
                !source.files.iter().any(|it| catalog.is_source(&it.path))
            }
            (cause, _) => cause == Some(Cause::Toolchain) && result.tests.is_empty(),
        }
    }

    /// Another session on the problem, for one of the pool's workers.
    fn own_session(&self) -> Session<'a> {
        let context = &self.session().context;
        Session::new(context.judge, context.problem).on_one_worker()
    }

    /// Says so if a solution that must fit in the limit leaves too little room.
    fn too_slow(&self, example: &Example, result: &SubmissionResult) -> Option<String> {
        let problem = self.session().problem();
        let complaint = |result: &SubmissionResult| {
            let test = slowest_bound(example, result).filter(|_| !self.is_derived)?;
            let wanted = test.usage.cpu_ms * problem.time_rule.headroom;
            (wanted > problem.limits.time_ms as f64).then(|| {
                let (taken, wanted) = (time(test.usage.cpu_ms), time(wanted));
                format!(
                    "It takes {taken} on {}, so the time limit should be at least {wanted}.",
                    test.name
                )
            })
        };
        let as_graded = complaint(result)?;
        if !self
            .session()
            .build(&example.source)
            .is_ok_and(|it| it.has_filled_locals())
        {
            return Some(as_graded);
        }
        // The time that filling local variables takes is no fault of the solution's.
        let plain = self.own_session().with_profile(Profile::Plain);
        complaint(
            &plain
                .judge_all(vec![example.source.clone()], self.all_tests)
                .pop()?,
        )
    }

    /// Says so if a solution that must go over the limit would fit in a slightly longer one.
    fn too_fast(&self, example: &Example, result: &SubmissionResult) -> Option<String> {
        let problem = self.session().problem();
        let mut tests: Vec<_> = (problem.tests.iter().zip(&result.tests))
            .filter(|(test, _)| example.bounds(TimeBound::Upper, &test.name))
            .filter(|(_, run)| matches!(run.verdict(), Verdict::TimeLimit | Verdict::Skipped))
            .collect();
        tests.sort_by_key(|(_, run)| run.verdict() != Verdict::TimeLimit);
        tests.first()?;
        let relaxed = (problem.limits.time_ms as f64 * problem.time_rule.overshoot) as u64;
        let session = self.own_session().with_time_limit(relaxed);
        let mut runner = session.runner(&session.build(&example.source).ok()?);
        let is_slow = tests
            .iter()
            .any(|(test, _)| runner.judge(test).verdict() == Verdict::TimeLimit);
        let relaxed = time(relaxed as f64);
        (!is_slow).then(|| {
            format!(
                "It ends every test within {relaxed}, too near the time limit to be sure of TLE."
            )
        })
    }
}
