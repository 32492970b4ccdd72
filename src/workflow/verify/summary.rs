//! The results of a whole verification, from the pieces of one run or of several shards.

use serde::{Deserialize, Serialize};

use super::VerifyError;
use super::ledger::{GRADES, LIMITS, PIECES, Part};
use crate::model::{Isolation, Results, Ruling, SubmissionResult, Verdict};
use crate::report;
use crate::store::Store;

/// The one record that marks a run as finished.
pub(super) const SUMMARY: &str = "summary";

#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub isolation: Isolation,
    pub parts: Vec<Part>,
}

/// Joins finished `shards`, given in order, into what one machine would have left in `target`.
pub(crate) fn join(shards: &[Store], target: &Store) -> Result<Results, VerifyError> {
    let mut whole = Summary {
        isolation: Isolation::None,
        parts: Vec::new(),
    };
    for (index, store) in shards.iter().enumerate() {
        let (shard, folder) = (store.job().shard, store.folder().to_owned());
        let summary: Summary = store
            .get(SUMMARY, "")?
            .ok_or(VerifyError::Unfinished { shard, folder })?;
        match index {
            0 => whole = summary,
            _ => whole
                .absorb(summary)
                .map_err(|what| VerifyError::Mismatch { shard, what })?,
        }
    }
    for (store, table) in shards
        .iter()
        .flat_map(|store| [PIECES, GRADES, LIMITS].map(|table| (store, table)))
    {
        for key in store.keys(table)? {
            target.put(table, &key, &store.get::<serde_json::Value>(table, &key)?)?;
        }
    }
    let results = whole.results(&target.job().problem);
    whole.publish(target, &results)?;
    Ok(results)
}

impl Summary {
    /// Adds the pieces of another shard, or says in what it differs.
    fn absorb(&mut self, other: Self) -> Result<(), String> {
        if !(self.parts.iter().map(|it| &it.label)).eq(other.parts.iter().map(|it| &it.label)) {
            return Err("its list of problems".into());
        }
        if other.isolation == Isolation::None {
            self.isolation = Isolation::None;
        }
        for (ours, theirs) in self.parts.iter_mut().zip(other.parts) {
            if ours.solutions != theirs.solutions {
                return Err(format!("the solutions of {}", ours.label));
            }
            if ours.fingerprint.is_empty() {
                ours.fingerprint = theirs.fingerprint;
            } else if !theirs.fingerprint.is_empty() && theirs.fingerprint != ours.fingerprint {
                return Err(format!("the tests, limits or checker of {}", ours.label));
            }
            ours.pieces.extend(theirs.pieces);
        }
        Ok(())
    }

    pub(super) fn results(&self, name: &str) -> Results {
        let submission = |part: &Part| {
            let checks: Vec<_> = part
                .pieces
                .values()
                .flat_map(|piece| piece.checks.clone())
                .collect();
            let broken = checks
                .iter()
                .find(|check| check.verdict() == Verdict::JudgeError);
            let deciding = broken.or(checks
                .iter()
                .find(|it| !matches!(it.verdict(), Verdict::Accepted | Verdict::Skipped)));
            let ruling = deciding.map_or(Ruling::plain(Verdict::Accepted), |check| {
                check.ruling.clone()
            });
            SubmissionResult {
                deciding_test: deciding.map(|check| check.name.clone()),
                tests: checks,
                ..SubmissionResult::untested(&part.label, ruling, 0.0)
            }
        };
        Results {
            isolation: Some(self.isolation),
            submissions: self
                .parts
                .iter()
                .filter(|part| !part.pieces.is_empty())
                .map(submission)
                .collect(),
            ..Results::new(name)
        }
    }

    pub(super) fn publish(&self, store: &Store, results: &Results) -> Result<(), VerifyError> {
        store.publish_with("results.json", |file| report::json(results, file))?;
        Ok(store.put(SUMMARY, "", self)?)
    }
}
