//! Joins the output folders of `--shard K/N` runs into what one machine would have written.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::{counterexample, grade, verify};
use crate::model::excerpt::listed;
use crate::model::{Results, Shard};
use crate::store::{Job, JobKind, Store, StoreError};

/// Why shards cannot be joined.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    /// No folder was given.
    #[error("there are no shards to merge")]
    NoShards,
    /// A folder was given twice, or is also the output folder.
    #[error("{} is repeated; give each shard once, and another folder as --out", .0.display())]
    RepeatedFolder(PathBuf),
    /// Two folders hold the same shard.
    #[error("shard {shard} is repeated: it is in {} and in {}", first.display(), second.display())]
    Repeated {
        /// The shard.
        shard: Shard,
        /// One folder that holds it.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
    /// Some shards are in none of the folders.
    #[error("missing from the shards: {0}")]
    Missing(String),
    /// A folder belongs to another job, or to another way of splitting it.
    #[error("{} does not match {}: it holds {found}, and that holds {expected}", folder.display(), first.display())]
    Mismatched {
        /// The folder.
        folder: PathBuf,
        /// Its job.
        found: Box<Job>,
        /// The first folder.
        first: PathBuf,
        /// The job of the first folder.
        expected: Box<Job>,
    },
    /// A folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The shards are unfinished or disagree about their inputs.
    #[error(transparent)]
    Join(Box<dyn std::error::Error + Send + Sync>),
}

/// Joins the shards in `folders` into `out`.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Results, MergeError> {
    let mut seen = HashSet::new();
    for folder in folders.iter().map(PathBuf::as_path).chain([out]) {
        if folder.canonicalize().is_ok_and(|real| !seen.insert(real)) {
            return Err(MergeError::RepeatedFolder(folder.to_owned()));
        }
    }
    let stores = folders.iter().map(|folder| Store::open_existing(folder));
    let (job, shards) = in_order(stores.collect::<Result<_, _>>()?)?;
    let whole = Job {
        shard: Shard::WHOLE,
        ..job
    };
    let target = Store::open(out, whole)?;
    let results = match target.job().kind {
        JobKind::Grade => grade::join(&shards, &target).map_err(Box::from),
        JobKind::Verify => verify::join(&shards, &target).map_err(Box::from),
        JobKind::Exhaust => counterexample::join(&shards, &target).map_err(Box::from),
    };
    results.map_err(MergeError::Join)
}

/// The shards from first to last, if each of one job's is there once.
fn in_order(stores: Vec<Store>) -> Result<(Job, Vec<Store>), MergeError> {
    let first = stores.first().ok_or(MergeError::NoShards)?;
    let (job, first) = (first.job().clone(), first.folder().to_owned());
    let mut by_number = BTreeMap::new();
    for store in stores {
        let (found, folder) = (store.job().clone(), store.folder().to_owned());
        if (found.kind, &found.problem, found.shard.count)
            != (job.kind, &job.problem, job.shard.count)
        {
            return Err(MergeError::Mismatched {
                folder,
                found: Box::new(found),
                first,
                expected: Box::new(job),
            });
        }
        if let Some(other) = by_number.insert(found.shard.number, store) {
            return Err(MergeError::Repeated {
                shard: found.shard,
                first: other.folder().to_owned(),
                second: folder,
            });
        }
    }
    let count = job.shard.count;
    let missing = (1..=count).filter(|number| !by_number.contains_key(number));
    let missing = listed(missing.map(|number| Shard { number, count }));
    if !missing.is_empty() {
        return Err(MergeError::Missing(missing));
    }
    Ok((job, by_number.into_values().collect()))
}
