//! Downloads as each course system makes them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::fixture::{BROKEN, Course, HALF, RIGHT, grade, patched, text, zip};
use crate::support::{installed, repository};

#[test]
fn a_plain_class_has_a_file_folder_clone_or_zip_for_each_student() {
    let course = Course::with_class(&[
        ("file.c", RIGHT),
        ("file.pdf", "a report"),
        ("j.example.c", HALF),
        ("clone/.git/hooks/hook.py", "print(1)"),
        ("clone/build/CMakeFiles/probe.c", BROKEN),
        ("clone/src/main.c", RIGHT),
        ("学生 一/main.c", BROKEN),
        ("two/a.c", RIGHT),
        ("two/b.c", HALF),
        ("windows/main.exe", "MZ\0\0"),
        ("essay.docx", "words"),
        ("both/main.c", HALF),
        ("README.md", "about the class"),
    ]);
    fs::copy("/bin/true", course.join("class/clone/a.out")).unwrap();
    fs::create_dir(course.join("class/empty")).unwrap();
    course.write(
        "class/nested.zip",
        zip([("in.zip", zip([("hw/main.c", RIGHT)]))]),
    );
    course.write("class/both/hw.zip", zip([("main.c", HALF)]));
    let outcome = course.grade("");
    assert_eq!(
        outcome.grades(),
        [
            "both WA 50",
            "clone AC 100",
            "empty UNGRADED -",
            "essay UNGRADED -",
            "file AC 100",
            "j.example WA 50",
            "nested AC 100",
            "two UNGRADED -",
            "windows UNGRADED -",
            "学生 一 CE 0",
        ]
    );
    assert_eq!(outcome.code, 1);
    assert!(text(&outcome.student("two")["message"]).contains("a.c, b.c"));
    assert!(text(&outcome.student("essay")["message"]).contains("essay.docx"));
    assert!(outcome.notices().contains("README.md"));
    let flags = outcome.student("file")["student"]["flags"].to_string();
    assert!(
        flags.contains("Byte-identical to the work of clone, nested"),
        "{flags}"
    );
    assert!(
        course
            .read("out/grades.csv")
            .starts_with("\u{feff}student,id,verdict,score,max_score,")
    );
    assert!(course.read("out/feedback/学生-一.html").contains("学生 一"));
    assert_eq!(
        course.grade("--file a.c --only two").student("two")["verdict"],
        "AC"
    );
}

#[test]
fn a_zipped_folder_is_a_class_unless_it_is_one_program() {
    let course = Course::new();
    course.write(
        "a.zip",
        zip([
            ("hw/ada.c", RIGHT),
            ("hw/bo.c", HALF),
            ("__MACOSX/._hw", ""),
        ]),
    );
    assert_eq!(
        course.run("grade double a.zip --out a").grades(),
        ["ada AC 100", "bo WA 50"]
    );
    course.write("b.zip", zip([("ada/main.c", RIGHT), ("ada/util.h", "")]));
    assert_eq!(
        course.run("grade double b.zip --out b").grades(),
        ["ada AC 100"]
    );
}

#[test]
fn canvas_keeps_namesakes_apart_and_undoes_repeated_names() {
    let course = Course::new();
    let files = [
        (
            "exampleada_11_501_main-2.c",
            format!("#include \"util.h\"\n{RIGHT}"),
        ),
        ("exampleada_11_502_util-1.h", String::new()),
        ("exampleada_LATE_12_503_main.c", HALF.into()),
        ("samplebo_13_99_main.c", HALF.into()),
        ("samplebo_13_100_main-1.c", RIGHT.into()),
        ("samplecy_14_text.html", "<p>see mail</p>".into()),
        ("sampleeve_16_700_answers.csv", String::new()),
        ("sampledee_15_600_part-1.c", RIGHT.into()),
        ("sampledee_15_601_part-2.c", HALF.into()),
    ];
    course.write("class", zip(files));
    let outcome = course.grade("");
    let expected = [
        "11 AC 100",
        "12 WA 50",
        "13 AC 100",
        "14 UNGRADED -",
        "15 UNGRADED -",
        "16 UNGRADED -",
    ];
    assert_eq!(outcome.grades(), expected);
    assert_eq!(outcome.student("12")["student"]["late"], true);
    assert_eq!(outcome.student("11")["student"]["late"], false);
    assert_eq!(
        outcome.student("11")["student"]["files"].to_string(),
        r#"["main.c","util.h"]"#
    );
}

#[test]
fn names_that_only_look_like_canvas_are_separate_students() {
    let course = Course::with_class(&[("hw_2025_1_ada.c", RIGHT), ("hw_2025_1_bo.c", HALF)]);
    assert_eq!(
        course.grade("").grades(),
        ["hw_2025_1_ada AC 100", "hw_2025_1_bo WA 50"]
    );
}

#[test]
fn blackboard_takes_names_from_receipts_and_the_latest_attempt_by_the_deadline() {
    let stored = "HW_1_a_ex_attempt_2025-10-09-08-00-00_m%3fin.c";
    let receipt = format!(
        "Name: Ada Example (a_ex)\nAssignment: HW 1\n\nFiles:\n\tOriginal filename: main.c\n\tFilename: {stored}\n"
    );
    let course = Course::with_class(&[
        ("HW_1_a_ex_attempt_2025-10-09-08-00-00.txt", &receipt),
        (stored, HALF),
        ("HW_1_a_ex_attempt_2025-10-11-08-00-00_main.c", RIGHT),
        ("HW_1_b_ex_attempt_2025-10-12-08-00-00_main.c", RIGHT),
    ]);
    assert_eq!(course.grade("").grades(), ["a_ex AC 100", "b_ex AC 100"]);
    let outcome = course.grade("--due 2025-10-10");
    assert_eq!(outcome.grades(), ["a_ex WA 50", "b_ex AC 100"]);
    let ada = outcome.student("a_ex");
    assert_eq!(
        (text(&ada["name"]), text(&ada["student"]["files"][0])),
        ("Ada Example", "main.c")
    );
    assert_eq!(ada["student"]["late"], false);
    assert_eq!(outcome.student("b_ex")["student"]["late"], true);
}

#[test]
fn brightspace_orders_attempts_by_time_across_downloads() {
    let course = Course::with_class(&[
        ("7-90 - Ada Ex-Ample - Oct 9, 2025 926 AM/main.c", BROKEN),
        ("7-90 - Ada Ex-Ample - Oct 9, 2025 1022 PM/main.c", RIGHT),
        ("8-90 - Bo Sample - Sep 30, 2025 100 PM - main.c", HALF),
        ("index.html", "<html>"),
    ]);
    assert_eq!(course.grade("").grades(), ["7 AC 100", "8 WA 50"]);
    course.write(
        "old/7-90 - Ada Ex-Ample - Oct 9, 2025 926 AM/main.c",
        BROKEN,
    );
    assert_eq!(
        course.run("grade double old --out out").grades(),
        ["7 AC 100", "8 WA 50"]
    );
}

#[test]
fn names_outside_utf8_stay_apart() {
    let course = Course::new();
    let bytes = zip([("AAAA.c", RIGHT), ("BBBB.c", HALF)]);
    let bytes = patched(bytes, b"AAAA", b"\xd1\xa7\xc9\xfa");
    course.write("class", patched(bytes, b"BBBB", b"\xc0\xfd\xd7\xd3"));
    let mut command = course.command("grade double class --out out");
    command.env("LC_ALL", "zh_CN.UTF-8").assert().success();
    assert!(course.read("out/grades.csv").contains("学生,学生,AC"));

    fs::create_dir(course.join("disk")).unwrap();
    for (name, program) in [(b"Zo\xeb.c", RIGHT), (b"Zo\xe9.c", HALF)] {
        fs::write(course.join("disk").join(OsStr::from_bytes(name)), program).unwrap();
    }
    assert_eq!(
        course.run("grade double disk --out other").students().len(),
        2
    );
}

#[test]
fn every_layout_gives_the_grades_of_run() {
    let mut programs = vec!["accepted/bfs.c", "wrong_answer/one_way.c"];
    if installed("python3") {
        programs.push("run_time_error/small_table.py");
    }
    if installed("javac") {
        programs.push("accepted/Pots.java");
    }
    let course = Course::new();
    for (test, input) in ["3 5 4", "5 3 4", "99 100 50"].iter().enumerate() {
        course.write(&format!("cases/{test}.in"), format!("{input}\n"));
    }
    let sources: Vec<(&str, Vec<u8>)> = (programs.iter())
        .map(|path| {
            let content = fs::read(repository(&format!("reference/pots/{path}"))).unwrap();
            (path.rsplit('/').next().unwrap(), content)
        })
        .collect();
    let one_by_one: Vec<String> = (sources.iter().enumerate())
        .map(|(id, (name, content))| {
            course.write(name, content);
            let outcome = course.run(&format!("run pots {name} --tests cases"));
            format!("{id} {}", grade(&outcome.students()[0]))
        })
        .collect();
    for (out, pattern) in [
        "ID/FILE",
        "student_ID_90ID_FILE",
        "Student ID_ID_assignsubmission_file_/FILE",
        "Student ID_ID_assignsubmission_file_FILE",
        "Pots_ID_attempt_2025-10-10-10-00-00_FILE",
        "ID-55 - Student ID - Oct 10, 2025 1022 AM/FILE",
    ]
    .iter()
    .enumerate()
    {
        let entries = sources.iter().enumerate().map(|(id, (name, content))| {
            (
                pattern.replace("ID", &id.to_string()).replace("FILE", name),
                content,
            )
        });
        course.write("class", zip(entries));
        let outcome = course.run(&format!("grade pots class --tests cases --out {out}"));
        assert_eq!(outcome.grades(), one_by_one, "{pattern}");
        let flags = outcome.student("0")["student"]["flags"].to_string();
        assert!(flags.contains("example solution"), "{flags}");
    }
}
