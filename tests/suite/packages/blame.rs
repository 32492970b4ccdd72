//! What a submission prints or does never makes its fault the problem's, or earns it a second try.

use super::*;
use crate::support::installed;

fn with_checker(name: &str, source: &str) -> Scratch {
    let settings = format!("[checker]\nprogram = '{name}'\nprotocol = 'testlib'\n");
    Scratch::with(&[
        ("p/problem.toml", &settings),
        (&format!("p/{name}"), source),
    ])
    .tests("p", &[1])
}

fn printing(text: &str) -> String {
    program(&format!("puts({text:?});"))
}

/// Each accepts `1`, crashes on `crash`, and rejects anything else by quoting it.
const CHECKERS: [(&str, &str, &str); 6] = [
    (
        "python3",
        "check.py",
        "import sys\nassert __name__ == '__main__'\ntext = open(sys.argv[2]).read().strip()\n\
         assert text != 'crash'\nsys.exit(None if text == '1' else text)",
    ),
    (
        "python3",
        "thread.py",
        "import os, sys, threading\ndef check():\n text = open(sys.argv[2]).read().strip()\n \
         assert text != 'crash'\n os._exit(text != '1')\nthreading.Thread(target=check).start()",
    ),
    (
        "javac",
        "Apart.java",
        "class Apart { public static void main(String[] args) throws Exception {\n\
         String text = new java.util.Scanner(new java.io.File(args[1])).next();\n\
         new Thread(() -> System.exit(text.equals(\"crash\") ? 1 / 0 : text.equals(\"1\") ? 0 : 1)).start(); } }",
    ),
    (
        "node",
        "check.js",
        "const text = require('fs').readFileSync(process.argv[3], 'utf8').trim();\n\
         if (text == 'crash') throw Error(); if (text != '1') console.error(text), process.exit(1);",
    ),
    (
        "javac",
        "Check.java",
        "import java.nio.file.*; class Check { public static void main(String[] args) throws Exception {\n\
         String text = new String(Files.readAllBytes(Paths.get(args[1]))).trim();\n\
         if (text.equals(\"crash\")) throw new Exception();\n\
         if (!text.equals(\"1\")) { System.err.println(text); System.exit(1); } } }",
    ),
    (
        "go",
        "check.go",
        "package main\nimport \"os\"\nfunc main() { text, _ := os.ReadFile(os.Args[2])\n\
         if string(text) == \"crash\\n\" { panic(0) }\n\
         if string(text) != \"1\\n\" { os.Stderr.Write(text); os.Exit(1) } }",
    ),
];

#[test]
fn a_checker_that_quotes_the_output_is_told_from_one_that_crashes() {
    for (_, name, source) in CHECKERS.into_iter().filter(|(tool, ..)| installed(tool)) {
        let scratch = with_checker(name, source);
        for (output, expected) in [
            ("1", "AC 100"),
            ("Traceback (most recent call last):", "WA 0"),
            ("partially correct (1)", "WA 0"),
            ("crash", "JE null"),
        ] {
            assert_eq!(
                scratch.grade(&printing(output)),
                expected,
                "{name}: {output}"
            );
        }
    }
}

#[test]
fn a_lost_dialogue_is_not_repeated() {
    let settings =
        "[limits]\ntime = '200ms'\n[interactor]\nprogram = 'ask.c'\nprotocol = 'testlib'\n";
    // It ends only after the submission has, and wants to hear 1.
    let interactor =
        program("while (getchar() != EOF) {} int usleep(unsigned); usleep(20000); return n != 1;");
    let scratch =
        Scratch::with(&[("p/problem.toml", settings), ("p/ask.c", &interactor)]).tests("p", &[1]);
    let log = scratch.path().join("log");
    let late = "while (clock() < CLOCKS_PER_SEC / 100 * 21) {}";
    for (guess, ending, expected, runs) in [
        (2, "raise(SIGKILL);", "RE 0", 1),
        (2, late, "TLE 0", 1),
        (1, late, "TLE 0", 3),
    ] {
        scratch.write("log", "");
        // The run that explains a failure comes after the verdict, and is not counted.
        let source = format!(
            "#include <signal.h>\n#include <stdio.h>\n#include <time.h>\n\
             extern int __asan_init() __attribute__((weak));\n\
             int main(void) {{ if (__asan_init) return 0; fputc('x', fopen({log:?}, \"a\")); puts(\"{guess}\"); fflush(NULL); {ending} }}"
        );
        assert_eq!(
            grade(&scratch.judge_on("p --no-sandbox", &source)),
            expected
        );
        assert_eq!(log.metadata().unwrap().len(), runs, "{guess} {ending}");
    }
}

#[test]
fn a_name_that_no_folder_can_hold_is_not_the_hosts_fault() {
    let scratch = Scratch::new().tests("p", &[1]);
    let files = [
        ("main.c".to_owned(), program(ECHO)),
        ("h".repeat(300) + ".h", String::new()),
    ];
    scratch.write("long.zip", crate::support::zip(files));
    assert_eq!(
        grade(&scratch.json("run p long.zip").1["submissions"][0]),
        "UNGRADED null"
    );
}
