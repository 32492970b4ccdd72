//! Decides who gets a grade and for whose work, from the submissions, the roster and the teams.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::assignment::Assignment;
use super::attempts::take_work;
use super::deadline::{Due, rank};
use super::download::Layout;
use super::error::ClassError;
use super::overrides::extend_deadlines;
use super::records::{Attempt, StudentRecord, Submission, Work};
use super::sheets::{
    Agreement, Directory, OverrideRow, Person, Roster, RosterKind, Unmatched, fold, pair_up,
};

#[derive(Default)]
struct Team {
    /// Places among the students.
    members: Vec<usize>,
    /// Places among the submissions.
    submissions: Vec<usize>,
}

/// The students, by name.
pub fn arrange(
    submissions: &[Submission],
    roster: Option<&Roster>,
    overrides: &[OverrideRow],
    assignment: &Assignment,
) -> Result<Vec<StudentRecord>, ClassError> {
    let enrolled = roster.map_or(&[][..], |roster| &roster.students);
    let groups = enrolled.iter().filter_map(|student| student.group.as_ref());
    let team_names: HashMap<String, &String> = groups
        .chain(assignment.teams.keys())
        .map(|name| (fold(name), name))
        .collect();
    let mut teams: BTreeMap<&String, Team> = BTreeMap::new();
    let mut students = Vec::new();
    for (at, Submission { person, .. }) in submissions.iter().enumerate() {
        let mut names = std::iter::once(&person.name).chain(&person.aliases);
        match names.find_map(|name| team_names.get(&fold(name))) {
            Some(team) => teams.entry(team).or_default().submissions.push(at),
            None => students.push(StudentRecord {
                person: person.clone(),
                submission: Some(at),
                ..StudentRecord::default()
            }),
        }
    }
    let strangers =
        roster.map_or_else(Vec::new, |roster| enrol(&mut students, submissions, roster));
    for (at, student) in students.iter().enumerate() {
        let group = student
            .roster_row
            .and_then(|row| enrolled[row].group.as_ref());
        let group = group.filter(|group| !assignment.teams.contains_key(*group));
        if let Some(team) = group.and_then(|group| teams.get_mut(group)) {
            team.members.push(at);
        }
    }
    let directory = Directory::new(students.iter().map(|student| &student.person));
    for (team, members) in &assignment.teams {
        for member in members {
            let at = match directory.find(member) {
                Ok(at) => at,
                Err(Unmatched::Unknown) if roster.is_none() => place_of(member, &mut students),
                Err(why) => {
                    return Err(ClassError::Invalid(format!(
                        "team {team}: {}",
                        why.of(member)
                    )));
                }
            };
            teams.entry(team).or_default().members.push(at);
        }
    }
    let times = roster
        .filter(|_| assignment.due.is_some())
        .map(Roster::times)
        .transpose()?;
    for student in &mut students {
        let own = student
            .roster_row
            .and_then(|row| times.as_ref()?.get(row)?.due);
        student.due = own.map(Due::ending).or(assignment.due).map(|it| it.0);
    }
    extend_deadlines(&mut students, overrides)?;
    let members: HashSet<usize> = teams.values().flat_map(|it| &it.members).copied().collect();
    for (_, student) in students
        .iter_mut()
        .enumerate()
        .filter(|it| !members.contains(&it.0))
    {
        take_work(student, &[], submissions, assignment);
        student.team = student
            .submission
            .and_then(|at| submissions[at].team.clone());
    }
    for (name, team) in teams {
        share_work(name, &team, &mut students, submissions, assignment)?;
    }
    for at in strangers {
        withhold(
            &mut students[at],
            "The download and the roster disagree on whose work this is.",
        );
    }
    students.sort_by_cached_key(|student| {
        (
            student.person.name.to_lowercase(),
            student.person.id.clone(),
        )
    });
    Ok(students)
}

/// Leaves `student` without a grade until a person has looked.
fn withhold(student: &mut StudentRecord, reason: &str) {
    student.rivals.clear();
    for problem in &mut student.usual.problems {
        problem.work = Work::Unidentified(reason.into());
    }
}

/// The student of a team's member who is known only from the team's list.
fn place_of(member: &str, students: &mut Vec<StudentRecord>) -> usize {
    students
        .iter()
        .position(|student| student.person.id == member)
        .unwrap_or_else(|| {
            students.push(StudentRecord {
                person: Person::new(member, &[]),
                ..StudentRecord::default()
            });
            students.len() - 1
        })
}

/// Gives the students their places on the roster, and adds one for each student who has none.
/// Returns those whose id is on the roster under another name.
fn enrol(
    students: &mut Vec<StudentRecord>,
    submissions: &[Submission],
    roster: &Roster,
) -> Vec<usize> {
    let same_ids = submissions.iter().any(|submission| {
        matches!(
            (submission.layout, roster.kind),
            (Layout::Canvas, RosterKind::Canvas)
                | (Layout::Moodle, RosterKind::Moodle)
                | (Layout::Blackboard, RosterKind::Blackboard)
        )
    });
    let enrolled: Vec<&Person> = roster
        .students
        .iter()
        .map(|student| &student.person)
        .collect();
    let handed_in: Vec<&Person> = students.iter().map(|student| &student.person).collect();
    let pairs = pair_up(&handed_in, &enrolled, same_ids);
    let taken: HashSet<usize> = pairs.iter().flatten().copied().collect();
    let mut strangers = Vec::new();
    for (at, (student, pair)) in students.iter_mut().zip(pairs).enumerate() {
        let (person, notices) = (&mut student.person, &mut student.concerns);
        match pair {
            Ok(row) => {
                let listed = enrolled[row];
                let (name, own) = (&person.name, &listed.name);
                let found = format!("The download calls the work of {listed} \"{name}\".");
                match person.agreement(listed) {
                    Agreement::Full => {}
                    Agreement::Partial => notices.push(format!("{found} Check that it is theirs.")),
                    Agreement::None => {
                        strangers.push(at);
                        notices.push(format!(
                            "{found} It gets no mark. If that is a team, list its members under [teams] in an assignment.toml, as in \"{name}\" = [\"{own}\", ...]. If not, check the roster, or correct the name in it."
                        ));
                    }
                }
                student.roster_row = Some(row);
                person.aliases.extend(listed.aliases.iter().chain([&listed.id]).cloned());
                if listed.has_name() {
                    person.name = listed.name.clone();
                }
            }
            Err(Unmatched::Unknown) => notices.push(format!("{person} is not on the roster.")),
            Err(Unmatched::Ambiguous) => notices.push(format!(
                "{person} cannot be told from another student on the roster; enter this mark by hand."
            )),
        }
    }
    let missing = (0..enrolled.len()).filter(|row| !taken.contains(row));
    students.extend(missing.map(|row| StudentRecord {
        person: enrolled[row].clone(),
        roster_row: Some(row),
        ..StudentRecord::default()
    }));
    strangers
}

/// Gives each member the team's latest work. Without times, it must be the same from everyone.
fn share_work(
    name: &str,
    team: &Team,
    students: &mut [StudentRecord],
    submissions: &[Submission],
    assignment: &Assignment,
) -> Result<(), ClassError> {
    let own = team
        .members
        .iter()
        .filter_map(|&member| students[member].submission);
    let candidates: Vec<usize> = team.submissions.iter().copied().chain(own).collect();
    if team.members.is_empty() {
        return Err(ClassError::Invalid(format!("team {name} has no members")));
    }
    let attempt = |at: usize| &submissions[at].attempts[submissions[at].counted(assignment.due)];
    let order = |&at: &usize| {
        (
            rank(attempt(at).submitted_at, assignment.due),
            !attempt(at).marked_late,
        )
    };
    let chosen = candidates.iter().copied().max_by_key(order);
    let is_rival = |other: &Attempt| {
        chosen.map(attempt).is_some_and(|chosen| {
            other.contents() != chosen.contents()
                && (other.submitted_at.is_none() || other.submitted_at == chosen.submitted_at)
        })
    };
    let is_unclear = candidates.iter().any(|&at| is_rival(attempt(at)));
    let others = Vec::from_iter(candidates.iter().copied().filter(|&it| Some(it) != chosen));
    for &member in &team.members {
        let student = &mut students[member];
        if let Some(other) = student.team.replace(name.to_owned()) {
            let message = format!(
                "{} is listed in team {other} and in team {name}",
                student.person
            );
            return Err(ClassError::Invalid(message));
        }
        student.submission = chosen;
        take_work(student, &others, submissions, assignment);
        if is_unclear {
            withhold(student, "The team's members handed in different work.");
        }
    }
    Ok(())
}
