//! Checks the output of a program that talks to its user: by its ending, or against a pattern.

use super::compare::matches;
use crate::model::{Cause, DiffLine, DiffSide, Ruling, Verdict};
use crate::problem::Comparison;

/// How many lines of the answer and of the output a failure shows, and how many characters of each.
const LINES: usize = 6;
const WIDTH: usize = 100;

/// Whether `output` ends with the words of `answer`. Its first word may follow a prompt with no
/// space between them, but may not be the end of a longer word or number.
pub(super) fn ends_with(output: &str, answer: &str, ignore_case: bool) -> bool {
    let same = |a: &str, b: &str| a == b || ignore_case && a.eq_ignore_ascii_case(b);
    let (mut found, mut wanted) = (
        output.split_ascii_whitespace(),
        answer.split_ascii_whitespace(),
    );
    let Some(first) = wanted.next() else {
        // An empty answer must not accept everything.
        return found.next().is_none();
    };
    let rest_fits = wanted
        .rev()
        .all(|word| found.next_back().is_some_and(|it| same(it, word)));
    let split = |word: &'_ str| {
        let (before, end) = word.split_at_checked(word.len().checked_sub(first.len())?)?;
        Some(same(end, first) && !continues(before, first))
    };
    rest_fits && found.next_back().and_then(split) == Some(true)
}

/// Whether `before` and `word`, with nothing between them, read as one word or number.
fn continues(before: &str, word: &str) -> bool {
    let mut back = before.chars().rev();
    let (Some(last), earlier) = (back.next(), back.next()) else {
        return false;
    };
    let follows_digit = earlier.is_some_and(|it| it.is_ascii_digit());
    let digits = word.trim_start_matches(['-', '+', '.']);
    if !digits.starts_with(|it: char| it.is_ascii_digit()) {
        return word.starts_with(char::is_alphanumeric) && (last.is_alphanumeric() || last == '_');
    }
    match last {
        '-' | '−' => true,
        // `.4` is a number, and `...4` is not.
        '.' => earlier != Some('.'),
        // As in 1,234, 3/4, 12:30, 1e4, 0x4 and 1_000.
        ',' | '/' | ':' | 'e' | 'E' | 'x' | '_' | '+' | '^' => follows_digit,
        _ => last.is_numeric(),
    }
}

/// Whether `output` would be right but for other words before the answer, or before each of its lines.
pub(super) fn has_only_prompts_added(output: &str, answer: &str, comparison: Comparison) -> bool {
    let Comparison {
        ignore_case,
        tolerance,
        ..
    } = comparison;
    let letters = |text: &str| text.chars().filter(|it| it.is_alphabetic()).count();
    let is_near = |output: &str, answer: &str| {
        let mut found = output
            .split([' ', '\t', '\n', ':', '=', '>'])
            .filter(|it| !it.is_empty());
        answer.split_ascii_whitespace().rev().all(|word| {
            let is_same =
                |it: &str| matches(word.as_bytes(), it.as_bytes(), ignore_case, tolerance);
            found.next_back().is_some_and(is_same)
        })
    };
    let fits = |output: &str, answer: &str| {
        // A word or two before a word are more likely part of a wrong answer: `Fizz Buzz`.
        let marks = |text: &str| text.matches([':', '?', '>', '=']).count();
        let words = |text: &str| text.split_ascii_whitespace().count();
        let is_set_apart = !answer.trim_start().starts_with(char::is_alphabetic)
            || marks(output) > marks(answer)
            || words(output) > words(answer) + 2
            || letters(output) == letters(answer);
        is_set_apart
            && (ends_with(output, answer, ignore_case)
                || tolerance.is_some() && is_near(output, answer))
    };
    let lines = |text| Vec::from_iter(str::lines(text).filter(|it| !it.trim().is_empty()));
    let (found, wanted) = (lines(output), lines(answer));
    // A wrong line before the right ones is no prompt if it is like them: `No` and then `Yes`.
    let extra = &found[..found.len().saturating_sub(wanted.len())];
    let is_prompt = |line: &&str| line.contains([' ', ':', '?', '>']) && !wanted.contains(line);
    // Nor is the `not` of `not prime`.
    let denials = |text: &str| {
        let is_denial = |word: &&str| ["no", "not"].iter().any(|it| word.eq_ignore_ascii_case(it));
        text.split_ascii_whitespace().filter(is_denial).count()
    };
    letters(output) > letters(answer)
        && denials(output) == denials(answer)
        && !wanted.is_empty()
        && (extra.is_empty() || extra.iter().any(is_prompt))
        && (fits(output, answer)
            || found.len() == wanted.len() && found.iter().zip(&wanted).all(|(a, b)| fits(a, b)))
}

pub(super) fn ending(comparison: Comparison, answer: &str, output: &str) -> Ruling {
    match ends_with(output, answer, comparison.ignore_case) {
        true => Ruling::plain(Verdict::Accepted),
        false => differs("The output does not end with the answer.", answer, output),
    }
}

pub(super) fn pattern(comparison: Comparison, answer: &str, output: &str) -> Ruling {
    match comparison.pattern(answer) {
        Ok(pattern) if pattern.is_match(output.trim()) => Ruling::plain(Verdict::Accepted),
        Ok(_) => differs(
            "The output does not match the answer, which is a regular expression.",
            answer,
            output,
        ),
        Err(error) => Ruling::failed(
            Cause::Problem,
            format!("The answer is not a pattern: {error}"),
        ),
    }
}

/// A wrong answer, with the last lines of both texts.
fn differs(message: &str, answer: &str, output: &str) -> Ruling {
    let mut ruling = match output.trim() {
        "" => Ruling::failed(Cause::NoOutput, Cause::NoOutput.summary()),
        _ => Ruling::failed(Cause::Mismatch, message),
    };
    for (side, text) in [(DiffSide::Answer, answer), (DiffSide::Output, output)] {
        let lines = text.trim_end().lines();
        let skipped = lines.clone().count().saturating_sub(LINES);
        let shown = lines.zip(1..).skip(skipped).map(|(line, number)| {
            let start = line.char_indices().nth_back(WIDTH).map(|(at, _)| at);
            let text = start.map_or(line.to_owned(), |at| format!("…{}", &line[at..]));
            DiffLine { side, number, text }
        });
        ruling.detail_mut().diff.extend(shown);
    }
    ruling
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_is_whole_words_and_whole_numbers() {
        for (answer, right, wrong) in [
            (
                "4",
                "4|Total:4|n? 4\n|Enter n4|wait...4|$4|a, b:4|=>4",
                "14|-4|0.4|.4|1,4|3/4|1e4|4 x|4.0|",
            ),
            ("-4", "x:-4|n-4", "4|5-4|--4"),
            ("possible", "Is it?possible", "impossible|Possible"),
            ("a b", "say:a\n b", "b|ba b|a ab|éa b"),
            ("", "| \n", "x"),
        ] {
            for (outputs, verdict) in [(right, true), (wrong, false)] {
                for output in outputs.split('|') {
                    assert_eq!(
                        ends_with(output, answer, false),
                        verdict,
                        "{output:?} {answer:?}"
                    );
                }
            }
        }
        assert!(ends_with("Answer:YES", "yes", true));
    }
}
