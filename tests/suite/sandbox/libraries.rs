//! The parts of each standard library that need no network and no second process work in the
//! sandbox as they do without.

use std::fs;

use regex_lite::Regex;

use super::hosts::{Site, on_every_host};
use crate::support::repository;

/// The language, its toolchain, its program, and how that names each of its parts.
const PROGRAMS: [(&str, &str, &str, &str); 8] = [
    ("cpp", "g++", "library.cpp", r#"part == "(\w+)""#),
    ("rust", "rustc", "library.rs", r#""(\w+)" =>"#),
    ("python", "python3", "library.py", r"def part_(\w+)"),
    ("pypy", "pypy3", "library.py", r"def part_(\w+)"),
    ("java", "javac", "Library.java", r#"case "(\w+)""#),
    ("go", "go", "library.go", r#"case "(\w+)""#),
    ("javascript", "node", "library.js", r"(?m)^  (\w+): "),
    ("shell", "bash", "library.sh", r#"(?m)^    "(\w+)"\)"#),
];

fn use_every_part(site: &Site, flags: &[&str]) {
    for (language, tool, name, pattern) in PROGRAMS {
        if !site.can_run(tool) {
            continue;
        }
        let path = repository("tests/suite/sandbox/programs/library").join(name);
        let source = fs::read_to_string(path).unwrap();
        let pattern = Regex::new(pattern).unwrap();
        let parts = pattern.captures_iter(&source);
        let parts: Vec<_> = parts
            .map(|it| (it[1].to_owned(), it[1].to_owned()))
            .collect();
        let _ = fs::remove_dir_all(site.path("problem"));
        site.problem(&parts, "done");
        site.write(name, &source);
        let mut command = site.pourjudge();
        command.args([
            "run",
            "problem",
            name,
            "--time-limit=60s",
            "--language",
            language,
        ]);
        let mut tests = site.tests(command.args(flags));
        tests.retain(|_, test| test["verdict"] != "AC");
        assert!(tests.is_empty(), "{language}: {tests:#?}");
    }
}

fn every_part_works(site: &Site) {
    use_every_part(site, &[]);
}
on_every_host!(every_part_works: plain PLAIN, docker_user DOCKER_USER, old_kernel OLD_KERNEL, first_landlock_alone FIRST_LANDLOCK_ALONE);

fn every_part_works_without_the_sandbox(site: &Site) {
    use_every_part(site, &["--no-sandbox"]);
}
on_every_host!(every_part_works_without_the_sandbox: plain PLAIN);

fn java_reads_and_writes_a_problems_files(site: &Site) {
    if !site.can_run("javac") {
        return;
    }
    site.problem(&[("1".into(), "done".into())], "done");
    site.write(
        "problem/problem.toml",
        "[files]\ninput = 'input.txt'\noutput = 'output.txt'\n",
    );
    site.write(
        "Copy.java",
        "import java.nio.file.*; class Copy { public static void main(String[] args) throws Exception {\n\
         Files.write(Paths.get(\"output.txt\"), new java.util.Scanner(new java.io.File(\"input.txt\")).next().getBytes()); } }",
    );
    let tests =
        site.tests(
            site.pourjudge()
                .args(["run", "problem", "Copy.java", "--time-limit=60s"]),
        );
    assert_eq!(tests["1"]["verdict"], "AC", "{tests:#?}");
}
on_every_host!(java_reads_and_writes_a_problems_files: plain PLAIN, docker DOCKER);
