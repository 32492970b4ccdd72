//! Reads and checks all inputs, so that no mistake in them shows only after the judging.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::options::Options;
use crate::class::download::{self, Download};
use crate::class::sheets::{self, Gradebook, Roster, SheetError};
use crate::class::{self, Assignment, Class, ClassError, Importer, ProblemRecord, Task};
use crate::commands::error::CommandError;
use crate::commands::prepare::prepare;
use crate::judge::{Judge, RandomTests};
use crate::language::Catalog;
use crate::model::{Shard, Source, digest};
use crate::problem::{self, Origin, Problem};
use crate::store::{Job, JobKind, Store};

const OVERRIDES_FILE: &str = "overrides.csv";

/// How many tests are added to a bundled problem's, which anyone can read.
const RANDOM_TESTS: usize = 20;

/// Opens the store, prepares the problems, and returns the class as it now stands.
pub fn set_up(
    judge: &Judge,
    assignment: &mut Assignment,
    options: &Options,
) -> Result<(Store, Class), CommandError> {
    let catalog = judge.builder().catalog();
    let roster = options
        .roster
        .as_deref()
        .map(Roster::read)
        .transpose()
        .map_err(ClassError::from)?;
    let mut problems: Vec<_> = assignment
        .tasks
        .iter()
        .map(describe)
        .collect::<Result<_, _>>()?;
    let mut download = read_download(options, &problems, catalog)?;

    let job = Job::new(JobKind::Grade, &assignment.name, options.shard);
    let store = Store::open(Some(&options.out), job)?;
    let mut old = Class::load(&store)?;
    if let Some(old) = &old {
        require_same_problem(old, &problems, &store)?;
    }
    let mut submissions = old
        .as_mut()
        .map(|it| std::mem::take(&mut it.submissions))
        .unwrap_or_default();
    let old = old.as_ref();
    let earlier_seed = old.map(|it| (it.seed, it.seed_is_public));
    let mut gradebook = find_gradebook(
        roster,
        old.and_then(|it| it.gradebook.as_ref()),
        options,
        &assignment.name,
    )
    .map_err(ClassError::from)?;
    if let Some(gradebook) = &mut gradebook {
        download.join(&mut gradebook.roster, assignment.due.is_some())?;
    }
    let overrides_file = find_overrides(options, old.and_then(|it| it.overrides_file.clone()))?;
    let overrides = overrides_file
        .as_deref()
        .map(sheets::read_overrides)
        .transpose()
        .map_err(ClassError::from)?
        .unwrap_or_default();

    let stated = Source {
        language: options.language.clone(),
        entry: options.entry.clone(),
        ..Source::new("", Vec::new())
    };
    let importer = Importer::new(assignment, stated, catalog, &store)?;
    let notices = importer.import(download, &mut submissions)?;
    let roster = gradebook.as_ref().map(|gradebook| &gradebook.roster);
    let mut students = class::arrange(&submissions, roster, &overrides, assignment)?;
    class::add_overrides(&mut students, &overrides, &problems, &importer)?;
    class::flag_copies(&mut students, &problems, catalog, &store);
    let mut pages = old.map(Class::all_pages).unwrap_or_default();
    class::name_pages(&mut students, &mut pages);

    let random_tests = options.random.or(old.and_then(|it| it.random_tests));
    if let Some(count) = random_tests {
        // With no problem that can make tests, preparing the first says why.
        let none_can = !assignment.tasks.iter().any(|it| can_generate(&it.problem));
        for (task, record) in assignment.tasks.iter().zip(&mut problems) {
            record.has_random_tests = count > 0 && (none_can || can_generate(&task.problem));
        }
    }
    // A trial on the example solutions must not leave its seed to the real class.
    let is_trial = submissions.iter().all(|it| it.is_public());
    let kept = earlier_seed.filter(|&(_, is_public)| !is_public || is_trial);
    let (seed, seed_is_public) = match (options.seed, kept, options.shard) {
        (Some(given), ..) => (given, earlier_seed == Some((given, true))),
        (None, Some(kept), _) => kept,
        (None, None, Shard::WHOLE) => (RandomTests::fresh_seed(), false),
        // Shards agree on this, since each reads the same download. No student knows all of that.
        // Twelve hex digits fit the numbers of every JSON reader.
        (None, None, _) => (
            u64::from_str_radix(&digest(&submissions)[..12], 16).expect("a digest is hexadecimal"),
            is_trial,
        ),
    };
    let classmates_work = real_paths([&options.class, &options.out]);
    for (task, record) in assignment.tasks.iter_mut().zip(&problems) {
        task.problem
            .private_paths
            .extend_from_slice(&classmates_work);
        let random = record.has_random_tests.then_some(RandomTests {
            seed,
            count: random_tests.unwrap_or(RANDOM_TESTS),
        });
        prepare(judge, &store, &mut task.problem, random)?;
    }
    let class = Class {
        name: assignment.name.clone(),
        origin: match &assignment.file {
            Some(file) => file.display().to_string(),
            None => assignment.tasks[0].problem.origin.to_string(),
        },
        isolation: judge.isolation(),
        is_assignment: assignment.file.is_some(),
        problems,
        seed,
        seed_is_public,
        submissions,
        students,
        gradebook,
        overrides_file,
        notices,
        pages,
        random_tests,
        late_penalty: assignment.late_penalty.map(|it| it.to_string()),
    };
    Ok((store, class))
}

/// A forgotten flag must not lose the gradebook or its column, so the last run's are kept.
fn find_gradebook(
    roster: Option<Roster>,
    earlier: Option<&Gradebook>,
    options: &Options,
    assignment: &str,
) -> Result<Option<Gradebook>, SheetError> {
    let Some(roster) = roster else {
        return Ok(earlier.cloned());
    };
    let title = earlier
        .filter(|_| options.column.is_none())
        .map(|it| &*it.title);
    let title = options
        .column
        .as_deref()
        .or(title.filter(|it| roster.has_column(it)));
    Gradebook::new(roster, title, assignment).map(Some)
}

/// A problem as it was loaded, before tests are added to it.
fn describe(
    Task {
        name,
        problem,
        points,
        ..
    }: &Task,
) -> Result<ProblemRecord, CommandError> {
    let max_score = problem.scoring.max_score;
    if problem.scoring.open_ended || max_score <= 0.0 {
        return Err(CommandError::NoMaximum(name.clone()));
    }
    let tests = problem.test_fingerprints()?;
    Ok(ProblemRecord {
        name: name.clone(),
        path: match &problem.origin {
            Origin::Bundled => None,
            Origin::Path(path) => Some(path.canonicalize().unwrap_or_else(|_| path.clone())),
        },
        points: points.unwrap_or(max_score),
        has_random_tests: has_public_tests(problem)?,
        tests: tests.iter().map(|test| test[..16].to_owned()).collect(),
    })
}

fn can_generate(problem: &Problem) -> bool {
    problem.jug_rules().is_some() || problem.generator.is_some()
}

/// Whether most of its inputs are a bundled problem's, as in a copy under any name and settings.
fn has_public_tests(problem: &Problem) -> Result<bool, CommandError> {
    if !can_generate(problem) {
        return Ok(false);
    }
    let inputs = |problem: &Problem| -> io::Result<HashSet<_>> {
        problem
            .tests
            .iter()
            .map(|it| Ok((it.name.clone(), it.input.hash()?)))
            .collect()
    };
    let own = inputs(problem)?;
    // The problem's own name is the likeliest, which spares loading the others.
    let names = std::iter::once(problem.name.clone()).chain(problem::names());
    for bundled in names.filter_map(|name| problem::bundled(&name)) {
        if 2 * own.intersection(&inputs(&bundled?)?).count() > own.len() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Two problems may have one name, such as `tests`. One that has only moved still has its tests.
pub fn require_same_problem(
    stored: &Class,
    problems: &[ProblemRecord],
    store: &Store,
) -> Result<(), CommandError> {
    let is_among_them = |old: &ProblemRecord| {
        let tests: HashSet<&String> = old.tests.iter().collect();
        problems.iter().any(|new| {
            (&old.name, &old.path) == (&new.name, &new.path)
                || new.tests.iter().any(|test| tests.contains(test))
        })
    };
    match stored.problems.iter().any(is_among_them) {
        true => Ok(()),
        false => Err(CommandError::OtherProblem {
            folder: store.folder().to_owned(),
            name: stored.name.clone(),
            origin: stored.origin.clone(),
        }),
    }
}

/// The problems, spreadsheets and output folders may lie among the students' files.
fn read_download(
    options: &Options,
    problems: &[ProblemRecord],
    catalog: &Catalog,
) -> Result<Download, CommandError> {
    if matches!(&real_paths([&options.class, &options.out])[..], [class, out] if class == out) {
        return Err(CommandError::OutIsClass(options.class.clone()));
    }
    let problems = problems.iter().flat_map(|problem| &problem.path);
    let sheets = options.roster.iter().chain(&options.overrides);
    let teachers = real_paths(problems.chain(sheets).chain([&options.out]));
    let is_teachers = |entry: &Path| teachers.iter().any(|path| path.starts_with(entry));
    let download = download::read(&options.class, is_teachers, catalog)?;
    match download.uploaders.is_empty() {
        true => Err(CommandError::NoStudents(options.class.clone())),
        false => Ok(download),
    }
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
