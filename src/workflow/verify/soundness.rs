//! The checks of a problem itself: its inputs, its answers and its checker.

use std::io::{self, Read};

use super::{Piece, check};
use crate::check::{self as checking, program};
use crate::judge::{Judge, Session, Tool};
use crate::model::{Cause, Data, Ruling, TestResult, Verdict};
use crate::problem::{Checker, Example, Problem, Test, Validator};

/// The most faults that one check lists.
const LISTED: usize = 50;

/// Runs the checks. `faults` are those that loading found.
pub(super) fn check_problem(judge: &Judge, session: &Session<'_>, faults: &[String]) -> Piece {
    let problem = session.problem();
    let count = format!("{} found", problem.tests.len());
    let mut checks = vec![outcome("tests", faults.to_vec(), count)];
    checks.extend(
        problem
            .notes
            .iter()
            .map(|note| check("package", Ruling::remark(Verdict::Skipped, note))),
    );
    checks.extend(inputs(judge, session));
    if problem.interactor.is_none() {
        checks.extend(answers(judge, session));
        checks.extend(checker(session));
    }
    Piece {
        checks,
        grade: None,
    }
}

/// A failed check if no accepted example can be run, unless the jug verifier is the proof.
pub(super) fn lack_of_proof(session: &Session<'_>) -> Option<TestResult> {
    let problem = session.problem();
    let proves =
        |example: &Example| example.is_accepted() && session.identify(&example.source).is_ok();
    let message =
        "No accepted solution can be run, so nothing proves the answers or the time limit.";
    (problem.jug_rules().is_none() && !problem.examples.iter().any(proves))
        .then(|| check("solutions", Ruling::failed(Cause::Rejected, message)))
}

/// A check for each input validator, and one for the inputs that they must refuse.
fn inputs(judge: &Judge, session: &Session<'_>) -> Vec<TestResult> {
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
        if let Err(error) = judge.builder().identify(&validator.source) {
            checks.push(check(
                &name,
                Ruling::remark(Verdict::Skipped, error.to_string()),
            ));
            continue;
        }
        let mut tool = match session.tool(&validator.source) {
            Ok(tool) => tool,
            Err(ruling) => {
                checks.push(check(&name, ruling));
                continue;
            }
        };
        passed.retain(|test| objection(&mut tool, problem, validator, test).is_none());
        let faults = in_parallel(judge, &problem.tests, |tests| {
            match session.tool(&validator.source) {
                Ok(mut tool) => tests
                    .filter_map(|test| objection(&mut tool, problem, validator, test))
                    .collect(),
                Err(ruling) => vec![ruling.message],
            }
        });
        checks.push(outcome(&name, faults, "all legal"));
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
    let input = whole(checking::input(problem, test));
    let run = input.and_then(|input| tool.run(test.arguments_for(validator), &input));
    let reason = match run {
        Ok(run) if program::input_is_valid(validator.protocol, run.exit) => return None,
        Ok(run) => run
            .stderr
            .trim()
            .lines()
            .last()
            .unwrap_or("no reason given")
            .to_owned(),
        Err(ruling) => ruling.message,
    };
    Some(format!("{} is not legal: {reason}", test.name))
}

/// Gives each answer to the checker as an output. A comparison needs no such proof.
fn answers(judge: &Judge, session: &Session<'_>) -> Option<TestResult> {
    let problem = session.problem();
    let is_output =
        |test: &&Test| test.answer.is_some() && !(test.hidden && problem.hidden_answers_are_hints);
    let tests: Vec<_> = problem.tests.iter().filter(is_output).collect();
    if tests.is_empty() || matches!(problem.checker, Checker::Compare(_)) {
        return None;
    }
    let fault = |test: &&Test| {
        let answer = whole(checking::answer(problem, test));
        let ruling = answer.map_or_else(|fault| fault, |answer| session.check(test, &answer));
        (!ruling.verdict.is_accepted()).then(|| {
            format!(
                "The answer of {} gets {}: {}",
                test.name, ruling.verdict, ruling.message
            )
        })
    };
    let faults = in_parallel(judge, &tests, |tests| tests.filter_map(fault).collect());
    Some(outcome("answers", faults, "all accepted"))
}

/// Tries the checker on the package's own cases, and a checker program on outputs that are junk.
fn checker(session: &Session<'_>) -> Option<TestResult> {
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
fn outcome(name: &str, mut faults: Vec<String>, success: impl Into<String>) -> TestResult {
    if faults.is_empty() {
        return check(name, Ruling::remark(Verdict::Accepted, success));
    }
    if faults.len() > LISTED {
        let more = faults.split_off(LISTED).len();
        faults.push(format!("... and {more} more"));
    }
    check(name, Ruling::failed(Cause::Problem, faults.join("\n")))
}

/// Gives each worker a run of `items`, and joins what they find in order.
fn in_parallel<T: Sync>(
    judge: &Judge,
    items: &[T],
    work: impl Fn(std::slice::Iter<'_, T>) -> Vec<String> + Sync,
) -> Vec<String> {
    let runs = items.chunks(items.len().div_ceil(judge.jobs()).max(1));
    std::thread::scope(|scope| {
        let workers: Vec<_> = runs.map(|run| scope.spawn(|| work(run.iter()))).collect();
        let found = workers.into_iter().map(|worker| worker.join());
        found
            .flat_map(|faults| faults.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// All that `reader` gives.
fn whole(reader: io::Result<impl Read>) -> Result<Data, Ruling> {
    let mut bytes = Vec::new();
    match reader.and_then(|mut reader| reader.read_to_end(&mut bytes)) {
        Ok(_) => Ok(bytes.into()),
        Err(error) => Err(Ruling::failed(Cause::Host, error.to_string())),
    }
}
