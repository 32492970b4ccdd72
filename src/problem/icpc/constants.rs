//! The values that a package writes as `{{name}}`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::NamedFile;
use crate::problem::ProblemError;
use crate::problem::place::Place;

/// Each placeholder with its text.
#[derive(Default)]
pub(super) struct Constants(Vec<(String, String)>);

impl Constants {
    pub(super) fn new(values: &BTreeMap<String, Value>) -> Self {
        let mut constants = Vec::new();
        let mut add = |name: &str, value| constants.push((format!("{{{{{name}}}}}"), text(value)));
        for (name, value) in values {
            add(name, value.get("value").unwrap_or(value));
            match value.as_object() {
                Some(variants) => variants
                    .iter()
                    .for_each(|(key, it)| add(&format!("{name}.{key}"), it)),
                None => add(&format!("{name}.value"), value),
            }
        }
        Self(constants)
    }

    pub(super) fn in_text(&self, text: &str) -> String {
        (self.0.iter()).fold(text.to_owned(), |text, (name, value)| {
            text.replace(name, value)
        })
    }

    /// The `files` of the program at `place`, with the constants put in.
    pub(super) fn in_files(
        &self,
        place: &Place,
        mut files: Vec<NamedFile>,
    ) -> Result<Vec<NamedFile>, ProblemError> {
        for file in files.iter_mut().filter(|_| !self.0.is_empty()) {
            let bytes = file.data.read().map_err(|cause| place.unreadable(cause))?;
            if let Ok(text) = str::from_utf8(&bytes) {
                file.data = self.in_text(text).into_bytes().into();
            }
        }
        Ok(files)
    }
}

/// A scalar as it is written, without quotes.
pub(super) fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

/// The items of a list, or the words of a scalar.
pub(super) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(text).collect(),
        scalar => text(scalar).split_whitespace().map(String::from).collect(),
    }
}
