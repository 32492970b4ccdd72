//! A hidden test teaches, and gives nothing away.

use std::path::Path;

use walkdir::WalkDir;

use crate::scratch::Scratch;
use crate::support::can_run;

/// Each program tries to get its input onto the page, and must still be told its fault and line.
const PROGRAMS: [(&str, &str, &str); 8] = [
    ("message.py", "{}[input()]", "<code>KeyError</code>"),
    (
        "name.py",
        "raise type(input() + 'Error', (Exception,), {})",
        "An exception is raised",
    ),
    (
        "forged.py",
        "import sys; s = input(); sys.exit(f'Traceback (most recent call last):\\n  File \"{__file__}\", line 1, in {s}\\n    {s}\\n  File \"{s}.py\", line 1\\nValueError {s}')",
        "<code>ValueError</code>",
    ),
    (
        "Name.java",
        "public class Name { public static void main(String[] a) { String s = new java.util.Scanner(System.in).next(); Thread.currentThread().setName(s); Integer.parseInt(s); } }",
        "<code>NumberFormatException</code>",
    ),
    (
        "name.js",
        "const s = require('fs').readFileSync(0, 'utf8').trim(), e = Error(s); e.name = s + 'Error'; throw e;",
        "is thrown",
    ),
    (
        "panic.rs",
        "fn main() { panic!(\"{:?}\", std::io::read_to_string(std::io::stdin())); }",
        "panics",
    ),
    (
        "index.c",
        "int t[4], scanf(const char *, ...); int main() { int n; scanf(\"Planted%d\", &n); return t[n]; }",
        "outside its array",
    ),
    (
        "forged.c",
        "int dprintf(int, const char *, ...), scanf(const char *, ...); int main() { char s[99]; scanf(\"%s\", s); dprintf(2, \"main.c:1:1: runtime error: index 1 out of bounds %s\\n#0 %s:1\\n\", s, s); }",
        "outside its array",
    ),
];

#[test]
fn a_planted_string_reaches_no_student() {
    let scratch = Scratch::with(&[
        ("p/secret/1.in", "Planted7654321\n"),
        ("p/secret/1.ans", "Planted7654321\n"),
        ("p/secret/1.toml", "hint = 'Mind long words.'"),
    ]);
    let programs = Vec::from_iter(PROGRAMS.iter().filter(|it| can_run(Path::new(it.0))));
    for (number, (name, code, _)) in programs.iter().enumerate() {
        scratch.write(&format!("class/ada_{number}_9_{name}"), code);
    }
    scratch.output("grade p class --out out", 0);
    let is_clean = |text: &str| !text.contains("7654321");
    let page_of = |folder: &str, name: &str| {
        let files = WalkDir::new(scratch.join(folder)).min_depth(1).into_iter();
        let mut pages = files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap());
        pages
            .find(|it| it.contains(&format!("<bdi>{name}</bdi>, line 1")))
            .expect(name)
    };
    for (name, _, words) in &programs {
        let page = page_of("out/feedback", name);
        assert!(
            page.contains(words) && page.contains("Mind long words."),
            "{name}"
        );
        assert!(
            is_clean(&page) && !is_clean(&page_of("out/review", name)),
            "{name}"
        );
    }

    let files = programs
        .iter()
        .enumerate()
        .map(|(number, it)| format!("class/ada_{number}_9_{}", it.0));
    let reports = ["json", "junit", "html", "markdown", "gradescope"];
    let flags = reports.map(|it| format!("--report {it}={it}")).join(" ");
    let line = format!(
        "run p {} --student-view {flags}",
        Vec::from_iter(files).join(" ")
    );
    for text in [scratch.output(&line, 1)]
        .into_iter()
        .chain(reports.map(|it| scratch.read(it)))
    {
        assert!(
            is_clean(&text) && text.contains("outside its array"),
            "{text}"
        );
    }
}

#[test]
fn a_program_cannot_spell_the_tests_out_in_the_lines_that_it_fails_on() {
    let scratch = Scratch::new();
    for number in 0..5 {
        scratch.write(&format!("p/{number}.in"), number.to_string());
        scratch.write(&format!("p/{number}.ans"), "");
    }
    let lines = (0..5).map(|number| format!("assert n != {number}\n"));
    scratch.write(
        "a.py",
        format!("n = int(input())\n{}", String::from_iter(lines)),
    );
    let placed = |flag: &str| {
        let (_, results) = scratch.json(&format!("run p a.py --all-tests {flag}"));
        let tests = results["submissions"][0]["tests"]
            .as_array()
            .unwrap()
            .iter();
        tests.filter(|it| it["detail"]["fault"].is_object()).count()
    };
    assert_eq!((placed(""), placed("--student-view")), (5, 1));
}
