//! Shows a mistake in a TOML file on its line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;

use super::ProblemError;
use super::place::Place;

/// A TOML file, kept to point into.
pub(super) struct TomlText {
    path: String,
    /// Empty if the keys came as JSON, and have no line to show.
    text: String,
}

impl TomlText {
    /// Parses `file`.
    pub(super) fn read<T: DeserializeOwned>(file: &Place) -> Result<(T, Self), ProblemError> {
        let (path, text) = (file.shown().display().to_string(), file.text()?);
        // TOML keeps the line ends of a text of several lines, and a test must not depend on them.
        let text = text.replace("\r\n", "\n");
        let text = Self { path, text };
        let value = toml::from_str(&text.text);
        Ok((
            value.map_err(|error| text.mistake_at(error.span(), error.message()))?,
            text,
        ))
    }

    /// Stands for keys that came as the JSON object called `name`.
    pub(super) fn of_json(name: &str) -> Self {
        Self {
            path: name.to_owned(),
            text: String::new(),
        }
    }

    /// A mistake in the value at `keys`, such as `group.2.name`, or in the table that lacks it.
    pub(super) fn mistake(&self, keys: &str, message: impl AsRef<str>) -> ProblemError {
        if self.text.is_empty() {
            let keys = keys.split('.').filter(|key| !key.is_empty());
            let place = keys.map(|key| match key.parse::<usize>() {
                Ok(index) => format!("[{index}]"),
                Err(_) => format!(".{key}"),
            });
            let (name, place, message) = (&self.path, String::from_iter(place), message.as_ref());
            return ProblemError::Mistake(format!("{name}{place}: {message}"));
        }
        let document = toml_edit::Document::parse(&self.text).ok();
        let mut item = document.as_ref().map(toml_edit::Document::as_item);
        let mut span = None;
        for key in keys.split('.').filter(|key| !key.is_empty()) {
            item = item.and_then(|item| match key.parse::<usize>() {
                Ok(index) => item.get(index),
                Err(_) => item.get(key),
            });
            span = item.and_then(toml_edit::Item::span).or(span);
        }
        self.mistake_at(span, message.as_ref())
    }

    fn mistake_at(&self, span: Option<Range<usize>>, message: &str) -> ProblemError {
        let span = span.filter(|span| self.text.get(span.clone()).is_some());
        let snippet = Snippet::source(&self.text)
            .path(&self.path)
            .annotation(AnnotationKind::Primary.span(span.unwrap_or(0..0)));
        let report = Level::ERROR
            .no_name()
            .primary_title(message)
            .element(snippet);
        ProblemError::Mistake(Renderer::plain().render(&[report]))
    }
}
