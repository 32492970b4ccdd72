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
use crate::language::Profile;
use crate::model::{Counterexample, Data, Ruling, Source};
use crate::problem::{Problem, Test};
use crate::search::{Found, Generator, Halt, Progress, Subject, printed};
use crate::store::StoreError;

/// How long `exhaust` and `stress` repeat a failure at most, to tell it from a flaky one.
const DOUBT: Duration = Duration::from_millis(300);

const UNSET_VARIABLE: &str = "The program probably reads a local variable before setting it. \
    `run` starts those at 0 and passes this input, but other judges and compilers may not.";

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
    /// Builds `source` so that unset variables show, and lets `search` run it.
    fn search(
        self,
        judge: &Judge,
        problem: &Problem,
        source: &Source,
        progress: &mut Progress,
        search: impl FnOnce(Subject<'_>, &mut Progress) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let session = judge.open(problem).with_profile(Profile::Search);
        let program = &session.build(source)?;
        let subject = Subject {
            session: &session,
            program,
            interrupted: self.interrupted,
            budget: None,
            doubt: DOUBT,
        };
        search(subject, progress)?;
        if let Some(Found { example, .. }) = &mut progress.confirmed
            && program.has_filled_locals()
            && passes_as_graded(&judge.open(problem), source, example)
        {
            example.ruling.detail_mut().hint = Some(UNSET_VARIABLE.to_owned());
        }
        Ok(())
    }
}

fn passes_as_graded(session: &Session<'_>, source: &Source, example: &Counterexample) -> bool {
    let mut test = Test {
        answer: example.answer.as_deref().map(Data::from),
        ..Test::new("search", example.input.as_str())
    };
    if let Some(model) = session.problem().tests.last() {
        test.handle_like(model);
    }
    let result = session
        .build(source)
        .map(|it| session.runner(&it).judge(&test));
    result.is_ok_and(|result| result.verdict().is_accepted())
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
