//! Output folders that version 0.1.0 wrote, in store format 1, still open.
//!
//! `format-1.zip` holds them beside the inputs that they were made from:
//!
//! | folder | command |
//! |---|---|
//! | `graded`, `grade-K` | `grade double class --roster roster.csv`; the first has an `overrides.csv` |
//! | `seeded`, `tried` | `grade pots class`, and `grade pots trial` on an example solution |
//! | `verified`, `verify-K` | `verify double` |
//! | `exhausted`, `exhaust-K` | `exhaust pots wrong.c --up-to 6 --keep-going` |

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::support::repository;

fn old_folders() -> Scratch {
    let scratch = Scratch::new();
    let zip = File::open(repository("tests/suite/store/format-1.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(zip).unwrap();
    zip.extract(scratch.path()).unwrap();
    scratch
}

fn results_in(scratch: &Scratch, folder: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("{folder}/results.json"))).unwrap()
}

#[test]
fn a_class_keeps_its_students_programs_overrides_and_marks() {
    let scratch = old_folders();
    // The gradebook was uploaded, and the new download has only a better program of Bo's.
    fs::copy(
        scratch.join("graded/gradebook.csv"),
        scratch.join("uploaded.csv"),
    )
    .unwrap();
    scratch.write(
        "later/bo_2_14_b.c",
        scratch.read("class/ada_1_11_a.c") + "\n",
    );
    let (code, document) = scratch.json("grade double later --roster uploaded.csv --out graded");
    let run = &document["class"]["run"];
    assert_eq!((code, &document["error"]), (0, &Value::Null));
    assert_eq!(
        (&run["judged"], &run["tests_run"]),
        (&json!(["1", "2"]), &json!(4))
    );
    let change = json!({"name": "Bo", "id": "2", "before": {"verdict": "WA", "score": 50.0}, "after": {"verdict": "AC", "score": 100.0}});
    assert_eq!(run["changes"], json!([change]));
    assert_eq!(
        document["class"]["notices"],
        json!(["Kept from an earlier download: ada, cy."])
    );
    let marks = scratch.read("graded/gradebook.csv").replace('\r', "");
    assert_eq!(marks, "id,name,score\n1,Ada,100\n2,Bo,100\n3,Cy,5\n4,Di,\n");
}

#[test]
fn a_class_keeps_its_seed_unless_that_came_from_a_trial() {
    let scratch = old_folders();
    for (class, folder, is_kept) in [
        ("class", "seeded", true),
        ("trial", "tried", true),
        ("class", "tried", false),
    ] {
        let before = results_in(&scratch, folder)["seed"].take();
        let (_, after) = scratch.json(&format!("grade pots {class} --out {folder}"));
        assert!(before.is_u64() && after["seed"].is_u64());
        assert_eq!(after["seed"] == before, is_kept, "{class} into {folder}");
    }
}

#[test]
fn a_folder_opens_whole_without_its_problem_or_download() {
    let scratch = old_folders();
    for (folder, code) in [("graded", 0), ("seeded", 1)] {
        scratch.output(&format!("merge {folder} --out copy-{folder}"), code);
        assert_eq!(
            results_in(&scratch, &format!("copy-{folder}")),
            results_in(&scratch, folder)
        );
    }
}

#[test]
fn old_results_are_judged_again_and_compared() {
    let scratch = old_folders();
    scratch.write(
        "double/solutions/accepted/triple.c",
        scratch.read("class/ada_1_11_a.c"),
    );
    let parts = [
        "still held: 0.",
        "last run: 1.",
        "accepted/triple.c  WA 50 -> AC 100",
    ];
    scratch.says("verify double --out verified", 0, &parts);
    let before = results_in(&scratch, "exhausted");
    let (_, after) = scratch.json("exhaust pots wrong.c --up-to 6 --keep-going --out exhausted");
    assert_eq!(
        after["submissions"][0]["failures"],
        before["submissions"][0]["failures"]
    );
}

#[test]
fn shards_merge_with_each_other_and_not_with_new_ones() {
    let scratch = old_folders();
    let merge = |job: &str| format!("merge {job}-2 {job}-1 --out {job}");
    scratch.says(
        &merge("grade"),
        1,
        &["4 students: 1 AC, 1 WA, 1 UNGRADED, 1 MISSING"],
    );
    assert!(scratch.read("grade/gradebook.csv").contains("2,Bo,50"));
    let parts = [
        "FAIL  accepted/triple.c      WA 50 on 5",
        "4 passed, 1 failed",
    ];
    scratch.says(&merge("verify"), 1, &parts);
    scratch.output(&merge("exhaust"), 1);
    let mut whole = results_in(&scratch, "exhausted");
    whole["submissions"][0]["up_to"] = 6.into();
    assert_eq!(results_in(&scratch, "exhaust"), whole);

    scratch.output("verify double --shard 2/2 --out verify-2", 0);
    scratch.refuses(&merge("verify"), "another version of pourjudge");
}

#[test]
fn a_command_that_is_refused_leaves_the_old_format() {
    let scratch = old_folders();
    let database = || fs::read(scratch.join("graded/store/pourjudge.sqlite")).unwrap();
    let before = database();
    scratch.refuses("verify double --out graded", "choose another --out");
    assert!(database() == before);
}
