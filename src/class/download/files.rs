//! The files of one attempt, and the program among them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use jiff::civil::DateTime;

use crate::archive::{self, ArchiveError, Gatherer, Node};
use crate::language::{BuildError, Catalog};
use crate::model::excerpt::listed;
use crate::model::{NamedFile, Source};
use crate::problem::Admission;

/// The files that were handed in at one time.
pub(crate) struct UploadSet {
    /// In the course system's time zone.
    pub time: Option<DateTime>,
    /// Whether the course system marks it as late.
    pub late: bool,
    pub(super) uploads: Vec<Upload>,
}

pub(super) struct Upload {
    pub node: Node,
    /// Its name without what may be Canvas's mark of a repeated name.
    pub unmarked: Option<String>,
}

/// Globs that pick a problem's files. They ignore case, and match at any depth.
#[derive(Clone, Debug)]
pub(crate) struct FilePatterns {
    globs: GlobSet,
    text: String,
}

impl FilePatterns {
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            for glob in [format!("**/{pattern}"), format!("**/{pattern}/**")] {
                let mut builder = GlobBuilder::new(&glob);
                globs.add(
                    builder
                        .case_insensitive(true)
                        .literal_separator(true)
                        .build()?,
                );
            }
        }
        Ok(Self {
            globs: globs.build()?,
            text: patterns.join(" or "),
        })
    }
}

/// What a student has for one problem.
pub(crate) enum Pick {
    Program(Source),
    /// A person must look, for this reason.
    Unidentified(String),
    /// No file has the name that the problem asks for.
    Unmatched(String),
}

impl Pick {
    pub fn program(&self) -> Option<&Source> {
        match self {
            Self::Program(source) => Some(source),
            _ => None,
        }
    }
}

/// The files of one attempt.
pub(crate) struct AttemptFiles {
    files: Vec<NamedFile>,
    left_out: Vec<String>,
    /// The names in the download of the files whose repeat mark was undone.
    marked_names: HashMap<PathBuf, PathBuf>,
    /// The uploads that a later one of the same name replaces.
    pub superseded: Vec<String>,
}

impl UploadSet {
    /// Reads the files, within the limits of one student.
    pub fn read(&self) -> Result<AttemptFiles, ArchiveError> {
        let mut gatherer = Gatherer::default();
        let mut superseded = Vec::new();
        let mut latest = HashSet::new();
        let names: HashSet<&str> = self
            .uploads
            .iter()
            .map(|upload| &*upload.node.name)
            .collect();
        for upload in self.uploads.iter().rev() {
            // `part-1.c` and `part-2.c` may be two files, but `a.c` and `a-1.c` are two versions.
            let is_version =
                |name: &&str| names.contains(name) || archive::extension(name) == "java";
            let name = upload.unmarked.as_deref().filter(is_version);
            if upload.node.is_folder() || latest.insert(name.unwrap_or(&upload.node.name)) {
                gatherer.add(&upload.node)?;
            } else {
                superseded.push(upload.node.name.clone());
            }
        }
        let mut work = AttemptFiles::new(gatherer)?;
        work.superseded = superseded;
        work.undo_repeat_marks(&self.uploads);
        Ok(work)
    }
}

impl AttemptFiles {
    pub fn of_node(node: &Node) -> Result<Self, ArchiveError> {
        let mut gatherer = Gatherer::default();
        gatherer.add(node)?;
        Self::new(gatherer)
    }

    fn new(gatherer: Gatherer) -> Result<Self, ArchiveError> {
        let mut files = gatherer.files;
        files.sort_by(|left, right| left.path.cmp(&right.path));
        if let Some(pair) = files.windows(2).find(|pair| pair[0].path == pair[1].path) {
            return Err(ArchiveError::Clash(pair[0].path.display().to_string()));
        }
        Ok(Self {
            files,
            left_out: gatherer.left_out,
            marked_names: HashMap::new(),
            superseded: Vec::new(),
        })
    }

    /// A name stays as it is if another file would get the same, or if some file refers to it.
    fn undo_repeat_marks(&mut self, uploads: &[Upload]) {
        let mut by_unmarked: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for Upload { node, unmarked } in uploads {
            if let Some(unmarked) = unmarked
                .as_ref()
                .filter(|_| !self.superseded.contains(&node.name))
            {
                by_unmarked.entry(unmarked).or_default().push(&node.name);
            }
        }
        for (unmarked, marked) in by_unmarked {
            let [marked] = marked[..] else { continue };
            let quoted = format!("{marked}\"");
            let refers = |file: &NamedFile| file.has_text(&quoted);
            if !self.files.iter().any(refers)
                && let Some(file) = self.files.iter_mut().find(|file| file.path == *marked)
            {
                file.path = unmarked.into();
                self.marked_names.insert(unmarked.into(), marked.into());
            }
        }
    }

    /// The program that `patterns` name, or without them the only one.
    ///
    /// `stated` gives the language and the entry, where the teacher has set them.
    pub fn pick(
        &self,
        patterns: Option<&FilePatterns>,
        stated: &Source,
        rules: &Admission,
        catalog: &Catalog,
    ) -> Pick {
        let is_named = |file: &NamedFile| patterns.is_none_or(|it| self.matches(it, &file.path));
        let (named, others): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(is_named);
        if named.is_empty() {
            let names = self
                .files
                .iter()
                .map(|file| file.path.display().to_string());
            let names = listed(names.chain(self.left_out.iter().cloned()));
            return match patterns {
                _ if names.is_empty() => Pick::Unidentified("No file was handed in.".into()),
                Some(FilePatterns { text, .. }) => {
                    Pick::Unmatched(format!("No file is called {text}; there is only {names}."))
                }
                None => Pick::Unidentified(format!("There is no program, only {names}.")),
            };
        }
        let program = choose(&named, &others, stated, rules, catalog);
        program.map_or_else(|error| Pick::Unidentified(error.to_string()), Pick::Program)
    }

    /// A hash of the files' paths and contents.
    pub fn hash(&self) -> std::io::Result<String> {
        Ok(Source::new("", self.files.clone()).hash()?.to_string())
    }

    pub fn matches_any(&self, patterns: &FilePatterns) -> bool {
        self.files
            .iter()
            .any(|file| self.matches(patterns, &file.path))
    }

    /// Whether a file that may hold a program is neither named by `patterns` nor part of `used`.
    pub fn has_stray_program(
        &self,
        patterns: &[&FilePatterns],
        used: &[&Source],
        catalog: &Catalog,
    ) -> bool {
        let used = used.iter().flat_map(|source| &source.files);
        let used: HashSet<_> = used.map(|file| file.path.file_name()).collect();
        self.files.iter().any(|file| {
            !patterns
                .iter()
                .any(|patterns| self.matches(patterns, &file.path))
                && !used.contains(&file.path.file_name())
                && (is_packed(&file.path) || catalog.is_program(file))
        })
    }

    fn matches(&self, patterns: &FilePatterns, path: &Path) -> bool {
        let marked = self.marked_names.get(path);
        patterns.globs.is_match(path) || marked.is_some_and(|path| patterns.globs.is_match(path))
    }
}

fn is_packed(path: &Path) -> bool {
    matches!(
        archive::extension(path).as_str(),
        "7z" | "exe" | "gz" | "rar" | "tar" | "tgz"
    )
}

/// The program in `named`, with those of `others` that it uses.
fn choose(
    named: &[NamedFile],
    others: &[NamedFile],
    stated: &Source,
    rules: &Admission,
    catalog: &Catalog,
) -> Result<Source, BuildError> {
    let source_of = |files: Vec<NamedFile>| Source {
        language: stated.language.clone(),
        entry: stated.entry.clone(),
        ..Source::new("", archive::unwrapped(files))
    };
    let mut source = source_of(named.to_vec());
    let mut plan = rules.plan(catalog, &source)?;
    let helpers = mentioned(&plan.files, others)?;
    if plan.has_driver {
        // Which of them are used depends on the driver, which may change before a regrade.
        return Ok(source_of([named, &helpers].concat()));
    }
    if plan.language.is_some() && !helpers.is_empty() {
        source = source_of([named, &helpers].concat());
        let entry = || Some(plan.entry.to_string_lossy().into_owned());
        source.entry = source.entry.or_else(entry);
        plan = catalog.plan(&source)?;
    }
    source.files = plan.files;
    Ok(source)
}

/// The `candidates` whose names occur in `files`, or in a candidate whose name does.
fn mentioned(files: &[NamedFile], candidates: &[NamedFile]) -> std::io::Result<Vec<NamedFile>> {
    let mut by_name: HashMap<&[u8], Vec<&NamedFile>> = HashMap::new();
    for file in candidates {
        // A module may be a folder, which then gives its name to the files in it.
        let stem = file.path.file_stem().unwrap_or_default();
        let is_index = matches!(stem.to_str(), Some("__init__" | "mod" | "index"));
        let folder = file.path.parent().and_then(Path::file_name);
        let name = folder.filter(|_| is_index).unwrap_or(stem);
        by_name
            .entry(name.as_encoded_bytes())
            .or_default()
            .push(file);
    }
    let mut unread: Vec<&NamedFile> = files.iter().collect();
    let mut found = Vec::new();
    while let Some(file) = unread.pop().filter(|_| !by_name.is_empty()) {
        let content = file.data.read()?;
        let words =
            content.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_');
        let quoted = content.split(|byte| b"\"'/.".contains(byte));
        for helper in words
            .chain(quoted)
            .filter_map(|word| by_name.remove(word))
            .flatten()
        {
            unread.push(helper);
            found.push(helper.clone());
        }
    }
    Ok(found)
}
