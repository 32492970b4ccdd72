//! `check`: the built-in comparisons, saved outputs, and acting as another judge's checker.

use super::*;

fn checked(checker: &str, answer: &str, output: &str) -> Value {
    let manifest = format!("[checker]\n{checker}");
    let scratch = Scratch::with(&[
        ("p/problem.toml", &manifest),
        ("p/tests/1.in", "1"),
        ("p/tests/1.ans", answer),
        ("out", output),
    ]);
    scratch.json("check p p/tests/1.in out").1["submissions"][0].clone()
}

#[test]
fn each_kind_of_comparison_minds_what_it_should() {
    let (lines, exact) = ("kind = \"lines\"", "kind = \"exact\"");
    for (checker, answer, output, verdict) in [
        ("", "1 2\n3\n", "\u{feff}1\r\n\r\n 2 3", "AC"),
        ("", "YES", "yes", "WA"),
        ("ignore_case = true", "YES", "yes", "AC"),
        (lines, "1 2\r\n3\r\n", "1 2 \n3\n\n", "AC"),
        (lines, "1 2\n3\n", "1\n2 3\n", "PE"),
        (lines, "1 2\n3\n", "1\n2 4\n", "WA"),
        (exact, "1\r\n", "1\n", "AC"),
        (exact, "1\n", "1\n\n", "PE"),
        (
            "kind = \"exact\"\naccept_presentation_errors = true",
            "1\n",
            "1 ",
            "AC",
        ),
        ("kind = \"numbers\"", "x 1", "x 1.0000009", "AC"),
        ("kind = \"numbers\"", "x 1", "x 1.000002", "WA"),
        ("absolute_tolerance = 0.1", "1000", "1001", "WA"),
        ("relative_tolerance = 0.1", "1000", "1001", "AC"),
    ] {
        assert_eq!(
            checked(checker, answer, output)["verdict"],
            verdict,
            "{checker}: {output:?}"
        );
    }
    for (output, cause) in [
        (" \n", "no_output"),
        ("1", "missing_output"),
        ("1 2 3", "extra_output"),
    ] {
        assert_eq!(checked("", "1 2", output)["cause"], cause);
    }
}

#[test]
fn a_diff_shows_the_lines_around_a_late_difference() {
    let answer: String = (1..=50_000).map(|number| format!("{number}\n")).collect();
    let result = checked(
        "",
        &answer,
        &answer.replace("\n40000\n", "\nx\n").replace('\n', "\r\n"),
    );
    assert_eq!(
        result["message"],
        "Line 40000 has `x` where the answer has `40000`."
    );
    let lines = result["detail"]["diff"].as_array().unwrap().iter();
    let lines: Vec<_> = lines
        .map(|it| format!("{} {} {}", it["side"], it["number"], it["text"]).replace('"', ""))
        .collect();
    let expected = [
        "both 39998 39998",
        "both 39999 39999",
        "answer 40000 40000",
        "output 40000 x",
        "both 40001 40001",
        "both 40002 40002",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn outputs_come_from_a_file_a_pipe_or_a_folder() {
    let right = "1\nFILL(1)\n";
    let scratch = Scratch::with(&[
        ("in/1.in", "2 3 2"),
        ("in/2.in", "2 3 3"),
        ("in/3.in", "2 3 2"),
        ("out/1.out", right),
        ("out/2.out", right),
    ]);
    scratch.output("check pots in/1.in out/1.out", 0);
    scratch
        .command("check pots in/2.in -")
        .write_stdin(right)
        .assert()
        .code(1);
    let (code, document) = scratch.json("check pots in out");
    assert_eq!(
        (code, each_test(&document["submissions"][0], "verdict")),
        (1, "AC WA WA".into())
    );
    scratch.says("check pots in/1.in gone", 2, &["cannot read gone"]);
    scratch.says(
        "check square-root in/1.in out/1.out",
        2,
        &["give its answer"],
    );
    scratch.says("check guess-number in/1.in out/1.out", 2, &["interactive"]);
}

#[test]
fn an_output_is_never_its_own_answer() {
    let scratch = Scratch::with(&[("mine/1.in", "1\n"), ("mine/1.out", "9\n")]).tests("p", &[1]);
    scratch.output("check p mine mine", 1);
}

#[test]
fn it_speaks_the_protocols_of_other_judges() {
    let scratch = Scratch::with(&[
        ("in", "2 3 2\n"),
        ("illegal", "0 0 0\n"),
        ("ans", ""),
        ("feedback/.keep", ""),
        ("pots/problem.yaml", ""),
    ]);
    for (input, output, testlib, prefix, icpc) in [
        ("in", "1\nFILL(1)\n", 0, "ok", 42),
        ("in", "1\nFILL(2)\n", 1, "wrong answer", 43),
        ("in", "1\nfill(1)\n", 2, "wrong output format", 43),
        ("illegal", "impossible\n", 3, "FAIL", 3),
    ] {
        scratch.write("out", output);
        let said = scratch.output(
            &format!("check --protocol testlib pots {input} out ans report -appes"),
            testlib,
        );
        assert!(said.starts_with(prefix), "{said}");
        let mut command = scratch.command(&format!(
            "check --protocol icpc pots {input} ans feedback/ a_flag"
        ));
        command.write_stdin(output).assert().code(icpc);
    }
    let read = |path| std::fs::read_to_string(scratch.path().join(path)).unwrap();
    assert!(read("report").contains("outcome = \"fail\""));
    assert!(read("feedback/judgemessage.txt").contains("input"));
    scratch.says("check --protocol testlib no-such in out ans", 3, &["FAIL"]);
}
