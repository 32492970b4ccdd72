//! The database of an output folder: opening it, and its records and file contents.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::StoreError;
use super::job::Job;
use super::json::Json;
use super::migration;
use crate::judge::lock;

const FORMAT: u32 = 2;
/// Not hidden, since CI systems leave hidden files out of their artifacts.
pub(super) const STORE_FOLDER: &str = "store";
const DATABASE: &str = "pourjudge.sqlite";
/// Long enough for a run that was just killed to let go.
const LOCK_WAIT: Duration = Duration::from_secs(1);

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS job (value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS contents (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS records (shelf TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (shelf, key));
    CREATE TABLE tests (subject TEXT, test TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (subject, test));
    CREATE TABLE results (
        revision INTEGER PRIMARY KEY AUTOINCREMENT,
        subject TEXT UNIQUE, stamp TEXT, value TEXT NOT NULL
    )";

/// An output folder, locked for as long as this value lives.
#[derive(Debug)]
pub struct Store {
    /// Empty if the store is only in memory.
    folder: PathBuf,
    job: Job,
    connection: Mutex<Connection>,
}

impl Store {
    /// Opens the store of `job` in `folder`, making both if they are new. Without a folder, the
    /// store is in memory and writes no files.
    pub fn open(folder: Option<&Path>, job: Job) -> Result<Self, StoreError> {
        if let Some(folder) = folder {
            fs::create_dir_all(folder.join(STORE_FOLDER)).map_err(StoreError::io(folder))?;
        }
        Self::connect(folder.unwrap_or("".as_ref()), Some(job))
    }

    /// Opens the store that an earlier run left in `folder`, whatever its job.
    pub fn open_existing(folder: &Path) -> Result<Self, StoreError> {
        if !Self::exists_in(folder) {
            return Err(StoreError::Absent(folder.to_owned()));
        }
        Self::connect(folder, None)
    }

    /// Whether `folder` is the output folder of some job.
    pub fn exists_in(folder: &Path) -> bool {
        database_path(folder).is_file()
    }

    /// Takes the lock, and sets an empty database up or upgrades an old one, in one transaction.
    fn connect(folder: &Path, wanted: Option<Job>) -> Result<Self, StoreError> {
        let failed = |error| database_error(folder, error);
        let (connection, format, found) = lock_database(folder).map_err(failed)?;
        let folder = folder.to_owned();
        let job = match (found, wanted) {
            _ if format > FORMAT => {
                return Err(StoreError::Version {
                    folder,
                    found: format,
                });
            }
            (Some(found), Some(wanted)) if found != wanted => {
                let (found, wanted) = (Box::new(found), Box::new(wanted));
                return Err(StoreError::OtherJob {
                    folder,
                    found,
                    wanted,
                });
            }
            (Some(job), _) | (None, Some(job)) => job,
            (None, None) => return Err(StoreError::Absent(folder)),
        };
        upgrade(&connection, format, &job).map_err(failed)?;
        let connection = Mutex::new(connection);
        Ok(Self {
            folder,
            job,
            connection,
        })
    }

    /// The output folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_in_memory(&self) -> bool {
        self.folder.is_empty()
    }

    /// The job that the folder belongs to.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Stores a record, in place of any of the same kind and name.
    pub fn put(&self, kind: &str, name: &str, value: &impl Serialize) -> Result<(), StoreError> {
        let sql = "INSERT OR REPLACE INTO records VALUES (?, ?, ?)";
        self.execute(sql, (kind, name, Json(value)))
    }

    pub fn get<T: DeserializeOwned>(
        &self,
        kind: &str,
        name: &str,
    ) -> Result<Option<T>, StoreError> {
        self.value(
            "SELECT value FROM records WHERE shelf = ? AND key = ?",
            (kind, name),
        )
    }

    pub fn remove(&self, kind: &str, name: &str) -> Result<(), StoreError> {
        self.execute(
            "DELETE FROM records WHERE shelf = ? AND key = ?",
            (kind, name),
        )
    }

    /// The names of the records of one kind, sorted.
    pub fn names(&self, kind: &str) -> Result<Vec<String>, StoreError> {
        self.with_connection(|connection| {
            connection
                .prepare_cached("SELECT key FROM records WHERE shelf = ? ORDER BY key")?
                .query_map([kind], |row| row.get(0))?
                .collect()
        })
    }

    /// Stores the content of a file under its hash, which is returned. It mends a damaged copy.
    pub fn put_content(&self, content: &[u8]) -> Result<String, StoreError> {
        let hash = blake3::hash(content).to_string();
        let sql = "INSERT INTO contents VALUES (?1, ?2)
                   ON CONFLICT (hash) DO UPDATE SET bytes = ?2 WHERE bytes IS NOT ?2";
        self.execute(sql, (&hash, content))?;
        Ok(hash)
    }

    /// The content that was stored under `hash`.
    pub fn content(&self, hash: &str) -> Result<Vec<u8>, StoreError> {
        let bytes: Option<Vec<u8>> = self.with_connection(|connection| {
            connection
                .prepare_cached("SELECT CAST(bytes AS BLOB) FROM contents WHERE hash = ?")?
                .query_row([hash], |row| row.get(0))
                .optional()
        })?;
        (bytes.filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash))
            .ok_or_else(|| StoreError::Damaged(self.folder.clone()))
    }

    pub(super) fn execute(&self, sql: &str, values: impl Params) -> Result<(), StoreError> {
        self.with_connection(|connection| connection.prepare_cached(sql)?.execute(values).map(drop))
    }

    /// The JSON that a query for one value finds.
    pub(super) fn value<T: DeserializeOwned>(
        &self,
        sql: &str,
        values: impl Params,
    ) -> Result<Option<T>, StoreError> {
        self.with_connection(|connection| {
            let mut query = connection.prepare_cached(sql)?;
            query
                .query_row(values, |row| row.get(0).map(|Json(value)| value))
                .optional()
        })
    }

    pub(super) fn with_connection<T>(
        &self,
        action: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        action(&lock(&self.connection)).map_err(|error| database_error(&self.folder, error))
    }
}

fn database_path(folder: &Path) -> PathBuf {
    folder.join(STORE_FOLDER).join(DATABASE)
}

fn database_error(folder: &Path, error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => StoreError::Busy(folder.to_owned()),
        _ => StoreError::io(&database_path(folder))(io::Error::other(error)),
    }
}

/// Opens and locks a database, and begins a transaction. Returns its format, and its job if it has one.
fn lock_database(folder: &Path) -> rusqlite::Result<(Connection, u32, Option<Job>)> {
    let connection = match folder.is_empty() {
        true => Connection::open_in_memory(),
        false => Connection::open(database_path(folder)),
    }?;
    connection.busy_timeout(LOCK_WAIT)?;
    // An exclusive log needs no shared memory, so it also works on a cluster's network disk.
    connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
         PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE",
    )?;
    let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let read_job = || connection.query_one("SELECT value FROM job", [], |row| row.get(0));
    let job = (1..=FORMAT).contains(&format).then(read_job).transpose()?;
    Ok((connection, format, job.map(|Json(job)| job)))
}

/// Brings a database of `format`, which is 0 if it is empty, up to date, and commits.
fn upgrade(connection: &Connection, format: u32, job: &Job) -> rusqlite::Result<()> {
    if format < FORMAT {
        connection.execute_batch(TABLES)?;
        match format {
            0 => drop(connection.execute("INSERT INTO job VALUES (?)", [Json(job)])?),
            _ => migration::from_format_1(connection)?,
        }
        connection.pragma_update(None, "user_version", FORMAT)?;
    }
    connection.execute_batch("COMMIT")
}
