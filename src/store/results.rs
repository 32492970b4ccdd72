//! The results of single tests, and the whole results that reports are made from.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Store;
use super::error::StoreError;
use super::json::Json;
use super::key::Basis;
use crate::model::TestResult;

impl Store {
    /// Stores results by the fingerprints of their tests. A skipped test or a judge error says
    /// nothing about the program, and is left out so that it is run next time.
    pub(super) fn put_tests<'a>(
        &self,
        basis: &Basis,
        tests: impl Iterator<Item = (&'a String, &'a TestResult)>,
    ) -> Result<(), StoreError> {
        self.with_connection(|connection| {
            let transaction = connection.unchecked_transaction()?;
            let mut insert =
                connection.prepare_cached("INSERT OR REPLACE INTO tests VALUES (?, ?, ?, ?)")?;
            for (test, result) in tests.filter(|(_, result)| result.verdict().has_score()) {
                insert.execute((&basis.subject, test, &basis.key, Json(result)))?;
            }
            transaction.commit()
        })
    }

    /// The results that still hold, by the fingerprints of their tests.
    pub(super) fn tests(&self, basis: &Basis) -> Result<HashMap<String, TestResult>, StoreError> {
        self.with_connection(|connection| {
            let mut query = connection
                .prepare_cached("SELECT test, value FROM tests WHERE subject = ? AND key = ?")?;
            let rows = query.query_map([&basis.subject, &basis.key], |row| {
                Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0))
            });
            rows?.collect()
        })
    }

    /// Forgets a program's tests, so that all are run again.
    pub(crate) fn forget_tests(&self, basis: &Basis) -> Result<(), StoreError> {
        self.execute("DELETE FROM tests WHERE subject = ?", [&basis.subject])
    }

    /// Stores a whole result. One that is not final, as after a judge error, is reported
    /// but never counts as current.
    pub(crate) fn put_result(
        &self,
        basis: &Basis,
        is_final: bool,
        result: &impl Serialize,
    ) -> Result<(), StoreError> {
        let sql = "INSERT OR REPLACE INTO results VALUES (NULL, ?, ?, ?)";
        let stamp = is_final.then_some(&basis.stamp);
        self.execute(sql, (&basis.subject, stamp, Json(result)))
    }

    /// Stores a result of `subject` that is as current as that of `origin`, which it was made from.
    pub(crate) fn derive_result(
        &self,
        origin: &str,
        subject: &str,
        result: &impl Serialize,
    ) -> Result<(), StoreError> {
        let sql = "INSERT OR REPLACE INTO results SELECT NULL, ?, stamp, ? FROM results WHERE subject = ?";
        self.execute(sql, (subject, Json(result), origin))
    }

    /// The last result of `subject`, current or not.
    pub(crate) fn result<T: DeserializeOwned>(
        &self,
        subject: &str,
    ) -> Result<Option<T>, StoreError> {
        self.value("SELECT value FROM results WHERE subject = ?", [subject])
    }

    /// Whether a stored result has this basis, and so still holds.
    pub(crate) fn is_current(&self, basis: &Basis) -> Result<bool, StoreError> {
        let sql = "SELECT 'true' FROM results WHERE subject = ? AND stamp = ?";
        Ok(self
            .value(sql, [&basis.subject, &basis.stamp])?
            .unwrap_or(false))
    }

    /// A number that grows whenever a result changes.
    pub(crate) fn revision(&self) -> Result<u64, StoreError> {
        let sql = "SELECT CAST(IFNULL(MAX(revision), 0) AS TEXT) FROM results";
        Ok(self.value(sql, [])?.unwrap_or(0))
    }
}
