//! The annotations of GitHub Actions.

use std::path::PathBuf;

use super::harmless::{harmless, harmless_line};
use super::{finding, words};
use crate::model::Results;
use crate::model::excerpt::shortened;

/// GitHub shows this many errors for a step.
const MOST_ERRORS: usize = 10;
/// The runner cuts a message at 4,096 characters.
const MESSAGE_CHARS: usize = 4000;

/// The workflow commands that annotate each failed submission, a line each.
///
/// `files` holds the file of each submission, where that is known. In a class, a low grade is no
/// error: only the students who could not be graded are annotated.
pub fn annotations(results: &Results, files: &[PathBuf]) -> String {
    let problem = &results.problem;
    let errors = results
        .submissions
        .iter()
        .enumerate()
        .filter_map(|(index, submission)| {
            let is_error = finding::awaits_grade(submission) || submission.student.is_none();
            let finding = finding::deciding(submission).filter(|_| is_error)?;
            let (verdict, name) = (submission.verdict(), words::full_name(submission));
            let message = match finding.explanation() {
                message if message.is_empty() => words::meaning(verdict).to_owned(),
                message => message,
            };
            Some((
                format!("{verdict}: {name} on {problem}, {}", finding.title),
                files.get(index),
                message,
            ))
        });
    let notice = (!results.submissions.is_empty()).then(|| words::summary(results));
    commands(problem, results.error.as_deref(), errors, notice)
}

/// The commands for the `failure` of a whole job, for `errors` with their titles and files, and for
/// a closing `notice`.
pub(super) fn commands<'a>(
    job: &str,
    failure: Option<&str>,
    errors: impl Iterator<Item = (String, Option<&'a PathBuf>, String)>,
    notice: Option<String>,
) -> String {
    let mut commands = Vec::from_iter(failure.map(|error| command("error", job, None, error)));
    commands.extend(errors.map(|(title, file, message)| command("error", &title, file, &message)));
    if commands.len() > MOST_ERRORS {
        let more = commands.split_off(MOST_ERRORS - 1).len();
        let message = format!("{more} more were not accepted: see the log or the step summary.");
        commands.push(command("error", job, None, &message));
    }
    commands.extend(notice.map(|notice| command("notice", job, None, &notice)));
    commands.concat()
}

fn command(level: &str, title: &str, file: Option<&PathBuf>, message: &str) -> String {
    let file = file.map(|path| path.strip_prefix(".").unwrap_or(path).to_string_lossy());
    let file = file.map(|path| format!("file={},", property(&path)));
    let (file, title) = (file.unwrap_or_default(), property(title));
    let message = escape(&shortened(&harmless(message), MESSAGE_CHARS));
    format!("::{level} {file}title={title}::{message}\n")
}

/// Escapes text that is harmless already, and so holds no carriage return.
fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    let escaped = escape(&harmless_line(text));
    escaped.replace(':', "%3A").replace(',', "%2C")
}
