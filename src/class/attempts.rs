//! Decides which of a student's attempts may count, and how late each is.

use std::collections::HashSet;

use super::assignment::{Assignment, Task};
use super::deadline::{Due, days_late};
use super::records::{Attempt, Candidate, ProblemWork, StudentRecord, Submission, Work};
use crate::model::digest;

/// Gives `student` their attempts, with the flags on those. `shared` has the places of the other
/// submissions of their team.
pub(super) fn take_work(
    student: &mut StudentRecord,
    shared: &[usize],
    submissions: &[Submission],
    assignment: &Assignment,
) {
    let Some(place) = student.submission else {
        let absent = |task: &Task| ProblemWork {
            subject: digest(&(&task.name, None::<&str>)),
            work: Work::Absent,
        };
        student.usual.problems = assignment.tasks.iter().map(absent).collect();
        return;
    };
    let (submission, due) = (&submissions[place], student.due.map(Due));
    let is_extended = student.overrides.iter().any(|it| it.due.is_some());
    let terms = Terms {
        assignment,
        due,
        is_extended,
    };
    let attempts = &submission.attempts;
    // Where there are no times, an extension covers all that is marked late.
    let is_untimed = attempts.last().is_some_and(|it| it.submitted_at.is_none());
    let at = submission.counted(due.filter(|_| !(is_untimed && is_extended)));
    student.usual = terms.candidate(submission, at);
    if assignment.late_penalty.is_some() {
        let all = shared.iter().chain([&place]).map(|&it| &submissions[it]);
        let all = all.flat_map(|it| (0..it.attempts.len()).rev().map(move |at| (it, at)));
        let mut all = Vec::from_iter(
            all.map(|(it, at)| (terms.candidate(it, at), it.attempts[at].contents())),
        );
        // Of attempts with the same programs, only the least late can be the best.
        all.sort_by(|a, b| a.0.late_share.total_cmp(&b.0.late_share));
        let own = attempts[at].contents();
        all.retain(|it| it.1 != own || it.0.late_share < student.usual.late_share);
        let mut seen = HashSet::new();
        student.rivals = all
            .into_iter()
            .filter(|it| seen.insert(it.1.clone()))
            .map(|it| it.0)
            .collect();
    }
    let (attempt, is_alone) = (&attempts[at], student.rivals.is_empty());
    let has_later = |time| attempts.iter().any(|it| it.submitted_at > Some(time));
    let is_passed_over =
        attempt.submitted_at.is_some_and(has_later) || is_untimed && at + 1 < attempts.len();
    let flags = [
        (
            assignment.late_penalty.is_none() && is_passed_over,
            "An attempt from after the deadline was not graded.",
        ),
        (
            is_alone && at + submission.in_last_download < attempts.len(),
            "The attempt that counts is from an earlier download.",
        ),
    ];
    let flags = flags
        .into_iter()
        .filter(|flag| flag.0)
        .map(|flag| flag.1.to_owned());
    student
        .flags
        .extend(flags.chain(attempt.flags.iter().cloned()));
}

/// One student's deadline, and the assignment's rules.
struct Terms<'a> {
    assignment: &'a Assignment,
    due: Option<Due>,
    is_extended: bool,
}

impl Terms<'_> {
    fn candidate(&self, submission: &Submission, at: usize) -> Candidate {
        let Attempt {
            submitted_at,
            marked_late,
            work,
            ..
        } = &submission.attempts[at];
        let (id, usual) = (
            &submission.person.id,
            &submission.attempts[submission.counted(self.assignment.due)],
        );
        let work_on = |task: &Task| {
            let unread = "This work is from a download that was read before the problem was added.";
            let work = work
                .get(&task.name)
                .cloned()
                .unwrap_or_else(|| Work::Unidentified(unread.into()));
            ProblemWork {
                // A program that has not changed between attempts is judged once.
                subject: match usual.work.get(&task.name) == Some(&work) {
                    true => digest(&(&task.name, id)),
                    false => digest(&(&task.name, id, &work)),
                },
                work,
            }
        };
        let days = days_late(*submitted_at, self.due);
        let late = *marked_late && !self.is_extended || days.is_some();
        let penalty = self.assignment.late_penalty.filter(|_| late);
        let guess = match penalty {
            _ if !marked_late || submitted_at.is_some() => None,
            _ if self.is_extended => Some("the extension was taken to cover it"),
            Some(penalty) if penalty.per_day => Some("one day was charged"),
            _ => None,
        };
        Candidate {
            flag: guess.map(|it| format!("The download does not say how late this is, so {it}.")),
            submitted_at: *submitted_at,
            number: [at + 1, submission.attempts.len()],
            problems: self.assignment.tasks.iter().map(work_on).collect(),
            late,
            late_share: penalty.map_or(0.0, |penalty| penalty.share(days.unwrap_or(1))),
        }
    }
}
