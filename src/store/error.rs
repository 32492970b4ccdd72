//! Why an output folder cannot be used, or shards cannot be joined.

use std::io;
use std::path::{Path, PathBuf};

use super::job::Job;
use crate::model::Shard;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another run of pourjudge is using {}", .0.display())]
    Busy(PathBuf),
    #[error("{} is not the --out folder of a pourjudge run", .0.display())]
    Absent(PathBuf),
    #[error("{} holds the results of {found}, not of {wanted}; choose another --out", folder.display())]
    OtherJob {
        folder: PathBuf,
        found: Box<Job>,
        wanted: Box<Job>,
    },
    #[error("the store in {} has format {found}, which only a newer pourjudge reads", folder.display())]
    Version { folder: PathBuf, found: u32 },
    #[error("{} was edited, or pourjudge did not write it, so it was left as it is; move it away and run again", .0.display())]
    NotOurs(PathBuf),
    #[error("a program in the store of {} is damaged; grade a download that has it", .0.display())]
    Damaged(PathBuf),
    #[error("a test or the checker of {0} was changed during the run; run the command again")]
    ProblemChanged(String),
    #[error("a test or a submission cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is repeated; give each shard once, and another folder as --out", .0.display())]
    RepeatedFolder(PathBuf),
    #[error("shard {shard} is repeated: it is in {} and in {}", folders[0].display(), folders[1].display())]
    RepeatedShard { shard: Shard, folders: [PathBuf; 2] },
    #[error("missing from the shards: {0}")]
    MissingShards(String),
    #[error("shard {shard} in {} did not finish; run its command again", folder.display())]
    Unfinished { shard: Shard, folder: PathBuf },
    #[error("shard {shard} in {} does not match {}: it has {what}", folder.display(), other.display())]
    Mismatched {
        shard: Shard,
        folder: PathBuf,
        other: PathBuf,
        what: String,
    },
}

impl StoreError {
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}
