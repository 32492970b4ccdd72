//! The small failing input on a student's page.

use serde_json::Value;

use crate::scratch::Scratch;
use crate::support::{can_run, repository};

const GENERATOR: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **args) { srand(atoi(args[1])); int n = 5 + rand() % 9; printf(\"%d\\n\", n); while (n--) printf(n ? \"%d \" : \"%d\\n\", 1 + rand() % 99); }";
const VALIDATOR: &str = "#include <stdio.h>\nint main() { int n, x; if (scanf(\"%d\", &n) != 1 || n < 1) return 43; while (scanf(\"%d\", &x) == 1) n--; return n ? 43 : 42; }";

/// A program that adds up a list, with `step` for each number.
fn adder(step: &str) -> String {
    format!(
        "#include <stdio.h>\nint main() {{\n  int n, x, sum = 0;\n  scanf(\"%d\", &n);\n  while (n--) {{ scanf(\"%d\", &x); {step}; }}\n  printf(\"%d\\n\", sum);\n}}\n"
    )
}

/// The problem `sum`, with a generator, a solution and a validator.
fn course() -> Scratch {
    Scratch::with(&[
        (
            "sum/problem.toml",
            "generator = 'make.c'\nsolution = 'solve.c'\n[validator]\nprogram = 'valid.c'\nprotocol = 'icpc'",
        ),
        ("sum/make.c", GENERATOR),
        ("sum/solve.c", &adder("sum += x")),
        ("sum/valid.c", VALIDATOR),
        ("sum/tests/sample/1.in", "2\n3 4\n"),
        ("sum/tests/sample/1.ans", "7\n"),
        ("sum/tests/secret/1.in", "1\n50\n"),
        ("sum/tests/secret/1.ans", "50\n"),
        ("sum/tests/secret/2.in", "1\n5000\n"),
        ("sum/tests/secret/2.ans", "5000\n"),
    ])
}

fn student<'a>(results: &'a Value, name: &str) -> &'a Value {
    let mut students = results["submissions"].as_array().unwrap().iter();
    students.find(|it| it["name"] == name).unwrap()
}

#[test]
fn a_problem_with_a_generator_gives_a_small_input_that_is_no_hidden_test() {
    let scratch = course();
    scratch.write("class/ada.c", adder("sum += x % 50"));
    scratch.write("class/bo.c", adder("sum += x % 1000"));
    scratch.write("class/cy.c", adder("sum += x"));
    scratch.write("class/di.c", adder("sum = x"));
    let (_, results) = scratch.json("grade sum class --out out");
    // Shrinking would end in the first hidden test.
    assert_eq!(
        student(&results, "ada")["counterexample"]["input"],
        "1\n51\n"
    );
    assert!(student(&results, "cy")["checked"].is_null());
    let cards = |name: &str| {
        scratch
            .read(&format!("out/feedback/{name}.html"))
            .matches("card failure")
            .count()
    };
    assert!(
        scratch
            .read("out/feedback/ada.html")
            .contains("1\n51</pre>")
    );
    // One fault has one card, whether the search or a visible test shows it better.
    assert_eq!([cards("ada"), cards("di")], [1, 1]);
    assert!(
        scratch
            .read("out/feedback/bo.html")
            .contains("inputs found no small one")
    );

    let (_, again) = scratch.json("grade sum class --out again");
    assert_eq!(
        student(&again, "di")["counterexample"],
        student(&results, "di")["counterexample"]
    );
}

#[test]
fn a_corrected_solution_renews_the_small_input() {
    let scratch = course();
    scratch.write("class/ada.c", adder("sum += x % 1000"));
    for (step, is_found) in [("sum += x + (x == 7)", true), ("sum += x", false)] {
        scratch.write("sum/solve.c", adder(step));
        let (_, results) = scratch.json("grade sum class --out out");
        assert_eq!(
            student(&results, "ada")["counterexample"].is_object(),
            is_found
        );
    }
}

#[test]
fn a_broken_generator_is_the_teachers_to_know_and_costs_no_marks() {
    let scratch = course();
    scratch.write("sum/make.c", "int main() { return 1; }");
    scratch.write("class/ada.c", adder("sum += x % 1000"));
    scratch.says(
        "grade sum class --out out",
        0,
        &[
            "WA  ada   50/100",
            "no small failing input for sum. The generator",
        ],
    );
    let page = scratch.read("out/feedback/ada.html");
    assert!(!page.contains("generator") && page.contains("Make up inputs"));
}

#[test]
fn every_wrong_pots_solution_gets_a_small_input() {
    let scratch = Scratch::new();
    for entry in std::fs::read_dir(repository("reference/pots/wrong_answer")).unwrap() {
        let path = entry.unwrap().path();
        if can_run(&path) {
            let name = path.file_name().unwrap().display();
            scratch.write(&format!("class/{name}"), std::fs::read(&path).unwrap());
        }
    }
    let (_, results) = scratch.json("grade pots class --out out --random 0");
    let students = results["submissions"].as_array().unwrap();
    let without = students
        .iter()
        .filter(|it| !it["counterexample"].is_object());
    assert_eq!(Vec::from_iter(without.map(|it| &it["name"])), [""; 0]);
    assert!(students.len() > 10);
    assert!(
        scratch
            .read("out/feedback/short_queue.html")
            .contains("The table has only steps")
    );
}

#[test]
fn an_endless_loop_is_searched_for_only_if_no_visible_test_shows_it() {
    let scratch = course();
    scratch.write(
        "class/ada.c",
        adder("for (volatile int on = x > 4; on;); sum += x"),
    );
    scratch.write("class/bo.c", adder("for (volatile int on = 1; on;);"));
    let (_, results) = scratch.json("grade sum class --out out --time-limit 100ms");
    assert_eq!(student(&results, "ada")["counterexample"]["verdict"], "TLE");
    assert_eq!(student(&results, "bo")["verdict"], "TLE");
    assert!(student(&results, "bo")["checked"].is_null());
}
