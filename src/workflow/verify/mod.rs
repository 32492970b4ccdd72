//! Checks problems: their tests, their checkers, and that each solution gets the verdict it should.
//!
//! The results have one submission for each problem. Its tests are the checks, and a check is
//! `AC` when all is as the problem claims.

mod answers;
mod expect;
mod ledger;
mod solutions;
mod soundness;
mod summary;
mod targets;
mod time_limit;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::answers::write_missing_answers;
pub use self::ledger::Change;
use self::ledger::{Ledger, Part};
use self::solutions::Trial;
pub(crate) use self::summary::join;
use self::targets::Target;
pub use self::time_limit::settle_time_limit;
use crate::judge::{Judge, Session};
use crate::model::{Cause, Results, Ruling, Shard, TestResult, Usage, Verdict};
use crate::problem::{self, Example, Problem, ProblemError};
use crate::store::StoreError;

/// How many solutions for each worker are judged between two saves.
const BATCH: usize = 8;

/// What to verify, and where to keep the results.
#[derive(Clone, Debug)]
pub struct Request {
    /// Problems, or folders of them. With none, the problems at hand.
    pub problems: Vec<String>,
    /// A folder of solutions to judge in place of the problems' own examples.
    pub solutions: Option<PathBuf>,
    /// The folder that keeps the results, to resume from and to compare with.
    pub out: Option<PathBuf>,
    /// The part of the work to do.
    pub shard: Shard,
    /// Whether to run tests that can no longer change a verdict.
    pub all_tests: bool,
    /// Whether to let the accepted solution write the answers that are missing.
    pub write_answers: bool,
}

/// What `verify` found.
#[derive(Clone, Debug)]
pub struct Verification {
    /// The checks of each problem.
    pub results: Results,
    /// The solutions whose verdict or score is not that of the last run.
    pub changes: Vec<Change>,
    /// How many solutions were not judged again, since their stored results still hold.
    pub reused: usize,
}

/// Why problems could not be verified. A fault in a problem is a finding, not an error.
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    /// The problems or solutions could not be found.
    #[error(transparent)]
    Problem(#[from] ProblemError),
    /// The output folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The archive has no solution of any of the problems.
    #[error("{} has no solutions of these problems; they go in a folder named after each", .0.display())]
    NoSolutions(PathBuf),
    /// A package states no time limit, and its solutions give none.
    #[error("{problem} states no time limit and none can be derived: {reason}; give --time-limit")]
    NoTimeLimit {
        /// The problem.
        problem: String,
        /// Why not.
        reason: String,
    },
    /// The missing answers could not be produced.
    #[error("cannot write the missing answers: {0}")]
    Answers(String),
    /// A shard has not run to its end.
    #[error("shard {shard} in {} is not finished; run it again", folder.display())]
    Unfinished {
        /// The shard.
        shard: Shard,
        /// Its folder.
        folder: PathBuf,
    },
    /// Two shards did not verify the same things.
    #[error("shard {shard} differs from the shards before it in {what}")]
    Mismatch {
        /// The later shard.
        shard: Shard,
        /// What differs.
        what: String,
    },
}

/// The outcome of one piece of work: a problem's own checks, or one solution.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Piece {
    checks: Vec<TestResult>,
    /// A solution's verdict and score, as reports show them.
    grade: Option<String>,
}

/// Verifies the problems of `request`. `adjust` may change each one's limits, and `on_step` hears
/// the name of each problem or solution as work on it starts.
pub fn verify(
    judge: &Judge,
    request: &Request,
    adjust: impl Fn(&mut Problem),
    on_step: impl Fn(&str),
) -> Result<Verification, VerifyError> {
    let targets = targets::list(request)?;
    let mut verifier = Verifier {
        judge,
        request,
        ledger: Ledger::open(request)?,
        pieces_seen: 0,
        on_step: &on_step,
    };
    let (mut parts, mut all_load) = (Vec::new(), true);
    for target in &targets {
        on_step(&target.label);
        let mut part = Part::new(&target.label);
        match verifier.load(target, targets.len() == 1, &adjust) {
            Ok((problem, solutions)) => verifier.verify(problem, &solutions, &mut part)?,
            Err(error) => {
                all_load = false;
                if verifier.deal(1, false) == [0] {
                    let checks = vec![fault("package", &error)];
                    part.pieces.insert(
                        0,
                        Piece {
                            checks,
                            grade: None,
                        },
                    );
                }
            }
        }
        parts.push(part);
    }
    let found_none = all_load && parts.iter().all(|part| part.solutions.is_empty());
    if let Some(folder) = request.solutions.clone().filter(|_| found_none) {
        return Err(VerifyError::NoSolutions(folder));
    }
    verifier.ledger.close(parts, judge.isolation())
}

struct Verifier<'a> {
    judge: &'a Judge,
    request: &'a Request,
    ledger: Ledger,
    pieces_seen: u64,
    on_step: &'a dyn Fn(&str),
}

impl Verifier<'_> {
    /// A problem, and the solutions to judge on it.
    fn load(
        &self,
        target: &Target,
        is_alone: bool,
        adjust: impl Fn(&mut Problem),
    ) -> Result<(Problem, Vec<Example>), VerifyError> {
        let mut problem = problem::open(&target.spec)?;
        adjust(&mut problem);
        if self.request.write_answers {
            write_missing_answers(self.judge, &mut problem)?;
        }
        let solutions = match &self.request.solutions {
            Some(folder) => problem::archived_solutions(folder, &problem.name, is_alone)?,
            None => problem.examples.clone(),
        };
        Ok((problem, solutions))
    }

    /// Which of the next `count` pieces are this shard's. Pieces kept `together` go to one shard.
    fn deal(&mut self, count: usize, together: bool) -> Vec<usize> {
        let first = self.pieces_seen;
        self.pieces_seen += if together { 1 } else { count as u64 };
        let place = |piece: usize| first + if together { 0 } else { piece as u64 };
        (0..count)
            .filter(|&piece| self.request.shard.holds(place(piece)))
            .collect()
    }

    /// Piece 0 is the problem's own checks, and the solutions follow.
    fn verify(
        &mut self,
        mut problem: Problem,
        solutions: &[Example],
        part: &mut Part,
    ) -> Result<(), VerifyError> {
        part.solutions = solutions.iter().map(|it| it.source.name.clone()).collect();
        // Machines would each derive a limit of their own, so one of them takes the whole problem.
        let is_derived = problem.time_rule.derives_limit;
        let mine = self.deal(1 + solutions.len(), is_derived);
        if mine.is_empty() {
            return Ok(());
        }
        part.fingerprint = self
            .ledger
            .fingerprint(&problem, self.request)
            .unwrap_or_default();
        let faults: Vec<_> = problem
            .test_faults()
            .map(|fault| fault.to_string())
            .collect();
        if !faults.is_empty() {
            problem.drop_faulty_tests();
        }
        let timed = self
            .ledger
            .settle_time_limit(self.judge, &mut problem, part);
        let session = self.judge.open(&problem);
        if mine[0] == 0 {
            let mut piece = self.own_checks(&session, &faults, part)?;
            piece.checks.push(match &timed {
                Ok(_) if problem.tests.is_empty() => check(
                    "time limit",
                    Ruling::remark(Verdict::Skipped, "no test can be run"),
                ),
                Ok(_) => time_limit::check(&problem, is_derived),
                Err(error) => fault("time limit", error),
            });
            part.pieces.insert(0, piece);
        }
        let (Ok(timed), [_, ..]) = (timed, &problem.tests[..]) else {
            return Ok(());
        };
        let trial = Trial {
            judge: self.judge,
            session: &session,
            all_tests: self.request.all_tests,
            is_archive: self.request.solutions.is_some(),
            is_derived,
            timed,
        };
        let numbered = |number: usize| Some((number, &solutions[number.checked_sub(1)?]));
        // With tests left out, a wrong solution may pass; a right one must still.
        let is_telling =
            |(_, example): &(usize, &Example)| faults.is_empty() || example.is_accepted();
        self.judge_solutions(
            &trial,
            mine.into_iter().filter_map(numbered).filter(is_telling),
            part,
        )
    }

    fn own_checks(
        &mut self,
        session: &Session<'_>,
        faults: &[String],
        part: &Part,
    ) -> Result<Piece, VerifyError> {
        let stored = self.ledger.recall(part, "", "")?;
        let mut piece =
            stored.unwrap_or_else(|| soundness::check_problem(self.judge, session, faults));
        self.ledger.remember(part, "", "", &piece)?;
        if self.request.solutions.is_none() {
            piece.checks.extend(soundness::lack_of_proof(session));
        }
        Ok(piece)
    }

    /// Adds to `part` the piece of each solution, under its number.
    fn judge_solutions<'e>(
        &mut self,
        trial: &Trial<'_>,
        solutions: impl Iterator<Item = (usize, &'e Example)>,
        part: &mut Part,
    ) -> Result<(), VerifyError> {
        let mut pending = Vec::new();
        for (number, example) in solutions {
            let identity = solutions::identity(trial.session, example);
            match self.ledger.recall(part, &example.source.name, &identity)? {
                Some(piece) => drop(part.pieces.insert(number, piece)),
                None => pending.push((number, example, identity)),
            }
        }
        for batch in pending.chunks(BATCH * self.judge.jobs()) {
            (self.on_step)(&format!("{}: {}", part.label, batch[0].1.source.name));
            let examples: Vec<_> = batch.iter().map(|(_, example, _)| *example).collect();
            for ((number, example, identity), piece) in batch.iter().zip(trial.judge(&examples)) {
                self.ledger
                    .remember(part, &example.source.name, identity, &piece)?;
                part.pieces.insert(*number, piece);
            }
        }
        Ok(())
    }
}

/// The check that `error` fails.
fn fault(name: &str, error: &VerifyError) -> TestResult {
    check(name, Ruling::failed(Cause::Problem, error.to_string()))
}

/// A check, hidden since its message may quote any test.
fn check(name: &str, ruling: Ruling) -> TestResult {
    TestResult {
        name: name.into(),
        ruling,
        usage: Usage::default(),
        hidden: true,
    }
}
