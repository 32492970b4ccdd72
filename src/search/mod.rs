//! Finds the smallest input that breaks a program.
//!
//! Every search of a jug problem is one [`sweep`] over another list of inputs: the whole domain,
//! drawn cases, a fixed set of probes, or the smaller relatives of a failure.

mod budget;
mod edits;
mod failure;
mod feedback;
mod generated;
mod inputs;
mod narrow;
mod searcher;
mod shrink;
mod sweep;
mod withheld;

pub(crate) use feedback::SmallInputs;
pub(crate) use generated::{stress_generated, test_of_example};
pub(crate) use inputs::{Share, drawn, pack_size};
pub(crate) use searcher::{SHRINKING_TIME, Searcher, Stop};
pub(crate) use shrink::shrink;
pub(crate) use sweep::{Found, SearchState, sweep};
