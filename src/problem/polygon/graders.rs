//! Polygon's graders: the files that are built with each solution, and call it.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::descriptor::Descriptor;
use crate::archive::{extension, text};
use crate::model::NamedFile;
use crate::problem::place::Place;
use crate::problem::{Problem, ProblemError};

/// The extension of a grader, the languages that it is for, and the name that it knows a solution by.
const LANGUAGES: [(&str, &[&str], Option<&str>); 4] = [
    ("cpp", &["cpp"], None),
    ("c", &["c"], None),
    ("java", &["java"], None),
    ("py", &["python", "pypy"], Some("solution.py")),
];
/// The extensions of graders in Polygon's other languages, which are left out.
const OTHERS: [&str; 10] = ["cs", "d", "dpr", "go", "hs", "js", "kt", "pas", "rb", "rs"];

pub(super) fn add(
    top: &Place,
    descriptor: &Descriptor,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let mut files = Vec::new();
    for resource in descriptor
        .files
        .resources
        .items
        .iter()
        .filter(|it| it.is_for_solutions())
    {
        files.extend(top.require(&resource.path)?.files()?);
    }
    let is_source = |kind: &str| LANGUAGES.iter().any(|it| it.0 == kind) || OTHERS.contains(&kind);
    let (sources, shared): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|it| is_source(&extension(&it.path)));
    let rules = &mut problem.admission;
    for (kind, ids, name) in LANGUAGES {
        let own = sources.iter().filter(|it| extension(&it.path) == kind);
        let own = Vec::from_iter(own.cloned());
        for &id in ids.iter().filter(|_| !own.is_empty()) {
            // With no entry, they are a library that the solution calls.
            if let Some(entry) = own.iter().find(|it| starts_solution(it)) {
                let settings = rules.builds.entry(id.into()).or_default();
                settings.entry = Some(entry.path.display().to_string());
                settings.file = name.map(String::from);
            }
            rules
                .included
                .insert(id.into(), [&own[..], &shared].concat());
            // A solution in another language would get round the grader.
            rules.languages.get_or_insert_default().push(id.into());
        }
    }
    if sources.is_empty() && !shared.is_empty() {
        rules.included.insert("default".into(), shared);
    } else if !sources.is_empty() && rules.languages.is_none() {
        return Err(top.unsupported("graders with none in C, C++, Java or Python"));
    }
    Ok(())
}

fn starts_solution(file: &NamedFile) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bmain\s*\(|\b(?:from|import)\s[\w, ]*\bsolution\b|\bsolution\.py\b")
            .expect("the pattern is valid")
    });
    (file.data.read()).is_ok_and(|bytes| START.is_match(&text::decode(&bytes)))
}
