//! Rosters, gradebooks and overrides.

use super::fixture::{Course, HALF, RIGHT, text};

fn canvas(marks: [&str; 5]) -> String {
    let names = [
        "Example, Ada",
        "Sample, Bo",
        "Sample, Cy",
        "Sample, Dee",
        "Sample, Eve",
    ];
    let rows = (11..).zip(names).zip(marks);
    let rows = rows.map(|((id, name), mark)| format!("\"{name}\",{id},u{id},A,4,{mark},81.5\r\n"));
    format!(
        "Student,ID,SIS Login ID,Section,Quiz (1),Doubling (2),Current Score\r\n    Points Possible,,,,5,20.00,(read only)\r\n{}",
        rows.collect::<String>()
    )
}

#[test]
fn a_canvas_gradebook_gets_one_column_and_loses_no_mark() {
    let course = Course::with_class(&[
        ("exampleada_11_1_a.c", HALF),
        ("samplebo_12_2_a.c", RIGHT),
        ("samplecy_13_3_a.pdf", ""),
        ("sampleeve_99_4_a.c", RIGHT),
    ]);
    course.write("book.csv", canvas(["", "EX", "7", "3", ""]));
    course.refuses(
        "grade double class --out out --roster book.csv",
        "Quiz (1), Doubling (2)",
    );
    course.refuses(
        "grade double class --out out --roster book.csv --column Dubling",
        "Dubling",
    );
    let outcome = course.grade("--roster book.csv --column doubling");
    assert_eq!(
        outcome.grades(),
        [
            "11 WA 50",
            "12 AC 100",
            "13 UNGRADED -",
            "14 MISSING -",
            "15 MISSING -",
            "99 AC 100"
        ]
    );
    assert_eq!(outcome.student("11")["name"], "Example, Ada");
    assert!(
        outcome
            .notices()
            .contains("sampleeve (99) is not on the roster")
    );
    assert!(outcome.notices().contains("has EX for Sample, Bo"));
    assert_eq!(
        course.read("out/gradebook.csv"),
        canvas(["10", "EX", "7", "3", ""])
    );

    course.write("book.csv", canvas(["10.00", "18", "7", "3", ""]));
    course.write("class/exampleada_11_5_a-1.c", RIGHT);
    course.grade("--roster book.csv --column doubling");
    assert_eq!(
        course.read("out/gradebook.csv"),
        canvas(["20", "18", "7", "3", ""])
    );
}

#[test]
fn a_moodle_worksheet_is_filled_by_participant_and_by_group() {
    let sheet = |[a, b, c]: [&str; 3]| {
        format!(
            "\u{feff}Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments\r\n\
             Participant 1,Ada Example,Red,{a},10.00,-,\r\n\
             Participant 2,Bo Sample,Red,{b},10.00,-,kept\r\n\
             Participant 3,Cy Sample,Blue,{c},10.00,-,\r\n"
        )
    };
    // A group's number has nothing to do with the participants' numbers.
    let course = Course::with_class(&[
        ("Red_3_assignsubmission_file/a.c", HALF),
        ("Blue_1_assignsubmission_file/a.c", RIGHT),
    ]);
    course.write("sheet.csv", sheet(["", "", ""]));
    let outcome = course.grade("--roster sheet.csv");
    assert_eq!(outcome.grades(), ["1 WA 50", "2 WA 50", "3 AC 100"]);
    assert_eq!(course.read("out/gradebook.csv"), sheet(["5", "5", "10"]));
}

#[test]
fn a_plain_list_finds_clones_by_login() {
    let course = Course::with_class(&[("hw-1-ada/a.c", RIGHT), ("hw-1-bo-s/a.c", HALF)]);
    course.write("list.txt", "ada\nbo-s\ncy\n");
    let outcome = course.grade("--roster list.txt");
    assert_eq!(
        outcome.grades(),
        ["cy MISSING -", "hw-1-ada AC 100", "hw-1-bo-s WA 50"]
    );
    assert_eq!(outcome.code, 0);
    assert_eq!(
        course.read("out/gradebook.csv"),
        "ada,100\r\nbo-s,50\r\ncy,\r\n"
    );
}

#[test]
fn overrides_are_applied_last_and_remembered() {
    let course = Course::with_class(&[("ada.c", HALF), ("bo.pdf", ""), ("cy.c", HALF)]);
    course.write("mine/fixed.c", RIGHT);
    course.write(
        "mine/changes.csv",
        "Student;Problem;Score;File;Reason\nada;;62,5;;unclear statement\nbo;double;30;;by hand\ncy;;;fixed.c;wrong upload\n",
    );
    let outcome = course.grade("--overrides mine/changes.csv");
    let expected = ["ada WA 62.5", "bo UNGRADED 30", "cy AC 100"];
    assert_eq!(
        (outcome.code, outcome.grades()),
        (0, expected.map(String::from).to_vec())
    );
    assert_eq!(
        outcome.student("ada")["student"]["overrides"][0]["judged_score"],
        50.0
    );
    assert_eq!(
        text(&outcome.student("cy")["student"]["files"][0]),
        "fixed.c"
    );
    for report in ["grades.csv", "index.html", "feedback/ada.html"] {
        assert!(
            course
                .read(&format!("out/{report}"))
                .contains("unclear statement"),
            "{report}"
        );
    }
    assert_eq!(course.grade("").grades(), expected);

    for (rows, cause) in [
        ("adda,,5,,", "line 2: no student has the id or name adda"),
        ("ada,triple,5,,", "triple is not one of the problems"),
        ("ada,,500,,", "from 0 to 100"),
        ("ada,,five,,", "five is not a score"),
        ("ada,,,,", "either a score, or any of"),
        ("ada,,,gone.c,", "gone.c"),
        ("ada,,5,,\nada,double,6,,", "line 3: an earlier line"),
    ] {
        course.write(
            "new/overrides.csv",
            format!("student,problem,score,file,reason\n{rows}\n"),
        );
        course.refuses("grade double class --out new", cause);
    }
}
