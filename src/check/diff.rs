//! Puts a difference into words, with a diff of the lines around it.

use std::io::{self, BufRead, Read};

use similar::{Algorithm, ChangeTag};

use super::compare::{Difference, Kind, number};
use super::unseen;
use crate::model::{Cause, DiffLine, DiffSide, Ruling};
use crate::problem::Comparison;

/// How many bytes on each side of a difference are looked at.
const REACH: u64 = 2048;
/// How many lines are shown before and after the one that differs.
const CONTEXT: usize = 2;
/// How many bytes of a line are shown.
const WIDTH: usize = 100;

/// The ruling for `difference`. Both readers are at their start.
pub(super) fn explain(
    comparison: Comparison,
    difference: &Difference,
    answer: impl BufRead,
    output: impl BufRead,
) -> io::Result<Ruling> {
    let within = match &difference.kind {
        Kind::Token { expected, found } => shared_length(expected, found),
        Kind::Spacing => 0,
    };
    let answer = Passage::read(answer, difference.answer_offset + within as u64)?;
    let output = Passage::read(output, difference.output_offset + within as u64)?;
    let line = output.line;
    let mut ruling = match &difference.kind {
        Kind::Token { expected, found } => tokens_differ(comparison, &output, expected, found),
        Kind::Spacing => Ruling::failed(
            match comparison.spacing_is_wrong_answer {
                true => Cause::Mismatch,
                false => Cause::Presentation,
            },
            format!("The values are right, but the spaces or line breaks differ from line {line}."),
        ),
    };
    if let Kind::Token { expected, found } = &difference.kind
        && let Some(remark) = unseen::difference(expected, found)
    {
        ruling.message = format!("{} {remark}", ruling.message);
        ruling.advise(unseen::HINT);
    }
    let detail = ruling.detail_mut();
    detail.line = Some(line);
    detail.diff = diff(comparison, &difference.kind, &answer, &output);
    Ok(ruling)
}

fn tokens_differ(comparison: Comparison, at: &Passage, expected: &[u8], found: &[u8]) -> Ruling {
    let focus = shared_length(expected, found);
    let (wanted, got, line) = (crop(expected, focus), crop(found, focus), at.line);
    if found.is_empty() && at.only_space_before {
        let message =
            format!("The program printed nothing, but the answer starts with `{wanted}`.");
        return Ruling::failed(Cause::NoOutput, message);
    }
    if found.is_empty() {
        let message = format!("The output ends too early: the answer goes on with `{wanted}`.");
        return Ruling::failed(Cause::MissingOutput, message);
    }
    if expected.is_empty() {
        let message = format!("Line {line} goes on with `{got}` after the end of the answer.");
        return Ruling::failed(Cause::ExtraOutput, message);
    }
    let remark = match (comparison.tolerance, number(expected), number(found)) {
        (Some(tolerance), Some(expected), Some(found)) => format!(
            " It is off by {:.1e}, and at most {:.1e} is allowed.",
            (expected - found).abs(),
            tolerance.absolute.max(tolerance.relative * expected.abs()),
        ),
        (None, Some(expected), Some(found)) if expected == found && found.abs() < 1e15 => {
            " Numbers must be written just as in the answer.".into()
        }
        _ if expected.eq_ignore_ascii_case(found) => " Letter case matters.".into(),
        _ => String::new(),
    };
    let message = format!("Line {line} has `{got}` where the answer has `{wanted}`.{remark}");
    Ruling::failed(Cause::Mismatch, message)
}

fn diff(comparison: Comparison, kind: &Kind, answer: &Passage, output: &Passage) -> Vec<DiffLine> {
    let shown = |line: &str| match kind {
        Kind::Spacing => (line.replace(' ', "·").replace('\t', "→"))
            .replace('\r', "␍")
            .replace('\n', "⏎"),
        Kind::Token { .. } => line.trim_end().to_owned(),
    };
    // Later lines may be right without being the same text, and must not show as differences.
    let loose = comparison.tolerance.is_some() || comparison.ignore_case;
    let count = if loose && *kind != Kind::Spacing {
        1
    } else {
        CONTEXT + 1
    };
    let lines = |passage: &Passage| -> Vec<String> {
        let lines = passage.onwards.iter().take(count);
        lines.map(|line| shown(line)).collect()
    };
    let (expected, found) = (lines(answer), lines(output));
    let first = output.line - output.before.len() as u64;
    let before = (first..)
        .zip(&output.before)
        .map(|(number, line)| DiffLine {
            side: DiffSide::Both,
            number,
            text: shown(line),
        });
    let operations = similar::capture_diff_slices(Algorithm::Myers, &expected, &found);
    let changes = (operations.iter()).flat_map(|it| it.iter_changes(&expected, &found));
    let changes = changes.map(|change| DiffLine {
        side: match change.tag() {
            ChangeTag::Equal => DiffSide::Both,
            ChangeTag::Delete => DiffSide::Answer,
            ChangeTag::Insert => DiffSide::Output,
        },
        number: match change.new_index() {
            Some(index) => output.line + index as u64,
            None => answer.line + change.old_index().unwrap_or(0) as u64,
        },
        text: change.value(),
    });
    before.chain(changes).collect()
}

/// The lines around one place in a text, each with its line feed.
struct Passage {
    /// The number of the line that holds the place.
    line: u64,
    before: Vec<String>,
    /// That line and the next few.
    onwards: Vec<String>,
    only_space_before: bool,
}

impl Passage {
    fn read(mut text: impl BufRead, offset: u64) -> io::Result<Self> {
        let start = offset.saturating_sub(REACH);
        let (mut line, mut only_space_before, mut starts_line) = (1, true, true);
        let mut passed = (&mut text).take(start);
        while let buffer @ [.., last] = passed.fill_buf()? {
            line += memchr::memchr_iter(b'\n', buffer).count() as u64;
            only_space_before &= buffer.trim_ascii_start().is_empty();
            starts_line = *last == b'\n';
            let length = buffer.len();
            passed.consume(length);
        }
        let mut window = Vec::new();
        text.take(2 * REACH).read_to_end(&mut window)?;
        let place = window.len().min((offset - start) as usize);
        let line_start = memchr::memrchr(b'\n', &window[..place]).map_or(0, |end| end + 1);
        let (before, onwards) = window.split_at(line_start);
        let split = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
        let whole: Vec<_> = split(before).skip(usize::from(!starts_line)).collect();
        let columns = std::iter::once(place - line_start).chain([0; CONTEXT]);
        Ok(Self {
            line: line + split(before).count() as u64,
            before: (whole[whole.len().saturating_sub(CONTEXT)..].iter())
                .map(|line| crop(line, 0))
                .collect(),
            onwards: (split(onwards).zip(columns))
                .map(|(line, column)| crop(line, column))
                .collect(),
            only_space_before: only_space_before && window[..place].trim_ascii().is_empty(),
        })
    }
}

fn shared_length(left: &[u8], right: &[u8]) -> usize {
    left.iter().zip(right).take_while(|(a, b)| a == b).count()
}

/// As much of `bytes` around `focus` as fits on a line.
fn crop(bytes: &[u8], focus: usize) -> String {
    let start = (focus.saturating_sub(WIDTH / 2)).min(bytes.len().saturating_sub(WIDTH));
    let end = bytes.len().min(start + WIDTH);
    let mark = |cut: bool| if cut { "…" } else { "" };
    let text = String::from_utf8_lossy(&bytes[start..end]);
    format!("{}{text}{}", mark(start > 0), mark(end < bytes.len()))
}
