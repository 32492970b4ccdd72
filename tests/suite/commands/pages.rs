//! The HTML pages, in headless Chromium. `pages.py` drives the browser.

use std::path::Path;

use pourjudge::model::{Redacted, Results};
use pourjudge::report;

use super::fixture::{self, rendered};
use super::shell::python_with;
use crate::support::{installed, repository, write};

/// Writes the index and the first student's page.
fn publish(folder: &Path, results: &Results) {
    let index = rendered(|out| report::index_page(results, out));
    write(folder, "index.html", index);
    let first = Redacted::only(results, &results.submissions[0]);
    let page = rendered(|out| report::feedback_page(&first, out));
    write(folder, "feedback/1.html", page);
}

#[test]
fn the_pages_work_in_a_browser() {
    if !installed("chromium") || !installed("playwright") {
        return;
    }
    // The folder stays, with screenshots to look at.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    publish(&folder.join("5"), &fixture::class(5));
    publish(&folder.join("1000"), &fixture::class(1000));
    publish(&folder.join("hostile"), &fixture::hostile());
    let mut assignment = fixture::class(5);
    for student in &mut assignment.submissions {
        let part = |name| fixture::submission(name, student.tests.clone());
        student.parts = vec![part("pots"), part("jugs")];
        (student.tests, student.search) = (Vec::new(), None);
    }
    publish(&folder.join("assignment"), &assignment);
    python_with("playwright")
        .arg(repository("tests/suite/commands/pages.py"))
        .arg(&folder)
        .assert()
        .success();
}

#[test]
fn the_index_of_a_large_class_stays_light() {
    let index = rendered(|out| report::index_page(&fixture::class(1000), out));
    assert!(index.len() < 1_500_000, "{} bytes", index.len());
}
