//! What a job has done so far, kept in its output folder so that the job can resume.
//!
//! The store is one SQLite database of JSON values. Each is committed as it is put, so a run that
//! is killed loses nothing that it had finished. The database's lock, which dies with its process,
//! keeps a second run out of the folder.

mod files;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, fs, io};

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::Shard;

const FORMAT_VERSION: u32 = 1;
/// Not hidden, since CI systems leave hidden files out of their artifacts.
const STORE_FOLDER: &str = "store";
const DATABASE: &str = "pourjudge.sqlite";
/// Long enough for a run that was just killed to let go.
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// The commands that keep a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// `grade`.
    Grade,
    /// `verify`.
    Verify,
    /// `exhaust`.
    Exhaust,
}

/// What an output folder is for. Only the same job may use it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The command.
    pub kind: JobKind,
    /// The name of the problem or assignment.
    pub problem: String,
    /// Which part of the work it holds.
    pub shard: Shard,
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = match self.kind {
            JobKind::Grade => "grade",
            JobKind::Verify => "verify",
            JobKind::Exhaust => "exhaust",
        };
        write!(formatter, "`{command} {}`", self.problem)?;
        if self.shard != Shard::WHOLE {
            write!(formatter, ", shard {}", self.shard)?;
        }
        Ok(())
    }
}

/// Why an output folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Another run holds the lock.
    #[error("another run of pourjudge is using {}", .0.display())]
    Busy(PathBuf),
    /// The folder holds no store.
    #[error("{} is not the --out folder of a pourjudge run", .0.display())]
    Absent(PathBuf),
    /// The folder belongs to another job.
    #[error("{} holds the results of {found}, not of {wanted}; choose another --out", folder.display())]
    OtherJob {
        /// The folder.
        folder: PathBuf,
        /// The job that it belongs to.
        found: Box<Job>,
        /// The job that asked for it.
        wanted: Box<Job>,
    },
    /// Another version of pourjudge wrote the store.
    #[error("the store in {} has format {found}, and this pourjudge reads format {FORMAT_VERSION}", folder.display())]
    Version {
        /// The folder.
        folder: PathBuf,
        /// The store's format.
        found: u32,
    },
    /// A file is in the way, and was left as it is.
    #[error("{} was edited, or pourjudge did not write it, so it was left as it is; move it away and run again", .0.display())]
    NotOurs(PathBuf),
    /// A stored file no longer has the bytes that were put in.
    #[error("a program in the store of {} is damaged; grade a download that has it", .0.display())]
    Damaged(PathBuf),
    /// A file or the database could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

impl StoreError {
    fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    fn database(folder: &Path, error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy(folder.to_owned()),
            _ => Self::io(&database_path(folder))(io::Error::other(error)),
        }
    }
}

/// An output folder, locked for as long as this value lives.
///
/// Values are filed by a table and a key, both of which are any text that the caller chooses.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    job: Job,
    connection: Mutex<Connection>,
}

impl Store {
    /// Opens the store of `job` in `folder`, making both if they are new.
    pub fn open(folder: &Path, job: Job) -> Result<Self, StoreError> {
        fs::create_dir_all(folder.join(STORE_FOLDER)).map_err(StoreError::io(folder))?;
        let store = Self::connect(folder, Some(&job))?;
        if store.job != job {
            return Err(StoreError::OtherJob {
                folder: store.folder,
                found: Box::new(store.job),
                wanted: Box::new(job),
            });
        }
        Ok(store)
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

    fn connect(folder: &Path, new_job: Option<&Job>) -> Result<Self, StoreError> {
        let failed = |error| StoreError::database(folder, error);
        let (connection, version) = lock(folder, new_job).map_err(failed)?;
        let folder = folder.to_owned();
        match version {
            FORMAT_VERSION => {}
            0 => return Err(StoreError::Absent(folder)),
            found => return Err(StoreError::Version { folder, found }),
        }
        let job = connection
            .query_row("SELECT value FROM job", [], |row| decode(row.get(0)?))
            .map_err(failed)?;
        Ok(Self {
            folder,
            job,
            connection: Mutex::new(connection),
        })
    }

    /// The output folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The job that the folder belongs to.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Stores a value, in place of any under the same key.
    pub fn put(&self, table: &str, key: &str, value: &impl Serialize) -> Result<(), StoreError> {
        self.with_connection(|connection| {
            connection
                .prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?)")?
                .execute((table, key, encode(value)?))
                .map(drop)
        })
    }

    /// The value under a key.
    pub fn get<T: DeserializeOwned>(
        &self,
        table: &str,
        key: &str,
    ) -> Result<Option<T>, StoreError> {
        let text = self.with_connection(|connection| {
            connection
                .prepare_cached("SELECT value FROM records WHERE shelf = ? AND key = ?")?
                .query_row((table, key), |row| row.get(0))
                .optional()
        })?;
        let value = text.map(decode).transpose();
        value.map_err(|error| StoreError::database(&self.folder, error))
    }

    /// Stores the content of a file under its hash, which is returned. It mends a damaged copy.
    pub fn put_content(&self, content: &[u8]) -> Result<String, StoreError> {
        let hash = blake3::hash(content).to_string();
        self.with_connection(|connection| {
            connection
                .prepare_cached(
                    "INSERT INTO contents VALUES (?1, ?2)
                     ON CONFLICT (hash) DO UPDATE SET bytes = ?2 WHERE bytes IS NOT ?2",
                )?
                .execute((&hash, content))
        })?;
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

    /// The keys of a table, sorted.
    pub fn keys(&self, table: &str) -> Result<Vec<String>, StoreError> {
        self.with_connection(|connection| {
            connection
                .prepare_cached("SELECT key FROM records WHERE shelf = ? ORDER BY key")?
                .query_map([table], |row| row.get(0))?
                .collect()
        })
    }

    /// Forgets the value under a key.
    pub fn remove(&self, table: &str, key: &str) -> Result<(), StoreError> {
        self.with_connection(|connection| {
            connection
                .prepare_cached("DELETE FROM records WHERE shelf = ? AND key = ?")?
                .execute((table, key))
                .map(drop)
        })
    }

    fn with_connection<T>(
        &self,
        action: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let connection = self.connection.lock();
        action(&connection.unwrap_or_else(PoisonError::into_inner))
            .map_err(|error| StoreError::database(&self.folder, error))
    }
}

fn database_path(folder: &Path) -> PathBuf {
    folder.join(STORE_FOLDER).join(DATABASE)
}

/// Takes the lock, sets an empty database up for `new_job`, and returns the format version.
fn lock(folder: &Path, new_job: Option<&Job>) -> rusqlite::Result<(Connection, u32)> {
    let connection = Connection::open(database_path(folder))?;
    connection.busy_timeout(LOCK_WAIT)?;
    // An exclusive log needs no shared memory, so it also works on a cluster's network disk.
    connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
         PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE",
    )?;
    let mut version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if let (0, Some(job)) = (version, new_job) {
        connection.execute_batch(
            "CREATE TABLE job (value TEXT NOT NULL);
             CREATE TABLE contents (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
             CREATE TABLE records (shelf TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (shelf, key))",
        )?;
        connection.execute("INSERT INTO job VALUES (?)", [encode(job)?])?;
        version = FORMAT_VERSION;
        connection.pragma_update(None, "user_version", version)?;
    }
    connection.execute_batch("COMMIT")?;
    Ok((connection, version))
}

fn encode(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn decode<T: DeserializeOwned>(text: String) -> rusqlite::Result<T> {
    serde_json::from_str(&text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}
