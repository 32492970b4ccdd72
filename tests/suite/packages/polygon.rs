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

const RELAY: &str = "#include \"read.h\"\nint main(int argc, char **argv) { int n = 0; printf(\"%d\\n\", first(argv[1])); \
        fflush(stdout); scanf(\"%d\", &n); fprintf(fopen(argv[2], \"w\"), \"%d\", n); }";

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
    scratch.write("p/files/relay.c", RELAY);
    assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 70");
}

#[test]
fn what_would_change_a_verdict_is_refused_by_name() {
    for (from, to, reason) in [
        ("<judging", "<judging run-count=\"2\"", "several times"),
        ("%02d<", "%03d<", "it has no tests/001"),
        ("files/check.c", "../check.c", "it has no ../check.c"),
        ("</problem>", "", "problem.xml"),
    ] {
        package(&DESCRIPTOR.replace(from, to)).refuses_problem(&[reason]);
    }
}

#[test]
fn a_checkers_points_may_be_a_percentage() {
    let descriptor = DESCRIPTOR.replace(
        "<judging",
        "<judging treat-points-from-checker-as-percent=\"true\"",
    );
    let scratch = package(&descriptor);
    let check = "#include \"read.h\"\nint main(int argc, char **argv) { \
        fprintf(stderr, \"points %d\", first(argv[2]) == first(argv[3]) ? 100 : 10); return 7; }";
    scratch.write("p/files/check.c", check);
    assert_eq!(scratch.grade(&program(ECHO)), "AC 100");
    assert_eq!(scratch.grade(&wrong_if("n == 4")), "AC 55");
    assert_eq!(scratch.grade(&wrong_if("n == 3")), "AC 82");
}

#[test]
fn a_grader_is_built_with_each_solution() {
    let resource = |path| {
        format!(r#"<file path="files/{path}"><assets><asset name="solution"/></assets></file>"#)
    };
    let files = format!(
        "<files><resources>{}{}</resources></files><assets>",
        resource("grader.c"),
        resource("same.h")
    );
    let scratch = package(&DESCRIPTOR.replacen("<assets>", &files, 1));
    scratch.write("p/files/same.h", "int same(int);");
    scratch.write(
        "p/files/grader.c",
        format!(
            "#include \"same.h\"\n{}",
            program("printf(\"%d\", same(n));")
        ),
    );
    assert_eq!(
        scratch.grade("#include \"same.h\"\nint same(int n) { return n + (n == 2); }"),
        "WA 70"
    );
    scratch.write("a.sh", "read n; echo $n");
    scratch.says("run p a.sh", 1, &["takes only: c"]);
}

/// The package without its answers and its last three inputs, which `make.c` makes.
fn standard(descriptor: &str) -> Scratch {
    let generator = r#"<files><executables><executable><source path="files/make.c"/></executable></executables></files><assets>"#;
    let descriptor = descriptor
        .replace("<assets>", generator)
        .replace(
            r#"<test group="2" points="30""#,
            r#"<test cmd="make 2" group="2" points="30""#,
        )
        .replace(
            r#"<test group="1""#,
            r#"<test cmd="make 0" from-file="3" group="1""#,
        )
        .replace(
            r#"<test group="2" points="50""#,
            r#"<test cmd="make 0" from-file="4" group="2" points="50""#,
        );
    let scratch = package(&descriptor);
    let make = "#include <stdio.h>\nint main(int argc, char **argv) { puts(argv[1]); \
        fputs(\"3\", fopen(\"3\", \"w\")); fputs(\"4\", fopen(\"4\", \"w\")); }";
    scratch.write("p/files/make.c", make);
    std::fs::remove_dir_all(scratch.join("p/tests")).unwrap();
    scratch.write("p/tests/01", "1\r\n");
    scratch
}

#[test]
fn a_standard_package_has_its_tests_made_by_its_own_programs() {
    let scratch = standard(DESCRIPTOR);
    scratch.says("show p", 0, &["tests/01"]);
    scratch.says("verify p", 0, &["WA 70 on tests/02", "0 failed"]);
    assert_eq!(scratch.grade(&wrong_if("n == 4")), "WA 50");
    assert_eq!(
        std::fs::read_dir(scratch.join("p/tests")).unwrap().count(),
        1
    );

    scratch.write("p/solutions/echo.c", wrong_if("n == 4"));
    assert_eq!(scratch.grade(&wrong_if("n == 4")), "AC 100");
    scratch.write("p/files/make.c", "int main() { return 1; }");
    scratch.refuses(
        "run p solution.c",
        "The generator make, given `0`, did not exit",
    );
}

#[test]
fn the_answers_of_a_standard_interactive_package_are_what_the_interactor_writes() {
    let interactor = r#"<interactor><source path="files/relay.c"/></interactor><solutions>"#;
    let scratch = standard(&DESCRIPTOR.replace("<solutions>", interactor));
    scratch.write("p/files/relay.c", RELAY);
    assert_eq!(scratch.grade(&wrong_if("n == 2")), "WA 70");
}

#[test]
fn a_library_for_solutions_is_not_run_in_their_place() {
    let with = |names: &[&str]| {
        let resource = |path| {
            format!(r#"<file path="files/{path}"><assets><asset name="solution"/></assets></file>"#)
        };
        let resources = String::from_iter(names.iter().map(resource));
        let files = format!("<files><resources>{resources}</resources></files><assets>");
        package(&DESCRIPTOR.replacen("<assets>", &files, 1))
    };
    let scratch = with(&["lib.c", "lib.py"]);
    scratch.write(
        "p/files/lib.c",
        "int same(int remaining) { return remaining; }",
    );
    scratch.write("p/files/lib.py", "def same(n): return n");
    let caller = format!("int same(int);\n{}", program("printf(\"%d\", same(n));"));
    assert_eq!(scratch.grade(&caller), "AC 100");
    scratch.write("a.py", "import lib\nprint(lib.same(input()))");
    scratch.says("run p a.py", 0, &["100/100"]);
    let scratch = with(&["grader.pas"]);
    scratch.write("p/files/grader.pas", "begin end.");
    scratch.refuses_problem(&["graders with none in C"]);
}
