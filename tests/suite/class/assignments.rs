//! Assignments of several problems.

use super::fixture::{BROKEN, Course, HALF, RIGHT, grade};

const TWO_PROBLEMS: &str = r#"
[[problem]]
name = "first"
path = "../double"
points = 40

[[problem]]
name = "second"
path = "../double"
points = 60
files = ["b.*", "two"]
"#;

#[test]
fn each_problem_gets_its_files_and_a_share_of_the_total() {
    let uses_helper = "#include <stdio.h>\n#include \"twice.h\"\n\
                       int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }";
    let course = Course::with_class(&[
        ("all/First.c", uses_helper),
        ("all/twice.h", "int twice(int);"),
        ("all/twice.c", "int twice(int n) { return 2 * n; }"),
        ("all/scrap.c", "not a program"),
        ("all/two/main.c", HALF),
        ("skipped/first.c", RIGHT),
        ("misnamed/first.c", RIGHT),
        ("misnamed/second.c", RIGHT),
        ("failing/first.c", BROKEN),
        ("failing/b.c", RIGHT),
    ]);
    course.write("hw3/assignment.toml", TWO_PROBLEMS);
    let outcome = course.run("grade hw3/assignment.toml class --out out");
    let expected = [
        "all WA 70",
        "failing CE 60",
        "misnamed UNGRADED -",
        "skipped MISSING 40",
    ];
    assert_eq!(outcome.grades(), expected);
    assert_eq!(outcome.document["problem"], "hw3");
    let parts = outcome.student("skipped")["parts"].as_array().unwrap();
    assert_eq!(
        parts.iter().map(grade).collect::<Vec<_>>(),
        ["AC 40", "MISSING -"]
    );
    assert!(
        course
            .read("out/grades.csv")
            .contains("all,all,WA,70,100,40,30,")
    );

    course.write("class/all/two/main.c", RIGHT);
    course.write(
        "out/overrides.csv",
        "student,problem,file\nmisnamed,second,../class/misnamed/second.c",
    );
    let outcome = course.run("grade hw3 class --out out");
    assert_eq!(outcome.work(), (vec!["all", "misnamed"], 8));
    assert_eq!(grade(outcome.student("misnamed")), "AC 100");
}

#[test]
fn lateness_costs_a_share_and_teams_share_one_grade() {
    let course = Course::with_class(&[
        ("HW_ada_attempt_2025-10-10-23-59-30_a.c", RIGHT),
        ("HW_bo_attempt_2025-10-12-08-00-00_a.c", HALF),
        ("HW_cy_attempt_2025-10-01-08-00-00_a.c", BROKEN),
        (
            "HW_dee_attempt_2025-10-02-08-00-00_a.c",
            &format!("{RIGHT}\n"),
        ),
    ]);
    let assignment = r#"
        due = "2025-10-10 23:59"
        late_penalty = "10% per day"
        problem = [{ name = "double", points = 10 }]
        teams = { Red = ["cy", "dee", "eve"] }
    "#;
    course.write("hw.toml", assignment);
    let outcome = course.run("grade hw.toml class --out out");
    assert_eq!(
        outcome.grades(),
        ["ada AC 10", "bo WA 4", "cy AC 10", "dee AC 10", "eve AC 10"]
    );
    assert_eq!(outcome.work().1, 12);
    assert_eq!(outcome.student("bo")["student"]["late_penalty"], 1.0);
    assert_eq!(outcome.student("eve")["student"]["flags"].to_string(), "[]");

    course.write("out/overrides.csv", "student,score,reason\nbo,5,extension");
    assert_eq!(
        grade(course.run("grade hw.toml class --out out").student("bo")),
        "WA 5"
    );
}

#[test]
fn a_team_with_different_work_and_no_times_is_not_guessed_at() {
    let course = Course::with_class(&[
        ("ada.c", RIGHT),
        ("bo.c", HALF),
        ("cy.c", HALF),
        ("dee.c", HALF),
    ]);
    let teams = "[teams]\nRed = [\"ada\", \"bo\"]\nBlue = [\"cy\", \"dee\"]";
    course.write(
        "hw.toml",
        format!("[[problem]]\nname = \"double\"\n{teams}"),
    );
    let outcome = course.run("grade hw.toml class --out out");
    assert_eq!(
        outcome.grades(),
        ["ada UNGRADED -", "bo UNGRADED -", "cy WA 50", "dee WA 50"]
    );
}

#[test]
fn a_mistake_in_the_assignment_is_named() {
    let course = Course::with_class(&[("ada.c", RIGHT)]);
    let problem = "[[problem]]\nname = \"double\"\n";
    for (text, cause) in [
        (format!("{problem}pionts = 5"), "line 3"),
        (format!("{problem}points = -5"), "from 0 up"),
        (format!("{problem}files = \"[a\""), "[a"),
        (format!("late_penalty = 10\n{problem}"), "\"10%\""),
        (format!("due = \"10/11/2025\"\n{problem}"), "2025-10-10"),
        (
            format!("{problem}{problem}"),
            "two problems are called double",
        ),
        (
            format!("{problem}[teams]\nA = [\"ada\"]\nB = [\"ada\"]"),
            "in team A and in team B",
        ),
        ("[[problem]]\nname = \"potz\"".into(), "pots"),
    ] {
        course.write("hw.toml", text);
        course.refuses("grade hw.toml class --out out", cause);
    }
}
