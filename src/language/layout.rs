//! The files of a build folder: their names, and the bytes that the compiler gets.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::cargo::Package;
use super::definition::listed;
use super::headers;
use super::java::{self, Outline};
use super::template::Variables;
use super::text::{Strings, for_compiler, without_comments};
use super::unit::Unit;
use super::{BuildError, BuildPlan, Language};
use crate::archive::{extension, is_answer_file};
use crate::model::excerpt::shortened;
use crate::model::{SourceLine, digest};

/// The name of a compiled program in its folder.
pub(super) const BINARY: &str = "program.out";

/// The most characters quoted of a line of source.
const MAX_LINE_CHARS: usize = 200;

/// A program in source form, as it is laid out for a build.
#[derive(Debug)]
pub(super) struct Layout {
    pub language: Arc<Language>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// The source files, the entry first.
    sources: Vec<PathBuf>,
    /// The source files that no other includes.
    roots: Vec<PathBuf>,
    /// The Java class to start.
    class: String,
    /// What the entry was called when it was handed in.
    submitted_name: PathBuf,
    /// Those of `files` that were handed in, each with the name that it had then.
    submitted: BTreeMap<PathBuf, PathBuf>,
    /// The text of each of the roots.
    root_texts: Vec<String>,
    /// The problem's flags for the compiler, and those that find the program's headers.
    pub flags: Vec<String>,
    jars: Vec<PathBuf>,
    pub package: Package,
    pub is_transient: bool,
    /// Whether it is to try the fork server, and so cannot be built by one.
    pub is_self_test: bool,
}

impl Layout {
    pub fn new(plan: &BuildPlan) -> Result<Self, BuildError> {
        let entry = &plan.units[0];
        let language = Arc::clone(&entry.language);
        let mut layout = Self {
            class: if language.java_classes {
                main_class(entry, plan.stated_entry.as_deref())?
            } else {
                String::new()
            },
            files: BTreeMap::new(),
            sources: Vec::new(),
            roots: Vec::new(),
            submitted_name: plan.entry.clone(),
            submitted: plan.submitted.clone(),
            root_texts: Vec::new(),
            flags: plan.flags.clone(),
            jars: Vec::new(),
            package: Package::default(),
            is_transient: plan.is_transient,
            is_self_test: false,
            language,
        };
        let taken: HashSet<&Path> = plan.files.iter().map(|file| &*file.path).collect();
        let mut renamed = HashSet::new();
        for (index, unit) in plan.units.iter().enumerate() {
            let name = Some(layout.name_for(unit, plan.files.len() == 1))
                .filter(|name| !taken.contains(&**name) && !layout.files.contains_key(name))
                .unwrap_or_else(|| unit.file.path.clone());
            let mut bytes = unit.file.data.read()?.into_owned();
            if !layout.language.internal {
                bytes = for_compiler(&layout.language, &bytes);
            }
            let mut code_name = name.clone();
            if let Some(second) = layout
                .language
                .second_main
                .as_ref()
                .filter(|_| unit.has_second_main)
            {
                let template = if unit.imported {
                    &second.included
                } else {
                    &second.linked
                };
                // The code stays whole in a file of its own, so that messages quote the right lines.
                let own = format!(
                    "submitted_{}",
                    name.file_name().unwrap_or_default().display()
                );
                let stand_in = template.replace("{file}", &own).into_bytes();
                let code = std::mem::replace(&mut bytes, stand_in);
                code_name.set_file_name(own);
                layout.files.insert(code_name.clone(), code);
            }
            if let Some(submitted) = layout.submitted.remove(&unit.file.path) {
                layout.submitted.insert(code_name, submitted);
            }
            layout.files.insert(name.clone(), bytes);
            if index == 0 || !unit.imported {
                layout.roots.push(name.clone());
                layout.root_texts.push(unit.code(Strings::Keep));
            }
            layout.sources.push(name);
            renamed.insert(&unit.file.path);
        }
        for file in plan
            .files
            .iter()
            .filter(|file| !renamed.contains(&file.path))
        {
            let bytes = file.data.read()?;
            let bytes = match listed(&layout.language.companions, &file.path) {
                Some(_) => for_compiler(&layout.language, &bytes),
                None => bytes.into_owned(),
            };
            layout.files.insert(file.path.clone(), bytes);
        }
        if layout.language.header_flag.is_some() {
            layout
                .flags
                .extend(headers::search_flags(&layout.files, &layout.sources)?);
        }
        layout.package = Package::of(&layout.files, &layout.sources[0]);
        for (number, jar) in plan.jars.iter().enumerate() {
            let name = PathBuf::from(format!("pourjudge-{number}.jar"));
            layout
                .files
                .insert(name.clone(), jar.data.read()?.into_owned());
            layout.jars.push(name);
        }
        Ok(layout)
    }

    /// Adds sources that are no part of the submission.
    pub fn add_sources(&mut self, files: &BTreeMap<String, String>) {
        for (name, text) in files {
            self.files.insert(name.into(), text.clone().into_bytes());
            self.sources.push(name.into());
        }
    }

    /// A file on its own is called `main`, as on an online judge. Copies of it are then built
    /// once, and its name can neither hide a standard module nor look like an option.
    fn name_for(&self, unit: &Unit, alone: bool) -> PathBuf {
        let path = &unit.file.path;
        let language = &self.language;
        let extension = listed(&language.extensions, path);
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        if language.internal {
            return path.clone();
        }
        if language.java_classes {
            let public = Outline::of(&unit.text)
                .public_type
                .filter(|name| name.len() < 200);
            return match (public, alone) {
                (Some(name), true) => format!("{name}.java").into(),
                (Some(name), false) => path.with_file_name(format!("{name}.java")),
                (None, true) => "Main.java".into(),
                (None, false) => path.with_extension("java"),
            };
        }
        let includes_itself = || {
            unit.imports().contains(&unit.stem()) && unit.text.contains(&format!("\"{own_name}\""))
        };
        match extension {
            _ if alone && !includes_itself() => {
                Path::new("main").with_extension(extension.unwrap_or(&language.extensions[0]))
            }
            Some(extension) if !unit.imported => path.with_extension(extension),
            _ => path.clone(),
        }
    }

    /// A hash of all that the compiler gets.
    pub fn fingerprint(&self) -> String {
        let names = [&self.sources, &self.roots]
            .map(|list| Vec::from_iter(list.iter().map(|it| it.as_os_str())));
        let files = self.files.iter();
        let files = files.map(|(path, bytes)| (path.as_os_str(), blake3::hash(bytes).to_string()));
        digest(&(
            names,
            Vec::from_iter(files),
            &self.flags,
            self.package.library.is_some(),
        ))
    }

    pub fn write(&self, folder: &Path) -> Result<(), BuildError> {
        use io::ErrorKind::{
            AlreadyExists, InvalidFilename, InvalidInput, IsADirectory, NotADirectory,
        };
        write_files(folder, &self.files).map_err(|error| match error.kind() {
            // A zip can hold names that no folder can.
            AlreadyExists | InvalidFilename | InvalidInput | IsADirectory | NotADirectory => {
                BuildError::Unidentified(format!("A file's name cannot be used: {error}."))
            }
            _ => error.into(),
        })
    }

    /// Sets the placeholders that name files: under `folder` for a run, or relative for a build.
    pub fn name_files(&self, variables: &mut Variables, folder: Option<&Path>) {
        let argument = |path: &PathBuf| -> OsString {
            let looks_like_option = path.to_string_lossy().starts_with(['-', '@']);
            let base = folder.unwrap_or(Path::new(if looks_like_option { "." } else { "" }));
            base.join(path).into()
        };
        variables.set("entry", argument(&self.sources[0]));
        variables.set("binary", argument(&BINARY.into()));
        variables.set("folder", folder.unwrap_or(Path::new(".")));
        variables.set("class", &self.class);
        // The libraries come first, so that no class of a submission's replaces one of theirs.
        let own = folder.unwrap_or(Path::new(".")).into();
        let classpath = Vec::from_iter(self.jars.iter().map(argument).chain([own]));
        variables.set("classpath", classpath.join(":".as_ref()));
        let library = self.package.library.iter();
        variables.set("edition", &self.package.edition);
        variables.set_list("crate", library.clone().map(|it| &it.0));
        variables.set_list("crate_root", library.map(|it| argument(&it.1)));
        variables.set_list("sources", self.sources.iter().map(argument));
        variables.set_list("roots", self.roots.iter().map(argument));
    }

    /// The code of the files that are compiled on their own, the entry's first.
    pub fn code(&self) -> &[String] {
        &self.root_texts
    }

    /// Why a build that failed with `messages` may have worked with the project's own build tool.
    pub fn unapplied_setting(&self, messages: &str) -> Option<String> {
        let mut build_files = self
            .files
            .iter()
            .filter(|it| self.language.is_build_file(it.0));
        build_files.find_map(|(path, bytes)| {
            let text = String::from_utf8_lossy(bytes);
            self.language.not_built.iter().find_map(|rule| {
                let error = messages.lines().find(|line| rule.messages.is_match(line))?;
                let mut settings = rule.setting.find_iter(&text).map(|it| it.as_str().trim());
                let setting =
                    settings.find(|it| !self.flags.iter().any(|flag| flag.starts_with(it)))?;
                let setting = Vec::from_iter(setting.split_whitespace()).join(" ");
                Some(format!(
                    "The project does not build without its {}, which has `{}` and is not run: {}",
                    path.display(),
                    shortened(&setting, 60),
                    shortened(error, 300)
                ))
            })
        })
    }

    /// The file that answers the test called `name`, such as `secret/1`: `1.ans`, `secret/1.out`, `1.txt`
    /// or the like. The only file answers the test that `is_alone`.
    pub fn answer_to(&self, name: &str, is_alone: bool) -> Option<&Path> {
        let test = Path::new(name);
        // How many of the last parts of its path are the test's. An archive may add folders.
        let fit = |path: &Path| {
            let is_answer = is_answer_file(path);
            let bare = if is_answer {
                path.with_extension("")
            } else {
                path.into()
            };
            let pairs = bare.iter().rev().zip(test.iter().rev());
            let shared = pairs.take_while(|(a, b)| a == b).count();
            (shared, test.ends_with(&bare), extension(path) != "txt")
        };
        let fitting = self.files.keys().filter(|it| fit(it).0 > 0);
        let closest = fitting.max_by_key(|it| fit(it));
        let only = self
            .files
            .keys()
            .next()
            .filter(|_| is_alone && self.files.len() == 1);
        closest.or(only).map(PathBuf::as_path)
    }

    /// Whether any of its files has `text`.
    pub fn mentions(&self, text: &str) -> bool {
        (self.files.values()).any(|it| memchr::memmem::find(it, text.as_bytes()).is_some())
    }

    /// Line `number` of the submitted file that a compiler or a stack trace calls `name` in `frame`.
    pub fn own_line(&self, name: &str, number: u64, frame: &str) -> Option<SourceLine> {
        let name = headers::beside(Path::new(""), Path::new(name));
        // Java's traces have no folders, but the package of each class.
        let is_meant =
            |path: &Path| path == name || self.language.java_classes && path.ends_with(&name);
        let is_in_package = |path: &Path| {
            let text = String::from_utf8_lossy(self.files.get(path).map_or(&[], Vec::as_slice));
            let package = Outline::of(&text).package;
            frame
                .contains(&format!(" {package}"))
                .then_some(package.len())
        };
        let meant = self.submitted.iter().filter(|it| is_meant(it.0));
        // Only a choice among several files calls the function.
        let (path, submitted) = meant.max_by(|a, b| is_in_package(a.0).cmp(&is_in_package(b.0)))?;
        let mut lines = self.files.get(path)?.split(|&byte| byte == b'\n');
        let text = String::from_utf8_lossy(lines.nth(number.checked_sub(1)? as usize)?);
        Some(SourceLine {
            file: submitted.display().to_string(),
            line: number,
            text: shortened(text.trim(), MAX_LINE_CHARS).into_owned(),
        })
    }

    /// What to say if the compiler misses a header that only Windows or macOS would find.
    pub fn misspelt_header(&self, messages: &str) -> Option<String> {
        let (wanted, path) = headers::misspelt(messages, self.files.keys())?;
        Some(format!(
            "The file is `{}`, and not `{wanted}`. Here the letter case of a name matters, and folders are set apart by `/`.",
            path.display()
        ))
    }

    /// The content of the file called `name`.
    pub fn file(&self, name: impl AsRef<Path>) -> Option<&[u8]> {
        self.files.get(name.as_ref()).map(Vec::as_slice)
    }

    /// Whether its output may depend on the hashes that the JVM gives to objects.
    pub fn orders_by_identity(&self) -> bool {
        let texts = self.code_files().map(|it| String::from_utf8_lossy(it.1));
        self.language.java_classes && java::orders_by_identity(&String::from_iter(texts))
    }

    /// Whether it may define a name that the C library has too.
    pub fn shadows_libc(&self) -> bool {
        let files = self.files.iter().filter(|it| self.language.is_code(it.0));
        let mut code =
            files.map(|it| without_comments(&String::from_utf8_lossy(it.1), Strings::Drop));
        (self.language.shadows_libc.as_ref()).is_some_and(|it| code.any(|code| it.is_match(&code)))
    }

    /// The path of each file.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// Each file of source code, whether or not the build is given it.
    pub fn code_files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        let files = self.files.iter().filter(|it| self.language.compiles(it.0));
        files.map(|(path, text)| (&**path, &**text))
    }

    /// Puts the entry's own name back into the messages of a compiler or a run.
    pub fn with_submitted_name(&self, messages: &str) -> String {
        let built = self.sources[0].to_string_lossy();
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut pieces = messages.split(&*built);
        let mut renamed = pieces.next().unwrap_or_default().to_owned();
        for after in pieces {
            // `main.c` is also part of `domain.count`.
            let is_part = renamed.ends_with(in_word) || after.starts_with(in_word);
            let name = if is_part {
                &self.sources[0]
            } else {
                &self.submitted_name
            };
            renamed += &name.to_string_lossy();
            renamed += after;
        }
        renamed
    }
}

fn main_class(entry: &Unit, asked: Option<&str>) -> Result<String, BuildError> {
    let outline = Outline::of(&entry.text);
    match outline.main_class(asked) {
        Some(class) => Ok(class.to_owned()),
        // It may inherit `main`. If not, `java` will say so.
        None if outline.main_classes.is_empty() => {
            Ok(outline.package + outline.public_type.as_deref().unwrap_or("Main"))
        }
        None => Err(BuildError::Unidentified(format!(
            "Several classes have a main method: {}. Make one of them public.",
            outline.main_classes.join(", ")
        ))),
    }
}

pub(super) fn write_files(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> io::Result<()> {
    for (path, content) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)?;
    }
    Ok(())
}
