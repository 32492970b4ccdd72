//! Checks problems: their tests, their checkers, and that each solution gets the verdict it should.
//!
//! A problem's own checks, and each of its solutions, have a result of their own in the store.
//! Shards take them in turn, and the report is put together from them.

mod answers;
mod checks;
mod expect;
mod solutions;
mod targets;

use std::collections::HashMap;

pub use self::answers::write_missing_answers;
use self::solutions::{Solution, Verifier};
pub use self::targets::Request;
use self::targets::Target;
use super::error::CommandError;
use super::prepare::prepare;
use crate::judge::{Judge, Session};
use crate::model::{Check, CheckStatus, Verification, VerifiedProblem, digest};
use crate::problem::{self, Example, Problem};
use crate::report;
use crate::store::{
    Basis, Job, JobKind, Manifest, ProgramKey, ResultCache, Shards, Store, StoreError,
};

/// Verifies the problems of `request`, and counts the solutions whose stored results still held.
/// `adjust` may change each problem's limits, and `on_step` hears the name of each problem or
/// solution as work on it starts.
pub fn verify(
    judge: &Judge,
    request: &Request,
    adjust: impl Fn(&mut Problem),
    on_step: &(dyn Fn(&str) + Sync),
) -> Result<(Verification, usize), CommandError> {
    let targets = targets::list(request)?;
    let name = match &request.problems[..] {
        [only] => targets::name(only),
        _ => "problems".to_owned(),
    };
    let store = Store::open(
        request.out.as_deref(),
        Job::new(JobKind::Verify, &name, request.shard),
    )?;
    store.begin()?;
    let mut run = Run {
        judge,
        request,
        store: &store,
        on_step,
        manifest: Manifest::new(judge.isolation()),
        dealt: 0,
        wholes: 0,
        reused: 0,
    };
    let (mut outline, mut found_none) = (Vec::new(), true);
    for target in &targets {
        on_step(&target.label);
        let mut names = Vec::new();
        match run.load(target, targets.len() == 1, &adjust) {
            Ok((problem, solutions)) => {
                found_none &= solutions.is_empty();
                names.extend(solutions.iter().map(|it| it.source.name.clone()));
                run.verify(&target.label, problem, &solutions)?;
            }
            Err(error) => {
                found_none = false;
                if let Some(place) = run.deal(1, false).pop() {
                    run.keep_fault(&target.label, place, error)?;
                }
            }
        }
        outline.push((&target.label, names));
    }
    if let Some(folder) = request.solutions.clone().filter(|_| found_none) {
        return Err(CommandError::NoSolutions(folder));
    }
    run.manifest
        .inputs
        .insert(0, ("other problems or solutions".into(), digest(&outline)));
    Ok((publish(&store, run.manifest)?, run.reused))
}

pub(super) fn merge(shards: &Shards, target: &Store) -> Result<Verification, StoreError> {
    publish(target, shards.copy_into(target)?)
}

/// Puts the results that `manifest` lists together, and writes them with what has changed.
fn publish(store: &Store, mut manifest: Manifest) -> Result<Verification, StoreError> {
    let mut whole = Verification::new(&store.job().problem);
    whole.isolation = Some(manifest.isolation);
    let mut ids = Vec::new();
    for (_, subject) in &manifest.subjects {
        let fragment: VerifiedProblem = store.result(subject)?.unwrap_or_default();
        ids.extend(fragment.solutions.iter().map(|_| subject.as_str()));
        match whole
            .problems
            .last_mut()
            .filter(|last| last.name == fragment.name)
        {
            Some(problem) => {
                problem.checks.extend(fragment.checks);
                problem.solutions.extend(fragment.solutions);
            }
            None => whole.problems.push(fragment),
        }
    }
    let solutions = whole.problems.iter_mut().flat_map(|it| &mut it.solutions);
    let mut solutions: HashMap<_, _> = ids.into_iter().zip(solutions).collect();
    let grades = solutions
        .iter()
        .map(|(id, it)| (*id, "", it.result.grade()));
    let changes = store.changes(grades.filter(|(.., grade)| grade.score.is_some()))?;
    // After a merge, those that the shards found are there already.
    manifest.changes.extend_from_slice(&changes.list);
    for change in &manifest.changes {
        // Any new test moves the score of every wrong solution, which is no news.
        let verdict = change.after.verdict;
        let before = change
            .before
            .filter(|it| it.verdict != verdict || verdict.is_accepted());
        solutions
            .get_mut(&*change.id)
            .expect("it was listed")
            .changed_from = before;
    }
    store.publish("results.json", |file| report::json(&whole, file))?;
    store.finish(&manifest)?;
    changes.commit(store)?;
    Ok(whole)
}

struct Run<'a> {
    judge: &'a Judge,
    request: &'a Request,
    store: &'a Store,
    on_step: &'a (dyn Fn(&str) + Sync),
    manifest: Manifest,
    /// How many results were dealt out to the shards so far.
    dealt: usize,
    /// How many problems went whole to one shard.
    wholes: usize,
    reused: usize,
}

impl Run<'_> {
    /// A problem, and the solutions to judge on it.
    fn load(
        &self,
        target: &Target,
        is_alone: bool,
        adjust: impl Fn(&mut Problem),
    ) -> Result<(Problem, Vec<Example>), CommandError> {
        let mut problem = problem::open(&target.spec)?;
        adjust(&mut problem);
        self.judge.make_tests(&mut problem)?;
        if self.request.write_answers {
            write_missing_answers(self.judge, &mut problem)?;
        }
        let solutions = match &self.request.solutions {
            Some(folder) => {
                problem::archived_solutions(folder, &problem.name, is_alone, &problem::names())?
            }
            None => problem.examples.clone(),
        };
        Ok((problem, solutions))
    }

    /// The places of those of the next `count` results that are this shard's.
    fn deal(&mut self, count: usize, together: bool) -> Vec<usize> {
        let first = self.dealt;
        self.dealt += count;
        let turn = |place| if together { self.wholes } else { place };
        let mine =
            (first..self.dealt).filter(|&place| self.request.shard.holds(turn(place) as u64));
        let mine = mine.collect();
        self.wholes += usize::from(together);
        mine
    }

    /// The problem's own checks come first, and the solutions follow.
    fn verify(
        &mut self,
        label: &str,
        mut problem: Problem,
        examples: &[Example],
    ) -> Result<(), CommandError> {
        // Machines would each derive a limit of their own, so one of them takes the whole problem.
        let (first, is_derived) = (self.dealt, problem.time_rule.derives_limit);
        let mine = self.deal(1 + examples.len(), is_derived);
        if mine.is_empty() {
            return Ok(());
        }
        let faults = Vec::from_iter(problem.test_faults().map(|fault| fault.to_string()));
        if !faults.is_empty() {
            problem.drop_faulty_tests();
        }
        if is_derived {
            (self.on_step)(&format!("{label}: timing the solutions"));
        }
        let timings = prepare(self.judge, self.store, &mut problem, None);
        let session = Session::new(self.judge, &problem);
        let hashed = ResultCache::new(self.store, &session)
            .and_then(|cache| Ok((cache, checks::fingerprint(&problem)?)));
        let (cache, own) = match hashed {
            Ok(hashed) => hashed,
            Err(unreadable) => return Ok(self.keep_fault(label, first, unreadable)?),
        };
        let is_archive = self.request.solutions.is_some();
        let options = (&own, self.request.all_tests, is_archive);
        self.manifest.inputs.extend(cache.inputs(label, &options));
        if mine[0] == first {
            let proof = (!is_archive)
                .then(|| checks::lack_of_proof(&session))
                .flatten();
            let last = Vec::from_iter(proof.into_iter().chain([time_limit(
                &problem,
                is_derived,
                timings.as_ref().err(),
            )]));
            let basis = cache.basis(
                &subject(label, ""),
                &ProgramKey::default(),
                &(own, &faults, &last),
            );
            match self.store.is_current(&basis)? {
                true => drop(self.manifest.subjects.insert((first, subject(label, "")))),
                false => {
                    (self.on_step)(&format!("{label}: checking the tests"));
                    let checks = [checks::run(&session, &faults), last].concat();
                    cache.require_unchanged()?;
                    self.keep_checks(label, first, &basis, checks)?;
                }
            }
        }
        let (Ok(timings), [_, ..]) = (timings, &problem.tests[..]) else {
            return Ok(());
        };
        let (mut solutions, mut uses) = (Vec::<Solution<'_>>::new(), HashMap::new());
        for (place, example) in (first + 1..).zip(examples) {
            // `solutions/` and `reference/` may each hold a solution of one name.
            let namesakes = uses
                .entry(&example.source.name)
                .and_modify(|it| *it += 1)
                .or_insert(0);
            let subject = subject(label, &example.source.name) + &"\n".repeat(*namesakes);
            // With tests left out, a wrong solution may pass; a right one must still.
            if mine.binary_search(&place).is_ok() && (faults.is_empty() || example.is_accepted()) {
                self.manifest.subjects.insert((place, subject.clone()));
                solutions.push((subject, example));
            }
        }
        let verifier = Verifier {
            cache: &cache,
            label,
            all_tests: self.request.all_tests,
            is_archive,
            is_derived,
            timings,
        };
        self.reused += verifier.verify(&solutions, self.on_step)?;
        Ok(())
    }

    /// Reports a problem that cannot be loaded or read.
    fn keep_fault(
        &mut self,
        label: &str,
        place: usize,
        fault: impl ToString,
    ) -> Result<(), StoreError> {
        let checks = vec![checks::new("package", CheckStatus::Broken, fault)];
        self.keep_checks(label, place, &Basis::unknown(subject(label, "")), checks)
    }

    fn keep_checks(
        &mut self,
        label: &str,
        place: usize,
        basis: &Basis,
        checks: Vec<Check>,
    ) -> Result<(), StoreError> {
        // The host may be to blame for the others, and may be mended.
        let is_final = checks
            .iter()
            .all(|it| matches!(it.status, CheckStatus::Passed | CheckStatus::Failed));
        let fragment = VerifiedProblem {
            name: label.to_owned(),
            checks,
            solutions: Vec::new(),
        };
        self.manifest.subjects.insert((place, subject(label, "")));
        self.store.put_result(basis, is_final, &fragment)
    }
}

/// The name under which the result of a solution is stored; with no solution, the problem's checks.
fn subject(label: &str, solution: &str) -> String {
    format!("{label}\n{solution}")
}

/// The check that tells which time limit is in force.
fn time_limit(problem: &Problem, is_derived: bool, error: Option<&CommandError>) -> Check {
    let (time, headroom) = (
        report::time(problem.limits.time_ms as f64),
        problem.time_rule.headroom,
    );
    let (status, message) = match error {
        Some(error) => (CheckStatus::Broken, error.to_string()),
        None if problem.tests.is_empty() => (CheckStatus::Skipped, "no test can be run".into()),
        None if is_derived => (
            CheckStatus::Passed,
            format!("{time}, derived as {headroom} times the slowest solution"),
        ),
        None => (CheckStatus::Passed, time),
    };
    checks::new("time limit", status, message)
}
