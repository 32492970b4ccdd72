//! What `grade` is told, and what it tells as it goes.

use std::path::PathBuf;

use crate::model::Shard;

/// Whom to grade, and where the results go.
#[derive(Clone, Debug)]
pub struct Options {
    /// The folder or zip of students.
    pub class: PathBuf,
    /// The output folder.
    pub out: PathBuf,
    /// A plain list of students, or a course system's gradebook. By default that of the last run.
    pub roster: Option<PathBuf>,
    /// The title of the roster's column that takes the marks.
    pub column: Option<String>,
    /// The teacher's overrides. By default, those of the last run, or `overrides.csv` in `out`.
    pub overrides: Option<PathBuf>,
    /// If not empty, the students to judge again, by id or name. Nobody else is judged.
    pub only: Vec<String>,
    /// This run's share of the class.
    pub shard: Shard,
    /// How many random tests to add to each problem that can make them. By default as in the last run.
    pub random: Option<usize>,
    /// The seed of the random tests, in place of the class's own.
    pub seed: Option<u64>,
    /// Whether to run the tests that can no longer change a grade.
    pub all_tests: bool,
    /// The language of all programs, where their files' names do not decide.
    pub language: Option<String>,
    /// The file or class that all programs start from.
    pub entry: Option<String>,
}

/// Is told how far a run has come.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins.
    fn begin(&self, stage: &str, steps: usize);
    /// A step of the stage is done.
    fn advance(&self);
}
