//! One run of a program on one test, of whichever kind, from its input to a ruling with evidence.

mod batch;
mod interactive;

use super::context::RunKind;
use super::executor::{Executor, Outcome};
use super::slot::{Slot, SlotError};
use crate::problem::{Test, Validator};

/// A run that is under way.
pub enum TestRun<'a> {
    Batch(batch::Started),
    /// An interactive run starts only when it is waited for.
    Interactive(&'a Validator),
}

impl<'a> TestRun<'a> {
    pub fn start(executor: &Executor<'a>, slot: &mut Slot, test: &Test) -> Result<Self, SlotError> {
        if executor.context.uses_files {
            slot.clear_folder()?;
            for file in executor.context.problem.files_for(test) {
                slot.place(&file.path, file.data.open()?)?;
            }
        }
        Ok(match executor.context.kind {
            RunKind::Batch => Self::Batch(batch::start(executor, slot, test)?),
            RunKind::Interactive(interactor) => Self::Interactive(interactor),
        })
    }

    pub fn finish(
        self,
        executor: &Executor<'_>,
        slot: &mut Slot,
        test: &Test,
    ) -> Result<Outcome, SlotError> {
        match self {
            Self::Batch(started) => started.finish(executor, slot, test),
            Self::Interactive(interactor) => interactive::run(interactor, executor, slot, test),
        }
    }
}
