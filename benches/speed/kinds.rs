//! What each kind of test costs, against a test with only input.

use crate::bench::{Bench, Target, compare, medians, seconds, succeed};

/// Each takes two numbers from its arguments, a file or its input, and prints their sum.
const C: &str = r#"#include <stdio.h>
#include <stdlib.h>
int add(int a, int b) { return a + b; }
int main(int count, char **words) {
    int a, b;
    if (count == 3) a = atoi(words[1]), b = atoi(words[2]);
    else if (fscanf(count == 2 ? fopen(words[1], "r") : stdin, "%d %d", &a, &b) != 2) return 1;
    printf("%d\n", add(a, b));
}"#;
const PYTHON: &str = "import sys
def add(a, b): return a + b
if __name__ == '__main__':
    words = sys.argv[1:]
    if len(words) < 2: words = (open(words[0]) if words else sys.stdin).read().split()
    print(add(*map(int, words)))";

/// A test, in which `#` is its number.
const INPUT: &str = "[[test]]\ninput = '# 0'\noutput = '#'\n";
const ARGUMENTS: &str = "[[test]]\nargs = [#, 0]\noutput = '#'\n";
const FILE: &str = "[[test]]\nargs = ['n.txt']\nfiles = { 'n.txt' = '# 0' }\noutput = '#'\n";
const SHARED_FILE: &str = "[[test]]\nargs = ['shared.txt']\noutput = '5'\n";
const CALL: &str = "[[test]]\ncall = 'add(#, 0)'\nexpected = '#'\n";

/// A kind of test: its name, the program, the settings, the text of a test, and its target.
type Kind = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    Option<f64>,
);

const KINDS: &[Kind] = &[
    ("C, with arguments", "add.c", "", ARGUMENTS, Some(1.2)),
    ("C, with a file of its own", "add.c", "", FILE, Some(1.2)),
    (
        "C, with the problem's file",
        "add.c",
        "",
        SHARED_FILE,
        Some(1.2),
    ),
    ("Python, with arguments", "add.py", "", ARGUMENTS, Some(1.2)),
    (
        "Python, with a file of its own",
        "add.py",
        "",
        FILE,
        Some(1.2),
    ),
    (
        "Python, with the problem's file",
        "add.py",
        "",
        SHARED_FILE,
        Some(1.2),
    ),
    ("Python, a call", "add.py", "", CALL, Some(1.0)),
];

pub fn each_kind(bench: &Bench) {
    bench.write("add.c", C);
    bench.write("add.py", PYTHON);
    // The slope between two sizes leaves out what a command costs once.
    let cost = |program: &str, settings: &str, test: &str, sizes: [usize; 2]| {
        let [few, many] = sizes.map(|size| {
            let tests = String::from_iter((0..size).map(|it| test.replace('#', &it.to_string())));
            let name = if test == SHARED_FILE {
                "shared"
            } else {
                "kind"
            };
            bench.write("shared/files/shared.txt", "2 3");
            bench.write(
                &format!("{name}/problem.toml"),
                format!("{settings}\n{tests}"),
            );
            seconds(|| succeed(&mut bench.pourjudge(&format!("run {name} {program} --jobs=1"))))
        });
        (many - few) / (sizes[1] - sizes[0]) as f64
    };
    for &(name, program, settings, test, most) in KINDS {
        let [time, input] = medians(7, || {
            [
                cost(program, settings, test, [50, 650]),
                cost(program, "", INPUT, [50, 650]),
            ]
        });
        compare(
            name,
            time,
            "with input",
            input,
            Target::AtMost(most.unwrap()),
        );
    }
}
