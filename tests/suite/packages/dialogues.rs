//! Programs that talk to their user: the checkers `ending` and `regex`.

use super::*;

fn prompting(statement: &str) -> String {
    program(&format!("printf(\"Enter a number:\"); {statement}"))
}

#[test]
fn the_default_stays_strict_and_tells_the_teacher_about_prompts() {
    let scratch = Scratch::with(&[
        ("class/ada.c", &prompting(ECHO)),
        ("class/bo.c", &prompting(&format!("n += 10; {ECHO}"))),
        ("class/cy.c", &program(&format!("puts(\"0\"); {ECHO}"))),
    ]);
    let scratch = scratch.tests("p", &[1, 2]);
    let grade = "grade p class --out out";
    assert!(!scratch.output(grade, 0).contains("prompt"));
    scratch.write("class/di.c", program(&format!("puts(\"n?\"); {ECHO}")));
    let notice = "2 students fail only because they print other text, such as a prompt, before the right answer: ada, di.";
    scratch.says(grade, 0, &["4 WA; mean 0", notice]);

    scratch.write("p/problem.toml", "[checker]\nkind = 'ending'");
    let text = scratch.output(grade, 0);
    assert!(
        text.contains("3 AC, 1 WA") && text.contains("WA  bo") && !text.contains("prompt"),
        "{text}"
    );
}

#[test]
fn a_pattern_must_match_the_whole_output() {
    let manifest = "[checker]\nkind = 'regex'\nignore_case = true";
    let scratch = Scratch::with(&[
        ("p/problem.toml", manifest),
        ("p/tests/1.in", "7\n"),
        ("p/tests/1.ans", "\u{feff}.*:7\r\nbye|never\r\n"),
    ]);
    for (rest, grade) in [
        (r"\nBYE\n\n", "AC 100"),
        (r"\r\nbye", "AC 100"),
        (r"\nbye now", "WA 0"),
        (" bye", "WA 0"),
        (r"\nnever", "WA 0"),
    ] {
        assert_eq!(
            scratch.grade(&prompting(&format!("printf(\"%d{rest}\", n);"))),
            grade,
            "{rest}"
        );
    }
}

#[test]
fn a_bad_pattern_is_refused_where_it_stands() {
    let manifest = "[checker]\nkind = 'regex'\n[[test]]\noutput = ";
    let scratch = Scratch::with(&[("p/problem.toml", &format!("{manifest}'a)|(b'"))]);
    scratch.refuses_problem(&["p/problem.toml:4:", "is not a pattern"]);
    scratch.write("p/problem.toml", format!("{manifest}'a'"));
    scratch.write("p/tests/x.in", "");
    scratch.write("p/tests/x.ans", "[0-9");
    scratch.refuses_problem(&["p/tests/x.ans", "unclosed character class"]);
}
