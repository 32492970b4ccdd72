//! `stress`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{example, judged, text};
use crate::scratch::Scratch;
use crate::support::{json, pourjudge, write};

fn numbers(input: &serde_json::Value) -> Vec<u32> {
    let words = input.as_str().unwrap().split_whitespace();
    words.map(|word| word.parse().unwrap()).collect()
}

#[test]
fn a_fault_on_long_paths_is_found_and_shrunk_the_same_way_for_one_seed() {
    let program = example("pour-water/wrong_answer/short_path_buffer.c");
    let run = |jobs| {
        let flags = ["--for", "5min", "--seed", "7", "--jobs", jobs];
        judged(["stress", "pour-water"], &program, &flags)
    };
    let (code, result) = run("1");
    assert_eq!((code, &result["verdict"]), (1, &json!("WA")));
    // No smaller jugs need more than 1,024 steps.
    let found = numbers(&result["counterexample"]["input"]);
    assert!(matches!(found[..], [_, 515..=520, _]), "{found:?}");
    assert_eq!(run("3").1, result);
}

#[test]
fn state_that_is_left_over_shrinks_to_two_tiny_cases() {
    let program = example("jugs/wrong_answer/jugs_not_emptied.c");
    let (_, result) = judged(
        ["stress", "jugs"],
        &program,
        &["--for", "5min", "--seed", "1"],
    );
    let found = numbers(&result["counterexample"]["input"]);
    assert!(
        found.len() == 6 && found.iter().all(|&number| number <= 3),
        "{found:?}"
    );
}

#[test]
fn a_right_program_passes_without_a_claim_of_completeness() {
    let mut command = pourjudge();
    command.args(["stress", "pour-count", "--for", "1ms"]);
    let (code, results) = json(command.arg(example("pour-count/accepted/chains.c")));
    let result = &results["submissions"][0];
    assert_eq!((code, &result["complete"]), (0, &json!(false)));
    assert!(result["checked"].as_u64() > Some(0) && results["seed"].is_u64());
}

pub(super) fn c_program(folder: &Path, name: &str, body: &str) -> PathBuf {
    let headers = "#include <stdio.h>\n#include <stdlib.h>\n";
    let source = format!("{headers}int main(int argc, char **argv) {{ {body} return 0; }}\n");
    write(folder, name, source)
}

/// Prints a count, then that many numbers from 1 to 999.
pub(super) const GENERATOR: &str = r#"srand(atoi(argv[1])); int n = 5 + rand() % 20; printf("%d\n", n);
    while (n--) printf(n ? "%d " : "%d\n", 1 + rand() % 999);"#;

/// Prints the sum of those numbers that are below `bound`.
pub(super) fn sum_below(bound: u32) -> String {
    format!(
        r#"int n, x, sum = 0; scanf("%d", &n);
        while (n-- && scanf("%d", &x) == 1) if (x < {bound}) sum += x; printf("%d\n", sum);"#
    )
}

#[test]
fn another_problem_takes_its_generator_and_solution_from_flags() {
    let folder = Scratch::new();
    let (folder, tests) = (folder.path(), folder.path().join("tests"));
    write(&tests, "1.in", "1\n5\n");
    write(&tests, "1.ans", "5\n");
    let generator = c_program(folder, "generator.c", GENERATOR);
    let right = c_program(folder, "right.c", &sum_below(1000));
    let wrong = c_program(folder, "wrong.c", &sum_below(900));
    let command = ["stress", text(&tests)];

    for (flags, missing) in [
        (&[][..], "--generator"),
        (&["--generator", text(&generator)], "--solution"),
    ] {
        let (code, results) = json(pourjudge().args(command).arg(&wrong).args(flags));
        assert!(code == 2 && results["error"].as_str().unwrap().contains(missing));
    }
    let flags = |generator| {
        [
            "--generator",
            generator,
            "--solution",
            text(&right),
            "--seed",
            "3",
        ]
    };
    let (code, result) = judged(
        command,
        &right,
        &[&flags(text(&generator))[..], &["--for", "50ms"]].concat(),
    );
    assert_eq!((code, &result["verdict"]), (0, &json!("AC")));

    let broken = c_program(folder, "broken.c", "abort();");
    let (code, result) = judged(command, &right, &flags(text(&broken)));
    assert_eq!((code, &result["verdict"]), (2, &json!("JE")));

    assert_eq!(judged(["run", text(&tests)], &wrong, &[]).0, 0);
    let (_, result) = judged(
        command,
        &wrong,
        &[&flags(text(&generator))[..], &["--save", text(&tests)]].concat(),
    );
    assert!(
        numbers(&result["counterexample"]["input"])[0] <= 6,
        "{result}"
    );
    assert_eq!(judged(["run", text(&tests)], &wrong, &[]).0, 1);
    assert_eq!(judged(["run", text(&tests)], &right, &[]).0, 0);
}

#[test]
fn the_small_input_for_feedback_is_never_a_hidden_test() {
    let folder = Scratch::new();
    let class = folder.path().join("class");
    for name in ["capped_depth", "equal_pots", "hundred_columns"] {
        let program = std::fs::read(example(&format!("pots/wrong_answer/{name}.c"))).unwrap();
        write(&class, &format!("{name}/pots.c"), program);
    }
    // One program fails all equal pots. `1 1 1` is the hidden test edges/01, and the second seed
    // draws `2 2 2` as a random one.
    for (seed, smallest_shown) in [("7", 2), ("8", 3)] {
        let grade = ["grade", "pots", text(&class), "--seed", seed, "--out"];
        let (_, results) = json(pourjudge().args(grade).arg(folder.path().join(seed)));
        let found = |at: usize| numbers(&results["submissions"][at]["counterexample"]["input"]);
        assert!(found(0)[0] > 50 && found(2)[1] == 100);
        assert_eq!(found(1), [smallest_shown; 3]);
    }
}
