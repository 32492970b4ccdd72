//! Splits an output into steps, numbers and the problem's other words.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use crate::archive::text::BYTE_ORDER_MARK;
use crate::jugs::{Rules, Step};

/// The most that is kept of one line: enough for 100,000 steps printed without line ends.
const LONGEST_LINE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Step(Step),
    Number(u64),
    Ending,
    Impossible,
    /// A line that is none of the above.
    Unknown,
    End,
}

/// A line that is right but for its letter case or spacing.
pub(super) struct Misspelling {
    pub(super) line: u64,
    pub(super) found: Vec<u8>,
    /// The right spelling, or none if the line should be several.
    pub(super) expected: Option<String>,
}

/// A word of the problem, also packed so that one comparison finds it in the buffer.
#[derive(Clone, Copy)]
struct Word<'a> {
    token: Token,
    text: &'a str,
    bits: u128,
    mask: u128,
}

impl<'a> Word<'a> {
    fn new(token: Token, text: &'a str) -> Self {
        let length = text.len().min(size_of::<u128>());
        let (mut bits, mut mask) = ([0; 16], [0; 16]);
        bits[..length].copy_from_slice(&text.as_bytes()[..length]);
        mask[..length].fill(0xff);
        Self {
            token,
            text,
            bits: u128::from_le_bytes(bits),
            mask: u128::from_le_bytes(mask),
        }
    }

    /// What follows this word, if `line` starts with it in any letter case and spacing.
    fn strip_loosely<'l>(&self, mut line: &'l [u8]) -> Option<&'l [u8]> {
        for wanted in self.text.bytes().filter(|&byte| byte != b' ') {
            let (found, rest) = line.trim_ascii_start().split_first()?;
            line = found.eq_ignore_ascii_case(&wanted).then_some(rest)?;
        }
        let splits_number = self.text.ends_with(|last: char| last.is_ascii_digit())
            && line.first().is_some_and(u8::is_ascii_digit);
        (!splits_number).then_some(line)
    }
}

pub(super) struct Lexer<'a, R> {
    reader: R,
    words: Vec<Word<'a>>,
    /// The line of the latest token, counted from 1.
    pub(super) line: u64,
    /// The first line that was not spelled exactly.
    pub(super) misspelling: Option<Misspelling>,
    /// The latest line, unless it is `exact`.
    buffer: Vec<u8>,
    /// The word that the latest line consists of, where it was not copied.
    exact: Option<&'a str>,
    /// The other tokens of the latest line.
    pending: VecDeque<Token>,
}

impl<'a, R: BufRead> Lexer<'a, R> {
    pub(super) fn new(rules: &'a Rules, reader: R) -> Self {
        let mut words = Vec::with_capacity(8);
        words.extend(Step::ALL.map(|step| Word::new(Token::Step(step), rules.spelling(step))));
        for (token, word) in [
            (Token::Ending, &rules.ending),
            (Token::Impossible, &rules.impossible),
        ] {
            words.extend(word.as_ref().map(|word| Word::new(token, word.as_str())));
        }
        Self {
            reader,
            words,
            line: 0,
            misspelling: None,
            buffer: Vec::new(),
            exact: None,
            pending: VecDeque::new(),
        }
    }

    /// The line of the latest token.
    pub(super) fn text(&self) -> &[u8] {
        self.exact.map_or(&self.buffer, str::as_bytes)
    }

    #[inline]
    pub(super) fn next(&mut self) -> io::Result<Token> {
        if self.pending.is_empty()
            && let Some((word, length)) = exact_line(&self.words, self.reader.fill_buf()?)
        {
            self.reader.consume(length);
            self.line += 1;
            self.exact = Some(word.text);
            return Ok(word.token);
        }
        self.next_slowly()
    }

    fn next_slowly(&mut self) -> io::Result<Token> {
        self.exact = None;
        loop {
            if let Some(token) = self.pending.pop_front() {
                return Ok(token);
            }
            if self.reader.fill_buf()?.is_empty() {
                return Ok(Token::End);
            }
            let is_whole = self.read_line()?;
            if !(is_whole && self.split_line()) {
                self.pending.clear();
                return Ok(Token::Unknown);
            }
        }
    }

    /// Reads a line that ends in LF, CRLF or CR, and returns whether all of its text was kept.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line += 1;
        self.buffer.clear();
        let mut is_whole = true;
        loop {
            let bytes = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let part = &bytes[..end.unwrap_or(bytes.len())];
            let (kept, dropped) = part.split_at(part.len().min(LONGEST_LINE - self.buffer.len()));
            self.buffer.extend_from_slice(kept);
            is_whole &= dropped.trim_ascii().is_empty();
            let (length, line_end) = (part.len(), end.map(|end| bytes[end]));
            self.reader.consume(length + usize::from(end.is_some()));
            if line_end == Some(b'\r') && self.reader.fill_buf()?.first() == Some(&b'\n') {
                self.reader.consume(1);
            }
            if line_end.is_some() || length == 0 {
                break;
            }
        }
        self.buffer.truncate(self.buffer.trim_ascii_end().len());
        if self.line == 1 && self.buffer.starts_with(BYTE_ORDER_MARK) {
            self.buffer.drain(..BYTE_ORDER_MARK.len());
        }
        Ok(is_whole)
    }

    /// Queues the tokens of the line, and returns whether it consists of tokens alone.
    fn split_line(&mut self) -> bool {
        let line = &self.buffer[..];
        if let Some(word) = self.words.iter().find(|word| word.text.as_bytes() == line) {
            self.pending.push_back(word.token);
            return true;
        }
        let mut rest = line;
        while !rest.is_empty() {
            let Some((token, after)) = loose_token(&self.words, rest) else {
                return false;
            };
            self.pending.push_back(token);
            rest = after;
        }
        let is_plain_number = line.iter().all(u8::is_ascii_digit) && !line.starts_with(b"0");
        if !is_plain_number && self.misspelling.is_none() {
            self.misspelling = Some(Misspelling {
                line: self.line,
                found: line.to_vec(),
                expected: self.right_spelling(),
            });
        }
        true
    }

    fn right_spelling(&self) -> Option<String> {
        match (self.pending.front()?, self.pending.len()) {
            (Token::Number(number), 1) => Some(number.to_string()),
            (token, 1) => {
                let word = self.words.iter().find(|word| word.token == *token)?;
                Some(word.text.into())
            }
            _ => None,
        }
    }
}

/// The word that the first line of `bytes` is, and the length of that line with its end.
#[inline]
fn exact_line<'w, 'a>(words: &'w [Word<'a>], bytes: &[u8]) -> Option<(&'w Word<'a>, usize)> {
    let window: &[u8; 16] = bytes.first_chunk()?;
    let bits = u128::from_le_bytes(*window);
    let word = words.iter().find(|word| bits & word.mask == word.bits)?;
    match window.get(word.text.len()..)? {
        [b'\n', ..] => Some((word, word.text.len() + 1)),
        [b'\r', b'\n', ..] => Some((word, word.text.len() + 2)),
        _ => None,
    }
}

/// The longest token that `text` starts with, in any letter case and spacing, and what follows it.
fn loose_token<'t>(words: &[Word], text: &'t [u8]) -> Option<(Token, &'t [u8])> {
    let text = text.trim_ascii_start();
    let word = words
        .iter()
        .filter_map(|word| Some((word.token, word.strip_loosely(text)?)))
        .min_by_key(|(_, rest)| rest.len());
    word.or_else(|| {
        let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = text.split_at(length);
        let number = str::from_utf8(digits).ok()?.parse().ok()?;
        Some((Token::Number(number), rest))
    })
}
