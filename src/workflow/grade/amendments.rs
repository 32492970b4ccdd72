//! Adds the teacher's overrides, and flags on copied work, to the seats.

use std::collections::{BTreeSet, HashMap};

use super::GradeError;
use super::entrants::Filer;
use super::records::{Filed, Part, Seat, Slot};
use crate::model::excerpt::listed;
use crate::model::{Override, digest};
use crate::report::points;
use crate::roster::{Directory, OverrideRow};

/// From this many twins on, as with untouched starter code, they are counted and not named.
const MANY_TWINS: usize = 9;

/// A row that fits no student or problem is an error: a typo must not cost a student their regrade.
pub(super) fn add_overrides(
    seats: &mut [Seat],
    rows: Vec<OverrideRow>,
    parts: &[Part],
    filer: &Filer<'_>,
) -> Result<(), GradeError> {
    let directory = Directory::new(seats.iter().map(|seat| &seat.person));
    let names = || listed(parts.iter().map(|part| part.name.clone()));
    for row in rows {
        let fail = |message: String| GradeError::Invalid(format!("{}: {message}", row.place));
        let found = directory.find(&row.student);
        let seat = &mut seats[found.map_err(|why| fail(why.of(&row.student)))?];
        let part = row.problem.as_ref().map(|name| {
            let found = parts
                .iter()
                .position(|part| part.name.eq_ignore_ascii_case(name));
            found.ok_or_else(|| fail(format!("{name} is not one of the problems: {}", names())))
        });
        let part = part.transpose()?.or((parts.len() == 1).then_some(0));
        let maximum = part.map_or_else(|| Part::total(parts), |at| parts[at].points);
        if row
            .score
            .is_some_and(|score| !(0.0..=maximum).contains(&score))
        {
            return Err(fail(format!(
                "the score must be from 0 to {}",
                points(maximum)
            )));
        }
        if let Some(path) = &row.file {
            let at = part
                .ok_or_else(|| fail(format!("say which problem the file is for: {}", names())))?;
            seat.slots[at] = Slot {
                key: digest(&(&parts[at].name, &seat.person.id, "replacement")),
                filed: Filed::Program(filer.file_replacement(path, &row.place)?),
            };
        }
        let change = Override {
            problem: part.map(|at| parts[at].name.clone()),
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
        if seat.overrides.iter().any(repeats) {
            return Err(fail(format!(
                "an earlier line already overrides this for {}",
                seat.person
            )));
        }
        seat.overrides.push(change);
    }
    Ok(())
}

/// Flags programs that are byte-identical, whatever their files are called, and copies of examples.
pub(super) fn flag_copies(seats: &mut [Seat], parts: &[Part]) {
    for (at, part) in parts.iter().enumerate() {
        let start = match parts.len() {
            1 => String::new(),
            _ => format!("{}: ", part.name),
        };
        // A team's members share one program, so each owner counts once.
        let mut owners: HashMap<String, BTreeSet<String>> = HashMap::new();
        let owner = |seat: &Seat| seat.team.clone().unwrap_or_else(|| seat.person.to_string());
        for seat in seats.iter() {
            if let Some(program) = seat.slots[at].filed.program() {
                owners
                    .entry(program.content())
                    .or_default()
                    .insert(owner(seat));
            }
        }
        for seat in seats.iter_mut() {
            let Some(program) = seat.slots[at].filed.program() else {
                continue;
            };
            let (all, own) = (&owners[&program.content()], owner(seat));
            let twins = match all.len() - 1 {
                0 => None,
                count @ MANY_TWINS.. => Some(format!("{count} others")),
                _ => Some(listed(all.iter().filter(|other| **other != own))),
            };
            let twins = twins.map(|twins| format!("{start}Byte-identical to the work of {twins}."));
            let example = program.copy_of.as_ref();
            let copy = example.map(|name| format!("{start}A copy of the example solution {name}."));
            seat.flags.extend(twins.into_iter().chain(copy));
        }
    }
}
