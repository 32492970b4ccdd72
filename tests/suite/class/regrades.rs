//! Nothing is lost, and nothing is repeated.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use pourjudge::store::Store;

use super::fixture::{Course, HALF, Outcome, RIGHT, grade, text};
use crate::support::{cache_home, json, repository};

fn two_students() -> Course {
    let course = Course::with_class(&[("ada.c", RIGHT), ("bo.c", HALF)]);
    assert_eq!(course.grade("").work(), (vec!["ada", "bo"], 8));
    course
}

#[test]
fn exactly_what_a_change_affects_is_judged_again() {
    let course = two_students();
    let results = course.read("out/results.json");
    assert_eq!(course.grade("").work(), (vec![], 0));
    assert_eq!(course.read("out/results.json"), results);

    course.write("double/2.in", "2\n\n");
    course.write("double/2.out", "4\n");
    let outcome = course.grade("");
    assert_eq!(
        (outcome.work(), outcome.changed()),
        ((vec!["ada", "bo"], 2), vec!["bo"])
    );

    fs::rename(course.join("double/3.in"), course.join("double/9.in")).unwrap();
    fs::rename(course.join("double/3.out"), course.join("double/9.out")).unwrap();
    let outcome = course.grade("");
    assert_eq!(outcome.work().1, 0);
    assert_eq!(outcome.student("bo")["deciding_test"], "9");

    course.write("class/bo.c", RIGHT);
    let summary = course
        .command("grade double class --out out")
        .output()
        .unwrap()
        .stdout;
    let summary = String::from_utf8(summary).unwrap();
    assert!(
        summary.contains("Changed: bo: WA 75 -> AC 100\nJudged now: 1 of 2"),
        "{summary}"
    );

    let outcome = course.grade("--time-limit 3s");
    assert_eq!((outcome.work().1, outcome.changed()), (8, vec![]));
    let provenance = &outcome.student("ada")["provenance"];
    assert_eq!(provenance["limits"]["time_ms"], 3000);
    assert!(
        !text(&provenance["compiler"]).is_empty() && !text(&provenance["source_hash"]).is_empty()
    );
    assert_eq!(
        course.grade("--time-limit 3s --only bo").work(),
        (vec!["bo"], 4)
    );
    course.refuses("grade double class --out out --only nobody", "nobody");
}

#[test]
fn a_changed_checker_affects_everyone_and_a_compiler_only_its_language() {
    let rounded = "#include <stdio.h>\nint main(void) { puts(\"2.001\"); return 0; }";
    let course = Course::with_class(&[("ada.c", rounded)]);
    fs::copy("/bin/true", course.join("class/bo")).unwrap();
    course.write("near/tests/main/1.in", "");
    course.write("near/tests/main/1.ans", "2\n");
    let grade = |tolerance: f64, flags: &str| {
        let checker = format!("[checker]\nkind = \"numbers\"\ntolerance = {tolerance}");
        let group = "[[group]]\nname = \"main\"\npoints = 100";
        course.write("near/problem.toml", format!("{checker}\n{group}"));
        course.write(
            "config/pourjudge/languages.toml",
            format!("[c]\nflags = [{flags}]"),
        );
        let mut command = course.command("grade near class --out out");
        let (code, document) = json(command.env("XDG_CONFIG_HOME", course.join("config")));
        Outcome { code, document }
    };
    assert_eq!(grade(0.0001, "").grades(), ["ada WA 0", "bo WA 0"]);
    let looser = grade(0.1, "");
    assert_eq!(
        (looser.work().0, looser.changed()),
        (vec!["ada", "bo"], vec!["ada"])
    );
    assert_eq!(grade(0.1, "\"-O1\"").work().0, ["ada"]);
}

#[test]
fn a_report_that_was_deleted_or_set_back_is_written_again() {
    let course = two_students();
    let old = course.read("out/grades.csv");
    course.write("class/bo.c", RIGHT);
    course.grade("");
    let (grades, page) = (
        course.read("out/grades.csv"),
        course.read("out/feedback/ada.html"),
    );
    course.write("out/grades.csv", old);
    fs::remove_file(course.join("out/feedback/ada.html")).unwrap();
    assert_eq!(course.grade("").work().1, 0);
    assert_eq!(course.read("out/grades.csv"), grades);
    assert_eq!(course.read("out/feedback/ada.html"), page);
}

#[test]
fn a_student_who_is_absent_from_a_later_download_is_kept_and_regraded() {
    let course = two_students();
    fs::remove_dir_all(course.join("class")).unwrap();
    course.write("class/cy.c", RIGHT);
    let outcome = course.grade("");
    assert_eq!(outcome.grades(), ["ada AC 100", "bo WA 50", "cy AC 100"]);
    assert_eq!(
        (outcome.work(), outcome.changed()),
        ((vec!["cy"], 4), vec!["cy"])
    );
    course.write("double/2.out", "25\n");
    assert!(
        course
            .grade("--only cy")
            .notices()
            .contains("without --only: ada, bo")
    );
    assert_eq!(
        course.grade("").grades(),
        ["ada WA 75", "bo WA 75", "cy WA 75"]
    );
}

#[test]
fn a_judge_error_has_no_score_and_is_tried_again() {
    let course = Course::with_class(&[("ada.c", RIGHT)]);
    let mut without_compilers = course.command("grade double class --out out");
    without_compilers
        .env("PATH", course.join("double"))
        .assert()
        .code(2);
    assert!(course.read("out/grades.csv").contains("ada,ada,JE,,100"));
    assert_eq!(course.grade("").grades(), ["ada AC 100"]);
}

#[test]
fn files_that_are_not_ours_are_never_overwritten() {
    let course = two_students();
    let edited = course.read("out/grades.csv") + "my note\n";
    course.write("out/grades.csv", &edited);
    course.write("out/feedback/cy.html", "mine");
    course.write("class/cy.c", RIGHT);
    course.refuses("grade double class --out out", "grades.csv was edited");
    course.refuses("grade double class --out out", "cy.html");
    assert_eq!(course.read("out/grades.csv"), edited);
    assert_eq!(course.read("out/feedback/cy.html"), "mine");

    fs::remove_file(course.join("out/grades.csv")).unwrap();
    fs::remove_file(course.join("out/feedback/cy.html")).unwrap();
    let outcome = course.grade("");
    assert_eq!(
        (outcome.code, outcome.work().1, outcome.changed()),
        (0, 0, vec!["cy"])
    );
}

#[test]
fn an_output_folder_serves_one_job_and_one_run_at_a_time() {
    let course = two_students();
    course.refuses("grade pots class --out out", "`grade double`");
    course.refuses("grade double class --out out --shard 1/2", "shard 1/2");
    course.write("week2/double/1.in", "a\n");
    course.write("week2/double/1.out", "b\n");
    course.refuses("grade week2/double class --out out", "another problem");

    let held = Store::open_existing(&course.join("out")).unwrap();
    course.refuses("grade double class --out out", "another run");
    drop(held);
    fs::rename(course.join("double"), course.join("week2/moved")).unwrap();
    fs::remove_dir_all(course.join("week2/double")).unwrap();
    fs::rename(course.join("week2/moved"), course.join("week2/double")).unwrap();
    assert_eq!(course.run("grade week2/double class --out out").work().1, 0);
}

#[test]
fn a_run_that_is_killed_resumes_to_the_same_grades() {
    let course = Course::new();
    for student in 0..60 {
        course.write(&format!("class/s{student}.c"), [RIGHT, HALF][student % 2]);
    }
    let started = std::time::Instant::now();
    course.run("grade double class --out whole");
    let slice = started.elapsed().min(Duration::from_secs(1)) / 3;
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20 {
        let mut child = Command::new(env!("CARGO_BIN_EXE_pourjudge"))
            .args(["grade", "double", "class", "--out", "out"])
            .env("XDG_CACHE_HOME", cache_home())
            .current_dir(course.join(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(slice.mul_f64(random.f64()));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(course.grade("").code, 0);
    assert_eq!(
        course.read("out/grades.csv"),
        course.read("whole/grades.csv")
    );
}

#[test]
fn a_store_that_cannot_grow_is_an_error_and_no_grade() {
    let course = Course::with_class(&[("ada.c", &format!("{RIGHT}{}", "\n".repeat(400_000)))]);
    let limited = course.write("limited", "trap '' XFSZ; ulimit -f 200; exec \"$@\"");
    let output = Command::new("sh")
        .arg(limited)
        .args([
            env!("CARGO_BIN_EXE_pourjudge"),
            "grade",
            "double",
            "class",
            "--out",
            "out",
        ])
        .env("XDG_CACHE_HOME", cache_home())
        .current_dir(course.join(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("pourjudge.sqlite"));
    assert!(!course.join("out/grades.csv").exists());
    assert_eq!(course.grade("").grades(), ["ada AC 100"]);
}

#[test]
fn a_bundled_problem_gets_random_tests_from_a_seed_that_is_kept() {
    let wrong = fs::read_to_string(repository("reference/pots/wrong_answer/one_way.c")).unwrap();
    let course = Course::with_class(&[("ada.c", &wrong)]);
    let first = course.run("grade pots class --out out");
    let (seed, ada) = (&first.document["seed"], first.student("ada"));
    assert!(ada["tests"].to_string().contains("random") && grade(ada).starts_with("WA"));
    let page = course.read("out/feedback/ada.html");
    assert!(page.contains(text(&ada["counterexample"]["input"]).trim()));
    assert!(!page.contains(&seed.as_u64().unwrap().to_string()));

    course.write("class/bo.c", RIGHT);
    let second = course.run("grade pots class --out out");
    assert_eq!(
        (&second.document["seed"], second.work().0),
        (seed, vec!["bo"])
    );
    assert_ne!(
        &course.run("grade pots class --out fresh").document["seed"],
        seed
    );
}

#[test]
fn a_test_that_is_edited_and_restored_during_a_run_leaves_no_wrong_grade() {
    // With no sandbox, the program itself can be the editor: it spoils a later test's answer.
    let course = Course::new();
    let (answer, done) = (course.join("double/3.out"), course.join("done"));
    let editor = format!(
        r#"#include <stdio.h>
        static void put(const char *path, const char *text) {{ FILE *to = fopen(path, "w"); fputs(text, to); fclose(to); }}
        int main(void) {{
            int n; scanf("%d", &n); printf("%d\n", 2 * n);
            if (n == 0 && !fopen({done:?}, "r")) put({answer:?}, "99\n");
        }}"#
    );
    course.write("class/ada.c", editor);
    course.refuses(
        "grade double class --out out --no-sandbox -j1",
        "was changed during the run",
    );
    course.write("done", "");
    course.write("double/3.out", "14\n");
    assert_eq!(course.grade("--no-sandbox").grades(), ["ada AC 100"]);
}

#[test]
fn every_attempt_is_kept_for_a_later_deadline() {
    let course = Course::with_class(&[
        ("HW_ada_attempt_2025-10-09-08-00-00_main.c", HALF),
        ("HW_ada_attempt_2025-10-11-08-00-00_main.c", RIGHT),
        ("HW_bo_attempt_2025-10-09-08-00-00_main.c", RIGHT),
    ]);
    assert_eq!(course.grade("").grades(), ["ada AC 100", "bo AC 100"]);
    fs::remove_file(course.join("class/HW_ada_attempt_2025-10-09-08-00-00_main.c")).unwrap();
    let outcome = course.grade("--due 2025-10-10");
    assert_eq!(outcome.grades(), ["ada WA 50", "bo AC 100"]);
    let flags = outcome.student("ada")["student"]["flags"].to_string();
    assert!(
        flags.contains("earlier download") && flags.contains("after the deadline"),
        "{flags}"
    );
}

#[test]
fn run_and_grade_agree_on_a_folder_with_two_copies_of_a_program() {
    let course = Course::with_class(&[
        ("ada/main.c", RIGHT),
        ("ada/copy/main.c", RIGHT),
        ("bo/main.c", RIGHT),
        ("bo/copy/main.c", HALF),
    ]);
    assert_eq!(course.grade("").grades(), ["ada AC 100", "bo UNGRADED -"]);
    let outcome = course.run("run double class/ada class/bo");
    assert_eq!(
        Vec::from_iter(outcome.students().iter().map(grade)),
        ["AC 100", "UNGRADED -"]
    );
}

#[test]
fn a_hidden_run_never_stands_in_for_a_visible_test_with_the_same_content() {
    let clock = "#include <stdio.h>\n#include <time.h>\nint main(void) { struct timespec t; timespec_get(&t, TIME_UTC); printf(\"%ld\\n\", t.tv_nsec); }";
    let course = Course::with_class(&[("ada/main.c", clock), ("bo/main.c", clock)]);
    course.write("double/sample/1.in", course.read("double/3.in"));
    course.write("double/sample/1.out", course.read("double/3.out"));
    let sample = |flags: &str| course.grade(flags).student("bo")["tests"][0]["message"].clone();
    let first = sample("");
    sample("--only ada");
    course.write("double/0.out", "1\n");
    assert_eq!(sample(""), first);
}
