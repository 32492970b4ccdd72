//! The manifest that a finished run leaves, and the one way to join the shards of a job.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use serde::{Deserialize, Serialize};

use super::database::Store;
use super::error::StoreError;
use super::job::Job;
use super::key::Input;
use crate::model::excerpt::listed;
use crate::model::{GradeChange, Isolation, Shard};

const MANIFEST: &str = "manifest";
/// The kind of the records that hold derived time limits, by what they were derived from.
pub const TIME_LIMITS: &str = "time limits";

/// What a run was given, and what it finished.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub version: String,
    pub isolation: Isolation,
    /// A shard has none for a problem that it did nothing for.
    pub inputs: Vec<Input>,
    /// The subjects of its results, each with its place among those of all shards.
    pub subjects: BTreeSet<(usize, String)>,
    /// The grades that it changed, where its reports list them.
    pub changes: Vec<GradeChange>,
}

impl Manifest {
    pub fn new(isolation: Isolation) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            isolation,
            inputs: Vec::new(),
            subjects: BTreeSet::new(),
            changes: Vec::new(),
        }
    }

    /// Its inputs, after those that every job has. Machines may confine programs in different ways.
    fn all_inputs(&self) -> impl Iterator<Item = (&str, &str)> {
        let sandbox = if self.isolation == Isolation::None {
            "off"
        } else {
            "on"
        };
        let common = [
            ("another version of pourjudge", &*self.version),
            ("another setting of --no-sandbox", sandbox),
        ];
        let own = self.inputs.iter().map(|(what, hash)| (&**what, &**hash));
        common.into_iter().chain(own)
    }
}

impl Store {
    /// Marks the job as unfinished, so that `merge` refuses it.
    pub(crate) fn begin(&self) -> Result<(), StoreError> {
        self.remove(MANIFEST, "")
    }

    /// Marks the job as finished.
    pub(crate) fn finish(&self, manifest: &Manifest) -> Result<(), StoreError> {
        self.put(MANIFEST, "", manifest)
    }
}

/// All shards of one job, from first to last. They are finished, and agree on their inputs.
pub struct Shards(pub Vec<(Store, Manifest)>);

impl Shards {
    /// Opens the shards in `folders`, which are to be joined in `out`.
    pub fn open(folders: &[PathBuf], out: &Path) -> Result<Self, StoreError> {
        let mut seen = HashSet::new();
        for folder in folders.iter().map(PathBuf::as_path).chain([out]) {
            if folder.canonicalize().is_ok_and(|real| !seen.insert(real)) {
                return Err(StoreError::RepeatedFolder(folder.to_owned()));
            }
        }
        let stores = folders.iter().map(|folder| Store::open_existing(folder));
        let mut stores: Vec<_> = stores.collect::<Result<_, _>>()?;
        stores.sort_by_key(|store| store.job().shard.number);
        require_each_once(&stores)?;
        let with_manifest = |store: Store| match store.get(MANIFEST, "")? {
            Some(manifest) => Ok((store, manifest)),
            None => Err(StoreError::Unfinished {
                shard: store.job().shard,
                folder: store.folder().to_owned(),
            }),
        };
        let shards: Vec<(Store, Manifest)> = stores
            .into_iter()
            .map(with_manifest)
            .collect::<Result<_, _>>()?;
        let mut first_seen = HashMap::new();
        for (store, manifest) in &shards {
            for (what, hash) in manifest.all_inputs() {
                let (other, expected) = *first_seen.entry(what).or_insert((store, hash));
                if hash != expected {
                    return Err(mismatch(store, other, what.to_owned()));
                }
            }
        }
        Ok(Self(shards))
    }

    pub fn first(&self) -> &Store {
        &self.0[0].0
    }

    /// The job that one machine would have done.
    pub fn whole_job(&self) -> Job {
        Job {
            shard: Shard::WHOLE,
            ..self.first().job().clone()
        }
    }

    /// Copies the results, with their tests and the programs, so that `target` can be judged into
    /// again. Returns the manifest of the whole job.
    pub fn copy_into(&self, target: &Store) -> Result<Manifest, StoreError> {
        let mut whole = self.0[0].1.clone();
        whole.changes.clear();
        target.begin()?;
        for (store, manifest) in &self.0 {
            let copy = |table, query, name: &str| copy_rows(store, target, table, query, name);
            for (_, subject) in &manifest.subjects {
                copy(
                    "results",
                    "SELECT NULL, subject, stamp, value FROM results WHERE subject = ?",
                    subject,
                )?;
                copy("tests", "SELECT * FROM tests WHERE subject = ?", subject)?;
            }
            copy(
                "records",
                "SELECT * FROM records WHERE shelf = ?",
                TIME_LIMITS,
            )?;
            whole.subjects.extend(manifest.subjects.iter().cloned());
            whole.changes.extend_from_slice(&manifest.changes);
        }
        // Every shard holds the files of the whole class.
        copy_rows(
            self.first(),
            target,
            "contents",
            "SELECT * FROM contents WHERE hash != ?",
            "",
        )?;
        Ok(whole)
    }
}

/// Copies the rows that `query` finds for `name` into the same table of another store.
fn copy_rows(
    from: &Store,
    to: &Store,
    table: &str,
    query: &str,
    name: &str,
) -> Result<(), StoreError> {
    from.with_connection(|source| {
        let mut query = source.prepare_cached(query)?;
        let columns = query.column_count();
        let insert = format!(
            "INSERT OR REPLACE INTO {table} VALUES ({})",
            vec!["?"; columns].join(", ")
        );
        let mut rows =
            query.query_map([name], |row| (0..columns).map(|at| row.get(at)).collect())?;
        Ok(to.with_connection(|target| {
            let transaction = target.unchecked_transaction()?;
            let mut insert = target.prepare_cached(&insert)?;
            rows.try_for_each(|row: rusqlite::Result<Vec<Value>>| {
                insert.execute(rusqlite::params_from_iter(row?)).map(drop)
            })?;
            transaction.commit()
        }))
    })?
}

/// Fails unless `stores`, which are in order, hold each shard of one job once.
fn require_each_once(stores: &[Store]) -> Result<(), StoreError> {
    for (one, next) in stores.iter().zip(stores.iter().skip(1)) {
        let (job, found) = (one.job(), next.job());
        if (found.kind, &found.problem, found.shard.count)
            != (job.kind, &job.problem, job.shard.count)
        {
            return Err(mismatch(next, one, format!("{found}, and that has {job}")));
        }
        if found.shard == job.shard {
            let folders = [one, next].map(|store| store.folder().to_owned());
            return Err(StoreError::RepeatedShard {
                shard: job.shard,
                folders,
            });
        }
    }
    let count = stores.first().map_or(1, |store| store.job().shard.count);
    let present: HashSet<_> = stores.iter().map(|store| store.job().shard).collect();
    let all = (1..=count).map(|number| Shard { number, count });
    match listed(all.filter(|shard| !present.contains(shard))) {
        missing if missing.is_empty() => Ok(()),
        missing => Err(StoreError::MissingShards(missing)),
    }
}

fn mismatch(store: &Store, other: &Store, what: String) -> StoreError {
    StoreError::Mismatched {
        shard: store.job().shard,
        folder: store.folder().to_owned(),
        other: other.folder().to_owned(),
        what,
    }
}
