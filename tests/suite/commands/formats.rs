//! Each format, held against hostile text, hidden tests and an independent reader.

use pourjudge::model::*;
use pourjudge::report;
use serde_json::{Value, json};

use super::fixture::{self, HOSTILE, SECRET, rendered, submission, test};
use super::shell::python_with;
use crate::scratch::Scratch;
use crate::support::{installed, write};

fn text(results: &Results) -> String {
    anstream::adapter::strip_str(&report::text(results)).to_string()
}

fn gradescope(results: &Results) -> String {
    rendered(|out| report::gradescope(&Redacted::new(results), out))
}

fn every_format(results: &Results) -> [(&'static str, String); 7] {
    [
        ("text", report::text(results)),
        ("github", report::annotations(results, &[HOSTILE.into()])),
        ("markdown", report::markdown(results)),
        ("json", rendered(|out| report::json(results, out))),
        ("gradescope", gradescope(results)),
        ("junit", rendered(|out| report::junit(results, out))),
        ("html", rendered(|out| report::html(results, out))),
    ]
}

fn without_class(mut results: Results) -> Results {
    results.class = None;
    results
        .submissions
        .iter_mut()
        .for_each(|one| one.student = None);
    results
}

#[test]
fn hostile_text_is_harmless_in_every_format() {
    let styles = regex_lite::Regex::new("\x1b\\[(0|1|2|4|3[0-7])m").unwrap();
    for results in [fixture::hostile(), without_class(fixture::hostile())] {
        for (format, output) in every_format(&results) {
            let output = styles.replace_all(&output, "");
            assert!(output.contains("stop-commands"), "{format} lost the text");
            let acts = |c: char| c.is_control() && c != '\n' || "\u{202e}\u{ffff}".contains(c);
            assert!(!output.contains(acts), "{format}: {output:?}");
            if format == "html" {
                assert!(!output.contains("<img"), "{output}");
                continue;
            }
            assert!(!output.contains("##["), "{format}: {output}");
            for line in output.lines() {
                let ours = line.starts_with("::error ") || line.starts_with("::notice title=");
                assert_eq!(
                    line.trim_start().starts_with("::"),
                    ours,
                    "{format}: {line}"
                );
                assert_eq!(ours, format == "github", "{line}");
            }
        }
    }
}

#[test]
fn json_reads_back_exactly() {
    let results = fixture::hostile();
    let json = rendered(|out| report::json(&results, out));
    assert_eq!(serde_json::from_str::<Results>(&json).unwrap(), results);
}

#[test]
fn redaction_leaves_nothing_hidden_in_any_format() {
    let mut results = fixture::class(5);
    let mut chatty = fixture::quoting(SECRET);
    (chatty.verdict, chatty.cause) = (Verdict::Accepted, None);
    let broken = Ruling::failed(Cause::Problem, SECRET);
    let mut assignment = SubmissionResult::untested("parts", fixture::quoting(SECRET), 100.0);
    assignment.parts = results.submissions.clone();
    let mut undecided = results.submissions[0].clone();
    undecided.deciding_test = None;
    results.submissions.extend([
        submission("checker's praise", vec![test("1", chatty, true)]),
        submission("broken checker", vec![test("1", broken, false)]),
        assignment,
        undecided,
    ]);
    results.error = Some(SECRET.to_owned());

    let full = rendered(|out| report::json(&results, out));
    for secret in [SECRET, "987654321", "Identical", "not on the roster"] {
        assert!(full.contains(secret));
        for (format, output) in every_format(Redacted::new(&results).results()) {
            assert!(!output.contains(secret), "{format} shows {secret}");
        }
    }
    let redacted = Redacted::only(&results, &results.submissions[0]);
    let [student] = redacted.results().submissions.as_slice() else {
        panic!("other students are in it");
    };
    assert_eq!(student.ruling.message, Cause::Mismatch.summary());
    assert_eq!(student.score, Some(78.0));
    assert_eq!(student.tests[0].usage, Usage::default());
}

#[test]
fn redaction_keeps_what_a_visible_test_shows() {
    let tests = vec![
        test("sample/1", fixture::detour(), false),
        test("secret/1", fixture::quoting(SECRET), true),
    ];
    let results = fixture::results(vec![submission("a.cpp", tests)]);
    let redacted = Redacted::new(&results);
    let shown = &redacted.results().submissions[0];
    assert_eq!(shown.ruling, fixture::detour());
    assert_eq!(shown.tests[0], results.submissions[0].tests[0]);
}

#[test]
fn text_explains_a_failure_and_is_quiet_about_many_passes() {
    let passed = |number| {
        test(
            &format!("small/{number}"),
            Ruling::plain(Verdict::Accepted),
            true,
        )
    };
    let mut tests: Vec<_> = (0..30).map(passed).collect();
    tests.push(test("long/03", fixture::detour(), true));
    tests.push(test("long/04", fixture::detour(), true));
    let results = fixture::results(vec![submission("dfs.cpp", tests)]);
    insta::assert_snapshot!(text(&results), @r"
    pots (isolation: namespaces+landlock)

    WA  long/03   input: 3 5 4
        Your 8 steps do reach 4 litres, but 6 are enough.

         #  yours        pots    shortest     pots
         1  FILL(1)      3 0     FILL(2)      0 5     <- no shortest path starts with your step 1
         2  POUR(1,2)    0 3     POUR(2,1)    3 2
         3  FILL(1)      3 3     DROP(1)      0 2
         4  POUR(1,2)    1 5     POUR(2,1)    2 0
         5  DROP(2)      1 0     FILL(2)      2 5
         6  POUR(1,2)    0 1     POUR(2,1)    3 4
         7  FILL(1)      3 1
         8  POUR(1,2)    0 4

    WA  long/04   Your 8 steps do reach 4 litres, but 6 are enough.

    WA  dfs.cpp   93.75/100   30 of 32 tests passed; at most 0.4 ms and 1.3 MiB
    ");
}

#[test]
fn only_a_complete_search_says_that_all_passed() {
    let describe = |search| {
        let mut result = SubmissionResult::untested("a.c", Ruling::plain(Verdict::Accepted), 0.0);
        result.search = Some(search);
        text(&fixture::results(vec![result]))
    };
    let search = |checked, complete| SearchOutcome {
        checked,
        complete,
        total: Some(671_650),
        interrupted: !complete,
        ..SearchOutcome::default()
    };
    assert!(describe(search(671_650, true)).contains("all 671,650 inputs passed"));
    assert!(describe(search(1005, false)).contains("interrupted after 1,005 of 671,650 inputs"));
}

#[test]
fn github_stays_within_its_limits() {
    let failing = |number| {
        let flood = "100% `wrong` ```\n".repeat(5) + &"x".repeat(10_000);
        submission(
            &format!("{number},a.cpp"),
            vec![test("1", fixture::quoting(&flood), false)],
        )
    };
    let results = fixture::results((0..30).map(failing).collect());
    let annotations = report::annotations(&results, &["./src/0,a.cpp".into()]);
    let errors: Vec<_> = annotations
        .lines()
        .filter(|line| line.starts_with("::error"))
        .collect();
    assert_eq!(errors.len(), 10);
    let start =
        "::error file=src/0%2Ca.cpp,title=WA%3A 0%2Ca.cpp on pots%2C 1::100%25 `wrong` ```%0A";
    assert!(errors[0].starts_with(start), "{}", &errors[0][..200]);
    assert!(errors[9].contains("21 more"));
    let summary = report::markdown(&results);
    assert!(summary.len() < 1 << 20 && summary.contains("more are left out"));
    assert!(summary.contains("````text\n"));
}

#[test]
fn gradescope_tells_a_zero_from_no_grade() {
    let read = |ruling| -> Value {
        let results = fixture::results(vec![SubmissionResult::untested("a.c", ruling, 100.0)]);
        serde_json::from_str(&gradescope(&results)).unwrap()
    };
    let rejected = read(Ruling::failed(Cause::Compile, "a.c:1: error"));
    assert_eq!(rejected["extra_data"], json!({ "graded": true }));
    assert_eq!(rejected["tests"][0]["output"], "a.c:1: error");
    assert_eq!(rejected["tests"][1]["max_score"], 100.0);
    let unjudged = read(Ruling::failed(Cause::Host, "no memory"));
    assert_eq!(unjudged["extra_data"], json!({ "graded": false }));
    assert!(unjudged["output"].as_str().unwrap().contains("not a grade"));
}

#[test]
fn junitparser_reads_the_junit_report() {
    if !installed("junitparser") {
        return;
    }
    let mut results = fixture::hostile();
    let plain = |name, verdict| test(name, Ruling::plain(verdict), true);
    let tests = vec![plain("1", Verdict::Accepted), plain("2", Verdict::Skipped)];
    let compile = Ruling::failed(Cause::Compile, HOSTILE);
    results.submissions.extend([
        submission("main.c", tests.clone()),
        submission("main.c", tests),
        SubmissionResult::untested("broken.c", compile, 100.0),
    ]);
    let folder = Scratch::new();
    let path = write(
        folder.path(),
        "junit.xml",
        rendered(|out| report::junit(&results, out)),
    );
    let script = "import sys, junitparser
cases = [case for suite in junitparser.JUnitXml.fromfile(sys.argv[1]) for case in suite]
assert len({(case.classname, case.name) for case in cases}) == len(cases)
print(*(type(case.result[0]).__name__ if case.result else 'Pass' for case in cases))";
    python_with("junitparser")
        .args(["-c", script])
        .arg(path)
        .assert()
        .stdout("Error Failure Failure Pass Skipped Pass Skipped Failure\n");
}
