//! Differences between two words that the eye does not see.

use unicode_normalization::UnicodeNormalization;

/// Characters that word processors and web pages put in place of plain ones.
const LOOK_ALIKES: [(&str, char); 3] = [("−–—‐‑", '-'), ("‘’´′", '\''), ("“”″", '"')];

pub(super) const HINT: &str = "The output and the answer differ in a character that is invisible \
    or looks like another. If the text was copied from a page or a PDF, type it again.";

/// A sentence that names the first difference of `found` from `expected`, if it cannot be seen.
pub(super) fn difference(expected: &[u8], found: &[u8]) -> Option<String> {
    let (expected, found) = (str::from_utf8(expected).ok()?, str::from_utf8(found).ok()?);
    let (wanted, got) = (seen(expected), seen(found));
    // A space that is no separator joins this word to the next, which the other side lacks.
    if wanted.split(' ').next() != got.split(' ').next() {
        return None;
    }
    let same = expected
        .chars()
        .zip(found.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let odd = |text: &str| text.chars().nth(same).filter(|it| !it.is_ascii_graphic());
    let (side, character) = odd(found)
        .map(|it| ("output", it))
        .or(odd(expected).map(|it| ("answer", it)))?;
    let name = match character {
        '\u{a0}' | '\u{202f}' => ", a no-break space",
        '\0' => ", as from an array that is printed past the end of its string",
        '\u{feff}' => ", a byte order mark",
        _ => "",
    };
    Some(format!(
        "The {side} has the character U+{:04X}{name}.",
        u32::from(character)
    ))
}

/// `text` as it looks.
fn seen(text: &str) -> String {
    let plain = |character: char| match character {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        _ if character.is_control() => None,
        _ if character.is_whitespace() => Some(' '),
        _ => {
            let alike = LOOK_ALIKES.iter().find(|it| it.0.contains(character));
            Some(alike.map_or(character, |it| it.1))
        }
    };
    let text = String::from_iter(text.chars().filter_map(plain).nfkc());
    text.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_looks_the_same_is_named() {
        for (expected, found, named) in [
            ("a", "a\u{a0}b", Some("output has the character U+00A0")),
            ("a\u{a0}b", "a", Some("answer has the character U+00A0")),
            ("-5", "−5", Some("U+2212")),
            ("it's", "it’s", Some("U+2019")),
            ("ab", "ab\0", Some("U+0000")),
            ("", "\u{200b}", Some("U+200B")),
            ("é", "e\u{301}", Some("answer has the character U+00E9")),
            ("a,b", "a，b", Some("U+FF0C")),
            ("e", "é", None),
            ("5", "6\u{a0}", None),
            ("-5", "−6", None),
        ] {
            let said = difference(expected.as_bytes(), found.as_bytes());
            assert_eq!(said.is_some(), named.is_some(), "{found:?}");
            assert!(
                said.unwrap_or_default().contains(named.unwrap_or("")),
                "{found:?}"
            );
        }
    }
}
