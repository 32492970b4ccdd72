//! A renderer for each format, all reading the same results.

mod explain;
mod finding;
mod harmless;
mod json;
mod text;
mod words;

pub use harmless::{harmless, harmless_line};
pub use json::json;
pub use text::{text, verdict_style};
pub use words::{memory, points, time};
