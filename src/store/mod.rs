//! What a job has done so far, kept in its output folder so that the job can resume.
//!
//! `grade`, `verify` and `exhaust` all keep their work here, in one SQLite database:
//!
//! | table | a row for each | found by |
//! |---|---|---|
//! | `tests` | test that a program was run on | its subject, the test's fingerprint and the key |
//! | `results` | subject of a report: a student's program, a solution, a search | its name |
//! | `contents` | file of a student's | its hash |
//! | `records` | other fact, such as the class, the manifest or the last grades | a kind and a name |
//!
//! Each write is committed at once, so a run that is killed loses nothing that it had finished.
//! The database's lock, which dies with its process, keeps a second run out of the folder.

mod cache;
mod changes;
mod database;
mod error;
mod files;
mod job;
mod json;
mod key;
mod migration;
mod results;
mod shards;
#[cfg(test)]
mod tests;

pub(crate) use cache::{ResultCache, require_unchanged};
pub use database::Store;
pub use error::StoreError;
pub use job::{Job, JobKind};
pub(crate) use key::{Basis, Conditions, ProgramKey};
pub(crate) use shards::{Manifest, Shards, TIME_LIMITS};
