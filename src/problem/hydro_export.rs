//! Hydro's export of a whole problem.

use std::collections::BTreeMap;

use serde_json::Value;

use super::place::Place;
use super::{Problem, ProblemError, plain};
use crate::model::MIB;

/// The folder that holds the tests.
const TESTS: &str = "testdata";

/// Whether a folder that has a `problem.yaml` is Hydro's export, and not an ICPC package.
pub(super) fn is_export(top: &Place) -> bool {
    top.get(TESTS).is_some() && top.get("data").is_none()
}

pub(super) fn load(
    top: &Place,
    metadata: &Place,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let keys: BTreeMap<String, Value> = metadata.yaml(&metadata.text()?)?;
    (problem.limits.time_ms, problem.limits.memory_bytes) = (1000, 256 * MIB);
    plain::load(&top.require(TESTS)?, problem)?;
    problem.title = keys.get("title").and_then(Value::as_str).map(String::from);
    let statements = ["problem_en.md", "problem.md", "problem_zh.md"];
    let statement = statements.into_iter().find_map(|name| top.get(name));
    problem.statement = statement.map(|file| file.data()).transpose()?;
    Ok(())
}
