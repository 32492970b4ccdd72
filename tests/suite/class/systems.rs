//! Downloads and gradebooks as translated sites write them: each mark goes to its student, in scale.

use super::fixture::*;

const GERMAN: &str = "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Geändert (Abgabe),Geändert (Bewertung)\n";
const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,HW (77)";

#[test]
fn a_moodle_groups_id_is_no_participants() {
    let course = Course::with_class(&[
        ("Team Rot_12_assignsubmission_file/a.c", RIGHT),
        ("Team Blau_13_assignsubmission_file/a.c", HALF),
    ]);
    let row = |(id, name, team): (u32, &str, &str)| {
        format!(
            "Teilnehmer/in{id},{name},{id}@example.org,Abgegeben,Team {team},,\"10,00\",Ja,\"Montag, 13. Oktober 2025, 12:00\",-\n"
        )
    };
    let rows = [
        (11, "Ada A", "Rot"),
        (12, "Bo B", "Blau"),
        (13, "Cy C", "Rot"),
    ];
    course.write("sheet.csv", GERMAN.to_owned() + &rows.map(row).concat());
    assert_eq!(
        course.grade("--roster sheet.csv").grades(),
        ["11 AC 100", "12 WA 50", "13 AC 100"]
    );
    assert_eq!(course.marks(5), ["10", "5", "10"]);
    // Three days were begun after the deadline.
    std::fs::remove_dir_all(course.join("out")).unwrap();
    course.grade_with_penalty("--roster sheet.csv");
    assert_eq!(course.marks(5), ["7", "3,5", "7"]);
}

#[test]
fn an_id_under_another_name_gets_no_mark_until_the_teams_are_given() {
    let course = Course::with_class(&[
        ("projectgroup1_101_900_a.c", RIGHT),
        ("samplebob_103_901_a.c", HALF),
    ]);
    let rows = "\nPoints Possible,,,,,10\n\"Example, Ada\",101,,,S,\n\"Other, Cy\",102,,,S,\n\"Sample, Robert\",103,,,S,\n";
    course.write("sheet.csv", format!("{CANVAS}{rows}"));
    let outcome = course.grade("--roster sheet.csv");
    assert_eq!(
        outcome.grades(),
        ["101 UNGRADED -", "102 MISSING -", "103 WA 50"]
    );
    assert_eq!(
        (outcome.code, course.marks(5)),
        (1, ["10", "", "", "5"].map(String::from).into())
    );
    for words in ["[teams]", "samplebob\\\". Check"] {
        assert!(outcome.notices().contains(words), "{}", outcome.notices());
    }
    course.write(
        "hw.toml",
        "[[problem]]\nname = 'double'\n[teams]\n'Project Group 1' = [101, 102]",
    );
    assert_eq!(
        course
            .run("grade hw.toml class --out teams --roster sheet.csv")
            .grades()[..2],
        ["101 AC 100", "102 AC 100"]
    );
}

#[test]
fn blackboards_and_brightspaces_columns_take_scaled_marks() {
    let blackboard = [
        ("HW_ada_Versuch_2025-10-10-09-05-00_a.c", RIGHT),
        ("HW_bo_deneme_2025-10-10-09-06-00_a.c", HALF),
    ];
    let brightspace = [
        ("7-90 - Ada A - Oct 10, 2025 926 PM/a.c", RIGHT),
        ("8-90 - Bo B - 10 Oktober 2025 2126/a.c", HALF),
    ];
    for (files, sheet, column, marks) in [
        (
            blackboard,
            "Last Name,First Name,Username,Student ID,Total [Total Pts: up to 90 Score] |1,HW [Total Pts: 10 Score] |12\nA,Ada,ada,,,\nB,Bo,bo,,,Needs Grading\n",
            5,
            ["10", "5"],
        ),
        (
            blackboard,
            "Nachname;Vorname;Benutzername;Kennung;HW [Punkte: 2,5 Ergebnis] |12\nA;Ada;ada;1;Befreit\nB;Bo;bo;2;\n",
            4,
            ["Befreit", "1,25"],
        ),
        (
            brightspace,
            "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n#1001,A,Ada,,#\n#1002,B,Bo,,#\n",
            3,
            ["10", "5"],
        ),
    ] {
        let course = Course::with_class(&files);
        course.write("sheet.csv", sheet);
        assert_eq!(course.grade("--roster sheet.csv").students().len(), 2);
        assert_eq!(course.marks(column), marks, "{sheet}");
        // No column is added.
        assert!(!course.read("out/gradebook.csv").contains("double"));
    }
}

#[test]
fn a_date_is_read_in_any_order_or_stops_the_run() {
    let course = Course::with_class(&[
        ("7-90 - Ada A - 13 September 2025 310 PM/a.c", HALF),
        ("7-90 - Ada A - 14 September 2025 1110 AM/a.c", RIGHT),
        ("8-90 - Bo B - 13 septembre 2025 1610/a.c", RIGHT),
    ]);
    let outcome = course.grade("--due 2025-09-13");
    assert_eq!(outcome.grades(), ["7 WA 50", "8 AC 100"]);
    assert_eq!(
        outcome.student("8")["student"]["submitted_at"],
        "2025-09-13 16:10"
    );
    course.write("class/9-90 - Cy C - 09_10_2025 1610/a.c", RIGHT);
    course.refuses(
        "grade double class --out out",
        "9-90 - Cy C - 09_10_2025 1610 looks like",
    );
}

#[test]
fn a_worksheet_is_read_when_blind_and_with_any_decimals() {
    let course = Course::with_class(&[
        ("Teilnehmer_11_assignsubmission_file/a.c", RIGHT),
        ("Teilnehmer_12_assignsubmission_file/a.c", HALF),
    ]);
    let sheet = |marks: [&str; 2]| {
        let row = |(id, mark)| format!("Teilnehmer {id},Abgegeben {id},{mark},5,Ja,-,-\n");
        "ID,Zustand,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet\n".to_owned()
            + &String::from_iter([11, 12].into_iter().zip(marks).map(row))
    };
    course.write("sheet.csv", sheet(["", ""]));
    assert_eq!(
        course.grade("--roster sheet.csv").student("12")["name"],
        "Teilnehmer 12"
    );
    assert_eq!(course.marks(2), ["5", "2.5"]);

    // Our own mark comes back rounded, and the teacher's is still theirs.
    course.write("sheet.csv", sheet(["4", "3"]));
    course.write("out/overrides.csv", "student,score\n12,80");
    let notices = course.grade("--roster sheet.csv").notices();
    assert_eq!(course.marks(2), ["4", "4"]);
    assert_eq!(notices.matches("Conflict").count(), 1, "{notices}");
}

#[test]
fn canvas_totals_are_no_assignments_in_any_language() {
    for sheet in [
        format!("{CANVAS},Assignments Current Score (Fall 2025),Current Score (2025),Override Score (Fall 2025)\n    Points Possible,,,,,10.00,(read only),(read only),\n\"A, Ada\",101,,,S,,,,"),
        "Estudiante,ID,SIS User ID,SIS Login ID,Sección,HW (77),Puntaje actual\nPuntos posibles,,,,,10.00,(solo lectura)\n\"A, Ada\",101,,,S,,".to_owned(),
    ] {
        let course = Course::with_class(&[("aada_101_900_a.c", HALF)]);
        course.write("sheet.csv", &sheet);
        assert_eq!(course.grade("--roster sheet.csv").student("101")["name"], "A, Ada");
        assert_eq!(course.marks(5), ["10.00", "5"], "{sheet}");
    }
}

#[test]
fn gradescopes_metadata_names_the_students() {
    let metadata = "---\nsubmission_501:\n  :submitters:\n  - :name: Ada A\n    :sid: '01'\n  - :name: Bo B\n    :sid:\n    :email: bo@example.org\n  \
        :created_at: 2025-10-10 17:34:00.861687000 -07:00\n  :results:\n    output: |-\n      a: b\n";
    let course = Course::new();
    course.write(
        "class.zip",
        zip([
            ("assignment_1_export/submission_metadata.yml", metadata),
            ("assignment_1_export/submission_501/a.c", RIGHT),
            ("assignment_1_export/submission_502/a.c", HALF),
        ]),
    );
    let (_, document) = crate::support::json(
        course
            .command("grade double class.zip --out out --due 2025-10-10")
            .env("TZ", "UTC"),
    );
    let outcome = Outcome { code: 0, document };
    assert_eq!(
        outcome.grades(),
        ["01 AC 100", "bo@example.org AC 100", "submission_502 WA 50"]
    );
    let ada = &outcome.student("01")["student"];
    assert_eq!(
        (text(&ada["submitted_at"]), ada["flags"].to_string()),
        ("2025-10-11 00:34", "[]".into())
    );
    assert!(outcome.notices().contains("whose submission_502 is"));
}
