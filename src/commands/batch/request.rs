//! Reads the requests of a batch, one from each line.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::archive::ArchiveError;
use crate::judge::PrepareError;
use crate::language::LanguageError;
use crate::model::MIB;
use crate::problem::{InlineProblem, ProblemError};

const MAX_LINE_BYTES: u64 = 512 * MIB;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One line of input to `pourjudge batch`: a submission, and the problem to judge it on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
#[schemars(title = "pourjudge batch request")]
#[schemars(extend("oneOf" = [{"required": ["source", "language"]}, {"required": ["path"]}]))]
pub struct Request<'a> {
    /// Any value, which the result repeats.
    #[serde(borrow)]
    #[schemars(with = "Option<serde_json::Value>")]
    pub id: Option<&'a RawValue>,
    /// The text of a program of one file.
    pub source: Option<String>,
    /// In place of `source`: an executable, a source file, or a folder or archive of sources.
    pub path: Option<PathBuf>,
    /// The id of the language, as `pourjudge doctor` lists it.
    pub language: Option<String>,
    /// The file or class to start from, where several could be meant.
    pub entry: Option<String>,
    /// The name or path of a problem, or the problem itself.
    #[serde(borrow)]
    #[schemars(schema_with = "problem_schema")]
    pub problem: &'a RawValue,
    /// Whether to run also the tests that can no longer change the verdict or score.
    #[serde(default)]
    pub all_tests: bool,
    /// Whether to look for the line behind a failure in C or C++, which takes a second build.
    #[serde(default)]
    pub explain: bool,
}

fn problem_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<InlineProblem>()]})
}

/// Why a request cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("it is longer than {} MiB", MAX_LINE_BYTES / MIB)]
    TooLong,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is not UTF-8")]
    NotUnicode,
    #[error("it is not JSON: {0}")]
    NotJson(String),
    #[error("{0}")]
    Key(String),
    #[error("it needs either `source` with `language`, or `path`")]
    NoSubmission,
    #[error(transparent)]
    Language(#[from] LanguageError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Prepare(#[from] PrepareError),
}

impl RequestError {
    /// The words of `error` without its position, which counts lines from this one.
    pub(super) fn words_of(error: &serde_json::Error) -> String {
        let position = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().trim_end_matches(&position).to_owned()
    }
}

/// A line of input that is not blank.
pub struct Line {
    pub number: u64,
    pub text: Result<String, RequestError>,
}

/// The lines of `input`, each read when it is asked for. They end with the first error in reading.
pub fn lines(mut input: impl BufRead) -> impl Iterator<Item = Line> {
    let mut is_broken = false;
    let texts = std::iter::from_fn(move || {
        let text = (!is_broken).then(|| read_line(&mut input).transpose())??;
        is_broken = matches!(text, Err(RequestError::Unreadable(_)));
        Some(text)
    });
    let lines = (1..).zip(texts).map(|(number, text)| Line { number, text });
    lines.filter(|line| !line.text.as_ref().is_ok_and(|it| it.trim().is_empty()))
}

fn read_line(input: &mut impl BufRead) -> Result<Option<String>, RequestError> {
    let mut bytes = Vec::new();
    let length = input
        .take(MAX_LINE_BYTES + 1)
        .read_until(b'\n', &mut bytes)?;
    if length as u64 > MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
        drop(bytes);
        input.skip_until(b'\n')?;
        return Err(RequestError::TooLong);
    }
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    let text = String::from_utf8(bytes).map_err(|_| RequestError::NotUnicode)?;
    Ok((length > 0).then_some(text))
}

impl<'a> Request<'a> {
    pub fn parse(text: &'a str) -> Result<Self, RequestError> {
        let whole: &RawValue = serde_json::from_str(text).map_err(|error| {
            let words = RequestError::words_of(&error);
            RequestError::NotJson(format!("{words}, at column {}", error.column()))
        })?;
        if !whole.get().starts_with('{') {
            return Err(RequestError::Key("it must be a JSON object".to_owned()));
        }
        serde_path_to_error::deserialize(whole).map_err(|error| {
            let words = RequestError::words_of(error.inner());
            RequestError::Key(match error.path().iter().next() {
                Some(key) => format!("{key}: {words}"),
                None => words,
            })
        })
    }

    /// The `id` in a line that is no sound request.
    pub fn id_in(text: &'a str) -> Option<&'a RawValue> {
        #[derive(Deserialize)]
        struct OnlyId<'a> {
            #[serde(borrow)]
            id: Option<&'a RawValue>,
        }
        let object = Some(text).filter(|it| it.trim_start().starts_with('{'))?;
        serde_json::from_str::<OnlyId<'_>>(object).ok()?.id
    }
}
