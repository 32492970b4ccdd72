//! Tells that a file has changed, without reading it.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The metadata that any change to a file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileStamp {
    pub size: u64,
    pub modified: (i64, i64),
    /// Programs can set the time of modification back, but cannot set these.
    changed: (u64, i64, i64),
}

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let status = path.metadata().ok()?;
        Some(Self {
            size: status.len(),
            modified: (status.mtime(), status.mtime_nsec()),
            changed: (status.ino(), status.ctime(), status.ctime_nsec()),
        })
    }
}
