//! The recipes for CI and Gradescope. Their scripts run here as they are written.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;

use super::fixture::{RIGHT, WRONG};
use super::shell::{bash, binary, copy};
use crate::scratch::Scratch;
use crate::support::{installed, repository, write};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&read(repository(path))).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

/// A repository with one right and one wrong solution.
fn checkout() -> Scratch {
    let folder = Scratch::new();
    copy(RIGHT, &folder.path().join("solutions/right.c"));
    copy(WRONG, &folder.path().join("solutions/wrong $(exit).c"));
    folder
}

/// The script of the action's step `name`.
fn action_script(name: &str) -> String {
    let action = yaml("action.yml");
    let mut steps = action["runs"]["steps"].as_array().unwrap().iter();
    text(&steps.find(|step| step["name"] == name).unwrap()["run"]).to_owned()
}

/// The action's last step, with the inputs that `job` of `workflow` gives it.
fn action(folder: &Path, workflow: &str, job: &str, shard: &str) -> assert_cmd::Command {
    let workflow = yaml(workflow);
    let mut steps = workflow["jobs"][job]["steps"].as_array().unwrap().iter();
    let given = &steps.find(|step| step["uses"] == "./pourjudge").unwrap()["with"];
    let temp = folder.join("temp");
    fs::create_dir_all(temp.join("pourjudge/bin")).unwrap();
    symlink(binary(), temp.join("pourjudge/bin/pourjudge")).ok();
    let mut command = bash(folder, &action_script("Judge"));
    for (name, input) in yaml("action.yml")["inputs"].as_object().unwrap() {
        let value = text(given.get(name).unwrap_or(&input["default"]))
            .replace("${{ matrix.shard }}", shard)
            .replace("${{ strategy.job-total }}", "4")
            .replace("--shard", "--up-to 8 --shard");
        command.env(name.to_uppercase(), value);
    }
    command
        .env("RUNNER_TEMP", &temp)
        .env("GITHUB_STEP_SUMMARY", temp.join("summary.md"));
    command
}

#[test]
fn actionlint_accepts_the_workflows() {
    if !installed("actionlint") || !installed("shellcheck") {
        return;
    }
    let folder = Scratch::new();
    let root = folder.path();
    copy("recipes/github", &root.join(".github/workflows"));
    copy(
        ".github/workflows/release.yml",
        &root.join(".github/workflows/release.yml"),
    );
    copy("action.yml", &root.join("pourjudge/action.yml"));
    copy("recipes/gradescope", &root.join("gradescope"));
    let script = "mkdir .git; actionlint; shellcheck gradescope/*";
    bash(root, script).assert().success();
}

#[test]
fn the_action_annotates_and_summarises() {
    let folder = checkout();
    let mut step = action(folder.path(), "recipes/github/judge.yml", "judge", "");
    let log = String::from_utf8(step.assert().code(1).get_output().stdout.clone()).unwrap();
    assert!(
        log.contains("\n::error file=solutions/wrong $(exit).c,title=WA"),
        "{log}"
    );
    assert_eq!(log.matches("::error").count(), 1);
    assert!(read(folder.path().join("temp/summary.md")).contains("| right.c | ✅ AC | 100/100 |"));
    assert!(read(folder.path().join("reports/junit.xml")).contains("<failure"));

    bash(folder.path(), &action_script("Hash the judge's source"))
        .env("GITHUB_ACTION_PATH", repository(""))
        .env("GITHUB_OUTPUT", folder.path().join("output"))
        .assert()
        .success()
        .stderr("");
    assert!(read(folder.path().join("output")).starts_with("key=pourjudge-"));
}

#[test]
fn the_matrix_exhausts_in_shards_and_merges_them() {
    if !installed("g++") {
        return;
    }
    let folder = Scratch::new();
    let (root, workflow) = (folder.path(), "recipes/github/shards.yml");
    copy(
        "reference/pots/accepted/bfs.cpp",
        &root.join("solutions/pots.cpp"),
    );
    for shard in ["1", "2", "3", "4"] {
        action(root, workflow, "shard", shard).assert().success();
    }
    action(root, workflow, "merge", "").assert().success();
    let results: Value = serde_json::from_str(&read(root.join("results/results.json"))).unwrap();
    assert_eq!(results["submissions"][0]["complete"], true);
    // The sum of max(A, B) over all A and B up to 8.
    assert_eq!(results["submissions"][0]["checked"], 372);
}

#[test]
fn the_gitlab_job_fails_and_leaves_its_report() {
    let (folder, job) = (checkout(), &yaml("recipes/gitlab/gitlab-ci.yml")["judge"]);
    bash(folder.path(), text(&job["script"][0]))
        .assert()
        .code(1);
    let report = read(
        folder
            .path()
            .join(text(&job["artifacts"]["reports"]["junit"])),
    );
    assert!(report.contains(r#"classname="pots.right_c""#) && report.contains("<failure"));
}

#[test]
fn the_gradescope_autograder_always_leaves_results() {
    let folder = Scratch::new();
    let root = folder.path();
    copy("recipes/gradescope", &root.join("source"));
    copy(
        "recipes/gradescope/run_autograder",
        &root.join("run_autograder"),
    );
    symlink(binary(), root.join("source/pourjudge")).unwrap();
    // The packages are noted, not installed.
    write(root, "mock/apt-get", "#!/bin/sh\necho \"$@\" >> apt.log\n");
    let setup = "chmod +x mock/*; PATH=$PWD/mock:$PATH source/setup.sh; mkdir submission";
    bash(root, setup).assert().success();
    assert!(read(root.join("apt.log")).contains("g++"));

    let grade = || -> Value {
        bash(root, "rm -rf results; ./run_autograder")
            .assert()
            .success();
        serde_json::from_str(&read(root.join("results/results.json"))).unwrap()
    };
    assert_eq!(grade()["extra_data"]["graded"], false);
    copy(RIGHT, &root.join("submission/main.c"));
    assert_eq!(grade()["score"], 100.0);
    copy(WRONG, &root.join("submission/main.c"));
    let wrong = grade();
    let entries = wrong["tests"].as_array().unwrap().iter();
    let earned: f64 = entries.filter_map(|entry| entry["score"].as_f64()).sum();
    assert!(earned < 100.0 && wrong["score"] == earned, "{wrong}");
    write(root, "source/problem/problem.toml", "title = ");
    assert_eq!(grade()["extra_data"]["graded"], false);
}
