//! Keeps the pieces of a verification, to resume, to compare with the last run and to join shards.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::time_limit::{self, Runs};
use super::{Piece, Request, Verification, VerifyError, targets};
use crate::judge::Judge;
use crate::model::{Isolation, Results, Ruling, SubmissionResult, TestResult, Verdict, digest};
use crate::problem::Problem;
use crate::report;
use crate::store::{Job, JobKind, Store};

/// Each piece, with the fingerprint of all that it rests on.
const PIECES: &str = "pieces";
/// Each solution's grade when a run last finished.
const GRADES: &str = "grades";
/// Each problem's derived time limit, with the fingerprint of the problem.
const LIMITS: &str = "limits";
/// The one record that marks a run as finished.
const SUMMARY: &str = "summary";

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

#[derive(Serialize, Deserialize)]
struct Summary {
    isolation: Isolation,
    parts: Vec<Part>,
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
                (&test.name, test.fingerprint()?, &test.validator_args)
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
                        solution: check.name.clone(),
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

    fn results(&self, name: &str) -> Results {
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

    fn publish(&self, store: &Store, results: &Results) -> Result<(), VerifyError> {
        store.publish_with("results.json", |file| report::json(results, file))?;
        Ok(store.put(SUMMARY, "", self)?)
    }
}
