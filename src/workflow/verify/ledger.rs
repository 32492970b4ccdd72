//! Keeps the pieces of a verification, to resume and to compare with the last run.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::summary::{SUMMARY, Summary};
use super::time_limit::{self, Runs};
use super::{Piece, Request, Verification, VerifyError, targets};
use crate::judge::Judge;
use crate::model::{Isolation, TestResult, Verdict, digest};
use crate::problem::Problem;
use crate::store::{Job, JobKind, Store};

/// Each piece, with the fingerprint of all that it rests on.
pub(super) const PIECES: &str = "pieces";
/// Each solution's grade when a run last finished.
pub(super) const GRADES: &str = "grades";
/// Each problem's derived time limit, with the fingerprint of the problem.
pub(super) const LIMITS: &str = "limits";

/// A solution whose verdict or score is not that of the last run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The problem.
    pub problem: String,
    /// The solution.
    pub solution: String,
    /// Its verdict and score in the last run.
    pub before: String,
    /// Its verdict and score now.
    pub after: String,
}

/// The pieces of one problem that one shard did.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Part {
    pub label: String,
    /// The names of all its solutions, whichever shard has them.
    pub solutions: Vec<String>,
    /// Empty if this shard did nothing for it.
    pub fingerprint: String,
    pub pieces: BTreeMap<usize, Piece>,
}

pub(super) struct Ledger {
    name: String,
    store: Option<Store>,
    reused: usize,
}

impl Part {
    pub(super) fn new(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..Self::default()
        }
    }

    fn key(&self, solution: &str) -> String {
        format!("{}\n{solution}", self.label)
    }
}

impl Ledger {
    pub(super) fn open(request: &Request) -> Result<Self, VerifyError> {
        let names: Vec<_> = request
            .problems
            .iter()
            .map(|spec| targets::name(spec))
            .collect();
        let name = match &names[..] {
            [only] => only.clone(),
            _ => "problems".to_owned(),
        };
        let job = Job {
            kind: JobKind::Verify,
            problem: name.clone(),
            shard: request.shard,
        };
        let store = request
            .out
            .as_ref()
            .map(|out| Store::open(out, job))
            .transpose()?;
        store
            .iter()
            .try_for_each(|store| store.remove(SUMMARY, ""))?;
        Ok(Self {
            name,
            store,
            reused: 0,
        })
    }

    /// A hash of everything in `problem` that a piece rests on; empty if nothing is kept.
    pub(super) fn fingerprint(&self, problem: &Problem, request: &Request) -> io::Result<String> {
        if self.store.is_none() {
            return Ok(String::new());
        }
        let mut parts = vec![
            env!("CARGO_PKG_VERSION").to_owned(),
            problem.checker_fingerprint()?,
            format!(
                "{:?}",
                (
                    &problem.limits,
                    &problem.time_rule,
                    &problem.scoring,
                    &problem.notes
                )
            ),
            format!("{:?}", (request.all_tests, request.solutions.is_some())),
        ];
        let cases = problem.checker_cases.iter();
        for test in problem
            .tests
            .iter()
            .chain(cases.clone().map(|case| &case.test))
        {
            parts.push(format!(
                "{:?}",
                (
                    &test.name,
                    test.fingerprint()?,
                    &test.handling.validator_args
                )
            ));
        }
        for output in cases.filter_map(|case| case.output.as_ref()) {
            parts.push(output.hash()?.to_string());
        }
        for validator in &problem.input_validators {
            parts.push(format!(
                "{} {:?}",
                validator.source.hash()?,
                validator.protocol
            ));
        }
        Ok(digest(&parts))
    }

    /// Gives `problem` the time limit that the stored pieces were judged under, or derives one.
    pub(super) fn settle_time_limit(
        &self,
        judge: &Judge,
        problem: &mut Problem,
        part: &Part,
    ) -> Result<Runs, VerifyError> {
        let Some(store) = self
            .store
            .as_ref()
            .filter(|_| problem.time_rule.derives_limit)
        else {
            return time_limit::settle(judge, problem);
        };
        if let Some((fingerprint, time_ms)) = store.get::<(String, u64)>(LIMITS, &part.label)?
            && fingerprint == part.fingerprint
        {
            problem.set_time_limit(time_ms);
        }
        let runs = time_limit::settle(judge, problem)?;
        store.put(
            LIMITS,
            &part.label,
            &(&part.fingerprint, problem.limits.time_ms),
        )?;
        Ok(runs)
    }

    /// The stored piece for `solution`, if neither it nor the problem has changed.
    pub(super) fn recall(
        &mut self,
        part: &Part,
        solution: &str,
        identity: &str,
    ) -> Result<Option<Piece>, VerifyError> {
        let Some(store) = self.store.as_ref().filter(|_| !part.fingerprint.is_empty()) else {
            return Ok(None);
        };
        let stored: Option<(String, String, Piece)> = store.get(PIECES, &part.key(solution))?;
        let piece = stored.and_then(|(problem, program, piece)| {
            // The host may be to blame for these, and may have been mended since.
            let is_settled = |check: &TestResult| check.verdict().has_score();
            let holds = problem == part.fingerprint && program == identity;
            (holds && piece.checks.iter().all(is_settled)).then_some(piece)
        });
        self.reused += usize::from(piece.is_some() && !solution.is_empty());
        Ok(piece)
    }

    pub(super) fn remember(
        &self,
        part: &Part,
        solution: &str,
        identity: &str,
        piece: &Piece,
    ) -> Result<(), VerifyError> {
        let record = (&part.fingerprint, identity, piece);
        Ok(self
            .store
            .iter()
            .try_for_each(|store| store.put(PIECES, &part.key(solution), &record))?)
    }

    /// Ends the run. Grades are stored last, so that a killed run loses no change.
    pub(super) fn close(
        self,
        mut parts: Vec<Part>,
        isolation: Isolation,
    ) -> Result<Verification, VerifyError> {
        let (mut changes, mut grades) = (Vec::new(), Vec::new());
        for part in &mut parts {
            let key = part.key("");
            for Piece { checks, grade } in part.pieces.values_mut() {
                let (Some(store), Some(after), [check]) = (&self.store, grade, &mut checks[..])
                else {
                    continue;
                };
                let key = format!("{key}{}", check.name);
                let before: Option<String> = store.get(GRADES, &key)?;
                if let Some(before) = before.clone().filter(|before| has_changed(before, after)) {
                    check.ruling.message += &format!("\nChanged from {before} to {after}.");
                    changes.push(Change {
                        problem: part.label.clone(),
                        solution: check.name.to_string(),
                        before,
                        after: after.clone(),
                    });
                }
                grades.extend((before.as_ref() != Some(after)).then(|| (key, after.clone())));
            }
        }
        let summary = Summary { isolation, parts };
        let results = summary.results(&self.name);
        if let Some(store) = &self.store {
            summary.publish(store, &results)?;
            grades
                .iter()
                .try_for_each(|(key, grade)| store.put(GRADES, key, grade))?;
        }
        Ok(Verification {
            results,
            changes,
            reused: self.reused,
        })
    }
}

/// Whether two grades differ in verdict or, if accepted, in score. Any new test moves the score of
/// every wrong solution, which is no news.
fn has_changed(before: &str, after: &str) -> bool {
    let verdicts = [before, after].map(|grade| grade.split(' ').next());
    verdicts[0] != verdicts[1] || verdicts[0] == Some(Verdict::Accepted.code()) && before != after
}
