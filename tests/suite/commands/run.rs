//! `pourjudge run`, and what every command that prints results shares with it.

use std::fs;
use std::path::Path;

use super::fixture::{RIGHT, SECRET, WRONG};
use super::shell::{bash, copy};
use crate::scratch::Scratch;
use crate::support::{installed, json, pourjudge, repository, write};

const REPORTS: [&str; 5] = ["json", "junit", "html", "markdown", "gradescope"];

/// Copies its input to both streams, and so gets every test wrong.
const ECHO: &str = "#include <stdio.h>
int main(void) { for (int c; (c = getchar()) != EOF;) { putchar(c); fputc(c, stderr); } }";

fn run(folder: &Path, arguments: &str) -> assert_cmd::Command {
    let mut command = pourjudge();
    command
        .current_dir(folder)
        .arg("run")
        .args(arguments.split(' '));
    command
}

/// The exit code, standard output and standard error.
fn outcome(command: &mut assert_cmd::Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

/// Asks for every kind of report, in `out/`.
fn all_reports() -> [String; 5] {
    REPORTS.map(|kind| format!("--report={kind}=out/{kind}"))
}

/// A folder with `right.c`, `wrong.c`, `echo.c` and the problem `plain`, whose test is `input`.
fn workspace(input: &str) -> Scratch {
    let folder = Scratch::new();
    copy(RIGHT, &folder.path().join("right.c"));
    copy(WRONG, &folder.path().join("wrong.c"));
    write(folder.path(), "echo.c", ECHO);
    write(folder.path(), "plain/1.in", input);
    write(folder.path(), "plain/1.out", "answer\n");
    folder
}

#[test]
fn an_accepted_program_gets_one_line_and_exit_code_0() {
    let (code, out, err) = outcome(&mut run(workspace("").path(), "pots right.c"));
    assert_eq!((code, err.as_str()), (0, ""));
    let lines: Vec<_> = out.lines().collect();
    assert!(lines[0].starts_with("pots (bundled, isolation: "), "{out}");
    assert!(
        lines.len() == 3 && lines[2].starts_with("AC  right.c   100/100"),
        "{out}"
    );
}

#[test]
fn results_keep_the_order_of_the_arguments() {
    let folder = workspace("");
    write(folder.path(), "broken.zip", "PK\x03\x04 and no more");
    copy(RIGHT, &folder.path().join("again/wrong.c"));
    let (code, results) = json(&mut run(
        folder.path(),
        "pots wrong.c broken.zip right.c again/wrong.c",
    ));
    let submissions = results["submissions"].as_array().unwrap().iter();
    let found: Vec<_> = submissions
        .map(|one| format!("{} {}", one["name"], one["verdict"]))
        .collect();
    let expected =
        r#""wrong.c" "WA", "broken.zip" "UNGRADED", "right.c" "AC", "again/wrong.c" "AC""#;
    assert_eq!((code, found.join(", ").as_str()), (1, expected));
}

#[test]
fn all_tests_leaves_nothing_skipped() {
    let folder = workspace("");
    let skips = |arguments| {
        json(&mut run(folder.path(), arguments))
            .1
            .to_string()
            .contains("SKIPPED")
    };
    assert!(skips("pots wrong.c"));
    assert!(!skips("pots wrong.c --all-tests"));
}

#[test]
fn flags_replace_the_tests_and_limits() {
    let folder = workspace("");
    write(folder.path(), "mine/big.in", "99 100 50\n");
    let (_, results) = json(&mut run(
        folder.path(),
        "pots right.c --tests mine --output-limit 100B",
    ));
    let submission = &results["submissions"][0];
    let message = submission["message"].as_str().unwrap();
    assert!(message.contains("the output limit is 100 B"), "{message}");
    assert_eq!(submission["tests"].as_array().unwrap().len(), 1);
    let (_, results) = json(&mut run(
        folder.path(),
        "pots right.c --time-limit 1.5s --memory-limit 32MiB",
    ));
    let limits = &results["submissions"][0]["provenance"]["limits"];
    assert_eq!(
        (&limits["time_ms"], &limits["memory_bytes"]),
        (&1500.into(), &(32 << 20).into())
    );
}

#[test]
fn a_seed_gives_the_same_random_tests_again() {
    let folder = workspace("");
    let inputs = |seed: &str| {
        let arguments = format!("pots echo.c --all-tests --random 5{seed}");
        let (_, results) = json(&mut run(folder.path(), &arguments));
        let tests = results["submissions"][0]["tests"]
            .as_array()
            .unwrap()
            .iter();
        let random = tests.filter(|test| test["name"].as_str().unwrap().contains("random"));
        let inputs: Vec<_> = random
            .map(|test| test["detail"]["input"].to_string())
            .collect();
        (results["seed"].to_string(), inputs)
    };
    let (seed, first) = inputs("");
    assert_eq!(first.len(), 5);
    assert_eq!(inputs(&format!(" --seed {seed}")).1, first);
    assert_ne!(inputs("").1, first);
}

#[test]
fn wrong_usage_exits_2_and_names_the_cause() {
    let folder = workspace("");
    for (arguments, cause) in [
        ("pots missing.c", "missing.c"),
        ("ptos right.c", "pots"),
        ("pots right.c --language c--", "c--"),
        ("pots right.c --time-limit 1", "such as"),
        ("pots right.c --memory-limit 64", "such as"),
        ("pots right.c --jobs 0", "--jobs"),
        ("pots right.c --report xml=a", "KIND=PATH"),
        (
            "pots right.c --report json=right.c/a",
            "cannot write right.c/a",
        ),
        ("pots right.c --seed 1", "--random"),
        ("plain echo.c --random 3", "generator"),
    ] {
        let (code, _, err) = outcome(&mut run(folder.path(), arguments));
        assert!(
            code == 2 && err.contains(cause),
            "{arguments}: {code} {err}"
        );
    }
}

#[test]
fn a_failed_command_still_writes_every_report() {
    let folder = workspace("");
    let (code, results) = json(run(folder.path(), "pots missing.c").args(all_reports()));
    assert!(code == 2 && results["error"].as_str().unwrap().contains("missing.c"));
    for kind in REPORTS {
        let report = fs::read_to_string(folder.path().join("out").join(kind)).unwrap();
        let sign = if kind == "gradescope" {
            "not a grade"
        } else {
            "missing.c"
        };
        assert!(report.contains(sign), "{kind}: {report}");
    }
}

#[test]
fn the_student_view_shows_nothing_of_a_hidden_test() {
    let folder = workspace(SECRET);
    let read = |kind| fs::read_to_string(folder.path().join("out").join(kind)).unwrap();
    for format in ["text", "json", "github"] {
        let mut command = run(folder.path(), &format!("plain echo.c --format {format}"));
        command.args(all_reports());
        assert!(outcome(&mut command).1.contains(SECRET));
        assert_eq!(
            REPORTS.map(|kind| read(kind).contains(SECRET)),
            [true, true, true, true, false]
        );
        let (code, out, err) = outcome(command.arg("--student-view"));
        assert_eq!(code, 1);
        assert!(!(out + &err + &REPORTS.map(read).concat()).contains(SECRET));
    }
    // The test is no legal input of Pots, and the complaint quotes it.
    let mut command = run(folder.path(), "pots echo.c --tests plain --format json");
    assert!(outcome(&mut command).2.contains(SECRET));
    let (code, out, err) = outcome(command.arg("--student-view"));
    assert!(code == 2 && !(out + &err).contains(SECRET));
}

#[test]
fn what_a_program_prints_or_is_called_reaches_the_log_as_text() {
    let folder = workspace("\x1b[2J\u{202e}\n::add-mask::a\nb ##[group]c\r::error::d\n");
    let name = "\x1b[31m\n::warning::e.c";
    write(folder.path(), name, ECHO);
    for format in ["text", "json"] {
        let (_, out, _) = outcome(run(folder.path(), "plain --format").args([format, name]));
        assert!(out.contains("add-mask") && !out.contains("##["), "{out}");
        assert!(!out.contains(['\x1b', '\u{202e}', '\r']), "{out:?}");
        assert!(
            !out.lines().any(|line| line.trim_start().starts_with("::")),
            "{out}"
        );
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_reports() {
    let folder = workspace("");
    let script = "pourjudge run pots wrong.c --format json --report json=out.json | true
        echo ${PIPESTATUS[0]}";
    bash(folder.path(), script)
        .assert()
        .stdout("1\n")
        .stderr("");
    assert!(
        fs::read_to_string(folder.path().join("out.json"))
            .unwrap()
            .contains("\"WA\"")
    );
    bash(folder.path(), "pourjudge run pots right.c > /dev/full")
        .assert()
        .code(2);
}

#[test]
fn a_terminal_gets_colour_and_progress() {
    if !installed("script") {
        return;
    }
    let script = format!("script -qec 'pourjudge run pots {RIGHT}' /dev/null");
    let mut command = bash(&repository(""), &script);
    let (code, out, _) = outcome(command.env("TERM", "xterm").env_remove("NO_COLOR"));
    assert!(
        code == 0 && out.contains("\x1b[32mAC") && out.contains(" left"),
        "{out:?}"
    );
}

#[test]
fn many_jobs_fit_in_a_low_limit_on_open_files() {
    let folder = Scratch::new();
    copy(
        "reference/pots/accepted/bfs.c",
        &folder.path().join("bfs.c"),
    );
    for limit in ["-S -n 100", "-n 100"] {
        let script = format!("ulimit {limit}; pourjudge run pots bfs.c --random 500 --jobs 40");
        bash(folder.path(), &script).assert().success();
    }
}
