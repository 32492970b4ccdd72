//! A submission in conversation with an interactor, and who is to blame when it goes wrong.
//!
//! Each sandbox holds its ends of the pipes until it has noted when its run ended. So neither side
//! can react to the other's end before that is on record, and "ended first" is exact.

use std::fs::{self, File};
use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::thread;

use crate::check::program;
use crate::judge::checker;
use crate::judge::error::RunError;
use crate::judge::executor::{Executor, Outcome, Purpose};
use crate::judge::tool::Tool;
use crate::model::{Cause, Ruling, Verdict};
use crate::problem::{Checker, Protocol, Test, TestKind, Validator};
use crate::sandbox::{Exit, Run, SandboxError, Slot, input_file};

pub fn run(
    validator: &Validator,
    executor: &Executor<'_>,
    slot: &mut Slot,
    test: &Test,
) -> Result<Outcome, RunError> {
    let (problem, shown) = (executor.context.problem, &executor.program.shown_files);
    executor.checkers.partners.lend(
        || checker::build(executor.context, validator).map_err(RunError::Tool),
        |interactor| {
            // A dialogue cannot be repeated for its interactor's sake, unless that is the judge's own.
            if test.kind() != TestKind::Code {
                interactor.stay_cold();
            }
            // It outwaits the submission, so a deadlock ends as the submission's time-out.
            interactor.outwait(slot.config.spec.bounds.longest_wall());
            let outcome = (checker::lay_out(interactor.slot(), problem, test, shown))
                .map_err(RunError::from)
                .and_then(|()| converse(interactor, validator.protocol, executor, slot, test));
            let is_judged =
                (outcome.as_ref()).is_ok_and(|it| it.ruling.verdict != Verdict::JudgeError);
            match !is_judged && interactor.stay_cold() {
                true => Err(SandboxError::NotWarm.into()),
                false => outcome,
            }
        },
    )
}

/// One dialogue, with an interactor whose folder is ready.
pub fn converse(
    interactor: &mut Tool,
    protocol: Protocol,
    executor: &Executor<'_>,
    slot: &mut Slot,
    test: &Test,
) -> Result<Outcome, RunError> {
    let context = executor.context;
    let (submitted, judged) = run_both(slot, interactor, protocol, test)?;

    let mut said = match interactor.kept_limits(&judged) {
        Ok(stderr) => checker::read_ruling(
            interactor,
            protocol,
            context.problem,
            judged.facts.exit,
            &stderr,
        ),
        Err(fault) => fault,
    };
    if test.kind() == TestKind::Code && said.cause == Some(Cause::Rejected) {
        said.cause = Some(Cause::Assertion);
    }
    let interactor_ended_first = judged.facts.ended_at < submitted.facts.ended_at;
    let stopped = rejects(protocol, judged.facts.exit);
    if stopped && must_be_stopped(test) {
        slot.reset();
    }
    let fault = executor
        .fault(&submitted, test)
        .filter(|_| !(stopped && interactor_ended_first));
    let has_checker =
        test.kind() == TestKind::Program && !matches!(context.problem.checker, Checker::Interactor);
    let log = interactor.slot().folder()?.join(program::OUTPUT);
    // The answer to an interactive test is what the interactor writes of the trusted solution.
    let answer = (executor.purpose == Purpose::Answer)
        .then(|| input_file(&*fs::read(&log).unwrap_or_default()));
    let checked = match said.verdict.is_accepted()
        && has_checker
        && executor.purpose.checks_outputs()
    {
        true => Some(match File::open(log) {
            Ok(log) => executor
                .checkers
                .check(context, test, &log, &executor.program.shown_files),
            Err(_) => Ruling::failed(
                Cause::Problem,
                "The interactor wrote no output for the checker.",
            ),
        }),
        false => None,
    };
    let lost_dialogue = !checked.as_ref().unwrap_or(&said).verdict.is_accepted();
    let ruling = assign_blame(said, fault, interactor_ended_first);
    let mut ruling = (checked.filter(|_| ruling.verdict.is_accepted())).unwrap_or(ruling);
    executor.add_evidence(&mut ruling, test, &submitted, None);
    let peer_time = judged.facts.cpu + judged.facts.waited_for_core;
    Ok(Outcome {
        facts: submitted.facts,
        ruling,
        output: answer.transpose()?,
        peer_time,
        lost_dialogue,
    })
}

fn run_both(
    slot: &mut Slot,
    interactor: &mut Tool,
    protocol: Protocol,
    test: &Test,
) -> Result<(Run, Run), RunError> {
    let (questions, ask) = io::pipe()?;
    let (answers, answer) = io::pipe()?;
    let arguments = program::arguments(protocol, test);
    let judging = interactor
        .slot()
        .start(&arguments, questions.as_fd(), answer.as_fd())?;
    let submitting = slot.start(&test.run_args(), answers.as_fd(), ask.as_fd());
    drop((ask, answer));
    let stop = slot.stopper().filter(|_| must_be_stopped(test));

    // This thread keeps both read ends, so neither side dies of a closed pipe. What is written
    // to a side that has ended is thrown away, so neither blocks on a full one.
    thread::scope(|scope| {
        let judged = scope.spawn(|| {
            let run = interactor.slot().wait(judging);
            if let (Ok(run), Some(stop)) = (&run, stop)
                && rejects(protocol, run.facts.exit)
            {
                stop();
            }
            discard(questions);
            run
        });
        let submitted = submitting.and_then(|pending| slot.wait(pending));
        discard(answers);
        let judged = judged
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((submitted?, judged?))
    })
}

/// The launcher of a `code` test ends with its requests, and so keeps its sandbox.
fn must_be_stopped(test: &Test) -> bool {
    test.kind() != TestKind::Code
}

/// Whether an interactor that ends so leaves the submission nothing to do.
fn rejects(protocol: Protocol, exit: Exit) -> bool {
    [Verdict::WrongAnswer, Verdict::PresentationError]
        .into_iter()
        .any(|verdict| exit == Exit::Code(program::exit_code(protocol, verdict)))
}

fn discard(mut pipe: PipeReader) {
    let _ = io::copy(&mut pipe, &mut io::sink());
}

/// A broken interactor is the problem's fault. A rejection stands if it came before the
/// submission's own failure, which it probably caused; otherwise that failure caused it.
fn assign_blame(said: Ruling, fault: Option<Ruling>, interactor_ended_first: bool) -> Ruling {
    let overrules = said.verdict == Verdict::JudgeError
        || (said.verdict.is_failure() && interactor_ended_first);
    fault.filter(|_| !overrules).unwrap_or(said)
}
