//! The protocol of a package's grader, which turns the results of a group's members into the group's.

use crate::model::excerpt::shortened;
use crate::model::{Cause, Ruling, Verdict};

/// Runs the grader with these arguments and this input, and returns what it prints.
pub type Grader<'a> = &'a (dyn Fn(&[String], &str) -> Result<String, Ruling> + Sync);

/// The grader's words for verdicts. It reads the first for each, and the last for a word is meant.
const WORDS: [(Verdict, &str); 8] = [
    (Verdict::Accepted, "AC"),
    (Verdict::PresentationError, "WA"),
    (Verdict::WrongAnswer, "WA"),
    (Verdict::TimeLimit, "TLE"),
    (Verdict::MemoryLimit, "RTE"),
    (Verdict::MemoryLimit, "MLE"),
    (Verdict::RuntimeError, "RTE"),
    (Verdict::OutputLimit, "OLE"),
];

/// What the grader is told for `verdict`.
pub fn word(verdict: Verdict) -> &'static str {
    WORDS
        .iter()
        .find(|it| it.0 == verdict)
        .map_or("JE", |it| it.1)
}

/// The verdict and the score that `grader` gives for `results`.
pub fn ask(
    grader: Grader<'_>,
    args: &[String],
    range: Option<[f64; 2]>,
    results: impl Iterator<Item = (Verdict, f64)>,
) -> Result<(Verdict, f64), Ruling> {
    let lines = results.map(|(verdict, score)| format!("{} {score}\n", word(verdict)));
    let printed = grader(args, &String::from_iter(lines))?;
    let read = || {
        let (word, score) = printed.trim().split_once(char::is_whitespace)?;
        let score = score
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|it| it.is_finite())?;
        Some((WORDS.iter().rfind(|it| it.1 == word)?.0, score))
    };
    let (verdict, score) = read().ok_or_else(|| {
        let printed = shortened(printed.trim(), 100);
        let message = format!("The grader printed `{printed}`, and not a verdict with a score.");
        Ruling::failed(Cause::Problem, message)
    })?;
    match range {
        Some([low, high]) if verdict.is_accepted() && !(low..=high).contains(&score) => {
            let message = format!("The grader gave {score}, outside the range {low} to {high}.");
            Err(Ruling::failed(Cause::Problem, message))
        }
        _ => Ok((verdict, score)),
    }
}
