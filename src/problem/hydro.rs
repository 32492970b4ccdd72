//! The settings that Hydro keeps beside its tests.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::place::{Place, is_plain_name};
use super::{
    Aggregate, Checker, Comparison, DEFAULT_POINTS, Group, Problem, ProblemError, Protocol, Test,
    Validator, parse_size, parse_time, plain_scoring,
};

#[derive(Default, Deserialize)]
struct Settings {
    r#type: Option<String>,
    time: Option<String>,
    memory: Option<String>,
    filename: Option<String>,
    checker_type: Option<String>,
    checker: Option<String>,
    interactor: Option<String>,
    #[serde(default)]
    subtasks: Vec<Subtask>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Subtask {
    id: Option<u32>,
    score: Option<f64>,
    r#type: Option<String>,
    #[serde(default)]
    r#if: Vec<u32>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    input: String,
    output: Option<String>,
}

/// Gives `problem` the tests in `folder`, as the settings in `file` say.
pub(super) fn load(
    folder: &Place,
    file: &Place,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let given: Settings = file.yaml(&file.text()?)?;
    let unsupported = |what: &str| file.unsupported(format!("{what}; use a problem.toml"));
    if let Some(key) = given.others.keys().next() {
        return Err(unsupported(&format!("the setting `{key}`")));
    }
    if let Some(time) = &given.time {
        let time =
            parse_time(&time.to_lowercase()).map_err(|it| file.invalid(format!("time: {it}")))?;
        problem.limits.time_ms = time.as_millis() as u64;
    }
    if let Some(size) = &given.memory {
        let binary = format!("{}ib", size.to_lowercase().trim_end_matches(['i', 'b']));
        problem.limits.memory_bytes =
            parse_size(&binary).map_err(|it| file.invalid(format!("memory: {it}")))?;
    }
    if let Some(name) = given.filename.as_deref().filter(|it| !it.is_empty()) {
        if !is_plain_name(name) {
            return Err(file.invalid(format!("`{name}` is not a file's name")));
        }
        problem.io.input_file = Some(format!("{name}.in"));
        problem.io.output_file = Some(format!("{name}.out"));
    }
    let program = |name: &str| {
        let source = folder.require(name)?.program_with_headers(folder)?;
        Ok::<_, ProblemError>(Validator {
            source,
            protocol: Protocol::Testlib,
        })
    };
    match (given.checker_type.as_deref(), &given.checker) {
        (None, _) => {}
        (Some("default"), _) => problem.checker = Checker::Compare(Comparison::default()),
        (Some("testlib"), Some(name)) => problem.checker = Checker::Programs(vec![program(name)?]),
        _ => {
            return Err(unsupported(
                "a `checker_type` other than `default`, or `testlib` with a `checker`",
            ));
        }
    }
    match (given.r#type.as_deref(), &given.interactor) {
        (None | Some("default"), _) => {}
        (Some("interactive"), Some(name)) => {
            (problem.interactor, problem.checker) = (Some(program(name)?), Checker::Interactor);
        }
        _ => {
            return Err(unsupported(
                "a `type` other than `default`, or `interactive` with an `interactor`",
            ));
        }
    }
    if given.subtasks.is_empty() {
        (problem.tests, problem.scoring) = plain_scoring::scored_tests(folder)?;
        return Ok(());
    }
    add_subtasks(folder, file, &given.subtasks, problem)
}

/// Replaces the tests of `problem`, which are those in `folder`, with the subtasks that it states.
pub(super) fn use_subtasks(folder: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    let Some(file) = plain_scoring::hydro_settings(folder) else {
        return Ok(());
    };
    let given: Settings = file.yaml(&file.text()?)?;
    if given.subtasks.is_empty() {
        return Ok(());
    }
    problem.tests.clear();
    add_subtasks(folder, &file, &given.subtasks, problem)
}

fn add_subtasks(
    folder: &Place,
    file: &Place,
    subtasks: &[Subtask],
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    // Those with no score share what the others leave.
    let stated: f64 = subtasks.iter().filter_map(|it| it.score).sum();
    let unstated = subtasks.iter().filter(|it| it.score.is_none()).count();
    let share = (DEFAULT_POINTS - stated).max(0.0) / unstated.max(1) as f64;
    problem.scoring = Group::new("", 0.0, Aggregate::Sum);
    let mut earlier = Vec::new();
    for (number, subtask) in (1..).zip(subtasks) {
        let aggregate = match subtask.r#type.as_deref() {
            None | Some("min") => Aggregate::Min,
            Some("sum") => Aggregate::Sum,
            Some("max") => Aggregate::Max,
            Some(other) => return Err(file.invalid(format!("unknown type of subtask `{other}`"))),
        };
        let (id, points) = (subtask.id.unwrap_or(number), subtask.score.unwrap_or(share));
        if !(0.0..=1e9).contains(&points) {
            return Err(file.invalid("a score must be from 0 to 1e9"));
        }
        if subtask.r#if.iter().any(|it| !earlier.contains(it)) {
            return Err(file.unsupported("a subtask that depends on a later one"));
        }
        if subtask.cases.is_empty() {
            return Err(file.invalid(format!("subtask {id} has no cases")));
        }
        earlier.push(id);
        let start = problem.tests.len();
        for Case { input, output } in &subtask.cases {
            let answer = output.as_deref().filter(|it| *it != "/dev/null");
            problem.tests.push(Test {
                answer: answer
                    .map(|name| folder.require(name)?.data())
                    .transpose()?,
                hidden: true,
                ..Test::new(format!("{id}/{input}"), folder.require(input)?.data()?)
            });
        }
        let mut group =
            Group::new(id.to_string(), points, aggregate).with_tests(start..problem.tests.len());
        group.requires = subtask.r#if.iter().map(u32::to_string).collect();
        problem.scoring.max_score += points;
        problem.scoring.members.push(group.into());
    }
    Ok(())
}
