//! What is wrong with one student's files is that student's problem alone.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use super::fixture::{Course, RIGHT, patched, text, zip};

#[test]
fn bad_files_spoil_only_their_owner() {
    let course = Course::with_class(&[
        ("good.c", RIGHT),
        ("linked/notes.txt", ""),
        ("huge/a.c", RIGHT),
    ]);
    let outside = course.write("outside.c", RIGHT);
    symlink(&outside, course.join("class/linked/main.c")).unwrap();
    symlink("good.c", course.join("class/copycat.c")).unwrap();
    File::create(course.join("class/huge/data"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let padded = zip([("main.c", " ".repeat(4321))]);
    let declared = |size: u32| patched(padded.clone(), &4321u32.to_le_bytes(), &size.to_le_bytes());
    let nested = (0..4).fold(zip([("main.c", RIGHT)]), |inner, _| {
        zip([("in.zip", inner)])
    });
    for (name, bytes) in [
        ("cut", zip([("main.c", RIGHT)])[..60].to_vec()),
        ("bomb", declared(1 << 31)),
        ("understated", declared(10)),
        ("dots", zip([("../../escaped.c", RIGHT)])),
        (
            "ziplink",
            zip([("main.c", format!("-> {}", outside.display()))]),
        ),
        ("nested", nested),
        (
            "deep",
            zip([(format!("{}main.c", "d/".repeat(100)), RIGHT)]),
        ),
        ("many", zip((0..5001).map(|n| (format!("{n}.txt"), "")))),
    ] {
        course.write(&format!("class/{name}.zip"), bytes);
    }
    let outcome = course.grade("");
    assert_eq!(
        (outcome.code, text(&outcome.student("good")["verdict"])),
        (1, "AC")
    );
    for (id, cause) in [
        ("linked", "the link main.c"),
        ("copycat", "the link copycat.c"),
        ("huge", "limit of 64"),
        ("cut", "cannot be unzipped"),
        ("bomb", "limit of 64"),
        ("understated", "cannot be unzipped"),
        ("dots", "leads outside"),
        ("ziplink", "the link main.c"),
        ("nested", "nested too deeply"),
        ("deep", "nested too deeply"),
        ("many", "more than 5000 files"),
    ] {
        let student = outcome.student(id);
        assert_eq!(student["verdict"], "UNGRADED", "{id}");
        assert!(
            text(&student["message"]).contains(cause),
            "{id}: {}",
            student["message"]
        );
    }
    assert!(!course.join("escaped.c").exists());
}

#[test]
fn entries_of_the_download_cannot_reach_another_student() {
    let course = Course::new();
    let files = [
        ("good/main.c", RIGHT),
        ("dots/../good/main.c", "replaced"),
        ("link/main.c", "-> ../good/main.c"),
        ("own/real.txt", RIGHT),
        ("own/main.c", "-> real.txt"),
        ("../stray.c", RIGHT),
    ];
    course.write("class", zip(files));
    let outcome = course.grade("");
    assert_eq!(
        outcome.grades(),
        [
            "dots UNGRADED -",
            "good AC 100",
            "link UNGRADED -",
            "own AC 100"
        ]
    );
    assert!(outcome.notices().contains("../stray.c"));
}

#[test]
fn names_stay_text() {
    let names = [
        "=1+1",
        "<img src=x>",
        "a\u{1b}[31m",
        "Ada",
        "ada",
        "a b",
        "a-b",
        "%#?",
    ];
    let course = Course::new();
    for name in names {
        course.write(&format!("class/{name}/main.c"), RIGHT);
    }
    let output = course
        .command("grade double class --out out")
        .output()
        .unwrap();
    assert!(output.status.success() && !output.stdout.contains(&0x1b));
    assert!(course.read("out/grades.csv").contains("\n'=1+1,'=1+1,AC"));
    assert!(!course.read("out/index.html").contains("<img src=x>"));
    let pages = fs::read_dir(course.join("out/feedback")).unwrap();
    let mut pages: Vec<_> = pages
        .map(|page| page.unwrap().file_name().to_ascii_lowercase())
        .collect();
    pages.sort();
    let expected = "1-1 a-31m a-b.2 a-b ada.2 ada img-src-x student";
    let pages = pages.join(" ".as_ref()).into_string().unwrap();
    assert_eq!(pages.replace(".html", ""), expected);
}

#[test]
fn a_hidden_test_reaches_no_student() {
    let echo = r#"#include <stdio.h>
int main(void) { char word[64]; scanf("%63s", word); puts(word); fputs(word, stderr); return 0; }"#;
    let course = Course::with_class(&[("echoer.c", echo), ("bystander.c", RIGHT)]);
    course.write("double/0.in", "PLANTEDINPUT\n");
    course.write("double/0.out", "PLANTEDANSWER\n");
    course.write("hw.toml", "[[problem]]\nname = \"double\"\n");
    for (problem, out) in [("double", "one"), ("hw.toml", "several")] {
        let arguments = format!("grade {problem} class --out {out} --report gradescope=scope.json");
        let mut shown = vec![];
        for format in ["text", "json"] {
            let mut command =
                course.command(&format!("{arguments} --student-view --format {format}"));
            shown.push(String::from_utf8(command.output().unwrap().stdout).unwrap());
        }
        let page = course.read(&format!("{out}/feedback/echoer.html"));
        assert!(!page.contains("bystander"));
        shown.extend([page, course.read("scope.json")]);
        for shown in shown {
            assert!(
                shown.contains("WA") && !shown.contains("PLANTED"),
                "{shown}"
            );
        }
        assert!(
            course
                .read(&format!("{out}/results.json"))
                .contains("PLANTEDINPUT")
        );
    }
}

#[test]
fn a_class_that_cannot_be_read_is_an_error() {
    let course = Course::new();
    course.refuses("grade double nowhere --out out", "nowhere");
    course.write("cut.zip", "PK");
    course.refuses("grade double cut.zip --out out", "cannot be unzipped");
    course.write("class/.DS_Store", "");
    course.refuses("grade double class --out out", "no students");
    assert!(!course.join("out").exists());
}

#[test]
fn the_output_folder_may_be_inside_the_class() {
    let course = Course::with_class(&[("ada.c", RIGHT)]);
    for out in ["class/out", "class/out", "class/second"] {
        let outcome = course.run(&format!("grade double class --out {out}"));
        assert_eq!(outcome.grades(), ["ada AC 100"]);
    }
    course.refuses("grade double class --out class", "--out");
}

#[test]
fn a_store_in_a_students_folder_does_not_hide_them() {
    let course = Course::with_class(&[("ada/main.c", RIGHT), ("bo/store/main.c", RIGHT)]);
    for student in ["ada", "bo"] {
        course.write(&format!("class/{student}/store/pourjudge.sqlite"), "");
        course.write(&format!("class/{student}/results.json"), "{}");
    }
    course.write("class/cy/store/pourjudge.sqlite", "");
    course.run("grade double class --out class/earlier");
    let outcome = course.grade("");
    assert_eq!(
        outcome.grades(),
        ["ada AC 100", "bo AC 100", "cy UNGRADED -"]
    );
    assert!(outcome.notices().contains("earlier holds only"));
}

#[test]
fn a_damaged_stored_program_is_mended_or_reported_and_never_judged() {
    let other = format!("{RIGHT}// Bo");
    let course = Course::with_class(&[("ada.c", RIGHT), ("bo.c", &other)]);
    course.grade("");
    let database = "out/store/pourjudge.sqlite";
    let stored = fs::read(course.join(database)).unwrap();
    course.write(database, patched(stored, b"2 * n", b"3 * n"));
    fs::remove_file(course.join("class/bo.c")).unwrap();
    assert_eq!(course.grade("").grades(), ["ada AC 100", "bo AC 100"]);
    assert_eq!(
        course.grade("--time-limit 3s").grades(),
        ["ada AC 100", "bo JE -"]
    );
    course.write("class/bo.c", other);
    assert_eq!(
        course.grade("--time-limit 3s").grades(),
        ["ada AC 100", "bo AC 100"]
    );
}
