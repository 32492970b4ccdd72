//! Polygon's graders: the files that are built with each solution, and call it.

use super::descriptor::Descriptor;
use crate::archive::extension;
use crate::problem::place::Place;
use crate::problem::{Problem, ProblemError};

/// The extension of a grader, the languages that it is for, and the name that it knows a solution by.
const LANGUAGES: [(&str, &[&str], Option<&str>); 4] = [
    ("cpp", &["cpp"], None),
    ("c", &["c"], None),
    ("java", &["java"], None),
    ("py", &["python", "pypy"], Some("solution.py")),
];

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
    let is_grader = |kind: &str| LANGUAGES.iter().any(|it| it.0 == kind);
    let (graders, shared): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|it| is_grader(&extension(&it.path)));
    let rules = &mut problem.admission;
    for (kind, ids, name) in LANGUAGES {
        let own = Vec::from_iter(
            graders
                .iter()
                .filter(|it| extension(&it.path) == kind)
                .cloned(),
        );
        let is_main = |file: &&crate::model::NamedFile| {
            file.data
                .read()
                .is_ok_and(|it| memchr::memmem::find(&it, b"main").is_some())
        };
        let Some(entry) = own
            .iter()
            .find(is_main)
            .or(own.first().filter(|_| name.is_some()))
        else {
            continue;
        };
        for &id in ids {
            let settings = rules.builds.entry(id.into()).or_default();
            settings.entry = Some(entry.path.display().to_string());
            settings.file = name.map(String::from);
            rules
                .included
                .insert(id.into(), [&own[..], &shared].concat());
            // A solution in another language would get round the grader.
            rules.languages.get_or_insert_default().push(id.into());
        }
    }
    if rules.languages.is_none() && !(graders.is_empty() && shared.is_empty()) {
        // They are a library that the solution calls.
        rules
            .included
            .insert("default".into(), [graders, shared].concat());
    }
    Ok(())
}
