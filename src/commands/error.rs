//! Why a command could not do its job.

use std::io;
use std::path::{Path, PathBuf};

use crate::archive::ArchiveError;
use crate::class::ClassError;
use crate::judge::PrepareError;
use crate::problem::ProblemError;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Class(#[from] ClassError),
    #[error(transparent)]
    Prepare(#[from] PrepareError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot read a test or a program: {0}")]
    Read(#[from] io::Error),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "{0} is interactive or has several passes, so it has no output to save; judge the program with `run`"
    )]
    Interactive(String),
    #[error("{0} is not one of the problem's tests, so give its answer too")]
    NoAnswer(String),
    #[error("{0} is not a jug problem, so its inputs cannot be listed; try `stress`")]
    NoDomain(String),
    #[error("{0} has no maximum score to grade against")]
    NoMaximum(String),
    #[error("{} has no solutions of these problems; they go in a folder named after each", .0.display())]
    NoSolutions(PathBuf),
    #[error("{} holds no students", .0.display())]
    NoStudents(PathBuf),
    #[error("{} holds the class; choose another --out", .0.display())]
    OutIsClass(PathBuf),
    #[error("{} holds the results of another problem called {name} ({origin}); choose another --out", folder.display())]
    OtherProblem {
        folder: PathBuf,
        name: String,
        origin: String,
    },
    #[error("{} is not an empty folder; choose a new name", .0.display())]
    Occupied(PathBuf),
    #[error("cannot write the missing answers: {0}")]
    Answers(String),
}

impl CommandError {
    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}
