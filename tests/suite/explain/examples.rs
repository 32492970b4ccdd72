//! The explanation of each wrong example solution, so that no change to one goes unnoticed.

use std::path::Path;

use walkdir::WalkDir;

use super::explanation;
use crate::support::{can_run, json, pourjudge, repository};

#[test]
fn snapshots_of_the_wrong_examples() {
    for problem in pourjudge::problem::names() {
        let folder = repository("reference").join(&problem);
        let files = WalkDir::new(&folder).min_depth(2).sort_by_file_name();
        let is_wrong = |path: &Path| !path.parent().unwrap().ends_with("accepted");
        let mut sources = Vec::from_iter(files.into_iter().map(|it| it.unwrap().into_path()));
        sources.retain(|it| is_wrong(it));
        if !sources.iter().all(|it| can_run(it)) {
            continue;
        }
        let (_, results) = json(pourjudge().args(["run", &problem]).args(&sources));
        let each = results["submissions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| {
                let test = result["deciding_test"].as_str().unwrap_or("the build");
                format!("{} on {test}\n{}", result["name"], explanation(result))
            });
        insta::assert_snapshot!(problem, Vec::from_iter(each).join("\n"));
    }
}
