//! Finds the first difference between an answer and an output, in constant memory.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, Read};

use rust_decimal::Decimal;

use crate::problem::{Comparison, Spacing, Tolerance};

/// The longest token that is seen whole. A longer one is compared in pieces, as text.
const PIECE: usize = 4096;
const BUFFER: usize = 4 * PIECE;

/// Where and how an output first differs from the answer.
#[derive(Debug, PartialEq)]
pub(super) struct Difference {
    pub kind: Kind,
    pub answer_offset: u64,
    pub output_offset: u64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    /// The tokens here differ. One is empty where its side has ended.
    Token { expected: Vec<u8>, found: Vec<u8> },
    /// All tokens match, but the white space here does not.
    Spacing,
}

/// The first difference of tokens or, failing that, of white space that matters.
pub(super) fn first_difference(
    comparison: Comparison,
    mut answer: impl BufRead,
    mut output: impl BufRead,
) -> io::Result<Option<Difference>> {
    let (offset, rest) = skip_identical_start(&mut answer, &mut output)?;
    let mut answer = Scanner::new(rest.chain(answer), offset);
    let mut output = Scanner::new(rest.chain(output), offset);
    let mut spacing = comparison.spacing;
    let mut misspaced = None;
    loop {
        let same = whole_tokens(identical_bytes(answer.window()?, output.window()?));
        if same > 0 {
            answer.skip(same);
            output.skip(same);
            continue;
        }
        if spacing == Spacing::Tokens {
            let same = respaced_tokens(answer.window()?, output.window()?);
            answer.skip(same.0);
            output.skip(same.1);
        }

        let gap_offsets = (answer.offset, output.offset);
        if answer.gap(spacing)? != output.gap(spacing)? {
            misspaced = Some(Difference {
                kind: Kind::Spacing,
                answer_offset: gap_offsets.0,
                output_offset: gap_offsets.1,
            });
            spacing = Spacing::Tokens;
        }

        let mut tolerance = comparison.tolerance;
        loop {
            let (expected, found) = (answer.piece()?, output.piece()?);
            let lengths = (expected.len(), found.len());
            tolerance = tolerance.filter(|_| lengths.0.max(lengths.1) < PIECE);
            if !matches(expected, found, comparison.ignore_case, tolerance) {
                return Ok(Some(Difference {
                    kind: Kind::Token {
                        expected: expected.to_vec(),
                        found: found.to_vec(),
                    },
                    answer_offset: answer.offset,
                    output_offset: output.offset,
                }));
            }
            answer.skip(lengths.0);
            output.skip(lengths.1);
            if lengths.0 < PIECE {
                break;
            }
        }
        if answer.window()?.is_empty() && output.window()?.is_empty() {
            return Ok(misspaced);
        }
    }
}

pub(super) fn matches(
    expected: &[u8],
    found: &[u8],
    ignore_case: bool,
    tolerance: Option<Tolerance>,
) -> bool {
    if expected == found {
        return true;
    }
    if let Some(tolerance) = tolerance
        && let Some(value) = number(expected)
    {
        let allowed = tolerance.absolute.max(tolerance.relative * value.abs());
        return number(found).is_some_and(|found| (found - value).abs() <= allowed)
            || is_within_in_decimal(expected, found, tolerance) == Some(true);
    }
    ignore_case && expected.eq_ignore_ascii_case(found)
}

/// In binary, an error of exactly the tolerance can come out a hair above it.
fn is_within_in_decimal(expected: &[u8], found: &[u8], tolerance: Tolerance) -> Option<bool> {
    // A float's shortest spelling is the decimal that it was read from.
    let decimal = |value: f64| Decimal::from_str_exact(&value.to_string()).ok();
    let (expected, found) = (decimal(number(expected)?)?, decimal(number(found)?)?);
    let relative = decimal(tolerance.relative)?.checked_mul(expected.abs())?;
    Some(found.checked_sub(expected)?.abs() <= decimal(tolerance.absolute)?.max(relative))
}

/// The value of a decimal number. `inf` and `nan` are words.
pub(super) fn number(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Consumes what both sides start with, without copying it. Returns where its last whole token
/// ends, and the bytes that were consumed beyond that.
fn skip_identical_start(
    answer: &mut impl BufRead,
    output: &mut impl BufRead,
) -> io::Result<(u64, Vec<u8>)> {
    let (mut offset, mut rest) = (0, Vec::new());
    while rest.len() < PIECE {
        let same = identical_bytes(answer.fill_buf()?, output.fill_buf()?);
        let (length, whole) = (same.len(), whole_tokens(same));
        if length == 0 {
            break;
        }
        if whole > 0 {
            offset += (rest.len() + whole) as u64;
            rest.clear();
        }
        rest.extend_from_slice(&same[whole..]);
        answer.consume(length);
        output.consume(length);
    }
    Ok((offset, rest))
}

/// The bytes that both sides start with.
fn identical_bytes<'a>(left: &'a [u8], right: &[u8]) -> &'a [u8] {
    const BLOCK: usize = 32;
    let blocks = left.as_chunks::<BLOCK>().0.iter();
    let blocks = blocks.zip(right.as_chunks::<BLOCK>().0);
    let mut same = BLOCK * blocks.take_while(|(left, right)| left == right).count();
    let rest = left[same..].iter().zip(&right[same..]);
    same += rest.take_while(|(left, right)| left == right).count();
    &left[..same]
}

/// Where the last token of `bytes` ends that is known to be whole.
fn whole_tokens(bytes: &[u8]) -> usize {
    let ends_token = |pair: &[u8]| !is_space(pair[0]) && is_space(pair[1]);
    bytes
        .windows(2)
        .rposition(ends_token)
        .map_or(0, |last| last + 1)
}

/// How many leading bytes on each side are the same whole tokens, however they are spaced.
fn respaced_tokens(left: &[u8], right: &[u8]) -> (usize, usize) {
    let mut same = (0, 0);
    loop {
        let spaces = |bytes: &[u8]| bytes.iter().take_while(|&&byte| is_space(byte)).count();
        let start = (
            same.0 + spaces(&left[same.0..]),
            same.1 + spaces(&right[same.1..]),
        );
        let mut pairs = left[start.0..].iter().zip(&right[start.1..]).enumerate();
        match pairs.find(|&(_, (&left, &right))| left != right || is_space(left)) {
            Some((length, (&left, &right))) if is_space(left) && is_space(right) => {
                same = (start.0 + length, start.1 + length);
            }
            _ => return same,
        }
    }
}

/// A window that slides over a stream.
struct Scanner<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    ended: bool,
    /// How many bytes of the stream lie before the window.
    offset: u64,
}

impl<R: Read> Scanner<R> {
    fn new(reader: R, offset: u64) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            ended: false,
            offset,
        }
    }

    /// The next bytes: at least a piece, unless the stream ends first.
    #[inline]
    fn window(&mut self) -> io::Result<&[u8]> {
        if self.buffer.len() - self.start < PIECE && !self.ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.start..])
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.start);
        self.start = 0;
        let mut next = (&mut self.reader).take(BUFFER as u64);
        self.ended = next.read_to_end(&mut self.buffer)? < BUFFER;
        Ok(())
    }

    fn skip(&mut self, length: usize) {
        self.start += length;
        self.offset += length as u64;
    }

    /// The next piece of the token here; empty if none is here.
    #[inline]
    fn piece(&mut self) -> io::Result<&[u8]> {
        let window = self.window()?;
        let window = &window[..window.len().min(PIECE)];
        let end = window.iter().position(|&byte| is_space(byte));
        Ok(&window[..end.unwrap_or(window.len())])
    }

    /// Skips white space, and returns the line feeds and a hash of the rest that matter in it.
    #[inline]
    fn gap(&mut self, spacing: Spacing) -> io::Result<Option<(usize, u64)>> {
        let mut line_feeds = 0;
        let mut hasher = DefaultHasher::new();
        loop {
            let window = self.window()?;
            let length = window.iter().take_while(|&&byte| is_space(byte)).count();
            let (gap, at_token) = (&window[..length], length < window.len());
            match spacing {
                Spacing::Tokens => {}
                Spacing::Exact => hasher.write(gap),
                Spacing::Lines => {
                    let indent = memchr::memrchr(b'\n', gap).map_or(0, |last| last + 1);
                    if indent > 0 {
                        line_feeds += memchr::memchr_iter(b'\n', gap).count();
                        hasher = DefaultHasher::new();
                    }
                    hasher.write(&gap[indent..]);
                }
            }
            self.skip(length);
            if at_token || length == 0 {
                let matters = spacing == Spacing::Exact || spacing == Spacing::Lines && at_token;
                return Ok(matters.then(|| (line_feeds, hasher.finish())));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn kind(comparison: Comparison, answer: &str, output: &str) -> Option<Kind> {
        let [whole, pieces @ ..] = [1 << 20, 1, 3, PIECE + 1].map(|capacity| {
            let answer = io::BufReader::with_capacity(capacity, answer.as_bytes());
            first_difference(comparison, answer, output.as_bytes()).unwrap()
        });
        assert!(pieces.iter().all(|difference| *difference == whole));
        whole.map(|difference| difference.kind)
    }

    fn lines(text: &str) -> Vec<&str> {
        text.trim_end().split('\n').map(str::trim_end).collect()
    }

    /// Short parts, and ones that end on either side of a piece or a buffer.
    fn part() -> impl Strategy<Value = String> {
        let short = prop::sample::select(vec!["a", "b", " ", "\n", "\r\n", "\t", ""]);
        let length = prop::sample::select(vec![PIECE - 1, PIECE, PIECE + 1, BUFFER]);
        prop_oneof![
            8 => short.clone().prop_map(String::from),
            1 => (short, length).prop_map(|(text, times)| text.repeat(times)),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 400,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_comparing_whole_texts(
            mut parts in prop::collection::vec(part(), 1..12),
            place: prop::sample::Index,
            replacement in part(),
        ) {
            let answer = parts.concat();
            *place.get_mut(&mut parts) = replacement;
            let output = parts.concat();
            let same_tokens = answer.split_whitespace().eq(output.split_whitespace());
            for (spacing, same) in [
                (Spacing::Tokens, same_tokens),
                (Spacing::Lines, lines(&answer) == lines(&output)),
                (Spacing::Exact, answer == output),
            ] {
                let found = kind(Comparison { spacing, ..Comparison::default() }, &answer, &output);
                prop_assert_eq!(found.is_none(), same);
                prop_assert_eq!(found == Some(Kind::Spacing), same_tokens && !same);
            }
        }
    }

    #[test]
    fn numbers_meet_either_tolerance() {
        let comparison = Comparison {
            tolerance: Some(Tolerance {
                absolute: 0.01,
                relative: 0.001,
            }),
            ..Comparison::default()
        };
        for (answer, output, accepted) in [
            ("0.5", "+.505", true),
            ("0.5", "0.52", false),
            ("0.5", "0.51", true),
            ("0.5", "49e-2", true),
            ("0.5", "0.51000000000001", false),
            ("-100.1", "-100.2001", true),
            ("-100.1", "-100.20010000001", false),
            ("1000", "1.0009e3", true),
            ("1000", "1001.5", false),
            ("5", "5.", true),
            ("5", "nan", false),
            ("1e308", "inf", false),
            ("16", "0x10", false),
            ("0", "", false),
            ("nan", "nan", true),
            ("yes", "YES", false),
        ] {
            let found = kind(comparison, answer, output);
            assert_eq!(found.is_none(), accepted, "{answer} against {output}");
        }
    }
}
