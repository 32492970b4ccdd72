//! Which standard headers can be precompiled for a C++ program.
//!
//! GCC reads `NAME.gch` in place of the first header that a file includes. It holds only headers
//! that the file opens by including, so nothing compiles with it that would not without.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;

use super::layout::Layout;
use super::template::Variables;

const EVERYTHING: &str = "bits/stdc++.h";
/// It takes longer than all the other usual headers together.
const STREAMS: &str = "iostream";

/// An include of a standard header, which means the same wherever it stands among the others.
static STANDARD_INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"[a-z_]+|(?:assert|ctype|float|inttypes|limits|math|std[a-z]+|string|time)\.h";
    let pattern = format!(r#"\A\s*#\s*include\s*(?:<({names})>|[<"](bits/stdc\+\+\.h)[>"])"#);
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A comment that goes on in the next line, which may look like an include.
static CONTINUED_COMMENT: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?-u)//.*\\[ \t\r]*\n").expect("the pattern is valid")
});

/// A header to precompile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Header {
    /// The one that it stands in for.
    first: String,
    others: BTreeSet<String>,
    /// Those of the problem's flags without which the compiler would pass it over.
    flags: Vec<String>,
    #[serde(skip)]
    pub worth: Worth,
}

/// How soon a header repays being made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Worth {
    /// Many programs can be expected to share it, as can an author's next edit.
    Common,
    Usual,
    /// A smaller one saves most of the time already.
    Slight,
}

impl Header {
    /// The two that most programs can use.
    pub fn usual() -> [Self; 2] {
        [EVERYTHING, STREAMS].map(|first| Self {
            first: first.to_owned(),
            others: BTreeSet::new(),
            flags: Vec::new(),
            worth: Worth::Common,
        })
    }

    /// Those that `layout` can use, the best first. `system` has the compiler's folders of headers.
    pub fn choices(layout: &Layout, system: &[PathBuf]) -> Vec<Self> {
        let Some((first, mut others)) = opening_of_all(layout.code()) else {
            return Vec::new();
        };
        let is_in_system = |file| system.iter().any(|folder| folder.join(file).is_file());
        let searches_own_folder = layout.flags.iter().any(|it| it.starts_with("-I"));
        let hides_a_header = searches_own_folder && layout.paths().any(is_in_system)
            || layout.file(EVERYTHING).is_some();
        if hides_a_header
            || layout
                .code_files()
                .any(|it| CONTINUED_COMMENT.is_match(it.1))
        {
            return Vec::new();
        }
        let flags = layout.flags.iter();
        let flags =
            flags.filter(|flag| ["-std=", "-O", "-D"].iter().any(|it| flag.starts_with(it)));
        let header = |names: &BTreeSet<&str>, worth| Self {
            first: first.to_owned(),
            others: (names
                .iter()
                .filter(|it| **it != first)
                .map(|it| (*it).to_owned()))
            .collect(),
            flags: flags.clone().cloned().collect(),
            worth,
        };
        // These are made to be included again, with another meaning.
        others.retain(|it| !it.contains("assert"));
        let just = |name| {
            let worth = if first == name {
                Worth::Common
            } else {
                Worth::Usual
            };
            others.contains(name).then(|| header(&[name].into(), worth))
        };
        if let Some(everything) = just(EVERYTHING) {
            return vec![everything];
        }
        let streams = just(STREAMS);
        // C's headers take next to no time.
        let is_worth_more = others
            .iter()
            .any(|it| *it != STREAMS && !it.starts_with('c') && !it.ends_with(".h"));
        let worth = if streams.is_some() {
            Worth::Slight
        } else {
            Worth::Usual
        };
        let all = is_worth_more.then(|| header(&others, worth));
        all.into_iter().chain(streams).collect()
    }

    /// At which build it is made, given the `usual` number.
    pub fn pays_after(&self, usual: usize) -> usize {
        match self.worth {
            Worth::Common => usual.div_ceil(2),
            Worth::Usual => usual,
            Worth::Slight => usual.saturating_mul(2),
        }
    }

    /// Adds the files and the placeholders of its build, which has the language's `own_flags` too.
    pub fn lay_out(
        &self,
        files: &mut BTreeMap<String, String>,
        variables: &mut Variables,
        own_flags: &[String],
    ) {
        let names = std::iter::once(&self.first).chain(&self.others);
        let text = names.map(|name| format!("#include <{name}>\n")).collect();
        files.insert("pourjudge-headers.h".to_owned(), text);
        // A second include of it, or a build with other flags, needs a header of that name.
        files.insert(
            self.first.clone(),
            format!("#include_next <{}>\n", self.first),
        );
        variables.set("header", &self.first);
        variables.set_list("flags", own_flags.iter().chain(&self.flags));
    }
}

/// The header that each of `texts` includes first, and those that they all open with.
fn opening_of_all(texts: &[String]) -> Option<(&str, BTreeSet<&str>)> {
    let mut openings = texts.iter().map(|text| opening(text));
    let names = openings.next()?;
    let first = *names.first()?;
    let common = openings.try_fold(BTreeSet::from_iter(names), |common, names| {
        (names.first() == Some(&first)).then(|| &common & &BTreeSet::from_iter(names))
    })?;
    Some((first, common))
}

/// The standard headers that `text`, which has no comments, includes before all else.
fn opening(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some(found) = STANDARD_INCLUDE.captures(text) {
        names.extend(found.get(1).or(found.get(2)).map(|it| it.as_str()));
        text = &text[found[0].len()..];
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opening_ends_at_anything_that_could_change_a_header() {
        for rest in [
            "#define int long",
            "#include \"map\"",
            "#include <conio.h>",
            "#if 0",
            "int n;",
        ] {
            let text =
                format!("\n #include<vector>\n# include <stdio.h> \n{rest}\n#include <set>\n");
            assert_eq!(opening(&text), ["vector", "stdio.h"], "{rest}");
        }
    }

    #[test]
    fn several_files_share_only_what_each_includes() {
        let text = |names: &str| {
            String::from_iter(names.split(' ').map(|it| format!("#include <{it}>\n")))
        };
        let alike = [text("iostream map set"), text("iostream set list")];
        assert_eq!(
            opening_of_all(&alike),
            Some(("iostream", ["iostream", "set"].into()))
        );
        assert_eq!(
            opening_of_all(&[text("iostream set"), text("set iostream")]),
            None
        );
    }
}
