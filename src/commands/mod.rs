//! A file or folder for each command: the other modules, composed.

pub mod batch;
pub mod check;
pub mod doctor;
mod error;
pub mod exhaust;
pub mod grade;
pub mod merge;
pub mod new;
mod prepare;
pub mod run;
pub mod search;
pub mod solve;
pub mod stress;
pub mod verify;

pub use error::CommandError;
