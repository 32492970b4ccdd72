//! Finds the line behind a failure, by repeating its test with sanitizers or with a short stack.
//!
//! This only adds to the evidence. Whatever goes wrong here leaves the failure as it was.

use super::executor::{Outcome, Purpose};
use super::run::TestRun;
use super::session::Session;
use crate::language::{BuildPlan, Profile, Program};
use crate::model::{Cause, MIB, Ruling, Source, SubmissionResult, TestResult, Verdict};
use crate::problem::Test;
use crate::sandbox::Slot;

/// The CPU time of a repeated run, in which the sanitizer also has to write its report.
const CHECK_MS: f64 = 150.0;
/// A crash is sure to come again, so its run gets this many times as long as it took, on top.
const SLOWDOWN: f64 = 10.0;
/// What a runtime needs to start and to fill a short stack.
const RUNTIME_MS: f64 = 2000.0;
/// An endless recursion uses up the memory and is killed without a word. It crashes on a stack of
/// half the limit, or of this much, which few programs fill for any other reason.
const SHORT_STACK: u64 = 64 * MIB;
/// A runtime takes several times its stack to report an overflow, and names a full heap itself.
const RUNTIME_STACK: u64 = 8 * MIB;
/// The time that it takes to fill a sanitized program's.
const FILLING_MS: f64 = 100.0;
/// What a sanitizer takes on top of twice the program's memory.
const SANITIZER_MEMORY: u64 = 64 * MIB;
/// No verdict depends on the clock here, so a busy host is waited for.
const WALL_MULTIPLIER: u32 = 2;

/// A program that has failed, as it is built to find out why.
struct Explainer<'a> {
    session: &'a Session<'a>,
    program: Program,
    is_sanitized: bool,
}

impl Session<'_> {
    /// Adds to the `result` of a failed program what only another run can show: the line of a fault
    /// in C or C++, with the compiler's warnings, or that of an endless recursion. It explains the
    /// deciding test and the first crash, and changes no verdict or score.
    pub fn explain(&self, source: &Source, result: &mut SubmissionResult) {
        let plan = || self.context.detect(source).plan.ok();
        let Some(explainer) = self.explainer(plan, &result.ruling) else {
            return;
        };
        let is_deciding = |it: &TestResult| Some(&it.name) == result.deciding_test.as_ref();
        let deciding = result.tests.iter().position(is_deciding);
        let crash = result.tests.iter().position(|it| is_crash(&it.ruling));
        let tests = result.tests.iter_mut().zip(&self.problem().tests);
        for (index, (failed, test)) in tests.enumerate() {
            if Some(index) == deciding {
                explainer.explain(test, &mut failed.ruling, failed.usage.cpu_ms);
                result.ruling.detail.clone_from(&failed.ruling.detail);
            } else if Some(index) == crash && explainer.is_sanitized {
                explainer.add_fault(test, &mut failed.ruling, failed.usage.cpu_ms);
            }
        }
    }

    /// The same for the `ruling` on a test that a search has found.
    pub(crate) fn explain_one(&self, plan: &BuildPlan, test: &Test, ruling: &mut Ruling) {
        if let Some(explainer) = self.explainer(|| Some(plan.clone()), ruling) {
            explainer.explain(test, ruling, 0.0);
        }
    }

    /// None if another run can add nothing to `ruling`.
    fn explainer(
        &self,
        plan: impl FnOnce() -> Option<BuildPlan>,
        ruling: &Ruling,
    ) -> Option<Explainer<'_>> {
        // Where the values are right, the program has worked.
        let needs_none = [Cause::Compile, Cause::Presentation, Cause::Prompt];
        let cause = ruling
            .cause
            .filter(|it| it.verdict().is_failure() && !needs_none.contains(it))?;
        let mut plan = plan()?;
        let has_fault = ruling.detail.as_ref().is_some_and(|it| it.fault.is_some());
        let is_sanitized = plan.has_sanitizer();
        if is_sanitized {
            plan.profile = Profile::Sanitized;
        } else if cause != Cause::Memory || has_fault || !plan.checks_its_stack() {
            return None;
        }
        Some(Explainer {
            session: self,
            program: self.context.build_submission(&plan).ok()?,
            is_sanitized,
        })
    }
}

impl Explainer<'_> {
    /// Adds the warnings and the fault to the `ruling` on a run that took `cpu_ms`.
    fn explain(&self, test: &Test, ruling: &mut Ruling, cpu_ms: f64) {
        ruling.detail_mut().warnings = self.program.warnings();
        self.add_fault(test, ruling, cpu_ms);
    }

    fn add_fault(&self, test: &Test, ruling: &mut Ruling, cpu_ms: f64) {
        let lacks_memory = ruling.cause == Some(Cause::Memory);
        let time_ms = match self.is_sanitized {
            false => RUNTIME_MS,
            true if is_crash(ruling) => CHECK_MS + cpu_ms * SLOWDOWN,
            true if lacks_memory => CHECK_MS + FILLING_MS,
            true => CHECK_MS,
        };
        // A program that was refused memory has said so, and its stack is not the reason.
        let is_silent = ruling.detail.as_ref().is_none_or(|it| it.fault.is_none());
        let half = self.session.context.limits.memory_bytes / 2;
        let short_stack = (lacks_memory && is_silent).then_some(half.min(SHORT_STACK));
        let Some(outcome) = self.run(test, time_ms, short_stack) else {
            return;
        };
        let Some(found) = outcome.ruling.detail.filter(|it| it.fault.is_some()) else {
            return;
        };
        let is_guess = matches!(ruling.verdict, Verdict::TimeLimit | Verdict::OutputLimit);
        let detail = ruling.detail_mut();
        detail.fault = found.fault;
        // A loop or a sleep was only the likeliest reason, and stays so if the run went on after the fault.
        if is_guess && outcome.facts.exceeded.is_none() {
            detail.hint_is_fixed = found.hint.is_some();
            detail.hint = found.hint;
        }
    }

    fn run(&self, test: &Test, time_ms: f64, short_stack: Option<u64>) -> Option<Outcome> {
        let mut executor = self.session.executor(&self.program, Purpose::Explain);
        let allowed = &mut executor.allowed;
        allowed.limits.time_ms = time_ms as u64;
        if self.is_sanitized {
            allowed.memory_allowance = allowed.limits.memory_bytes.saturating_add(SANITIZER_MEMORY);
        } else if let Some(bytes) = short_stack {
            executor.program = self.program.with_stack(bytes.min(RUNTIME_STACK));
        }
        let mut config = executor.cold_config();
        config.spec.bounds = executor.allowed.bounds(WALL_MULTIPLIER);
        config.spec.bounds.short_stack = short_stack.filter(|_| self.is_sanitized);
        // Older sanitizers do not start if addresses are as random as newer kernels make them.
        config.spec.fixed_addresses = true;
        let slot = &mut Slot::new(config);
        let started = TestRun::start(&executor, slot, test).ok()?;
        started.finish(&executor, slot, test).ok()
    }
}

fn is_crash(ruling: &Ruling) -> bool {
    matches!(ruling.cause, Some(Cause::Signal | Cause::Exception))
}
