//! What arguments, files and calls add to the cost of a test.

use crate::bench::{Bench, Target, compare, medians, seconds, succeed};

const SIZES: [usize; 2] = [50, 450];

const C: &str = "#include <stdio.h>\nint main(void) { puts(\"5\"); }";
const PYTHON: &str = "def add(a, b): return a + b\nif __name__ == '__main__': print(add(2, 3))";

const KINDS: [(&str, &str); 4] = [
    ("input", "input = '2 3'\noutput = '5'"),
    ("args", "args = [2, 3]\noutput = '5'"),
    ("files", "files = { 'numbers.txt' = '2 3' }\noutput = '5'"),
    ("call", "call = 'add(2, 3)'\nexpected = '5'"),
];

pub fn each_kind(bench: &Bench) {
    bench.write("add.c", C);
    bench.write("add.py", PYTHON);
    for (kind, keys) in KINDS {
        for size in SIZES {
            bench.write(
                &format!("{kind}{size}/problem.toml"),
                format!("[[test]]\n{keys}\n").repeat(size),
            );
        }
    }
    let cost = |kind: &str, program: &str| {
        let [few, many] = SIZES.map(|size| {
            seconds(|| {
                succeed(&mut bench.pourjudge(&format!("run {kind}{size} {program} --jobs=1")))
            })
        });
        (many - few) / (SIZES[1] - SIZES[0]) as f64
    };
    for (language, program) in [("C", "add.c"), ("Python", "add.py")] {
        let [input, args, files] = medians(5, || {
            ["input", "args", "files"].map(|kind| cost(kind, program))
        });
        for (kind, time) in [("arguments", args), ("a file", files)] {
            compare(
                &format!("{language}, a test with {kind}"),
                time,
                "with input",
                input,
                Target::AtMost(1.2),
            );
        }
    }
    let [input, call] = medians(5, || ["input", "call"].map(|kind| cost(kind, "add.py")));
    compare(
        "Python, a call",
        call,
        "with input",
        input,
        Target::AtMost(1.0),
    );
}
