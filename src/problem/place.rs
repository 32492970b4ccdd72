//! A file or folder of a package, on disk or inside the binary.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use include_dir::{Dir, DirEntry};
use serde::de::DeserializeOwned;

use super::ProblemError;
use crate::archive::extension;
use crate::model::{Data, MIB, NamedFile, Source};

const MAX_DEPTH: usize = 32;
/// Links between folders can make a small package list without end.
const MAX_LISTED: usize = 2_000_000;
const MAX_SETTINGS_BYTES: u64 = 64 * MIB;

/// A path in a package, with what is there.
#[derive(Clone)]
pub(super) struct Place {
    package: Rc<Package>,
    /// From the top of the package.
    path: Box<Path>,
    content: Content,
}

struct Package {
    /// The top as messages show it.
    shown: PathBuf,
    /// The top on disk, with no links in it.
    real: PathBuf,
    listed: Cell<usize>,
    /// Where the links that leave the package lead.
    outside: RefCell<Vec<PathBuf>>,
}

#[derive(Clone, Copy)]
enum Content {
    File,
    Folder,
    BundledFile(&'static [u8]),
    BundledFolder(&'static Dir<'static>),
    /// Something that cannot be read, with the reason.
    Unusable(&'static str),
}

impl Place {
    /// The folder at `path`, which messages call `shown`.
    pub(super) fn on_disk(path: &Path, shown: &Path) -> Result<Self, ProblemError> {
        let real = path.canonicalize().map_err(|cause| ProblemError::Io {
            path: shown.to_owned(),
            cause,
        })?;
        Ok(Self::top(shown, real, Content::Folder))
    }

    pub(super) fn bundled(folder: &'static Dir<'static>) -> Self {
        Self::top(
            folder.path(),
            PathBuf::new(),
            Content::BundledFolder(folder),
        )
    }

    fn top(shown: &Path, real: PathBuf, content: Content) -> Self {
        let package = Rc::new(Package {
            shown: shown.to_owned(),
            real,
            listed: Cell::new(0),
            outside: RefCell::default(),
        });
        Self {
            package,
            path: Path::new("").into(),
            content,
        }
    }

    pub(super) fn name(&self) -> &str {
        let name = self.path.file_name().unwrap_or_default();
        name.to_str().unwrap_or_default()
    }

    pub(super) fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder | Content::BundledFolder(_))
    }

    /// Its path as messages show it.
    pub(super) fn shown(&self) -> PathBuf {
        self.package.shown.join(&self.path).components().collect()
    }

    /// Its absolute path, if it is on disk.
    pub(super) fn real(&self) -> PathBuf {
        self.package.real.join(&self.path).components().collect()
    }

    /// Where the links that were met so far lead, if that is outside the package.
    pub(super) fn links_outside(&self) -> Vec<PathBuf> {
        self.package.outside.take()
    }

    /// What is at the relative `path` below this folder, if anything.
    pub(super) fn get(&self, path: &str) -> Option<Self> {
        let mut parts = Path::new(path).components();
        parts.try_fold(self.clone(), |place, part| match (part, place.content) {
            (Component::CurDir, _) => Some(place),
            (Component::Normal(name), Content::BundledFolder(_)) => {
                let mut children = place.children().ok()?.into_iter();
                children.find(|child| child.name() == name)
            }
            (Component::Normal(name), Content::Folder) => {
                let kind = place.real().join(name).symlink_metadata().ok()?.file_type();
                Some(place.child_on_disk(name.as_ref(), kind))
            }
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
        let mut children = match self.content {
            Content::BundledFolder(folder) => {
                let child = |entry: &'static DirEntry<'static>| {
                    let name = entry.path().file_name().unwrap_or_default().as_ref();
                    match entry {
                        DirEntry::Dir(inner) => self.child(name, Content::BundledFolder(inner)),
                        DirEntry::File(it) => self.child(name, Content::BundledFile(it.contents())),
                    }
                };
                folder.entries().iter().map(child).collect()
            }
            Content::Folder => self.list().map_err(|cause| self.unreadable(cause))?,
            Content::Unusable(reason) => return Err(self.invalid(reason)),
            Content::File | Content::BundledFile(_) => return Err(self.invalid("not a folder")),
        };
        let listed = self.package.listed.get() + children.len();
        self.package.listed.set(listed);
        if listed > MAX_LISTED || self.path.iter().count() > MAX_DEPTH {
            return Err(self.invalid(format!(
                "a problem may have at most {MAX_LISTED} files, in folders {MAX_DEPTH} deep"
            )));
        }
        if children.iter().any(|child| child.name().is_empty()) {
            return Err(self.invalid("the name of a file in it is not UTF-8"));
        }
        children.retain(|child| {
            let name = child.name();
            let is_hidden = name.starts_with(['.', '#']) || name.ends_with('~');
            !is_hidden && !["__MACOSX", "__pycache__"].contains(&name)
        });
        children.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(children)
    }

    fn list(&self) -> io::Result<Vec<Self>> {
        let entries = fs::read_dir(self.real())?.map(|entry| {
            let entry = entry?;
            Ok(self.child_on_disk(entry.file_name().as_ref(), entry.file_type()?))
        });
        entries.collect()
    }

    fn child_on_disk(&self, name: &Path, kind: fs::FileType) -> Self {
        let (mut is_file, mut is_folder) = (kind.is_file(), kind.is_dir());
        if kind.is_symlink() {
            let Ok(target) = self.real().join(name).canonicalize() else {
                return self.child(name, Content::Unusable("this link leads nowhere"));
            };
            (is_file, is_folder) = (target.is_file(), target.is_dir());
            if !target.starts_with(&self.package.real) {
                self.package.outside.borrow_mut().push(target);
            }
        }
        let content = match (is_file, is_folder) {
            (true, _) => Content::File,
            (_, true) => Content::Folder,
            _ => Content::Unusable("neither a file nor a folder"),
        };
        self.child(name, content)
    }

    fn child(&self, name: &Path, content: Content) -> Self {
        Self {
            package: Rc::clone(&self.package),
            path: joined(&self.path, name).into(),
            content,
        }
    }

    /// The content of this file.
    pub(super) fn data(&self) -> Result<Data, ProblemError> {
        match self.content {
            Content::File => Ok(Data::File(joined(&self.package.real, &self.path))),
            Content::BundledFile(bytes) => Ok(Data::Bytes(bytes.into())),
            Content::Unusable(reason) => Err(self.invalid(reason)),
            Content::Folder | Content::BundledFolder(_) => Err(self.invalid("not a file")),
        }
    }

    /// The text of this file of settings.
    pub(super) fn text(&self) -> Result<String, ProblemError> {
        let bytes = self.data()?.head(MAX_SETTINGS_BYTES + 1);
        let bytes = bytes.map_err(|cause| self.unreadable(cause))?;
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(self.invalid(format!("larger than {} MiB", MAX_SETTINGS_BYTES / MIB)));
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Parses `text`, which came from this file, as YAML. No text gives the defaults.
    pub(super) fn yaml<T: DeserializeOwned + Default>(
        &self,
        text: &str,
    ) -> Result<T, ProblemError> {
        match serde_saphyr::from_str::<Option<T>>(text) {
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

/// Like `Path::join`, with no room to spare, since there is one for each file of each test.
fn joined(folder: &Path, rest: &Path) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + rest.as_os_str().len());
    path.extend([folder, rest]);
    path
}

/// Whether `name` names something directly inside a folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0')
}

/// Whether `path` names a C or C++ header.
pub(super) fn is_header(path: impl AsRef<Path>) -> bool {
    ["h", "hpp"].contains(&extension(path).as_str())
}
