//! One model of a problem, and a loader for each package format.

mod example;
mod fingerprint;
mod group;
mod model;

pub use example::*;
pub use group::*;
pub use model::*;
