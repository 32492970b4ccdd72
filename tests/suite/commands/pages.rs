//! The HTML pages, in headless Chromium. `pages.py` drives the browser.

use std::path::Path;

use pourjudge::model::{Redacted, Results, Ruling, Verdict};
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
    let files = [(
        "a.c".to_owned(),
        format!("{}\n", fixture::HOSTILE.replace('\0', ""))
            .repeat(3)
            .into_bytes(),
    )];
    let review = rendered(|out| report::review_page(results, &results.submissions[0], &files, out));
    write(folder, "review/1.html", review);
}

#[test]
fn the_pages_work_in_a_browser() {
    if !installed("chromium") || !installed("playwright") || !installed("pdftotext") {
        return;
    }
    // The folder stays, with screenshots to look at.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    publish(&folder.join("5"), &fixture::class(5));
    publish(&folder.join("1000"), &fixture::class(1000));
    publish(&folder.join("hostile"), &fixture::hostile());
    let mut assignment = fixture::class(600);
    assignment.submissions[9].name = "Søren Example".to_owned();
    for student in &mut assignment.submissions {
        let part = |name| fixture::submission(name, student.tests.clone());
        student.parts = ["pots", "jugs", "pour-water", "pour-count", "median"]
            .map(part)
            .into();
        (student.tests, student.search) = (Vec::new(), None);
    }
    publish(&folder.join("assignment"), &assignment);
    let mut programs = fixture::class(3);
    programs.class = None;
    let long = "long_name".repeat(40);
    programs.submissions[0].tests[0] = fixture::test("1", fixture::quoting(&long), false);
    for test in &mut programs.submissions[0].tests[1..] {
        test.ruling = Ruling::plain(Verdict::Skipped);
    }
    write(
        &folder,
        "run.html",
        rendered(|out| report::html(&programs, out)),
    );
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
