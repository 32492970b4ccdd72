//! The groups of the legacy format: every folder is one, set up by `testdata.yaml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::constants::{text, words};
use super::metadata::Package;
use super::tree::{Item, Tree};
use crate::problem::{
    Aggregate, CheckerScores, DEFAULT_POINTS, Group, Handling, Member, ProblemError, Test,
    VerdictRule,
};

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    on_reject: Option<OnReject>,
    grading: Option<Grading>,
    grader_flags: Option<Value>,
    #[serde(alias = "input_validator_args")]
    input_validator_flags: Option<Value>,
    #[serde(alias = "output_validator_args")]
    output_validator_flags: Option<Value>,
    accept_score: Option<Value>,
    reject_score: Option<Value>,
    range: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Grading {
    Default,
    Custom,
}

impl Settings {
    /// Each key comes from the nearest folder that sets it.
    fn or(self, outer: Self) -> Self {
        Self {
            on_reject: self.on_reject.or(outer.on_reject),
            grading: self.grading.or(outer.grading),
            grader_flags: self.grader_flags.or(outer.grader_flags),
            input_validator_flags: self.input_validator_flags.or(outer.input_validator_flags),
            output_validator_flags: self.output_validator_flags.or(outer.output_validator_flags),
            accept_score: self.accept_score.or(outer.accept_score),
            reject_score: self.reject_score.or(outer.reject_score),
            range: self.range.or(outer.range),
        }
    }
}

/// The root group of `data`, whose tests are added to `tests`.
pub(super) fn read(
    package: &Package,
    data: &Tree,
    tests: &mut Vec<Test>,
) -> Result<Group, ProblemError> {
    let outer = Settings {
        range: package.kind.range.clone(),
        ..Settings::default()
    };
    let mut root = group(package, data, &outer, tests)?;
    root.scores_only_if_accepted = true;
    root.open_ended |= package.kind.minimises;
    Ok(root)
}

fn group(
    package: &Package,
    tree: &Tree,
    outer: &Settings,
    tests: &mut Vec<Test>,
) -> Result<Group, ProblemError> {
    let file = tree.settings.as_ref().unwrap_or(package.top);
    let settings = package
        .settings::<Settings>(tree.settings.as_ref())?
        .or(outer.clone());
    let score = |key: &str, value: &Option<Value>, default: f64| {
        let score = value
            .as_ref()
            .map_or(Ok(default), |value| text(value).parse());
        (score.ok().filter(|score| score.abs() <= 1e15))
            .ok_or_else(|| file.invalid(format!("{key} must be a number")))
    };
    let accept_score = score("accept_score", &settings.accept_score, 1.0)?;
    let mut group = Group {
        verdict_rule: VerdictRule::WorstFailure,
        stops_at_failure: settings.on_reject != Some(OnReject::Continue),
        reject_score: score("reject_score", &settings.reject_score, 0.0)?,
        checker_scores: match &package.kind {
            kind if kind.custom_scores => CheckerScores::Required,
            kind if kind.scoring && !kind.is_legacy => CheckerScores::Allowed,
            _ => CheckerScores::Forbidden,
        },
        ..Group::new(&tree.name, 0.0, Aggregate::Sum)
    };
    let grader_flags = Vec::from_iter(settings.grader_flags.iter().flat_map(words));
    if settings.grading == Some(Grading::Custom) {
        group.grader_args = Some(grader_flags);
        group.grader_range = settings.range.as_ref().and_then(|it| bounds(Some(it)));
    } else {
        for flag in grader_flags {
            apply_flag(&mut group, &flag)
                .ok_or_else(|| file.invalid(format!("unknown grader flag `{flag}`")))?;
        }
    }
    let handling = Arc::new(Handling {
        checker_args: settings
            .output_validator_flags
            .iter()
            .flat_map(flags)
            .collect(),
        validator_args: validator_args(settings.input_validator_flags.as_ref()),
        ..Handling::default()
    });
    for item in &tree.items {
        group.members.push(match item {
            Item::Folder(folder) => self::group(package, folder, &settings, tests)?.into(),
            Item::Test(test, _) => {
                tests.push(Test {
                    handling: Arc::clone(&handling),
                    ..(**test).clone()
                });
                Member::Test {
                    index: tests.len() - 1,
                    points: package.kind.scoring.then_some(accept_score),
                }
            }
        });
    }
    if package.kind.scoring {
        let top = range_top(settings.range.as_ref())
            .ok_or_else(|| file.invalid("range must be two numbers"))?;
        set_max_score(&mut group, top);
    } else {
        group.aggregate = Aggregate::AllOrNothing;
        if ["", "secret"].contains(&tree.name.as_str()) {
            group.max_score = DEFAULT_POINTS;
        }
    }
    Ok(group)
}

fn apply_flag(group: &mut Group, flag: &str) -> Option<()> {
    match flag {
        "worst_error" | "no_errors" => group.verdict_rule = VerdictRule::WorstFailure,
        "first_error" => group.verdict_rule = VerdictRule::FirstFailure,
        "always_accept" => group.verdict_rule = VerdictRule::AlwaysAccept,
        "accept_if_any_accepted" => group.accepts_any = true,
        "ignore_sample" => group.only_last_counts = group.name.is_empty(),
        _ => group.aggregate = aggregate_of(flag)?,
    }
    Some(())
}

/// The way to combine scores that a grader's `flag` names.
pub(super) fn aggregate_of(flag: &str) -> Option<Aggregate> {
    Some(match flag {
        "sum" => Aggregate::Sum,
        "avg" => Aggregate::Average,
        "min" => Aggregate::Min,
        "max" => Aggregate::Max,
        _ => return None,
    })
}

/// Works out the best score from the members, where the range, whose end is `top`, does not say.
fn set_max_score(group: &mut Group, top: f64) {
    let skipped = if group.only_last_counts {
        group.members.len().saturating_sub(1)
    } else {
        0
    };
    let counted = &group.members[skipped..];
    let maxima = counted.iter().map(|member| match member {
        Member::Test { points, .. } => points.unwrap_or_default(),
        Member::Group(inner) => inner.max_score,
    });
    let best = group.aggregate.combine(maxima);
    let is_graded = group.grader_args.is_some();
    let is_unknown = group.checker_scores == CheckerScores::Required || is_graded;
    let has_no_bound = |member: &Member| match member {
        Member::Test { .. } => is_unknown,
        Member::Group(inner) => inner.open_ended,
    };
    group.open_ended = top.is_infinite() && (is_graded || counted.iter().any(has_no_bound));
    // An inner group may have only inherited the range of the whole problem.
    let is_stated = top.is_finite() && (is_unknown || group.name.is_empty());
    group.max_score = if is_stated { top } else { best.min(top) };
}

pub(super) fn range_top(range: Option<&Value>) -> Option<f64> {
    bounds(range).map(|[_, top]| top)
}

fn bounds(range: Option<&Value>) -> Option<[f64; 2]> {
    match &range.map(words).unwrap_or_default()[..] {
        [] => Some([f64::NEG_INFINITY, f64::INFINITY]),
        [low, high] => {
            let (low, high) = (low.parse::<f64>().ok()?, high.parse::<f64>().ok()?);
            (low <= high && high > f64::NEG_INFINITY).then_some([low, high])
        }
        _ => None,
    }
}

/// Flags, written as words or as a map with `name` and `flags`.
fn flags(value: &Value) -> Vec<String> {
    words(if value.is_object() {
        &value["flags"]
    } else {
        value
    })
}

fn validator_args(value: Option<&Value>) -> BTreeMap<String, Vec<String>> {
    let named = |value: &Value| {
        (
            value.get("name").map(text).unwrap_or_default(),
            flags(value),
        )
    };
    value.map(named).into_iter().collect()
}
