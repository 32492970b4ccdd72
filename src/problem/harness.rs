//! What function tests, unit tests and a prelude need of the judge, besides their included driver.

use std::path::Path;

use super::Validator;
use crate::model::Data;

/// The parts of such a problem that only a toolchain can check or run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Harness {
    /// The interactor that runs `code` tests.
    pub tester: Option<Validator>,
    /// The prelude and the Python unit-test files, each with what messages call it.
    pub scripts: Vec<(String, Data)>,
    /// The modules that those files import and the problem does not include.
    pub imports: Vec<Import>,
    /// The unit-test files that are compiled with a submission and that students may not see.
    pub hidden_sources: Vec<Data>,
}

/// A module that must be installed or handed in.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub module: String,
    /// The file and line that need it.
    pub place: String,
}

impl Import {
    /// The one framework that Python does not bring along.
    pub const PYTEST: &str = "pytest";

    /// Whether a file at `path` is `module`, or part of a package of that name.
    pub fn is_met_by(module: &str, path: &Path) -> bool {
        path.starts_with(module) || *path == *format!("{module}.py")
    }
}
