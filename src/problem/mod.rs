//! One model of a problem, and a loader for each package format.

mod admission;
mod checker;
mod error;
mod example;
mod faults;
mod filing;
mod find;
mod fingerprint;
mod group;
mod icpc;
mod load;
mod model;
mod native;
mod pairing;
mod place;
mod plain;
mod polygon;
mod submission;
mod test;
mod units;

pub use admission::Admission;
pub use checker::*;
pub use error::ProblemError;
pub use example::*;
pub(crate) use filing::{archived_problems, archived_solutions};
pub(crate) use find::{bundled, bundled_files, discover};
pub use find::{find, names, open, open_named};
pub use group::*;
pub use load::replace_tests;
pub(crate) use load::{is_marked, open_tests};
pub use model::*;
pub use native::schema;
pub use pairing::saved_outputs;
pub use test::{Handling, Test};
pub use units::{parse_size, parse_time};
