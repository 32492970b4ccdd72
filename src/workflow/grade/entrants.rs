//! Files each student's programs in the store, beside those of earlier downloads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use super::assignment::{Assignment, Task};
use super::records::{Entrant, Filed, Manifest};
use super::{GradeError, Options};
use crate::archive::Node;
use crate::intake::{self, Attempt, Download, Handin, Layout, Pick, Work};
use crate::language::Catalog;
use crate::model::{Source, excerpt};
use crate::roster::Person;
use crate::store::Store;

/// Reads students' files, one student at a time.
pub(super) struct Filer<'a> {
    assignment: &'a Assignment,
    catalog: &'a Catalog,
    store: &'a Store,
    /// The language and entry that the teacher has set.
    stated: Source,
    /// The names of the example solutions, by their likeness.
    examples: HashMap<blake3::Hash, &'a str>,
}

impl<'a> Filer<'a> {
    pub fn new(
        assignment: &'a Assignment,
        options: &Options,
        catalog: &'a Catalog,
        store: &'a Store,
    ) -> io::Result<Self> {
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
            stated: Source {
                language: options.language.clone(),
                entry: options.entry.clone(),
                ..Source::new("", Vec::new())
            },
            examples: examples.collect::<io::Result<_>>()?,
        })
    }

    /// Brings `entrants` up to date with a download, and returns what the teacher should know.
    pub fn update(
        &self,
        entrants: &mut Vec<Entrant>,
        download: Download,
    ) -> Result<Vec<String>, GradeError> {
        let due = self.assignment.due.map(|due| due.0);
        let places = entrants.iter().enumerate();
        let places: HashMap<String, usize> = places
            .map(|(at, old)| (old.person.id.clone(), at))
            .collect();
        for handin in &download.handins {
            let mut entrant = self.read(handin, download.layout)?;
            let Some(old) = places.get(&handin.id).map(|&at| &mut entrants[at]) else {
                entrants.push(entrant);
                continue;
            };
            let both_timed = old.time().is_some() && entrant.time().is_some();
            if both_timed && intake::rank(old.time(), due) > intake::rank(entrant.time(), due) {
                let flag = "The attempt that counts is from an earlier download.".to_owned();
                if !old.flags.contains(&flag) {
                    old.flags.push(flag);
                }
                continue;
            }
            if !entrant.person.has_name() {
                entrant.person = old.person.clone();
            }
            *old = entrant;
        }
        let mut notices = download.notices;
        let present: HashSet<&String> = download.handins.iter().map(|handin| &handin.id).collect();
        let kept = entrants
            .iter()
            .filter(|old| !present.contains(&old.person.id));
        let kept = excerpt::listed(kept.map(|old| old.person.name.clone()));
        if !kept.is_empty() {
            notices.push(format!("Kept from an earlier download: {kept}."));
        }
        if due.is_some() && entrants.iter().all(|entrant| entrant.time().is_none()) {
            notices.push("The download has no times, so the deadline was not applied.".into());
        }
        Ok(notices)
    }

    fn read(&self, handin: &Handin, layout: Layout) -> Result<Entrant, GradeError> {
        let due = self.assignment.due.map(|due| due.0);
        let attempts = &handin.attempts;
        let chosen = (0..attempts.len()).max_by_key(|&at| intake::rank(attempts[at].time, due));
        let (earlier, rest) = attempts.split_at(chosen.unwrap_or(0));
        let (attempt, later) = rest.split_first().expect("a handin has an attempt");
        let mut flags = Vec::new();
        if !later.is_empty() {
            flags.push("An attempt from after the deadline was not graded.".to_owned());
        }
        let tasks = &self.assignment.tasks;
        let filed = match attempt.read() {
            Ok(work) => {
                let replaced =
                    |name| format!("{name} was left out for a later upload of that name.");
                flags.extend(work.superseded.iter().map(replaced));
                self.file_work(&work, earlier)?
            }
            Err(error) => {
                let reason = format!("The files cannot be used: {error}.");
                vec![Filed::Unidentified(reason); tasks.len()]
            }
        };
        let names = tasks.iter().map(|task| task.name.clone());
        Ok(Entrant {
            person: Person {
                id: handin.id.clone(),
                name: handin.name.clone(),
                aliases: handin.login.iter().cloned().collect(),
            },
            layout,
            submitted_at: attempt.time.map(|time| time.to_string()),
            marked_late: attempt.late,
            work: names.zip(filed).collect::<BTreeMap<_, _>>(),
            flags,
        })
    }

    /// A problem with no file counts as not done only if nothing else could be the answer to it.
    fn file_work(&self, work: &Work, earlier: &[Attempt]) -> Result<Vec<Filed>, GradeError> {
        let tasks = &self.assignment.tasks;
        let pick = |task: &Task| work.pick(task.patterns.as_ref(), &self.stated, self.catalog);
        let picks: Vec<Pick> = tasks.iter().map(pick).collect();
        let may_be_misnamed = || {
            let patterns: Vec<_> = tasks
                .iter()
                .filter_map(|task| task.patterns.as_ref())
                .collect();
            let used: Vec<_> = picks.iter().filter_map(Pick::program).collect();
            used.is_empty() || work.has_stray_program(&patterns, &used, self.catalog)
        };
        let was_in_earlier = |task: &Task| {
            let mut works = earlier.iter().filter_map(|attempt| attempt.read().ok());
            works.any(|work| {
                task.patterns
                    .iter()
                    .any(|patterns| work.matches_any(patterns))
            })
        };
        let file = |(pick, task): (&Pick, &Task)| {
            Ok(match pick {
                Pick::Program(source) => Filed::Program(self.file_program(source)?),
                Pick::Unmatched(reason) if was_in_earlier(task) => {
                    Filed::Unidentified(format!("{reason} An earlier attempt has one."))
                }
                Pick::Unmatched(_) if !may_be_misnamed() => Filed::Absent,
                Pick::Unidentified(reason) | Pick::Unmatched(reason) => {
                    Filed::Unidentified(reason.clone())
                }
            })
        };
        picks.iter().zip(tasks).map(file).collect()
    }

    /// Files the program that the teacher puts in place of a student's.
    pub fn file_replacement(&self, path: &Path, place: &str) -> Result<Manifest, GradeError> {
        let fail = |reason: &str| GradeError::Invalid(format!("{place}: {reason}"));
        let work = Node::at(path).and_then(|node| Work::of_node(&node));
        let work = work.map_err(|error| fail(&error.to_string()))?;
        match work.pick(None, &self.stated, self.catalog) {
            Pick::Program(source) => self.file_program(&source),
            Pick::Unidentified(reason) | Pick::Unmatched(reason) => Err(fail(&reason)),
        }
    }

    fn file_program(&self, source: &Source) -> Result<Manifest, GradeError> {
        let mut files = Vec::new();
        for file in &source.files {
            files.push((
                file.path.clone(),
                self.store.put_content(&file.data.read()?)?,
            ));
        }
        Ok(Manifest {
            files,
            language: source.language.clone(),
            entry: source.entry.clone(),
            copy_of: self
                .examples
                .get(&likeness(source)?)
                .map(|&name| name.to_owned()),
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
