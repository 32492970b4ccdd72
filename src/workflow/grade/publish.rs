//! Writes the files of the output folder from what the store holds.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use super::marks::result_of;
use super::records::{Class, MARKS, PUBLISHED, REPORTED_GRADES, STATE, Seat};
use crate::model::{
    ClassSummary, Grade, GradeChange, Redacted, Results, RunSummary, Shard, SubmissionResult,
    digest,
};
use crate::report::{self, points};
use crate::roster::{Gradebook, History, text_cell, write_csv};
use crate::store::{Store, StoreError};

const GRADEBOOK: &str = "gradebook.csv";

/// The files of one run. One that is in the way does not hold up the others.
struct Outputs<'a> {
    store: &'a Store,
    /// Whether the last run published the same results.
    is_repeat: bool,
    names: HashSet<String>,
    refusals: Vec<String>,
}

impl Outputs<'_> {
    fn write(
        &mut self,
        name: &str,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        self.names.insert(name.to_owned());
        if self.is_repeat && self.store.is_current(name)? {
            return Ok(());
        }
        match self.store.publish_with(name, render) {
            Err(refusal @ StoreError::NotOurs(_)) => self.refusals.push(refusal.to_string()),
            written => written?,
        }
        Ok(())
    }

    /// An old gradebook or page must not be mistaken for a current one.
    fn withdraw_others(&self) -> Result<(), StoreError> {
        let published = self.store.published()?;
        let mut stale = published.iter().filter(|name| !self.names.contains(*name));
        stale.try_for_each(|name| self.store.withdraw(name))
    }
}

/// Writes all reports, and returns the results with `run` completed.
pub(super) fn publish(
    class: &Class,
    store: &Store,
    mut run: RunSummary,
) -> Result<Results, StoreError> {
    let stamp = digest(&(class, env!("CARGO_PKG_VERSION")));
    let is_repeat = store.get(STATE, PUBLISHED)? == Some(stamp.clone());
    store.remove(STATE, PUBLISHED)?;
    let mut outputs = Outputs {
        store,
        is_repeat,
        names: HashSet::new(),
        refusals: Vec::new(),
    };
    let mut results = Results::new(&class.name);
    results.origin = Some(class.origin.clone());
    results.isolation = Some(class.isolation);
    results.seed = class
        .parts
        .iter()
        .any(|part| part.has_random_tests)
        .then_some(class.seed);
    let shard = store.job().shard;
    let mut seats = Vec::new();
    for seat in class.seats.iter().filter(|seat| seat.is_in(shard)) {
        let Some(mut result) = result_of(seat, class, store)? else {
            continue;
        };
        outputs.write(&seat.page, |out| {
            report::feedback_page(&Redacted::only(&results, &result), out)
        })?;
        drop_evidence(&mut result);
        results.submissions.push(result);
        seats.push(seat);
    }
    let mut notices = class.notices.clone();
    if let Some(gradebook) = class.gradebook.as_ref().filter(|_| shard == Shard::WHOLE) {
        let (sheet, conflicts) = fill(gradebook, &seats, &results.submissions, store)?;
        outputs.write(GRADEBOOK, |out| out.write_all(&sheet))?;
        notices.extend(conflicts);
        run.gradebook = Some(GRADEBOOK.into());
    }
    results.class = Some(ClassSummary { notices, run: None });
    outputs.write("grades.csv", |out| {
        out.write_all(&grades_csv(class, &results.submissions))
    })?;
    outputs.write("results.json", |out| report::json(&results, out))?;
    outputs.write("index.html", |out| report::index_page(&results, out))?;
    outputs.withdraw_others()?;

    let before: Option<BTreeMap<String, Grade>> = store.get(STATE, REPORTED_GRADES)?;
    let grades = seats.iter().zip(&results.submissions);
    let grades = grades.map(|(seat, result)| (&seat.person, grade_of(result)));
    if let Some(before) = before {
        let changed = grades
            .clone()
            .filter(|(person, now)| before.get(&person.id) != Some(now));
        run.changes
            .extend(changed.map(|(person, after)| GradeChange {
                name: person.name.clone(),
                id: person.id.clone(),
                before: before.get(&person.id).copied(),
                after,
            }));
    }
    if outputs.refusals.is_empty() {
        let grades: BTreeMap<_, _> = grades.map(|(person, grade)| (&person.id, grade)).collect();
        store.put(STATE, REPORTED_GRADES, &grades)?;
        store.put(STATE, PUBLISHED, &stamp)?;
    } else {
        results.error = Some(outputs.refusals.join("\n"));
    }
    results.class.get_or_insert_default().run = Some(run);
    Ok(results)
}

fn grade_of(result: &SubmissionResult) -> Grade {
    Grade {
        verdict: result.verdict(),
        score: result.score,
    }
}

/// The evidence of every failed test of a whole class would fill the memory.
fn drop_evidence(result: &mut SubmissionResult) {
    for test in &mut result.tests {
        test.ruling.detail = None;
    }
    result.tests.shrink_to_fit();
    result.parts.iter_mut().for_each(drop_evidence);
}

fn fill(
    gradebook: &Gradebook,
    seats: &[&Seat],
    results: &[SubmissionResult],
    store: &Store,
) -> Result<(Vec<u8>, Vec<String>), StoreError> {
    let mut scores = vec![None; gradebook.roster.students.len()];
    for (seat, result) in seats.iter().zip(results) {
        if let Some(row) = seat.enrolled {
            scores[row] = result.score;
        }
    }
    let max_score = results.first().map_or(0.0, |result| result.max_score);
    let mut history: History = store.get(MARKS, &gradebook.title)?.unwrap_or_default();
    let filled = gradebook.fill(&scores, max_score, &mut history);
    store.put(MARKS, &gradebook.title, &history)?;
    Ok(filled)
}

fn grades_csv(class: &Class, results: &[SubmissionResult]) -> Vec<u8> {
    let parts = class.parts.iter().filter(|_| class.has_parts);
    let header = ["student", "id", "verdict", "score", "max_score"]
        .into_iter()
        .chain(parts.map(|part| part.name.as_str()))
        .chain(["language", "submitted_at", "late", "late_penalty", "team"])
        .chain(["override", "flags", "message", "feedback"]);
    let header = header.map(text_cell).collect();
    write_csv(std::iter::once(header).chain(results.iter().map(row)), true)
}

fn row(result: &SubmissionResult) -> Vec<String> {
    let student = result.student.clone().unwrap_or_default();
    let number = |score: Option<f64>| score.map(points).unwrap_or_default();
    let programs = std::iter::once(result).chain(&result.parts);
    let mut languages: Vec<&str> = programs.filter_map(|it| it.language.as_deref()).collect();
    languages.dedup();
    let reasons = student
        .overrides
        .iter()
        .map(|change| match change.reason.as_str() {
            "" => "yes",
            reason => reason,
        });
    let mut cells = vec![
        text_cell(&result.name),
        text_cell(&student.id),
        result.verdict().to_string(),
        number(result.score),
        points(result.max_score),
    ];
    cells.extend(result.parts.iter().map(|part| number(part.score)));
    cells.extend([
        text_cell(&languages.join(" ")),
        student.submitted_at.unwrap_or_default(),
        if student.late { "yes" } else { "" }.to_owned(),
        number(student.late_penalty),
        text_cell(&student.team.unwrap_or_default()),
        text_cell(&reasons.collect::<Vec<_>>().join("; ")),
        text_cell(&student.flags.join(" ")),
        text_cell(result.ruling.message.lines().next().unwrap_or_default()),
        student.page,
    ]);
    cells
}
