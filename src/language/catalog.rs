//! The bundled languages, with the user's changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use toml::{Table, Value};

use super::definition::listed;
use super::{Language, LanguageError};
use crate::archive::text;
use crate::model::digest;

const BUNDLED: &str = include_str!("data/languages.toml");

/// The keys that name or select a language, which `like` does not pass on.
const NOT_INHERITED: [&str; 3] = ["name", "aliases", "interpreters"];

/// A server stands in only for the build that it was written beside.
const BUILD: &str = "build";
const BUILD_SERVER: &str = "build_server";

/// The ids of the `internal` languages: a package's program with `build` or `run` scripts, a
/// grammar for inputs, and a submission that is only the answers.
pub(crate) const SCRIPTS: &str = "package-scripts";
pub(crate) const CHECKTESTDATA: &str = "checktestdata";
pub(crate) const ANSWERS: &str = "answers";

/// Every language that pourjudge knows, installed or not.
#[derive(Clone, Debug)]
pub struct Catalog {
    /// Where two share an extension, the earlier one gets the file.
    languages: Vec<Arc<Language>>,
}

impl Catalog {
    /// The bundled languages, changed and extended by the file at [`Catalog::config_path`].
    pub fn load() -> Result<Self, LanguageError> {
        let path = Self::config_path().unwrap_or_default();
        let changes = match fs::read(&path) {
            Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            // A container may name a home folder that its user cannot enter.
            Err(_) if !path.exists() => Ok(String::new()),
            Err(error) => Err(error.to_string()),
        };
        changes
            .and_then(|changes| Self::parse(&changes))
            .map_err(|reason| LanguageError::Config { path, reason })
    }

    /// Where the user's `languages.toml` is looked for.
    pub fn config_path() -> Option<PathBuf> {
        Some(user_folder("XDG_CONFIG_HOME", ".config")?.join("languages.toml"))
    }

    pub(super) fn parse(changes: &str) -> Result<Self, String> {
        type Tables = BTreeMap<String, Table>;
        let worded = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        // Lines are lost in merging, so mistakes are looked for first.
        toml::from_str::<BTreeMap<String, Language>>(changes).map_err(worded)?;
        let changes: Tables = toml::from_str(changes).map_err(worded)?;
        let mut tables: Tables = toml::from_str(BUNDLED).map_err(worded)?;
        for (id, table) in &changes {
            let merged = tables.entry(id.clone()).or_default();
            if table.contains_key(BUILD) {
                merged.remove(BUILD_SERVER);
            }
            merged.extend(table.clone());
        }

        let mut languages = Vec::new();
        for id in tables.keys() {
            let table = with_inherited(&tables, id)?;
            let fingerprint = digest(&(id, &table));
            let mut language: Language = table.try_into().map_err(worded)?;
            check(&language).map_err(|reason| format!("[{id}] {reason}"))?;
            if language.name.is_empty() {
                language.name = id.clone();
            }
            (language.id, language.fingerprint) = (id.clone(), fingerprint);
            languages.push(Arc::new(language));
        }
        let claims = |tables: &Tables, id: &str| {
            (tables.get(id)).is_some_and(|table| table.contains_key("extensions"))
        };
        languages.sort_by_key(|it| (!claims(&changes, &it.id), !claims(&tables, &it.id)));
        Ok(Self { languages })
    }

    /// The languages that submissions are written in.
    pub fn languages(&self) -> impl Iterator<Item = &Language> {
        self.all().filter(|it| !it.internal)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Language> {
        self.languages.iter().map(AsRef::as_ref)
    }

    /// The language with this id or alias, in any letter case.
    pub fn get(&self, id: &str) -> Result<&Arc<Language>, LanguageError> {
        let same = |name: &String| name.eq_ignore_ascii_case(id);
        (self.languages.iter().find(|language| same(&language.id)))
            .or_else(|| self.find(|language| language.aliases.iter().any(same)))
            .ok_or_else(|| LanguageError::Unknown {
                id: id.to_owned(),
                known: self.languages().map(|known| known.id.clone()).collect(),
            })
    }

    /// The language with this id or alias, and those that are `like` it and take the same files.
    pub fn dialects(&self, id: &str) -> Result<Vec<&Language>, LanguageError> {
        let language = self.get(id)?;
        let is_dialect = |it: &&Language| {
            it.like.as_ref() == Some(&language.id) && it.extensions == language.extensions
        };
        Ok(std::iter::once(&**language)
            .chain(self.languages().filter(is_dialect))
            .collect())
    }

    /// Whether the extension of `path` is that of a source file.
    pub fn is_source(&self, path: &Path) -> bool {
        self.by_extension(path).is_some()
    }

    pub(super) fn by_extension(&self, path: &Path) -> Option<&Arc<Language>> {
        // `.C` is C++, but `.CPP` is too.
        let extension = path.extension()?;
        self.find(|language| language.extensions.iter().any(|it| extension == &**it))
            .or_else(|| self.find(|language| listed(&language.extensions, path).is_some()))
    }

    /// The language that a `#!` line asks for. Only the interpreter's name counts, not its path.
    pub(super) fn by_first_line(&self, text: &str) -> Option<&Arc<Language>> {
        let line = text.lines().next()?.strip_prefix("#!")?;
        let interpreter = (line.split_whitespace())
            .filter_map(|word| word.rsplit('/').next())
            .find(|name| *name != "env" && !name.starts_with('-') && !name.contains('='))?
            .trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        self.find(|language| language.interpreters.iter().any(|it| it == interpreter))
    }

    pub(super) fn native_languages(&self) -> Vec<Arc<Language>> {
        let native = self
            .languages
            .iter()
            .filter(|language| language.is_native());
        native.cloned().collect()
    }

    fn find(&self, wanted: impl Fn(&Language) -> bool) -> Option<&Arc<Language>> {
        self.languages.iter().find(|it| !it.internal && wanted(it))
    }
}

/// The table of `id`, with what it takes from the language that it is `like`.
fn with_inherited(tables: &BTreeMap<String, Table>, id: &str) -> Result<Table, String> {
    let mut table = tables[id].clone();
    let mut chain = vec![id];
    let mut child = &tables[id];
    while let Some(like) = child.get("like").and_then(Value::as_str) {
        if chain.contains(&like) {
            return Err(format!("[{id}] `like` leads in a circle"));
        }
        chain.push(like);
        child = (tables.get(like))
            .ok_or_else(|| format!("[{id}] is like `{like}`, which is not a language"))?;
        let has_own_build = table.contains_key(BUILD);
        for (key, value) in child {
            if !(NOT_INHERITED.contains(&key.as_str()) || key == BUILD_SERVER && has_own_build) {
                let own = table.entry(key).or_insert_with(|| value.clone());
                // C++ builds its sanitized programs in its own way, and runs them as C does.
                if let (Value::Table(own), Value::Table(inherited), "sanitizer") =
                    (own, value, &**key)
                {
                    for (key, value) in inherited {
                        own.entry(key).or_insert_with(|| value.clone());
                    }
                }
            }
        }
    }
    Ok(table)
}

fn check(language: &Language) -> Result<(), String> {
    let required = [
        ("extensions", &language.extensions),
        ("commands", &language.commands),
        ("run", &language.run),
    ];
    if let Some((key, _)) = required.iter().find(|(_, list)| list.is_empty()) {
        return Err(format!("needs `{key}`"));
    }
    match (language.extensions.iter()).find(|it| it.is_empty() || it.contains(['.', '/'])) {
        Some(wrong) => Err(format!("has the extension `{wrong}`: write it like `cpp`")),
        None => Ok(()),
    }
}

/// pourjudge's folder under the one that an XDG variable names.
pub(super) fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).filter(|value| !value.is_empty());
    let base = (named.map(PathBuf::from)).or_else(|| Some(env::home_dir()?.join(under_home)))?;
    std::path::absolute(base.join("pourjudge")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(changes: &str, file: &str) -> String {
        let catalog = Catalog::parse(changes).unwrap();
        catalog.by_extension(Path::new(file)).unwrap().id.clone()
    }

    #[test]
    fn an_extension_goes_to_the_language_that_claims_it() {
        assert_eq!(owner("", "a.py"), "python");
        assert_eq!(owner("", "a.c"), "c");
        assert_eq!(owner("", "a.C"), "cpp");
        assert_eq!(owner("", "A.CPP"), "cpp");
        assert_eq!(owner("[abc]\nlike = 'cpp'", "a.cpp"), "cpp");
        assert_eq!(owner("[pypy]\nextensions = ['py']", "a.py"), "pypy");
    }

    #[test]
    fn a_change_reaches_the_fingerprint_of_that_language_only() {
        let fingerprint = |changes, id| {
            (Catalog::parse(changes)
                .unwrap()
                .get(id)
                .unwrap()
                .fingerprint)
                .clone()
        };
        let changes = "[cpp]\nflags = ['-O0']";
        assert_ne!(fingerprint(changes, "cpp"), fingerprint("", "cpp"));
        assert_eq!(fingerprint(changes, "c"), fingerprint("", "c"));
    }

    #[test]
    fn mistakes_are_named() {
        for (changes, expected) in [
            ("[cpp]\n\nflagz = []", "line 3"),
            ("[cpp]\nmain = '('", "line 2"),
            ("[raku]\nextensions = ['rb']", "[raku] needs `commands`"),
            ("[cpp]\nextensions = ['.cpp']", "write it like `cpp`"),
            ("[a]\nlike = 'b'", "`b`, which is not a language"),
            ("[c]\nlike = 'cpp'", "circle"),
        ] {
            let reason = Catalog::parse(changes).unwrap_err();
            assert!(reason.contains(expected), "{reason}");
        }
    }
}
