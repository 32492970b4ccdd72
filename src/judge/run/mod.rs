//! One run of a program on one test, of whichever kind, from its input to a ruling with evidence.

mod batch;
mod interactive;
mod passes;
mod working_folder;

use super::error::RunError;
use super::executor::{Executor, Outcome};
use crate::problem::{Checker, Test, Validator};
use crate::sandbox::Slot;

/// A run that is under way.
pub enum TestRun<'a> {
    Batch(batch::Started),
    /// An interactive run starts only when it is waited for.
    Interactive(&'a Validator),
    /// So does one of up to this many passes.
    Passes(&'a Validator, u32),
}

impl<'a> TestRun<'a> {
    pub fn start(executor: &Executor<'a>, slot: &mut Slot, test: &Test) -> Result<Self, RunError> {
        working_folder::fill(executor, slot, test)?;
        let problem = executor.context.problem;
        Ok(
            match (
                problem.interactor_for(test),
                problem.package.passes,
                &problem.checker,
            ) {
                (Some(interactor), None, _) => Self::Interactive(interactor),
                (Some(interactor), Some(most), _) => Self::Passes(interactor, most),
                (None, Some(most), Checker::Programs(only)) => Self::Passes(&only[0], most),
                (None, ..) => Self::Batch(batch::start(executor, slot, test)?),
            },
        )
    }

    pub fn finish(
        self,
        executor: &Executor<'_>,
        slot: &mut Slot,
        test: &Test,
    ) -> Result<Outcome, RunError> {
        match self {
            Self::Batch(started) => started.finish(executor, slot, test),
            Self::Interactive(interactor) => interactive::run(interactor, executor, slot, test),
            Self::Passes(validator, most) => passes::run(validator, most, executor, slot, test),
        }
    }
}
