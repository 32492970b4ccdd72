//! One model of a problem, and a loader for each package format.

mod model;

pub use model::*;
