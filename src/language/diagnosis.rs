//! Reads what a compiler or a failed run has printed: the kind of fault, its line, and what to try.
//!
//! A program chooses what it prints. So only [`Diagnosis::exception`] quotes that. All else is
//! in the words of the language's definition, or comes from the submitted files or the compiler.

use regex_lite::Captures;

use super::definition::{Hint, matches};
use super::layout::Layout;
use super::{Language, Program};
use crate::model::excerpt::shortened;
use crate::model::{Cause, Diagnostic, SourceLine};

const MAX_EXCEPTION_CHARS: usize = 300;
const MAX_WARNINGS: usize = 5;
const MAX_WARNING_CHARS: usize = 200;

const NO_LIBRARY: &str = "The executable needs a library that the judge lacks. Hand in the source, or link with -static.";
const NOT_UNICODE: &str = "The source file is saved in another encoding than UTF-8, such as GBK or \
    Windows-1252, so its strings print wrongly. Save it as UTF-8.";

/// What a failed run's standard error says of its verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// Whether the runtime gave up for lack of memory.
    pub out_of_memory: bool,
    /// The line that names an uncaught exception. The program chose its words.
    pub exception: Option<String>,
}

/// What is known of a failed build or run, to choose a hint by.
#[derive(Clone, Copy)]
pub struct Symptoms<'a> {
    /// The kind of failure.
    pub cause: Option<Cause>,
    /// Standard error, or the compiler's messages.
    pub messages: &'a str,
    /// The start of the output; none for a build, or if an interactor read it.
    pub output: Option<&'a str>,
    /// Whether the run had a working folder; none for a build.
    pub has_files: Option<bool>,
}

impl Program {
    /// Reads a failed run's standard error.
    pub fn diagnose(&self, stderr: &str) -> Diagnosis {
        let stderr = self.tidy(stderr);
        let mut languages = self.languages().iter();
        Diagnosis {
            out_of_memory: (languages.clone()).any(|it| matches(&it.out_of_memory, &stderr)),
            exception: languages.find_map(|language| exception(language, &stderr)),
        }
    }

    /// What to try after a failed run.
    pub fn hint(&self, symptoms: Symptoms<'_>) -> Option<String> {
        let lacks_library = || {
            [
                "error while loading shared libraries",
                "' not found (required by",
            ]
            .iter()
            .any(|words| symptoms.messages.contains(words))
        };
        match self.layout() {
            Some(layout) => hint(layout, symptoms),
            None => lacks_library().then(|| NO_LIBRARY.to_owned()),
        }
    }

    /// Whether it is source in which `text` does not occur.
    pub fn never_mentions(&self, text: &str) -> bool {
        self.layout().is_some_and(|it| !it.mentions(text))
    }

    /// The fault that a traceback or a sanitizer reports, at its innermost submitted line.
    pub fn fault(&self, stderr: &str) -> Option<Diagnostic> {
        let (layout, stderr) = (self.layout()?, self.without_folder(stderr));
        let language = &layout.language;
        let (fault, found) = (language.faults.iter())
            .find_map(|fault| Some((fault, fault.messages.captures(&stderr)?)))?;
        let mut message = String::new();
        found.expand(&fault.say, &mut message);

        let innermost = |trace: &str| {
            let frames = language.frame.as_ref()?.captures_iter(trace);
            let mut own = frames.filter_map(|frame| place(layout, &frame));
            match language.innermost_frame_last {
                true => own.last(),
                false => own.next(),
            }
        };
        // An earlier trace may be of an exception that was caught.
        let line_start = stderr[..found.get(0)?.start()].rfind('\n').unwrap_or(0);
        let place = innermost(&stderr[line_start..]).or_else(|| innermost(&stderr));
        Some(Diagnostic { message, place })
    }

    /// The first few of the compiler's warnings on submitted lines that can explain a failure.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let Some(layout) = self.layout() else {
            return warnings;
        };
        let messages = self.without_folder(self.build_messages());
        let pattern = layout.language.warning.iter();
        for found in pattern.flat_map(|it| it.captures_iter(&messages)) {
            let (Some(text), place @ Some(_)) = (found.get(3), place(layout, &found)) else {
                continue;
            };
            if matches(&layout.language.harmless_warning, text.as_str()) {
                continue;
            }
            let message = shortened(text.as_str(), MAX_WARNING_CHARS).into_owned();
            let warning = Diagnostic { message, place };
            if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        warnings
    }
}

/// The submitted line that the first two groups name, if they name one.
fn place(layout: &Layout, groups: &Captures<'_>) -> Option<SourceLine> {
    let number = groups.get(2)?.as_str().parse().ok()?;
    layout.own_line(groups.get(1)?.as_str(), number, &groups[0])
}

fn exception(language: &Language, stderr: &str) -> Option<String> {
    let found = language.exception.as_ref()?.captures(stderr)?;
    let line = found.get(1).or(found.get(0))?.as_str();
    let line = Vec::from_iter(line.split_whitespace()).join(" ");
    Some(line.chars().take(MAX_EXCEPTION_CHARS).collect())
}

/// The first hint that fits a failed build or run.
pub(super) fn hint(layout: &Layout, symptoms: Symptoms<'_>) -> Option<String> {
    let code = layout.code().concat();
    if code.trim().is_empty() {
        return Some("The source file is empty.".to_owned());
    }
    let is_garbled = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    if symptoms.output.is_some_and(is_garbled) && is_garbled(&code) {
        return Some(NOT_UNICODE.to_owned());
    }
    let fits = |hint: &&Hint| {
        (!hint.silent || symptoms.output == Some(""))
            && (hint.files.is_none() || hint.files == symptoms.has_files)
            && (hint.cause.is_none() || hint.cause == symptoms.cause)
            && (hint.messages.is_none() || matches(&hint.messages, symptoms.messages))
            && (hint.source.is_none() || matches(&hint.source, &code))
            && !matches(&hint.unless, &code)
    };
    let hint = layout.language.hints.iter().find(fits);
    hint.map(|hint| hint.say.clone())
}
