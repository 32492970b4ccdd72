//! Plain folders of tests.

use super::*;

#[test]
fn tests_are_summed_in_natural_order_and_samples_score_nothing() {
    let scratch = Scratch::new()
        .tests("p", &[1, 2, 10, 20])
        .tests("p/sample", &[7]);
    let result = scratch.judge_on("p", &wrong_if("n == 10"));
    assert_eq!(grade(&result), "WA 75");
    assert_eq!(each_test(&result, "name"), "sample/7 1 2 10 20");
    assert_eq!(each_test(&result, "hidden"), "false true true true true");
    assert_eq!(scratch.grade(&wrong_if("n == 7")), "WA 100");
}

#[test]
fn every_naming_pairs_inputs_with_answers() {
    for (input, answer) in [
        ("sample-1.in", "sample-1.out"),
        ("game001.in", "game001.ans"),
        ("A1.IN", "A1.OUT"),
        ("1.in.txt", "1.out.txt"),
        ("input1.txt", "output1.txt"),
        ("x.in1", "x.ou1"),
        ("1-small.in", "1-small.out"),
    ] {
        let scratch = Scratch::with(&[("p/a.out", ""), ("p/.1.in", ""), ("p/1.in~", "")]);
        scratch.write(&format!("p/{input}"), "5\n");
        scratch.write(&format!("p/{answer}"), "5\n");
        assert_eq!(scratch.grade(&program(ECHO)), "AC 100", "{input}");
        assert_eq!(
            scratch.grade(&wrong_if("n == 10 || n == 5")),
            "WA 0",
            "{input}"
        );
    }
}

#[test]
fn numbered_tests_are_subtasks_only_in_a_package_for_hydro() {
    let scratch = Scratch::new();
    for (name, number) in [("t1-1", 1), ("t1-2", 10), ("t2-1", 3)] {
        scratch.write(&format!("p/{name}.in"), format!("{number}\n"));
        scratch.write(&format!("p/{name}.out"), format!("{number}\n"));
    }
    assert_eq!(scratch.grade(&wrong_if("n == 10")), "WA 66.666667");
    scratch.write("p/config.yaml", "type: default\n");
    assert_eq!(scratch.grade(&wrong_if("n == 10")), "WA 50");
}

#[test]
fn tests_saved_on_windows_are_judged_like_clean_ones() {
    let copy = "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) printf(\"%d \", c); }";
    let scratch = Scratch::with(&[
        ("p/1.in", "\u{feff}1\r\n2"),
        ("p/1.out", "\u{feff}49 10\r\n50\r\n\r\n"),
    ]);
    scratch.write("p/2.in", b"\xff\xfe1\0\r\0\n\0");
    scratch.write("p/2.out", b"\xff\xfe4\x009\0 \x001\x000\0\r\0\n\0");
    assert_eq!(scratch.grade(copy), "AC 100");
}

#[test]
fn an_input_ends_as_it_did_when_its_answer_was_made() {
    let count = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; printf(\"%d\", n); }";
    let scratch = Scratch::with(&[
        ("p/1.in", "ab"),
        ("p/1.out", "2"),
        ("p/2.in", "ab\n"),
        ("p/2.out", "3"),
    ]);
    assert_eq!(scratch.grade(count), "AC 100");

    for (input, output, code) in [("ab", "2", 0), ("ab\n", "2", 1), ("ab\n", "3", 0)] {
        scratch.write("copy.in", input);
        scratch.write("copy.out", output);
        scratch.output("check p copy.in copy.out", code);
    }

    scratch.write("p/3.in", "abcd");
    scratch.write("p/solutions/accepted/count.c", count);
    scratch.output("verify p --write-answers", 0);
    assert_eq!(std::fs::read(scratch.path().join("p/3.ans")).unwrap(), b"4");
    scratch.write("copy.in", "abcd\n");
    scratch.write("copy.out", "4");
    scratch.output("check p copy.in copy.out", 0);

    // With no answer files, nothing rests on the missing line feed.
    scratch.write("jug/1.in", "1 1 1");
    let strict = count.replace("printf(\"%d\", n);", "if (n == 6) puts(\"1\\nFILL(1)\");");
    assert_eq!(
        grade(&scratch.judge_on("pots --tests jug", &strict)),
        "AC 100"
    );
}

#[test]
fn an_answer_over_the_output_limit_is_the_problems_fault() {
    let scratch = Scratch::with(&[("p/1.in", "3000\n"), ("p/1.out", &"x".repeat(3000))]);
    let right = program("while (n--) putchar('x');");
    let result = scratch.judge_on("p --output-limit 2KiB", &right);
    assert_eq!(
        (&*grade(&result), &result["cause"]),
        ("JE null", &"problem".into())
    );
    let flood = program("for (n *= 9; n--;) putchar('x');");
    assert_eq!(
        grade(&scratch.judge_on("p --output-limit 4KiB", &flood)),
        "OLE 0"
    );

    scratch.write("jug/1.in", "99 100 50\n");
    let solver =
        std::fs::read_to_string(crate::support::repository("reference/pots/accepted/bfs.c"));
    let result = scratch.judge_on("pots --tests jug --output-limit 1KiB", &solver.unwrap());
    assert_eq!(grade(&result), "JE null");
}

#[test]
fn an_error_of_exactly_the_tolerance_is_accepted() {
    let settings = ("p/problem.toml", "[checker]\ntolerance = 1e-6\n");
    let scratch = Scratch::with(&[settings, ("p/1.in", ""), ("p/1.out", "0.5")]);
    for (output, expected) in [
        ("0.500001", "AC 100"),
        ("0.499999", "AC 100"),
        ("0.5000010001", "WA 0"),
    ] {
        assert_eq!(
            scratch.grade(&program(&format!("puts(\"{output}\");"))),
            expected
        );
    }
}

#[test]
fn a_broken_folder_names_the_cause() {
    Scratch::with(&[("p/1.in", "1")]).refuses_problem(&["p/1.in has no answer"]);
    Scratch::with(&[("p/notes.txt", "")]).refuses_problem(&["p has no tests"]);
    let sound = || Scratch::new().tests("p", &[1]);
    for (path, content, reason) in [
        ("p/2.out", "2", "p/2.out: this answer has no input"),
        ("p/1.IN", "1", "same test"),
        ("p/inner/problem.toml", "", "it holds problems"),
        (
            "p/config.yaml",
            "langs: [cc]",
            "does not support the setting `langs`",
        ),
        ("p/init.yml", "", "packages for DMOJ"),
        ("p/info.toml", "", "new DIR --tests"),
        ("p/task.yaml", "", "packages for CMS"),
        ("p/spj.cpp", "", "spj.cpp: a plain folder runs only"),
    ] {
        let scratch = sound();
        scratch.write(path, content);
        scratch.refuses_problem(&[reason]);
    }
    let scratch = sound();
    std::os::unix::fs::symlink(".", scratch.path().join("p/again")).unwrap();
    scratch.refuses_problem(&["32 deep"]);
}

#[test]
fn limits_beside_the_tests_are_used() {
    let scratch =
        Scratch::with(&[("p/config.yaml", "time: 500ms\nmemory: 128m\n")]).tests("p", &[1]);
    let limits = &scratch.json("show p").1["limits"];
    assert_eq!(
        (&limits["time_ms"], &limits["memory_bytes"]),
        (&500.into(), &(128 << 20).into())
    );
}

#[test]
fn a_name_is_a_path_then_a_local_problem_then_a_bundled_one() {
    let scratch = Scratch::with(&[("pots/mine.c", "")]);
    let origin = |scratch: &Scratch| scratch.json("show pots").1["origin"].clone();
    assert_eq!(origin(&scratch), "bundled");
    let scratch = scratch.tests("problems/pots", &[1]);
    assert_eq!(origin(&scratch), "problems/pots");
    let scratch = scratch.tests("pots", &[1]);
    assert_eq!(origin(&scratch), "pots");
    scratch.says("show pour-watter", 2, &["did you mean `pour-water`?"]);
    scratch.says("list", 0, &["problems/pots", "guess-number"]);
}

#[test]
fn other_tests_take_the_place_of_a_problems_own() {
    let scratch = Scratch::with(&[("bad/1.in", "1 1 500\n")]);
    scratch.write("mine/1.in", b"\xff\xfe1\0 \x001\0 \x001\0");
    let result = scratch.judge_on("pots --tests mine", &program("puts(\"1\\nFILL(2)\");"));
    assert_eq!(
        (grade(&result), each_test(&result, "name")),
        ("AC 100".into(), "1".into())
    );
    scratch.says(
        "run pots solution.c --tests bad",
        2,
        &["bad/1.in is not a legal input", "500"],
    );
}

#[test]
fn tests_may_be_in_two_folders_or_have_only_numbers_for_names() {
    for [input, answer] in [
        ["input/input0#.txt", "output/output0#.txt"],
        ["in/#.txt", "out/#.txt"],
        ["input/in#.txt", "output/out#.txt"],
        ["in/test.#", "out/test.#"],
        ["in/a#.in", "out/a#.out"],
        ["tests/Input/big/#", "tests/Output/big/#"],
        ["tests/0#", "tests/0#.a"],
    ] {
        let scratch = Scratch::new();
        let path = |pattern: &str, number: &str| format!("p/{}", pattern.replace('#', number));
        for number in ["1", "2"] {
            scratch.write(&path(input, number), number);
            scratch.write(&path(answer, number), number);
        }
        assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 50", "{input}");
        std::fs::remove_file(scratch.join(&path(answer, "2"))).unwrap();
        scratch.refuses_problem(&["has no answer"]);
    }
}

#[test]
fn hydros_export_keeps_its_subtasks_and_checker() {
    let settings = "time: 500ms\nchecker_type: testlib\nchecker: chk.c\nsubtasks:\n\
        - {score: 30, cases: [{input: 1.in, output: 1.ans}, {input: 2.in, output: 2.ans}]}\n\
        - {type: sum, if: [1], cases: [{input: 3.in, output: 3.ans}, {input: 4.in, output: 4.ans}]}";
    let accepts_more = "#include <stdio.h>\nint main(int argc, char **argv) { int a, b; \
        fscanf(fopen(argv[2], \"r\"), \"%d\", &a); fscanf(fopen(argv[3], \"r\"), \"%d\", &b); return a < b; }";
    let files = [
        ("p/problem.yaml", "title: Echo\npid: P1"),
        ("p/testdata/config.yaml", settings),
        ("p/testdata/chk.c", accepts_more),
    ];
    let scratch = Scratch::with(&files).tests("p/testdata", &[1, 2, 3, 4]);
    assert_eq!(scratch.json("show p").1["title"], "Echo");
    assert_eq!(scratch.grade(&wrong_if("1")), "AC 100");
    let less_if = |number| program(&format!("n -= n == {number}; {ECHO}"));
    assert_eq!(
        [2, 4].map(|it| scratch.grade(&less_if(it))),
        ["WA 0", "WA 65"]
    );
}

#[test]
fn verify_names_another_judges_package_and_does_not_look_into_it() {
    let scratch = Scratch::with(&[
        ("all/p/info.toml", ""),
        ("all/p/gen/example_00.in", "1"),
        ("all/contest.yaml.in", ""),
    ]);
    scratch.write("all/q/problem.toml", "");
    scratch.says("verify all", 2, &["packages for Library Checker"]);
}

#[test]
fn folders_of_data_beside_the_tests_are_no_tests() {
    let scratch = Scratch::with(&[("p/input/data.csv", "5"), ("p/output/data.csv", "6")]);
    assert_eq!(scratch.tests("p", &[1]).grade(&program(ECHO)), "AC 100");
}

#[test]
fn hydros_settings_hold_wherever_its_tests_are_read() {
    let settings = |cases: &str| {
        format!(
            "checker_type: default\nsubtasks:\n- {{score: 10, cases: [{{input: 1.in, output: 1.ans}}]}}\n- {{cases: [{cases}]}}"
        )
    };
    let scratch = Scratch::with(&[("p/checker.cpp", "int main() {}")]).tests("p", &[1, 2]);
    scratch.write("p/config.yaml", settings("{input: 2.in, output: 2.ans}"));
    for problem in ["p", "p --tests p"] {
        assert_eq!(
            grade(&scratch.judge_on(problem, &wrong_if("n == 2"))),
            "WA 10"
        );
    }
    scratch.write("p/config.yaml", settings(""));
    scratch.refuses_problem(&["subtask 2 has no cases"]);
}

#[test]
fn a_stray_manifest_does_not_hide_the_problems_beside_it() {
    let scratch = Scratch::with(&[("course/info.toml", ""), ("course/p/problem.yaml", "")]);
    scratch
        .tests("course/p/data/secret", &[1, 2])
        .says("verify course", 2, &["2 found"]);
}

#[test]
fn a_zip_with_a_large_test_is_shown_as_its_folder_is_and_judged_whole() {
    let input = "\r\n".repeat(2 << 20) + "7\r\n";
    let files = [
        ("sample/1.in", &*input),
        ("sample/1.ans", "7"),
        ("2.in", &input),
        ("2.ans", "7"),
    ];
    let scratch = Scratch::new();
    scratch.write("p.zip", crate::support::zip(files));
    for (name, content) in files {
        scratch.write(&format!("p/{name}"), content);
    }
    let [folder, zipped] =
        ["show p", "show p.zip"].map(|line| scratch.json(line).1["samples"].take());
    assert!(folder == zipped && folder[0]["answer"] == "7", "{zipped}");
    scratch.write("echo.c", program(ECHO));
    scratch.says("run p.zip echo.c", 0, &["100/100"]);
}
