//! A class: its download, roster, deadline, overrides and marks. Nothing here runs a program.
//!
//! A download is imported as submissions, each with all its attempts. The roster and the teams
//! turn those into students, each with the work that counts. Their marks come from the results
//! that the store has for that work.

mod assignment;
mod attempts;
mod copies;
mod dates;
mod deadline;
pub mod download;
mod error;
mod import;
mod marks;
mod overrides;
mod pages;
mod records;
pub(crate) mod sheets;
mod students;

pub use assignment::Assignment;
pub(crate) use assignment::Task;
pub(crate) use copies::flag_copies;
pub use deadline::{Due, InvalidDue};
pub use error::ClassError;
pub(crate) use import::Importer;
pub(crate) use marks::{ProgramGrade, StudentResult};
pub(crate) use overrides::add_overrides;
pub(crate) use pages::name_pages;
pub(crate) use records::{Candidate, Class, ProblemRecord, StoredProgram, StudentRecord};
pub(crate) use students::arrange;
