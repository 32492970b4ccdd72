//! Where a problem allows processes, they work, and the limits hold for all of them together.

use super::hosts::{PLAIN, Site, on_every_host};
use crate::scratch::Scratch;

/// An input of `group.c`, and the cause of its failure if it fails.
const USES: &[(&str, Option<&str>)] = &[
    ("at-once 7", None),
    ("at-once 8", Some("processes")),
    ("in-turn 100", None),
    ("doubling 8", Some("processes")),
    ("zombies 300", Some("threads")),
    ("compute 50", None),
    ("compute 500", Some("cpu_time")),
    ("unwaited 7", Some("cpu_time")),
    ("orphan 5000", Some("cpu_time")),
    ("thread 5000", Some("cpu_time")),
    ("touch 16", None),
    ("touch 30", Some("memory")),
    ("inherit 48", None),
    ("borrow 48", None),
    ("late", None),
    ("linger", Some("waiting")),
    ("crash", Some("signal")),
    ("signals", None),
    ("counter", None),
    ("maps 100", Some("memory")),
    ("large-map", Some("exit_code")),
    ("untraced", Some("exit_code")),
    ("pipeline", None),
    ("copy 0700", Some("exit_code")),
    ("copy 0100", Some("exit_code")),
];

/// Lets the site's problem have eight processes.
pub fn allow_processes(site: &Site) {
    site.write(
        "problem/problem.toml",
        "[limits]\nprocesses = 8\ntime = '1s'\nmemory = '64MiB'",
    );
}

fn each_use_of_processes_gets_its_verdict(site: &Site) {
    let test = |(input, _): &(&str, _)| (input.replace(' ', "_"), input.to_string());
    site.problem(&Vec::from_iter(USES.iter().map(test)), "done");
    allow_processes(site);
    site.program("group.c");
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", "group.c", "--jobs=2"]),
    );
    for (input, cause) in USES {
        let test = &tests[&input.replace(' ', "_")];
        assert_eq!(test["cause"].as_str(), *cause, "{test:#}");
    }
    assert!(tests["compute_50"]["cpu_ms"].as_f64().unwrap() >= 150.0);
    assert!(tests["touch_16"]["memory_kib"].as_u64().unwrap() >= 48 << 10);
}
on_every_host!(each_use_of_processes_gets_its_verdict: plain PLAIN, docker DOCKER, old_kernel_user OLD_KERNEL_USER, first_landlock_alone FIRST_LANDLOCK_ALONE);

/// Whether `program` prints `done`.
fn assert_works(site: &Site, program: &str) {
    site.problem(&[("1".into(), String::new())], "done");
    allow_processes(site);
    let limits = ["--time-limit=10s", "--memory-limit=256MiB"];
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", program])
            .args(limits),
    );
    assert_eq!(tests["1"]["verdict"], "AC", "{tests:#?}");
}

fn multiprocessing_works(site: &Site) {
    if site.can_run("python3") {
        site.program("group.py");
        assert_works(site, "group.py");
    }
}
on_every_host!(multiprocessing_works);

#[test]
fn each_runtime_can_start_a_pipeline() {
    let Some(site) = Site::on(PLAIN) else { return };
    site.write("problem/files/turn", "#!/bin/sh\nrev");
    for (tool, name, source) in [
        ("bash", "a.sh", "cat <<END | ./turn\n$(echo enod)\nEND"),
        (
            "node",
            "a.js",
            "console.log('' + require('child_process').execSync('echo enod | rev'))",
        ),
        (
            "pypy3",
            "a.py",
            "#!/usr/bin/pypy3\nimport multiprocessing as m\nprint(m.Pool().apply(str, ['done']))",
        ),
        (
            "rustc",
            "a.rs",
            r#"fn main() { std::process::Command::new("echo").arg("done").status().unwrap(); }"#,
        ),
        (
            "go",
            "a.go",
            r#"package main; import "os"; import "os/exec"; func main() { text, _ := exec.Command("echo", "done").Output(); os.Stdout.Write(text) }"#,
        ),
        (
            "javac",
            "A.java",
            r#"class A { public static void main(String[] a) throws Exception { new ProcessBuilder("echo", "done").inheritIO().start().waitFor(); } }"#,
        ),
    ] {
        if site.can_run(tool) {
            site.write(name, source);
            assert_works(&site, name);
        }
    }
}

#[test]
fn the_number_of_processes_has_a_range() {
    for count in [0, 65] {
        Scratch::with(&[("p/problem.toml", &format!("[limits]\nprocesses = {count}"))]).says(
            "show p",
            2,
            &["problem.toml:2:", "from 1 to 64"],
        );
    }
}
