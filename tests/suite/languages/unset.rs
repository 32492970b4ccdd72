//! A program that reads a variable before setting it gets the same grade every time.

use std::process::Command;

use super::{Workspace, says};
use crate::support::{self, installed, repository, skip};

fn compiler_can_fill() -> bool {
    let flags = [
        "-ftrivial-auto-var-init=zero",
        "-fsyntax-only",
        "-xc",
        "/dev/null",
    ];
    let output = Command::new("cc").args(flags).output().unwrap();
    output.status.success() || skip("the compiler cannot fill local variables")
}

/// `left` returns what `litter` left on the stack, unless the compiler fills its array.
const LITTER: &str = "\
    __attribute__((noinline)) static void litter(void) { volatile int a[99]; for (int i = 0; i < 99; i++) a[i] = 7; }\n\
    __attribute__((noinline)) static int left(void) { volatile int a[99]; return a[50]; }\n";

#[test]
fn an_unset_local_is_zero() {
    if !compiler_can_fill() {
        return;
    }
    let workspace = Workspace::new();
    let code = format!(
        "#include <stdio.h>\n{LITTER}int main(void) {{ litter(); printf(\"%d\", 5 + left()); }}"
    );
    workspace.judge("a.c", &code, "AC");
    if installed("g++") {
        workspace.judge("a.cpp", &code, "AC");
    }
}

#[test]
fn filling_a_large_local_costs_no_verdict() {
    let workspace = Workspace::new();
    let calls = "#include <stdio.h>\n\
        __attribute__((noinline)) static int f(int n) { char a[SIZE]; volatile char *p = a; *p = 1; return (n ? f(n - 1) : 0) + *p; }\n\
        int main(void) { long sum = 0; for (int i = 0; i < TIMES; i++) sum += f(DEPTH); printf(\"%d\", sum ? 5 : 0); }";
    for (times, depth, flag) in [
        ("500000", "0", "--time-limit=300ms"),
        ("1", "35", "--memory-limit=32MiB"),
    ] {
        let code = calls
            .replace("SIZE", "1 << 20")
            .replace("TIMES", times)
            .replace("DEPTH", depth);
        workspace.write("a.c", code);
        let (_, document) =
            support::json(workspace.pourjudge().args(["run", "./sum", "a.c", flag]));
        assert_eq!(document["submissions"][0]["verdict"], "AC", "{document:#}");
    }
}

#[test]
fn addresses_are_the_same_in_every_run() {
    let fixed = Command::new("setarch").args(["-R", "true"]).output();
    if !fixed.is_ok_and(|it| it.status.success()) && !skip("this host keeps addresses random") {
        return;
    }
    let workspace = Workspace::new();
    let code = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int a; printf(\"%p %p\", &a, malloc(1)); }";
    let [first, second] =
        [(); 2].map(|()| workspace.judge("a.c", code, "WA")["detail"]["output"].take());
    assert!(first.is_string() && first == second, "{first} {second}");
}

#[test]
fn searches_expose_an_unset_local_and_name_it() {
    if !compiler_can_fill() {
        return;
    }
    let workspace = Workspace::new();
    let solver = std::fs::read_to_string(repository("reference/pots/accepted/bfs.c")).unwrap();
    let fault = "__attribute__((constructor)) static void stray(void) { volatile int n; if (n) puts(\"?\"); }";
    workspace.write("a.c", solver + fault);
    workspace
        .pourjudge()
        .args(["run", "pots", "a.c"])
        .assert()
        .success();
    for search in [["exhaust", "--up-to=3"], ["stress", "--for=1s"]] {
        let (code, document) =
            support::json(workspace.pourjudge().args(search).args(["pots", "a.c"]));
        assert_eq!(code, 1);
        says(
            &document,
            "/submissions/0/counterexample/detail/hint",
            "before setting it",
        );
    }
}

#[test]
fn an_endless_loop_gets_a_plain_build_only_if_filling_could_be_why() {
    let workspace = Workspace::with_own_host();
    let once = "#include <stdio.h>\nint main(void) { char a[9999]; int n; for (;;) { LOCAL scanf(\"%s%d%s\", a, &n, b); } }";
    let mut builds = 0;
    for (local, is_rebuilt) in [
        ("char b[9];", false),
        ("char b[999];", true),
        ("char b[n % 9 + 9];", true),
    ] {
        workspace.write("a.c", once.replace("LOCAL", local));
        let line = ["run", "./sum", "a.c", "--time-limit=50ms"];
        let (_, document) = support::json(workspace.pourjudge().args(line));
        let result = &document["submissions"][0];
        assert_eq!(result["verdict"], "TLE");
        // The others are the graded build and the one that explains.
        let before = std::mem::replace(&mut builds, workspace.cached("program.out").len());
        if compiler_can_fill()
            && result["provenance"]["compiler"]
                .as_str()
                .unwrap()
                .contains("gcc")
        {
            assert_eq!(builds - before, 2 + usize::from(is_rebuilt), "{local}");
        }
    }
}
