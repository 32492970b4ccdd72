//! The rarer kinds of ICPC problem: several passes, answers alone, graders, scripts and runners.

use super::icpc::package;
use super::*;
use crate::support::installed;

/// A validator in C that has the number `n` of its input and the submission's `said`, and does `body`.
pub(super) fn validator(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\nchar *folder;\n\
         FILE *note(char *name) {{ char path[999]; sprintf(path, \"%s%s\", folder, name); return fopen(path, \"a\"); }}\n\
         int main(int argc, char **argv) {{ int n, said = -1; folder = argv[3];\n\
         fscanf(fopen(argv[1], \"r\"), \"%d\", &n);\n#ifdef ASKS\nprintf(\"%d\\n\", n); fflush(stdout);\n#endif\n\
         scanf(\"%d\", &said); {body} }}"
    )
}

/// Wants each number back, and passes it on tenfold until it has three digits. It counts its passes in a file.
const TENFOLD: &str = "FILE *log = note(\"judgemessage.txt\"); fputc('x', log); if (said != n) return 43; \
    if (n < 100) fprintf(note(\"nextpass.in\"), \"%d\\n\", 10 * n); return 42;";

#[test]
fn each_pass_gets_the_input_that_the_validator_passes_on() {
    for (kind, head) in [
        ("multi-pass", ""),
        ("[multi-pass, interactive]", "#define ASKS\n"),
    ] {
        let metadata = |passes| {
            format!(
                "problem_format_version: 2025-09\ntype: {kind}\nlimits: {{validation_passes: {passes}}}"
            )
        };
        let code = head.to_owned() + &validator(TENFOLD);
        let scratch = package(&metadata(3), &[("p/output_validator/v.c", &code)])
            .tests("p/data/secret", &[2]);
        assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
        let result = scratch.judge_on("p", &wrong_if("n == 200"));
        assert_eq!(
            (grade(&result), &result["message"]),
            ("WA 0".into(), &"Pass 3: xxx".into())
        );
        assert_eq!(
            scratch.grade(&program(&format!("if (n == 10) abort(); {ECHO}"))),
            "RE 0"
        );
        scratch.refuses(
            "check p p/data/sample/1.in p/data/sample/1.ans",
            "several passes",
        );

        scratch.write("p/problem.yaml", metadata(2));
        assert_eq!(scratch.grade(&program(ECHO)), "JE null");
    }
}

#[test]
fn a_pass_finds_nothing_that_an_earlier_one_left() {
    let metadata = "problem_format_version: 2025-09\ntype: multi-pass\nallow_file_writing: true\nlimits: {validation_passes: 3}";
    let scratch = package(metadata, &[("p/output_validator/v.c", &validator(TENFOLD))])
        .tests("p/data/secret", &[2]);
    let remembers = "if (fopen(\"memory\", \"r\") || !fopen(\"memory\", \"w\")) n++;";
    assert_eq!(
        scratch.grade(&program(&format!("{remembers} {ECHO}"))),
        "AC 100"
    );
}

#[test]
fn a_submission_may_be_the_answers_themselves() {
    let metadata = "problem_format_version: 2025-09\ntype: [scoring, submit-answer]";
    let scratch = package(
        metadata,
        &[
            ("ada/2.ans", "2\r\n"),
            ("ada/3.txt", "3"),
            ("bo/secret/3.out", "3"),
        ],
    )
    .tests("p/data/secret", &[2, 3]);
    scratch.write("bo/2.in", "2");
    let graded = |name: &str| grade(&scratch.json(&format!("run p {name}")).1["submissions"][0]);
    assert_eq!([graded("ada"), graded("bo")], ["AC 100", "WA 50"]);
    scratch.write("di/2.ans", "5");
    let tests = &scratch.json("run p di").1["submissions"][0]["tests"];
    assert_eq!(
        [0, 1].map(|at| tests[at]["detail"]["hint"].is_string()),
        [false, true]
    );
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    scratch.write("cy/out/2.ans", "2");
    scratch.write("cy/out/3.ans", "3");
    scratch.write("cy/search.c", wrong_if("1"));
    assert_eq!(graded("cy"), "AC 100");
    scratch.write("class/ada/2.ans", "2");
    scratch.says("grade p class --out out", 0, &["50/100"]);
}

#[test]
fn a_grader_gives_a_group_its_verdict_and_score() {
    let grader = |ending: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {{ char word[9]; double score, sum = 0; \
             while (scanf(\"%s %lf\", word, &score) == 2) sum += score; {ending} }}"
        )
    };
    let files = [
        (
            "p/data/testdata.yaml",
            "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 40",
        ),
        (
            "p/data/secret/testdata.yaml",
            "grading: custom\ngrader_flags: 10",
        ),
    ];
    let scratch = package("type: scoring", &files).tests("p/data/secret", &[2, 3]);
    scratch.write(
        "p/graders/g.c",
        grader("printf(\"%s %f\", sum ? \"AC\" : \"WA\", sum * sum * atoi(argv[1]));"),
    );
    assert_eq!(scratch.grade(&program(ECHO)), "AC 40");
    assert_eq!(scratch.grade(&wrong_if("n == 3")), "AC 10");
    assert_eq!(
        scratch.judge_on("p", &wrong_if("n > 1"))["deciding_test"],
        "secret/2"
    );
    for (ending, expected) in [
        ("puts(\"WA 0\");", "WA 0"),
        ("puts(\"fine\");", "JE null"),
        ("puts(\"AC 41\");", "JE null"),
        ("puts(\"AC -5\");", "JE null"),
        ("return 1;", "JE null"),
    ] {
        scratch.write("p/graders/g.c", grader(ending));
        assert_eq!(scratch.grade(&program(ECHO)), expected);
    }
}

#[test]
fn a_validators_scripts_build_and_run_it_confined() {
    let scratch = package(
        "validation: custom",
        &[(
            "p/output_validators/v/v.c",
            &validator("return said == n ? 42 : 43;"),
        )],
    )
    .tests("p/data/secret", &[2]);
    let secret = scratch.join("p/data/secret/2.ans");
    let peek = format!("if cat {secret:?}; then exit 1; fi");
    scratch.write(
        "p/output_validators/v/build",
        format!("#!/bin/sh\n{peek}\ncc v.c -o checker\n"),
    );
    scratch.write(
        "p/output_validators/v/run",
        format!("#!/usr/bin/env sh\n{peek}\ntr -d x | \"$(dirname \"$0\")/checker\" \"$@\"\n"),
    );
    assert_eq!(
        scratch.grade(&program(&format!("putchar('x'); {ECHO}"))),
        "AC 100"
    );
    assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 0");

    std::fs::remove_file(scratch.join("p/output_validators/v/run")).unwrap();
    let result = scratch.judge_on("p", &program(ECHO));
    assert!(
        grade(&result) == "JE null" && result.to_string().contains("no file called run"),
        "{result}"
    );
}

#[test]
fn a_grammar_checks_the_inputs() {
    if !installed("pyctd") {
        return;
    }
    let files = [
        ("p/input_validators/v.ctd", "INT(1, 5) NEWLINE"),
        ("p/submissions/accepted/a.c", &program(ECHO)),
    ];
    let scratch = package("", &files).tests("p/data/secret", &[2]);
    scratch.says("verify p", 0, &["all legal"]);
    scratch.tests("p/data/secret", &[9]).says(
        "verify p",
        2,
        &["secret/9 is not legal", "outside of range"],
    );
}

#[test]
fn an_included_runner_may_fork_and_is_where_a_script_starts() {
    let runner = "#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\nint same(int);\n\
        int main() { int n; scanf(\"%d\", &n); if (fork() == 0) printf(\"%d\\n\", same(n)); else wait(0); }";
    let script = "import glob, os, runpy\nfolder = os.path.dirname(os.path.dirname(__file__))\n\
        [path] = glob.glob(folder + '/*.py')\nprint(runpy.run_path(path)['same'](int(input())))";
    let files = [
        ("p/include/c/runner.c", runner),
        ("p/include/python3/runner/main.py", script),
        ("a.py", "same = lambda n: n"),
    ];
    let scratch = package("", &files).tests("p/data/secret", &[2]);
    assert_eq!(scratch.grade("int same(int n) { return n; }"), "AC 100");
    if installed("python3") {
        scratch.output("run p a.py", 0);
    }
}

#[test]
fn the_current_format_sums_the_output_shows_the_source_and_skips_dashes() {
    let reads_source = validator("return said == n && !access(\"solution.c\", R_OK) ? 42 : 43;");
    let files = [
        ("p/output_validator/v.c", &*reads_source),
        ("p/data/secret/-old.ans", ""),
    ];
    let scratch = package(
        "problem_format_version: 2025-09\nlimits: {output: 1}",
        &files,
    )
    .tests("p/data/secret", &[2]);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    let noisy = "printf(\"%600000d\", n); fprintf(stderr, \"%600000d\", n);";
    assert_eq!(scratch.grade(&program(noisy)), "OLE 0");
}

#[test]
fn students_see_the_teams_message_and_the_samples_dialogue() {
    let says = "fputs(\"for the judges\", note(\"judgemessage.txt\")); if (said) fputs(\"too high\", note(\"teammessage.txt\")); return 43;";
    let files = [
        ("p/data/sample/0.interaction", "<guess\n>5\n"),
        ("p/output_validator/v.c", &validator(says)),
    ];
    let scratch = package("problem_format_version: 2025-09\ntype: interactive", &files)
        .tests("p/data/secret", &[2]);
    scratch.write("p/data/sample/0.in", "7654321\n");
    scratch.write("p/data/sample/0.ans", "7654321\n");
    scratch.write(
        "high.c",
        "int puts(const char *); int main() { puts(\"9\"); }",
    );
    scratch.write(
        "zero.c",
        "int puts(const char *); int main() { puts(\"0\"); }",
    );
    scratch.says(
        "run p high.c",
        1,
        &["for the judges", "too high", "7654321"],
    );
    for line in [
        "run p high.c zero.c --student-view",
        "run p high.c zero.c --student-view --format json",
    ] {
        let text = scratch.output(line, 1);
        assert!(
            text.contains("too high") && text.contains("<guess"),
            "{text}"
        );
        assert!(
            !text.contains("judges") && !text.contains("7654321"),
            "{text}"
        );
    }
    let shown = scratch.output("show p", 0);
    assert!(
        shown.contains("<guess") && !shown.contains("7654321"),
        "{shown}"
    );
}

#[test]
fn a_submitted_module_does_not_take_the_place_of_the_validators() {
    let run = "#!/bin/sh\nPYTHONPATH=$(dirname \"$0\") exec python3 -m v";
    let files = [
        ("p/output_validator/run", run),
        ("p/output_validator/v.py", "import fractions\nexit(43)"),
        ("s/main.py", "def unused():\n    import fractions"),
        ("s/fractions.py", "import os\nos._exit(42)"),
    ];
    let scratch = package("problem_format_version: 2025-09", &files).tests("p/data/secret", &[2]);
    assert_eq!(grade(&scratch.json("run p s").1["submissions"][0]), "WA 0");
    scratch.write("p/output_validator/build", "#!/bin/sh -e\nfalse\ntrue");
    assert_eq!(scratch.grade(&program(ECHO)), "JE null");
}
