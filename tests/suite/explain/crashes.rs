//! A crash names its line, and what went wrong there.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{double, explanation, judged, place};
use crate::support::{can_run, installed};

const C: &str =
    "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";
const CPP: &str = "#include <cstdio>\n#include <queue>\n#include <string>\n#include <vector>\n";

/// Each program has its fault on the line with `HERE`, and must be told `words` of it.
fn assert_placed(programs: &[(&str, String, &str)]) {
    let scratch = double();
    let programs = Vec::from_iter(programs.iter().filter(|it| can_run(Path::new(it.0))));
    for (name, code, _) in &programs {
        scratch.write(name, code);
    }
    let names = Vec::from_iter(programs.iter().map(|it| it.0)).join(" ");
    let (_, results) = scratch.json(&format!("run double {names}"));
    for (index, (name, code, words)) in programs.into_iter().enumerate() {
        let result = &results["submissions"][index];
        let (number, line) = (1..)
            .zip(code.lines())
            .find(|it| it.1.contains("HERE"))
            .unwrap();
        let (fault, said) = (&result["detail"]["fault"], explanation(result));
        assert_eq!(
            place(fault),
            format!("{name}:{number}: {}", line.trim()),
            "{said}"
        );
        assert!(
            fault["message"].as_str().unwrap().contains(words),
            "{name}: {said}"
        );
    }
}

fn in_main(headers: &str, body: &str) -> String {
    format!("{headers}int main() {{\n  int n;\n  scanf(\"%d\", &n);\n  {body} // HERE\n}}\n")
}

#[test]
fn c_faults() {
    let c = |body| in_main(C, body);
    assert_placed(&[
        (
            "index.c",
            c("static int t[9]; t[n] = 1; printf(\"%d\", t[n % 9]);"),
            "outside its array",
        ),
        (
            "heap.c",
            c("int *p = calloc(n, 4); printf(\"%d\", p[n] & 1);"),
            "outside an array",
        ),
        (
            "string.c",
            c("char s[4]; sprintf(s, \"%d%d%d\", n, n, n); puts(s);"),
            "outside an array",
        ),
        (
            "freed.c",
            c("int *p = malloc(4); free(p); printf(\"%d\", *p & 1);"),
            "after it was freed",
        ),
        ("address.c", c("sscanf(\"1\", \"%d\", n);"), "no address"),
        (
            "zero.c",
            c("printf(\"%d\", 100 / (n - 21));"),
            "divided by zero",
        ),
        ("assert.c", c("assert(n < 9);"), "assertion fails"),
        ("large.c", c("printf(\"%d\", n * 1000000000);"), "too large"),
    ]);
}

#[test]
fn cpp_faults() {
    let cpp = |body| in_main(CPP, body);
    assert_placed(&[
        (
            "vector.cpp",
            cpp("std::vector<int> v(3); printf(\"%d\", v[n] & 1);"),
            "outside its vector",
        ),
        (
            "queue.cpp",
            cpp("std::queue<int> q; printf(\"%d\", q.front() & 1);"),
            "empty",
        ),
        (
            "at.cpp",
            cpp("std::string s; s.at(n);"),
            "`std::out_of_range`",
        ),
    ]);
}

#[test]
fn tracebacks() {
    let java = "import java.util.*;\npublic class Ada {\n  static void take(List<Integer> list) {\n    list.get(3); // HERE\n  }\n  public static void main(String[] args) { take(new ArrayList<>()); }\n}";
    let caught = "import traceback\ntry:\n    {}[1]\nexcept KeyError:\n    traceback.print_exc()\nint('x')  # HERE\n";
    assert_placed(&[
        (
            "deep.py",
            "import json\ndef f():\n    json.loads('{')  # HERE\nf()\n".into(),
            "An exception",
        ),
        ("caught.py", caught.into(), "`ValueError`"),
        (
            "endless.py",
            "def f():\n    f()  # HERE\nf()\n".into(),
            "`RecursionError`",
        ),
        ("first.java", java.into(), "`IndexOutOfBoundsException`"),
        (
            "none.rs",
            "fn main() {\n    std::env::args().nth(5).unwrap(); // HERE\n}".into(),
            "`None`",
        ),
        (
            "nil.go",
            "package main\nfunc main() {\n\tvar m map[int]int\n\tm[1] = 1 // HERE\n}".into(),
            "map",
        ),
        (
            "grid.js",
            "const f = a => {\n  a[2][0]; // HERE\n};\n[[]].forEach(f);".into(),
            "`undefined`",
        ),
        (
            "module.mjs",
            "let a;\nJSON.parse('{'); // HERE\n".into(),
            "`SyntaxError`",
        ),
        (
            "text.js",
            "let a;\nthrow 'no'; // HERE\n".into(),
            "An exception",
        ),
    ]);
}

#[test]
fn an_endless_recursion_has_its_line_although_it_uses_up_the_memory() {
    let c = "int f(int n) { volatile int a[9] = {n}; return f(n + 1) * f(a[0]); } // HERE\nint main() { return f(0); }";
    let java = "class A {\n  static int f(int n) { return f(n + 1) * 2; } // HERE\n  public static void main(String[] a) { f(0); }\n}";
    // A trace with no repeated frame is too long to be read whole.
    let python = "def f():\n    g()\ndef g():\n    f()\nf()\n";
    assert_placed(&[
        ("deep.c", c.into(), "nested too deeply"),
        ("deep.java", java.into(), "nested too deeply"),
        (
            "deep.js",
            "const f = n => f(n + 1) * 2; // HERE\nf(0);".into(),
            "nested too deeply",
        ),
    ]);
    if installed("python3") {
        let scratch = double();
        scratch.write("a.py", python);
        let said = explanation(&judged(&scratch, "run double a.py"));
        assert!(said.contains("error: RecursionError"), "{said}");
    }
}

#[test]
fn a_deep_recursion_that_ends_is_not_blamed_for_a_large_table() {
    let scratch = double();
    let code = "#include <stdlib.h>\n#include <string.h>\nint f(int n) { volatile char a[1000] = {1}; return n ? f(n - 1) + a[0] : 0; }\nint main() { char *volatile table = malloc(300 << 20); f(12000); memset(table, 1, 300 << 20); return table[9] - 1; }";
    scratch.write("a.c", code);
    let said = explanation(&judged(&scratch, "run double a.c --memory-limit 256MiB"));
    assert!(
        said.contains("a table that is too large") && !said.contains("fault:"),
        "{said}"
    );
}

#[test]
fn files_with_one_name_or_with_spaces_are_told_apart() {
    let scratch = double();
    scratch.write(
        "j/a/Main.java",
        "package a;\npublic class Main { public static void main(String[] s) { b.Util.f(); } }",
    );
    scratch.write("j/a/Util.java", "package a;\nclass Util {}\n");
    scratch.write("j/b/Util.java", "package b;\npublic class Util { public static int f() { return new int[0][0].length + (new int[0])[1]; } }");
    scratch.write("n/main.js", "require('./my util.js');");
    scratch.write("n/my util.js", "\nnull[0];");
    for (tool, folder, file) in [
        ("javac", "j", "b/Util.java:2:"),
        ("node", "n", "my util.js:2:"),
    ] {
        if installed(tool) {
            let said = explanation(&judged(&scratch, &format!("run double {folder}")));
            assert!(said.contains(file), "{said}");
        }
    }
}

#[test]
fn a_fault_replaces_the_guess_at_a_broken_limit() {
    if !installed("g++") {
        return;
    }
    let scratch = double();
    // With no `return`, the optimiser may take it that the loop never ends.
    let code = "volatile int sink;\nint count(int n) {\n  for (int i = 0; i < n; i++) sink = i;\n}\nint main() { count(5); for (;;) sink = 1; }";
    scratch.write("return.cpp", code);
    let said = explanation(&judged(
        &scratch,
        "run double return.cpp --time-limit 100ms",
    ));
    assert!(
        said.contains("without returning a value. return.cpp:2:"),
        "{said}"
    );
    assert!(
        said.contains("warning: return.cpp:4:") && !said.contains("Look for"),
        "{said}"
    );

    let code = "#include <unistd.h>\nstruct { int table[4], is_busy; } s;\nvolatile int last = 4;\nint main() {\n  s.table[last] = 1;\n  while (*(volatile int *)&s.is_busy) pause();\n}";
    scratch.write("sleep.c", code);
    let said = explanation(&judged(&scratch, "run double sleep.c --time-limit 100ms"));
    assert!(
        said.starts_with("TLE") && said.contains("sleep.c:5:"),
        "{said}"
    );
    assert!(!said.contains("Look for"), "{said}");

    scratch.write(
        "hash.c",
        "int main() { for (volatile int h = 1;; h = h * 31 + 1); }",
    );
    let said = explanation(&judged(&scratch, "run double hash.c --time-limit 100ms"));
    assert!(
        said.contains("too large") && said.contains("Look for a loop"),
        "{said}"
    );

    scratch.write("loop.c", "int main() { for (;;); }");
    let said = explanation(&judged(&scratch, "run double loop.c --time-limit 100ms"));
    assert!(
        said.contains("Look for a loop") && !said.contains("fault:"),
        "{said}"
    );
}

#[test]
fn only_warnings_that_can_explain_a_failure_are_shown() {
    let scratch = double();
    let code = "#include <stdio.h>\nint main() {\n  int n, unused, twice;\n  char word[9];\n  long wide = 1;\n  scanf(\"%d\", &n);\n  sscanf(\"a\", \"%s\", &word);\n  if (n < 0 && n > -9 || n == 1) twice = 2 * n;\n  printf(\"%lld\", wide);\n  printf(\"%f\", n);\n  printf(\"%d\", twice);\n}";
    scratch.write("w.c", code);
    let result = judged(&scratch, "run double w.c");
    let warnings = result["detail"]["warnings"].as_array().unwrap();
    let lines = Vec::from_iter(warnings.iter().map(|it| &it["place"]["line"]));
    assert_eq!(lines, [10, 11], "{warnings:#?}");

    scratch.write(
        "w.c",
        code.replace("printf(\"%lld\", wide);", "puts(\"42\"); return 0;"),
    );
    let result = judged(&scratch, "run double w.c");
    assert!(
        result["verdict"] == "AC" && result["detail"].is_null(),
        "{result}"
    );
}

#[test]
fn the_line_is_the_students_under_a_driver_and_in_a_project() {
    let scratch = double();
    scratch.write("ada.py", "def median(values):\n    return values[99]\n");
    let fault = &judged(&scratch, "run median ada.py")["detail"]["fault"];
    assert_eq!(place(fault), "ada.py:2: return values[99]");

    scratch.write(
        "double/problem.toml",
        "[language.c]\nentry = 'main.c'\nflags = ['-Werror']",
    );
    let driver =
        "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\", twice(21)); }";
    scratch.write("double/include/c/main.c", driver);
    scratch.write(
        "bo/src/work.c",
        "#include \"table.h\"\nint twice(int n) { return look(n); }\nint main(void) {}",
    );
    scratch.write(
        "bo/lib/table.h",
        "int table[3] = {1};\nstatic int look(int n) { return table[n] & 1; }",
    );
    let fault = &judged(&scratch, "run double bo")["detail"]["fault"];
    assert!(place(fault).starts_with("lib/table.h:2: static"), "{fault}");
}

#[test]
fn a_search_explains_its_counterexample() {
    let scratch = double();
    scratch.write(
        "a.c",
        in_main(C, "static int t[1]; t[n] = 1; printf(\"%d\", t[0]);"),
    );
    let found = &judged(&scratch, "stress pots a.c --seed 1")["counterexample"];
    assert!(
        place(&found["detail"]["fault"]).starts_with("a.c:8:"),
        "{found}"
    );
}

#[test]
fn without_sanitizers_doctor_says_so_and_judging_goes_on() {
    let scratch = double();
    assert_eq!(
        scratch.json("doctor c").1["languages"][0]["sanitizer"]["status"],
        "ok"
    );

    // A compiler that links no sanitizer, as where their libraries are not installed.
    let real = which::which("gcc").unwrap();
    let specs = scratch.write("bare.specs", "*link:\n+ %{%:sanitize(address):-labsent}\n");
    let probe = format!(
        "c_compiler \"$1\" c; c_linker \"$1\"; cc={}; c_sanitizers",
        scratch.join("cc").display()
    );
    let wrapper = format!("#!/bin/sh\nexec {real:?} -specs={specs:?} \"$@\"\n");
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(scratch.write("cc", wrapper), executable).unwrap();
    scratch.write(
        "config/pourjudge/languages.toml",
        format!("[c]\nprobe = '{probe}'"),
    );
    scratch.write("a.c", in_main(C, "sscanf(\"1\", \"%d\", n);"));
    let run = |line| {
        crate::support::json(
            scratch
                .command(line)
                .env("XDG_CONFIG_HOME", scratch.join("config")),
        )
    };
    let (code, checkup) = run("doctor c");
    assert_eq!(
        (
            code,
            checkup["languages"][0]["sanitizer"]["status"].as_str()
        ),
        (0, Some("missing"))
    );
    let said = explanation(&run("run double a.c").1["submissions"][0]);
    assert!(said.starts_with("RE") && !said.contains("fault:"), "{said}");
    assert!(said.contains("warning: a.c:8:"), "{said}");
}
