//! `new` and `verify`, as a problem setter uses them.

use super::*;

#[test]
fn the_bundled_problems_without_jugs_verify() {
    Scratch::new().says(
        "verify square-root pair-sum guess-number line-count int-stack median bank-account",
        0,
        &["accepted/halve.c", "0 failed"],
    );
}

#[test]
fn a_new_problem_verifies_as_it_is() {
    let scratch = Scratch::new();
    scratch.output("new sum", 0);
    scratch.output("new buckets --from pots", 0);
    scratch.says(
        "verify .",
        0,
        &["wrong_answer/narrow.c", "accepted/bfs.c", "0 failed"],
    );
    let manifest = std::fs::read_to_string(scratch.path().join("buckets/problem.toml")).unwrap();
    let above = manifest
        .lines()
        .take_while(|line| !line.starts_with("shortest"))
        .last();
    assert!(above.unwrap().starts_with("# "), "{manifest}");
    assert!(!manifest.contains("judging order"), "{manifest}");
    scratch.says("new sum", 2, &["not an empty folder"]);
    scratch.says("new other --from pot", 2, &["`pots`"]);
    assert!(!scratch.path().join("other").exists());
}

#[test]
fn the_solution_writes_only_the_answers_that_are_missing() {
    let scratch = Scratch::with(&[
        ("t/input1.txt", "1\n"),
        ("t/2.in", "2\n"),
        ("t/2.out", "2 \n"),
        ("echo.c", &program(ECHO)),
    ]);
    scratch.output("new p --tests t --solution echo.c", 0);
    scratch.write("p/tests/3.in", "3\n");
    scratch.says("verify p", 2, &["p/tests/3.in has no answer"]);
    scratch.output("verify p --write-answers", 0);
    let answer = |number| {
        std::fs::read_to_string(scratch.path().join(format!("p/tests/{number}.ans"))).unwrap()
    };
    assert_eq!([1, 2, 3].map(answer), ["1\n", "2 \n", "3\n"]);
}

#[test]
fn all_faults_are_reported_in_one_pass() {
    let settings = "[validator]\nprogram = \"odd.c\"\nprotocol = \"testlib\"\n[checker]\nprogram = \"picky.c\"\nprotocol = \"icpc\"";
    let scratch = Scratch::with(&[
        ("all/a/problem.toml", settings),
        (
            "all/a/odd.c",
            &program("fputs(\"it is even\", stderr); return n % 2 == 0;"),
        ),
        (
            "all/a/picky.c",
            &program("return n < 0 ? 1 : n == 4 ? 43 : 42;"),
        ),
        ("all/b/problem.toml", "nonsense = 1"),
        ("all/c/problem.toml", ""),
        ("all/c/solutions/accepted/broken.c", "int main("),
        ("all/c/solutions/accepted/wrong.c", &wrong_if("n == 2")),
        ("all/c/solutions/wrong_answer/right.c", &program(ECHO)),
    ]);
    let scratch = scratch
        .tests("all/a/tests", &[1, 2, 4])
        .tests("all/c/tests", &[1, 2]);
    let faults = [
        "2 is not legal: it is even",
        "4 is not legal",
        "The answer of 4 gets WA",
        "An empty output gets JE",
        "No accepted solution",
        "unknown field `nonsense`",
        "CE 0",
        "WA 50 on 2",
        "It should get WA.",
    ];
    scratch.says("verify all --report junit=out.xml", 2, &faults);
    scratch.output("verify all/c", 1);
    let report = std::fs::read_to_string(scratch.path().join("out.xml")).unwrap();
    assert!(report.contains("wrong_answer/right.c"), "{report}");
}

#[test]
fn the_time_limit_must_leave_a_margin_on_both_sides() {
    let busy = |ms| {
        format!(
            "#include <time.h>\n{}",
            program(&format!(
                "while (clock() < CLOCKS_PER_SEC / 1000 * {ms}); {ECHO}"
            ))
        )
    };
    let scratch = Scratch::with(&[
        ("p/problem.toml", "[limits]\ntime = \"400ms\""),
        ("p/solutions/accepted/slow.c", &busy(240)),
        ("p/solutions/time_limit_exceeded/barely.c", &busy(480)),
        (
            "p/solutions/time_limit_exceeded/endless.c",
            &program("for (;;);"),
        ),
    ]);
    let parts = [
        "the time limit should be at least",
        "too near the time limit",
        "2 failed",
    ];
    scratch.tests("p/tests", &[1]).says("verify p", 1, &parts);
}
