//! Makes a stranger's text safe to show in a terminal or a CI log.

use std::borrow::Cow;

/// `text` with nothing left that a terminal or a CI runner would act on. Line breaks stay.
///
/// Control, bidirectional and invisible characters are spelled out, as in `\u{1b}`, and a
/// backslash breaks up the workflow commands `::name` and `##[name]`.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let suspect = |c| c != '\n' && is_unsafe(c);
    if !text.contains(suspect) && !text.contains("::") && !text.contains("##") {
        return Cow::Borrowed(text);
    }
    let lines = text.split('\n');
    let lines = lines.map(|line| harmless_line(line.strip_suffix('\r').unwrap_or(line)));
    Cow::Owned(lines.collect::<Vec<_>>().join("\n"))
}

/// The same as [`harmless`], for text such as a name that must stay on one line.
pub fn harmless_line(text: &str) -> Cow<'_, str> {
    let mut line = visible(text);
    let indent = line.len() - line.trim_start().len();
    if line[indent..].starts_with("::") {
        line.to_mut().insert(indent, '\\');
    }
    if line.contains("##") {
        line = Cow::Owned(replace_command_brackets(&line, "\\["));
    }
    line
}

/// `text` on one line, with every unsafe character spelled out.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Replaces the bracket of `##[`, and of other runners' `##vso[` and `##teamcity[`.
pub(super) fn replace_command_brackets(text: &str, replacement: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for piece in text.split_inclusive('[') {
        let word = |c: char| c.is_ascii_alphabetic();
        match piece.strip_suffix('[') {
            Some(before) if before.trim_end_matches(word).ends_with("##") => {
                safe.extend([before, replacement]);
            }
            _ => safe.push_str(piece),
        }
    }
    safe
}

/// Whether `c` can move the cursor, reorder or hide text, or is illegal in XML.
///
/// The zero-width joiners stay, since Persian and Indic names need them.
pub(super) fn is_unsafe(c: char) -> bool {
    c != '\t' && c.is_control()
        || matches!(c,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_unchanged() {
        let text = "李雷 \tstd::vector<int> a[3]; ## note\nمی‌خواهم\n";
        assert_eq!(harmless(text), text);
    }

    #[test]
    fn controls_are_spelled_out() {
        assert_eq!(
            harmless("\x1b[2Ja\rb\u{9b}\u{202e}\r\nc"),
            "\\u{1b}[2Ja\\rb\\u{9b}\\u{202e}\nc"
        );
        assert_eq!(harmless_line("a\nb"), "a\\nb");
    }

    #[test]
    fn workflow_commands_are_broken_up() {
        assert_eq!(
            harmless("ok\n \u{a0}::error::x\na ###[group]b ##vso[task.x]"),
            "ok\n \u{a0}\\::error::x\na ###\\[group]b ##vso\\[task.x]"
        );
    }
}
