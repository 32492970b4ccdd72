//! Judges a stream of requests, each with its own submission and problem.

mod problems;
mod request;

use std::io::BufRead;

use serde::Serialize;
use serde_json::value::RawValue;

use self::problems::Problems;
pub use self::request::Request;
use self::request::{Line, RequestError};
use crate::archive::{self, ArchiveError};
use crate::judge::Judge;
use crate::model::{Cause, Isolation, Redacted, Results, Ruling, Source, SubmissionResult};
use crate::problem::Problem;

/// The answer to one request.
#[derive(Serialize)]
pub struct Reply<'a> {
    /// That of the request; null if it has none or cannot be read.
    pub id: Option<&'a RawValue>,
    #[serde(flatten)]
    pub result: SubmissionResult,
    pub isolation: Isolation,
}

/// Judges each line of `input`. A worker reads one when it is free, and hands on its reply at once.
pub fn run(
    judge: &Judge,
    input: impl BufRead + Send,
    for_students: bool,
    on_reply: impl Fn(Reply<'_>) + Sync,
) {
    let batch = Batch {
        judge,
        problems: Problems::new(judge),
        for_students,
    };
    judge
        .pool
        .for_each(request::lines(input), |Line { number, text }| {
            let (id, judged) = match text.as_deref().map(Request::parse) {
                Ok(Ok(request)) => (
                    request.id,
                    batch.judge(request).map_err(|it| it.to_string()),
                ),
                Ok(Err(error)) => (
                    text.as_deref().ok().and_then(Request::id_in),
                    Err(error.to_string()),
                ),
                Err(error) => (None, Err(error.to_string())),
            };
            let mut result = judged.unwrap_or_else(|reason| {
                let ruling = Ruling::failed(Cause::Request, format!("Line {number}: {reason}"));
                SubmissionResult::untested(format!("line {number}"), ruling, 0.0)
            });
            if for_students {
                result = Redacted::only(&Results::new(""), &result)
                    .results()
                    .submissions[0]
                    .clone();
            }
            on_reply(Reply {
                id,
                result,
                isolation: judge.isolation(),
            });
        });
}

struct Batch<'a> {
    judge: &'a Judge,
    problems: Problems<'a>,
    for_students: bool,
}

impl Batch<'_> {
    fn judge(&self, request: Request<'_>) -> Result<SubmissionResult, RequestError> {
        let prepared = self.problems.get(request.problem)?;
        let problem = &prepared.problem;
        let source = match self.source(&request, problem) {
            // A broken zip, say, is the submission's fault.
            Err(RequestError::Archive(fault)) if !matches!(fault, ArchiveError::Io { .. }) => {
                let ruling = Ruling::failed(Cause::Unidentified, fault.to_string());
                let name = request.path.unwrap_or_default().display().to_string();
                return Ok(SubmissionResult::untested(
                    name,
                    ruling,
                    problem.scoring.max_score,
                ));
            }
            source => source?,
        };
        let session = (self.judge.open(problem).on_one_worker()).in_a_stream(&prepared.helpers);
        let mut result = session
            .judge_all(vec![source.clone()], request.all_tests)
            .remove(0);
        if request.explain {
            session.explain(&source, &mut result);
        }
        Ok(result)
    }

    fn source(&self, request: &Request<'_>, problem: &Problem) -> Result<Source, RequestError> {
        let catalog = self.judge.builder().catalog();
        let language = request
            .language
            .as_ref()
            .map(|id| catalog.get(id))
            .transpose()?;
        let source = match (&request.source, &request.path, language) {
            (Some(text), None, Some(language)) => Source::single(
                &format!("submission.{}", language.extensions[0]),
                text.as_str(),
            ),
            (None, Some(path), _) => {
                if self.for_students {
                    archive::refuse_links(path)?;
                }
                problem.read_submission(path)?
            }
            _ => return Err(RequestError::NoSubmission),
        };
        Ok(Source {
            language: request.language.clone(),
            entry: request.entry.clone(),
            ..source
        })
    }
}
