//! A writable working folder behaves as at home, within its quota and for one test.

use std::fs;

use super::hosts::{Site, on_every_host};
use super::limits::LIMITS;

/// An input of `files.c`, and its verdict.
const USES: [(&str, &str); 11] = [
    ("leave", "AC"),
    ("leave", "AC"),
    ("large", "OLE"),
    ("many", "OLE"),
    ("churn", "AC"),
    ("open", "OLE"),
    ("mapped", "OLE"),
    ("move", "AC"),
    ("shut", "RE"),
    ("mask", "OLE"),
    ("link", "RE"),
];

/// The verdicts of `program` on a test for each of `inputs`, where it may write.
fn verdicts(site: &Site, program: &str, inputs: &[&str], flags: &[&str]) -> Vec<String> {
    let test = |(number, input)| {
        format!("[[test]]\nname = '{number:02}'\ninput = '{input}'\noutput = 'done'\n")
    };
    let tests = String::from_iter(inputs.iter().enumerate().map(test));
    site.write(
        "problem/problem.toml",
        format!("[files]\nscratch = true\n{tests}"),
    );
    site.program(program);
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", program, "--jobs=1"])
            .args(flags),
    );
    assert_eq!(fs::read_dir(site.path("tmp")).unwrap().count(), 0);
    let verdict = |test: serde_json::Value| {
        eprintln!("{test}");
        test["verdict"].as_str().unwrap().to_owned()
    };
    tests.into_values().map(verdict).collect()
}

fn files_stay_within_their_quota_and_their_test(site: &Site) {
    let found = verdicts(site, "files.c", &USES.map(|it| it.0), &LIMITS);
    assert_eq!(found, USES.map(|it| it.1));
}
on_every_host!(files_stay_within_their_quota_and_their_test);

fn folders_of_any_depth_are_removed(site: &Site) {
    assert_eq!(
        verdicts(site, "files.c", &["nest", "leave"], &[]),
        ["OLE", "AC"]
    );
}
on_every_host!(folders_of_any_depth_are_removed: plain PLAIN, docker_user DOCKER_USER);

fn pythons_libraries_find_room_for_their_files(site: &Site) {
    if site.can_run("python3") {
        assert_eq!(
            verdicts(site, "files.py", &["temporary", "copy", "database"], &[]),
            ["AC"; 3]
        );
    }
}
on_every_host!(pythons_libraries_find_room_for_their_files: plain PLAIN, docker_user DOCKER_USER, old_kernel OLD_KERNEL, first_landlock_alone FIRST_LANDLOCK_ALONE);

fn matplotlib_saves_a_picture(site: &Site) {
    let mut import = site.command(&[], "python3");
    let import = import.args(["-c", "import matplotlib"]).output().unwrap();
    if import.status.success() || crate::support::skip("matplotlib is not installed") {
        assert_eq!(
            verdicts(site, "files.py", &["plot"], &["--time-limit=20s"]),
            ["AC"]
        );
    }
}
on_every_host!(matplotlib_saves_a_picture: plain PLAIN, docker_user DOCKER_USER);
