//! Works out which problems a request is about.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::model::Shard;
use crate::problem::{self, ProblemError};

/// What to verify, and where to keep the results.
#[derive(Clone, Debug)]
pub struct Request {
    /// Problems, or folders of them. With none, the problems at hand.
    pub problems: Vec<String>,
    /// A folder of solutions to judge in place of the problems' own examples.
    pub solutions: Option<PathBuf>,
    /// The folder that keeps the results, to resume from and to compare with.
    pub out: Option<PathBuf>,
    /// The part of the work to do.
    pub shard: Shard,
    /// Whether to run tests that can no longer change a verdict.
    pub all_tests: bool,
    /// Whether to let the accepted solution write the answers that are missing.
    pub write_answers: bool,
}

/// A problem to verify.
pub(super) struct Target {
    /// Its path or name.
    pub spec: String,
    /// What reports call it: its name, unless another has the same.
    pub label: String,
}

pub(super) fn list(request: &Request) -> Result<Vec<Target>, ProblemError> {
    let mut specs = Vec::new();
    for spec in &request.problems {
        let found = problem::discover(Path::new(spec))?;
        specs.extend(found.iter().map(|path| path.to_string_lossy().into_owned()));
    }
    if request.problems.is_empty() {
        specs = match &request.solutions {
            Some(folder) if !problem::is_marked(Path::new(".")) => {
                problem::archived_problems(folder)?
            }
            _ => at_hand()?,
        };
    }
    let mut counts = HashMap::new();
    specs.retain(|spec| counts.insert(spec.clone(), 0).is_none());
    counts.clear();
    for spec in &specs {
        *counts.entry(name(spec)).or_insert(0) += 1;
    }
    let target = |spec: String| Target {
        label: Some(name(&spec))
            .filter(|name| counts[name] == 1)
            .unwrap_or(spec.clone()),
        spec,
    };
    Ok(specs.into_iter().map(target).collect())
}

/// The problem in this folder, else those in `./problems/`, else the bundled ones.
fn at_hand() -> Result<Vec<String>, ProblemError> {
    let paths = match Path::new("problems") {
        _ if problem::is_marked(Path::new(".")) => vec![".".into()],
        local if local.is_dir() => problem::discover(local)?,
        _ => return Ok(problem::names().into_iter().collect()),
    };
    Ok(paths
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect())
}

/// The last part of a path, or a name as it is.
pub(super) fn name(spec: &str) -> String {
    let real = Path::new(spec).canonicalize().unwrap_or(spec.into());
    let name = Path::new(spec).file_name().or(real.file_name());
    name.map_or(spec.into(), |name| name.to_string_lossy().into_owned())
}
