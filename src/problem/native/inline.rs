//! A problem that comes as a JSON object, with the keys of `problem.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::apply::apply;
use super::loader::Loader;
use super::manifest::Manifest;
use crate::archive::Node;
use crate::language::Catalog;
use crate::problem::mistake::TomlText;
use crate::problem::place::Place;
use crate::problem::{Aggregate, DEFAULT_POINTS, Group, Origin, Problem, ProblemError};

/// What messages call it.
const NAME: &str = "problem";
const SOURCES: &str = "sources";

/// The keys of `problem.toml`, and the files beside it.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct InlineProblem {
    #[schemars(flatten)]
    manifest: Manifest,
    /// The text of each file that the problem's folder would hold, such as `checker.py` or `include/c/main.c`.
    #[schemars(default)]
    sources: BTreeMap<String, String>,
}

/// The problem with these `keys`, ready to judge. With no groups, it is all or nothing.
pub(crate) fn inline(
    mut keys: Map<String, Value>,
    catalog: &Catalog,
) -> Result<Problem, ProblemError> {
    let text = TomlText::of_json(NAME);
    let sources = keys.remove(SOURCES).map(|it| parse(it, SOURCES, &text));
    let InlineProblem { manifest, sources } = InlineProblem {
        sources: sources.transpose()?.unwrap_or_default(),
        manifest: parse(keys.into(), "", &text)?,
    };
    let files = sources
        .into_iter()
        .map(|(name, text)| (name, text.into_bytes().into()));
    let files = Node::in_memory(files).map_err(|it| text.mistake(SOURCES, it.to_string()))?;

    let mut problem = Problem::new(NAME, Origin::Path(NAME.into()), Vec::new());
    let has_groups = !manifest.groups.is_empty();
    let (top, catalog) = (&Place::top(Path::new(""), files), catalog.clone().into());
    let loader = Loader { top, text, catalog };
    apply(&loader, manifest, None, &mut problem)?;
    if problem.tests.is_empty() {
        let message = "it has no tests; list them under `test`";
        return Err(loader.text.mistake("", message));
    }
    if !has_groups {
        let all = Group::new("", DEFAULT_POINTS, Aggregate::AllOrNothing);
        problem.scoring = all.with_tests(0..problem.tests.len());
    }
    problem.require_sound_tests()?;
    Ok(problem)
}

/// `value`, which stands at `key`.
fn parse<T: DeserializeOwned>(value: Value, key: &str, text: &TomlText) -> Result<T, ProblemError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        text.mistake(
            &format!("{key}.{}", error.path()),
            error.inner().to_string(),
        )
    })
}
