//! Why a class cannot be graded. What is wrong with one student's work is never one of these.

use super::sheets::SheetError;
use crate::archive::ArchiveError;
use crate::problem::ProblemError;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum ClassError {
    /// The assignment, an override or an option does not make sense.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Download(#[from] ArchiveError),
    #[error(transparent)]
    Sheet(#[from] SheetError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Store(#[from] StoreError),
}
