//! ICPC and Kattis packages.

use std::io::Write;
use std::os::unix::fs::symlink;

use pourjudge::judge::{Judge, Settings};
use pourjudge::model::{Source, Verdict};
use pourjudge::problem;

use super::*;
use crate::support::{is_rerun_by, own_homes};

/// A package with the sample 1, a stated time limit and the given files.
pub(super) fn package(metadata: &str, files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files).tests("p/data/sample", &[1]);
    scratch.write("p/problem.yaml", metadata);
    scratch.write("p/.timelimit", "1\n");
    scratch
}

#[test]
fn a_pass_fail_package_stops_at_the_first_failure_in_lexicographic_order() {
    let scratch = package("name: Echo\nvalidator_flags: float_tolerance 1e-3", &[])
        .tests("p/data/secret", &[2, 10, 3]);
    assert_eq!(
        scratch.grade(&program("printf(\"%f\", n + 1e-4);")),
        "AC 100"
    );
    let result = scratch.judge_on("p", &wrong_if("n == 2"));
    assert_eq!(
        each_test(&result, "name"),
        "sample/1 secret/10 secret/2 secret/3"
    );
    assert_eq!(
        (grade(&result), each_test(&result, "verdict")),
        ("WA 0".into(), "AC AC WA SKIPPED".into())
    );
}

#[test]
fn the_default_validator_follows_the_flags_of_each_group() {
    let files = [
        ("p/data/secret/a/1.in", "2"),
        ("p/data/secret/a/1.ans", "Yes no\n"),
        ("p/data/secret/b/1.in", "3"),
        ("p/data/secret/b/1.ans", "Yes no\n"),
        (
            "p/data/secret/b/testdata.yaml",
            "output_validator_flags: space_change_sensitive",
        ),
    ];
    let result = package("", &files).judge_on("p", &program("puts(n == 1 ? \"1\" : \"YES  NO\");"));
    assert_eq!(each_test(&result, "verdict"), "AC AC WA");
}

#[test]
fn legacy_subtasks_share_tests_through_links_and_load_from_a_zip() {
    let files = [
        (
            "p/data/testdata.yaml",
            "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
        ),
        (
            "p/data/secret/testdata.yaml",
            "grader_flags: first_error accept_if_any_accepted",
        ),
        (
            "p/data/secret/a/testdata.yaml",
            "on_reject: break\naccept_score: 30\ngrader_flags: min",
        ),
        (
            "p/data/secret/b/testdata.yaml",
            "on_reject: break\naccept_score: 70\ngrader_flags: min",
        ),
    ];
    let metadata = "type: scoring\ngrading:\n  show_test_data_groups: yes";
    let scratch = package(metadata, &files)
        .tests("p/data/secret/a", &[2])
        .tests("p/data/secret/b", &[3]);
    for name in ["2.in", "2.ans"] {
        symlink(
            format!("../a/{name}"),
            scratch.path().join("p/data/secret/b").join(name),
        )
        .unwrap();
    }
    let mut zip = zip::ZipWriter::new(std::fs::File::create(scratch.path().join("p.zip")).unwrap());
    let options = zip::write::SimpleFileOptions::default();
    for entry in walkdir::WalkDir::new(scratch.path().join("p")) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(scratch.path()).unwrap().to_str().unwrap();
        if let Ok(target) = path.read_link() {
            zip.add_symlink(name, target.to_str().unwrap(), options)
                .unwrap();
        } else if path.is_file() {
            zip.start_file(name, options).unwrap();
            zip.write_all(&std::fs::read(&path).unwrap()).unwrap();
        }
    }
    zip.finish().unwrap();
    for problem in ["p", "p.zip"] {
        for (condition, expected) in [
            ("n == 1", "AC 100"),
            ("n == 3", "AC 30"),
            ("n == 2", "WA 0"),
        ] {
            assert_eq!(
                grade(&scratch.judge_on(problem, &wrong_if(condition))),
                expected
            );
        }
    }
}

#[test]
fn the_worst_error_decides_where_a_legacy_group_goes_on() {
    let scratch = package("", &[("p/data/testdata.yaml", "on_reject: continue")])
        .tests("p/data/secret", &[2, 3, 4]);
    let flawed = program(&format!("if (n > 2) abort(); if (n == 2) n++; {ECHO}"));
    let result = scratch.judge_on("p", &flawed);
    assert_eq!(
        (grade(&result), &result["deciding_test"]),
        ("RE 0".into(), &"secret/3".into())
    );
}

#[test]
fn a_validator_gives_scores_and_gets_the_flags() {
    let validator = program(
        "char path[99]; sprintf(path, \"%sscore.txt\", argv[3]); fprintf(fopen(path, \"w\"), \"%d\", n * atoi(argv[4])); return 42;",
    );
    let files = [
        ("p/output_validators/v/v.c", &*validator),
        ("p/data/testdata.yaml", "grader_flags: avg"),
    ];
    let scratch = package(
        "type: scoring\nvalidation: custom score\nvalidator_flags: 10",
        &files,
    )
    .tests("p/data/secret", &[2, 4]);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 20");
}

#[test]
fn current_groups_aggregate_require_and_pass_arguments() {
    let files = [
        ("p/data/secret/a/test_group.yaml", "max_score: 20"),
        (
            "p/data/secret/b/test_group.yaml",
            "max_score: 30\nscore_aggregation: sum\nargs: ['{{zero}}']",
        ),
        (
            "p/data/secret/c/test_group.yaml",
            "max_score: 50\nrequire_pass: secret/a",
        ),
        ("p/data/secret/c/6.files/extra.txt", "6"),
        ("p/include/c/same.h", "#define SAME(n) (n + {{zero}})\n"),
    ];
    let metadata = "problem_format_version: 2025-09\ntype: [scoring]\nconstants: {zero: 0}";
    let scratch = package(metadata, &files).tests("p/data/secret/a", &[2, 3]);
    let scratch = scratch
        .tests("p/data/secret/b", &[4, 5])
        .tests("p/data/secret/c", &[6]);
    let uses_extras = "if (n == 4) n += atoi(argv[1]); if (n == 6) fscanf(fopen(\"extra.txt\", \"r\"), \"%d\", &n); printf(\"%d\", SAME(n));";
    assert_eq!(
        scratch.grade(&format!("#include \"same.h\"\n{}", program(uses_extras))),
        "AC 100"
    );
    assert_eq!(scratch.grade(&wrong_if("n == 4")), "WA 85");
    assert_eq!(scratch.grade(&wrong_if("n == 3")), "WA 30");
}

#[test]
fn a_derived_time_limit_is_measured_once() {
    let busy = format!(
        "#include <time.h>\n{}",
        program(&format!("while (clock() < CLOCKS_PER_SEC / 20); {ECHO}"))
    );
    let metadata = "problem_format_version: 2025-09\nlimits: {time_resolution: 0.001, time_multipliers: {ac_to_time_limit: 40}}";
    let scratch = Scratch::with(&[("p/problem.yaml", metadata), ("solution.c", &busy)])
        .tests("p/data/secret", &[1]);
    scratch.says(
        "run p solution.c",
        2,
        &["no accepted solution", "--time-limit"],
    );
    scratch.output("run p solution.c --time-limit 1s", 0);
    scratch.write("p/submissions/accepted/busy.c", &busy);
    let limit = || {
        scratch.judge_on("p", &program(ECHO))["provenance"]["limits"]["time_ms"]
            .as_u64()
            .unwrap()
    };
    let first = limit();
    assert!((2000..60_000).contains(&first), "{first}");
    assert_eq!([limit(), limit()], [first; 2]);
}

#[test]
fn what_would_change_a_verdict_is_refused_by_name() {
    for (metadata, file, reason) in [
        ("type: multi-pass", None, "needs an output validator"),
        (
            "type: submit-answer interactive",
            None,
            "cannot be interactive",
        ),
        ("problem_format_version: 2031-01", None, "2031-01"),
        ("limts: {}", None, "unknown key `limts`"),
        ("limits:\n  memroy: 1", None, "line 2"),
        ("limits: {time_limit: 2}", None, "another file says 2 s"),
        ("validator_flags: fuzzy", None, "no flag `fuzzy`"),
        ("validation: custom", None, "has none"),
        (
            "",
            Some(("data/testdata.yaml", "grading: custom")),
            "one program in graders/",
        ),
        ("", Some(("static_validator/v.py", "")), "static validators"),
        (
            "",
            Some(("domjudge-problem.ini", "special_compare = 'float'")),
            "special_compare",
        ),
    ] {
        let scratch = package(metadata, &[]).tests("p/data/secret", &[2]);
        if let Some((path, content)) = file {
            scratch.write(&format!("p/{path}"), content);
        }
        scratch.refuses_problem(&[reason]);
    }
    let scratch = package("", &[("outside.txt", "1"), ("p/data/secret/1.ans", "1")]);
    symlink(
        "../../../outside.txt",
        scratch.path().join("p/data/secret/1.in"),
    )
    .unwrap();
    scratch.refuses_problem(&["leads out of the package"]);
}

#[test]
fn a_validator_may_share_a_header_with_other_packages() {
    let files = [
        ("shared.h", "#define ACCEPT 42"),
        (
            "p/output_validator/v.c",
            "#include \"shared.h\"\nint main(void) { return ACCEPT; }",
        ),
    ];
    let scratch = package("problem_format_version: 2025-09", &files).tests("p/data/secret", &[2]);
    symlink(
        "../../shared.h",
        scratch.path().join("p/output_validator/shared.h"),
    )
    .unwrap();
    assert_eq!(scratch.grade(&wrong_if("1")), "AC 100");
}

#[test]
fn verify_heeds_every_kind_of_expectation() {
    let rules = "odd/*:\n  permitted: [AC, WA]\n  sample: {required: [WA]}\n  secret/{2,4}: {permitted: [AC]}";
    let (is_positive, odd) = (program("return n > 0 ? 42 : 43;"), wrong_if("n % 2"));
    let tagged = format!(
        "// @EXPECTED_RESULTS@: WRONG-ANSWER, RUN-ERROR\n{}",
        program(ECHO)
    );
    let files = [
        ("p/submissions/submissions.yaml", rules),
        ("p/submissions/accepted/echo.c", &program(ECHO)),
        ("p/submissions/odd/odd.c", &odd),
        ("p/submissions/accepted/disabled/odd.c", &odd),
        ("p/input_validators/positive.c", &is_positive),
        ("p/input_validators/grammar.viva", ""),
        ("p/data/invalid_input/zero.in", "0\n"),
        ("p/data/invalid_output/1.out", "2\n"),
    ];
    let scratch =
        package("problem_format_version: 2025-09", &files).tests("p/data/secret", &[2, 3, 4]);
    let scratch = scratch.tests("p/data/invalid_output", &[1]);
    scratch.says(
        "verify p",
        0,
        &["all refused", "grammar.viva is not run", "0 failed"],
    );
    scratch.write("p/submissions/odd/four.c", wrong_if("n % 2 || n == 4"));
    scratch.write("p/submissions/other/tagged.c", tagged);
    scratch.says(
        "verify p",
        1,
        &[
            "only AC, but gets WA on secret/4",
            "should get WA or",
            "2 failed",
        ],
    );
}

#[test]
fn the_library_derives_a_time_limit_too() {
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.envs(own_homes());
    if !is_rerun_by(again) {
        return;
    }
    let metadata = "problem_format_version: 2025-09\nlimits: {time_resolution: 7}";
    let scratch = Scratch::with(&[("p/problem.yaml", metadata)]).tests("p/data/secret", &[1]);
    let judge = Judge::new(Settings::default()).unwrap();
    let judged = || {
        let problem = problem::find(scratch.join("p").to_str().unwrap()).unwrap();
        let source = Source::single("echo.c", program(ECHO).as_str());
        judge
            .open(&problem)
            .judge_all(vec![source], false)
            .remove(0)
    };
    let unlimited = judged();
    assert_eq!(
        (unlimited.verdict(), unlimited.score),
        (Verdict::JudgeError, None)
    );
    assert!(unlimited.ruling.message.contains("no accepted solution"));
    scratch.write("p/submissions/accepted/echo.c", program(ECHO));
    assert_eq!(judged().provenance.unwrap().limits.time_ms, 7000);
}

#[test]
fn runs_that_were_timed_on_an_edited_test_are_not_kept() {
    let scratch = Scratch::with(&[("p/problem.yaml", "")]).tests("p/data/secret", &[1, 2]);
    let (answer, done) = (scratch.join("p/data/secret/2.ans"), scratch.join("done"));
    let rewrite = format!(
        "if (!fopen({done:?}, \"r\")) {{ FILE *to = fopen({answer:?}, \"w\"); fputs(\"2\\n\", to); fclose(to); }} {ECHO}"
    );
    scratch.write("p/submissions/accepted/editor.c", program(&rewrite));
    let line = "verify p --no-sandbox -j1 --out out";
    scratch.says(line, 2, &["FAIL  time limit", "was changed during the run"]);
    scratch.write("done", "");
    scratch.says(line, 0, &["still held: 0."]);
}
