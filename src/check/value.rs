//! Checks the value that a function test's call returned.

use super::compare;
use crate::model::excerpt::shortened;
use crate::model::{Cause, Ruling, Verdict};
use crate::problem::{Literal, Tolerance};

/// How many characters of a value a message quotes.
const QUOTED: usize = 120;

/// The most bytes that a value can take and still equal an answer of `answer_bytes`. The longest
/// spelling of a short literal is that of `1e308` as an integer.
pub(super) fn longest_output(answer_bytes: usize) -> u64 {
    64 * answer_bytes as u64 + 4096
}

/// `output` is what the launcher wrote: a literal, or in angle brackets why there is none.
pub(super) fn check(tolerance: Option<Tolerance>, answer: &str, output: &str) -> Ruling {
    let Ok(expected) = Literal::read(answer) else {
        let message = format!("The answer {} is not a Python literal.", quoted(answer));
        return Ruling::failed(Cause::Problem, message);
    };
    if output.is_empty() {
        return Ruling::failed(
            Cause::NoOutput,
            "The program ended before the call returned.",
        );
    }
    if Literal::read(output).is_ok_and(|found| matches(&expected, &found, tolerance)) {
        return Ruling::plain(Verdict::Accepted);
    }
    let message = format!(
        "The call returned {}; it must return {}.",
        quoted(output),
        quoted(answer)
    );
    let mut ruling = Ruling::failed(Cause::Mismatch, message);
    if output == "None" {
        ruling.advise("Hand the result back with `return`. What a function prints does not count.");
    }
    ruling
}

fn matches(expected: &Literal, found: &Literal, tolerance: Option<Tolerance>) -> bool {
    use Literal::{Dict, List, Number, Set, Tuple};
    match (expected, found) {
        (Number(a), Number(b)) => {
            let tolerance = tolerance.filter(|_| a.is_float || b.is_float);
            compare::matches(a.text.as_bytes(), b.text.as_bytes(), false, tolerance)
        }
        (List(a), List(b)) | (Tuple(a), Tuple(b)) | (Set(a), Set(b)) | (Dict(a), Dict(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b, tolerance))
        }
        _ => expected == found,
    }
}

fn quoted(value: &str) -> String {
    format!("`{}`", shortened(value.trim(), QUOTED))
}
