//! The phrases and figures that every format words alike.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::model::excerpt::shortened;
use crate::model::{
    Grade, Override, Results, Ruling, SearchOutcome, Student, SubmissionResult, Verdict,
};

/// A score with at most two decimals: `87.5`.
pub fn points(score: f64) -> String {
    // Adding zero turns -0 into 0.
    ((score * 100.0).round() / 100.0 + 0.0).to_string()
}

/// A time in milliseconds: `0.4 ms`, `1.25 s`.
pub fn time(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{} s", points(ms / 1000.0)),
    }
}

/// An amount of memory in kibibytes: `1.3 MiB`.
pub fn memory(kib: u64) -> String {
    format!("{:.1} MiB", kib as f64 / 1024.0)
}

/// A number with its thousands set apart: `671,650`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 test`, `2 tests`.
pub(super) fn counted(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

/// What a verdict's code stands for.
pub(super) fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "Accepted",
        Verdict::WrongAnswer => "Wrong answer",
        Verdict::PresentationError => "Presentation error",
        Verdict::TimeLimit => "Time limit exceeded",
        Verdict::MemoryLimit => "Memory limit exceeded",
        Verdict::OutputLimit => "Output limit exceeded",
        Verdict::RuntimeError => "Runtime error",
        Verdict::CompileError => "Compile error",
        Verdict::JudgeError => "Judge error",
        Verdict::Ungraded => "No program could be judged",
        Verdict::Skipped => "Not run",
        Verdict::Missing => "Nothing handed in",
    }
}

/// The [`meaning`] of a whole submission's verdict, which a score can change.
pub(super) fn status(submission: &SubmissionResult) -> &'static str {
    let is_partial = submission
        .parts
        .iter()
        .any(|it| it.verdict() != Verdict::Missing);
    match (submission.verdict(), submission.score) {
        (Verdict::Missing, _) if is_partial => "Partly handed in",
        (verdict, Some(_)) if !verdict.has_score() => "Graded by the teacher",
        (Verdict::Ungraded, None) => "Not graded yet",
        (verdict, _) => meaning(verdict),
    }
}

/// `60/100`; none where there are no points to earn.
pub(super) fn score(score: Option<f64>, max_score: f64) -> Option<String> {
    let earned = score.map_or_else(|| "-".to_owned(), points);
    (max_score != 0.0).then(|| format!("{earned}/{}", points(max_score)))
}

/// The [`score`] of a submission. A search earns none: its inputs are not the problem's tests.
pub(super) fn score_of(submission: &SubmissionResult) -> Option<String> {
    score(submission.score, submission.max_score).filter(|_| submission.own_search().is_none())
}

/// A verdict with its score: `WA 75`.
pub fn grade(Grade { verdict, score }: Grade) -> String {
    score.map_or(verdict.to_string(), |it| {
        format!("{verdict} {}", points(it))
    })
}

/// `; at most 3 ms and 1.3 MiB`, or nothing if no run was measured.
pub(super) fn peak(submission: &SubmissionResult) -> String {
    let usages = || submission.tests.iter().map(|test| test.usage);
    let ms = usages().map(|usage| usage.cpu_ms).fold(0.0, f64::max);
    match usages().map(|usage| usage.memory_kib).max().unwrap_or(0) {
        0 => String::new(),
        kib => format!("; at most {} and {}", time(ms), memory(kib)),
    }
}

/// Where the problem came from and how the programs were run.
pub(super) fn setting(results: &Results) -> Vec<String> {
    let origin = results
        .origin
        .clone()
        .map(|origin| match origin == results.problem {
            true => format!("./{origin}"),
            false => origin,
        });
    let isolation = (results.isolation).map(|kind| format!("isolation: {}", kind.name()));
    let seed = results.seed.map(|seed| format!("seed: {seed}"));
    [origin, isolation, seed].into_iter().flatten().collect()
}

/// How often each verdict occurs, in the order of the verdicts.
pub(super) fn count(verdicts: impl Iterator<Item = Verdict>) -> BTreeMap<Verdict, u64> {
    let mut counts = BTreeMap::new();
    verdicts.for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    counts
}

/// `12 AC, 3 WA`.
pub(super) fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    let counts = count(verdicts).into_iter();
    let parts = counts.map(|(verdict, number)| format!("{} {verdict}", grouped(number)));
    parts.collect::<Vec<_>>().join(", ")
}

/// `12 of 20 tests passed, 5 skipped`, or how far a search got.
pub(super) fn progress(submission: &SubmissionResult) -> Option<String> {
    let counts = count(submission.tests.iter().map(|test| test.verdict()));
    let of = |verdict| counts.get(&verdict).copied().unwrap_or(0);
    let total = submission.tests.len() as u64;
    if let Some(search) = submission.own_search() {
        return Some(coverage(search));
    }
    let passed = grouped(of(Verdict::Accepted));
    match of(Verdict::Skipped) {
        skipped if skipped == total => None,
        0 => Some(format!("{passed} of {} passed", counted(total, "test"))),
        skipped => Some(format!(
            "{passed} of {} passed, {} skipped",
            counted(total, "test"),
            grouped(skipped)
        )),
    }
}

/// How much of its domain a search tried. Only a complete one says that all passed.
fn coverage(search: &SearchOutcome) -> String {
    let tried = match search.total.filter(|_| !search.complete) {
        Some(total) => format!("{} of {}", grouped(search.checked), counted(total, "input")),
        None => counted(search.checked, "input"),
    };
    let bound = search.up_to.map(|bound| format!(", with --up-to {bound}"));
    let bound = bound.unwrap_or_default();
    match (search.complete, search.interrupted) {
        (true, _) => format!("all {tried} passed{bound}"),
        (_, true) => format!("interrupted after {tried}{bound}"),
        _ => format!("tried {tried}{bound}"),
    }
}

/// What a student should know about their grade besides the tests.
pub(super) fn adjustments(submission: &SubmissionResult) -> Vec<String> {
    let Some(student) = &submission.student else {
        return Vec::new();
    };
    let overrides = student.overrides.iter().map(change);
    lateness(student)
        .into_iter()
        .chain(attempt(student))
        .chain(overrides)
        .collect()
}

fn lateness(student: &Student) -> Option<String> {
    let delay = match (student.minutes_late, &student.due) {
        _ if !student.late => return None,
        (Some(minutes), Some(due)) => {
            format!("Handed in {} after the deadline of {due}.", span(minutes))
        }
        _ => "Handed in late.".to_owned(),
    };
    Some(match (student.late_penalty, &student.late_rate) {
        (Some(lost), Some(rate)) => {
            format!("{delay} At {rate}, that costs {} points.", points(lost))
        }
        (Some(lost), None) => format!("{delay} That costs {} points.", points(lost)),
        (None, _) => delay,
    })
}

/// `2 days 3 hours 1 minute`.
fn span(minutes: u64) -> String {
    let parts = [
        (minutes / 1440, "day"),
        (minutes / 60 % 24, "hour"),
        (minutes % 60, "minute"),
    ];
    Vec::from_iter(
        parts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|it| counted(it.0, it.1)),
    )
    .join(" ")
}

/// Which attempt counts, unless that goes without saying.
fn attempt(student: &Student) -> Option<String> {
    let [number, count] = student.attempt?;
    match (&student.late_rate, number < count) {
        (Some(_), _) => Some(format!(
            "Attempt {number} of {count} counts: it scores best after any late penalty."
        )),
        (None, is_earlier) => is_earlier.then(|| format!("Attempt {number} of {count} counts.")),
    }
}

fn change(change: &Override) -> String {
    let mut actions = Vec::from_iter(change.score.map(|score| match change.judged_score {
        Some(judged) => format!("{} in place of {}", points(score), points(judged)),
        None => format!("set to {}", points(score)),
    }));
    actions.extend(change.file.as_ref().map(|file| format!("judged on {file}")));
    actions.extend(change.adjust.map(|it| {
        format!(
            "{} points {}",
            points(it.abs()),
            if it < 0.0 { "off" } else { "more" }
        )
    }));
    let subject = change.problem.as_deref().unwrap_or("the total");
    match &change.due {
        Some(due) => format!("The deadline was moved to {due}. {}", change.reason),
        None => format!(
            "Override of {subject}: {}. {}",
            actions.join(", "),
            change.reason
        ),
    }
}

/// Arguments as they are typed in a shell.
pub fn arguments(args: &[String]) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./=:,+@%".contains(it);
    let quoted = |word: &String| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    Vec::from_iter(args.iter().map(quoted)).join(" ")
}

/// The first line of a message.
pub(super) fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or("")
}

/// The mean and the median of the scores that are not null.
pub(super) fn averages(students: &[SubmissionResult]) -> Option<(f64, f64)> {
    let mut scores: Vec<f64> = students.iter().filter_map(|one| one.score).collect();
    scores.sort_by(f64::total_cmp);
    let last = scores.len().checked_sub(1)?;
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    Some((mean, scores[last / 2].midpoint(scores[scores.len() / 2])))
}

/// `3 judged: 2 AC, 1 WA`, or for a class `30 students: 21 AC, 9 WA; mean 81.5, median 100`.
pub(super) fn summary(results: &Results) -> String {
    let submissions = &results.submissions;
    let tally = tally(submissions.iter().map(|one| one.verdict()));
    let size = submissions.len() as u64;
    if results.class.is_none() {
        return format!("{} judged: {tally}", grouped(size));
    }
    let size = counted(size, "student");
    match averages(submissions) {
        Some((mean, median)) => {
            let (mean, median) = (points(mean), points(median));
            format!("{size}: {tally}; mean {mean}, median {median}")
        }
        None if submissions.is_empty() => size,
        None => format!("{size}: {tally}"),
    }
}

/// One line that says what went wrong.
pub(super) fn headline(ruling: &Ruling) -> Cow<'_, str> {
    match first_line(&ruling.message) {
        "" => Cow::Borrowed(meaning(ruling.verdict)),
        line => shortened(line, 300),
    }
}

/// A submission's name, with the id that tells namesakes apart.
pub(super) fn full_name(submission: &SubmissionResult) -> Cow<'_, str> {
    match &submission.student {
        Some(student) if !student.id.is_empty() && student.id != submission.name => {
            Cow::Owned(format!("{} ({})", submission.name, student.id))
        }
        _ => Cow::Borrowed(&submission.name),
    }
}
