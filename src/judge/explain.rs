//! Finds the line behind a failure, by repeating its test on a build with sanitizers.
//!
//! This only adds to the evidence. Whatever goes wrong here leaves the failure as it was.

use super::executor::Purpose;
use super::run::TestRun;
use super::session::Session;
use super::slot::Slot;
use crate::language::{BuildPlan, Profile, Program};
use crate::model::{Cause, Detail, MIB, Ruling, Source, SubmissionResult, TestResult, Verdict};
use crate::problem::Test;

/// The CPU time of a repeated run, in which the sanitizer also has to write its report.
const CHECK_MS: f64 = 150.0;
/// A crash is sure to come again, so its run gets this many times as long as it took, on top.
const SLOWDOWN: f64 = 10.0;
/// What a sanitizer takes on top of twice the program's memory.
const SANITIZER_MEMORY: u64 = 64 * MIB;
/// No verdict depends on the clock here, so a busy host is waited for.
const WALL_MULTIPLIER: u32 = 2;

/// A program that has failed, built with its language's sanitizer.
pub struct Explainer<'a> {
    session: &'a Session<'a>,
    program: Program,
}

impl Session<'_> {
    /// Adds the line of the fault and the compiler's warnings to the `result` of a failed C or C++
    /// program. That takes a build and up to two short runs, and changes no verdict or score.
    pub fn explain(&self, source: &Source, result: &mut SubmissionResult) {
        if may_be_undefined(&result.ruling)
            && let Some(explainer) = self.explainer(source)
        {
            explainer.explain_tests(result);
        }
    }

    /// None if the language has no sanitizer, or that cannot build the program.
    pub(crate) fn explainer(&self, source: &Source) -> Option<Explainer<'_>> {
        self.explainer_of(self.context.detect(source).plan.ok()?)
    }

    pub(crate) fn explainer_of(&self, mut plan: BuildPlan) -> Option<Explainer<'_>> {
        plan.profile = Profile::Sanitized;
        let program = plan
            .has_sanitizer()
            .then(|| self.context.build_submission(&plan))?;
        Some(Explainer {
            session: self,
            program: program.ok()?,
        })
    }
}

impl Explainer<'_> {
    /// Explains the deciding test, and the first crash if that is another.
    pub fn explain_tests(&self, result: &mut SubmissionResult) {
        let is_deciding = |it: &TestResult| Some(&it.name) == result.deciding_test.as_ref();
        let deciding = result.tests.iter().position(is_deciding);
        let crash = result.tests.iter().position(|it| is_crash(&it.ruling));
        let tests = result.tests.iter_mut().zip(&self.session.problem().tests);
        for (index, (failed, test)) in tests.enumerate() {
            if Some(index) == deciding {
                self.explain(test, &mut failed.ruling, failed.usage.cpu_ms);
                result.ruling.detail.clone_from(&failed.ruling.detail);
            } else if Some(index) == crash {
                self.add_fault(test, &mut failed.ruling, failed.usage.cpu_ms);
            }
        }
    }

    /// Adds the warnings and the fault to the `ruling` on a run that took `cpu_ms`.
    pub fn explain(&self, test: &Test, ruling: &mut Ruling, cpu_ms: f64) {
        if may_be_undefined(ruling) {
            ruling.detail_mut().warnings = self.program.warnings();
            self.add_fault(test, ruling, cpu_ms);
        }
    }

    fn add_fault(&self, test: &Test, ruling: &mut Ruling, cpu_ms: f64) {
        let extra_ms = if is_crash(ruling) {
            cpu_ms * SLOWDOWN
        } else {
            0.0
        };
        let Some(found) = self.run(test, CHECK_MS + extra_ms) else {
            return;
        };
        let Some(fault) = found.fault else { return };
        let is_limit = !matches!(ruling.verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
        let detail = ruling.detail_mut();
        detail.fault = Some(fault);
        // A loop or a sleep was only the likeliest reason to break a limit.
        if is_limit {
            detail.hint = found.hint;
        }
    }

    fn run(&self, test: &Test, time_ms: f64) -> Option<Detail> {
        let mut executor = self.session.executor(&self.program, Purpose::Explain);
        let allowed = &mut executor.allowed;
        allowed.limits.time_ms = time_ms as u64;
        allowed.memory_allowance = allowed.limits.memory_bytes.saturating_add(SANITIZER_MEMORY);
        let mut config = executor.cold_config();
        config.spec.bounds = executor.allowed.bounds(WALL_MULTIPLIER);
        // Older sanitizers do not start if addresses are as random as newer kernels make them.
        config.spec.fixed_addresses = true;
        let slot = &mut Slot::new(config);
        let outcome = TestRun::start(&executor, slot, test)
            .ok()?
            .finish(&executor, slot, test);
        outcome.ok()?.ruling.detail.map(|it| *it)
    }
}

fn is_crash(ruling: &Ruling) -> bool {
    matches!(ruling.cause, Some(Cause::Signal | Cause::Exception))
}

/// Whether undefined behaviour is a likely reason for `ruling`. It is not where the values are right.
fn may_be_undefined(ruling: &Ruling) -> bool {
    let other = [Cause::Compile, Cause::Presentation, Cause::Prompt];
    ruling.verdict.is_failure() && ruling.cause.is_some_and(|it| !other.contains(&it))
}
