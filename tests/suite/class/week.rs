//! What a teacher takes from a run: pages to review, feedback to upload and sources to compare.

use std::collections::BTreeMap;
use std::fs::{self, File};

use super::fixture::*;

fn feedback(course: &Course) -> BTreeMap<String, String> {
    let mut zip =
        zip::ZipArchive::new(File::open(course.join("out/feedback.zip")).unwrap()).unwrap();
    let entry = |at| {
        let file = zip.by_index(at).unwrap();
        (
            file.name().unwrap().to_string(),
            std::io::read_to_string(file).unwrap(),
        )
    };
    (0..2).map(entry).collect()
}

#[test]
fn only_the_teachers_page_has_the_code_and_the_hidden_test() {
    let course = Course::with_class(&[
        ("exampleada_LATE_11_900_a.c", HALF),
        ("samplebo_12_901_a.c", RIGHT),
        ("samplebo_12_902_a-1.c", HALF),
    ]);
    course.write("double/9.in", "3571");
    course.write("double/9.out", "7142");
    course.grade("");
    let review = course.read("out/review/exampleada-11.html");
    let entries = feedback(&course);
    let names = Vec::from_iter(entries.keys());
    assert_eq!(
        names,
        [
            "exampleada_LATE_11_900_feedback.html",
            "samplebo_12_902_feedback.html"
        ]
    );
    assert_eq!(
        entries[names[0]],
        course.read("out/feedback/exampleada-11.html")
    );
    for secret in ["3571", "7142", "12752041", "n * n", "samplebo"] {
        assert!(
            review.contains(secret) && !entries[names[0]].contains(secret),
            "{secret}"
        );
    }
    let index = course.read("out/index.html");
    let attention = index
        .split("id=\"attention\"")
        .nth(1)
        .unwrap()
        .split("</section>")
        .next()
        .unwrap();
    assert!(
        attention.contains("review/exampleada-11.html") && attention.contains("Byte-identical")
    );
}

#[test]
fn moodle_gets_one_page_for_a_group_with_nothing_of_a_member() {
    let course = Course::with_class(&[
        ("Red_7_assignsubmission_file/a.c", HALF),
        ("Blue_8_assignsubmission_file_a.c", RIGHT),
    ]);
    let rows = "Participant 1,Ada Example,S,Red,,10\nParticipant 2,Bo Sample,S,Red,,10\nParticipant 3,Cy Other,S,Blue,,10";
    course.write(
        "sheet.csv",
        format!("Identifier,Full name,Status,Group,Grade,Maximum Grade\n{rows}"),
    );
    course.write(
        "out/overrides.csv",
        "student,adjust,reason\n1,5,A private matter",
    );
    course.grade("--roster sheet.csv");
    let entries = feedback(&course);
    let page = &entries["Red_7_assignsubmission_file_/feedback.html"];
    assert!(page.contains("<b>50</b>"));
    assert!(
        ["Ada", "Sample", "private matter"]
            .iter()
            .all(|it| !page.contains(it))
    );
}

#[test]
fn a_pages_address_stays_with_its_student() {
    let course = Course::with_class(&[("ada_x.c", RIGHT), ("ada-x.c", RIGHT)]);
    let page = |id: &str| text(&course.grade("").student(id)["student"]["page"]).to_owned();
    assert_eq!(page("ada-x"), "feedback/ada-x.html");
    course.write("class/ada x.c", HALF);
    assert_eq!(
        [page("ada-x"), page("ada x")],
        ["feedback/ada-x.html", "feedback/ada-x.2.html"]
    );
}

#[test]
fn a_copy_is_flagged_whatever_its_names_and_comments() {
    let steps = "total = total + step * 2; step = step - 1;\n".repeat(9);
    let long = format!("int main(void) {{ int total = 0, step = 3;\n{steps} return total; }}");
    let disguised = format!(
        "/* mine */ {}",
        long.replace("total", "sum").replace(";\n", " ; // so\r\n")
    );
    let short = "int main(void) { return 0; }";
    let course = Course::with_class(&[
        ("a.c", &long),
        ("b.c", &disguised),
        ("c.c", &long.replace("* 2", "+ step")),
        ("d.c", short),
        ("e.c", short),
    ]);
    let outcome = course.grade("");
    let flags = ["a", "b", "c", "d"].map(|id| outcome.student(id)["student"]["flags"].to_string());
    let twin =
        |id| format!("[\"Apart from names, comments and layout, identical to the work of {id}.\"]");
    assert_eq!(flags, [twin("b"), twin("a"), "[]".into(), "[]".into()]);
}

#[test]
fn sources_follow_the_work_that_is_judged() {
    let course = Course::with_class(&[("ada/a.c", RIGHT)]);
    course.grade("");
    fs::remove_file(course.join("class/ada/a.c")).unwrap();
    course.write("class/ada/a.c/main.c", "#include \"../b.h\"");
    course.write("class/ada/b.h", HALF);
    assert_eq!(course.grade("").grades(), ["ada WA 50"]);
    assert!(course.join("out/sources/ada/a.c/main.c").is_file());
}

#[test]
fn a_rerun_keeps_the_gradebook_and_its_column() {
    let course = Course::with_class(&[("ada_1_10_a.c", HALF)]);
    let sheet = "Student,ID,Section,One (5),Two (6)\nPoints Possible,,,10,20\nAda,1,S,,";
    course.write("sheet.csv", sheet);
    course.grade("--roster sheet.csv --column Two");
    course.write("class/ada_1_10_a.c", RIGHT);
    for flags in ["", "--roster sheet.csv"] {
        course.grade(flags);
        assert_eq!(course.marks(4), ["20", "20"]);
    }
}

#[test]
fn a_variant_of_a_public_problem_keeps_its_random_tests() {
    let course = Course::with_class(&[("ada.c", RIGHT)]);
    course.output("new buckets --from pots", 0);
    let random = |flags: &str| {
        let outcome = course.run(&format!("grade buckets class --out out {flags}"));
        outcome.student("ada")["tests"]
            .to_string()
            .matches("/random-")
            .count()
    };
    assert_eq!(
        ["", "--random 3", "", "--random 0"].map(random),
        [20, 3, 3, 0]
    );
    course.refuses("grade double class --out other --random 3", "generator");
}
