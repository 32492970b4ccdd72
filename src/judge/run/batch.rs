//! A run that reads its input and writes an output, which is then checked.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use crate::judge::error::RunError;
use crate::judge::executor::{Executor, Outcome};
use crate::model::{Cause, Ruling, Verdict};
use crate::problem::Test;
use crate::sandbox::{Pending, Slot, input_file};
use crate::{check, sandbox};

pub struct Started {
    pending: Pending,
    stdout: File,
}

pub fn start(executor: &Executor<'_>, slot: &mut Slot, test: &Test) -> Result<Started, RunError> {
    let problem = executor.context.problem;
    let stdin = match &problem.io.input_file {
        Some(name) => slot
            .place(name, check::input(problem, test)?)
            .and_then(|()| input_file(io::empty())),
        None => executor.context.inputs.open(problem, test),
    }?;
    let stdout = sandbox::memory_file()?;
    let answer = executor
        .program
        .answer_to(&test.name, problem.tests.len() == 1);
    let args = answer.map_or(test.run_args(), |file| {
        vec![file.unwrap_or("/dev/null".into())].into()
    });
    let pending = slot.start(&args, stdin.as_fd(), stdout.as_fd())?;
    Ok(Started { pending, stdout })
}

impl Started {
    pub fn finish(
        self,
        executor: &Executor<'_>,
        slot: &mut Slot,
        test: &Test,
    ) -> Result<Outcome, RunError> {
        let shown = &executor.program.shown_files;
        self.finish_with(executor, slot, test, |output| {
            match executor.purpose.checks_outputs() {
                true => executor
                    .checkers
                    .check(executor.context, test, output, shown),
                false => Ruling::plain(Verdict::Accepted),
            }
        })
    }

    /// Waits for the run, and has `check` rule on its output unless it has failed already.
    pub fn finish_with(
        self,
        executor: &Executor<'_>,
        slot: &mut Slot,
        test: &Test,
        check: impl FnOnce(&File) -> Ruling,
    ) -> Result<Outcome, RunError> {
        let run = slot.wait(self.pending)?;
        let output = match &executor.context.problem.io.output_file {
            None => Ok(self.stdout),
            Some(name) => {
                let path = slot.folder()?.join(name);
                File::open(&path)
                    .ok()
                    .filter(|_| path.is_file())
                    .ok_or(name)
            }
        };
        let mut ruling = executor.fault(&run, test).unwrap_or_else(|| match &output {
            Ok(output) => check(output),
            Err(name) => Ruling::failed(
                Cause::NoOutput,
                format!("The program did not write the file {name}."),
            ),
        });
        executor.add_evidence(&mut ruling, test, &run, output.as_ref().ok());
        Ok(Outcome {
            facts: run.facts,
            ruling,
            output: output.ok(),
            peer_time: Duration::ZERO,
            lost_dialogue: false,
        })
    }
}
