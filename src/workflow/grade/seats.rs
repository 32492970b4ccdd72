//! Decides who gets a grade and for whose work, from the entrants, the roster and the teams.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::GradeError;
use super::assignment::Assignment;
use super::deadline::days_late;
use super::records::{Entrant, Filed, Seat, Slot};
use crate::intake::{self, Layout};
use crate::model::digest;
use crate::roster::{Directory, Person, Roster, RosterKind, Unmatched, fold, pair_up};

/// The longest name of a feedback page, in characters of up to four bytes.
const PAGE_NAME_LENGTH: usize = 55;

#[derive(Default)]
struct Team {
    /// Places among the seats.
    members: Vec<usize>,
    /// Places among the entrants.
    entrants: Vec<usize>,
}

/// The students by name, and what the teacher should know about them.
pub(super) fn arrange(
    entrants: &[Entrant],
    roster: Option<&Roster>,
    assignment: &Assignment,
) -> Result<(Vec<Seat>, Vec<String>), GradeError> {
    let enrolled = roster.map_or(&[][..], |roster| &roster.students);
    let groups = enrolled.iter().filter_map(|student| student.group.as_ref());
    let team_names: HashMap<String, &String> = groups
        .chain(assignment.teams.keys())
        .map(|name| (fold(name), name))
        .collect();
    let mut teams: BTreeMap<&String, Team> = BTreeMap::new();
    let mut seats = Vec::new();
    for (at, Entrant { person, .. }) in entrants.iter().enumerate() {
        let mut names = std::iter::once(&person.name).chain(&person.aliases);
        match names.find_map(|name| team_names.get(&fold(name))) {
            Some(team) => teams.entry(team).or_default().entrants.push(at),
            None => seats.push(Seat {
                person: person.clone(),
                entrant: Some(at),
                ..Seat::default()
            }),
        }
    }
    let notices = roster.map_or_else(Vec::new, |roster| enrol(&mut seats, entrants, roster));
    for (at, seat) in seats.iter().enumerate() {
        let group = seat.enrolled.and_then(|row| enrolled[row].group.as_ref());
        let group = group.filter(|group| !assignment.teams.contains_key(*group));
        if let Some(team) = group.and_then(|group| teams.get_mut(group)) {
            team.members.push(at);
        }
    }
    let directory = Directory::new(seats.iter().map(|seat| &seat.person));
    for (team, members) in &assignment.teams {
        for member in members {
            let at = match directory.find(member) {
                Ok(at) => at,
                Err(Unmatched::Unknown) if roster.is_none() => seat_of(member, &mut seats),
                Err(why) => {
                    return Err(GradeError::Invalid(format!(
                        "team {team}: {}",
                        why.of(member)
                    )));
                }
            };
            teams.entry(team).or_default().members.push(at);
        }
    }
    for seat in &mut seats {
        take_work(seat, entrants, assignment);
    }
    for (name, team) in teams {
        share_work(name, &team, &mut seats, entrants, assignment)?;
    }
    seats.sort_by_cached_key(|seat| (seat.person.name.to_lowercase(), seat.person.id.clone()));
    name_pages(&mut seats);
    Ok((seats, notices))
}

/// The seat of a team's member who is known only from the team's list.
fn seat_of(member: &str, seats: &mut Vec<Seat>) -> usize {
    seats
        .iter()
        .position(|seat| seat.person.id == member)
        .unwrap_or_else(|| {
            seats.push(Seat {
                person: Person::new(member, &[]),
                ..Seat::default()
            });
            seats.len() - 1
        })
}

/// Gives the seats their places on the roster, and adds one for each student who has none.
fn enrol(seats: &mut Vec<Seat>, entrants: &[Entrant], roster: &Roster) -> Vec<String> {
    let same_ids = entrants.iter().any(|entrant| {
        matches!(
            (entrant.layout, roster.kind),
            (Layout::Canvas, RosterKind::Canvas) | (Layout::Moodle, RosterKind::Moodle)
        )
    });
    let enrolled: Vec<&Person> = roster
        .students
        .iter()
        .map(|student| &student.person)
        .collect();
    let handed_in: Vec<&Person> = seats.iter().map(|seat| &seat.person).collect();
    let pairs = pair_up(&handed_in, &enrolled, same_ids);
    let taken: HashSet<usize> = pairs.iter().flatten().copied().collect();
    let mut notices = Vec::new();
    for (seat, pair) in seats.iter_mut().zip(pairs) {
        let person = &mut seat.person;
        match pair {
            Ok(row) => {
                let listed = enrolled[row];
                seat.enrolled = Some(row);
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
    seats.extend(missing.map(|row| Seat {
        person: enrolled[row].clone(),
        enrolled: Some(row),
        ..Seat::default()
    }));
    notices
}

/// Gives each member the team's latest work. Without times, it must be the same from everyone.
fn share_work(
    name: &str,
    team: &Team,
    seats: &mut [Seat],
    entrants: &[Entrant],
    assignment: &Assignment,
) -> Result<(), GradeError> {
    let own = team
        .members
        .iter()
        .filter_map(|&member| seats[member].entrant);
    let candidates: Vec<usize> = team.entrants.iter().copied().chain(own).collect();
    if team.members.is_empty() {
        return Err(GradeError::Invalid(format!("team {name} has no members")));
    }
    let due = assignment.due.map(|due| due.0);
    let rank = |at: &usize| {
        (
            intake::rank(entrants[*at].time(), due),
            !entrants[*at].marked_late,
        )
    };
    let chosen = candidates.iter().copied().max_by_key(rank);
    let is_rival = |other: &Entrant| {
        chosen.map(|at| &entrants[at]).is_some_and(|chosen| {
            other.contents() != chosen.contents()
                && (other.time().is_none() || other.time() == chosen.time())
        })
    };
    let is_unclear = candidates.iter().any(|&at| is_rival(&entrants[at]));
    for &member in &team.members {
        let seat = &mut seats[member];
        if let Some(other) = seat.team.replace(name.to_owned()) {
            let message = format!(
                "{} is listed in team {other} and in team {name}",
                seat.person
            );
            return Err(GradeError::Invalid(message));
        }
        seat.entrant = chosen;
        take_work(seat, entrants, assignment);
        for slot in seat.slots.iter_mut().filter(|_| is_unclear) {
            slot.filed = Filed::Unidentified("The team's members handed in different work.".into());
        }
    }
    Ok(())
}

fn take_work(seat: &mut Seat, entrants: &[Entrant], assignment: &Assignment) {
    let entrant = seat.entrant.map(|at| &entrants[at]);
    let slot = |problem: &String| Slot {
        key: digest(&(problem, entrant.map(|entrant| &entrant.person.id))),
        filed: entrant.map_or(Filed::Absent, |entrant| {
            let unread = "This work is from a download that was read before the problem was added.";
            let filed = entrant.work.get(problem).cloned();
            filed.unwrap_or_else(|| Filed::Unidentified(unread.into()))
        }),
    };
    seat.slots = assignment
        .tasks
        .iter()
        .map(|task| slot(&task.name))
        .collect();
    let Some(entrant) = entrant else { return };
    let days = days_late(entrant.time(), assignment.due);
    let penalty = assignment.late_penalty;
    seat.flags = entrant.flags.clone();
    seat.late = entrant.marked_late || days.is_some();
    seat.late_share = match penalty.filter(|_| seat.late) {
        Some(penalty) => penalty.share(days.unwrap_or(1)),
        None => 0.0,
    };
    if entrant.marked_late && penalty.is_some_and(|penalty| penalty.per_day) {
        seat.flags
            .push("The download does not say how late this is, so one day was charged.".into());
    }
}

/// Each page gets a name that is safe in a path and a URL, and unique where case is ignored.
fn name_pages(seats: &mut [Seat]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for seat in seats {
        let label = seat.person.to_string();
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
        seat.page = match count {
            1 => format!("feedback/{name}.html"),
            _ => format!("feedback/{name}.{count}.html"),
        };
    }
}
