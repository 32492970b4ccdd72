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
        let problems = document["submissions"].as_array().unwrap().iter();
        problems
            .map(|it| ["name", "verdict", "message"].map(|key| each_test(it, key)))
            .collect::<Vec<_>>()
    };
    scratch.output(&format!("{VERIFY} whole"), 0);
    for shard in 1..=2 {
        scratch.output(&format!("{VERIFY} part{shard} --shard {shard}/2"), 0);
        assert_ne!(checks(&format!("part{shard}")), checks("whole"));
    }
    scratch.output("merge part1 part2 --out joined", 0);
    assert_eq!(checks("joined"), checks("whole"));

    scratch.output(&format!("{VERIFY} part2 --shard 2/2 --time-limit 3s"), 0);
    scratch.says("merge part1 part2 --out again", 2, &["2/2", "limits"]);
}
