//! What a build needs to know of a Cargo project. Cargo itself is not run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::Value;

use super::text::{Strings, without_comments};
use crate::archive::extension;
use crate::archive::text::decode;

/// The edition of a program that states none.
const EDITION: &str = "2021";

#[derive(Debug, Default)]
pub(super) struct Package {
    pub edition: String,
    /// The name and the root of its library, if the program uses that.
    pub library: Option<(String, PathBuf)>,
}

impl Package {
    /// The package of the `Cargo.toml` among `files` that is nearest to `entry`.
    pub fn of(files: &BTreeMap<PathBuf, Vec<u8>>, entry: &Path) -> Self {
        let manifest = entry.ancestors().find_map(|folder| {
            let bytes = files.get(&folder.join("Cargo.toml"))?;
            Some((folder, toml::from_str::<Value>(&decode(bytes)).ok()?))
        });
        let text = |table: &str, key: &str| manifest.as_ref()?.1.get(table)?.get(key)?.as_str();
        let is_word = |it: &&str| {
            it.chars()
                .all(|it| it.is_alphanumeric() || "_-".contains(it))
        };
        let library = || {
            let name = text("lib", "name")
                .or(text("package", "name"))
                .filter(is_word)?
                .replace('-', "_");
            let root = manifest
                .as_ref()?
                .0
                .join(text("lib", "path").unwrap_or("src/lib.rs"));
            let (root, _) = files.get_key_value(&root)?;
            // A program that has `mod lib` instead may have a file there that is no crate.
            let names_it = |(path, bytes): (&PathBuf, &Vec<u8>)| {
                let uses = [
                    format!("{name}::"),
                    format!("use {name}"),
                    format!("crate {name}"),
                ];
                let code = without_comments(&String::from_utf8_lossy(bytes), Strings::Drop);
                path != root && extension(path) == "rs" && uses.iter().any(|it| code.contains(it))
            };
            let is_used = files.iter().any(names_it);
            is_used.then(|| (name, root.clone()))
        };
        Self {
            edition: text("package", "edition")
                .filter(is_word)
                .unwrap_or(EDITION)
                .to_owned(),
            library: library(),
        }
    }
}
