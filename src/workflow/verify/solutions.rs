//! Judges solutions, and checks their results and their distance from the time limit.

use super::time_limit::{Runs, slowest_bound};
use super::{Piece, check, expect};
use crate::judge::{Entry, Judge, Session};
use crate::language::Profile;
use crate::model::{Cause, Ruling, SubmissionResult, TestResult, Usage, Verdict, digest};
use crate::problem::{Example, TimeBound};
use crate::report::{points, time};

/// The judging of solutions on one problem.
pub(super) struct Trial<'a> {
    pub judge: &'a Judge,
    pub session: &'a Session<'a>,
    pub all_tests: bool,
    /// Whether the solutions come from an archive: each must be judged, but none sets the limit.
    pub is_archive: bool,
    /// Whether the time limit was derived, so that being too near it is only worth a remark.
    pub is_derived: bool,
    /// The runs from which the time limit was derived.
    pub timed: Runs,
}

/// Text that changes whenever the check of `example` could, on the same problem.
pub(super) fn identity(session: &Session<'_>, example: &Example) -> String {
    let source = &example.source;
    let compiler = session.identify(source).ok().map(|it| it.fingerprint);
    let demands = example.expectations.iter().map(|it| {
        let scope = it.scope.as_ref().map(|scope| scope.glob().glob());
        (
            scope,
            &it.overall,
            &it.permitted,
            &it.required,
            &it.score,
            it.full_score,
            &it.message,
            it.timing,
        )
    });
    let all = (
        source.hash().ok(),
        &source.entry,
        compiler,
        demands.collect::<Vec<_>>(),
    );
    digest(&format!("{all:?}"))
}

impl Trial<'_> {
    /// The piece of each example, in order.
    pub(super) fn judge(&self, examples: &[&Example]) -> Vec<Piece> {
        let entries = examples
            .iter()
            .map(|example| self.entry(example, self.timed.get(&example.source.name)));
        let results = self.session.judge_all(entries.collect(), self.all_tests);
        let pieces = examples.iter().zip(results).map(|(example, mut result)| {
            if expect::needs_all_tests(example, &result) {
                result = self
                    .session
                    .judge_all(vec![self.entry(example, Some(&result))], true)
                    .pop()
                    .unwrap_or(result);
            }
            self.piece(example, &result)
        });
        pieces.collect()
    }

    /// An entry that does not repeat the runs of `earlier` which hold under the present limit.
    fn entry(&self, example: &Example, earlier: Option<&SubmissionResult>) -> Entry {
        let limit = self.session.problem().limits.time_ms as f64;
        let holds = |test: &TestResult| match test.verdict() {
            Verdict::TimeLimit => true,
            verdict => verdict.has_score() && test.usage.cpu_ms <= limit,
        };
        let tests = earlier.iter().flat_map(|result| &result.tests);
        Entry {
            source: example.source.clone(),
            known: tests
                .map(|test| holds(test).then(|| test.clone()))
                .collect(),
        }
    }

    fn piece(&self, example: &Example, result: &SubmissionResult) -> Piece {
        let name = &example.source.name;
        if !self.is_archive && self.lacks_language(example, result) {
            return Piece {
                checks: vec![check(
                    name,
                    Ruling::remark(Verdict::Skipped, &result.ruling.message),
                )],
                grade: None,
            };
        }
        let scoring = &self.session.problem().scoring;
        let grade = match result.score {
            Some(score) => format!("{} {}", result.verdict(), points(score)),
            None => result.verdict().to_string(),
        };
        let place = result
            .deciding_test
            .as_ref()
            .map(|test| format!(" on {test}"));
        let mut lines = vec![format!("{grade}{}", place.unwrap_or_default())];
        let unmet = expect::unmet(example, result, !scoring.open_ended);
        let ruling = if unmet.is_empty() {
            let margin = || {
                self.too_slow(example, result)
                    .or_else(|| self.too_fast(example, result))
            };
            let margin = (!self.is_archive).then(margin).flatten();
            let is_fault = margin.is_some() && !self.is_derived;
            lines.extend(margin);
            match is_fault {
                true => Ruling::failed(Cause::CpuTime, lines.join("\n")),
                false => Ruling::remark(Verdict::Accepted, lines.join("\n")),
            }
        } else {
            lines.extend(unmet);
            lines.extend(Some(result.ruling.message.clone()).filter(|it| !it.is_empty()));
            let verdict = match result.verdict() {
                Verdict::Accepted => Verdict::WrongAnswer,
                verdict => verdict,
            };
            Ruling {
                verdict,
                message: lines.join("\n"),
                ..result.ruling.clone()
            }
        };
        let most = |figure: fn(&Usage) -> f64| {
            result
                .tests
                .iter()
                .map(|test| figure(&test.usage))
                .fold(0.0, f64::max)
        };
        let usage = Usage {
            cpu_ms: most(|usage| usage.cpu_ms),
            wall_ms: most(|usage| usage.wall_ms),
            memory_kib: most(|usage| usage.memory_kib as f64) as u64,
            output_bytes: most(|usage| usage.output_bytes as f64) as u64,
        };
        Piece {
            checks: vec![TestResult {
                usage,
                ..check(name, ruling)
            }],
            grade: result.score.map(|_| grade),
        }
    }

    /// Whether `example` is in a language that is unknown or not installed.
    fn lacks_language(&self, example: &Example, result: &SubmissionResult) -> bool {
        let (catalog, source) = (self.judge.builder().catalog(), &example.source);
        match (result.ruling.cause, &source.language) {
            (Some(Cause::Unidentified), Some(id)) => catalog.get(id).is_err(),
            (Some(Cause::Unidentified), None) => {
                !source.files.iter().any(|it| catalog.is_source(&it.path))
            }
            (cause, _) => cause == Some(Cause::Toolchain) && result.tests.is_empty(),
        }
    }

    /// Says so if a solution that must fit in the limit leaves too little room.
    fn too_slow(&self, example: &Example, result: &SubmissionResult) -> Option<String> {
        let problem = self.session.problem();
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
            .session
            .build(&example.source)
            .is_ok_and(|it| it.has_filled_locals())
        {
            return Some(as_graded);
        }
        // The time that filling local variables takes is no fault of the solution's.
        let plain = self.judge.open(problem).with_profile(Profile::Plain);
        complaint(
            &plain
                .judge_all(vec![example.source.clone()], self.all_tests)
                .pop()?,
        )
    }

    /// Says so if a solution that must go over the limit would fit in a slightly longer one.
    fn too_fast(&self, example: &Example, result: &SubmissionResult) -> Option<String> {
        let problem = self.session.problem();
        let mut tests: Vec<_> = (problem.tests.iter().zip(&result.tests))
            .filter(|(test, _)| example.bounds(TimeBound::Upper, &test.name))
            .filter(|(_, run)| matches!(run.verdict(), Verdict::TimeLimit | Verdict::Skipped))
            .collect();
        tests.sort_by_key(|(_, run)| run.verdict() != Verdict::TimeLimit);
        tests.first()?;
        let mut relaxed = problem.clone();
        relaxed.limits.time_ms =
            (problem.limits.time_ms as f64 * problem.time_rule.overshoot) as u64;
        let session = self.judge.open(&relaxed);
        let mut runner = session.runner(&session.build(&example.source).ok()?);
        let is_slow = tests
            .iter()
            .any(|(test, _)| runner.judge(test).verdict() == Verdict::TimeLimit);
        let relaxed = time(relaxed.limits.time_ms as f64);
        (!is_slow).then(|| {
            format!(
                "It ends every test within {relaxed}, too near the time limit to be sure of TLE."
            )
        })
    }
}
