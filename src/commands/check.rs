//! Judges outputs that were saved earlier, with no program to run.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor};

use super::error::CommandError;
use crate::check;
use crate::judge::score::Tally;
use crate::judge::{Judge, Session};
use crate::model::{Cause, Credit, Data, Results, Ruling, TestResult, Usage};
use crate::problem::{Group, Problem, Test};

/// Judges `outputs`, which are none where one is missing, as the submission `name`. Each has an
/// equal share of the points.
///
/// An input that is one of the problem's own is checked as that test is, against its answer unless
/// another is given. Only a checker program needs a `judge`.
pub fn check_saved(
    mut problem: Problem,
    name: &str,
    outputs: Vec<(Test, Option<Data>)>,
    judge: Option<&Judge>,
) -> Result<Results, CommandError> {
    if problem.is_dialogue() {
        return Err(CommandError::Interactive(problem.name));
    }
    if let Some(judge) = judge {
        judge.make_tests(&mut problem)?;
    }
    let (mut tests, outputs): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
    if problem.jug_rules().is_none() {
        complete(&problem, &mut tests)?;
    }
    problem.scoring = Group::summed(0..tests.len());
    problem.tests = tests;
    let session = judge.map(|judge| Session::new(judge, &problem));
    let mut tally = Tally::new(&problem, true);
    for (test, output) in problem.tests.iter().zip(&outputs) {
        let mut ruling = match (output, &session) {
            (None, _) => Ruling::failed(Cause::NoOutput, format!("There is no {}.out.", test.name)),
            (Some(output), Some(session)) => session.check(test, output),
            (Some(Data::Bytes(bytes)), None) => check::output(&problem, test, Cursor::new(bytes)),
            (Some(Data::File(path)), None) => match File::open(path) {
                Ok(file) => check::output(&problem, test, BufReader::with_capacity(64 << 10, file)),
                Err(error) => Ruling::failed(Cause::Host, format!("{}: {error}", path.display())),
            },
        };
        // Points mean something only within the problem's own groups.
        if let Some(Credit::Points(points)) = ruling.credit {
            ruling.message = format!("The checker gives {points} points. {}", ruling.message);
            ruling.credit = None;
        }
        tally.record(TestResult {
            name: test.name.clone(),
            ruling,
            usage: Usage::default(),
            hidden: test.hidden,
        });
    }
    Ok(Results {
        origin: Some(problem.origin.to_string()),
        isolation: judge.map(Judge::isolation),
        submissions: vec![tally.finish(name)],
        ..Results::new(&problem.name)
    })
}

/// Gives each of `tests` what the problem knows of its input.
fn complete(problem: &Problem, tests: &mut [Test]) -> Result<(), CommandError> {
    // The hash of an input, and that of the input with one more line feed.
    let hashes = |test| {
        let mut hasher = blake3::Hasher::new();
        let exact = hasher
            .update_reader(check::input(problem, test)?)?
            .finalize();
        io::Result::Ok([exact, hasher.update(b"\n").finalize()])
    };
    let (mut exact, mut longer) = (HashMap::new(), HashMap::new());
    for test in problem.tests.iter().rev() {
        let [as_is, with_line_feed] = hashes(test)?;
        exact.insert(as_is, test);
        longer.insert(with_line_feed, test);
    }
    let hashes = tests.iter().map(hashes).collect::<io::Result<Vec<_>>>()?;
    let needs_answers = problem.needs_answers();
    for (test, [as_is, with_line_feed]) in tests.iter_mut().zip(hashes) {
        // A copy of an input may have gained or lost its last line feed.
        let nearly = || exact.get(&with_line_feed).or(longer.get(&as_is));
        let own = exact.get(&as_is).or_else(nearly).copied();
        if let Some(model) = own.or(problem.tests.last()) {
            test.handle_like(model);
        }
        if let Some(own) = own {
            test.hidden = own.hidden;
            test.answer = test.answer.take().or_else(|| own.answer.clone());
        }
        if needs_answers && test.answer.is_none() {
            return Err(CommandError::NoAnswer(test.name.to_string()));
        }
    }
    Ok(())
}
