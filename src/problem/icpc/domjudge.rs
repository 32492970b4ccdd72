//! DOMjudge's way to score a package with `testdata.yaml` files.
//!
//! A folder inherits no setting. Its `accept_score` is earned once, by passing all its tests, unless
//! the validator gives scores. A submission keeps its points whatever its verdict.

use serde::Deserialize;
use serde_json::Value;

use super::constants::{text, words};
use super::legacy::{aggregate_of, range_top};
use super::metadata::Package;
use super::tree::{Item, Tree};
use crate::model::NamedFile;
use crate::problem::{Aggregate, Checker, CheckerScores, Group, Member, Problem, ProblemError};

#[derive(Default, Deserialize)]
struct Settings {
    on_reject: Option<String>,
    grading: Option<String>,
    grader_flags: Option<Value>,
    accept_score: Option<Value>,
    range: Option<Value>,
}

const IGNORE_SAMPLE: &str = "ignore_sample";

/// Scores `problem` as DOMjudge does, if its package shows that it was written for that: a solution
/// declares its score in a comment, or the validator gives scores that the format would not allow.
pub(super) fn rescore(
    package: &Package,
    data: &Tree,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let kind = &package.kind;
    if !kind.scoring || !kind.is_legacy || kind.custom_scores {
        return Ok(());
    }
    let writes_scores = |file: &NamedFile| {
        // Kattis's `validate.h` defines a function for it, which most validators never call.
        let has = |text| file.has_text(text);
        (has("score.txt") || has("accept_with_score(")) && !has("void accept_with_score(")
    };
    let validators = match &problem.checker {
        Checker::Programs(programs) => &programs[..],
        _ => problem.interactor.as_slice(),
    };
    let gives_scores = validators
        .iter()
        .flat_map(|it| &it.source.files)
        .any(writes_scores);
    let mut expectations = problem.examples.iter().flat_map(|it| &it.expectations);
    if !gives_scores && !expectations.any(|it| it.score.is_some()) {
        return Ok(());
    }
    let mut reader = Reader {
        package,
        gives_scores,
        next: 0,
    };
    if let Some(root) = (reader.group(data)?).filter(|it| it.max_score > 0.0 || it.open_ended) {
        problem.scoring = root;
        problem.package.scores_rejections = true;
    }
    Ok(())
}

struct Reader<'a> {
    package: &'a Package<'a>,
    /// Whether the validator does.
    gives_scores: bool,
    /// The index of the next test.
    next: usize,
}

impl Reader<'_> {
    /// None if `tree` has a setting that DOMjudge does not know, and so is not meant for it.
    fn group(&mut self, tree: &Tree) -> Result<Option<Group>, ProblemError> {
        let settings: Settings = self.package.settings(tree.settings.as_ref())?;
        let mut group = Group::new(&tree.name, 0.0, Aggregate::Sum);
        group.stops_at_failure = settings.on_reject.as_deref() != Some("continue");
        for flag in settings.grader_flags.iter().flat_map(words) {
            match aggregate_of(&flag) {
                Some(aggregate) => group.aggregate = aggregate,
                None if flag == IGNORE_SAMPLE => group.only_last_counts = tree.name.is_empty(),
                None => return Ok(None),
            }
        }
        if settings.grading.is_some_and(|it| it != "default") {
            return Ok(None);
        }
        let mut maxima = Vec::new();
        for item in &tree.items {
            let member = match item {
                Item::Folder(folder) => {
                    let Some(inner) = self.group(folder)? else {
                        return Ok(None);
                    };
                    maxima.push(inner.max_score);
                    group.open_ended |= inner.open_ended;
                    inner.into()
                }
                Item::Test(..) => {
                    self.next += 1;
                    let (index, points) = (self.next - 1, Some(0.0));
                    Member::Test { index, points }
                }
            };
            group.members.push(member);
        }
        // The other reading has found both to be numbers.
        let accepted = settings
            .accept_score
            .and_then(|it| text(&it).parse::<f64>().ok());
        let top = range_top(settings.range.as_ref()).filter(|it| it.is_finite());
        if !maxima.is_empty() {
            group.max_score = group.aggregate.combine(maxima);
        } else if self.gives_scores && tree.settings.is_some() {
            group.checker_scores = CheckerScores::Required;
            group.max_score = top.or(accepted).unwrap_or(0.0);
            group.open_ended = top.or(accepted).is_none();
        } else {
            group.aggregate = Aggregate::AllOrNothing;
            group.max_score = accepted.unwrap_or(0.0);
        }
        Ok(Some(group))
    }
}
