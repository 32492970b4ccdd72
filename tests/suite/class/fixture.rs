//! A scratch course with a small problem, and programs for it.

use std::ops::Deref;

use serde_json::Value;

use crate::scratch::Scratch;
pub use crate::support::zip;

/// Scores 100 on `double`.
pub const RIGHT: &str = r#"#include <stdio.h>
int main(void) { int n; scanf("%d", &n); printf("%d\n", 2 * n); return 0; }
"#;
/// Scores 50 on `double`: it is right for 0 and 2.
pub const HALF: &str = r#"#include <stdio.h>
int main(void) { int n; scanf("%d", &n); printf("%d\n", n * n); return 0; }
"#;
/// Does not compile.
pub const BROKEN: &str = "int main(void) { return }\n";

pub struct Course(Scratch);

impl Deref for Course {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Course {
    /// A folder with the problem `double`, which has four tests.
    pub fn new() -> Self {
        let course = Self(Scratch::new());
        for (test, n) in [0, 2, 5, 7].into_iter().enumerate() {
            course.write(&format!("double/{test}.in"), format!("{n}\n"));
            course.write(&format!("double/{test}.out"), format!("{}\n", 2 * n));
        }
        course
    }

    /// A course whose folder `class` holds `files`.
    pub fn with_class(files: &[(&str, &str)]) -> Self {
        let course = Self::new();
        for (path, content) in files {
            course.write(&format!("class/{path}"), content);
        }
        course
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let (code, document) = self.json(arguments);
        Outcome { code, document }
    }

    /// Grades `class` into `out` on an assignment of `double` that is due on 10 October 2025.
    pub fn grade_with_penalty(&self, flags: &str) -> Outcome {
        let rules =
            "due = '2025-10-10 23:59'\nlate_penalty = '10% per day'\n[[problem]]\nname = 'double'";
        self.write("hw.toml", rules);
        self.run(&format!("grade hw.toml class --out out {flags}"))
    }

    /// The cells of one column of the gradebook, below its title.
    pub fn marks(&self, column: usize) -> Vec<String> {
        let mut sheet = csv::Reader::from_path(self.join("out/gradebook.csv")).unwrap();
        sheet
            .records()
            .map(|row| row.unwrap()[column].to_owned())
            .collect()
    }

    /// Grades `class` on `double` into `out`.
    pub fn grade(&self, flags: &str) -> Outcome {
        self.run(&format!("grade double class --out out {flags}"))
    }
}

pub struct Outcome {
    pub code: i32,
    pub document: Value,
}

impl Outcome {
    pub fn students(&self) -> &[Value] {
        self.document["submissions"].as_array().unwrap()
    }

    #[track_caller]
    pub fn student(&self, id: &str) -> &Value {
        let found = self
            .students()
            .iter()
            .find(|one| one["student"]["id"] == id);
        found.unwrap_or_else(|| panic!("no {id} in {:?}", self.grades()))
    }

    /// `id verdict score` for each student, sorted.
    pub fn grades(&self) -> Vec<String> {
        assert_eq!(self.document["error"], Value::Null);
        let line = |one: &Value| format!("{} {}", text(&one["student"]["id"]), grade(one));
        let mut lines: Vec<String> = self.students().iter().map(line).collect();
        lines.sort();
        lines
    }

    /// Who was judged in this run, and how many tests were run.
    pub fn work(&self) -> (Vec<&str>, u64) {
        let run = &self.document["class"]["run"];
        let judged = run["judged"].as_array().unwrap().iter().map(text);
        (judged.collect(), run["tests_run"].as_u64().unwrap())
    }

    /// The ids of those whose grade changed.
    pub fn changed(&self) -> Vec<&str> {
        let changes = self.document["class"]["run"]["changes"].as_array().unwrap();
        changes.iter().map(|change| text(&change["id"])).collect()
    }

    pub fn notices(&self) -> String {
        self.document["class"]["notices"].to_string()
    }
}

/// `verdict score`, with `-` for no score.
pub fn grade(result: &Value) -> String {
    let score = result["score"].as_f64().map(|score| score.to_string());
    format!(
        "{} {}",
        text(&result["verdict"]),
        score.as_deref().unwrap_or("-")
    )
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// `bytes` with each `from` replaced by `to`, which has the same length.
pub fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let places: Vec<usize> = memchr::memmem::find_iter(&bytes, from).collect();
    assert!(!places.is_empty());
    for at in places {
        bytes[at..at + from.len()].copy_from_slice(to);
    }
    bytes
}
