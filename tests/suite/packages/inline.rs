//! Tests with arguments, files, exit codes and hints, in `[[test]]`s and in `NAME.toml`.

use super::*;
use crate::support::installed;

/// Prints the file that its argument names, like `cat`.
const CAT: &str = r#"
    if (argc != 2) { puts("Usage: cat FILE"); return 1; }
    FILE *file = fopen(argv[1], "r");
    if (!file) return 2;
    for (int c; (c = fgetc(file)) != EOF;) putchar(c);"#;

const TESTS: &str = r#"
[[test]]
group = "sample"
args = ["it's here.txt"]
files = { "it's here.txt" = "shown-text\n" }
output = "shown-text"

[[test]]
name = "usage"
output = "Usage: cat FILE"
exit_code = 1
hint = "Count the arguments."

[[test]]
name = "no such file"
args = [8731]
exit_code = 2
hint = "Check what fopen returns."

[[test]]
name = "shared"
args = ["words/all.txt"]
output = "for every test"
"#;

fn cat_problem() -> Scratch {
    Scratch::with(&[
        ("p/problem.toml", TESTS),
        ("p/files/words/all.txt", "for every test\n"),
        ("p/tests/own.toml", "args = ['words/all.txt']"),
        ("p/tests/own.files/words/all.txt", "its own\n"),
        ("p/tests/own.ans", "its own\n"),
    ])
}

#[test]
fn each_test_gets_its_arguments_and_files_and_asks_for_its_exit_code() {
    let scratch = cat_problem();
    let right = scratch.judge_on("p", &program(CAT));
    assert_eq!(grade(&right), "AC 100");
    assert_eq!(
        each_test(&right, "name"),
        "sample/1 own usage no such file shared"
    );
    let always_zero = scratch.judge_on("p", &program(&CAT.replace("return 1", "return 0")));
    assert_eq!(each_test(&always_zero, "verdict"), "AC AC RE AC AC");
    assert_eq!(
        always_zero["message"],
        "The program exited with code 0; it must exit with 1."
    );
    assert_eq!(
        scratch.grade(&program(&CAT.replace("return 2", "abort()"))),
        "RE 75"
    );
}

#[test]
fn a_failure_and_show_give_all_that_it_takes_to_repeat_a_visible_test() {
    let scratch = cat_problem();
    scratch.write("wrong.c", program("puts(\"no\");"));
    let given = [r"'it'\''s here.txt'", "shown-text", "words/all.txt"];
    scratch.says("show p", 0, &given);
    scratch.says("run p wrong.c --student-view --report html=page", 1, &given);
    let page = scratch.read("page");
    assert!(page.contains("<h3>arguments</h3>") && page.contains("shown-text"));
}

#[test]
fn a_hidden_test_shows_its_hint_and_nothing_else() {
    let scratch = cat_problem();
    scratch.write("class/ada.c", program("puts(\"no\");"));
    let page = || {
        scratch.output("grade p class --out out", 0);
        scratch.read("out/feedback/ada.html")
    };
    let first = page();
    assert!(first.contains("Count the arguments.") && first.contains("Check what fopen returns."));
    assert!(!first.contains("8731") && !first.contains("its own") && !first.contains("Usage"));
    assert!(scratch.output("run p class/ada.c", 1).contains("8731"));

    scratch.write("p/problem.toml", TESTS.replace("Count the", "Look at the"));
    scratch.says("grade p class --out out", 0, &["in 0 test runs"]);
    assert!(page().contains("Look at the arguments."));
    scratch.write(
        "p/problem.toml",
        TESTS.replace("exit_code = 2", "exit_code = 0"),
    );
    scratch.says(
        "grade p class --out out",
        0,
        &["WA 0 -> WA 25", "in 1 test runs"],
    );
}

#[test]
fn an_uncaught_exception_is_not_the_exit_code_that_was_asked_for() {
    if !installed("python3") {
        return;
    }
    let manifest = "exit_code = 'any'\n[[test]]\nexit_code = 1\n[[test]]\noutput = 'x'";
    let scratch = Scratch::with(&[("p/problem.toml", manifest)]);
    for (ending, verdicts) in [
        ("exit('Usage')", "AC AC"),
        ("exit(7)", "RE AC"),
        ("", "RE AC"),
        ("1 / 0", "RE RE"),
    ] {
        scratch.write("a.py", format!("print('x')\n{ending}\n"));
        let (_, document) = scratch.json("run p a.py");
        assert_eq!(
            each_test(&document["submissions"][0], "verdict"),
            verdicts,
            "{ending}"
        );
    }
}

#[test]
fn inline_tests_join_the_files_of_their_group() {
    let groups = "[[group]]\nname = 'a'\npoints = 30\n[[group]]\nname = 'b'\npoints = 70\n";
    let test = |group, n| format!("[[test]]\ngroup = '{group}'\ninput = '{n}'\noutput = '{n}'\n");
    let manifest = [
        groups.to_owned(),
        test("b", 5),
        test("a", 6),
        test("sample", 7),
    ]
    .concat();
    let scratch = Scratch::with(&[("p/problem.toml", &manifest)]).tests("p/tests/a", &[9]);
    let result = scratch.judge_on("p", &wrong_if("n == 6"));
    assert_eq!(each_test(&result, "name"), "sample/3 a/9 a/2 b/1");
    assert_eq!(each_test(&result, "hidden"), "false true true true");
    assert_eq!(grade(&result), "WA 70");
}

#[test]
fn a_plain_folder_has_settings_too_and_new_keeps_them() {
    let scratch = Scratch::with(&[
        (
            "t/1.toml",
            "args = ['a.txt']\nexit_code = 'any'\nhint = 'Look.'",
        ),
        ("t/1.files/a.txt", "text"),
        ("t/1.out", "text"),
        ("t/pyproject.toml", "[tool]"),
    ]);
    scratch.output("new p --tests t", 0);
    for problem in ["t", "p"] {
        assert_eq!(
            grade(&scratch.judge_on(problem, &program(&format!("{CAT} return 3;")))),
            "AC 100"
        );
    }
}

#[test]
fn a_test_that_cannot_work_is_refused_on_its_line() {
    for (keys, line, reason) in [
        (
            "output = ''\nfiles = { '../a' = '' }",
            3,
            "inside the working folder",
        ),
        (
            "output = ''\nfiles = { '/a' = '' }",
            3,
            "inside the working folder",
        ),
        ("output = ''\nfiles = { a = '', 'a/b' = '' }", 3, "clashes"),
        ("output = ''\nargs = [\"\\u0000\"]", 3, "U+0000"),
        ("output = ''\nargs = [1.5]", 3, "text in quotes"),
        ("exit_code = 256", 2, "from 0 to 255"),
        ("exit_code = 'any'", 1, "needs an `output`"),
        (
            "output = ''\ngroup = 'large'",
            3,
            "no [[group]] called `large`",
        ),
        (
            "output = ''\nname = '2'\n[[test]]\noutput = ''",
            4,
            "another test has this name",
        ),
        ("ouptut = ''", 2, "unknown field"),
    ] {
        let scratch = Scratch::with(&[("p/problem.toml", &format!("[[test]]\n{keys}"))]);
        scratch.refuses_problem(&[&format!("p/problem.toml:{line}:"), reason]);
    }
    for (file, content, reason) in [
        ("1.args", "-n", "1.args: pourjudge does not read this file"),
        ("1.toml", "\ninput = '1'", "1.toml:2:"),
        ("1.toml", "name = 'x'", "this is for a [[test]]"),
        ("2.toml", "args = ['x']", "has no answer"),
        ("2.files/a", "", "no test beside them"),
    ] {
        let scratch = Scratch::with(&[
            ("p/problem.toml", ""),
            (&format!("p/tests/{file}"), content),
        ]);
        scratch.tests("p/tests", &[1]).refuses_problem(&[reason]);
    }
}

#[test]
fn the_longest_arguments_reach_the_program() {
    let manifest = |length| {
        format!(
            "[[test]]\nargs = ['{}']\noutput = '{length}'",
            "x".repeat(length)
        )
    };
    let scratch = Scratch::with(&[("p/problem.toml", &manifest(32_767))]);
    let measure = program("printf(\"%d\", snprintf(NULL, 0, \"%s\", argv[1]));");
    assert_eq!(scratch.grade(&measure), "AC 100");
    scratch.write("p/problem.toml", manifest(32_768));
    scratch.refuses_problem(&["32 KiB"]);
}

#[test]
fn of_many_shared_files_a_failure_shows_those_that_the_arguments_name() {
    let toml = "[[test]]\ngroup = 'sample'\nargs = ['9.txt']\noutput = 'yes'";
    let scratch = Scratch::with(&[("p/problem.toml", toml), ("a.c", "int main(void) {}")]);
    for number in 1..10 {
        scratch.write(&format!("p/files/{number}.txt"), "text");
    }
    let (_, document) = scratch.json("run p a.c");
    let files = &document["submissions"][0]["tests"][0]["detail"]["files"];
    assert_eq!(*files, serde_json::json!({"9.txt": "text"}));
}

#[test]
fn a_lone_toml_test_in_a_plain_folder_is_not_dropped_without_a_word() {
    let scratch = Scratch::with(&[
        ("p/1.in", ""),
        ("p/1.ans", "1"),
        ("p/ruff.toml", "fix = true"),
    ]);
    scratch.says("show p", 0, &[]);
    scratch.write("p/2.toml", "args = [1]\noutput = '1'");
    scratch.refuses_problem(&["2.toml", "no .in file"]);
}

#[test]
fn a_file_written_out_in_toml_is_the_same_with_crlf() {
    let toml = "[[test]]\nfiles = { 'a.txt' = \"\"\"\na\nb\\r\"\"\" }\noutput = '4'";
    let size = "FILE *from = fopen(\"a.txt\", \"r\"); fseek(from, 0, SEEK_END); printf(\"%ld\", ftell(from));";
    let source = format!("#include <stdio.h>\nint main(void) {{ {size} }}");
    for toml in [toml, &toml.replace('\n', "\r\n")] {
        Scratch::with(&[("p/problem.toml", toml), ("a.c", &source)]).says("run p a.c", 0, &["AC"]);
    }
}
