//! The published JSON Schemas. `UPDATE_SCHEMAS=1 cargo test schemas` writes them anew.

use std::fs;

use assert_cmd::Command;
use pourjudge::commands::batch;
use pourjudge::model::{Results, Verification};
use pourjudge::{problem, report};

use super::fixture::{self, rendered};
use super::shell::{bash, copy};
use crate::scratch::Scratch;
use crate::support::{installed, repository, write};

const RESULTS: &str = "schemas/results.schema.json";
const VERIFICATION: &str = "schemas/verification.schema.json";
const REQUEST: &str = "schemas/request.schema.json";
const PROBLEM: &str = "schemas/problem.schema.json";

#[test]
fn the_published_schemas_are_current() {
    let settings = schemars::generate::SchemaSettings::default().for_serialize();
    let results = settings
        .clone()
        .into_generator()
        .into_root_schema_for::<Results>();
    let verification = settings
        .into_generator()
        .into_root_schema_for::<Verification>();
    for (path, schema) in [
        (RESULTS, results),
        (VERIFICATION, verification),
        (PROBLEM, problem::schema()),
        (REQUEST, schemars::schema_for!(batch::Request<'_>)),
    ] {
        let current = rendered(|out| report::json(&schema, out));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            write(&repository(""), path, &current);
        }
        let published = fs::read_to_string(repository(path)).unwrap();
        assert!(
            published == current,
            "run UPDATE_SCHEMAS=1 cargo test schemas"
        );
    }
}

fn validator(schema: &str) -> Command {
    let mut command = Command::new("check-jsonschema");
    command.arg("--schemafile").arg(repository(schema));
    command
}

#[test]
fn a_validator_accepts_the_results_of_every_command() {
    if !installed("check-jsonschema") {
        return;
    }
    let folder = Scratch::new();
    let root = folder.path();
    copy(fixture::RIGHT, &root.join("class/right.c"));
    copy(fixture::WRONG, &root.join("class/wrong.c"));
    write(root, "case.in", "3 5 4\n");
    let commands = [
        ("run", "run pots class/* --random 2"),
        ("error", "run no-such-problem class/right.c"),
        ("check", "check pots case.in case.in"),
        (
            "exhaust",
            "exhaust pots class/wrong.c --up-to 6 --keep-going",
        ),
        ("stress", "stress pots class/wrong.c --seed 1"),
        ("grade", "grade pots class --out out"),
    ];
    let hostile = rendered(|out| report::json(&fixture::hostile(), out));
    let mut files = vec![
        write(root, "hostile.json", &hostile),
        root.join("out/results.json"),
    ];
    for (name, command) in commands {
        let script = format!("pourjudge {command} --format json > {name}.json");
        bash(root, &script).output().unwrap();
        files.push(root.join(name).with_extension("json"));
    }
    validator(RESULTS).args(files).assert().success();
    let script = "pourjudge verify square-root --format json > verify.json";
    bash(root, script).assert().success();
    validator(VERIFICATION)
        .arg(root.join("verify.json"))
        .assert()
        .success();
    let wrong = write(root, "wrong.json", hostile.replace("\"WA\"", "\"NO\""));
    validator(RESULTS).arg(wrong).assert().code(1);
}

#[test]
fn a_validator_accepts_the_bundled_problems() {
    if !installed("check-jsonschema") {
        return;
    }
    let problems = fs::read_dir(repository("problems")).unwrap();
    let files = problems.map(|entry| entry.unwrap().path().join("problem.toml"));
    validator(PROBLEM).args(files).assert().success();
    let folder = Scratch::new();
    let wrong = write(folder.path(), "problem.toml", "[limits]\ntme = \"1s\"\n");
    validator(PROBLEM).arg(wrong).assert().code(1);
}
