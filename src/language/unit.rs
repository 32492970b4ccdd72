//! One source file of a submission, and what can be told from it alone.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::Language;
use super::definition::matches;
use super::java::Outline;
use super::text::{Strings, without_comments};
use crate::model::NamedFile;

/// What a unit test is written with.
const TEST_FRAMEWORKS: [&str; 6] = [
    "junit",
    "unittest",
    "pytest",
    "gtest",
    "\"testing\"",
    "node:test",
];

/// One source file.
#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub file: NamedFile,
    pub language: Arc<Language>,
    pub text: String,
    /// Whether another source file imports or includes it.
    pub imported: bool,
    /// Whether it has a `main` that must give way to a driver's.
    pub has_second_main: bool,
}

impl Unit {
    pub fn stem(&self) -> String {
        let stem = self.file.path.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    /// The text without comments, in the languages that declare `main`: all have C's comments.
    pub fn code(&self, strings: Strings) -> String {
        match self.language.main {
            Some(_) => without_comments(&self.text, strings),
            None => self.text.clone(),
        }
    }

    /// Every word of its import statements.
    pub fn imports(&self) -> HashSet<String> {
        let Some(pattern) = &self.language.imports else {
            return HashSet::new();
        };
        let code = self.code(Strings::Keep);
        (pattern.captures_iter(&code))
            .filter_map(|captures| captures.get(1))
            .flat_map(|names| {
                // A quoted path may have spaces in it.
                let stem = Path::new(names.as_str())
                    .file_stem()
                    .and_then(|it| it.to_str());
                let words = names
                    .as_str()
                    .split(['/', '.', ',', ';', '(', ')', ' ', '\t']);
                words.chain(stem)
            })
            .map(str::to_owned)
            .collect()
    }

    pub fn can_start(&self) -> bool {
        match &self.language.main {
            Some(main) => main.is_match(&self.code(Strings::Drop)),
            None => !self.imported || matches(&self.language.script_main, &self.text),
        }
    }

    pub fn is_unit_test(&self) -> bool {
        let uses_framework = || TEST_FRAMEWORKS.iter().any(|name| self.text.contains(name));
        let mut folders = self.file.path.iter().rev().skip(1);
        let is_in_tests = folders.any(|it| it == "test" || it == "tests");
        let is_placed = is_in_tests || self.is_named_like_a_test();
        self.stem() == "module-info" || (is_placed && uses_framework())
    }

    /// `test_pots` and `PotsTest` are, but `shortest` is not.
    pub fn is_named_like_a_test(&self) -> bool {
        let stem = self.stem();
        let ends_with = |ending: &&str| stem.trim_end_matches('s').ends_with(ending);
        stem.to_lowercase().starts_with("test")
            || ["_test", "-test", ".test", "Test"].iter().any(ends_with)
    }

    pub fn answers_to(&self, name: &str) -> bool {
        let has_class = || {
            let outline = Outline::of(&self.text);
            outline
                .main_class(Some(name))
                .is_some_and(|it| it.ends_with(name))
        };
        is_called(&self.file.path, name) || (self.language.java_classes && has_class())
    }
}

/// Whether `name` is the end of `path`, with or without its extension.
pub(super) fn is_called(path: &Path, name: &str) -> bool {
    path.ends_with(name) || path.with_extension("").ends_with(name)
}
