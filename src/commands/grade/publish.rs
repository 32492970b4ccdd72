//! Writes the files of the output folder from what the store holds.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::class::sheets::{Gradebook, History};
use crate::class::{Class, StudentRecord, StudentResult};
use crate::model::{
    Cause, ClassSummary, Redacted, Results, RunSummary, Shard, SubmissionResult, digest, excerpt,
};
use crate::report;
use crate::store::{Store, StoreError};

/// The kind of the record that has a hash of all that the reports were last made from.
const PUBLISHED: &str = "published";
/// The kind of the records of the marks written into gradebooks, by the title of their column.
const MARKS: &str = "marks";
const GRADEBOOK: &str = "gradebook.csv";

/// The files of one run. One that is in the way does not hold up the others.
struct Outputs<'a> {
    store: &'a Store,
    /// Whether the last run published the same results.
    is_repeat: bool,
    names: HashSet<String>,
    blocked: Vec<String>,
}

impl Outputs<'_> {
    fn write(
        &mut self,
        name: &str,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        self.names.insert(name.to_owned());
        if self.is_repeat && self.store.is_published(name)? {
            return Ok(());
        }
        match self.store.publish(name, render) {
            Err(error @ StoreError::NotOurs(_)) => self.blocked.push(error.to_string()),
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
pub fn publish(class: &Class, store: &Store, mut run: RunSummary) -> Result<Results, StoreError> {
    let stamp = digest(&(class, store.revision()?, env!("CARGO_PKG_VERSION")));
    let is_repeat = store.get(PUBLISHED, "")? == Some(stamp.clone());
    store.remove(PUBLISHED, "")?;
    let mut outputs = Outputs {
        store,
        is_repeat,
        names: HashSet::new(),
        blocked: Vec::new(),
    };
    let mut results = Results::new(&class.name);
    results.origin = Some(class.origin.clone());
    results.isolation = Some(class.isolation);
    results.seed = class.seed_in_use();
    let shard = store.job().shard;
    let mut students = Vec::new();
    for student in class.students_in(shard) {
        let Some(result) = StudentResult::of(student, class, store)? else {
            continue;
        };
        let mut result = result.into_entry(class);
        outputs.write(&student.page, |out| {
            report::feedback_page(&Redacted::only(&results, &result), out)
        })?;
        result.drop_evidence_of_tests();
        results.submissions.push(result);
        students.push(student);
    }
    let mut notices = class.notices.clone();
    notices.extend(about_prompts(&results.submissions));
    if let Some(gradebook) = class.gradebook.as_ref().filter(|_| shard == Shard::WHOLE) {
        let (sheet, conflicts) = fill(gradebook, &students, &results.submissions, store)?;
        outputs.write(GRADEBOOK, |out| out.write_all(&sheet))?;
        notices.extend(conflicts);
        run.gradebook = Some(GRADEBOOK.into());
    }
    results.class = Some(ClassSummary { notices, run: None });
    outputs.write("grades.csv", |out| {
        out.write_all(&report::grades_csv(class, &results.submissions))
    })?;
    outputs.write("results.json", |out| report::json(&results, out))?;
    outputs.write("index.html", |out| report::index_page(&results, out))?;
    outputs.withdraw_others()?;

    let grades = students.iter().zip(&results.submissions);
    let changes = store
        .changes(grades.map(|(it, result)| (&*it.person.id, &*it.person.name, result.grade())))?;
    if outputs.blocked.is_empty() {
        changes.commit(store)?;
        store.put(PUBLISHED, "", &stamp)?;
    } else {
        results.error = Some(outputs.blocked.join("\n"));
    }
    run.changes = changes.list;
    results.class.get_or_insert_default().run = Some(run);
    Ok(results)
}

/// Tells the teacher if several students lose marks to their prompts alone.
fn about_prompts(students: &[SubmissionResult]) -> Option<String> {
    let fails_by_prompts = |result: &SubmissionResult| {
        let mut failed = result
            .tests
            .iter()
            .filter(|it| it.verdict().is_failure())
            .peekable();
        failed.peek().is_some() && failed.all(|it| it.ruling.cause == Some(Cause::Prompt))
    };
    let is_affected =
        |it: &&SubmissionResult| fails_by_prompts(it) || it.parts.iter().any(fails_by_prompts);
    let names = Vec::from_iter(students.iter().filter(is_affected).map(|it| &it.name));
    (names.len() > 1).then(|| {
        format!(
            "{} students fail only because they print other text, such as a prompt, before the right answer: {}. \
             To accept that, write kind = \"ending\" under [checker] in a problem.toml.",
            names.len(),
            excerpt::listed(names.iter())
        )
    })
}

fn fill(
    gradebook: &Gradebook,
    students: &[&StudentRecord],
    results: &[SubmissionResult],
    store: &Store,
) -> Result<(Vec<u8>, Vec<String>), StoreError> {
    let mut scores = vec![None; gradebook.roster.students.len()];
    for (student, result) in students.iter().zip(results) {
        if let Some(row) = student.roster_row {
            scores[row] = result.score;
        }
    }
    let max_score = results.first().map_or(0.0, |result| result.max_score);
    let mut history: History = store.get(MARKS, &gradebook.title)?.unwrap_or_default();
    let filled = gradebook.fill(&scores, max_score, &mut history);
    store.put(MARKS, &gradebook.title, &history)?;
    Ok(filled)
}
