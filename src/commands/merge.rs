//! Joins the output folders of `--shard K/N` runs into what one machine would have written.

use std::path::{Path, PathBuf};

use super::error::CommandError;
use super::{exhaust, grade, verify};
use crate::report::Report;
use crate::store::{JobKind, Shards, Store};

/// Joins the shards in `folders` into `out`.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Report, CommandError> {
    let shards = Shards::open(folders, out)?;
    let target = Store::open(Some(out), shards.whole_job())?;
    Ok(match target.job().kind {
        JobKind::Grade => Report::Class(grade::merge(&shards, &target)?),
        JobKind::Verify => Report::Verification(verify::merge(&shards, &target)?),
        JobKind::Exhaust => Report::Programs(exhaust::merge(&shards, &target)?.into()),
    })
}
