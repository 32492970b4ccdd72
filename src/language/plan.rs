//! What a submission is, as decided once before it is built.

use std::path::PathBuf;
use std::sync::Arc;

use super::unit::Unit;
use super::{Language, Profile};
use crate::model::NamedFile;

/// The one program among a submission's files, and how to build it.
#[derive(Clone, Debug)]
pub struct BuildPlan {
    /// The id of its language; none for an executable.
    pub language: Option<String>,
    /// The file that it starts from.
    pub entry: PathBuf,
    /// The file or class that the submission says to start from, if it says.
    pub stated_entry: Option<String>,
    /// The files that it is made of, those that the problem includes among them, sorted by path.
    pub files: Vec<NamedFile>,
    /// What it is built for.
    pub profile: Profile,
    /// Its source files, the entry first.
    pub(super) units: Vec<Unit>,
}

impl BuildPlan {
    /// Builds the same files in another dialect of their language, such as PyPy for Python.
    pub fn set_language(&mut self, language: &Arc<Language>) {
        self.language = Some(language.id.clone());
        for unit in &mut self.units {
            unit.language = Arc::clone(language);
        }
    }
}
