//! A renderer for each format, all reading the same results.
//!
//! Those for students take [`Redacted`](crate::model::Redacted) results, and nothing else.

mod explain;
mod finding;
mod github;
mod gradescope;
mod harmless;
mod html;
mod json;
mod junit;
mod markdown;
mod text;
mod words;

pub use finding::awaits_grade;
pub use github::annotations;
pub use gradescope::gradescope;
pub use harmless::{harmless, harmless_line};
pub use html::{feedback_page, html, index_page};
pub use json::json;
pub use junit::junit;
pub use markdown::markdown;
pub use text::{text, verdict_style};
pub use words::{memory, points, time};
