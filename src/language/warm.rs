//! What a program's text says about the fork server that it can be started from.

use std::collections::HashSet;
use std::path::Path;

use walkdir::WalkDir;

use super::definition::Server;
use super::layout::Layout;
use super::support::PRELUDE;
use super::template::Variables;
use crate::model::{MIB, NamedFile};

/// A larger program would take longer to pass to a server than a cold start does.
const MAX_PROGRAM_BYTES: u64 = 32 * MIB;
/// It goes on the server's command line.
const MAX_PRELUDE_BYTES: usize = 16 << 10;

impl Server {
    /// Whether a run of `layout` that is forked from this server acts as a cold one.
    pub fn suits(&self, layout: &Layout) -> bool {
        let has =
            |text: &[u8], word: &String| memchr::memmem::find(text, word.as_bytes()).is_some();
        // The judge's own drivers work either way.
        let is_driver = |path: &Path| {
            path.to_string_lossy()
                .to_lowercase()
                .starts_with("pourjudge")
        };
        let mut files = layout.code_files().filter(|it| !is_driver(it.0));
        !layout.orders_by_identity()
            && !files.any(|(_, text)| self.cold_words.iter().any(|word| has(text, word)))
    }

    /// Sets the placeholders for what the server loads before it forks a run of `layout`, which
    /// gets the modules `added` too.
    pub fn name_preloads(&self, layout: &Layout, added: &[String], variables: &mut Variables) {
        let texts = layout.code_files().map(|it| it.1);
        let lines = texts.flat_map(|it| str::from_utf8(it).unwrap_or_default().lines());
        let imports = lines
            .map(str::trim_start)
            .filter(|it| it.starts_with("import ") || it.starts_with("from "));
        let words = imports.flat_map(|it| it.split([' ', ',', ';', '.']));
        let words = HashSet::<&str>::from_iter(words.chain(added.iter().map(String::as_str)));
        let groups = self
            .preload
            .iter()
            .filter(|it| it.iter().any(|module| words.contains(&**module)));
        variables.set_list("preload", groups.flatten());
        variables.set("prelude", self.harmless_prelude(layout).unwrap_or_default());
    }

    /// A problem may be a stranger's, and nothing watches a server while it waits.
    fn harmless_prelude<'a>(&self, layout: &'a Layout) -> Option<&'a str> {
        let text = str::from_utf8(layout.file(PRELUDE)?).ok()?;
        let is_harmless = |line| {
            let found = self.prelude_line.as_ref().and_then(|it| it.captures(line));
            let is_known = |module: &str| self.preload.iter().flatten().any(|it| it == module);
            found.is_some_and(|it| it.get(1).is_none_or(|module| is_known(module.as_str())))
        };
        (text.len() <= MAX_PRELUDE_BYTES && text.lines().all(is_harmless)).then_some(text)
    }
}

/// The files of a finished build, in memory; none if they are too large or cannot be read.
pub(super) fn read_files(folder: &Path) -> Option<Vec<NamedFile>> {
    let (mut files, mut left) = (Vec::new(), MAX_PROGRAM_BYTES);
    for entry in WalkDir::new(folder) {
        let entry = entry.ok()?;
        if entry.file_type().is_file() {
            left = left.checked_sub(entry.metadata().ok()?.len())?;
            files.push(NamedFile {
                path: entry.path().strip_prefix(folder).ok()?.to_owned(),
                data: std::fs::read(entry.path()).ok()?.into(),
            });
        }
    }
    Some(files)
}
