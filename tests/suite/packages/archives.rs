//! `verify` over an archive of solutions: resuming, changed verdicts and shards.

use super::*;

fn archive() -> Scratch {
    let scratch = Scratch::with(&[
        ("archive/a/echo.c", &program(ECHO)),
        ("archive/a/ten.c", &wrong_if("n == 10")),
        ("archive/a/wrong_answer/two.c", &wrong_if("n == 2")),
        ("archive/b.c", &program(ECHO)),
    ]);
    scratch
        .tests("problems/a", &[1, 2])
        .tests("problems/b", &[1])
}

const VERIFY: &str = "verify --solutions archive --out";

#[test]
fn a_second_run_judges_what_changed_and_lists_changed_verdicts() {
    let scratch = archive();
    let line = format!("{VERIFY} out");
    scratch.says(&line, 0, &["still held: 0.", "last run: 0."]);
    scratch.says(&line, 0, &["still held: 4.", "last run: 0."]);
    let scratch = scratch.tests("problems/a", &[3, 10]);
    let changes = [
        "still held: 1.",
        "last run: 1.",
        "a  ten.c  AC 100 -> WA 75",
    ];
    scratch.says(&line, 1, &changes);
    scratch.says(&line, 1, &["still held: 4.", "last run: 0."]);
}

#[test]
fn only_an_example_may_be_skipped_for_its_language() {
    let scratch = Scratch::with(&[
        ("p/problem.toml", ""),
        ("p/solutions/accepted/echo.c", &program(ECHO)),
    ]);
    scratch.write("p/solutions/accepted/echo.cobol", "");
    let scratch = scratch.tests("p/tests", &[1]);
    scratch.says("verify p", 0, &["1 skipped"]);
    scratch.says("verify p --solutions p/solutions", 1, &["UNGRADED"]);
    scratch.says(
        "verify p pots --solutions p/solutions",
        2,
        &["no solutions"],
    );
}

#[test]
fn shards_join_into_the_results_of_one_run() {
    let scratch = archive();
    let checks = |folder: &str| {
        let text = std::fs::read(scratch.path().join(folder).join("results.json")).unwrap();
        let document: Value = serde_json::from_slice(&text).unwrap();
        let outline = |problem: &Value| {
            let solutions = problem["solutions"].as_array().unwrap().iter();
            let solutions = solutions.map(|it| {
                format!(
                    "{} {} {}",
                    it["name"],
                    it["status"],
                    each_test(it, "verdict")
                )
            });
            (problem["checks"].to_string(), Vec::from_iter(solutions))
        };
        Vec::from_iter(document["problems"].as_array().unwrap().iter().map(outline))
    };
    scratch.output(&format!("{VERIFY} whole"), 0);
    for shard in 1..=2 {
        scratch.output(&format!("{VERIFY} part{shard} --shard {shard}/2"), 0);
        assert_ne!(checks(&format!("part{shard}")), checks("whole"));
    }
    scratch.output("merge part1 part2 --out joined", 0);
    assert_eq!(checks("joined"), checks("whole"));
    scratch.says(
        &format!("{VERIFY} joined"),
        0,
        &["still held: 4.", "last run: 0."],
    );

    scratch.write("archive/b.c", wrong_if("1"));
    scratch.output(&format!("{VERIFY} part1 --shard 1/2"), 0);
    scratch.output(&format!("{VERIFY} part2 --shard 2/2"), 1);
    scratch.says(
        "merge part1 part2 --out new",
        1,
        &["Changed from AC 100 to WA 0."],
    );

    scratch.output(&format!("{VERIFY} part2 --shard 2/2 --time-limit 3s"), 1);
    scratch.says("merge part1 part2 --out again", 2, &["2/2", "limits"]);
}

#[test]
fn a_result_from_outside_the_sandbox_is_not_passed_off_as_confined() {
    let scratch = archive();
    let secret = scratch.write("secret", "");
    let reads_it = format!("if (!fopen({secret:?}, \"r\")) n++; {ECHO}");
    scratch.write("archive/b.c", program(&reads_it));
    scratch.output(&format!("{VERIFY} out --no-sandbox"), 0);
    let parts = ["still held: 0.", "b  b.c  AC 100 -> WA 0"];
    scratch.says(&format!("{VERIFY} out"), 1, &parts);
}

#[test]
fn every_format_shows_what_a_solution_got_beside_what_it_should_get() {
    let scratch = Scratch::with(&[
        ("p/solutions/accepted/right.c", &program(ECHO)),
        ("p/solutions/wrong_answer/lucky.c", &wrong_if("n == 3")),
        ("p/solutions/wrong_answer/two.c", &wrong_if("n == 2")),
    ]);
    let scratch = scratch.tests("p", &[1, 2]);
    let reports = "--report html=h --report markdown=m --report junit=j";
    let (code, document) = scratch.json(&format!("verify p {reports}"));
    let solutions = document["problems"][0]["solutions"].as_array().unwrap();
    let row = |it: &Value| {
        format!(
            "{} {} {}: {}",
            it["status"],
            it["expected"],
            it["verdict"],
            each_test(it, "verdict")
        )
    };
    let rows = Vec::from_iter(solutions.iter().map(|it| row(it).replace('"', "")));
    assert_eq!(code, 1);
    assert_eq!(
        rows,
        [
            "passed AC AC: AC AC",
            "failed WA AC: AC AC",
            "passed WA WA: AC WA"
        ]
    );

    let tags = regex_lite::Regex::new(r"(<[^>]*>|\s)+").unwrap();
    let page = tags.replace_all(&scratch.read("h"), " ").into_owned();
    assert!(
        page.contains("lucky.c FAIL WA AC AC 100") && page.contains("two.c ok WA WA WA 50 on 2"),
        "{page}"
    );
    assert!(
        scratch
            .read("m")
            .contains("lucky.c | FAIL | WA | AC 100 It should get WA. |")
    );
    assert_eq!(scratch.read("j").matches("<failure").count(), 1);
    let annotation = "::error title=p%3A wrong_answer/lucky.c::AC 100%0AIt should get WA.";
    scratch.says("verify p --format github", 1, &[annotation]);
}

#[test]
fn a_students_view_of_a_verification_quotes_no_hidden_test() {
    let scratch = Scratch::with(&[
        ("p/solutions/accepted/wrong.c", &wrong_if("1")),
        ("p/1.in", "8731\n"),
        ("p/1.ans", "8731\n"),
    ]);
    assert!(scratch.output("verify p", 1).contains("8731"));
    let reports = ["json", "junit", "html", "markdown", "gradescope"];
    let flags = reports
        .map(|kind| format!("--report {kind}={kind}"))
        .join(" ");
    let log = scratch.output(
        &format!("verify p --student-view --format github {flags}"),
        1,
    );
    for text in reports.map(|kind| scratch.read(kind)).iter().chain([&log]) {
        assert!(text.contains("wrong.c") && !text.contains("8731"), "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_read_fails_only_its_own_problem() {
    // Even root cannot read this one from its start.
    let scratch = archive();
    std::fs::remove_file(scratch.join("problems/a/2.in")).unwrap();
    std::os::unix::fs::symlink("/proc/self/mem", scratch.join("problems/a/2.in")).unwrap();
    scratch.says(
        &format!("{VERIFY} out"),
        2,
        &["problems/a/2.in", "ok    b.c"],
    );
}
