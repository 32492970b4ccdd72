//! Decides who gets a grade and for whose work, from the submissions, the roster and the teams.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::assignment::{Assignment, Task};
use super::deadline::{days_late, rank};
use super::download::Layout;
use super::error::ClassError;
use super::records::{Attempt, ProblemWork, StudentRecord, Submission, Work};
use super::sheets::{Directory, Person, Roster, RosterKind, Unmatched, fold, pair_up};
use crate::model::digest;

/// The longest name of a feedback page, in characters of up to four bytes.
const PAGE_NAME_LENGTH: usize = 55;

#[derive(Default)]
struct Team {
    /// Places among the students.
    members: Vec<usize>,
    /// Places among the submissions.
    submissions: Vec<usize>,
}

/// The students by name, and what the teacher should know about them.
pub fn arrange(
    submissions: &[Submission],
    roster: Option<&Roster>,
    assignment: &Assignment,
) -> Result<(Vec<StudentRecord>, Vec<String>), ClassError> {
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
    let notices = roster.map_or_else(Vec::new, |roster| enrol(&mut students, submissions, roster));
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
    for student in &mut students {
        take_work(student, submissions, assignment);
    }
    for (name, team) in teams {
        share_work(name, &team, &mut students, submissions, assignment)?;
    }
    students.sort_by_cached_key(|student| {
        (
            student.person.name.to_lowercase(),
            student.person.id.clone(),
        )
    });
    name_pages(&mut students);
    Ok((students, notices))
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
fn enrol(
    students: &mut Vec<StudentRecord>,
    submissions: &[Submission],
    roster: &Roster,
) -> Vec<String> {
    let same_ids = submissions.iter().any(|submission| {
        matches!(
            (submission.layout, roster.kind),
            (Layout::Canvas, RosterKind::Canvas) | (Layout::Moodle, RosterKind::Moodle)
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
    let mut notices = Vec::new();
    for (student, pair) in students.iter_mut().zip(pairs) {
        let person = &mut student.person;
        match pair {
            Ok(row) => {
                let listed = enrolled[row];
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
    notices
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
        take_work(student, submissions, assignment);
        for problem in student.problems.iter_mut().filter(|_| is_unclear) {
            problem.work =
                Work::Unidentified("The team's members handed in different work.".into());
        }
    }
    Ok(())
}

/// Gives `student` the work of the attempt that counts, with its lateness and flags.
fn take_work(student: &mut StudentRecord, submissions: &[Submission], assignment: &Assignment) {
    let submission = student.submission.map(|at| &submissions[at]);
    let counted = submission.map(|it| (it, it.counted(assignment.due)));
    let work_on = |task: &Task| ProblemWork {
        subject: digest(&(&task.name, submission.map(|it| &it.person.id))),
        work: counted.map_or(Work::Absent, |(submission, at)| {
            let unread = "This work is from a download that was read before the problem was added.";
            let work = submission.attempts[at].work.get(&task.name).cloned();
            work.unwrap_or_else(|| Work::Unidentified(unread.into()))
        }),
    };
    student.problems = assignment.tasks.iter().map(work_on).collect();
    let Some((submission, at)) = counted else {
        return;
    };
    let (attempts, attempt) = (&submission.attempts, &submission.attempts[at]);
    let days = days_late(attempt.submitted_at, assignment.due);
    student.submitted_at = attempt.submitted_at;
    student.late = attempt.marked_late || days.is_some();
    let penalty = assignment.late_penalty.filter(|_| student.late);
    student.late_share = penalty.map_or(0.0, |penalty| penalty.share(days.unwrap_or(1)));
    let has_later = |time| attempts.iter().any(|it| it.submitted_at > Some(time));
    let flags = [
        (
            attempt.submitted_at.is_some_and(has_later),
            "An attempt from after the deadline was not graded.",
        ),
        (
            at + submission.in_last_download < attempts.len(),
            "The attempt that counts is from an earlier download.",
        ),
        (
            attempt.marked_late && penalty.is_some_and(|it| it.per_day),
            "The download does not say how late this is, so one day was charged.",
        ),
    ];
    let flags = flags
        .into_iter()
        .filter(|flag| flag.0)
        .map(|flag| flag.1.to_owned());
    student.flags = flags.chain(attempt.flags.iter().cloned()).collect();
}

/// Each page gets a name that is safe in a path and a URL, and unique where case is ignored.
fn name_pages(students: &mut [StudentRecord]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for student in students {
        let label = student.person.to_string();
        let words = label.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let name: String = words.join("-").chars().take(PAGE_NAME_LENGTH).collect();
        let name = if name.is_empty() {
            "student".into()
        } else {
            name
        };
        let count = uses.entry(name.to_lowercase()).or_default();
        *count += 1;
        student.page = match count {
            1 => format!("feedback/{name}.html"),
            _ => format!("feedback/{name}.{count}.html"),
        };
    }
}
