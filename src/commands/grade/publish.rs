//! Writes the files of the output folder from what the store holds.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

use super::feedback;
use super::outputs::Outputs;
use crate::class::download::SOURCES;
use crate::class::sheets::{Gradebook, History};
use crate::class::{Candidate, Class, StudentRecord, StudentResult};
use crate::model::{
    Cause, ClassSummary, Redacted, Results, RunSummary, Shard, Student, SubmissionResult, digest,
    excerpt,
};
use crate::report;
use crate::store::{Store, StoreError};

/// The kind of the record that has a hash of all that the reports were last made from.
const PUBLISHED: &str = "published";
/// The kind of the records of the marks written into gradebooks, by the title of their column.
const MARKS: &str = "marks";
const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK: &str = "feedback.zip";
/// How a disk refuses a name from an archive: it is too long, has a NUL, or is a file's and a folder's.
const BAD_NAME: [ErrorKind; 4] = [
    ErrorKind::InvalidFilename,
    ErrorKind::InvalidInput,
    ErrorKind::NotADirectory,
    ErrorKind::AlreadyExists,
];

/// Writes all reports, and returns the results with `run` completed.
pub fn publish(class: &Class, store: &Store, mut run: RunSummary) -> Result<Results, StoreError> {
    let stamp = digest(&(class, store.revision()?, env!("CARGO_PKG_VERSION")));
    let is_repeat = store.get(PUBLISHED, "")? == Some(stamp.clone());
    store.remove(PUBLISHED, "")?;
    let mut outputs = Outputs::new(store, is_repeat);
    let mut results = Results::new(&class.name);
    results.origin = Some(class.origin.clone());
    results.isolation = Some(class.isolation);
    results.seed = class.seed_in_use();
    let shard = store.job().shard;
    let (mut students, mut sources) = (Vec::new(), Vec::new());
    let mut entries = Vec::new();
    for student in class.students_in(shard) {
        let Some((result, counted)) = StudentResult::of(student, class, store)? else {
            continue;
        };
        let mut result = result.into_entry(class);
        outputs.write(&student.page, |out| {
            report::feedback_page(&Redacted::only(&results, &result), out)
        })?;
        let files = judged_files(class, counted);
        let review = result
            .student
            .as_ref()
            .map(Student::review_page)
            .unwrap_or_default();
        outputs.write(&review, |out| {
            let read = |(name, hash): &(String, &str)| {
                (name.clone(), store.content(hash).unwrap_or_default())
            };
            report::review_page(
                &results,
                &result,
                &Vec::from_iter(files.iter().map(read)),
                out,
            )
        })?;
        let folder = Path::new(&student.page)
            .file_stem()
            .unwrap_or_default()
            .display();
        sources.extend(
            files
                .into_iter()
                .map(|(name, hash)| (format!("{SOURCES}/{folder}/{name}"), hash)),
        );
        result.drop_evidence_of_tests();
        entries.push(result);
        students.push(student);
    }
    if shard == Shard::WHOLE && !feedback::entries(class).is_empty() {
        outputs.write(FEEDBACK, |out| feedback::write(class, &results, store, out))?;
        run.feedback = Some(FEEDBACK.into());
    }
    results.submissions = entries;
    let mut notices = class.notices.clone();
    notices.extend(about_prompts(&results.submissions));
    if let Some(gradebook) = class.gradebook.as_ref().filter(|_| shard == Shard::WHOLE) {
        let sheet = fill(
            gradebook,
            &students,
            &mut results.submissions,
            &mut notices,
            store,
        )?;
        outputs.write(GRADEBOOK, |out| out.write_all(&sheet))?;
        run.gradebook = Some(GRADEBOOK.into());
    }
    let about_students = results.submissions.iter().flat_map(|it| &it.student);
    notices.extend(about_students.flat_map(|it| it.concerns.clone()));
    results.class = Some(ClassSummary { notices, run: None });
    outputs.write("grades.csv", |out| {
        out.write_all(&report::grades_csv(class, &results.submissions))
    })?;
    outputs.write("results.json", |out| report::json(&results, out))?;
    outputs.write("index.html", |out| report::index_page(&results, out))?;
    // An old file may be in the way of a new folder, so it goes first.
    sources.iter().for_each(|(name, _)| outputs.announce(name));
    outputs.withdraw_others()?;
    for (name, hash) in sources {
        // A damaged file, or a name that no disk takes, shows in the student's verdict.
        let Ok(content) = store.content(hash) else {
            continue;
        };
        match outputs.write(&name, |out| out.write_all(&content)) {
            Err(StoreError::Io { cause, .. }) if BAD_NAME.contains(&cause.kind()) => {}
            written => written?,
        }
    }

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

/// The name and the hash of each file of an attempt. Those of an assignment are under their problem's name.
fn judged_files<'a>(class: &Class, attempt: &'a Candidate) -> Vec<(String, &'a str)> {
    let mut files = Vec::new();
    for (own, problem) in attempt.problems.iter().zip(&class.problems) {
        let folder = Path::new(if class.problems.len() > 1 {
            &*problem.name
        } else {
            ""
        });
        let named = own.work.program().into_iter().flat_map(|it| &it.files);
        files.extend(named.map(|(path, hash)| (folder.join(path).display().to_string(), &**hash)));
    }
    files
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

/// The gradebook to upload. What there is to say of it goes to its students, or to `notices`.
fn fill(
    gradebook: &Gradebook,
    students: &[&StudentRecord],
    results: &mut [SubmissionResult],
    notices: &mut Vec<String>,
    store: &Store,
) -> Result<Vec<u8>, StoreError> {
    let places: HashMap<_, _> = students
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((it.roster_row?, at)))
        .collect();
    let rows = 0..gradebook.roster.students.len();
    let scores = Vec::from_iter(rows.map(|row| results[*places.get(&row)?].score));
    let max_score = results.first().map_or(0.0, |result| result.max_score);
    let mut history: History = store.get(MARKS, &gradebook.title)?.unwrap_or_default();
    let (sheet, found) = gradebook.fill(&scores, max_score, &mut history);
    store.put(MARKS, &gradebook.title, &history)?;
    for (row, notice) in found {
        match row.and_then(|row| results[*places.get(&row)?].student.as_mut()) {
            Some(student) => student.concerns.push(notice),
            None => notices.push(notice),
        }
    }
    Ok(sheet)
}
