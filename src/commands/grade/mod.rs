//! Grades a class, from a course system's download to grades and feedback.
//!
//! A run imports the students' programs into the store, decides who gets a grade for which of them,
//! judges those without a current result, and writes the reports from the store. It can be killed
//! at any point, since each step starts from what the store holds.

mod feedback;
mod judging;
mod options;
mod outputs;
mod publish;
mod setup;

use std::collections::HashSet;

use judging::{ProblemGrader, Programs};
pub use options::{Options, Progress};

use super::error::CommandError;
use crate::class::sheets::{Directory, Gradebook};
use crate::class::{Assignment, Class, ClassError, StudentRecord};
use crate::judge::Judge;
use crate::model::{Results, RunSummary, digest, excerpt};
use crate::store::{Manifest, ResultCache, Shards, Store, StoreError};

/// Grades a class into `options.out`, judging only what earlier runs there have not.
///
/// A report that was edited is left as it is, and named in the results' `error`.
pub fn grade(
    judge: &Judge,
    mut assignment: Assignment,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Results, CommandError> {
    let (store, mut class) = setup::set_up(judge, &mut assignment, options)?;
    let chosen = chosen(&class.students, &options.only)?;
    store.begin()?;
    class.save(&store)?;

    let students = Vec::from_iter(class.students_in(options.shard));
    let mut manifest = manifest_of(&class);
    let mut run = RunSummary::default();
    let (mut judged, mut waiting) = (HashSet::new(), HashSet::new());
    let mut notices = Vec::new();
    for (at, task) in assignment.tasks.iter().enumerate() {
        let session = judge.open(&task.problem);
        let grader = ProblemGrader {
            cache: ResultCache::new(&store, &session)?,
            all_tests: options.all_tests,
            generator: task.problem.generator_fingerprint()?,
            progress,
        };
        let programs = programs_of(&students, at);
        let only = (!chosen.is_empty()).then(|| programs_of(&chosen, at));
        let done = grader.judge(&programs, only.as_ref())?;
        if let Some(fault) = grader.explain(only.as_ref().unwrap_or(&programs))? {
            let (name, reason) = (&task.name, fault.message);
            notices.push(format!(
                "Students get no small failing input for {name}. {reason}"
            ));
        }
        run.tests_run += done.tests_run;
        judged.extend(done.judged);
        waiting.extend(done.waiting);
        let scoring = (class.problems[at].points, options.all_tests);
        manifest
            .inputs
            .extend(grader.cache.inputs(&task.name, &scoring));
        manifest
            .subjects
            .extend(programs.keys().map(|&it| (0, it.to_owned())));
    }
    let owners = |subjects: &HashSet<&str>| -> Vec<String> {
        let owns = |it: &&&StudentRecord| {
            it.candidates()
                .flat_map(|it| &it.problems)
                .any(|own| subjects.contains(&*own.subject))
        };
        students
            .iter()
            .filter(owns)
            .map(|it| it.person.id.clone())
            .collect()
    };
    run.judged = owners(&judged);
    match excerpt::listed(owners(&waiting)) {
        waiting if waiting.is_empty() => store.finish(&manifest)?,
        waiting => notices.push(format!(
            "Not judged yet, or out of date, until a run without --only: {waiting}."
        )),
    }
    class.notices.extend(notices);
    Ok(publish::publish(&class, &store, run)?)
}

/// Writes the reports of the whole class into `target`, which can then be the `--out` of a regrade.
pub(super) fn merge(shards: &Shards, target: &Store) -> Result<Results, CommandError> {
    let first = shards.first();
    let mut class = Class::load(first)?.ok_or_else(|| StoreError::Absent(first.folder().into()))?;
    if let Some(earlier) = Class::load(target)? {
        setup::require_same_problem(&earlier, &class.problems, target)?;
    }
    for (store, manifest) in shards
        .0
        .iter()
        .filter(|it| it.1.isolation != class.isolation)
    {
        let (shard, isolation) = (store.job().shard, manifest.isolation.name());
        class
            .notices
            .push(format!("Shard {shard} was judged with {isolation}."));
    }
    let manifest = shards.copy_into(target)?;
    class.save(target)?;
    target.finish(&manifest)?;
    Ok(publish::publish(&class, target, RunSummary::default())?)
}

/// What the shards of `class` must have in common, besides the problems' tests. Paths may differ.
fn manifest_of(class: &Class) -> Manifest {
    let names = Vec::from_iter(class.problems.iter().map(|problem| &problem.name));
    let roster = class.gradebook.as_ref().map(Gradebook::fingerprint);
    // Attempts that do not count may differ, as may a seed that no test comes from.
    let students = class.students.iter();
    let work =
        Vec::from_iter(students.map(|it| (&it.person.id, it.submission, &it.usual.problems)));
    let seed = class.seed_in_use();
    let mut manifest = Manifest::new(class.isolation);
    manifest.inputs = vec![
        ("other problems".into(), digest(&names)),
        ("other submissions".into(), digest(&work)),
        ("another seed".into(), digest(&seed)),
        ("another roster".into(), digest(&roster)),
        (
            "other overrides, teams or deadlines".into(),
            digest(&Vec::from_iter(class.students.iter().map(without_history))),
        ),
    ];
    manifest
}

/// The numbers of attempts depend on how many earlier downloads a shard has seen.
fn without_history(student: &StudentRecord) -> StudentRecord {
    let mut student = student.clone();
    for candidate in student.rivals.iter_mut().chain([&mut student.usual]) {
        candidate.number = [0; 2];
    }
    student
}

/// The students whom `--only` names.
fn chosen<'a>(
    students: &'a [StudentRecord],
    only: &[String],
) -> Result<Vec<&'a StudentRecord>, ClassError> {
    if only.is_empty() {
        return Ok(Vec::new());
    }
    let directory = Directory::new(students.iter().map(|student| &student.person));
    let find = |text: &String| match directory.find(text) {
        Ok(at) => Ok(&students[at]),
        Err(why) => Err(ClassError::Invalid(format!("--only: {}", why.of(text)))),
    };
    only.iter().map(find).collect()
}

/// The programs that `students` have for the problem at `place`.
fn programs_of<'a>(students: &[&'a StudentRecord], place: usize) -> Programs<'a> {
    let own = students
        .iter()
        .flat_map(|it| it.candidates())
        .map(|it| &it.problems[place]);
    own.filter_map(|own| Some((own.subject.as_str(), own.work.program()?)))
        .collect()
}
