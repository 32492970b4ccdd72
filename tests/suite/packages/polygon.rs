//! Polygon packages.

use super::*;

const DESCRIPTOR: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="echo">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>1500</time-limit>
      <memory-limit>268435456</memory-limit>
      <test-count>4</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test sample="true" group="1" points="10"/>
        <test group="2" points="30"/>
        <test group="1" points="10"/>
        <test group="2" points="50"/>
      </tests>
      <groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test">
          <dependencies><dependency group="1"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <assets>
    <checker type="testlib">
      <source path="files/check.c" type="c.gcc"/>
      <testset><test-count>0</test-count></testset>
    </checker>
    <solutions>
      <solution tag="main"><source path="solutions/echo.c" type="c.gcc"/></solution>
      <solution tag="wrong-answer"><source path="solutions/two.c" type="c.gcc"/></solution>
      <solution tag="do-not-run"><source path="solutions/gone.c" type="c.gcc"/></solution>
    </solutions>
  </assets>
</problem>"#;

fn package(descriptor: &str) -> Scratch {
    let scratch = Scratch::with(&[
        ("p/problem.xml", descriptor),
        (
            "p/files/read.h",
            "#include <stdio.h>\nint first(char *path) { int n = 0; fscanf(fopen(path, \"r\"), \"%d\", &n); return n; }",
        ),
        (
            "p/files/check.c",
            "#include \"read.h\"\nint main(int argc, char **argv) { return first(argv[2]) != first(argv[3]); }",
        ),
        ("p/solutions/echo.c", &program(ECHO)),
        ("p/solutions/two.c", &wrong_if("n == 2")),
    ]);
    for number in 1..=4 {
        scratch.write(&format!("p/tests/0{number}"), format!("{number}\r\n"));
        scratch.write(&format!("p/tests/0{number}.a"), format!("{number}\r\n"));
    }
    scratch
}

#[test]
fn groups_keep_their_points_and_dependencies() {
    let scratch = package(DESCRIPTOR);
    scratch.says("verify p", 0, &["1.5 s", "WA 70 on tests/02", "0 failed"]);
    assert_eq!(scratch.grade(&wrong_if("n == 3")), "WA 0");
    let without_points = package(&DESCRIPTOR.replace(" points=", " ignored="));
    assert_eq!(without_points.grade(&wrong_if("n == 2")), "WA 0");
}

#[test]
fn the_checker_reads_what_the_interactor_wrote() {
    let interactor = r#"<interactor><source path="files/relay.c"/></interactor><solutions>"#;
    let scratch = package(&DESCRIPTOR.replace("<solutions>", interactor));
    let relay = "#include \"read.h\"\nint main(int argc, char **argv) { int n = 0; printf(\"%d\\n\", first(argv[1])); \
        fflush(stdout); scanf(\"%d\", &n); fprintf(fopen(argv[2], \"w\"), \"%d\", n); }";
    scratch.write("p/files/relay.c", relay);
    assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 70");
}

#[test]
fn what_would_change_a_verdict_is_refused_by_name() {
    let grader = r#"<files><resources><file path="g.cpp"><assets><asset name="solution"/></assets></file></resources></files><assets>"#;
    for (from, to, reason) in [
        ("<assets>", grader, "graders"),
        ("<judging", "<judging run-count=\"2\"", "several times"),
        ("%02d.a", "%03d.a", "tests/001.a is missing"),
        ("files/check.c", "../check.c", "it has no ../check.c"),
        ("</problem>", "", "problem.xml"),
    ] {
        package(&DESCRIPTOR.replace(from, to)).refuses_problem(&[reason]);
    }
}
