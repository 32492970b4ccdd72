//! One run of a program on one test, of whichever kind, from its input to a ruling with evidence.

mod batch;
mod interactive;
mod passes;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::executor::{Executor, Outcome};
use super::slot::{Slot, SlotError};
use crate::model::Data;
use crate::problem::{Checker, Test, Validator};

/// A run that is under way.
pub enum TestRun<'a> {
    Batch(batch::Started),
    /// An interactive run starts only when it is waited for.
    Interactive(&'a Validator),
    /// So does one of up to this many passes.
    Passes(&'a Validator, u32),
}

impl<'a> TestRun<'a> {
    pub fn start(executor: &Executor<'a>, slot: &mut Slot, test: &Test) -> Result<Self, SlotError> {
        fill_folder(executor, slot, test)?;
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
    ) -> Result<Outcome, SlotError> {
        match self {
            Self::Batch(started) => started.finish(executor, slot, test),
            Self::Interactive(interactor) => interactive::run(interactor, executor, slot, test),
            Self::Passes(validator, most) => passes::run(validator, most, executor, slot, test),
        }
    }
}

fn fill_folder(executor: &Executor<'_>, slot: &mut Slot, test: &Test) -> io::Result<()> {
    match executor.uses_files() {
        true => slot.fill_folder(&working_files(executor, test)),
        false => Ok(()),
    }
}

/// What the working folder holds for `test`. Its files win, also over a folder of the same name.
fn working_files<'a>(executor: &'a Executor<'_>, test: &'a Test) -> BTreeMap<&'a Path, &'a Data> {
    let problem = executor.context.problem;
    let streams = [&problem.io.input_file, &problem.io.output_file];
    let is_stream = |path: &Path| streams.into_iter().flatten().any(|it| path.starts_with(it));
    let own = executor
        .program
        .data_files
        .iter()
        .filter(|it| !is_stream(&it.path));
    let mut files = BTreeMap::<&Path, &Data>::new();
    for file in problem.files_for(test).chain(own) {
        let path = &*file.path;
        let has_inner = (files.range(path..).next()).is_some_and(|it| it.0.starts_with(path));
        if !has_inner && !path.ancestors().any(|it| files.contains_key(it)) {
            files.insert(path, &file.data);
        }
    }
    files
}
