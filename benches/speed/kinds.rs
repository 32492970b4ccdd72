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
if __name__ == '__main__': print(add(*map(int, sys.argv[1:] or input().split())))";
/// A program that may open a file takes longer to end, so it is compared only with itself.
const PYTHON_FILES: &str = "import sys
print(sum(map(int, (open(sys.argv[1]) if sys.argv[1:] else sys.stdin).read().split())))";
const JAVA: &str = "public class Add {
    static int add(int a, int b) { return a + b; }
    public static void main(String[] words) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(add(in.nextInt(), in.nextInt()));
    }
}";

/// A file of a problem: its path, its start, a piece in which `#` is a test's number, and its end.
type Part = [&'static str; 4];

const fn tests(start: &'static str, each: &'static str) -> Part {
    ["problem.toml", start, each, ""]
}

const INPUT: &str = "[[test]]\ninput = '# 0'\noutput = '#'\n";
const ARGUMENTS: &[Part] = &[tests("", "[[test]]\nargs = [#, 0]\noutput = '#'\n")];
const OWN_FILE: &[Part] = &[tests(
    "",
    "[[test]]\nargs = ['n']\nfiles = { n = '# 0' }\noutput = '#'\n",
)];
const SHARED_FILE: &[Part] = &[
    tests("", "[[test]]\nargs = ['n']\noutput = '5'\n"),
    ["files/n", "2 3", "", ""],
];
const SCRATCH: &[Part] = &[tests("files.scratch = true\n", INPUT)];
const PROCESSES: &[Part] = &[tests("limits.processes = 4\n", INPUT)];
const DRIVER: &[Part] = &[
    tests("language.c.entry = 'driver.c'\n", INPUT),
    [
        "include/c/driver.c",
        "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; return scanf(\"%d %d\", &a, &b) < 2 || printf(\"%d\", add(a, b)) < 0; }",
        "",
        "",
    ],
];
const CALL: &[Part] = &[tests("", "[[test]]\ncall = 'add(#, 0)'\nexpected = '#'\n")];
const CODE: &[Part] = &[tests("", "[[test]]\ncode = 'assert add(#, 0) == #'\n")];
const PYTHON_UNITS: Part = tests("unit_tests.files = ['test_add.py']", "");
const UNITTEST: &[Part] = &[
    PYTHON_UNITS,
    [
        "test_add.py",
        "import unittest\nfrom add import add\nclass Add(unittest.TestCase):\n",
        " def test_#(self): self.assertEqual(add(#, 0), #)\n",
        "",
    ],
];
const PYTEST: &[Part] = &[
    PYTHON_UNITS,
    [
        "test_add.py",
        "from add import add\n",
        "def test_#(): assert add(#, 0) == #\n",
        "",
    ],
];
const JUNIT: &[Part] = &[
    tests(
        "unit_tests.files = ['AddTest.java']\nlanguage.java.jars = ['junit4.jar', 'hamcrest-core.jar']",
        "",
    ),
    [
        "AddTest.java",
        "public class AddTest {",
        "@org.junit.Test public void t#() { org.junit.Assert.assertEquals(#, Add.add(#, 0)); }\n",
        "}",
    ],
];

/// The numbers of tests between which the slope is taken, which leaves out what a command costs once.
const MANY: [usize; 2] = [50, 650];
const FEW: [usize; 2] = [2, 14];

/// The name, program, problem, sizes and target of each row.
type Kind = (
    &'static str,
    &'static str,
    &'static [Part],
    [usize; 2],
    Option<f64>,
);

const KINDS: &[Kind] = &[
    ("C, with arguments", "add.c", ARGUMENTS, MANY, Some(1.2)),
    (
        "C, with a file of its own",
        "add.c",
        OWN_FILE,
        MANY,
        Some(1.2),
    ),
    (
        "C, with the problem's file",
        "add.c",
        SHARED_FILE,
        MANY,
        Some(1.2),
    ),
    ("C, with a writable folder", "add.c", SCRATCH, MANY, None),
    ("C, with processes allowed", "add.c", PROCESSES, MANY, None),
    ("C, under a driver", "add.c", DRIVER, MANY, None),
    (
        "Python, with arguments",
        "add.py",
        ARGUMENTS,
        MANY,
        Some(1.2),
    ),
    (
        "Python, with a file of its own",
        "files.py",
        OWN_FILE,
        MANY,
        Some(1.2),
    ),
    ("Python, a call", "add.py", CALL, MANY, Some(1.0)),
    ("Python, code", "add.py", CODE, FEW, None),
    ("Python, unittest", "add.py", UNITTEST, [2, 42], None),
    ("Python, pytest", "add.py", PYTEST, FEW, None),
    ("Java, JUnit 4", "Add.java", JUNIT, FEW, None),
];

pub fn each_kind(bench: &Bench) {
    for (name, source) in [
        ("add.c", C),
        ("add.py", PYTHON),
        ("files.py", PYTHON_FILES),
        ("Add.java", JAVA),
    ] {
        bench.write(name, source);
    }
    for (row, &(name, program, parts, sizes, most)) in KINDS.iter().enumerate() {
        let usual_sizes = if program.ends_with("java") {
            sizes
        } else {
            MANY
        };
        let problems = [
            (format!("kind{row}-"), parts, sizes),
            (format!("usual{row}-"), &[tests("", INPUT)], usual_sizes),
        ];
        let [time, usual] = medians(7, || {
            problems.each_ref().map(|(prefix, parts, sizes)| {
                let [few, many] = sizes.map(|size| {
                    let folder = format!("{prefix}{size}");
                    write_problem(bench, &folder, parts, size);
                    seconds(|| {
                        succeed(&mut bench.pourjudge(&format!("run {folder} {program} --jobs=1")))
                    })
                });
                (many - few) / (sizes[1] - sizes[0]) as f64
            })
        });
        compare(
            name,
            time,
            "with input",
            usual,
            most.map_or(Target::None, Target::AtMost),
        );
    }
}

fn write_problem(bench: &Bench, folder: &str, parts: &[Part], size: usize) {
    for [path, start, each, end] in parts {
        let pieces = String::from_iter((0..size).map(|it| each.replace('#', &it.to_string())));
        bench.write(&format!("{folder}/{path}"), format!("{start}{pieces}{end}"));
    }
    for jar in ["junit4.jar", "hamcrest-core.jar"]
        .iter()
        .filter(|it| parts[0][1].contains(*it))
    {
        let bytes = std::fs::read(format!("/usr/share/java/{jar}"));
        bench.write(
            &format!("{folder}/{jar}"),
            bytes.expect("the package junit4 is installed"),
        );
    }
}
