//! Finds the folders that a C or C++ project's own build would search for headers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::BuildError;
use super::text::{Strings, without_comments};
use crate::model::excerpt::listed;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)"#).expect("the pattern is valid")
});

/// The flags with which each `#include` that `sources` reach finds the one of `files` that it means.
pub(super) fn search_flags<'a>(
    files: &'a BTreeMap<PathBuf, Vec<u8>>,
    sources: &'a [PathBuf],
) -> Result<BTreeSet<String>, BuildError> {
    let mut flags = BTreeSet::new();
    if files.len() == 1 {
        return Ok(flags);
    }
    let mut by_name: HashMap<_, Vec<&PathBuf>> = HashMap::new();
    for path in files.keys() {
        by_name.entry(path.file_name()).or_default().push(path);
    }
    // A header that nothing includes has no say.
    let mut pending = Vec::from_iter(sources);
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        if !seen.insert(path) {
            continue;
        }
        let text = without_comments(&String::from_utf8_lossy(&files[path]), Strings::Keep);
        for line in INCLUDE.captures_iter(&text) {
            let (is_quoted, name) = (&line[1] == "\"", Path::new(&line[2]));
            if is_quoted && let Some((header, _)) = files.get_key_value(&beside(path, name)) {
                pending.push(header);
                continue;
            }
            let mut found = by_name.get(&name.file_name()).cloned().unwrap_or_default();
            found.retain(|it| it.ends_with(name));
            // The problem's headers are at the top, and win over a student's copies.
            if files.contains_key(name) {
                found.retain(|it| *it == name);
            }
            let Some(first) = found.first() else { continue };
            if found.iter().any(|it| files[*it] != files[*first]) {
                let names = listed(found.iter().map(|it| it.display()));
                let reason = format!(
                    "{} includes {}, which may be any of {names}. Keep one.",
                    path.display(),
                    name.display()
                );
                return Err(BuildError::Unidentified(reason));
            }
            pending.push(first);
            let folder = first.ancestors().nth(name.iter().count()).unwrap_or(first);
            // A project's `string.h` must not replace the system's `<string.h>`.
            let flag = if is_quoted { "-iquote" } else { "-idirafter" };
            flags.insert(format!("{flag}./{}", folder.display()));
        }
    }
    Ok(flags)
}

/// The header that a compiler's `messages` miss, and the one of `files` that it would be on Windows.
pub(super) fn misspelt<'a>(
    messages: &'a str,
    mut files: impl Iterator<Item = &'a PathBuf>,
) -> Option<(&'a str, &'a PathBuf)> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"fatal error: '?([^':\n]+)(?:: No such file|' file not found)")
            .expect("the pattern is valid")
    });
    let wanted = MISSING.captures(messages)?.get(1)?.as_str();
    let folded = |name: &str| {
        beside(
            Path::new(""),
            name.replace('\\', "/").to_lowercase().as_ref(),
        )
    };
    let (exact, loose) = (beside(Path::new(""), wanted.as_ref()), folded(wanted));
    let fits =
        |it: &&PathBuf| folded(&it.to_string_lossy()).ends_with(&loose) && !it.ends_with(&exact);
    Some((wanted, files.find(fits)?))
}

/// Where `name` leads from the folder of `file`.
pub(super) fn beside(file: &Path, name: &Path) -> PathBuf {
    let mut path = file.with_file_name("");
    for part in name.iter().filter(|it| *it != ".") {
        if part != ".." || !path.pop() {
            path.push(part);
        }
    }
    path
}
