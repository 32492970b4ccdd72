//! Bounded pieces of streams and lists, as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

/// How many bytes of the input and the output a failure shows.
pub const SHOWN: usize = 1 << 10;

/// How many bytes of standard error are searched for the cause of a failure.
pub const SEARCHED: usize = 8 << 10;

/// The first `limit` bytes, with an ellipsis if there are more.
pub fn start(content: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    content.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    let cut = if bytes.len() > limit { "…" } else { "" };
    bytes.truncate(limit);
    Ok(String::from_utf8_lossy(&bytes).into_owned() + cut)
}

/// The [`start`] of a file, wherever its position is.
pub fn head(file: &File, limit: usize) -> String {
    start(&*read_at(file, 0, limit + 1), limit).unwrap_or_default()
}

/// The last `limit` bytes of a file, after an ellipsis if there are more.
pub fn tail(file: &File, limit: usize) -> String {
    let offset = size(file).saturating_sub(limit as u64);
    let cut = if offset > 0 { "…" } else { "" };
    format!(
        "{cut}{}",
        String::from_utf8_lossy(&read_at(file, offset, limit))
    )
}

/// The start and the end of standard error. A long stack trace has its exception at one of them.
pub fn both_ends(file: &File) -> String {
    match size(file) > SEARCHED as u64 {
        true => format!("{}\n{}", head(file, SEARCHED / 2), tail(file, SEARCHED / 2)),
        false => head(file, SEARCHED),
    }
}

/// The first few of `names`, and how many more there are.
pub fn listed(names: impl IntoIterator<Item: ToString>) -> String {
    const NAMED: usize = 8;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(NAMED).map(|name| name.to_string());
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn size(file: &File) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

fn read_at(file: &File, offset: u64, limit: usize) -> Vec<u8> {
    let mut bytes = vec![0; limit];
    let length = file.read_at(&mut bytes, offset).unwrap_or(0);
    bytes.truncate(length);
    bytes
}

/// `text` cut to about `most` characters.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => Cow::Owned(format!("{}...", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_read_is_an_error_and_not_an_empty_excerpt() {
        let folder = File::open(std::env::temp_dir()).unwrap();
        let error = start(folder, SHOWN).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::IsADirectory);
    }
}
