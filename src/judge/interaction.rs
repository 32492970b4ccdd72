//! A submission in conversation with an interactor, and who is to blame when it goes wrong.
//!
//! Each sandbox holds its ends of the pipes until it has noted when its run ended. So neither side
//! can react to the other's end before that is on record, and "ended first" is exact.

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::thread;

use super::Tool;
use super::referee::{self, Referee};
use super::stage::{Run, Stage, StageError};
use super::trial::{Outcome, Trial};
use crate::check::program;
use crate::model::{Cause, Ruling, Verdict};
use crate::problem::{Checker, Protocol, Test, Validator};
use crate::sandbox::Exit;

pub fn converse(
    referee: &mut Referee,
    validator: &Validator,
    trial: &Trial<'_>,
    stage: &mut Stage,
    test: &Test,
) -> Result<Outcome, StageError> {
    let session = trial.session;
    let protocol = validator.protocol;
    let interactor = referee
        .interactor(session, validator)
        .map_err(StageError::Tool)?;
    referee::lay_out(&mut interactor.stage, session.problem, test)?;
    let (submitted, judged) = run_both(stage, interactor, protocol, test)?;

    let said = match interactor.kept_limits(&judged) {
        Ok(stderr) => referee::read_ruling(interactor, protocol, judged.facts.exit, &stderr),
        Err(fault) => fault,
    };
    let interactor_ended_first = judged.facts.ended_at < submitted.facts.ended_at;
    let stopped = rejects(protocol, judged.facts.exit);
    if stopped {
        stage.reset();
    }
    let fault = trial
        .fault(&submitted)
        .filter(|_| !(stopped && interactor_ended_first));
    let has_checker = !matches!(session.problem.checker, Checker::Interactor);
    let checked = match said.verdict.is_accepted() && has_checker {
        true => Some(
            match File::open(interactor.stage.folder()?.join(program::OUTPUT)) {
                Ok(log) => referee.check(session, test, &log),
                Err(_) => Ruling::failed(
                    Cause::Problem,
                    "The interactor wrote no output for the checker.",
                ),
            },
        ),
        false => None,
    };
    let lost_dialogue = !checked.as_ref().unwrap_or(&said).verdict.is_accepted();
    let ruling = assign_blame(said, fault, interactor_ended_first);
    let mut ruling = (checked.filter(|_| ruling.verdict.is_accepted())).unwrap_or(ruling);
    trial.add_evidence(&mut ruling, test, &submitted, None);
    let peer_time = judged.facts.cpu + judged.facts.waited_for_core;
    Ok(Outcome {
        facts: submitted.facts,
        ruling,
        output: None,
        peer_time,
        lost_dialogue,
    })
}

fn run_both(
    stage: &mut Stage,
    interactor: &mut Tool,
    protocol: Protocol,
    test: &Test,
) -> Result<(Run, Run), StageError> {
    // The interactor outwaits the submission, so a deadlock ends as the submission's time-out.
    interactor.outwait(stage.script.bounds.wall);
    let (questions, ask) = io::pipe()?;
    let (answers, answer) = io::pipe()?;
    let arguments = program::arguments(protocol, test);
    let judging = interactor
        .stage
        .start(&arguments, questions.as_fd(), answer.as_fd())?;
    let submitting = stage.start(&test.handling.args, answers.as_fd(), ask.as_fd());
    drop((ask, answer));
    let stop = stage.stopper();

    // This thread keeps both read ends, so neither side dies of a closed pipe. What is written
    // to a side that has ended is thrown away, so neither blocks on a full one.
    thread::scope(|scope| {
        let judged = scope.spawn(|| {
            let run = interactor.stage.wait(judging);
            if let (Ok(run), Some(stop)) = (&run, stop)
                && rejects(protocol, run.facts.exit)
            {
                stop();
            }
            discard(questions);
            run
        });
        let submitted = submitting.and_then(|pending| stage.wait(pending));
        discard(answers);
        let judged = judged
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((submitted?, judged?))
    })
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
