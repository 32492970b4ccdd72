//! Shows a mistake in a TOML file on its line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;

use super::ProblemError;
use super::place::Place;

/// A TOML file, kept to point into.
pub(super) struct TomlText {
    path: String,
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

    /// A mistake in the value at `keys`, such as `group.2.name`, or in the table that lacks it.
    pub(super) fn mistake(&self, keys: &str, message: impl AsRef<str>) -> ProblemError {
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
