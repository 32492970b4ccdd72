//! Finds toolchains and turns a submission into something that can be run.
//!
//! Languages are data: `data/languages.toml`, with the user's changes on top.

mod builder;
mod cache;
mod catalog;
mod choose;
mod compile;
mod definition;
mod error;
mod executable;
mod java;
mod layout;
mod profile;
mod program;
mod shared;
mod support;
mod template;
mod text;
mod toolchain;
mod unit;
mod workshop;

pub use builder::Builder;
pub use catalog::Catalog;
pub use choose::Choice;
pub use definition::Language;
pub use error::{BuildError, LanguageError};
pub use profile::Profile;
pub use program::{Diagnosis, Identity, Launch, Program};
pub use toolchain::Toolchain;
