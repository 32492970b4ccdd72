//! A renderer for each format, over the results of each command.
//!
//! Those for students take [`Redacted`](crate::model::Redacted) results, and nothing else.

mod csv;
mod document;
mod explain;
mod finding;
mod github;
mod gradescope;
mod harmless;
mod html;
mod json;
mod junit;
mod markdown;
mod rows;
mod text;
mod verification;
mod words;

pub(crate) use csv::grades_csv;
pub use document::{FileFormat, Report};
pub use finding::awaits_grade;
pub use github::annotations;
pub use gradescope::gradescope;
pub use harmless::{harmless, harmless_line};
pub use html::{feedback_page, html, index_page, review_page};
pub use json::{json, json_line};
pub use junit::junit;
pub use markdown::markdown;
pub use text::{text, verdict_style};
pub use words::{arguments, grade, memory, points, time};
