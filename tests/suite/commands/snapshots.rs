//! The whole text and JSON of each command, so that no change to them goes unnoticed.

use regex_lite::Regex;

use super::fixture::{RIGHT, WRONG};
use super::shell::copy;
use crate::scratch::Scratch;

const DOUBLE: &str =
    "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n";

/// A problem `double` with example solutions, a class, an assignment and two programs for `pots`.
fn course() -> Scratch {
    let square = DOUBLE.replace("2 * n", "n * n");
    let assignment = "name = \"week\"\nlate_penalty = \"10%\"\n[[problem]]\nname = \"double\"\npoints = 20\nfiles = \"*.c\"";
    let scratch = Scratch::with(&[
        ("double/sample/1.in", "2\n"),
        ("double/sample/1.ans", "4\n"),
        ("double/2.in", "0\n"),
        ("double/2.ans", "0\n"),
        ("double/3.in", "5\n"),
        ("double/3.ans", "10\n"),
        ("double/solutions/accepted/right.c", DOUBLE),
        ("double/solutions/accepted/square.c", &square),
        ("double/solutions/wrong_answer/square.c", &square),
        ("class/ada_1_11_a.c", DOUBLE),
        ("class/bo_LATE_2_12_b.c", &square),
        ("class/cy_3_13_report.pdf", ""),
        ("roster.csv", "id,name\n1,Ada\n2,Bo\n3,Cy\n4,Di\n"),
        ("overrides.csv", "student,score,reason\n3,5,on paper\n"),
        ("week.toml", assignment),
    ]);
    copy(RIGHT, &scratch.join("right.c"));
    copy(WRONG, &scratch.join("wrong.c"));
    scratch
}

/// `text` without what depends on the host or on the example programs' exact bytes.
fn stable(text: &str) -> String {
    let patterns = [
        (
            r#""(cpu_ms|wall_ms|memory_kib|compiler|isolation|source_hash)": .*"#,
            "\"$1\": _",
        ),
        (r"isolation: [a-z+]+", "isolation: _"),
        (r" +[\d.]+ ms( +and)? +[\d.]+ MiB", " _"),
    ];
    let replace = |text: String, (pattern, new)| {
        let pattern = Regex::new(pattern).unwrap();
        pattern.replace_all(&text, new).into_owned()
    };
    patterns.into_iter().fold(text.to_owned(), replace)
}

/// Pins the last of `lines` in both formats. Each format starts from a fresh folder.
fn pin(name: &str, lines: &[&str]) {
    for format in ["text", "json"] {
        let scratch = course();
        let run = |line| {
            scratch
                .command(&format!("{line} --format {format}"))
                .output()
        };
        let output = Vec::from_iter(lines.iter().map(run))
            .pop()
            .unwrap()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let text = format!("{}\n{}", output.status, stable(&text));
        insta::assert_snapshot!(format!("{name}-{format}"), text);
    }
}

#[test]
fn run_and_check() {
    pin(
        "run",
        &["run double class/ada_1_11_a.c class/bo_LATE_2_12_b.c"],
    );
    pin("check", &["check double double/3.in double/2.ans"]);
    pin("error", &["run nothing right.c"]);
}

#[test]
fn grade_and_merge() {
    let grade = "grade double class --roster roster.csv";
    let regrade = format!("{grade} --out out --overrides overrides.csv");
    pin("grade", &[&format!("{grade} --out out"), &regrade]);
    pin("assignment", &["grade week.toml class --out out"]);
    let [one, two] = [1, 2].map(|part| format!("{grade} --shard {part}/2 --out {part}"));
    pin("merge", &[&one, &two, "merge 1 2 --out out"]);
}

#[test]
fn searches() {
    pin("exhaust-passed", &["exhaust pots right.c --up-to 6"]);
    pin(
        "exhaust-failed",
        &["exhaust pots wrong.c --up-to 6 --keep-going"],
    );
    pin("stress", &["stress pots wrong.c --seed 1"]);
}

#[test]
fn verify() {
    pin("verify", &["verify double --out out"]);
}

#[test]
fn commands_that_judge_nothing() {
    pin("list", &["list"]);
    pin("show", &["show double"]);
}
