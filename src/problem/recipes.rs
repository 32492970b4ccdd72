//! How to make the tests that a package leaves out.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::Source;

/// The inputs and answers that are still to be made. Until then, their tests have empty ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipes {
    /// The programs that make inputs, by the first word of a command.
    pub generators: BTreeMap<String, Source>,
    /// By the name of the test.
    pub tests: BTreeMap<Arc<str>, Recipe>,
}

/// What one test lacks.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Recipe {
    /// The generator and its arguments; empty if the input is there.
    pub command: Vec<String>,
    /// The file that the generator writes the input to, in place of standard output.
    pub file: Option<String>,
    /// Whether the trusted solution must write its answer.
    pub needs_answer: bool,
}
