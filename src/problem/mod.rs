//! One model of a problem, and a loader for each package format.

mod error;
mod example;
mod faults;
mod filing;
mod find;
mod fingerprint;
mod group;
mod icpc;
mod model;
mod native;
mod place;
mod plain;
mod polygon;
mod units;

pub use error::ProblemError;
pub use example::*;
pub(crate) use filing::{archived_problems, archived_solutions};
pub(crate) use find::{bundled, bundled_files, discover, is_marked, open_tests};
pub use find::{find, names, open, open_named, replace_tests};
pub use group::*;
pub use model::*;
pub use native::schema;
pub use plain::saved_outputs;
pub use units::{parse_size, parse_time};
