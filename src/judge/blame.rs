//! Failures that look like the program's and are the host's or the problem's.

use std::io::{self, Write};

use super::context::Context;
use super::executor::{Executor, Outcome, Purpose};
use super::verdict::size;
use crate::model::{Cause, MIB, Ruling, Verdict};
use crate::problem::Test;
use crate::sandbox::Slot;
use crate::{check, sandbox};

/// The judge error to give in place of a failed run's verdict, if the facts show another cause.
pub fn elsewhere(
    executor: &Executor<'_>,
    slot: &mut Slot,
    test: &Test,
    outcome: &Outcome,
) -> Option<Ruling> {
    if !outcome.ruling.verdict.is_failure() {
        return None;
    }
    match outcome.ruling.verdict {
        // A search packs many jug cases into one run, and splits one that writes too much.
        Verdict::OutputLimit if executor.purpose == Purpose::Grade || test.answer.is_some() => {
            answer_over_limit(executor.context, test)
        }
        Verdict::RuntimeError | Verdict::MemoryLimit => low_hard_limit(executor, outcome),
        _ => None,
    }
    .or_else(|| full_disk(slot))
}

fn low_hard_limit(executor: &Executor<'_>, outcome: &Outcome) -> Option<Ruling> {
    let stack = executor.program.stack_from_host(&executor.allowed.limits);
    let limit = executor.allowed.needs(stack).limit_behind(&outcome.facts)?;
    let message = format!(
        "The program may have failed because on this host {limit}. Judge it where that is higher."
    );
    Some(Ruling::failed(Cause::Host, message))
}

fn full_disk(slot: &mut Slot) -> Option<Ruling> {
    slot.config.spec.workspace.as_ref()?.quota?;
    let is_full = sandbox::lacks_room(slot.folder().ok()?, MIB).ok()?;
    let message = "The disk of the temporary folder is full. Make room, or set TMPDIR.";
    is_full.then(|| Ruling::failed(Cause::Host, message))
}

fn answer_over_limit(context: &Context<'_>, test: &Test) -> Option<Ruling> {
    let problem = context.problem;
    if problem.is_dialogue() || (test.hidden && problem.hidden_answers_are_hints) {
        return None;
    }
    let mut counted = ByteCount(0);
    check::write_answer(problem, test, &mut counted).ok()?;
    let (answer, limit) = (counted.0, context.limits.output_bytes);
    (answer > limit).then(|| {
        let (name, answer, limit) = (&test.name, size(answer), size(limit));
        let message = format!(
            "The answer to {name} has {answer}, and the output limit is {limit}. Raise the limit."
        );
        Ruling::failed(Cause::Problem, message)
    })
}

struct ByteCount(u64);

impl Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
