//! Late penalties, extensions and the other overrides.

use super::fixture::*;

#[test]
fn the_attempt_that_scores_best_after_the_penalty_counts() {
    let course = Course::with_class(&[
        ("HW_ada_attempt_2025-10-10-20-00-00_a.c", BROKEN),
        ("HW_ada_attempt_2025-10-11-00-05-00_a.c", RIGHT),
        ("HW_bo_attempt_2025-10-10-20-00-00_a.c", HALF),
        ("HW_bo_attempt_2025-10-17-00-05-00_a.c", RIGHT),
        ("HW_cy_attempt_2025-10-10-20-00-00_a.c", RIGHT),
        ("HW_cy_attempt_2025-10-11-00-05-00_a.pdf", "a report"),
        ("HW_di_attempt_2025-10-10-20-00-00_a.c", HALF),
        ("HW_di_attempt_2025-10-11-00-05-00_a.pdf", "a report"),
    ]);
    // Only a person can tell whether the last one's late work is worth more.
    assert_eq!(
        course.grade_with_penalty("").grades(),
        ["ada AC 90", "bo WA 50", "cy AC 100", "di UNGRADED -"]
    );
    let page = course.read("out/feedback/ada.html");
    for words in [
        "6 minutes after the deadline of 2025-10-10 23:59",
        "At 10% per day, that costs 10 points",
        "Attempt 2 of 2 counts",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert_eq!(course.read("out/sources/bo/a.c"), HALF);

    course.write(
        "out/overrides.csv",
        "student,due,reason\nbo,10/16/2025 23:59,Illness\nada,2025-10-11,",
    );
    assert_eq!(
        course.grade_with_penalty("").grades()[..2],
        ["ada AC 100", "bo AC 90"]
    );
    assert!(
        course
            .read("out/feedback/bo.html")
            .contains("moved to 2025-10-16 23:59. Illness")
    );
    assert_eq!(course.read("out/sources/bo/a.c"), RIGHT);
}

#[test]
fn a_late_upload_to_canvas_never_costs_what_was_on_time() {
    let course = Course::with_class(&[("ada_1_10_a.c", RIGHT)]);
    course.grade_with_penalty("");
    std::fs::remove_dir_all(course.join("class")).unwrap();
    course.write("class/ada_LATE_1_11_a-1.c", format!("{RIGHT}// tidied"));
    course.write("class/bo_LATE_2_12_a.c", RIGHT);
    assert_eq!(
        course.grade_with_penalty("").grades(),
        ["1 AC 100", "2 AC 90"]
    );
    course.write("out/overrides.csv", "student,due\n2,2025-10-12");
    assert_eq!(
        course.grade_with_penalty("").grades(),
        ["1 AC 100", "2 AC 100"]
    );
}

#[test]
fn a_worksheets_times_and_extensions_count() {
    let course = Course::new();
    let mut sheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n".to_owned();
    for (id, status, time) in [
        (1, "", "Friday, 10 October 2025, 11:59 PM"),
        (2, " - 9 days late", "Sunday, 19 October 2025, 11:59 PM"),
        (
            3,
            " - Extension granted until: Tuesday, 14 October 2025, 11:59 PM",
            "Monday, 13 October 2025, 3:00 AM",
        ),
    ] {
        course.write(
            &format!("class/No {id}_{id}_assignsubmission_file/a.c"),
            RIGHT,
        );
        sheet += &format!("Participant {id},No {id},\"Submitted{status}\",,10.00,\"{time}\",-\n");
    }
    course.write("sheet.csv", &sheet);
    assert_eq!(
        course.grade_with_penalty("--roster sheet.csv").grades(),
        ["1 AC 100", "2 AC 10", "3 AC 100"]
    );

    course.write("class/No 1_1_assignsubmission_file/a.c", HALF);
    for _ in 0..2 {
        let flags = course.grade_with_penalty("").student("1")["student"]["flags"].to_string();
        assert!(flags.contains("Download the worksheet again"), "{flags}");
    }
    course.write(
        "sheet.csv",
        sheet.replace("Friday, 10 October 2025", "09/10/2025"),
    );
    course.refuses(
        "grade hw.toml class --out out --roster sheet.csv",
        "line 2: the time 09/10/2025",
    );
}

#[test]
fn an_override_means_what_it_says() {
    let course = Course::with_class(&[
        ("ada.c", HALF),
        ("bo.c", RIGHT),
        ("cy.pdf", ""),
        ("di.c", RIGHT),
    ]);
    for (rows, cause) in [
        ("score\nada,+10", "use the column `adjust`"),
        ("score,adjust\nada,10,5", "either a score"),
        ("score,adjust\nada,10,\nada,,5", "line 3: an earlier line"),
        ("adjust\nada,500", "within the 100 points"),
        ("due\nada,10/11/2025", "is unclear"),
    ] {
        course.write("list.csv", format!("student,{rows}"));
        course.refuses("grade double class --out out --overrides list.csv", cause);
    }
    course.write(
        "list.csv",
        "student,score,adjust\nada,,+10\nada,,-2.5\nbo,75,\ncy,60,\ndi,,10",
    );
    let outcome = course.grade("--overrides list.csv");
    assert_eq!(
        outcome.grades(),
        ["ada WA 57.5", "bo AC 75", "cy UNGRADED 60", "di AC 100"]
    );
    assert!(
        outcome.notices().contains("bo earns 100, more than the 75"),
        "{}",
        outcome.notices()
    );
    let page = course.read("out/feedback/cy.html");
    assert!(page.contains("Graded by the teacher") && !page.contains("Not graded yet"));
}

#[test]
fn a_problem_that_was_not_handed_in_is_no_wrong_answer() {
    let course = Course::with_class(&[("ada/one.c", RIGHT)]);
    course.write(
        "hw.toml",
        "[[problem]]\nname = 'one'\npath = 'double'\n[[problem]]\nname = 'two'\npath = 'double'",
    );
    course.write("out/overrides.csv", "student,problem,adjust\nada,one,-5");
    let outcome = course.run("grade hw.toml class --out out");
    assert_eq!(
        (outcome.code, outcome.grades()),
        (0, vec!["ada MISSING 95".into()])
    );
    let page = course.read("out/feedback/ada.html");
    assert!(page.contains("Partly handed in") && !page.contains("Wrong answer"));
}

#[test]
fn canvas_marks_decide_among_the_attempts_of_several_downloads() {
    let resubmitted = |grade: &dyn Fn(&Course) -> super::fixture::Outcome| {
        let course = Course::with_class(&[("cy_13_903_a.c", RIGHT)]);
        grade(&course);
        std::fs::remove_dir_all(course.join("class")).unwrap();
        course.write("class/cy_LATE_13_999_a.c", HALF);
        let outcome = grade(&course);
        assert_eq!(outcome.grades(), ["13 AC 100"]);
        outcome.student("13")["student"]["flags"].to_string()
    };
    assert!(resubmitted(&|it| it.grade("--due 2025-10-10")).contains("after the deadline"));
    assert!(!resubmitted(&|it| it.grade_with_penalty("")).contains("was charged"));
}

#[test]
fn an_adjustment_that_makes_up_for_lateness_keeps_a_problem_within_its_points() {
    let course = Course::with_class(&[("cy_LATE_13_903_a.c", RIGHT)]);
    course.write("changes.csv", "student,adjust,reason\n13,10,Illness\n");
    let outcome = course.grade_with_penalty("--overrides changes.csv");
    assert_eq!(outcome.grades(), ["13 AC 100"]);
    assert_eq!(outcome.student("13")["parts"][0]["score"], 100.0);
}

#[test]
fn a_teams_file_has_nothing_of_one_members_own_terms() {
    let course = Course::with_class(&[("red_LATE_11_901_a.c", RIGHT)]);
    let rules = "late_penalty = '10%'\n[[problem]]\nname = 'double'\n[teams]\nRed = ['ada', 'bo']";
    course.write("hw.toml", rules);
    course.write("resit.c", HALF);
    for (column, value) in [("file", "resit.c"), ("due", "2025-10-14")] {
        course.write(
            "changes.csv",
            format!("student,{column},reason\nada,{value},Illness\n"),
        );
        course.run("grade hw.toml class --out out --overrides changes.csv");
        let mut zip =
            zip::ZipArchive::new(std::fs::File::open(course.join("out/feedback.zip")).unwrap())
                .unwrap();
        let page = std::io::read_to_string(zip.by_index(0).unwrap()).unwrap();
        assert!(
            page.contains("<b>90</b>") && !page.contains("resit"),
            "{column}"
        );
    }
}
