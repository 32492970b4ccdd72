//! `pourjudge doctor`.

use serde_json::Value;

use super::{Workspace, says};
use crate::support::{installed, json, pourjudge};

fn language<'a>(checkup: &'a Value, id: &str) -> &'a Value {
    let languages = checkup["languages"].as_array().unwrap();
    languages.iter().find(|it| it["id"] == id).unwrap()
}

#[test]
fn every_installed_language_passes_its_self_test() {
    let (code, checkup) = json(pourjudge().arg("doctor"));
    assert_eq!(code, 0, "{checkup:#}");
    assert!(checkup["isolation"].is_string());
    for (id, tool) in [
        ("c", "gcc"),
        ("cpp", "g++"),
        ("go", "go"),
        ("java", "javac"),
        ("javascript", "node"),
        ("pypy", "pypy3"),
        ("python", "python3"),
        ("rust", "rustc"),
        ("shell", "bash"),
    ] {
        if installed(tool) {
            let found = language(&checkup, id);
            assert_eq!(found["status"], "ok", "{found:#}");
            says(found, "/version", ".");
        }
    }
}

#[test]
fn a_missing_language_fails_only_when_it_is_asked_for() {
    let workspace = Workspace::new();
    let doctor = |arguments: &[&str]| {
        json(
            workspace
                .pourjudge()
                .env("PATH", workspace.join(""))
                .arg("doctor")
                .args(arguments),
        )
    };
    let (code, checkup) = doctor(&[]);
    assert_eq!(code, 0);
    assert_eq!(language(&checkup, "java")["status"], "missing");
    says(language(&checkup, "java"), "/fix", "JDK");
    assert_eq!(doctor(&["java"]).0, 2);
    pourjudge().args(["doctor", "cobol"]).assert().code(2);
}

#[test]
fn a_broken_language_is_shown_with_its_cause() {
    let workspace = Workspace::with_own_host();
    workspace.configure("[c]\nflags = ['--no-such-flag']");
    let failed = workspace.pourjudge().args(["doctor", "c"]).assert().code(2);
    let text = String::from_utf8_lossy(&failed.get_output().stdout);
    assert!(
        text.contains("broken") && text.contains("no-such-flag"),
        "{text}"
    );
}

#[test]
fn java_runs_with_the_archives_that_are_prepared_for_it() {
    if !installed("javac") {
        return;
    }
    let workspace = Workspace::with_own_host();
    workspace
        .pourjudge()
        .args(["doctor", "java", "--prepare"])
        .assert()
        .success();
    let code = "class A { public static void main(String[] a) {\n\
        Object options = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();\n\
        boolean shares = System.getProperty(\"java.vm.info\").contains(\"sharing\");\n\
        System.out.println(shares && options.toString().contains(\"java.jsa\") ? 5 : 0); } }";
    workspace.judge("A.java", code, "AC");
}
