//! Nothing of a hidden test, or of the teacher's files, reaches what students see.

use std::os::unix::fs::symlink;

use super::*;

const SECRET: &str = "7654321";

/// A program that prints the number in `file`, which its compiler reads.
fn including(file: &str) -> String {
    program(&format!("printf(\"%d\",\n#include \"{file}\"\n);"))
}

fn with_hidden_answer(folder: &str) -> Scratch {
    let scratch = Scratch::new().tests(&format!("{folder}/sample"), &[1]);
    scratch.write(&format!("{folder}/2.in"), "2\n");
    scratch.write(&format!("{folder}/2.out"), SECRET);
    scratch
}

#[track_caller]
fn keeps_the_secret(scratch: &Scratch, line: &str, verdict: &str) {
    let (_, document) = scratch.json(line);
    assert_eq!(
        document["submissions"][0]["verdict"], verdict,
        "{document:#}"
    );
    assert!(!document.to_string().contains(SECRET), "{document:#}");
}

#[test]
fn a_problem_inside_the_submission_is_no_part_of_it() {
    let scratch = with_hidden_answer("hidden");
    scratch.write("hidden/solutions/accepted/right.c", program(ECHO));
    symlink("hidden/2.out", scratch.path().join("linked.h")).unwrap();
    for file in ["hidden/2.out", "linked.h"] {
        scratch.write("main.c", including(file));
        keeps_the_secret(&scratch, "run hidden . --student-view", "CE");
    }
    // The same program can read a file that is its own.
    scratch.write("own.txt", SECRET);
    scratch.write("main.c", including("own.txt"));
    scratch.says("run hidden . --student-view", 1, &[SECRET]);
}

#[test]
fn a_zipped_problem_inside_the_submission_is_no_part_of_it() {
    let scratch = Scratch::with(&[("main.c", &including("hidden.zip/2.out"))]);
    let tests = [
        ("sample-1.in", "1"),
        ("sample-1.out", "1"),
        ("2.in", "2"),
        ("2.out", SECRET),
    ];
    scratch.write("hidden.zip", crate::support::zip(tests));
    keeps_the_secret(&scratch, "run hidden.zip . --student-view", "CE");
}

#[test]
fn tests_beside_the_submission_are_no_part_of_it() {
    let scratch = with_hidden_answer(".");
    scratch.write("main.c", including("2.out"));
    for flags in ["", " --tests sample"] {
        keeps_the_secret(&scratch, &format!("run . . --student-view{flags}"), "CE");
    }

    let scratch = Scratch::with(&[
        ("tests/9.in", "3 5 4\n"),
        ("main.c", &including("tests/9.in")),
    ]);
    let result = &scratch.json("run pots . --tests . --student-view").1["submissions"][0];
    assert!(
        result["detail"]["stderr"]
            .as_str()
            .unwrap()
            .contains("No such file"),
        "{result:#}"
    );
}

#[test]
fn a_link_brings_in_no_hidden_file() {
    let scratch = with_hidden_answer("p");
    let source = including("data.txt");
    scratch.write("class/ada/.git/config", SECRET);
    scratch.write("class/ada/main.c", &source);
    symlink(".git/config", scratch.path().join("class/ada/data.txt")).unwrap();
    let files = [
        (".git/config", SECRET),
        ("main.c", &source),
        ("data.txt", "-> .git/config"),
    ];
    scratch.write("class/bo.zip", crate::support::zip(files));
    for submission in ["class/ada", "class/bo.zip"] {
        keeps_the_secret(
            &scratch,
            &format!("run p {submission} --student-view"),
            "CE",
        );
    }
    keeps_the_secret(&scratch, "grade p class --out out", "CE");
}

#[test]
fn a_submission_that_is_a_link_is_not_quoted_to_students() {
    let scratch = with_hidden_answer("p");
    scratch.write(".git/config", SECRET);
    symlink(".git/config", scratch.path().join("main.c")).unwrap();
    symlink("p", scratch.path().join("solutions")).unwrap();
    scratch.says("run p main.c", 1, &[SECRET]);
    for arguments in [
        "main.c --student-view",
        "main.c --report gradescope=results.json",
        "solutions/2.out --language c --student-view",
    ] {
        keeps_the_secret(&scratch, &format!("run p {arguments}"), "UNGRADED");
    }
}

/// Uses up `n` process ids on a hidden test, and prints its own on a visible one, where `n` is 0.
const CARRIER: &str = "#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>\n\
    static void *idle(void *it) { return it; }\n\
    int main(void) { int n; pthread_t thread; scanf(\"%d\", &n);\n\
    if (!n) { usleep(100000); pthread_create(&thread, 0, idle, 0); printf(\"%d\", getpid()); }\n\
    while (n--) pthread_create(&thread, 0, idle, 0), pthread_join(thread, 0); }";

#[test]
fn process_ids_carry_nothing_from_a_hidden_test_to_a_visible_one() {
    let groups = "[[group]]\nname = 'first'\npoints = 1\n[[group]]\nname = 'last'\npoints = 1\nhidden = false\n";
    let scratch = Scratch::with(&[("p/problem.toml", groups)]).tests("p/tests/last", &[0]);
    scratch.write("p/tests/first/1.ans", "");
    let shown = ["300", "700"].map(|secret| {
        scratch.write("p/tests/first/1.in", secret);
        let result = scratch.judge_on("p --student-view --jobs 1", CARRIER);
        assert_eq!(each_test(&result, "name"), "first/1 last/0");
        result["tests"][1]["detail"]["output"]
            .as_str()
            .unwrap()
            .to_owned()
    });
    // With no namespaces the ids are the host's, and differ anyway.
    if scratch.json("doctor c").1["namespaces"]["status"] == "ok" {
        assert_eq!(shown[0], shown[1]);
    }
}

#[test]
fn visible_tests_end_before_hidden_ones_start_and_count_in_their_own_order() {
    let groups = "[[group]]\nname = 'a'\npoints = 1\n\
                  [[group]]\nname = 'b'\npoints = 2\nhidden = false\n\
                  [[group]]\nname = 'c'\npoints = 4\nhidden = false\nrequires = ['a']\n";
    let scratch = Scratch::with(&[("p/problem.toml", groups)])
        .tests("p/tests/sample", &[1])
        .tests("p/tests/a", &[10, 11])
        .tests("p/tests/b", &[2, 3])
        .tests("p/tests/c", &[4]);
    let log = scratch.path().join("log");
    let noting = |wrong: i32| {
        program(&format!(
            "int usleep(unsigned); if (n < 10) usleep(50000); FILE *log = fopen({log:?}, \"a\");\
             fputc(n < 10 ? 'v' : 'h', log); fclose(log); printf(\"%d\", n + (n == {wrong}));"
        ))
    };
    let result = scratch.judge_on("p --no-sandbox --jobs 4", &noting(0));
    assert_eq!(grade(&result), "AC 7");
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "vvvvhh");
    for (wrong, verdicts, expected) in [
        (10, "AC WA SKIPPED AC AC SKIPPED", "WA 2"),
        (2, "AC AC AC WA SKIPPED AC", "WA 5"),
    ] {
        for jobs in [1, 4] {
            let result = scratch.judge_on(&format!("p --no-sandbox --jobs {jobs}"), &noting(wrong));
            assert_eq!(
                (&*each_test(&result, "verdict"), &*grade(&result)),
                (verdicts, expected)
            );
        }
    }
}
