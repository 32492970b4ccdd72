//! Reads `problem.yaml`, and the files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use serde::de::DeserializeOwned;

use super::constants::{Constants, text, words};
use crate::model::MIB;
use crate::problem::markers::{DOMJUDGE_SETTINGS, METADATA};
use crate::problem::place::Place;
use crate::problem::units::{checked_size, checked_time};
use crate::problem::{PackageRules, Problem, ProblemError, TimeRule};

/// The keys that describe a problem and have no bearing on a verdict.
const DESCRIPTIVE_KEYS: [&str; 10] = [
    "author",
    "credits",
    "embargo_until",
    "keywords",
    "license",
    "rights_owner",
    "source",
    "source_url",
    "uuid",
    "version",
];
/// What DOMjudge allows where a package states no limit and has no solution to time.
const DOMJUDGE_TIME_MS: u64 = 10_000;

/// What sort of problem a package is.
#[derive(Default)]
pub(super) struct Kind {
    pub is_legacy: bool,
    /// Whether it declares 2025-09, and not one of the drafts before it.
    pub is_current: bool,
    pub scoring: bool,
    pub interactive: bool,
    /// Whether it has an output validator of its own; none if the folder's presence decides.
    pub custom_validation: Option<bool>,
    /// Whether the validator gives every score.
    pub custom_scores: bool,
    pub minimises: bool,
    pub validator_flags: Vec<String>,
    pub multi_pass: bool,
    pub takes_answers: bool,
    /// The bounds of the whole score, where an early version of the format states them.
    pub range: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    problem_format_version: Option<String>,
    name: Value,
    r#type: Value,
    validation: Value,
    #[serde(alias = "output_validator_flags")]
    validator_flags: Value,
    #[serde(alias = "scoring")]
    grading: Option<Grading>,
    limits: Option<LimitsTable>,
    languages: Value,
    allow_file_writing: bool,
    constants: Option<BTreeMap<String, Value>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grading {
    objective: Option<Objective>,
    range: Option<Value>,
    #[serde(rename = "show_test_data_groups")]
    _show_groups: Option<Value>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Objective {
    Min,
    Max,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LimitsTable {
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multipliers: Multipliers,
    memory: Option<f64>,
    output: Option<f64>,
    code: Option<f64>,
    compilation_time: Option<f64>,
    compilation_memory: Option<f64>,
    validation_time: Option<f64>,
    validation_memory: Option<f64>,
    validation_output: Option<f64>,
    validation_passes: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Option<f64>,
}

/// Sets the title, limits and admission of `problem`, and returns what the other parts need.
pub(super) fn apply(top: &Place, problem: &mut Problem) -> Result<(Kind, Constants), ProblemError> {
    let (file, metadata) = match top.get(METADATA) {
        Some(file) => (file.clone(), file.yaml(&file.text()?)?),
        None => (top.clone(), Metadata::default()),
    };
    let mut kind = kind(&file, &metadata)?;
    let first = |names: &serde_json::Map<_, _>| names.get("en").or(names.values().next()).map(text);
    problem.title = match &metadata.name {
        Value::Null => None,
        Value::Object(names) => first(names),
        name => Some(text(name)),
    };
    problem.io.may_write_files = metadata.allow_file_writing;
    let languages = words(&metadata.languages);
    if !languages.is_empty() && languages != ["all"] {
        problem.admission.languages =
            Some(languages.iter().flat_map(|it| language_ids(it)).collect());
    }
    let limits = metadata.limits.unwrap_or_default();
    set_limits(&limits, &kind, problem)
        .map_err(|reason| file.invalid(format!("limits: {reason}")))?;
    apply_domjudge(top, &mut kind, problem)?;
    problem.admission.takes_answers = kind.takes_answers;
    problem.package = PackageRules {
        passes: kind
            .multi_pass
            .then_some(limits.validation_passes.unwrap_or(2)),
        has_staff_view: true,
        shows_source: kind.is_current,
        sums_output: kind.is_current,
        ..PackageRules::default()
    };
    if kind.is_legacy && limits.time_multiplier.is_none() && !problem.time_rule.derives_limit {
        // The format's generous default is for deriving a limit; DOMjudge's stated ones are tighter.
        problem.time_rule.headroom = TimeRule::default().headroom;
    }
    Ok((
        kind,
        Constants::new(&metadata.constants.unwrap_or_default()),
    ))
}

fn kind(file: &Place, metadata: &Metadata) -> Result<Kind, ProblemError> {
    let mut kind = Kind::default();
    match metadata.problem_format_version.as_deref() {
        None | Some("legacy" | "legacy-icpc") => kind.is_legacy = true,
        Some("2023-07-draft" | "2023-07") => {}
        Some("2025-09") => kind.is_current = true,
        Some(version) => return Err(file.unsupported(format!("the format version `{version}`"))),
    }
    if let Some(key) =
        (metadata.others.keys()).find(|key| !DESCRIPTIVE_KEYS.contains(&key.as_str()))
    {
        return Err(file.invalid(format!("unknown key `{key}`")));
    }
    kind.custom_validation = kind.is_legacy.then_some(false);
    for word in words(&metadata.r#type)
        .iter()
        .chain(&words(&metadata.validation))
    {
        match word.as_str() {
            "pass-fail" | "default" => {}
            "scoring" => kind.scoring = true,
            "interactive" => kind.interactive = true,
            "custom" => kind.custom_validation = Some(true),
            "score" => kind.custom_scores = true,
            "multi-pass" => kind.multi_pass = true,
            "submit-answer" => kind.takes_answers = true,
            _ => return Err(file.invalid(format!("unknown type or validation `{word}`"))),
        }
    }
    let objective = metadata
        .grading
        .as_ref()
        .and_then(|it| it.objective.as_ref());
    kind.minimises = objective == Some(&Objective::Min);
    kind.validator_flags = words(&metadata.validator_flags);
    kind.range = metadata.grading.as_ref().and_then(|it| it.range.clone());
    if kind.takes_answers && (kind.interactive || kind.multi_pass) {
        return Err(file.invalid("a submit-answer problem cannot be interactive or multi-pass"));
    }
    Ok(kind)
}

fn set_limits(given: &LimitsTable, kind: &Kind, problem: &mut Problem) -> Result<(), &'static str> {
    let mebibytes = |size: Option<f64>, default| checked_size(size.unwrap_or(default) * MIB as f64);
    problem.limits.memory_bytes = mebibytes(given.memory, 2048.0)?;
    problem.limits.output_bytes = mebibytes(given.output, 8.0)?;
    problem.tool_limits.time_ms = milliseconds(given.validation_time.unwrap_or(60.0))?;
    problem.tool_limits.memory_bytes = mebibytes(given.validation_memory, 2048.0)?;
    problem.tool_limits.output_bytes = mebibytes(given.validation_output, 256.0)?;
    let code = given.code.map(|kibibytes| checked_size(kibibytes * 1024.0));
    problem.admission.source_bytes = code.transpose()?;
    if given
        .compilation_time
        .or(given.compilation_memory)
        .is_some()
    {
        problem
            .notes
            .push("builds run under pourjudge's limits, not the package's".into());
    }

    let (headroom, overshoot) = if kind.is_legacy {
        (5.0, 2.0)
    } else {
        (2.0, 1.5)
    };
    let factors = &given.time_multipliers;
    let rule = TimeRule {
        derives_limit: true,
        headroom: given
            .time_multiplier
            .or(factors.ac_to_time_limit)
            .unwrap_or(headroom),
        overshoot: given
            .time_safety_margin
            .or(factors.time_limit_to_tle)
            .unwrap_or(overshoot),
        step_ms: milliseconds(given.time_resolution.unwrap_or(1.0))?,
    };
    if ![rule.headroom, rule.overshoot]
        .iter()
        .all(|factor| (1.0..=1e4).contains(factor))
    {
        return Err("a time multiplier must be from 1 to 10000");
    }
    problem.time_rule = rule;
    if let Some(seconds) = given.time_limit {
        problem.set_time_limit(milliseconds(seconds)?);
    }
    Ok(())
}

fn apply_domjudge(top: &Place, kind: &mut Kind, problem: &mut Problem) -> Result<(), ProblemError> {
    if let Some(file) = top.get(".timelimit") {
        state_time_limit(&file, file.text()?.trim(), problem)?;
    }
    let Some(file) = top.get(DOMJUDGE_SETTINGS) else {
        return Ok(());
    };
    let has_validator = top
        .get("output_validators")
        .or(top.get("output_validator"))
        .is_some();
    for (key, value) in file.text()?.lines().filter_map(|line| line.split_once('=')) {
        match (key.trim(), value.trim().trim_matches(['"', '\''])) {
            (_, "") => {}
            ("name", name) => problem.title = Some(name.into()),
            ("timelimit", seconds) => state_time_limit(&file, seconds, problem)?,
            // The server's copy of a program that the package has too.
            ("special_compare", _) if has_validator => kind.custom_validation = Some(true),
            ("special_run", _) if has_validator && kind.interactive => {}
            (key @ ("special_run" | "special_compare"), _) => {
                return Err(
                    file.unsupported(format!("`{key}`, a program kept on a DOMjudge server"))
                );
            }
            _ => {}
        }
    }
    if problem.time_rule.derives_limit && top.children_of("submissions/accepted")?.is_empty() {
        problem.set_time_limit(DOMJUDGE_TIME_MS);
    }
    Ok(())
}

fn state_time_limit(
    file: &Place,
    seconds: &str,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let time_ms = (seconds
        .parse()
        .map_err(|_| "the time limit must be a number of seconds"))
    .and_then(milliseconds)
    .map_err(|reason| file.invalid(reason))?;
    if !problem.time_rule.derives_limit && problem.limits.time_ms != time_ms {
        let other = problem.limits.time_ms as f64 / 1000.0;
        return Err(file.invalid(format!(
            "its time limit is {seconds} s, but another file says {other} s"
        )));
    }
    problem.set_time_limit(time_ms);
    Ok(())
}

fn milliseconds(seconds: f64) -> Result<u64, &'static str> {
    Ok(checked_time(seconds)?.as_millis() as u64)
}

/// What every part of the loader needs to know.
pub(super) struct Package<'a> {
    pub top: &'a Place,
    pub kind: Kind,
    pub constants: Constants,
}

impl Package<'_> {
    /// The settings in `file`, with the constants put in; the defaults if there is no file.
    pub(super) fn settings<T: DeserializeOwned + Default>(
        &self,
        file: Option<&Place>,
    ) -> Result<T, ProblemError> {
        match file {
            Some(file) => file.yaml(&self.constants.in_text(&file.text()?)),
            None => Ok(T::default()),
        }
    }
}

/// The ids of the languages that the format's code stands for.
pub(super) fn language_ids(code: &str) -> Vec<String> {
    match code {
        "python3" => vec!["python".into(), "pypy".into()],
        "python3numpy" => vec!["python".into()],
        "bash" => vec!["shell".into()],
        "cgmp" => vec!["c".into()],
        "cppgmp" => vec!["cpp".into()],
        "javaalgs4" => vec!["java".into()],
        code => vec![code.into()],
    }
}
