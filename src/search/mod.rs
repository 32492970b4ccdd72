//! Finds the smallest input that breaks a program.
//!
//! Every search of a jug problem is one [`sweep`] over another list of inputs: the whole domain,
//! drawn cases, a fixed set of probes, or the smaller relatives of a failure.

mod budget;
mod generator;
mod inputs;
mod narrow;
mod reduce;
mod shrink;
mod subject;
mod sweep;

pub(crate) use budget::Budget;
pub(crate) use generator::{Generator, printed};
pub(crate) use inputs::{Share, drawn, pack_size, probes};
pub(crate) use reduce::stress_generated;
pub(crate) use shrink::shrink;
pub(crate) use subject::{Halt, Subject};
pub(crate) use sweep::{Found, Progress, sweep};
