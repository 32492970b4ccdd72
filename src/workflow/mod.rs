//! The jobs that users come for, composed from the other modules.

pub mod check;
pub mod counterexample;
pub mod doctor;
pub mod grade;
pub mod merge;
pub mod new;
pub mod verify;
