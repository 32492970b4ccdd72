//! Checker programs and interactors, in both conventions.

use super::*;

/// A problem with the tests 1 and 2, `settings`, and the C program `judge.c`, whose `main` is `body`.
fn judged_by(settings: &str, body: &str) -> Scratch {
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {{ int n, m; {body} }}"
    );
    Scratch::with(&[("p/problem.toml", settings), ("p/judge.c", &source)])
        .tests("p/tests/a", &[1, 2])
}

const CHECKER: &str = "[checker]\nprogram = \"judge.c\"\nprotocol = \"testlib\"\n";

#[test]
fn a_broken_checker_is_never_the_students_fault() {
    let settings = format!("{CHECKER}[limits]\nchecker_time = \"200ms\"");
    for body in [
        "abort();",
        "for (;;);",
        "return 3;",
        "return 99;",
        "does not compile",
    ] {
        let scratch = judged_by(&settings, body);
        assert_eq!(scratch.grade(&program(ECHO)), "JE null", "{body}");
        scratch.output("run p solution.c", 2);
    }
}

#[test]
fn partial_scores_follow_the_groups_rule() {
    let half_for_two = "fscanf(fopen(argv[2], \"r\"), \"%d\", &n); if (n == 1) return 0; \
        fputs(\"partially correct (50) near\", stderr); return 50;";
    for (scoring, expected) in [("sum", "AC 60"), ("min", "AC 40"), ("all", "AC 0")] {
        let settings =
            format!("{CHECKER}[[group]]\nname = \"a\"\npoints = 80\nscoring = \"{scoring}\"");
        assert_eq!(
            judged_by(&settings, half_for_two).grade(&program(ECHO)),
            expected
        );
    }
    for (points, expected) in [("10", "AC 20"), ("51", "JE null")] {
        let scratch = judged_by(
            CHECKER,
            &format!("fputs(\"points {points}\", stderr); return 7;"),
        );
        assert_eq!(scratch.grade(&program(ECHO)), expected);
    }
}

#[test]
fn an_icpc_checker_reads_the_output_and_leaves_a_message() {
    let body = "char path[99]; sprintf(path, \"%sjudgemessage.txt\", argv[3]); \
        fscanf(fopen(argv[2], \"r\"), \"%d\", &n); scanf(\"%d\", &m); \
        fprintf(fopen(path, \"w\"), \"off by %d\", m - n); return m == n ? 42 : 43;";
    let scratch = judged_by(&CHECKER.replace("testlib", "icpc"), body);
    let result = scratch.judge_on("p", &wrong_if("n == 2"));
    assert_eq!(
        (grade(&result), &result["message"]),
        ("WA 50".into(), &"off by 1".into())
    );
}

#[test]
fn interaction_blames_the_side_that_failed_first() {
    for (protocol, accept, reject) in [("icpc", 42, 43), ("testlib", 0, 1)] {
        let settings = format!(
            "[limits]\ntime = \"100ms\"\n[interactor]\nprogram = \"judge.c\"\nprotocol = \"{protocol}\""
        );
        let body = format!(
            "fscanf(fopen(argv[1], \"r\"), \"%d\", &n); printf(\"%d\\n\", n); fflush(stdout); \
             if (scanf(\"%d\", &m) != 1) return {reject}; if (m == 99) abort(); return m == n ? {accept} : {reject};"
        );
        let scratch = judged_by(&settings, &body);
        for (body, expected) in [
            (ECHO, "AC 100"),
            (
                "puts(\"0\"); fflush(stdout); while (getchar() != EOF); abort();",
                "WA 0",
            ),
            ("abort();", "RE 0"),
            ("for (;;);", "TLE 0"),
            ("puts(\"99\");", "JE null"),
        ] {
            assert_eq!(
                scratch.grade(&program(body)),
                expected,
                "{protocol}: {body}"
            );
        }
    }
}
