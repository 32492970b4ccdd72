//! Flags programs that are copies of each other, or of an example solution.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::records::{ProblemRecord, StoredProgram, StudentRecord};
use crate::archive::{extension, text};
use crate::language::{Catalog, quoted_length};
use crate::model::digest;
use crate::model::excerpt::listed;
use crate::store::Store;

/// From this many twins on, as with untouched starter code, they are counted and not named.
const MANY_TWINS: usize = 9;
/// Students write shorter programs alike by chance: byte for byte, and token for token.
const FEWEST_TOKENS: [usize; 2] = [25, 100];

/// How two programs can be alike, the closest first.
const LIKENESSES: [&str; 2] = [
    "Byte-identical to the work of",
    "Apart from names, comments and layout, identical to the work of",
];

pub fn flag_copies(
    students: &mut [StudentRecord],
    problems: &[ProblemRecord],
    catalog: &Catalog,
    store: &Store,
) {
    for (at, problem) in problems.iter().enumerate() {
        let start = match problems.len() {
            1 => String::new(),
            _ => format!("{}: ", problem.name),
        };
        let programs = |student: &StudentRecord| {
            Vec::from_iter(
                student
                    .candidates()
                    .filter_map(|it| it.problems[at].work.program().cloned()),
            )
        };
        // A team's members share one program, so each owner counts once.
        let owner = |student: &StudentRecord| {
            student
                .team
                .clone()
                .unwrap_or_else(|| student.person.to_string())
        };
        let mut owners: HashMap<String, BTreeSet<String>> = HashMap::new();
        let mut keys = Vec::new();
        for student in students.iter() {
            let own = Vec::from_iter(
                programs(student)
                    .iter()
                    .map(|it| likenesses(it, catalog, store)),
            );
            for key in own.iter().flatten().flatten() {
                owners
                    .entry(key.clone())
                    .or_default()
                    .insert(owner(student));
            }
            keys.push(own);
        }
        for (student, keys) in students.iter_mut().zip(keys) {
            let (own, mut flags) = (owner(student), BTreeSet::new());
            for keys in keys {
                let mut closer = 1;
                for (all, words) in keys
                    .iter()
                    .zip(LIKENESSES)
                    .filter_map(|(key, words)| Some((&owners[key.as_ref()?], words)))
                {
                    let twins = match all.len() - 1 {
                        count @ MANY_TWINS.. => format!("{count} others"),
                        _ => listed(all.iter().filter(|other| **other != own)),
                    };
                    flags.extend((all.len() > closer).then(|| format!("{start}{words} {twins}.")));
                    closer = all.len();
                }
            }
            let examples = programs(student).into_iter().filter_map(|it| it.copy_of);
            flags.extend(
                examples.map(|name| format!("{start}A copy of the example solution {name}.")),
            );
            student.flags.extend(flags);
        }
    }
}

/// A hash of the bytes of `program` and one of its tokens, each if it is long enough for that.
fn likenesses(program: &StoredProgram, catalog: &Catalog, store: &Store) -> [Option<String>; 2] {
    let is_code =
        |path: &Path| catalog.is_source(path) || ["h", "hpp"].contains(&&*extension(path));
    let code = Vec::from_iter(program.files.iter().filter(|it| is_code(&it.0)));
    let (mut count, mut hashes) = (0, Vec::new());
    for (path, hash) in &code {
        // A damaged file is reported when it is judged.
        let text = text::decode_lines(&store.content(hash).unwrap_or_default());
        let tokens = tokens(
            &text,
            ["py", "py3", "sh", "bash"].contains(&&*extension(path)),
        );
        count += tokens.len();
        hashes.push(digest(&numbered(&tokens)));
    }
    hashes.sort();
    [
        (code.is_empty() || count >= FEWEST_TOKENS[0]).then(|| program.content()),
        (count >= FEWEST_TOKENS[1]).then(|| digest(&("tokens", hashes))),
    ]
}

/// The words, literals and signs of `text`. With `is_script`, `#` starts a comment.
fn tokens(mut text: &str, is_script: bool) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let through = |from: usize, end: &str| {
            text[from..]
                .find(end)
                .map_or(text.len(), |at| from + at + end.len())
        };
        let (length, is_kept) = match (text.as_bytes(), is_script) {
            ([b'#', ..], true) | ([b'/', b'/', ..], false) => (through(0, "\n"), false),
            ([b'/', b'*', ..], false) => (through(2, "*/"), false),
            // In Python this is mostly a comment.
            ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..], true) => {
                (through(3, &text[..3]), false)
            }
            ([b'"' | b'\'', ..], _) => (quoted_length(text), true),
            _ if is_in_word(first) => (text.find(|it| !is_in_word(it)).unwrap_or(text.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_kept.then_some(text[..length].trim_end()));
        text = &text[length..];
    }
    tokens
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Each name as the place at which it first occurs, which no renaming changes.
fn numbered<'a>(tokens: &[&'a str]) -> Vec<Result<usize, &'a str>> {
    let mut places = HashMap::new();
    let number = |(place, &token): (usize, &&'a str)| match token
        .starts_with(|it: char| is_in_word(it) && !it.is_numeric())
    {
        true => Ok(*places.entry(token).or_insert(place)),
        false => Err(token),
    };
    tokens.iter().enumerate().map(number).collect()
}
