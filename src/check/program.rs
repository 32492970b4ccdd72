//! The conventions of checker, interactor and input validator programs. Nothing here runs one.
//!
//! A checker or interactor starts in a writable scratch folder that holds [`INPUT`], [`ANSWER`]
//! (empty if the test has none) and the empty folder [`FEEDBACK`]. A testlib checker finds the
//! output in [`OUTPUT`], which is also where a testlib interactor writes; an ICPC checker reads
//! it from standard input.

use crate::model::{Cause, Credit, Ruling, Source, Verdict};
use crate::problem::{PackageRules, Protocol, Test};
use crate::sandbox::Exit;

/// The file that holds the test's input.
pub const INPUT: &str = "test.in";
/// The file that holds the test's answer.
pub const ANSWER: &str = "test.ans";
/// The file that holds the output.
pub const OUTPUT: &str = "test.out";
/// The folder where an ICPC program leaves its messages and score.
pub const FEEDBACK: &str = "feedback/";

const ICPC_ACCEPTED: i32 = 42;
const ICPC_REJECTED: i32 = 43;
const TESTLIB_ACCEPTED: i32 = 0;
const TESTLIB_REJECTED: i32 = 1;
const TESTLIB_MALFORMED: i32 = 2;
const TESTLIB_FAILED: i32 = 3;
const TESTLIB_POINTS: i32 = 7;
const TESTLIB_EARLY_END: i32 = 8;
/// The exit code that a language's `as_checker` gives to an uncaught exception.
const UNCAUGHT_EXCEPTION: i32 = 125;
const PARTIAL_WORDS: &str = "partially correct";

/// How many characters of a program's message are kept.
const MESSAGE_LENGTH: usize = 2000;

/// The file in [`FEEDBACK`] by which a validator asks for another pass, with its input.
pub const NEXT_PASS: &str = "nextpass.in";

/// The arguments of a checker or interactor, after its own name.
pub fn arguments(protocol: Protocol, test: &Test) -> Vec<String> {
    let files = match protocol {
        Protocol::Testlib => [INPUT, OUTPUT, ANSWER],
        Protocol::Icpc => [INPUT, ANSWER, FEEDBACK],
    };
    let files = files.into_iter().map(String::from);
    files
        .chain(test.handling.checker_args.iter().cloned())
        .collect()
}

/// What a checker or interactor ruled. `stderr` is the start of its standard error, and
/// `feedback` reads the start of a file in [`FEEDBACK`] by name, if it is there. `gives_shares`
/// is what [`can_give_shares`] says of it.
pub(crate) fn ruling(
    protocol: Protocol,
    rules: PackageRules,
    exit: Exit,
    stderr: &str,
    gives_shares: bool,
    feedback: impl Fn(&str) -> Option<String>,
) -> Ruling {
    let stderr = stderr.trim();
    let ruling = match (exit, protocol) {
        (Exit::Signal(signal), _) => Err(format!("was killed by signal {signal}")),
        (Exit::Code(code), Protocol::Testlib) => testlib_ruling(code, stderr, gives_shares)
            .and_then(|it| match it.credit {
                Some(Credit::Points(percent)) if rules.points_are_percent => {
                    partial(percent / 100.0, &it.message)
                }
                _ => Ok(it),
            }),
        (Exit::Code(code), Protocol::Icpc) => icpc_ruling(code, stderr, rules, &feedback),
    };
    ruling.unwrap_or_else(|fault| {
        let said = feedback("judgemessage.txt").unwrap_or_default();
        let message = format!("The checker {fault}. {}", shorten(&(said + stderr)));
        Ruling::failed(Cause::Problem, message.trim_end())
    })
}

/// Whether a testlib checker has the words for a partial score. If not, any in its message are
/// quoted from the output.
pub fn can_give_shares(checker: &Source) -> bool {
    checker.files.iter().any(|it| it.has_text(PARTIAL_WORDS))
}

/// Whether an input validator that ended so found its input legal.
pub fn input_is_valid(protocol: Protocol, exit: Exit) -> bool {
    exit == Exit::Code(exit_code(protocol, Verdict::Accepted))
}

/// The exit code by which a checker gives `verdict`.
pub fn exit_code(protocol: Protocol, verdict: Verdict) -> i32 {
    match (protocol, verdict) {
        (Protocol::Testlib, Verdict::Accepted) => TESTLIB_ACCEPTED,
        (Protocol::Testlib, Verdict::PresentationError) => TESTLIB_MALFORMED,
        (Protocol::Testlib, verdict) if verdict.is_failure() => TESTLIB_REJECTED,
        (Protocol::Icpc, Verdict::Accepted) => ICPC_ACCEPTED,
        (Protocol::Icpc, verdict) if verdict.is_failure() => ICPC_REJECTED,
        // ICPC takes any other code as a failure of the checker.
        _ => TESTLIB_FAILED,
    }
}

/// How a testlib checker names `verdict`: before its message, and in a report in XML.
pub fn testlib_words(verdict: Verdict) -> (&'static str, &'static str) {
    match exit_code(Protocol::Testlib, verdict) {
        TESTLIB_ACCEPTED => ("ok", "accepted"),
        TESTLIB_REJECTED => ("wrong answer", "wrong-answer"),
        TESTLIB_MALFORMED => ("wrong output format", "presentation-error"),
        _ => ("FAIL", "fail"),
    }
}

/// A checker may quote the output, so nothing in `stderr` can earn more than its own words do.
fn testlib_ruling(code: i32, stderr: &str, gives_shares: bool) -> Result<Ruling, String> {
    // Debugging output may come before the line that testlib prints as it ends.
    let each_after = |prefix: &str| -> Vec<&str> {
        let starts = stderr.match_indices(prefix).map(|(start, _)| start);
        let starts = starts.filter(|&start| start == 0 || stderr[..start].ends_with('\n'));
        starts
            .map(|start| &stderr[start + prefix.len()..])
            .collect()
    };
    let message = |verdict| each_after(testlib_words(verdict).0).pop().unwrap_or(stderr);
    // `_pc(n)` exits with n, so only its message tells it from the other results.
    if let Some(&rest) = each_after(&format!("{PARTIAL_WORDS} ({code})")).first() {
        let usual = |words: &str| each_after(words).first().map(|after| after.len());
        let is_share = match code {
            // The student can only lose by the usual meaning of these.
            TESTLIB_REJECTED => gives_shares && usual("wrong answer").is_none(),
            TESTLIB_MALFORMED => gives_shares && usual("wrong output format").is_none(),
            TESTLIB_EARLY_END => gives_shares && usual("unexpected eof").is_none(),
            // Here the earlier line decides, since a quotation is part of a message.
            TESTLIB_FAILED => gives_shares && usual("FAIL") < Some(rest.len()),
            TESTLIB_POINTS => gives_shares && usual("points ") < Some(rest.len()),
            TESTLIB_ACCEPTED => gives_shares,
            _ => true,
        };
        if is_share {
            return partial(f64::from(code) / 100.0, rest);
        }
    }
    match code {
        TESTLIB_ACCEPTED => Ok(accepted(None, message(Verdict::Accepted))),
        UNCAUGHT_EXCEPTION => Err("stopped with an uncaught exception".into()),
        TESTLIB_REJECTED => Ok(rejected(Cause::Rejected, message(Verdict::WrongAnswer))),
        TESTLIB_MALFORMED => Ok(rejected(
            Cause::Presentation,
            message(Verdict::PresentationError),
        )),
        TESTLIB_EARLY_END => Ok(rejected(Cause::MissingOutput, stderr)),
        TESTLIB_FAILED => Err("found a fault in the test or in itself".into()),
        TESTLIB_POINTS => {
            let said = each_after("points ").into_iter();
            let said = said.map(|rest| rest.split_once(char::is_whitespace).unwrap_or((rest, "")));
            let number = |(value, _): &(&str, &str)| score(value).unwrap_or(f64::INFINITY);
            let lowest = said.min_by(|left, right| number(left).total_cmp(&number(right)));
            let (value, rest) = lowest.unwrap_or_default();
            Ok(match score(value)? {
                0.0 => rejected(Cause::Rejected, rest),
                points => accepted(Some(Credit::Points(points)), rest),
            })
        }
        code => Err(format!(
            "exited with code {code}, which testlib does not use"
        )),
    }
}

fn partial(fraction: f64, message: &str) -> Result<Ruling, String> {
    match fraction {
        0.0 => Ok(rejected(Cause::Rejected, message)),
        _ => Ok(accepted(Some(share(fraction)?), message)),
    }
}

fn icpc_ruling(
    code: i32,
    stderr: &str,
    rules: PackageRules,
    feedback: impl Fn(&str) -> Option<String>,
) -> Result<Ruling, String> {
    if code != ICPC_ACCEPTED && code != ICPC_REJECTED {
        return Err(format!("exited with code {code}, not 42 or 43"));
    }
    match (feedback(NEXT_PASS), rules.passes, code) {
        (Some(_), None, _) => {
            return Err("asked for another pass, and the problem has only one".into());
        }
        (Some(_), _, ICPC_REJECTED) => {
            return Err("asked for another pass after a rejection".into());
        }
        _ => {}
    }
    let credit = match (feedback("score.txt"), feedback("score_multiplier.txt")) {
        (None, None) => None,
        (Some(points), None) => Some(Credit::Points(score(&points)?)),
        (None, Some(fraction)) => Some(share(score(&fraction)?)?),
        (Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
    };
    let messages = ["teammessage.txt", "judgemessage.txt"].map(feedback);
    let for_team = messages[0].clone().unwrap_or_default();
    let messages: Vec<_> = messages.iter().flatten().map(|it| it.trim()).collect();
    let message = messages.join("\n");
    let message = if message.is_empty() { stderr } else { &message };
    if code == ICPC_REJECTED && credit.is_some() && !rules.scores_rejections {
        return Err("gave a score to an output that it rejected".into());
    }
    let saying = |message: &str| match code {
        ICPC_ACCEPTED => accepted(credit, message),
        _ => Ruling {
            credit,
            ..rejected(Cause::Rejected, message)
        },
    };
    let (mut ruling, for_team) = (saying(message), saying(&for_team).message);
    if rules.has_staff_view && for_team != ruling.message {
        ruling.team_message = Some(for_team.into());
    }
    Ok(ruling)
}

fn score(text: &str) -> Result<f64, String> {
    super::compare::number(text.trim().as_bytes())
        .ok_or_else(|| format!("gave the score `{}`, which is no number", shorten(text)))
}

fn share(fraction: f64) -> Result<Credit, String> {
    match (0.0..=1.0).contains(&fraction) {
        true => Ok(Credit::Fraction(fraction)),
        false => Err(format!(
            "gave a share of {fraction}, which is not from 0 to 1"
        )),
    }
}

fn accepted(credit: Option<Credit>, message: &str) -> Ruling {
    Ruling {
        message: shorten(message),
        credit,
        ..Ruling::plain(Verdict::Accepted)
    }
}

fn rejected(cause: Cause, message: &str) -> Ruling {
    match message.trim() {
        "" => Ruling::failed(cause, cause.summary()),
        message => Ruling::failed(cause, shorten(message)),
    }
}

fn shorten(message: &str) -> String {
    message.trim().chars().take(MESSAGE_LENGTH).collect()
}

#[cfg(test)]
mod tests {
    use Verdict::*;

    use super::*;

    #[test]
    fn testlib_results_are_told_apart() {
        for (code, stderr, verdict, credit) in [
            (0, "ok 3 numbers", Accepted, None),
            (1, "debug\nwrong answer 1st differs", WrongAnswer, None),
            (1, "Traceback (most recent call last):", WrongAnswer, None),
            (125, "Traceback (most recent call last):", JudgeError, None),
            (
                1,
                "wrong answer got\npartially correct (1)",
                WrongAnswer,
                None,
            ),
            (
                7,
                "points 2 for\npoints 90\npoints x",
                Accepted,
                Some(Credit::Points(2.0)),
            ),
            (
                3,
                "partially correct (3) for\nFAIL",
                Accepted,
                Some(Credit::Fraction(0.03)),
            ),
            (3, "FAIL on\npartially correct (3)", JudgeError, None),
            (
                5,
                "partially correct (5)\nwrong answer",
                Accepted,
                Some(Credit::Fraction(0.05)),
            ),
            (2, "wrong output format", PresentationError, None),
            (3, "FAIL jury is worse", JudgeError, None),
            (5, "", JudgeError, None),
            (7, "points 2.5 near", Accepted, Some(Credit::Points(2.5))),
            (7, "points 0", WrongAnswer, None),
            (7, "points nan", JudgeError, None),
            (0, "partially correct (0) no", WrongAnswer, None),
            (
                3,
                "partially correct (3)",
                Accepted,
                Some(Credit::Fraction(0.03)),
            ),
        ] {
            let found = ruling(
                Protocol::Testlib,
                PackageRules::default(),
                Exit::Code(code),
                stderr,
                true,
                |_| None,
            );
            assert_eq!((found.verdict, found.credit), (verdict, credit), "{stderr}");
        }
    }

    #[test]
    fn icpc_results_are_told_apart() {
        for (code, file, content, verdict, credit) in [
            (42, "", "", Accepted, None),
            (43, "", "", WrongAnswer, None),
            (0, "", "", JudgeError, None),
            (42, "score.txt", "7\n", Accepted, Some(Credit::Points(7.0))),
            (43, "score.txt", "7\n", JudgeError, None),
            (42, "score_multiplier.txt", "1.5", JudgeError, None),
            (42, "nextpass.in", "", JudgeError, None),
        ] {
            let feedback = |name: &str| (name == file).then(|| content.to_owned());
            let found = ruling(
                Protocol::Icpc,
                PackageRules::default(),
                Exit::Code(code),
                "",
                false,
                feedback,
            );
            assert_eq!((found.verdict, found.credit), (verdict, credit), "{file}");
        }
    }
}
