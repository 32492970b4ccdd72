//! Packages as contests really publish them: for DOMjudge, in drafts of the format, and with slips.

use super::icpc::package;
use super::icpc_kinds::validator;
use super::*;
use crate::support::installed;

const GOES_ON: &str = "on_reject: continue";

#[test]
fn domjudge_gives_a_folders_points_once_and_whatever_the_verdict() {
    let files = [
        ("p/data/testdata.yaml", GOES_ON),
        ("p/data/secret/testdata.yaml", GOES_ON),
        ("p/data/secret/a/testdata.yaml", "accept_score: 40"),
        ("p/data/secret/b/testdata.yaml", "accept_score: 60"),
    ];
    let scratch = package("type: scoring", &files)
        .tests("p/data/secret/a", &[2, 3])
        .tests("p/data/secret/b", &[4]);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 141");

    let declaring = |score| format!("// @EXPECTED_SCORE@: {score}\n{}", program(ECHO));
    scratch.write("p/submissions/accepted/a.c", declaring(100));
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    assert_eq!(scratch.grade(&wrong_if("n == 3")), "WA 60");
    scratch.says("verify p", 0, &["0 failed"]);
    scratch.write("p/submissions/accepted/a.c", declaring(90));
    scratch.says("verify p", 1, &["It should earn 90 points."]);
}

#[test]
fn domjudge_takes_a_score_with_a_rejection() {
    let scores = validator(
        "fputs(said == n ? \"50\" : \"5\", note(\"score.txt\")); return said == n ? 42 : 43;",
    );
    let files = [
        ("p/data/testdata.yaml", GOES_ON),
        (
            "p/data/secret/testdata.yaml",
            "range: 0 100\non_reject: continue",
        ),
        ("p/output_validators/v.c", &scores),
    ];
    let scratch =
        package("type: scoring\nvalidation: custom", &files).tests("p/data/secret", &[2, 3]);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 55");
}

#[test]
fn no_solution_is_ok_unless_it_was_held_against_something() {
    let right = program(ECHO);
    let scratch = package(
        "",
        &[
            ("p/submissions/accepted/a.c", &right),
            ("p/submissions/slow/a.c", &right),
        ],
    )
    .tests("p/data/secret", &[2]);
    scratch.says(
        "verify p",
        0,
        &["skip  slow/a.c", "says what it should get"],
    );
    for folder in ["compiler_error", "rejected", "wrong-answer", "timelimit"] {
        scratch.write(&format!("p/submissions/{folder}/a.c"), &right);
    }
    scratch.write("p/submissions/correct/a.c", wrong_if("1"));
    scratch.says("verify p", 1, &["5 failed"]);
}

#[test]
fn an_accepted_heuristic_need_not_earn_all_points() {
    let scores =
        validator("if (said != n) return 43; fputs(\"70\", note(\"score.txt\")); return 42;");
    let files = [
        ("p/data/testdata.yaml", "grader_flags: ignore_sample"),
        ("p/output_validators/v.c", &scores),
        ("p/submissions/accepted/a.c", &program(ECHO)),
    ];
    let metadata = "type: scoring\nvalidation: custom score\ngrading: {range: 0 100}";
    package(metadata, &files).tests("p/data/secret", &[2]).says(
        "verify p",
        0,
        &["AC 70", "It does not earn all points."],
    );
}

#[test]
fn slips_that_other_tools_let_pass_are_judged_as_meant() {
    let lenient = validator("return said >= n ? 42 : 43;");
    let nearly = program("printf(\"%d.0000001\", n);");
    for (metadata, files, source, expected) in [
        (
            "output_validator_flags: float_tolerance 1e-6",
            vec![],
            &nearly,
            "AC 100",
        ),
        (
            "validator_flags: case_sensitive\nvalidator_flags: float_tolerance 1e-6",
            vec![],
            &nearly,
            "AC 100",
        ),
        ("languages: [cgmp]", vec![], &program(ECHO), "AC 100"),
        (
            "validation: custom",
            vec![
                ("p/output_validators/notes.template", "No program."),
                ("p/output_validators/v/v.c", &*lenient),
            ],
            &wrong_if("1"),
            "AC 100",
        ),
        (
            "",
            vec![
                ("p/domjudge-problem.ini", "special_compare = 'own'"),
                ("p/output_validators/v.c", &*lenient),
            ],
            &wrong_if("1"),
            "AC 100",
        ),
        (
            "problem_format_version: 2023-07-draft\ntype: scoring",
            vec![(
                "p/data/secret/testdata.yaml",
                "scoring: {score: 30, aggregation: sum}",
            )],
            &wrong_if("n == 2"),
            "WA 15",
        ),
    ] {
        let scratch = package(metadata, &files).tests("p/data/secret", &[2, 3]);
        assert_eq!(scratch.grade(source), expected, "{metadata}");
    }
}

#[test]
fn a_script_finds_its_sibling_and_the_formats_names_are_known() {
    let files = [
        ("two/main.sh", ". ./part.sh"),
        ("two/part.sh", "read n; echo $n"),
    ];
    let scratch = package("languages: [bash, python3numpy]", &files).tests("p/data/secret", &[2]);
    scratch.output("run p two", 0);
    if installed("python3") {
        scratch.write("a.py", "print(input())");
        assert_eq!(
            scratch.json("run p a.py").1["submissions"][0]["language"],
            "python"
        );
    }
}

#[test]
fn python_runs_on_pypy_unless_it_needs_numpy() {
    if !installed("pypy3") {
        return;
    }
    let names_itself = "import sys\nprint(sys.implementation.name, file=sys.stderr)\nsys.exit(43)";
    let files = [
        ("p/output_validators/v.py", names_itself),
        ("a.py", "if 0:\n    import numpy"),
    ];
    let scratch = package("validation: custom", &files).tests("p/data/secret", &[2]);
    let result = &scratch.json("run p a.py").1["submissions"][0];
    assert_eq!(
        [&result["message"], &result["language"]],
        ["pypy", "python"]
    );
}

#[test]
fn a_scored_group_that_has_lost_its_tests_is_refused() {
    let files = [
        ("p/data/sample/testdata.yaml", "accept_score: 0"),
        ("p/data/secret/large/testdata.yaml", "accept_score: 7"),
        ("a.c", &program(ECHO)),
    ];
    let scratch = package("type: scoring", &files).tests("p/data/secret/small", &[2]);
    scratch.says("run p a.c", 2, &["large/testdata.yaml", "has no tests"]);
    scratch
        .tests("p/data/secret/large", &[3])
        .says("run p a.c", 0, &["8/8"]);
}

#[test]
fn a_package_is_not_domjudges_for_a_stock_header_or_a_comment_alone() {
    let header = "#define FILENAME_SCORE \"score.txt\"\nvoid accept_with_score(double score);";
    let tagged = format!("// @EXPECTED_SCORE@: 30\n{}", program(ECHO));
    let files = [
        ("p/data/secret/testdata.yaml", "accept_score: 30"),
        ("p/output_validators/v/validate.h", header),
        (
            "p/output_validators/v/v.c",
            &validator("return said == n ? 42 : 43;"),
        ),
    ];
    let scratch =
        package("type: scoring\nvalidation: custom", &files).tests("p/data/secret/a", &[2]);
    scratch.write("p/data/secret/a/testdata.yaml", "on_reject: break");
    assert_eq!(scratch.grade(&program(ECHO)), "AC 31");
    scratch.write("p/submissions/accepted/a.c", tagged);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 31");
}
