//! Reads and checks all inputs, so that no mistake in them shows only after the judging.

use std::io;
use std::path::{Path, PathBuf};

use super::entrants::Filer;
use super::records::{CLASS, Class, Entrant, Filed, Part, STATE};
use super::{Assignment, GradeError, Options, amendments, parts, seats};
use crate::intake::{self, Download};
use crate::judge::Judge;
use crate::language::Catalog;
use crate::model::{Shard, digest};
use crate::roster::{self, Gradebook, Roster};
use crate::store::{Job, JobKind, Store};
use crate::workflow::counterexample::fresh_seed;

const OVERRIDES_FILE: &str = "overrides.csv";

/// Opens the store, gets the problems ready, and returns the class as it now stands.
pub(super) fn set_up(
    judge: &Judge,
    assignment: &mut Assignment,
    options: &Options,
) -> Result<(Store, Class), GradeError> {
    let catalog = judge.builder().catalog();
    let gradebook = read_gradebook(options, &assignment.name)?;
    let describe = |task| parts::describe(task, options.all_tests);
    let mut parts: Vec<Part> = assignment
        .tasks
        .iter()
        .map(describe)
        .collect::<Result<_, _>>()?;
    let download = read_download(options, &parts, catalog)?;

    let job = Job {
        kind: JobKind::Grade,
        problem: assignment.name.clone(),
        shard: options.shard,
    };
    let store = Store::open(&options.out, job)?;
    let (mut entrants, earlier_parts, seed, overrides_file) =
        match store.get::<Class>(STATE, CLASS)? {
            Some(old) => {
                parts::require_same_problem(&old, &parts, &store)?;
                (old.entrants, old.parts, Some(old.seed), old.overrides_file)
            }
            None => Default::default(),
        };

    let seed_is_public = seed.is_some_and(|seed| is_from_trial(seed, &entrants));

    let filer = Filer::new(assignment, options, catalog, &store)?;
    let mut notices = filer.update(&mut entrants, download)?;
    let roster = gradebook.as_ref().map(|gradebook| &gradebook.roster);
    let (mut seats, about_roster) = seats::arrange(&entrants, roster, assignment)?;
    notices.extend(about_roster);
    let overrides_file = find_overrides(options, overrides_file)?;
    if let Some(path) = &overrides_file {
        amendments::add_overrides(&mut seats, roster::read_overrides(path)?, &parts, &filer)?;
    }
    amendments::flag_copies(&mut seats, &parts);

    // A trial on the example solutions must not leave its seed to the real class.
    let kept = seed.filter(|_| !seed_is_public || entrants.iter().all(is_public));
    let seed = options
        .seed
        .or(kept)
        .unwrap_or_else(|| match options.shard {
            Shard::WHOLE => fresh_seed(),
            _ => shared_seed(&entrants),
        });
    let classmates_work = real_paths([&options.class, &options.out]);
    for (task, part) in assignment.tasks.iter_mut().zip(&mut parts) {
        task.problem
            .private_paths
            .extend_from_slice(&classmates_work);
        parts::prepare(&mut task.problem, part, &earlier_parts, seed, judge)?;
    }
    let class = Class {
        name: assignment.name.clone(),
        origin: match &assignment.file {
            Some(file) => file.display().to_string(),
            None => assignment.tasks[0].problem.origin.to_string(),
        },
        isolation: judge.isolation(),
        has_parts: assignment.file.is_some(),
        parts,
        seed,
        entrants,
        seats,
        gradebook,
        overrides_file,
        notices,
    };
    Ok((store, class))
}

fn read_gradebook(options: &Options, name: &str) -> Result<Option<Gradebook>, GradeError> {
    let read = |path| Gradebook::new(Roster::read(path)?, options.column.as_deref(), name);
    Ok(options.roster.as_deref().map(read).transpose()?)
}

/// The problems, spreadsheets and output folders may lie among the students' files.
fn read_download(
    options: &Options,
    parts: &[Part],
    catalog: &Catalog,
) -> Result<Download, GradeError> {
    let invalid = |trouble| {
        Err(GradeError::Invalid(format!(
            "{} {trouble}",
            options.class.display()
        )))
    };
    if matches!(&real_paths([&options.class, &options.out])[..], [class, out] if class == out) {
        return invalid("holds the class; choose another --out");
    }
    let problems = parts.iter().filter_map(|part| part.path.as_ref());
    let sheets = options.roster.iter().chain(&options.overrides);
    let teachers = real_paths(problems.chain(sheets).chain([&options.out]));
    let is_teachers = |entry: &Path| teachers.iter().any(|path| path.starts_with(entry));
    let download = intake::read(&options.class, is_teachers, catalog)?;
    if download.handins.is_empty() {
        return invalid("holds no students");
    }
    Ok(download)
}

/// Those of `paths` that exist, without links.
fn real_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    paths
        .into_iter()
        .flat_map(|path| path.canonicalize())
        .collect()
}

/// A forgotten flag must not undo the teacher's overrides, so their file is remembered.
fn find_overrides(options: &Options, earlier: Option<PathBuf>) -> io::Result<Option<PathBuf>> {
    let mut defaults = earlier
        .into_iter()
        .chain([options.out.join(OVERRIDES_FILE)]);
    let default = defaults.find(|path| path.exists());
    options
        .overrides
        .clone()
        .or(default)
        .map(std::path::absolute)
        .transpose()
}

/// Whether `seed` is the hash of a first download that held only example solutions. Its students
/// are the first of `entrants`, unless they have handed in again.
fn is_from_trial(seed: u64, entrants: &[Entrant]) -> bool {
    const LARGEST_TRIAL: usize = 100;
    let public = entrants
        .iter()
        .take(LARGEST_TRIAL)
        .take_while(|it| is_public(it));
    (1..=public.count()).any(|count| shared_seed(&entrants[..count]) == seed)
}

/// Whether anyone can know what a student handed in.
fn is_public(entrant: &Entrant) -> bool {
    let mut programs = entrant.work.values().filter_map(Filed::program);
    programs.all(|program| program.copy_of.is_some())
}

/// A seed that shards agree on, since each reads the same download. No student knows all of that.
fn shared_seed(entrants: &[Entrant]) -> u64 {
    // Twelve hex digits fit the numbers of every JSON reader.
    u64::from_str_radix(&digest(&entrants)[..12], 16).expect("a digest is hexadecimal")
}
