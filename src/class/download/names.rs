//! What the course systems write into the names of their downloads' entries.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::class::dates::read_time;

/// How a download names its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    /// A file, folder or zip for each student, named after them.
    #[default]
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
}

/// What the name of a top-level entry says.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Label {
    pub layout: Layout,
    /// What all entries of one student have in common.
    pub key: String,
    pub name: String,
    /// Canvas's id of the upload, which grows with time.
    pub upload: u64,
    pub time: Option<DateTime>,
    pub late: bool,
    /// The student's own name for the file; empty for a folder or a receipt.
    pub original: String,
    /// The name under which the system takes a page of feedback back, if it does.
    pub feedback_name: Option<String>,
}

const CANVAS: &str = r"^(?:(?<name>.*?)_)??(?<late>(?:LATE|late)_)?(?:anon_(?<anon>[A-Za-z0-9]{5})|(?<id>\d+))_(?:(?<upload>\d+)_(?<file>.+)|(?<entry>(?:text|link)\.html))$";
const MOODLE: &str = r"^(?<name>.+?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+(?:_(?<file>.*))?$";
const BLACKBOARD: &str = r"^(?<id>.+?)_[^_]+_(?<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?<file>.+))$";
const BRIGHTSPACE: &str = r"^(?<id>\d+-\d+) - (?<name>.+?) ?- (?<time>(?:[^ ]| [^-])*? ?\d{4}(?:[^ ]| [^-])*)(?: - (?<file>.+))?$";
const BRIGHTSPACE_BY_NUMBER: &str =
    r"^(?<id>[^_ ]+)_(?<name>.+?)_(?<time>[^_]+ \d{4} \d\d?[:_]?\d\d[^_]{0,8})(?:_(?<file>.+))?$";
const FEEDBACK: &str = "feedback.html";

static PATTERNS: LazyLock<[(Layout, Regex); 5]> = LazyLock::new(|| {
    [
        (Layout::Moodle, MOODLE),
        (Layout::Blackboard, BLACKBOARD),
        (Layout::Brightspace, BRIGHTSPACE),
        (Layout::Brightspace, BRIGHTSPACE_BY_NUMBER),
        (Layout::Canvas, CANVAS),
    ]
    .map(|(layout, pattern)| (layout, Regex::new(pattern).expect("the pattern is valid")))
});

/// Reads the name of an entry, if some course system made it.
pub(super) fn parse(entry: &str) -> Option<Label> {
    PATTERNS
        .iter()
        .find_map(|(layout, pattern)| label(*layout, &pattern.captures(entry)?))
}

/// Reads the name of an entry as one system writes them.
pub(super) fn parse_as(entry: &str, layout: Layout) -> Option<Label> {
    let mut patterns = PATTERNS.iter().filter(|(of, _)| *of == layout);
    patterns.find_map(|(_, pattern)| label(layout, &pattern.captures(entry)?))
}

/// Whether a name that cannot be read has the shape of one that holds a time.
pub(super) fn has_unreadable_time(entry: &str) -> bool {
    let shapes = [BLACKBOARD, BRIGHTSPACE];
    let mut patterns = PATTERNS
        .iter()
        .map(|it| &it.1)
        .filter(|it| shapes.contains(&it.as_str()));
    patterns.any(|it| it.is_match(entry)) && parse(entry).is_none()
}

fn label(layout: Layout, parts: &Captures<'_>) -> Option<Label> {
    let part = |name: &str| parts.name(name).map(|found| found.as_str());
    let name = part("name").unwrap_or_default().trim();
    let time = match layout {
        Layout::Blackboard => Some(DateTime::strptime("%Y-%m-%d-%H-%M-%S", part("time")?).ok()?),
        Layout::Brightspace => Some(read_time(part("time")?)?),
        Layout::Canvas if name.is_empty() && part("anon").is_none() => return None,
        _ => None,
    };
    let feedback_name = match layout {
        // Canvas finds the submission by the two numbers.
        Layout::Canvas => {
            (parts.name("file")).map(|file| format!("{}{FEEDBACK}", &parts[0][..file.start()]))
        }
        // Before version 4.1, Moodle needs the last underscore.
        Layout::Moodle => part("id").map(|id| {
            format!(
                "{}_{id}_assignsubmission_file_/{FEEDBACK}",
                name.replace('_', " ")
            )
        }),
        _ => None,
    };
    Some(Label {
        layout,
        feedback_name,
        key: part("id").or(part("anon")).unwrap_or(name).to_owned(),
        name: name.to_owned(),
        upload: part("upload").and_then(|id| id.parse().ok()).unwrap_or(0),
        time,
        late: part("late").is_some(),
        original: part("file").or(part("entry")).unwrap_or("").to_owned(),
    })
}

/// `Main.java` for `Main-1.java`: Canvas numbers a name that the student has uploaded before.
pub(super) fn without_repeat_mark(name: &str) -> Option<String> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+)-(?:[1-9]\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.\w+)*)$")
            .expect("the pattern is valid")
    });
    let parts = MARK.captures(name)?;
    Some(format!("{}{}", &parts[1], &parts[2]))
}

/// What a Blackboard receipt says. Its labels are translated, so only its shape is used.
#[derive(Debug, Default)]
pub(super) struct Receipt {
    pub name: String,
    pub username: String,
    /// The student's name for each file, with its name in the download.
    pub files: Vec<(String, String)>,
}

impl Receipt {
    pub fn parse(text: &str) -> Option<Self> {
        let value = |line: &str| Some(line.split_once(':')?.1.trim().to_owned());
        let person = value(text.lines().next()?)?;
        let (name, username) = person.strip_suffix(')')?.rsplit_once('(')?;
        let indented = text.lines().filter(|line| line.starts_with('\t'));
        let names: Vec<String> = indented.filter_map(value).collect();
        let pairs = names.windows(2);
        Some(Self {
            name: name.trim().to_owned(),
            username: username.to_owned(),
            files: pairs
                .map(|pair| (pair[0].clone(), pair[1].clone()))
                .collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_systems_names_are_read() {
        for (entry, expected) in [
            (
                "exampleada_4211_98765_jug.py",
                "Canvas|4211|exampleada|jug.py|false|",
            ),
            ("de_x2_LATE_7_9_a_1_2_b.c", "Canvas|7|de_x2|a_1_2_b.c|true|"),
            ("学生_12_text.html", "Canvas|12|学生|text.html|false|"),
            ("LATE_anon_x7Qa2_55_a.c", "Canvas|x7Qa2||a.c|true|"),
            ("anon_12345_55_a.c", "Canvas|12345||a.c|false|"),
            (
                "Ada Example_31_assignsubmission_file_",
                "Moodle|31|Ada Example||false|",
            ),
            (
                "Ada Example_31_assignsubmission_file_a_1_2_b.c",
                "Moodle|31|Ada Example|a_1_2_b.c|false|",
            ),
            (
                "Default team_assignsubmission_file",
                "Moodle|Default team|Default team||false|",
            ),
            (
                "HW 1_a_ex_attempt_2025-10-10-09-05-00_a.c",
                "Blackboard|HW 1_a_ex||a.c|false|2025-10-10T09:05:00",
            ),
            (
                "12-34 - Ada Ex-Ample - Oct 1, 2025 926 PM",
                "Brightspace|12-34|Ada Ex-Ample||false|2025-10-01T21:26:00",
            ),
            (
                "12-34 - Ada - Oct 10, 2025 1202 AM - a - b.c",
                "Brightspace|12-34|Ada|a - b.c|false|2025-10-10T00:02:00",
            ),
            (
                "s77_Ada Example_Oct 10, 2025 1022 AM_a.c",
                "Brightspace|s77|Ada Example|a.c|false|2025-10-10T10:22:00",
            ),
        ] {
            let Label {
                layout,
                key,
                name,
                time,
                late,
                original,
                ..
            } = parse(entry).expect(entry);
            let time = time.map(|time| time.to_string()).unwrap_or_default();
            assert_eq!(
                format!("{layout:?}|{key}|{name}|{original}|{late}|{time}"),
                expected
            );
        }
        for plain in ["ada_17.cpp", "17_2_ada.cpp", "jugs-ada", "Ada Example"] {
            assert_eq!(parse(plain), None, "{plain}");
        }
    }

    #[test]
    fn repeat_marks_are_undone() {
        for (name, expected) in [
            ("Main-1.java", Some("Main.java")),
            ("part-1-2.c", Some("part-1.c")),
            ("a-7.tar.gz", Some("a.tar.gz")),
            ("a-0b1c2d3e-aaaa-4bbb-8ccc-123456789012.py", Some("a.py")),
            ("poj-3414.cpp", None),
        ] {
            assert_eq!(without_repeat_mark(name).as_deref(), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_students_file_name_cannot_change_whose_it_is(
            file in "(_|[0-9]{1,3}|LATE|a|_assignsubmission_file|_attempt_2025-01-01-00-00-00| - |\\.c){1,8}",
        ) {
            for (start, layout, key) in [
                ("exampleada_42_7_", Layout::Canvas, "42"),
                ("Ada_42_assignsubmission_file_", Layout::Moodle, "42"),
                ("HW_ada_attempt_2025-10-10-09-05-00_", Layout::Blackboard, "HW_ada"),
            ] {
                let label = parse_as(&format!("{start}{file}"), layout).unwrap();
                prop_assert_eq!((label.key.as_str(), label.late), (key, false));
                prop_assert_eq!(&label.original, &file);
            }
        }
    }
}
