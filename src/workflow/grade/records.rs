//! What `grade` keeps in the store. The reports are made from this alone, so `merge` needs neither
//! the problems nor the download.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::intake::Layout;
use crate::model::{Isolation, Limits, NamedFile, Override, Shard, Source, digest};
use crate::roster::{Gradebook, Person};
use crate::store::{Store, StoreError};

/// The table of single values, and their keys.
pub(super) const STATE: &str = "state";
pub(super) const CLASS: &str = "class";
/// Present while every student of the shard has an up-to-date result.
pub(super) const FINISHED: &str = "finished";
/// A hash of the class that the reports were made for. It is removed before any result changes.
pub(super) const PUBLISHED: &str = "published";
pub(super) const REPORTED_GRADES: &str = "reported grades";
/// The marks written into gradebooks, by the title of their column.
pub(super) const MARKS: &str = "marks";
/// The result of each program, by [`Slot::key`].
pub(super) const JUDGED: &str = "judged";
/// The keys of the failed programs for which no small failing input has been looked for yet.
pub(super) const UNSEARCHED: &str = "unsearched";

/// A class and all that its grades depend on. Every shard holds the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Class {
    pub name: String,
    pub origin: String,
    pub isolation: Isolation,
    /// Whether it is an assignment, whose results list each problem as a part.
    pub has_parts: bool,
    pub parts: Vec<Part>,
    pub seed: u64,
    /// Everyone who ever handed in, in the order of first sight, so that shards keep their share.
    pub entrants: Vec<Entrant>,
    /// Everyone who gets a grade, by name.
    pub seats: Vec<Seat>,
    pub gradebook: Option<Gradebook>,
    pub overrides_file: Option<PathBuf>,
    pub notices: Vec<String>,
}

/// One problem, as it was judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Part {
    pub name: String,
    /// Its real path; none if it is bundled.
    pub path: Option<PathBuf>,
    pub points: f64,
    pub limits: Limits,
    /// Whether the time limit comes from timing the example solutions.
    pub derives_limit: bool,
    /// The fingerprint of its checker.
    pub checker: String,
    /// The fingerprints of its own tests.
    pub tests: Vec<String>,
    pub has_random_tests: bool,
    /// A hash of its tests' names and visibility, the scoring, and whether all tests are run.
    pub scoring: String,
}

impl Part {
    pub fn total(parts: &[Self]) -> f64 {
        parts.iter().map(|part| part.points).sum()
    }
}

/// A student or team in a download, with the attempt that counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entrant {
    pub person: Person,
    pub layout: Layout,
    pub submitted_at: Option<String>,
    pub marked_late: bool,
    /// What they have for each problem, by its name.
    pub work: BTreeMap<String, Filed>,
    pub flags: Vec<String>,
}

impl Entrant {
    pub fn time(&self) -> Option<DateTime> {
        self.submitted_at.as_ref()?.parse().ok()
    }

    /// The content of their program for each problem.
    pub fn contents(&self) -> Vec<Option<String>> {
        let programs = self.work.values().map(Filed::program);
        programs
            .map(|program| program.map(Manifest::content))
            .collect()
    }
}

/// What there is to judge for one problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Filed {
    Program(Manifest),
    /// A person must look, for this reason.
    Unidentified(String),
    /// Nothing was handed in.
    Absent,
}

impl Filed {
    pub fn program(&self) -> Option<&Manifest> {
        match self {
            Self::Program(manifest) => Some(manifest),
            _ => None,
        }
    }
}

/// A program whose files are in the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// Each file's path, and the hash that its content is stored under.
    pub files: Vec<(PathBuf, String)>,
    pub language: Option<String>,
    pub entry: Option<String>,
    /// The example solution that it is a copy of.
    pub copy_of: Option<String>,
}

impl Manifest {
    /// A hash of the files' contents, whatever they are called.
    pub fn content(&self) -> String {
        let mut hashes: Vec<&String> = self.files.iter().map(|(_, hash)| hash).collect();
        hashes.sort();
        digest(&hashes)
    }

    pub fn load(&self, name: &str, store: &Store) -> Result<Source, StoreError> {
        let files = self.files.iter().map(|(path, hash)| {
            Ok(NamedFile {
                path: path.clone(),
                data: store.content(hash)?.into(),
            })
        });
        Ok(Source {
            language: self.language.clone(),
            entry: self.entry.clone(),
            ..Source::new(name, files.collect::<Result<_, StoreError>>()?)
        })
    }
}

/// A student who gets a grade.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Seat {
    pub person: Person,
    /// Their place on the roster.
    pub enrolled: Option<usize>,
    /// The entrant whose work counts for them.
    pub entrant: Option<usize>,
    pub team: Option<String>,
    pub page: String,
    /// One for each part.
    pub slots: Vec<Slot>,
    pub late: bool,
    /// The share of the score that lateness costs.
    pub late_share: f64,
    pub overrides: Vec<Override>,
    pub flags: Vec<String>,
}

impl Seat {
    /// Teams stay together, and the first shard has those who handed in nothing.
    pub fn is_in(&self, shard: Shard) -> bool {
        shard.holds(self.entrant.unwrap_or(0) as u64)
    }
}

/// A student's work on one problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Slot {
    /// Where its result is stored. The members of a team share it, and so get one grade.
    pub key: String,
    pub filed: Filed,
}

/// The result of one program. `R` may be a type that skips it.
#[derive(Serialize, Deserialize)]
pub(super) struct Judged<R> {
    /// A hash of the source, compiler, checker and limits. While it holds, so do the tests' results.
    pub basis: String,
    /// A hash of the tests and the scoring. While both hold, so does the whole result.
    /// A judge error has none, so it is tried again.
    pub stamp: Option<String>,
    /// The fingerprint of each test in the result.
    pub tests: Vec<String>,
    pub result: R,
}
