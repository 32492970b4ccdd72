//! Finds toolchains and turns a submission into something that can be run.
//!
//! Languages are data: `data/languages.toml`, with the user's changes on top.

mod builder;
mod cache;
mod cargo;
mod catalog;
mod compiler;
mod definition;
mod detect;
mod diagnosis;
mod driver;
mod error;
mod executable;
mod filling;
mod headers;
mod java;
mod layout;
mod notebook;
mod plan;
mod precompiled;
mod profile;
mod program;
mod self_test;
mod shared;
mod steps;
mod support;
mod template;
mod text;
mod toolchain;
mod unit;
mod utilities;
mod warm;

pub use builder::Builder;
pub(crate) use cache::CachedFolder;
pub use catalog::Catalog;
pub(crate) use catalog::{ANSWERS, CHECKTESTDATA, SCRIPTS};
pub use definition::Language;
pub use diagnosis::{Diagnosis, Symptoms};
pub use error::{BuildError, LanguageError};
pub use plan::BuildPlan;
pub use profile::Profile;
pub use program::{Launch, Program, WarmLaunch};
pub(crate) use support::{LAUNCHER_ENTRY, PRELUDE};
pub(crate) use text::{Strings, python_statements, quoted_length, without_comments};
pub use toolchain::{Identity, Toolchain};
