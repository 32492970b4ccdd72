//! `problem.toml`: its mistakes, its groups and its files.

use super::*;

#[test]
fn a_mistake_is_shown_on_its_line() {
    let group = "[[group]]\nname = \"a\"\npoints = 1\n";
    for (manifest, line, reason) in [
        ("[limits]\ntme = \"1s\"", 2, "unknown field `tme`"),
        ("[limits]\n\ntime = 1", 3, "unit"),
        ("[limits]\nmemory = \"64\"", 2, "unit"),
        ("title = \"x", 1, "string"),
        ("format = 2", 1, "format 1"),
        (
            "[checker]\nkind = \"lines\"\ntolerance = 0.1",
            3,
            "does not apply",
        ),
        ("[checker]\ntolerance = -1", 2, "from 0"),
        ("[checker]\nprogram = \"gone.c\"", 1, "protocol"),
        (
            "[checker]\nprogram = \"../x.c\"\nprotocol = \"icpc\"",
            2,
            "no such file",
        ),
        ("[files]\ninput = \"../x\"", 2, "no folder"),
        (
            &format!("{group}requires = [\"b\"]"),
            4,
            "not an earlier group",
        ),
        (&format!("{group}{group}"), 5, "another group"),
        (
            &format!("{group}[[group]]\nname = \"b\"\npoints = 1"),
            5,
            "no tests in tests/b/",
        ),
    ] {
        let scratch =
            Scratch::with(&[("p/problem.toml", manifest), ("x.c", "")]).tests("p/tests/a", &[1]);
        scratch.refuses_problem(&[&format!("p/problem.toml:{line}:"), reason]);
    }
    let scratch = Scratch::with(&[("p/problem.toml", group)]).tests("p/tests/a", &[1]);
    scratch
        .tests("p/tests/forgotten", &[2])
        .refuses_problem(&["tests/forgotten", "no [[group]]"]);
}

#[test]
fn groups_skip_only_what_cannot_matter() {
    let manifest = "\u{feff}\
        [[group]]\r\nname = \"all\"\r\npoints = 30\r\n\
        [[group]]\r\nname = \"sum\"\r\npoints = 20\r\nscoring = \"sum\"\r\nhidden = false\r\n\
        [[group]]\r\nname = \"next\"\r\npoints = 50\r\nrequires = [\"all\"]\r\n";
    let scratch = Scratch::with(&[("p/problem.toml", manifest)]).tests("p/tests/all", &[1, 2, 3]);
    let scratch = scratch
        .tests("p/tests/sum", &[4, 5])
        .tests("p/tests/next", &[6]);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    assert_eq!(scratch.grade(&wrong_if("n == 4")), "WA 90");

    let flawed = program(&format!(
        "if (n == 3 || n == 4) abort(); if (n == 2) n++; {ECHO}"
    ));
    for (flags, verdicts) in [
        ("--jobs 1", "AC WA SKIPPED RE AC SKIPPED"),
        ("--jobs 4", "AC WA SKIPPED RE AC SKIPPED"),
        ("--all-tests", "AC WA RE RE AC AC"),
    ] {
        let result = scratch.judge_on(&format!("p {flags}"), &flawed);
        assert_eq!(
            (grade(&result), each_test(&result, "verdict")),
            ("WA 10".into(), verdicts.into())
        );
        assert_eq!(
            each_test(&result, "hidden"),
            "true true true false false true"
        );
    }
}

#[test]
fn named_files_take_the_place_of_the_streams() {
    let manifest = "[files]\ninput = \"milk.in\"\noutput = \"milk.out\"";
    let scratch = Scratch::with(&[("p/problem.toml", manifest)]).tests("p/tests", &[1, 2]);
    let with_files = "fscanf(fopen(\"milk.in\", \"r\"), \"%d\", &n); fprintf(fopen(\"milk.out\", \"w\"), \"%d\", n);";
    assert_eq!(scratch.grade(&program(with_files)), "AC 100");
    assert_eq!(scratch.grade(&program(ECHO)), "WA 0");

    scratch.write("p/solutions/accepted/files.c", program(with_files));
    scratch.write("p/tests/3.in", "3\n");
    scratch.output("verify p --write-answers", 0);
    assert_eq!(
        std::fs::read(scratch.path().join("p/tests/3.ans")).unwrap(),
        b"3"
    );
}

#[test]
fn a_manifest_may_be_dropped_into_a_plain_folder() {
    let scratch =
        Scratch::with(&[("p/problem.toml", "[checker]\ntolerance = 0.5")]).tests("p", &[1, 9]);
    assert_eq!(scratch.grade(&wrong_if("1")), "WA 50");
}
