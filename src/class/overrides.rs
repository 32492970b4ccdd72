//! Adds the teacher's overrides to the students.

use super::error::ClassError;
use super::import::Importer;
use super::records::{ProblemRecord, ProblemWork, StudentRecord, Work};
use super::sheets::{Directory, OverrideRow};
use crate::judge::score::rounded;
use crate::model::excerpt::listed;
use crate::model::{Override, digest};

impl OverrideRow {
    fn error(&self, message: String) -> ClassError {
        ClassError::Invalid(format!("{}: {message}", self.place))
    }

    fn place_in(&self, directory: &Directory) -> Result<usize, ClassError> {
        (directory.find(&self.student)).map_err(|why| self.error(why.of(&self.student)))
    }

    fn repeated(&self, student: &StudentRecord) -> ClassError {
        self.error(format!(
            "an earlier line already overrides this for {}",
            student.person
        ))
    }
}

/// Gives students their own deadlines, which decide among their attempts.
pub(super) fn extend_deadlines(
    students: &mut [StudentRecord],
    rows: &[OverrideRow],
) -> Result<(), ClassError> {
    let directory = Directory::new(students.iter().map(|student| &student.person));
    for (row, due) in rows.iter().filter_map(|row| Some((row, row.due?))) {
        let student = &mut students[row.place_in(&directory)?];
        if !student.overrides.is_empty() {
            return Err(row.repeated(student));
        }
        student.due = Some(due.0);
        student.overrides.push(Override {
            due: Some(super::dates::to_minute(due.0)),
            reason: row.reason.clone(),
            ..Override::default()
        });
    }
    Ok(())
}

/// A row that fits no student or problem is an error: a typo must not cost a student their regrade.
pub fn add_overrides(
    students: &mut [StudentRecord],
    rows: &[OverrideRow],
    problems: &[ProblemRecord],
    importer: &Importer<'_>,
) -> Result<(), ClassError> {
    let directory = Directory::new(students.iter().map(|student| &student.person));
    let names = || listed(problems.iter().map(|problem| problem.name.clone()));
    for row in rows
        .iter()
        .filter(|it| it.score.or(it.adjust).is_some() || it.file.is_some())
    {
        let fail = |message| row.error(message);
        let student = &mut students[row.place_in(&directory)?];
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
        if row.adjust.is_some_and(|it| it.abs() > maximum) {
            return Err(fail(format!(
                "`adjust` must be within the {} points that there are",
                rounded(maximum)
            )));
        }
        if let Some(path) = &row.file {
            let at = problem
                .ok_or_else(|| fail(format!("say which problem the file is for: {}", names())))?;
            let replacement = ProblemWork {
                subject: digest(&(&problems[at].name, &student.person.id, "replacement")),
                work: Work::Program(importer.replacement(at, path, &row.place)?),
            };
            for candidate in student.rivals.iter_mut().chain([&mut student.usual]) {
                candidate.problems[at] = replacement.clone();
            }
        }
        let change = Override {
            problem: problem.map(|at| problems[at].name.clone()),
            score: row.score,
            adjust: row.adjust,
            file: row.file.as_ref().map(|path| {
                let name = path.file_name().unwrap_or_default();
                name.to_string_lossy().into_owned()
            }),
            reason: row.reason.clone(),
            ..Override::default()
        };
        // Adjustments add up, but would have no effect beside a final score.
        let repeats = |other: &Override| {
            let sets_points = |it: &Override| it.score.or(it.adjust).is_some();
            let is_final = other.score.or(change.score).is_some();
            other.problem == change.problem
                && (is_final && sets_points(other) && sets_points(&change)
                    || other.file.is_some() && change.file.is_some())
        };
        if student.overrides.iter().any(repeats) {
            return Err(row.repeated(student));
        }
        student.overrides.push(change);
    }
    Ok(())
}
