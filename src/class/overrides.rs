//! Adds the teacher's overrides, and flags on copied work, to the students.

use std::collections::{BTreeSet, HashMap};

use super::error::ClassError;
use super::import::Importer;
use super::records::{ProblemRecord, ProblemWork, StudentRecord, Work};
use super::sheets::{Directory, OverrideRow};
use crate::judge::score::rounded;
use crate::model::excerpt::listed;
use crate::model::{Override, digest};

/// From this many twins on, as with untouched starter code, they are counted and not named.
const MANY_TWINS: usize = 9;

/// A row that fits no student or problem is an error: a typo must not cost a student their regrade.
pub fn add_overrides(
    students: &mut [StudentRecord],
    rows: Vec<OverrideRow>,
    problems: &[ProblemRecord],
    importer: &Importer<'_>,
) -> Result<(), ClassError> {
    let directory = Directory::new(students.iter().map(|student| &student.person));
    let names = || listed(problems.iter().map(|problem| problem.name.clone()));
    for row in rows {
        let fail = |message: String| ClassError::Invalid(format!("{}: {message}", row.place));
        let found = directory.find(&row.student);
        let student = &mut students[found.map_err(|why| fail(why.of(&row.student)))?];
        let problem = row.problem.as_ref().map(|name| {
            let found = problems
                .iter()
                .position(|problem| problem.name.eq_ignore_ascii_case(name));
            found.ok_or_else(|| fail(format!("{name} is not one of the problems: {}", names())))
        });
        let problem = problem.transpose()?.or((problems.len() == 1).then_some(0));
        let maximum =
            problem.map_or_else(|| ProblemRecord::total(problems), |at| problems[at].points);
        if row
            .score
            .is_some_and(|score| !(0.0..=maximum).contains(&score))
        {
            return Err(fail(format!(
                "the score must be from 0 to {}",
                rounded(maximum)
            )));
        }
        if let Some(path) = &row.file {
            let at = problem
                .ok_or_else(|| fail(format!("say which problem the file is for: {}", names())))?;
            student.problems[at] = ProblemWork {
                subject: digest(&(&problems[at].name, &student.person.id, "replacement")),
                work: Work::Program(importer.replacement(at, path, &row.place)?),
            };
        }
        let change = Override {
            problem: problem.map(|at| problems[at].name.clone()),
            score: row.score,
            judged_score: None,
            file: row.file.as_ref().map(|path| {
                let name = path.file_name().unwrap_or_default();
                name.to_string_lossy().into_owned()
            }),
            reason: row.reason.clone(),
        };
        let repeats = |other: &Override| {
            other.problem == change.problem && other.score.is_some() == change.score.is_some()
        };
        if student.overrides.iter().any(repeats) {
            return Err(fail(format!(
                "an earlier line already overrides this for {}",
                student.person
            )));
        }
        student.overrides.push(change);
    }
    Ok(())
}

/// Flags programs that are byte-identical, whatever their files are called, and copies of examples.
pub fn flag_copies(students: &mut [StudentRecord], problems: &[ProblemRecord]) {
    for (at, problem) in problems.iter().enumerate() {
        let start = match problems.len() {
            1 => String::new(),
            _ => format!("{}: ", problem.name),
        };
        // A team's members share one program, so each owner counts once.
        let mut owners: HashMap<String, BTreeSet<String>> = HashMap::new();
        let owner = |student: &StudentRecord| {
            student
                .team
                .clone()
                .unwrap_or_else(|| student.person.to_string())
        };
        for student in students.iter() {
            if let Some(program) = student.problems[at].work.program() {
                owners
                    .entry(program.content())
                    .or_default()
                    .insert(owner(student));
            }
        }
        for student in students.iter_mut() {
            let Some(program) = student.problems[at].work.program() else {
                continue;
            };
            let (all, own) = (&owners[&program.content()], owner(student));
            let twins = match all.len() - 1 {
                0 => None,
                count @ MANY_TWINS.. => Some(format!("{count} others")),
                _ => Some(listed(all.iter().filter(|other| **other != own))),
            };
            let twins = twins.map(|twins| format!("{start}Byte-identical to the work of {twins}."));
            let example = program.copy_of.as_ref();
            let copy = example.map(|name| format!("{start}A copy of the example solution {name}."));
            student.flags.extend(twins.into_iter().chain(copy));
        }
    }
}
