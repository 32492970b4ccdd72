//! The example solutions, and what their folders, `submissions.yaml` and comments demand of them.

use std::collections::BTreeMap;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::Value;

use super::metadata::{Package, language_ids};
use crate::archive::text;
use crate::model::{Source, Verdict};
use crate::problem::example::RUN_FAILURES;
use crate::problem::place::Place;
use crate::problem::{Example, Expectation, ProblemError, TimeBound};

/// The folders whose meaning no comment in a source can change.
const STANDARD_FOLDERS: [&str; 4] = [
    "accepted",
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
];

/// A score in a comment has two decimals.
const ROUNDING: f64 = 0.004999;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Code {
    Ac,
    Wa,
    Tle,
    Rte,
}

/// An entry of `submissions.yaml`.
#[derive(Clone, Default, Deserialize)]
struct Rule {
    permitted: Option<Vec<Code>>,
    required: Option<Vec<Code>>,
    score: Option<Score>,
    message: Option<String>,
    use_for_time_limit: Option<Value>,
    language: Option<String>,
    entrypoint: Option<String>,
    #[serde(rename = "authors")]
    _authors: Option<Value>,
    #[serde(rename = "model_solution")]
    _model_solution: Option<Value>,
    /// The rules for the tests that match each pattern.
    #[serde(flatten)]
    scoped: BTreeMap<String, Rule>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Score {
    Exactly(f64),
    Between([f64; 2]),
}

pub(super) fn read(package: &Package) -> Result<Vec<Example>, ProblemError> {
    let file = package.top.get("submissions/submissions.yaml");
    let mut given: BTreeMap<String, Option<Rule>> = package.settings(file.as_ref())?;
    let file = file.as_ref().unwrap_or(package.top);
    let mut folders = package.top.children_of("submissions")?;
    folders.retain(Place::is_folder);
    if !package.kind.is_legacy {
        for folder in &folders {
            let (permitted, required) = folder_defaults(folder.name());
            let rule = given
                .entry(globset::escape(folder.name()))
                .or_default()
                .get_or_insert_default();
            rule.permitted = rule.permitted.take().or(permitted);
            rule.required = rule.required.take().or(required);
        }
    }
    let mut rules = Vec::new();
    for (pattern, rule) in given {
        let rule = rule.unwrap_or_default();
        let mut expectations = vec![rule.expectation(None)];
        for (scope, scoped) in &rule.scoped {
            expectations.push(scoped.expectation(Some(glob(file, scope)?)));
        }
        rules.push((glob(file, &pattern)?, rule, expectations));
    }

    let mut examples = Vec::new();
    for folder in &folders {
        for place in folder.children()?.into_iter().filter(is_submission) {
            let name = format!("{}/{}", folder.name(), place.name());
            let mut source = place.program(&name)?;
            let mut expectations = Vec::from_iter(overall(package, folder.name()));
            read_comments(&mut source, folder.name(), &mut expectations);
            for (pattern, rule, demands) in &rules {
                if Path::new(&name)
                    .ancestors()
                    .any(|path| pattern.is_match(path))
                {
                    expectations.extend(demands.iter().cloned());
                    // Plain Python 3 is left to be run as the problem prefers.
                    let code = rule.language.as_deref().filter(|code| *code != "python3");
                    let language = code.map(|code| language_ids(code).remove(0));
                    source.language = language.or(source.language);
                    source.entry = rule.entrypoint.clone().or(source.entry);
                }
            }
            let opts_out = |(pattern, rule, _): &(GlobMatcher, Rule, _)| {
                rule.use_for_time_limit == Some(false.into())
                    && Path::new(&name)
                        .ancestors()
                        .any(|path| pattern.is_match(path))
            };
            if rules.iter().any(opts_out) {
                expectations.iter_mut().for_each(|it| it.timing = None);
            }
            examples.push(Example {
                source,
                expectations,
            });
        }
    }
    Ok(examples)
}

/// Whether this is a solution, and not a stray binary or one that BAPCtools has set aside.
fn is_submission(place: &Place) -> bool {
    (place.is_folder() || place.name().contains('.')) && !place.name().ends_with("disabled")
}

impl Rule {
    fn expectation(&self, scope: Option<GlobMatcher>) -> Expectation {
        let may_time_out = self
            .permitted
            .as_ref()
            .is_none_or(|it| it.contains(&Code::Tle));
        let must_time_out = self.required.as_deref() == Some(&[Code::Tle]);
        let timing = match self.use_for_time_limit.as_ref() {
            Some(side) if side == "lower" => Some(TimeBound::Lower),
            Some(side) if side == "upper" => Some(TimeBound::Upper),
            Some(Value::Bool(false)) => None,
            _ if must_time_out => Some(TimeBound::Upper),
            _ => (!may_time_out).then_some(TimeBound::Lower),
        };
        Expectation {
            scope,
            permitted: verdicts(self.permitted.as_deref().unwrap_or_default()),
            required: verdicts(self.required.as_deref().unwrap_or_default()),
            score: self.score.map(|score| match score {
                Score::Exactly(score) => score..=score,
                Score::Between([low, high]) => low..=high,
            }),
            message: self.message.clone(),
            timing,
            ..Expectation::default()
        }
    }
}

/// What each test may get, and what some test must, in a folder of the newer formats.
fn folder_defaults(folder: &str) -> (Option<Vec<Code>>, Option<Vec<Code>>) {
    use Code::*;
    let failures = match folder {
        "accepted" => return (Some(vec![Ac]), None),
        "wrong_answer" => vec![Wa],
        "time_limit_exceeded" => vec![Tle],
        "run_time_error" => vec![Rte],
        "rejected" => vec![Wa, Tle, Rte],
        "brute_force" => vec![Tle, Rte],
        _ => return (None, None),
    };
    (Some([&[Ac], &failures[..]].concat()), Some(failures))
}

/// What a folder demands of the overall verdict, which is all that the legacy format looks at.
fn overall(package: &Package, folder: &str) -> Option<Expectation> {
    let (code, timing) = match folder {
        "partially_accepted" => (Code::Ac, None),
        _ if !package.kind.is_legacy && folder_defaults(folder).0.is_some() => return None,
        "accepted" => (Code::Ac, Some(TimeBound::Lower)),
        "wrong_answer" => (Code::Wa, None),
        "time_limit_exceeded" => (Code::Tle, Some(TimeBound::Upper)),
        "run_time_error" => (Code::Rte, None),
        other => {
            let overall = match folder_defaults(other) {
                (_, Some(failures)) => verdicts(&failures),
                _ => domjudge_verdicts(other),
            };
            return (!overall.is_empty()).then(|| Expectation {
                overall,
                ..Expectation::default()
            });
        }
    };
    // With 2025-09 groups, a partial solution keeps the verdict of its first failure.
    let codes = if package.kind.is_current {
        &[][..]
    } else {
        &[code]
    };
    Some(Expectation {
        overall: verdicts(codes),
        // Where a validator gives the scores, the best that anyone has found may be less than all.
        full_score: (code == Code::Ac)
            .then_some(folder == "accepted")
            .filter(|&all| !(all && package.kind.custom_scores)),
        timing,
        ..Expectation::default()
    })
}

/// Applies a `python2` shebang and DOMjudge's `@EXPECTED_RESULTS@` and `@EXPECTED_SCORE@`.
fn read_comments(source: &mut Source, folder: &str, expectations: &mut Vec<Expectation>) {
    let is_standard = STANDARD_FOLDERS.contains(&folder);
    for file in &source.files {
        let bytes = file.data.read().unwrap_or_default();
        let text = text::decode(&bytes);
        if text
            .lines()
            .next()
            .is_some_and(|it| it.starts_with("#!") && it.contains("python2"))
        {
            source.language = Some("python2".into());
        }
        let after = |tag| Some(text.split_once(tag)?.1.lines().next()?.to_owned());
        // The second tag once meant the same as the first.
        let results = after("@EXPECTED_RESULTS@:")
            .or(after("@EXPECTED_SCORE@:"))
            .unwrap_or_default();
        let score =
            after("@EXPECTED_SCORE@:").and_then(|it| it.split_whitespace().next()?.parse().ok());
        let overall: Vec<_> = results
            .split([',', ' '])
            .flat_map(domjudge_verdicts)
            .filter(|_| !is_standard)
            .collect();
        if !overall.is_empty() {
            // The comment says it better than the name of a folder.
            expectations.retain(|it| it.full_score.is_some());
        }
        if score.is_some() || !overall.is_empty() {
            expectations.push(Expectation {
                overall,
                score: score.map(|score: f64| score - ROUNDING..=score + ROUNDING),
                ..Expectation::default()
            });
        }
    }
}

fn domjudge_verdicts(name: &str) -> Vec<Verdict> {
    match name.trim().to_uppercase().replace('_', "-").as_str() {
        "CORRECT" | "ACCEPTED" => verdicts(&[Code::Ac]),
        "WRONG-ANSWER" | "NO-OUTPUT" => verdicts(&[Code::Wa]),
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => verdicts(&[Code::Tle]),
        "RUN-ERROR" | "RUN-TIME-ERROR" | "RUNTIME-ERROR" => verdicts(&[Code::Rte]),
        "MEMORY-LIMIT" | "MEMORY-LIMIT-EXCEEDED" => vec![Verdict::MemoryLimit],
        "COMPILER-ERROR" | "COMPILE-ERROR" => vec![Verdict::CompileError],
        "OUTPUT-LIMIT" | "OUTPUT-LIMIT-EXCEEDED" => vec![Verdict::OutputLimit],
        _ => Vec::new(),
    }
}

/// The format has four verdicts, each of which may stand for several of ours.
fn verdicts(codes: &[Code]) -> Vec<Verdict> {
    let stands_for = |code: &Code, verdict: Verdict| match verdict {
        Verdict::Accepted => *code == Code::Ac,
        Verdict::TimeLimit => *code == Code::Tle,
        Verdict::RuntimeError | Verdict::MemoryLimit => *code == Code::Rte,
        // A program that prints for ever is stopped before it can time out.
        Verdict::OutputLimit => *code != Code::Ac,
        Verdict::WrongAnswer => *code == Code::Wa,
        _ => false,
    };
    let all = std::iter::once(Verdict::Accepted).chain(RUN_FAILURES);
    all.filter(|&verdict| codes.iter().any(|code| stands_for(code, verdict)))
        .collect()
}

fn glob(file: &Place, pattern: &str) -> Result<GlobMatcher, ProblemError> {
    let pattern: String = pattern.split(' ').collect();
    let mut builder = GlobBuilder::new(&pattern);
    let glob = builder
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    Ok(glob
        .map_err(|error| file.invalid(error.to_string()))?
        .compile_matcher())
}
