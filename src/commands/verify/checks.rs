//! The checks of a problem itself: its inputs, its answers and its checker.

use std::io::{self, Read};

use crate::check::{self, program};
use crate::judge::{Reusable, Session, Tool};
use crate::language::CHECKTESTDATA;
use crate::model::{Cause, Check, CheckStatus, Data, Ruling, digest};
use crate::problem::{Checker, Example, Problem, Test, Validator, programs_fingerprint};

/// The most faults that one check lists.
const LISTED: usize = 50;

pub fn new(name: &str, status: CheckStatus, message: impl ToString) -> Check {
    Check {
        name: name.to_owned(),
        status,
        message: message.to_string(),
    }
}

/// Runs the checks. `faults` are those that loading found.
pub fn run(session: &Session<'_>, faults: &[String]) -> Vec<Check> {
    let problem = session.problem();
    let count = format!("{} found", problem.tests.len());
    let mut checks = vec![outcome("tests", faults.to_vec(), &count)];
    let notes = problem.notes.iter();
    checks.extend(notes.map(|note| new("package", CheckStatus::Skipped, note)));
    checks.extend(inputs(session));
    if !problem.is_dialogue() {
        checks.extend(answers(session));
        checks.extend(checker(session));
    }
    checks
}

/// A hash of what the checks depend on, besides what every result on `problem` does.
pub fn fingerprint(problem: &Problem) -> io::Result<String> {
    let cases = problem.checker_cases.iter().map(|case| {
        let output = case.output.as_ref().map(Data::hash).transpose()?;
        let output = output.map(|hash| hash.to_string());
        Ok((
            &case.test.name,
            case.test.fingerprint()?,
            output,
            case.valid,
        ))
    });
    let tests = (problem.tests.iter()).chain(problem.checker_cases.iter().map(|case| &case.test));
    Ok(digest(&(
        cases.collect::<io::Result<Vec<_>>>()?,
        Vec::from_iter(tests.map(|test| &test.handling.validator_args)),
        programs_fingerprint(&problem.input_validators)?,
        (&problem.notes, problem.time_rule),
    )))
}

/// A failed check if no accepted example can be run, unless the jug verifier is the proof.
pub fn lack_of_proof(session: &Session<'_>) -> Option<Check> {
    let problem = session.problem();
    let proves =
        |example: &Example| example.is_accepted() && session.identify(&example.source).is_ok();
    let message =
        "No accepted solution can be run, so nothing proves the answers or the time limit.";
    (problem.jug_rules().is_none() && !problem.examples.iter().any(proves))
        .then(|| new("solutions", CheckStatus::Failed, message))
}

/// A check for each input validator, and one for the inputs that they must refuse.
fn inputs(session: &Session<'_>) -> Vec<Check> {
    let problem = session.problem();
    let illegal = problem
        .checker_cases
        .iter()
        .filter(|case| case.output.is_none());
    let mut passed: Vec<_> = illegal.map(|case| &case.test).collect();
    let has_illegal = !passed.is_empty();
    let mut checks = Vec::new();
    for validator in &problem.input_validators {
        let name = format!("inputs/{}", validator.source.name);
        if let Err(error) = session.identify(&validator.source) {
            checks.push(new(&name, CheckStatus::Skipped, error));
            continue;
        }
        let tools = Reusable::new();
        let object = |test: &Test| {
            let build = || session.tool(&validator.source);
            tools.lend(build, |tool| Ok(objection(tool, problem, validator, test)))
        };
        passed.retain(|test| !object(test).is_ok_and(|objection| objection.is_some()));
        checks.push(
            match session.context.judge.pool.try_map(&problem.tests, object) {
                Ok(faults) => outcome(&name, faults.into_iter().flatten().collect(), "all legal"),
                Err(unbuilt) => new(
                    &name,
                    CheckStatus::Broken,
                    format!("{}\n{}", unbuilt.message, unbuilt.stderr()).trim_end(),
                ),
            },
        );
    }
    if has_illegal {
        let faults = passed
            .iter()
            .map(|test| format!("{} passes every validator.", test.name));
        checks.push(outcome("illegal inputs", faults.collect(), "all refused"));
    }
    checks
}

/// Why `validator` does not find the input of `test` legal.
fn objection(
    tool: &mut Tool,
    problem: &Problem,
    validator: &Validator,
    test: &Test,
) -> Option<String> {
    let input = whole(check::input(problem, test));
    // A grammar takes no arguments.
    let is_grammar = validator.source.language.as_deref() == Some(CHECKTESTDATA);
    let args = if is_grammar {
        &[]
    } else {
        test.arguments_for(validator)
    };
    let run = input.and_then(|input| tool.run_beside(&test.files, args, &input));
    let reason = match run {
        Ok(run) if program::input_is_valid(validator.protocol, run.exit) => return None,
        Ok(run) => {
            // A program's last words are its reason; a grammar's reason precedes an excerpt.
            let mut lines = run.stderr.trim().lines();
            let reason = if is_grammar {
                lines.next()
            } else {
                lines.next_back()
            };
            reason.unwrap_or("no reason given").to_owned()
        }
        Err(ruling) => ruling.message,
    };
    Some(format!("{} is not legal: {reason}", test.name))
}

/// Gives each answer to the checker as an output. A comparison needs no such proof.
fn answers(session: &Session<'_>) -> Option<Check> {
    let problem = session.problem();
    let is_output =
        |test: &&Test| test.answer.is_some() && !(test.hidden && problem.hidden_answers_are_hints);
    let tests: Vec<_> = problem.tests.iter().filter(is_output).collect();
    if tests.is_empty() || matches!(problem.checker, Checker::Compare(_)) {
        return None;
    }
    let fault = |test: &&Test| {
        let answer = whole(check::answer(problem, test));
        let ruling = answer.map_or_else(|fault| fault, |answer| session.check(test, &answer));
        (!ruling.verdict.is_accepted()).then(|| {
            format!(
                "The answer of {} gets {}: {}",
                test.name, ruling.verdict, ruling.message
            )
        })
    };
    let faults = session.context.judge.pool.map(&tests, fault).into_iter();
    Some(outcome(
        "answers",
        faults.flatten().collect(),
        "all accepted",
    ))
}

/// Tries the checker on the package's own cases, and a checker program on outputs that are junk.
fn checker(session: &Session<'_>) -> Option<Check> {
    let problem = session.problem();
    let cases: Vec<_> = problem
        .checker_cases
        .iter()
        .filter_map(|case| Some((case, case.output.as_ref()?)))
        .collect();
    let is_program = matches!(problem.checker, Checker::Programs(_));
    let mut faults = Vec::new();
    for (case, output) in &cases {
        let Ruling {
            verdict, message, ..
        } = session.check(&case.test, output);
        if !verdict.has_score() || verdict.is_accepted() != case.valid {
            faults.push(format!("{} gets {verdict}. {message}", case.test.name));
        }
    }
    let junk: [(&str, &[u8]); 2] = [
        ("An empty output", b""),
        ("An output of junk", b"?! \xff\0 -1e999\n"),
    ];
    for (what, bytes) in junk
        .into_iter()
        .filter(|_| is_program && !problem.tests.is_empty())
    {
        let output = Data::from(bytes.to_vec());
        let mut rulings = problem
            .tests
            .iter()
            .map(|test| session.check(test, &output));
        match rulings.find(|ruling| !ruling.verdict.is_accepted()) {
            None => faults.push(format!("{what} is accepted on every test.")),
            Some(ruling) if !ruling.verdict.has_score() => {
                faults.push(format!(
                    "{what} gets JE, where it should be rejected. {}",
                    ruling.message
                ));
            }
            Some(_) => {}
        }
    }
    (is_program || !cases.is_empty()).then(|| outcome("checker", faults, "rejects what it should"))
}

/// A check that fails with its faults, or passes with `success` if there are none.
fn outcome(name: &str, mut faults: Vec<String>, success: &str) -> Check {
    if faults.is_empty() {
        return new(name, CheckStatus::Passed, success);
    }
    if faults.len() > LISTED {
        let more = faults.split_off(LISTED).len();
        faults.push(format!("... and {more} more"));
    }
    new(name, CheckStatus::Broken, faults.join("\n"))
}

/// All that `reader` gives.
fn whole(reader: io::Result<impl Read>) -> Result<Data, Ruling> {
    let mut bytes = Vec::new();
    match reader.and_then(|mut reader| reader.read_to_end(&mut bytes)) {
        Ok(_) => Ok(bytes.into()),
        Err(error) => Err(Ruling::failed(Cause::Host, error.to_string())),
    }
}
