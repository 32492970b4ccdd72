//! Fills in the `{placeholders}` of a language's commands.

use std::collections::BTreeMap;
use std::ffi::OsString;

/// The value of each placeholder, which is a list.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables(BTreeMap<String, Vec<OsString>>);

/// A placeholder that has no value.
#[derive(Debug, thiserror::Error)]
#[error("its definition uses {{{0}}}, which is not a placeholder there")]
pub(super) struct UnknownPlaceholder(String);

impl Variables {
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.set_list(name, [value]);
    }

    pub fn set_list(&mut self, name: &str, values: impl IntoIterator<Item: Into<OsString>>) {
        let values = values.into_iter().map(Into::into).collect();
        self.0.insert(name.to_owned(), values);
    }

    /// The arguments of a command. Each appears once for every value of its placeholders.
    pub fn fill(&self, words: &[String]) -> Result<Vec<OsString>, UnknownPlaceholder> {
        let filled: Result<Vec<_>, _> = words.iter().map(|word| self.fill_word(word)).collect();
        Ok(filled?.concat())
    }

    pub fn fill_word(&self, word: &str) -> Result<Vec<OsString>, UnknownPlaceholder> {
        let Some((before, name, after)) = split_at_placeholder(word) else {
            return Ok(vec![word.into()]);
        };
        let values = (self.0.get(name)).ok_or_else(|| UnknownPlaceholder(name.to_owned()))?;
        let mut filled = Vec::new();
        for ending in self.fill_word(after)? {
            let join =
                |value: &OsString| OsString::from_iter([before.as_ref(), &**value, &*ending]);
            filled.extend(values.iter().map(join));
        }
        Ok(filled)
    }
}

/// `${name}` and `{{name}}` belong to shells and templates, and are left alone.
fn split_at_placeholder(word: &str) -> Option<(&str, &str, &str)> {
    word.match_indices('{').find_map(|(start, _)| {
        let before = &word[..start];
        let (name, after) = word[start + 1..].split_once('}')?;
        let is_name = !name.is_empty() && name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'_'));
        (is_name && !before.ends_with(['$', '{'])).then_some((before, name, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_repeats_its_argument_and_values_are_not_filled_again() {
        let mut variables = Variables::default();
        variables.set_list("files", ["a b", "{none}"]);
        variables.set_list("none", [""; 0]);
        let words = ["-I{files}/", "-J{none}", "${files}", "{{end}}"].map(String::from);
        let filled = variables.fill(&words).unwrap();
        assert_eq!(filled, ["-Ia b/", "-I{none}/", "${files}", "{{end}}"]);
        assert!(variables.fill_word("{typo}").is_err());
    }
}
