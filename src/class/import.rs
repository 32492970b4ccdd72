//! Puts every attempt of a download in the store, beside those of earlier downloads.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use jiff::tz::TimeZone;

use super::assignment::{Assignment, Task};
use super::download::{AttemptFiles, Download, Layout, Pick, Uploader};
use super::error::ClassError;
use super::records::{Attempt, StoredProgram, Submission, Work};
use super::sheets::Person;
use crate::archive::Node;
use crate::language::Catalog;
use crate::model::{Source, excerpt};
use crate::store::{Store, StoreError};

/// Moodle's download has no times, and its worksheet may be older.
const STALE: &str = "The files have changed and the worksheet's time has not, so this may be late. Download the worksheet again.";

/// Reads students' files, one attempt at a time.
pub struct Importer<'a> {
    assignment: &'a Assignment,
    catalog: &'a Catalog,
    store: &'a Store,
    /// The language and entry that the teacher has set.
    stated: Source,
    /// The names of the example solutions, by their likeness.
    examples: HashMap<blake3::Hash, &'a str>,
}

impl<'a> Importer<'a> {
    pub fn new(
        assignment: &'a Assignment,
        stated: Source,
        catalog: &'a Catalog,
        store: &'a Store,
    ) -> Result<Self, StoreError> {
        let examples = assignment
            .tasks
            .iter()
            .flat_map(|task| &task.problem.examples);
        let examples =
            examples.map(|example| Ok((likeness(&example.source)?, &*example.source.name)));
        Ok(Self {
            assignment,
            catalog,
            store,
            stated,
            examples: examples.collect::<io::Result<_>>()?,
        })
    }

    /// Adds a download to `submissions`, and returns what the teacher should know.
    pub fn import(
        &self,
        download: Download,
        submissions: &mut Vec<Submission>,
    ) -> Result<Vec<String>, StoreError> {
        let ids = submissions.iter().map(|old| old.person.id.clone());
        let places: HashMap<String, usize> = ids.zip(0..).collect();
        for uploader in &download.uploaders {
            let attempts = self.attempts(uploader)?;
            let mut new = Submission {
                person: Person {
                    id: uploader.id.clone(),
                    name: uploader.name.clone(),
                    aliases: uploader.logins.clone(),
                },
                layout: download.layout,
                in_last_download: attempts.len(),
                attempts,
                team: uploader.team.clone(),
                feedback_name: uploader.feedback_name.clone(),
            };
            let Some(old) = places.get(&uploader.id).map(|&at| &mut submissions[at]) else {
                submissions.push(new);
                continue;
            };
            let is_stale = |new: &Attempt| {
                let has_other_files = |old: &Attempt| {
                    new.submitted_at.is_some()
                        && old.submitted_at == new.submitted_at
                        && (old.files_hash != new.files_hash
                            || old.flags.iter().any(|it| it == STALE))
                };
                download.layout == Layout::Moodle && old.attempts.iter().any(has_other_files)
            };
            for attempt in new.attempts.iter_mut().filter(|it| is_stale(it)) {
                attempt.flags.push(STALE.to_owned());
            }
            old.attempts
                .retain(|old| !new.attempts.iter().any(|new| new.is_same(old)));
            new.attempts.splice(..0, old.attempts.drain(..));
            if !new.person.has_name() {
                new.person = old.person.clone();
            }
            *old = new;
        }
        let mut notices = download.notices;
        let present: HashSet<&String> = download.uploaders.iter().map(|it| &it.id).collect();
        let kept = submissions
            .iter()
            .filter(|old| !present.contains(&old.person.id));
        let kept = excerpt::listed(kept.map(|old| &old.person.name));
        if !kept.is_empty() {
            notices.push(format!("Kept from an earlier download: {kept}."));
        }
        let mut latest = submissions.iter().filter_map(|it| it.attempts.last());
        if self.assignment.due.is_some() && latest.all(|it| it.submitted_at.is_none()) {
            notices.push(match download.layout {
                Layout::Moodle => "The download has no times, so the deadline was not applied. Give the grading worksheet as --roster.",
                Layout::Canvas => "The download has no times, so the deadline was not applied: Canvas's own LATE counts.",
                _ => "The download has no times, so the deadline was not applied.",
            }.into());
        } else if self.assignment.due.is_some() && download.layout == Layout::Gradescope {
            let zone = TimeZone::system();
            let zone = zone.iana_name().unwrap_or("this machine's");
            notices.push(format!(
                "The deadline is taken to be in the time zone {zone}. Set TZ for another."
            ));
        }
        Ok(notices)
    }

    fn attempts(&self, uploader: &Uploader) -> Result<Vec<Attempt>, StoreError> {
        let tasks = &self.assignment.tasks;
        let mut attempts = Vec::new();
        // For each problem, whether an attempt so far had a file of the right name.
        let mut had_file = vec![false; tasks.len()];
        for uploads in &uploader.attempts {
            let (work, files_hash, superseded) = match uploads.read() {
                Ok(files) => (
                    self.work_in(&files, &mut had_file)?,
                    files.hash()?,
                    files.superseded,
                ),
                Err(error) => {
                    let reason = format!("The files cannot be used: {error}.");
                    (
                        vec![Work::Unidentified(reason); tasks.len()],
                        String::new(),
                        Vec::new(),
                    )
                }
            };
            let flag = |name| format!("{name} was left out for a later upload of that name.");
            attempts.push(Attempt {
                submitted_at: uploads.time,
                marked_late: uploads.late,
                files_hash,
                work: tasks
                    .iter()
                    .map(|task| task.name.clone())
                    .zip(work)
                    .collect(),
                flags: superseded.iter().map(flag).collect(),
            });
        }
        Ok(attempts)
    }

    /// A problem with no file counts as not done only if nothing else could be the answer to it.
    fn work_in(
        &self,
        files: &AttemptFiles,
        had_file: &mut [bool],
    ) -> Result<Vec<Work>, StoreError> {
        let tasks = &self.assignment.tasks;
        let pick = |task: &Task| {
            files.pick(
                task.patterns.as_ref(),
                &self.stated,
                &task.problem.admission,
                self.catalog,
            )
        };
        let picks: Vec<Pick> = tasks.iter().map(pick).collect();
        let may_be_misnamed = || {
            let patterns = Vec::from_iter(tasks.iter().flat_map(|task| &task.patterns));
            let used: Vec<_> = picks.iter().filter_map(Pick::program).collect();
            used.is_empty() || files.has_stray_program(&patterns, &used, self.catalog)
        };
        let mut work = Vec::new();
        for ((pick, task), had_file) in picks.iter().zip(tasks).zip(had_file) {
            work.push(match pick {
                Pick::Program(source) => Work::Program(self.store_program(source)?),
                Pick::Unmatched(reason) if *had_file => {
                    Work::Unidentified(format!("{reason} An earlier attempt has one."))
                }
                Pick::Unmatched(_) if !may_be_misnamed() => Work::Absent,
                Pick::Unidentified(reason) | Pick::Unmatched(reason) => {
                    Work::Unidentified(reason.clone())
                }
            });
            *had_file |= task.patterns.iter().any(|it| files.matches_any(it));
        }
        Ok(work)
    }

    /// Stores the program that the teacher puts in place of a student's, for the problem at `task`.
    pub(super) fn replacement(
        &self,
        task: usize,
        path: &Path,
        place: &str,
    ) -> Result<StoredProgram, ClassError> {
        let fail = |reason: &str| ClassError::Invalid(format!("{place}: {reason}"));
        let files = Node::at(path).and_then(|node| AttemptFiles::of_node(&node));
        let files = files.map_err(|error| fail(&error.to_string()))?;
        match files.pick(
            None,
            &self.stated,
            &self.assignment.tasks[task].problem.admission,
            self.catalog,
        ) {
            Pick::Program(source) => Ok(self.store_program(&source)?),
            Pick::Unidentified(reason) | Pick::Unmatched(reason) => Err(fail(&reason)),
        }
    }

    fn store_program(&self, source: &Source) -> Result<StoredProgram, StoreError> {
        let mut files = Vec::new();
        for file in &source.files {
            let hash = self.store.put_content(&file.data.read()?)?;
            files.push((file.path.clone(), hash));
        }
        Ok(StoredProgram {
            files,
            language: source.language.clone(),
            entry: source.entry.clone(),
            copy_of: self.examples.get(&likeness(source)?).map(|&it| it.into()),
        })
    }
}

/// A hash that ignores file names and white space, which copying by hand changes.
fn likeness(source: &Source) -> io::Result<blake3::Hash> {
    let mut hashes = Vec::new();
    for file in &source.files {
        let mut content = file.data.read()?.into_owned();
        content.retain(u8::is_ascii_graphic);
        hashes.push(*blake3::hash(&content).as_bytes());
    }
    hashes.sort_unstable();
    Ok(blake3::hash(hashes.as_flattened()))
}
