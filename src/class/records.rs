//! The class as the store keeps it. The reports are made from this and the results alone, so
//! `merge` needs neither the problems nor the download.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::deadline::{Due, rank};
use super::download::Layout;
use super::sheets::{Gradebook, Person};
use crate::model::{Isolation, NamedFile, Override, Shard, Source, digest, hash_of_files};
use crate::store::{ProgramKey, Store, StoreError};

const CLASS: &str = "class";

/// A class and all that its grades depend on. Every shard holds the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub origin: String,
    pub isolation: Isolation,
    /// Whether it has an `assignment.toml`, so that its results list each problem on its own.
    pub is_assignment: bool,
    pub problems: Vec<ProblemRecord>,
    pub seed: u64,
    /// Whether the seed is a hash of example solutions, which anyone can work out.
    pub seed_is_public: bool,
    /// In the order of first sight, so that shards keep their share.
    pub submissions: Vec<Submission>,
    /// Everyone who gets a grade, by name.
    pub students: Vec<StudentRecord>,
    pub gradebook: Option<Gradebook>,
    pub overrides_file: Option<PathBuf>,
    pub notices: Vec<String>,
    /// The page of each id that has ever had one, so that none passes to another student.
    #[serde(default)]
    pub pages: BTreeMap<String, String>,
    /// How many random tests the teacher has asked for.
    #[serde(default)]
    pub random_tests: Option<usize>,
    /// What lateness costs, in words.
    #[serde(default)]
    pub late_penalty: Option<String>,
}

impl Class {
    pub fn load(store: &Store) -> Result<Option<Self>, StoreError> {
        store.get(CLASS, "")
    }

    pub fn save(&self, store: &Store) -> Result<(), StoreError> {
        store.put(CLASS, "", self)
    }

    /// Its [`pages`](Self::pages), with those that only its students have on record.
    pub fn all_pages(&self) -> BTreeMap<String, String> {
        let current = self
            .students
            .iter()
            .map(|it| (it.person.id.clone(), it.page.clone()));
        current.chain(self.pages.clone()).collect()
    }

    /// The seed, if any test comes from it.
    pub fn seed_in_use(&self) -> Option<u64> {
        let is_used = self.problems.iter().any(|it| it.has_random_tests);
        is_used.then_some(self.seed)
    }

    /// The students of one shard. Teams stay together, and the first has those who handed in nothing.
    pub fn students_in(&self, shard: Shard) -> impl Iterator<Item = &StudentRecord> {
        (self.students.iter())
            .filter(move |student| shard.holds(student.submission.unwrap_or(0) as u64))
    }
}

/// One problem of the class.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProblemRecord {
    pub name: String,
    /// Its real path; none if it is bundled.
    pub path: Option<PathBuf>,
    pub points: f64,
    /// The start of the fingerprint of each of its own tests, by which it is known if it moves.
    pub tests: Vec<String>,
    pub has_random_tests: bool,
}

impl ProblemRecord {
    pub fn total(problems: &[Self]) -> f64 {
        problems.iter().map(|problem| problem.points).sum()
    }
}

/// All that one student or team has handed in, over all downloads.
#[derive(Clone, Serialize, Deserialize)]
pub struct Submission {
    pub person: Person,
    pub layout: Layout,
    /// In the order in which they were last downloaded, and never empty.
    pub attempts: Vec<Attempt>,
    /// How many of them were in the last download that had this student.
    pub in_last_download: usize,
    /// The course system's name for the work, if other students' submissions are the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// The name under which the course system takes a page of feedback back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback_name: Option<String>,
}

impl Submission {
    /// The place of the attempt that counts if lateness costs nothing. One without a time replaces all
    /// before it, unless there is a deadline and the course system has marked it late.
    pub fn counted(&self, due: Option<Due>) -> usize {
        let last = self.attempts.len() - 1;
        let time = |at: &usize| self.attempts[*at].submitted_at;
        let timed = (0..=last).filter(|at| time(at).and(time(&last)).is_some());
        let on_time = || {
            self.attempts
                .iter()
                .rposition(|it| !it.marked_late || due.is_none())
        };
        (timed.max_by_key(|at| rank(time(at), due)).or_else(on_time)).unwrap_or(last)
    }

    /// Whether it holds only example solutions, which anyone can know.
    pub fn is_public(&self) -> bool {
        let work = self.attempts.iter().flat_map(|it| it.work.values());
        work.filter_map(Work::program)
            .all(|program| program.copy_of.is_some())
    }
}

/// What was handed in at one time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    /// In the course system's time zone.
    pub submitted_at: Option<DateTime>,
    pub marked_late: bool,
    /// A hash of all its files, whether or not they are part of a program.
    pub files_hash: String,
    /// What it has for each problem, by the problem's name.
    pub work: BTreeMap<String, Work>,
    pub flags: Vec<String>,
}

impl Attempt {
    /// Whether `other` is this attempt, read from another download or with other options.
    pub fn is_same(&self, other: &Self) -> bool {
        self.marked_late == other.marked_late
            && match (self.submitted_at, other.submitted_at) {
                (Some(own), Some(others)) => own == others,
                // A worksheet may have given one of them its time.
                _ => self.files_hash == other.files_hash || self.work == other.work,
            }
    }

    /// The content of its program for each problem.
    pub fn contents(&self) -> Vec<Option<String>> {
        let content = |work: &Work| work.program().map(StoredProgram::content);
        self.work.values().map(content).collect()
    }
}

/// What there is to judge for one problem.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Program(StoredProgram),
    /// A person must look, for this reason.
    Unidentified(String),
    /// Nothing was handed in.
    Absent,
}

impl Work {
    pub fn program(&self) -> Option<&StoredProgram> {
        match self {
            Self::Program(program) => Some(program),
            _ => None,
        }
    }
}

/// A program whose files are in the store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredProgram {
    /// Each file's path, and the hash that its content is stored under.
    pub files: Vec<(PathBuf, String)>,
    pub language: Option<String>,
    pub entry: Option<String>,
    /// The example solution that it is a copy of.
    pub copy_of: Option<String>,
}

impl StoredProgram {
    /// A hash of the files' contents, whatever they are called.
    pub fn content(&self) -> String {
        let mut hashes: Vec<&String> = self.files.iter().map(|(_, hash)| hash).collect();
        hashes.sort();
        digest(&hashes)
    }

    /// Its key with `toolchain`, which needs none of its files.
    pub fn key(&self, toolchain: Option<String>) -> ProgramKey {
        let files = self.files.iter();
        let files = files.filter_map(|(path, hash)| Some((&**path, hash.parse().ok()?)));
        ProgramKey {
            hash: hash_of_files(files).to_string(),
            language: self.language.clone(),
            entry: self.entry.clone(),
            toolchain,
        }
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
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StudentRecord {
    pub person: Person,
    /// Their place among the roster's students.
    pub roster_row: Option<usize>,
    /// The place of the submission that counts for them.
    pub submission: Option<usize>,
    pub team: Option<String>,
    pub page: String,
    /// Their deadline.
    #[serde(default)]
    pub due: Option<DateTime>,
    /// The attempt that counts, unless one of the `rivals` scores more after the late penalty.
    #[serde(flatten)]
    pub usual: Candidate,
    #[serde(default)]
    pub rivals: Vec<Candidate>,
    pub overrides: Vec<Override>,
    pub flags: Vec<String>,
    /// What the teacher must decide about them. Each names the student.
    #[serde(default)]
    pub concerns: Vec<String>,
}

impl StudentRecord {
    /// All attempts that are judged.
    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        std::iter::once(&self.usual).chain(&self.rivals)
    }
}

/// An attempt that may count for a student.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Candidate {
    pub submitted_at: Option<DateTime>,
    /// Which attempt it is, from 1, and of how many.
    #[serde(default)]
    pub number: [usize; 2],
    /// Its work on each problem.
    pub problems: Vec<ProblemWork>,
    pub late: bool,
    /// The share of the score that lateness costs.
    pub late_share: f64,
    /// What the teacher must know if it counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flag: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProblemWork {
    /// The name of its result in the store. The members of a team share it, and so get one grade.
    pub subject: String,
    pub work: Work,
}
