//! The groups of the 2025-09 format: one level under `secret`, set up by `test_group.yaml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::constants::{text, words};
use super::metadata::Package;
use super::tree::{self, Item, Tree};
use crate::problem::place::Place;
use crate::problem::{
    Aggregate, CheckerScores, DEFAULT_POINTS, Group, Handling, ProblemError, Test,
};

/// The keys that have no bearing on a verdict.
const DESCRIPTIVE_KEYS: [&str; 6] = [
    "answer_validator_args",
    "description",
    "hint",
    "input_visualizer_args",
    "output_visualizer_args",
    "static_validator_args",
];

#[derive(Clone, Default, Deserialize)]
struct Settings {
    max_score: Option<Value>,
    score_aggregation: Option<Aggregation>,
    /// The first two, as a draft of the format wrote them.
    scoring: Option<DraftScoring>,
    require_pass: Option<Value>,
    args: Option<Value>,
    output_validator_args: Option<Value>,
    input_validator_args: Option<Value>,
    full_feedback: Option<bool>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DraftScoring {
    score: Option<Value>,
    aggregation: Option<Aggregation>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Aggregation {
    PassFail,
    Sum,
    Min,
}

impl Settings {
    /// The settings in `file`. Those about running a test are inherited, those about scores not.
    fn read(package: &Package, file: Option<&Place>, outer: &Self) -> Result<Self, ProblemError> {
        let mut own: Self = package.settings(file)?;
        let draft = own.scoring.take().unwrap_or_default();
        own.max_score = own.max_score.or(draft.score);
        own.score_aggregation = own.score_aggregation.or(draft.aggregation);
        let unknown = own
            .others
            .keys()
            .find(|key| !DESCRIPTIVE_KEYS.contains(&key.as_str()));
        let file = file.unwrap_or(package.top);
        match unknown.map(String::as_str) {
            Some("static_validation_score") => Err(file.unsupported("static validators")),
            Some(key) => Err(file.invalid(format!("unknown key `{key}`"))),
            None => Ok(Self {
                args: own.args.or(outer.args.clone()),
                output_validator_args: own
                    .output_validator_args
                    .or(outer.output_validator_args.clone()),
                input_validator_args: own
                    .input_validator_args
                    .or(outer.input_validator_args.clone()),
                full_feedback: own.full_feedback.or(outer.full_feedback),
                ..own
            }),
        }
    }

    fn apply(&self, test: &Test) -> Test {
        let list = |value: &Option<Value>| value.as_ref().map(words).unwrap_or_default();
        let args = list(&self.args);
        let mut validator_args = BTreeMap::from([(String::new(), Vec::new())]);
        match &self.input_validator_args {
            Some(Value::Object(named)) => {
                validator_args.extend(named.iter().map(|(name, it)| (name.clone(), words(it))));
            }
            all => validator_args.extend([(String::new(), list(all))]),
        }
        validator_args
            .values_mut()
            .for_each(|own| own.extend(args.clone()));
        validator_args.retain(|_, own| !own.is_empty());
        let mut test = test.clone();
        test.hidden = self.full_feedback.map_or(test.hidden, |shown| !shown);
        test.set_handling(Handling {
            args,
            checker_args: list(&self.output_validator_args),
            comparison: None,
            validator_args,
        });
        test
    }
}

/// The root group of `data`, whose tests are added to `tests`.
pub(super) fn read(
    package: &Package,
    data: &Tree,
    tests: &mut Vec<Test>,
) -> Result<Group, ProblemError> {
    let settings = Settings::read(package, data.settings.as_ref(), &Settings::default())?;
    let mut reader = Reader {
        package,
        tests,
        earlier: Vec::new(),
    };
    let mut root = match package.kind.scoring {
        true => Group::new("", 0.0, Aggregate::Sum),
        false => Group::new("", DEFAULT_POINTS, Aggregate::AllOrNothing),
    };
    for folder in data.folders() {
        let group = reader.group(folder, &settings)?;
        root.max_score = root.max_score.max(group.max_score);
        root.open_ended |= group.open_ended;
        root.members.push(group.into());
    }
    Ok(root)
}

/// Adds the tests of a folder beside `sample` and `secret`.
pub(super) fn read_unscored(
    package: &Package,
    tree: &Tree,
    tests: &mut Vec<Test>,
) -> Result<(), ProblemError> {
    let file = tree::settings(&package.top.require("data")?)
        .filter(|it| it.name() == tree::CURRENT_SETTINGS);
    let outer = Settings::read(package, file.as_ref(), &Settings::default())?;
    add_tests(package, tree, &outer, tests)
}

fn add_tests(
    package: &Package,
    tree: &Tree,
    outer: &Settings,
    tests: &mut Vec<Test>,
) -> Result<(), ProblemError> {
    let settings = Settings::read(package, tree.settings.as_ref(), outer)?;
    for item in &tree.items {
        match item {
            Item::Test(test, file) => {
                tests.push(Settings::read(package, file.as_ref(), &settings)?.apply(test))
            }
            Item::Folder(folder) => add_tests(package, folder, &settings, tests)?,
        }
    }
    Ok(())
}

struct Reader<'a> {
    package: &'a Package<'a>,
    tests: &'a mut Vec<Test>,
    /// The names of the groups that are complete.
    earlier: Vec<String>,
}

impl Reader<'_> {
    fn group(&mut self, tree: &Tree, outer: &Settings) -> Result<Group, ProblemError> {
        let file = tree.settings.as_ref().unwrap_or(self.package.top);
        let settings = Settings::read(self.package, tree.settings.as_ref(), outer)?;
        let mut group = self
            .scoring(&tree.name, &settings)
            .map_err(|reason| file.invalid(reason))?;
        let inner: Vec<_> = tree.folders().filter(|it| it.settings.is_some()).collect();
        if tree.name != "secret" || inner.is_empty() || !self.package.kind.scoring {
            let start = self.tests.len();
            add_tests(self.package, tree, outer, self.tests)?;
            group = group.with_tests(start..self.tests.len());
        } else if inner.len() < tree.items.len() {
            return Err(file.invalid("data/secret must hold either groups or tests, not both"));
        } else {
            let mut maxima = Vec::new();
            for folder in inner {
                let member = self.group(folder, &settings)?;
                maxima.push(if member.open_ended {
                    f64::INFINITY
                } else {
                    member.max_score
                });
                group.members.push(member.into());
            }
            if !group.open_ended && group.aggregate.combine(maxima) > group.max_score {
                return Err(
                    file.invalid("the groups of data/secret need a max_score each, within its own")
                );
            }
        }
        self.earlier.push(tree.name.clone());
        Ok(group)
    }

    /// The group called `name`, with no members yet.
    fn scoring(&self, name: &str, settings: &Settings) -> Result<Group, String> {
        let is_secret = name == "secret";
        if name == "sample" || !self.package.kind.scoring {
            if settings.max_score.is_some() || settings.score_aggregation.is_some() {
                return Err("only the secret tests of a scoring problem have scores".into());
            }
            return Ok(match self.package.kind.scoring {
                true => Group::new(name, 0.0, Aggregate::Sum),
                false => Group {
                    checker_scores: CheckerScores::Forbidden,
                    ..Group::new(
                        name,
                        if is_secret { DEFAULT_POINTS } else { 0.0 },
                        Aggregate::AllOrNothing,
                    )
                },
            });
        }
        let max_score = match settings.max_score.as_ref() {
            None => is_secret.then_some(DEFAULT_POINTS),
            Some(word) if word == "unbounded" => None,
            Some(number) => Some(
                text(number)
                    .parse::<u32>()
                    .map(f64::from)
                    .map_err(|_| "max_score must be a whole number or `unbounded`")?,
            ),
        };
        let aggregate = match settings.score_aggregation {
            Some(Aggregation::Min) => Aggregate::Min,
            Some(Aggregation::Sum) => Aggregate::Sum,
            None if is_secret => Aggregate::Sum,
            None | Some(Aggregation::PassFail) => Aggregate::AllOrNothing,
        };
        let mut requires = settings
            .require_pass
            .as_ref()
            .map(words)
            .unwrap_or_default();
        requires.retain(|name| name != "sample" || self.earlier.contains(name));
        if let Some(name) = requires.iter().find(|name| !self.earlier.contains(name)) {
            return Err(format!(
                "require_pass names `{name}`, which is not an earlier group"
            ));
        }
        Ok(Group {
            checker_scores: match (aggregate, max_score) {
                (Aggregate::AllOrNothing, None) => {
                    return Err("a pass-fail group needs a max_score".into());
                }
                (Aggregate::AllOrNothing, _) => CheckerScores::Forbidden,
                (_, None) => CheckerScores::Required,
                (_, Some(_)) => CheckerScores::Allowed,
            },
            open_ended: max_score.is_none(),
            requires,
            ..Group::new(name, max_score.unwrap_or(0.0), aggregate)
        })
    }
}
