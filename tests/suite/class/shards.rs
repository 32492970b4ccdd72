//! `--shard` and `merge`.

use super::fixture::{BROKEN, Course, HALF, RIGHT};

fn class_of_five() -> Course {
    let files = [
        ("a.c", RIGHT),
        ("b.c", HALF),
        ("c.c", RIGHT),
        ("d.c", BROKEN),
        ("e.pdf", ""),
    ];
    let course = Course::with_class(&files);
    course.write("list.txt", "a\nb\nc\nd\ne\nf\n");
    course
}

#[test]
fn merged_shards_are_what_one_run_writes() {
    let course = class_of_five();
    let grade = |flags: &str| course.run(&format!("grade pots class --roster list.txt {flags}"));
    let seed = grade("--shard 1/3 --out part1").document["seed"].take();
    let whole = grade(&format!("--out whole --seed {seed}"));
    for shard in 1..=3 {
        let part = grade(&format!("--shard {shard}/3 --out part{shard}"));
        assert_eq!(part.document["seed"], whole.document["seed"]);
        assert_eq!(part.students().len(), [3, 2, 1][shard - 1]);
    }
    let merged = course.run("merge part3 part1 part2 --out merged");
    assert_eq!((merged.code, merged.grades()), (1, whole.grades()));
    for file in ["grades.csv", "gradebook.csv", "feedback/d.html"] {
        assert_eq!(
            course.read(&format!("merged/{file}")),
            course.read(&format!("whole/{file}"))
        );
    }
    assert_eq!(grade("--out merged").work(), (vec![], 0));
}

#[test]
fn a_missing_repeated_or_mismatched_shard_is_refused_by_name() {
    let course = class_of_five();
    let shard = |flags: &str| course.run(&format!("grade double class {flags}"));
    shard("--shard 1/2 --out one");
    shard("--shard 1/2 --out again");
    shard("--shard 2/3 --out third");
    shard("--shard 2/2 --out slow --time-limit 5s");
    shard("--shard 2/2 --out partial --only b");
    course.write("class/late.c", RIGHT);
    shard("--shard 2/2 --out later");
    for (folders, cause) in [
        ("one", "missing from the shards: 2/2"),
        ("one one", "one is repeated"),
        (
            "one again",
            "shard 1/2 is repeated: it is in one and in again",
        ),
        ("one third", "third does not match one"),
        (
            "one slow",
            "shard 2/2 in slow does not match one: it has other limits",
        ),
        ("one later", "it has other submissions"),
        ("one partial", "shard 2/2 in partial did not finish"),
        ("one class", "class is not the --out folder"),
    ] {
        course.refuses(&format!("merge {folders} --out merged"), cause);
    }
    assert!(!course.join("merged/grades.csv").exists());
}

#[test]
fn shards_that_saw_other_downloads_before_the_last_still_merge() {
    let course = class_of_five();
    let shard = |part| course.run(&format!("grade double class --shard {part}/2 --out {part}"));
    shard(1);
    course.write("class/b.c", RIGHT);
    let _ = [1, 2].map(shard);
    assert!(
        course
            .run("merge 1 2 --out merged")
            .grades()
            .contains(&"b AC 100".into())
    );
}
