//! The shared words: limits, programs, verdicts, results and their redaction.

mod cause;
mod class;
mod data;
mod detail;
mod digest;
#[doc(hidden)]
pub mod excerpt;
mod limits;
mod redact;
mod results;
mod ruling;
mod search;
mod shard;
mod verdict;
mod verification;

pub use cause::*;
pub use class::*;
pub use data::*;
pub use detail::*;
pub(crate) use digest::{digest, hash};
pub use limits::*;
pub use redact::*;
pub use results::*;
pub use ruling::*;
pub use search::*;
pub use shard::*;
pub use verdict::*;
pub use verification::*;
