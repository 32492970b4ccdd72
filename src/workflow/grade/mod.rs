//! Grades a class, from a course system's download to grades and feedback.
//!
//! A run files the students' programs in the store, decides who gets a grade for which of them,
//! judges those without a current result, and writes the reports from the store. It can be killed
//! at any point, since each step starts from what the store holds.

mod amendments;
mod assignment;
mod deadline;
mod entrants;
mod join;
mod judging;
mod marks;
mod parts;
mod publish;
mod records;
mod seats;
mod setup;

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::PathBuf;

pub use assignment::Assignment;
pub use deadline::{Due, InvalidDue};
pub(crate) use join::join;
use judging::{Bench, Programs};
use records::{CLASS, FINISHED, STATE, Seat};

use crate::archive::ArchiveError;
use crate::judge::Judge;
use crate::model::{Results, RunSummary, Shard, excerpt};
use crate::problem::ProblemError;
use crate::roster::{Directory, SheetError};
use crate::store::StoreError;

/// Whom to grade, and where the results go.
#[derive(Clone, Debug)]
pub struct Options {
    /// The folder or zip of students.
    pub class: PathBuf,
    /// The output folder.
    pub out: PathBuf,
    /// A plain list of students, a Canvas gradebook or a Moodle worksheet.
    pub roster: Option<PathBuf>,
    /// The title of the roster's column that takes the marks.
    pub column: Option<String>,
    /// The teacher's overrides. By default, those of the last run, or `overrides.csv` in `out`.
    pub overrides: Option<PathBuf>,
    /// If not empty, the students to judge again, by id or name. Nobody else is judged.
    pub only: Vec<String>,
    /// This run's share of the class.
    pub shard: Shard,
    /// The seed of the random tests, in place of the class's own.
    pub seed: Option<u64>,
    /// Whether to run the tests that can no longer change a grade.
    pub all_tests: bool,
    /// The language of all programs, where their files' names do not decide.
    pub language: Option<String>,
    /// The file or class that all programs start from.
    pub entry: Option<String>,
}

/// Is told how far a run has come.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins.
    fn begin(&self, stage: &str, steps: usize);
    /// A step of the stage is done.
    fn advance(&self);
}

/// Why a class could not be graded. What is wrong with one student's work is never one of these.
#[derive(Debug, thiserror::Error)]
pub enum GradeError {
    /// The assignment, an override or an option does not make sense.
    #[error("{0}")]
    Invalid(String),
    /// The download cannot be opened.
    #[error(transparent)]
    Download(#[from] ArchiveError),
    /// The roster or the overrides cannot be read.
    #[error(transparent)]
    Sheet(#[from] SheetError),
    /// A problem cannot be loaded or got ready.
    #[error(transparent)]
    Problem(Box<dyn std::error::Error + Send + Sync>),
    /// The output folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file could no longer be read.
    #[error("a test or a submission cannot be read: {0}")]
    Io(#[from] io::Error),
}

impl GradeError {
    fn problem(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Problem(Box::new(error))
    }
}

impl From<ProblemError> for GradeError {
    fn from(error: ProblemError) -> Self {
        Self::problem(error)
    }
}

/// Grades a class into `options.out`, judging only what earlier runs there have not.
///
/// A report that was edited is left as it is, and named in the results' `error`.
pub fn grade(
    judge: &Judge,
    mut assignment: Assignment,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Results, GradeError> {
    let (store, mut class) = setup::set_up(judge, &mut assignment, options)?;
    let chosen = choose_seats(&class.seats, &options.only)?;
    store.remove(STATE, FINISHED)?;
    store.put(STATE, CLASS, &class)?;

    let seats: Vec<&Seat> = class
        .seats
        .iter()
        .filter(|seat| seat.is_in(options.shard))
        .collect();
    let mut run = RunSummary::default();
    let (mut judged, mut waiting) = (HashSet::new(), HashSet::new());
    for (at, (task, part)) in assignment.tasks.iter().zip(&class.parts).enumerate() {
        let bench = Bench::new(judge, &task.problem, part, &store, options.all_tests)?;
        let (programs, afresh) = (programs_of(&seats, at), programs_of(&chosen, at));
        let wanted = if chosen.is_empty() {
            &programs
        } else {
            &afresh
        };
        let mut pending = bench.pending(&programs, &afresh)?;
        let others = pending.extract_if(.., |program| !wanted.contains_key(program.key));
        waiting.extend(others.map(|program| program.key));
        run.tests_run += bench.judge(&pending, progress)?;
        judged.extend(pending.iter().map(|program| program.key));
        bench.search(wanted, progress)?;
    }
    let owners = |keys: &HashSet<&str>| -> Vec<String> {
        let owns = |seat: &&&Seat| seat.slots.iter().any(|slot| keys.contains(&*slot.key));
        seats
            .iter()
            .filter(owns)
            .map(|seat| seat.person.id.clone())
            .collect()
    };
    run.judged = owners(&judged);
    let waiting = excerpt::listed(owners(&waiting));
    if waiting.is_empty() {
        store.put(STATE, FINISHED, &())?;
    } else {
        let notice =
            format!("Not judged yet, or out of date, until a run without --only: {waiting}.");
        class.notices.push(notice);
    }
    Ok(publish::publish(&class, &store, run)?)
}

fn choose_seats<'a>(seats: &'a [Seat], only: &[String]) -> Result<Vec<&'a Seat>, GradeError> {
    if only.is_empty() {
        return Ok(Vec::new());
    }
    let directory = Directory::new(seats.iter().map(|seat| &seat.person));
    let find = |text: &String| {
        let found = directory.find(text);
        found.map_err(|why| GradeError::Invalid(format!("--only: {}", why.of(text))))
    };
    let places = only.iter().map(find).collect::<Result<BTreeSet<_>, _>>()?;
    Ok(places.into_iter().map(|at| &seats[at]).collect())
}

/// The programs that `seats` have for the problem at `part`.
fn programs_of<'a>(seats: &[&'a Seat], part: usize) -> Programs<'a> {
    let slots = seats.iter().map(|seat| &seat.slots[part]);
    slots
        .filter_map(|slot| Some((slot.key.as_str(), slot.filed.program()?)))
        .collect()
}
