//! Finds toolchains and turns a submission into something that can be run.
//!
//! Languages are data: `data/languages.toml`, with the user's changes on top.
#![allow(dead_code)]

mod catalog;
mod choose;
mod definition;
mod error;
mod executable;
mod java;
mod text;

pub use catalog::Catalog;
pub use choose::Choice;
pub use definition::Language;
pub use error::{BuildError, LanguageError};
