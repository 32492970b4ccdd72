//! Tries a program on inputs beyond the stored tests: all of them, drawn ones, or a few probes.

mod exhaust;
mod random;
mod report;
mod stress;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{fs, io};

pub(crate) use exhaust::join;
pub use exhaust::{Exhaust, exhaust};
pub use random::{add_random_tests, fresh_seed};
pub(crate) use stress::small_failure;
pub use stress::{Stress, stress};

use crate::judge::{Judge, Session};
use crate::model::{Counterexample, Data, Ruling, Source};
use crate::problem::Problem;
use crate::search::{Generator, Halt, Subject, printed};
use crate::store::StoreError;

/// How long `exhaust` and `stress` repeat a failure at most, to tell it from a flaky one.
const DOUBT: Duration = Duration::from_millis(300);

/// Why a search cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// Only a jug problem has a known list of legal inputs.
    #[error("{0} is not a jug problem, so its inputs cannot be listed; try `stress`")]
    NoDomain(String),
    /// The problem has no way to make an input.
    #[error("{0} has no generator; name one in its problem.toml, or give `stress` a --generator")]
    NoGenerator(String),
    /// The problem has no way to make an answer.
    #[error(
        "{0} has no trusted solution to answer generated inputs; name one in its problem.toml, \
         or give `stress` a --solution"
    )]
    NoSolution(String),
    /// No group could take a random test.
    #[error("{0} has no group with points that random tests could be scored with")]
    NoGroup(String),
    /// The generator or the trusted solution failed.
    #[error("{}{}", .0.message, stderr_of(.0))]
    Tool(Ruling),
    /// The output folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A shard has more to do.
    #[error("the shard in {} is not finished; run it again to resume", .0.display())]
    Unfinished(PathBuf),
    /// Two shards are not parts of one search.
    #[error("{} and {} differ in their {what}", one.display(), other.display())]
    Mismatched {
        /// The folder of the first shard.
        one: PathBuf,
        /// The folder of the one that differs from it.
        other: PathBuf,
        /// What they differ in.
        what: &'static str,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

fn stderr_of(ruling: &Ruling) -> String {
    let stderr = ruling
        .detail
        .as_ref()
        .and_then(|detail| detail.stderr.as_ref());
    stderr.map_or(String::new(), |text| format!("\n{text}"))
}

/// A caller's hold on a running search.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Once this is set, the search ends and says how far it got.
    pub interrupted: &'a AtomicBool,
    /// Gets the number of cases tried so far, and of how many if that is known.
    pub on_progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
}

impl Watch<'_> {
    /// Builds `source` and lets `search` run it.
    fn search(
        self,
        session: &Session<'_>,
        source: &Source,
        search: impl FnOnce(Subject<'_>) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        search(Subject {
            session,
            program: &session.build(source)?,
            interrupted: self.interrupted,
            budget: None,
            doubt: DOUBT,
        })
    }
}

/// Writes `example` into `folder` as a test named by its content, and returns the input's path.
pub fn save(example: &Counterexample, folder: &Path) -> Result<PathBuf, SearchError> {
    let hash = blake3::hash(example.input.as_bytes()).to_hex();
    let path = folder.join(format!("counterexample-{}.in", &hash[..8]));
    let write = || {
        fs::create_dir_all(folder)?;
        if let Some(answer) = &example.answer {
            fs::write(path.with_extension("ans"), answer)?;
        }
        fs::write(&path, &example.input)
    };
    match write() {
        Ok(()) => Ok(path),
        Err(cause) => Err(SearchError::Io { path, cause }),
    }
}

/// What `solution`, a trusted one, prints for `input`.
pub fn trusted_answer(
    judge: &Judge,
    problem: &Problem,
    solution: &Source,
    input: Data,
) -> Result<Vec<u8>, SearchError> {
    let tool = judge.open(problem).tool(solution);
    tool.and_then(|mut tool| printed(&mut tool, "The trusted solution", &[], &input))
        .map_err(SearchError::Tool)
}

/// The problem's generator, if it also has all else that making a test takes.
fn generator_of(problem: &Problem) -> Result<&Source, SearchError> {
    match &problem.generator {
        None => Err(SearchError::NoGenerator(problem.name.clone())),
        Some(_) if problem.solution.is_none() && Generator::needs_solution(problem) => {
            Err(SearchError::NoSolution(problem.name.clone()))
        }
        Some(generator) => Ok(generator),
    }
}
