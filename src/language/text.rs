//! Source code as text: its encoding, and its code apart from its comments.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Language;
use super::definition::matches;
use crate::archive::text::{decode_lines, has_byte_order_mark};

/// The bytes to hand to the compiler: UTF-8, unless the language reads the file as it is.
pub(super) fn for_compiler(language: &Language, bytes: &[u8]) -> Vec<u8> {
    let text = decode_lines(bytes);
    let is_unicode = has_byte_order_mark(bytes) || str::from_utf8(bytes).is_ok();
    if is_unicode || !matches(&language.own_encoding, &text) {
        return text.into_bytes();
    }
    let mut kept = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte == b'\n' {
            kept.pop_if(|last| *last == b'\r');
            // The second byte of a GBK character can be a backslash, which at the end of a
            // comment would swallow the next line.
            if let [.., 0x81..=0xff, last @ b'\\'] = &mut kept[..] {
                *last = b'@';
            }
        }
        kept.push(byte);
    }
    kept
}

/// Whether [`without_comments`] keeps string literals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strings {
    Keep,
    Drop,
}

/// Code in a language with C's comments and quotes, without the comments.
pub(crate) fn without_comments(text: &str, strings: Strings) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['/', '"', '\'']) {
        code.push_str(&rest[..start]);
        rest = &rest[start..];
        let until = |end: &str, from: usize| {
            (rest[from..].find(end)).map_or(rest.len(), |at| from + at + end.len())
        };
        let (length, stand_in) = match rest.as_bytes() {
            [b'/', b'/', ..] => (until("\n", 2), Some("\n")),
            [b'/', b'*', ..] => (until("*/", 2), Some(" ")),
            [b'"', b'"', b'"', ..] => (until("\"\"\"", 3), Some("\"\"")),
            [b'"', ..] => (
                quoted_length(rest),
                (strings == Strings::Drop).then_some("\"\""),
            ),
            // Any other apostrophe is a Rust lifetime or stands between digits.
            [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] => (quoted_length(rest), Some("''")),
            _ => (1, None),
        };
        code.push_str(stand_in.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    code + rest
}

/// The length of the literal that `text` starts with. One that is not closed ends with its line.
pub(crate) fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        if !escaped && (byte == bytes[0] || byte == b'\n') {
            return index + 1;
        }
        escaped = !escaped && byte == b'\\';
    }
    text.len()
}

/// The statements of a Python file, each with its line, without comments and the text of strings.
pub(crate) fn python_statements(mut text: &str) -> Vec<(usize, String)> {
    let (mut found, mut line) = (Vec::new(), 1);
    while !text.is_empty() {
        let (whole, code) = first_python_statement(text);
        found.extend((!code.trim().is_empty()).then_some((line, code)));
        line += whole.matches('\n').count();
        text = &text[whole.len()..];
    }
    found
}

/// The lines that the first statement takes, and its code.
pub(super) fn first_python_statement(text: &str) -> (&str, String) {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?s)#[^\n]*|"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|\\\n|[^#"'\\\n]+|."#,
        ).expect("the pattern is valid")
    });
    let (mut code, mut depth) = (String::new(), 0);
    for found in PIECE.find_iter(text) {
        let piece = found.as_str();
        if piece == "\n" && depth <= 0 {
            return (&text[..found.end()], code);
        } else if piece.starts_with(['"', '\'']) {
            code.push_str("''");
        } else if !piece.starts_with(['#', '\\', '\n']) {
            depth += piece.matches(['(', '[', '{']).count() as i64;
            depth -= piece.matches([')', ']', '}']).count() as i64;
            code.push_str(piece);
        }
    }
    (text, code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hide_no_code_and_show_none() {
        let text = "a /* main( */ '\"' b // é\n\"x\\\"//\" &'c d / 1'000 '\\'' e /* f";
        let code = without_comments(text, Strings::Drop);
        assert_eq!(code, "a   '' b \n\"\" &'c d / 1'000 '' e  ");
        assert!(without_comments(text, Strings::Keep).contains("\"x\\\"//\""));
    }
}
