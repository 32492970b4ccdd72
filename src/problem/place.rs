//! A file or folder of a package, with the path by which messages name it.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use include_dir::Dir;
use serde::de::DeserializeOwned;
use serde_saphyr::DuplicateKeyPolicy;

use super::ProblemError;
use crate::archive::{self, Node, extension, text};
use crate::model::{Data, MIB, NamedFile, Source};

const MAX_DEPTH: usize = 32;
/// Links between folders can make a small package list without end.
pub(super) const MAX_LISTED: usize = 2_000_000;
const MAX_SETTINGS_BYTES: u64 = 64 * MIB;

/// A node of a package. Unlike a student's links, a package's are followed wherever they lead.
#[derive(Clone)]
pub(super) struct Place {
    package: Rc<Package>,
    /// From the top of the package.
    path: Box<Path>,
    node: Node,
}

#[derive(Default)]
struct Package {
    /// The top as messages show it.
    shown: PathBuf,
    /// The top on disk, with no links in it.
    real: PathBuf,
    listed: Cell<usize>,
    /// Whether names that start with a dash are left out.
    ignores_dashes: Cell<bool>,
    /// Where the links that leave the package lead.
    outside: RefCell<Vec<PathBuf>>,
}

impl Place {
    /// The folder at `path`, which messages call `shown`.
    pub(super) fn on_disk(path: &Path, shown: &Path) -> Result<Self, ProblemError> {
        Ok(Self::top(shown, Node::at(path)?))
    }

    pub(super) fn bundled(folder: &'static Dir<'static>) -> Self {
        Self::top(folder.path(), Node::bundled(folder))
    }

    pub(super) fn top(shown: &Path, node: Node) -> Self {
        let package = Rc::new(Package {
            shown: shown.to_owned(),
            real: node.disk_path().map(Path::to_owned).unwrap_or_default(),
            ..Package::default()
        });
        let path = Path::new("").into();
        Self {
            package,
            path,
            node,
        }
    }

    /// Its name; empty for the top.
    pub(super) fn name(&self) -> &str {
        let name = self.path.file_name().unwrap_or_default();
        name.to_str().unwrap_or_default()
    }

    pub(super) fn is_folder(&self) -> bool {
        self.node.is_folder()
    }

    /// Its path as messages show it.
    pub(super) fn shown(&self) -> PathBuf {
        self.package.shown.join(&self.path).components().collect()
    }

    /// Its absolute path, if it is on disk.
    pub(super) fn real(&self) -> PathBuf {
        self.package.real.join(&self.path).components().collect()
    }

    /// Leaves out what starts with a dash, anywhere in its package.
    pub(super) fn ignore_dashes(&self) {
        self.package.ignores_dashes.set(true);
    }

    /// Where the links that were met so far lead, if that is outside the package.
    pub(super) fn links_outside(&self) -> Vec<PathBuf> {
        self.package.outside.take()
    }

    /// What is at the relative `path` below this folder, if anything.
    pub(super) fn get(&self, path: &str) -> Option<Self> {
        let mut parts = Path::new(path).components();
        parts.try_fold(self.clone(), |place, part| match part {
            Component::CurDir => Some(place),
            Component::Normal(name) => Some(place.holding(place.node.child(name.to_str()?)?)),
            _ => None,
        })
    }

    /// Like [`get`](Self::get), where absence is a fault of this folder.
    pub(super) fn require(&self, path: &str) -> Result<Self, ProblemError> {
        (self.get(path)).ok_or_else(|| self.invalid(format!("it has no {path}")))
    }

    /// What the folder at `path` holds; nothing if there is none.
    pub(super) fn children_of(&self, path: &str) -> Result<Vec<Self>, ProblemError> {
        (self.get(path)).map_or(Ok(Vec::new()), |folder| folder.children())
    }

    /// What this folder holds, by name, without hidden files and editors' leftovers.
    pub(super) fn children(&self) -> Result<Vec<Self>, ProblemError> {
        if !self.is_folder() {
            return Err(self.invalid("not a folder"));
        }
        let mut nodes = self.node.children()?;
        let listed = self.package.listed.get() + nodes.len();
        self.package.listed.set(listed);
        if listed > MAX_LISTED || self.path.iter().count() > MAX_DEPTH {
            return Err(self.invalid(format!(
                "a problem may have at most {MAX_LISTED} files, in folders {MAX_DEPTH} deep"
            )));
        }
        let mut names = nodes
            .iter()
            .filter_map(|node| node.disk_path()?.file_name());
        if names.any(|name| name.to_str().is_none()) {
            return Err(self.invalid("the name of a file in it is not UTF-8"));
        }
        // Setters put `#` before a name to leave a test out.
        nodes.retain(|node| !archive::is_leftover(&node.name) && !node.name.starts_with('#'));
        nodes.retain(|node| !(node.name.starts_with('-') && self.package.ignores_dashes.get()));
        Ok(nodes.into_iter().map(|node| self.holding(node)).collect())
    }

    /// The place of `node`, which is in this folder.
    fn holding(&self, mut node: Node) -> Self {
        let target = node.resolve_link();
        let outside = target.filter(|target| !target.starts_with(&self.package.real));
        self.package.outside.borrow_mut().extend(outside);
        Self {
            package: Rc::clone(&self.package),
            path: self.path.join(&node.name).into(),
            node,
        }
    }

    /// The content of this file.
    pub(super) fn data(&self) -> Result<Data, ProblemError> {
        self.node.unzipped_data().ok_or_else(|| {
            self.invalid(match self.real().exists() {
                true => "not a file",
                false => "this link leads nowhere",
            })
        })
    }

    /// The text of this file of settings.
    pub(super) fn text(&self) -> Result<String, ProblemError> {
        let bytes = self.data()?.head(MAX_SETTINGS_BYTES + 1);
        let bytes = bytes.map_err(|cause| self.unreadable(cause))?;
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(self.invalid(format!("larger than {} MiB", MAX_SETTINGS_BYTES / MIB)));
        }
        Ok(text::decode(&bytes).into_owned())
    }

    /// Parses `text`, which came from this file, as YAML. No text gives the defaults.
    pub(super) fn yaml<T: DeserializeOwned + Default>(
        &self,
        text: &str,
    ) -> Result<T, ProblemError> {
        // The tools that packages are made with take the last of two keys, and so nobody notices them.
        // A type with flattened fields would see both, so the text then goes through a plain value.
        let last_wins = || {
            let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
            serde_json::from_value(serde_saphyr::from_str_with_options(text, options).ok()?).ok()
        };
        match serde_saphyr::from_str::<Option<T>>(text).or_else(|error| last_wins().ok_or(error)) {
            Ok(value) => Ok(value.unwrap_or_default()),
            Err(error) => Err(self.invalid(error.without_snippet().to_string())),
        }
    }

    /// This file under its name, or all that this folder holds.
    pub(super) fn files(&self) -> Result<Vec<NamedFile>, ProblemError> {
        let base = match self.is_folder() {
            true => &*self.path,
            false => self.path.parent().unwrap_or(&self.path),
        };
        let (mut files, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(place) = pending.pop() {
            if place.is_folder() {
                pending.extend(place.children()?.into_iter().rev());
            } else {
                files.push(NamedFile {
                    path: place.path.strip_prefix(base).unwrap_or(&place.path).into(),
                    data: place.data()?,
                });
            }
        }
        Ok(files)
    }

    /// This file or folder as a program called `name`.
    pub(super) fn program(&self, name: &str) -> Result<Source, ProblemError> {
        if self.is_folder()
            && let [only] = &self.children()?[..]
        {
            return only.program(name);
        }
        Ok(Source::new(name, self.files()?))
    }

    /// This file or folder as a program, with the C and C++ headers in `folder`, such as testlib.h.
    pub(super) fn program_with_headers(&self, folder: &Self) -> Result<Source, ProblemError> {
        let mut files = self.program(self.name())?.files;
        let is_c = |file: &NamedFile| ["c", "cc", "cpp", "cxx"].contains(&&*extension(&file.path));
        if files.iter().any(is_c) {
            for header in folder.children()? {
                let is_own = files.iter().any(|file| file.path == *header.name());
                if is_header(header.name()) && !is_own {
                    files.extend(header.files()?);
                }
            }
        }
        Ok(Source::new(self.name(), files))
    }

    pub(super) fn invalid(&self, reason: impl Into<String>) -> ProblemError {
        ProblemError::Invalid {
            path: self.shown(),
            reason: reason.into(),
        }
    }

    pub(super) fn unsupported(&self, feature: impl Into<String>) -> ProblemError {
        ProblemError::Unsupported {
            path: self.shown(),
            feature: feature.into(),
        }
    }

    pub(super) fn unreadable(&self, cause: io::Error) -> ProblemError {
        ProblemError::Io {
            path: self.shown(),
            cause,
        }
    }
}

/// Whether `name` names something directly inside a folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0')
}

/// Whether `path` names a C or C++ header.
pub(super) fn is_header(path: impl AsRef<Path>) -> bool {
    ["h", "hpp"].contains(&extension(path).as_str())
}
