//! Folders and zips, through the library.

use std::fs;
use std::os::unix::fs::symlink;

use pourjudge::archive::{ArchiveLimits, Folder, read_program};
use pourjudge::model::Source;

use super::fixture::{Course, patched, zip};

fn paths(source: Source) -> Vec<String> {
    source
        .files
        .iter()
        .map(|file| file.path.display().to_string())
        .collect()
}

#[test]
fn a_program_is_read_without_its_clutter() {
    let course = Course::new();
    let files = [
        "hw\\src\\main.c",
        "hw/util.h",
        "hw/.git/config",
        "hw/cmake-build-debug/probe.c",
        "hw/env/pyvenv.cfg",
        "hw/env/lib/site.py",
        "hw/report.pdf",
        "__MACOSX/hw/._util.h",
    ];
    let zipped = course.write("hw.zip", zip(files.map(|name| (name, "x"))));
    assert_eq!(
        paths(read_program(zipped).unwrap()),
        ["src/main.c", "util.h"]
    );
}

#[test]
fn a_link_may_lead_only_inside_the_program() {
    let course = Course::new();
    course.write("package/testlib.h", "x");
    course.write("package/checker/check.cpp", "x");
    symlink("../testlib.h", course.join("package/checker/testlib.h")).unwrap();
    let checker = course.join("package/checker");
    let whole = read_program(course.join("package")).unwrap();
    assert_eq!(
        paths(whole),
        ["checker/check.cpp", "checker/testlib.h", "testlib.h"]
    );
    assert!(
        read_program(checker)
            .unwrap_err()
            .to_string()
            .contains("the link testlib.h")
    );
}

#[test]
fn a_package_keeps_its_links_and_is_removed_afterwards() {
    let course = Course::new();
    let files = [("a/1.in", "5"), ("b/1.in", "-> ../a/1.in"), ("c", "-> b")];
    let folder = Folder::open(course.write("p.kpp", zip(files)), ArchiveLimits::PACKAGE).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path().join("c/1.in")).unwrap(),
        "5"
    );
    let path = folder.path().to_owned();
    drop(folder);
    assert!(!path.exists());
}

#[test]
fn a_package_that_leaves_its_folder_or_its_limits_is_refused() {
    let course = Course::new();
    let outside = course.write("outside/kept", "kept");
    let to_outside = format!("-> {}", course.join("outside").display());
    let limits = ArchiveLimits {
        bytes: 1000,
        files: 5,
    };
    let large = "x".repeat(777);
    let understated = zip([("a", &large)]);
    for (bytes, cause) in [
        (zip([("a/../../b", "x")]), "leads outside"),
        (zip([("a", &to_outside)]), "the link a"),
        (zip([("d/up", "-> .."), ("e", "-> d/up/..")]), "the link e"),
        (
            zip([("a", to_outside.as_str()), ("a/kept", "x")]),
            "two different files",
        ),
        (zip([("a", &large), ("b", &large)]), "over the limit"),
        (zip([("a/b/c/d/e/f", "x")]), "more than 5 files"),
        (
            patched(understated, &777u32.to_le_bytes(), &7u32.to_le_bytes()),
            "cannot be unzipped",
        ),
        (b"not a zip".to_vec(), "cannot be unzipped"),
    ] {
        let error = Folder::open(course.write("p.zip", bytes), limits).unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
    }
    assert_eq!(fs::read_to_string(outside).unwrap(), "kept");
}
