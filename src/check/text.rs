//! Reads a test as it was meant, however an editor saved it.

use std::io::{self, BufRead, Cursor, Read};

use crate::archive::text::{self, BYTE_ORDER_MARK};
use crate::model::Data;

const BLOCK: usize = 64 << 10;

/// A reader of text in UTF-8 with no byte order mark, whose lines end in a line feed alone.
pub(super) struct CleanText {
    inner: Box<dyn BufRead + Send>,
    /// How many of the bytes that `inner` has buffered are known to need no change.
    plain: usize,
    /// What to deliver before any more of `inner`.
    changed: Cursor<Vec<u8>>,
    /// Whether to end a last line that has no line feed.
    completes_last_line: bool,
    in_line: bool,
}

impl CleanText {
    pub(super) fn open(data: &Data, completes_last_line: bool) -> io::Result<Self> {
        let mut inner = data.open()?;
        let start = inner.fill_buf()?;
        if start.starts_with(BYTE_ORDER_MARK) {
            inner.consume(BYTE_ORDER_MARK.len());
        } else if text::has_byte_order_mark(start) {
            inner = Box::new(Cursor::new(text::decode(&data.read()?).into_owned()));
        }
        Ok(Self {
            inner,
            plain: 0,
            changed: Cursor::default(),
            completes_last_line,
            in_line: false,
        })
    }

    /// Takes the next block of `inner`, and says whether there was one.
    fn advance(&mut self) -> io::Result<bool> {
        let block = self.inner.fill_buf()?;
        let block = &block[..block.len().min(BLOCK)];
        self.changed.set_position(0);
        let changed = self.changed.get_mut();
        changed.clear();
        let Some(&last) = block.last() else {
            let lacks_end = std::mem::take(&mut self.in_line) && self.completes_last_line;
            changed.extend(lacks_end.then_some(b'\n'));
            return Ok(false);
        };
        self.in_line = last != b'\n';
        let length = block.len();
        if memchr::memchr(b'\r', block).is_none() {
            self.plain = length;
            return Ok(true);
        }
        // With no branch for each line, short lines cost no more than long ones.
        changed.resize(length, 0);
        let mut kept = 0;
        for &[byte, next] in block.array_windows() {
            changed[kept] = byte;
            kept += usize::from([byte, next] != *b"\r\n");
        }
        changed.truncate(kept);
        self.inner.consume(length);
        if last != b'\r' || self.inner.fill_buf()?.first() != Some(&b'\n') {
            changed.push(last);
        }
        Ok(true)
    }
}

impl BufRead for CleanText {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.plain == 0 && self.changed.fill_buf()?.is_empty() && self.advance()? {}
        match self.plain {
            0 => self.changed.fill_buf(),
            plain => Ok(&self.inner.fill_buf()?[..plain]),
        }
    }

    fn consume(&mut self, amount: usize) {
        if self.plain == 0 {
            self.changed.consume(amount);
        } else {
            self.plain -= amount;
            self.inner.consume(amount);
        }
    }
}

impl Read for CleanText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let copied = self.fill_buf()?.read(buffer)?;
        self.consume(copied);
        Ok(copied)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8], completes_last_line: bool) -> String {
        let text = CleanText::open(&bytes.to_vec().into(), completes_last_line);
        io::read_to_string(text.unwrap()).unwrap()
    }

    #[test]
    fn marks_and_line_ends_are_cleaned() {
        assert_eq!(cleaned(b"\xef\xbb\xbf1 2\r\n\r\n3", true), "1 2\n\n3\n");
        assert_eq!(cleaned(b"\xff\xfe1\0\r\0\n\0", true), "1\n");
        assert_eq!(cleaned(b"a\rb\r", false), "a\rb\r");
        assert_eq!(cleaned(b"", true), "");
    }

    #[test]
    fn a_line_end_may_straddle_two_buffers() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "x\r\n".repeat(100_000)).unwrap();
        let text = CleanText::open(&Data::File(file.path().into()), true).unwrap();
        assert!(io::read_to_string(text).unwrap() == "x\n".repeat(100_000));
    }
}
