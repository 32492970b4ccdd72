//! The rules of the bundled problems and a naive solver, for unit tests.

use std::collections::BTreeSet;

use super::{Case, Goal, Rules, Step};

/// The rules of the bundled `problem`, with `from` replaced by `to` in its problem.toml.
pub(crate) fn rules_with(problem: &str, from: &str, to: &str) -> Result<Rules, toml::de::Error> {
    #[derive(serde::Deserialize)]
    struct File {
        jugs: Rules,
    }
    let root = env!("CARGO_MANIFEST_DIR");
    let text = std::fs::read_to_string(format!("{root}/problems/{problem}/problem.toml")).unwrap();
    assert!(text.contains(from), "{problem} has no `{from}`");
    toml::from_str(&text.replace(from, to)).map(|file: File| file.jugs)
}

pub(crate) fn pots() -> Rules {
    rules_with("pots", "", "").unwrap()
}

pub(crate) fn jugs() -> Rules {
    rules_with("jugs", "", "").unwrap()
}

pub(crate) fn pour_water() -> Rules {
    rules_with("pour-water", "", "").unwrap()
}

pub(crate) fn pour_count() -> Rules {
    rules_with("pour-count", "", "").unwrap()
}

/// Every shortest path, found by growing all paths a step at a time.
pub(crate) fn shortest_paths(goal: Goal, case: Case) -> Vec<Vec<Step>> {
    let mut seen = BTreeSet::new();
    let mut paths = vec![([0, 0], Vec::new())];
    while !paths.is_empty() && !paths.iter().any(|path| goal.is_met(path.0, case.target)) {
        seen.extend(paths.iter().map(|path| path.0));
        let longer = paths.iter().flat_map(|(state, path)| {
            Step::ALL.map(|step| {
                (
                    step.apply(*state, case.capacities),
                    [&path[..], &[step]].concat(),
                )
            })
        });
        paths = longer.filter(|path| !seen.contains(&path.0)).collect();
    }
    paths.retain(|path| goal.is_met(path.0, case.target));
    paths.into_iter().map(|path| path.1).collect()
}
