//! Bytes that are in memory or on disk, and programs made of them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The content of a file, which is read only when it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    /// A file on disk.
    File(PathBuf),
    /// Bytes in memory.
    Bytes(Arc<[u8]>),
}

impl Data {
    /// Streams the content.
    pub fn open(&self) -> io::Result<Box<dyn BufRead + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(BufReader::with_capacity(64 << 10, File::open(path)?)),
            Self::Bytes(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
        })
    }

    /// The whole content.
    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::File(path) => Cow::Owned(fs::read(path)?),
            Self::Bytes(bytes) => Cow::Borrowed(bytes),
        })
    }

    /// At most the first `limit` bytes.
    pub(crate) fn head(&self, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A hash of the content.
    pub fn hash(&self) -> io::Result<blake3::Hash> {
        let hash = || {
            Ok(blake3::Hasher::new()
                .update_reader(self.open()?)?
                .finalize())
        };
        // Many files are hashed in one go, so the error has to say which it was.
        hash().map_err(|error: io::Error| match self {
            Self::File(path) => {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            }
            Self::Bytes(_) => error,
        })
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Bytes(text.as_bytes().into())
    }
}

/// A file with the name that a program knows it by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFile {
    /// A relative path with no `..` in it.
    pub path: PathBuf,
    /// The content.
    pub data: Data,
}

impl NamedFile {
    /// Whether it can be read, and has `text` in it.
    pub(crate) fn has_text(&self, text: &str) -> bool {
        (self.data.read()).is_ok_and(|it| memchr::memmem::find(&it, text.as_bytes()).is_some())
    }
}

/// A program as it was handed in: an executable, a source file or several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What reports call it.
    pub name: String,
    /// Its files, sorted by path.
    pub files: Vec<NamedFile>,
    /// The id of its language, where the files' names do not decide.
    pub language: Option<String>,
    /// The file or class to start from, where the files do not decide.
    pub entry: Option<String>,
}

impl Source {
    /// A program made of `files`.
    pub fn new(name: impl Into<String>, mut files: Vec<NamedFile>) -> Self {
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Self {
            name: name.into(),
            files,
            language: None,
            entry: None,
        }
    }

    /// A program of one file called `name`.
    pub fn single(name: &str, data: impl Into<Data>) -> Self {
        let file = NamedFile {
            path: name.into(),
            data: data.into(),
        };
        Self::new(name, vec![file])
    }

    /// A hash of the files' paths and contents.
    pub fn hash(&self) -> io::Result<blake3::Hash> {
        let files = self.files.iter();
        let hashes = files.map(|file| Ok((&*file.path, file.data.hash()?)));
        Ok(hash_of_files(hashes.collect::<io::Result<Vec<_>>>()?))
    }

    /// This program with those of its files that can be read in memory, where no edit reaches them.
    pub(crate) fn in_memory(&self) -> Self {
        let mut copy = self.clone();
        for file in &mut copy.files {
            if let Ok(bytes) = file.data.read().map(Cow::into_owned) {
                file.data = bytes.into();
            }
        }
        copy
    }
}

/// The hash of a program, from the path and the hash of each file.
pub(crate) fn hash_of_files<'a>(
    files: impl IntoIterator<Item = (&'a Path, blake3::Hash)>,
) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for (path, hash) in files {
        hasher.update(path.as_os_str().as_encoded_bytes());
        hasher.update(&[0]).update(hash.as_bytes());
    }
    hasher.finalize()
}

/// How a problem has the submissions in one language built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildSettings {
    /// The included file or class to start from: the driver.
    pub entry: Option<String>,
    /// The name by which the driver knows a submission that is one source file.
    pub file: Option<String>,
    /// Flags for the compiler.
    pub flags: Vec<String>,
    /// Java libraries.
    pub jars: Vec<NamedFile>,
}
