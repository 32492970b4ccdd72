//! One run of a program on one test, of whichever kind, from its input to a ruling with evidence.

mod batch;
mod interactive;

use std::path::Path;

use super::context::RunKind;
use super::executor::{Executor, Outcome};
use super::slot::{Slot, SlotError};
use crate::model::NamedFile;
use crate::problem::{Test, Validator};

/// A run that is under way.
pub enum TestRun<'a> {
    Batch(batch::Started),
    /// An interactive run starts only when it is waited for.
    Interactive(&'a Validator),
}

impl<'a> TestRun<'a> {
    pub fn start(executor: &Executor<'a>, slot: &mut Slot, test: &Test) -> Result<Self, SlotError> {
        if executor.uses_files() {
            let problem = executor.context.problem;
            let given = Vec::from_iter(problem.files_for(test));
            let streams = [&problem.io.input_file, &problem.io.output_file]
                .into_iter()
                .flatten();
            let taken = Vec::from_iter(
                given
                    .iter()
                    .map(|it| &*it.path)
                    .chain(streams.map(Path::new)),
            );
            // The test's files win, also over a folder of the same name.
            let is_free = |file: &&NamedFile| {
                !taken
                    .iter()
                    .any(|it| it.starts_with(&file.path) || file.path.starts_with(it))
            };
            slot.clear_folder()?;
            for file in executor
                .program
                .data_files
                .iter()
                .filter(is_free)
                .chain(given)
            {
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
