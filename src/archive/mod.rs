//! Opens a folder or a zip safely and within limits, whatever is in it.
//!
//! A `Node` is a file or folder, on disk, in a zip or in the binary. Zips are read in place: only
//! [`Folder`] writes to disk, and only below its own temporary folder.

mod clutter;
mod folder;
mod names;
mod node;
mod program;
mod repack;
mod stamp;
#[doc(hidden)]
pub mod text;
mod zipped;

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use crate::model::MIB;

pub(crate) use clutter::{is_document, is_leftover};
pub use folder::Folder;
pub(crate) use node::Node;
pub(crate) use program::{Gatherer, is_answer_file, read_program_without, unwrapped};
pub use program::{read_program, refuse_links};
pub(crate) use stamp::FileStamp;

/// The deepest nesting of folders.
const MAX_DEPTH: usize = 64;
/// The deepest nesting of zips in one program.
const MAX_ZIP_DEPTH: usize = 3;

/// How much an archive may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArchiveLimits {
    /// The size of all files, unpacked.
    pub bytes: u64,
    /// The number of files and folders.
    pub files: usize,
}

impl ArchiveLimits {
    /// The limits of one program, or of all that one student hands in.
    pub const PROGRAM: Self = Self {
        bytes: 64 * MIB,
        files: 5_000,
    };
    /// The limits of a problem package or of a whole class.
    pub const PACKAGE: Self = Self {
        bytes: 16 * 1024 * MIB,
        files: 500_000,
    };
}

/// Why a folder or zip cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A zip is damaged, encrypted or packed in an unsupported way.
    #[error("{name} cannot be unzipped: {reason}")]
    BadZip {
        /// The zip, or the file in it.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A path in a zip has `..` in it.
    #[error("the path {0} leads outside its folder")]
    PathOutside(String),
    /// A link points outside the folder, or at nothing.
    #[error("the link {0} does not lead to a file inside its own folder")]
    LinkOutside(String),
    /// A submission is named through a link, and students will see what that leads to.
    #[error("{0} is a link, which is not followed for students; name what it leads to")]
    NamedLink(String),
    /// Two entries have one name.
    #[error("two different files are called {0}")]
    Clash(String),
    /// A device, socket or pipe.
    #[error("{0} is neither a file nor a folder")]
    NotAFile(String),
    /// The files are too large.
    #[error("{name} takes the size over the limit of {}", ByteSize(*limit))]
    TooLarge {
        /// The file at which the limit was passed.
        name: String,
        /// The limit, in bytes.
        limit: u64,
    },
    /// There are too many files.
    #[error("there are more than {0} files")]
    TooMany(usize),
    /// Folders or zips are nested too deeply.
    #[error(
        "{0} is nested too deeply: the limits are {MAX_DEPTH} folders and {MAX_ZIP_DEPTH} zips"
    )]
    TooDeep(String),
}

impl ArchiveError {
    fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

/// What is left of a set of limits.
struct Budget {
    limits: ArchiveLimits,
    bytes: u64,
    files: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(ArchiveLimits::PROGRAM)
    }
}

impl Budget {
    fn new(limits: ArchiveLimits) -> Self {
        Self {
            limits,
            bytes: 0,
            files: 0,
        }
    }

    fn count_file(&mut self) -> Result<(), ArchiveError> {
        self.files += 1;
        if self.files > self.limits.files {
            return Err(ArchiveError::TooMany(self.limits.files));
        }
        Ok(())
    }

    fn count_bytes(&mut self, name: &str, size: u64) -> Result<(), ArchiveError> {
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > self.limits.bytes {
            return Err(ArchiveError::TooLarge {
                name: name.to_owned(),
                limit: self.limits.bytes,
            });
        }
        Ok(())
    }
}

/// The extension of a file name, in lower case; empty if it has none.
pub(crate) fn extension(name: impl AsRef<Path>) -> String {
    let extension = name.as_ref().extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
