//! What every runtime must offer within 64 MiB, and how its failures are explained.

use super::{Workspace, says};
use crate::support::installed;

/// Programs of one language. Each prints 5 unless it is meant to fail.
struct Programs {
    tool: &'static str,
    language: &'static str,
    /// Keeps 48 MiB, and makes garbage many times the limit.
    large: &'static str,
    /// Recurses 100,000 deep.
    deep: &'static str,
    /// Prints `é` and a Chinese character before the 5.
    unicode: &'static str,
    /// Fills memory bit by bit, and asks for too much at once.
    hogs: [&'static str; 2],
    /// Fails with a message that has `boom` in it.
    throws: &'static str,
}

fn try_all(programs: &Programs, wrap: fn(&str) -> String) {
    if !installed(programs.tool) {
        return;
    }
    let workspace = Workspace::new();
    let judge = |code: &str, verdict| {
        workspace.write("program", wrap(code));
        workspace.expect(&["program", "--language", programs.language], verdict)
    };
    judge(programs.large, "AC");
    judge(programs.deep, "AC");
    for hog in programs.hogs {
        judge(hog, "MLE");
    }
    let result = judge(programs.throws, "RE");
    says(&result, "/message", "boom");
    assert!(!result.to_string().contains("/pourjudge/v1/"), "{result:#}");
    workspace.write("sum/1.out", "é水5\n");
    judge(programs.unicode, "AC");
}

#[test]
fn cpp() {
    let programs = Programs {
        tool: "g++",
        language: "cpp",
        large: "static char wide[416 << 20]; for (int i = 0; i < 48 << 20; i += 99) ((volatile char *) wide)[i] = 1; puts(\"5\");",
        deep: "printf(\"%d\", depth(100000) / 20000);",
        unicode: "puts(\"é水5\");",
        hogs: [
            "for (;;) *(new volatile char[4000]) = 1;",
            "*(new volatile char[1ull << 50]) = 1;",
        ],
        throws: "struct Boom : std::exception { const char *what() const noexcept { return \"boom\"; } }; throw Boom();",
    };
    try_all(&programs, |code| {
        format!(
            "#include <cstdio>\n#include <exception>\n\
             int depth(int n) {{ volatile char frame[300]; frame[0] = 1; return n ? depth(n - 1) + frame[0] : 0; }}\n\
             int main() {{ {code} }}"
        )
    });
}

#[test]
fn rust() {
    let programs = Programs {
        tool: "rustc",
        language: "rust",
        large: "println!(\"{}\", keep(vec![5u8; 48 << 20])[9]);",
        deep: "std::thread::spawn(|| println!(\"{}\", depth(100_000) / 20_000)).join().unwrap();",
        unicode: "println!(\"é水5\");",
        hogs: [
            "loop { keep(vec![1u8; 4000].leak()); }",
            "keep(vec![1u8; 1 << 50]);",
        ],
        throws: "panic!(\"boom\");",
    };
    try_all(&programs, |code| {
        format!(
            "use std::hint::black_box as keep;\n\
             fn depth(n: u32) -> u32 {{ let frame = [1; 64]; if n == 0 {{ 0 }} else {{ depth(n - 1) + keep(&frame)[0] }} }}\n\
             fn main() {{ {code} }}"
        )
    });
}

const PYTHON: Programs = Programs {
    tool: "python3",
    language: "python",
    large: "kept = b'x' * (48 << 20)\nfor _ in range(2000): [0] * 20000\nprint(5)",
    deep: "import sys\nsys.setrecursionlimit(10**6)\n\
           def depth(n): return n and depth(n - 1) + 1\nprint(depth(100000) // 20000)",
    unicode: "print('é水5')",
    hogs: [
        "kept = []\nwhile True: kept.append([0] * 999)",
        "bytearray(1 << 50)",
    ],
    throws: "try: {}[1]\nexcept KeyError: raise ValueError('boom')",
};

#[test]
fn python() {
    try_all(&PYTHON, str::to_owned);
}

#[test]
fn pypy() {
    try_all(
        &Programs {
            tool: "pypy3",
            language: "pypy",
            ..PYTHON
        },
        str::to_owned,
    );
}

#[test]
fn java() {
    let programs = Programs {
        tool: "javac",
        language: "java",
        large: "kept = new byte[48 << 20]; Object all = kept; for (int i = 0; i < 9999; i++) kept = new int[9999]; System.out.println(all == kept ? 0 : 5);",
        deep: "System.out.println(depth(100000) / 20000);",
        unicode: "System.out.println(\"é水5\");",
        hogs: [
            "while (true) kept = new Object[] { kept, new int[999] };",
            "kept = new long[1 << 30];",
        ],
        throws: "throw new IllegalStateException(\"boom\");",
    };
    try_all(&programs, |code| {
        format!(
            "class Solution {{ static Object kept; static int depth(int n) {{ return n == 0 ? 0 : depth(n - 1) + 1; }}\n\
             public static void main(String[] args) {{ {code} }} }}"
        )
    });
}

#[test]
fn go() {
    let programs = Programs {
        tool: "go",
        language: "go",
        large: "all := fill(48 << 20); for i := 0; i < 999; i++ { kept = [][]byte{fill(400000)} }; fmt.Println(all[0])",
        deep: "fmt.Println(depth(100000) / 20000)",
        unicode: "fmt.Println(\"é水5\")",
        hogs: ["for { kept = append(kept, fill(99999)) }", "fill(1 << 46)"],
        throws: "panic(\"boom\")",
    };
    try_all(&programs, |code| {
        format!(
            "package main\nimport \"fmt\"\nvar kept [][]byte\nvar _ = fmt.Sprint\n\
             func fill(n int) []byte {{ b := make([]byte, n); for i := 0; i < n; i += 999 {{ b[i] = 5 }}; return b }}\n\
             func depth(n int) int {{ if n == 0 {{ return 0 }}; return depth(n-1) + 1 }}\n\
             func main() {{ {code} }}"
        )
    });
}

#[test]
fn javascript() {
    let programs = Programs {
        tool: "node",
        language: "javascript",
        large: "const kept = new Uint8Array(48 << 20).fill(5); for (let i = 0; i < 9999; i++) global.last = Array(5000).fill(i); console.log(kept[0])",
        deep: "const depth = n => n && depth(n - 1) + 1; console.log(depth(100000) / 20000)",
        unicode: "require('readline').createInterface({ input: process.stdin }).on('line', () => console.log('é水5'))",
        hogs: [
            "const kept = []; for (;;) kept.push(Array(999).fill(1))",
            "new Uint8Array(2 ** 32 - 1).fill(1)",
        ],
        throws: "throw new TypeError('boom')",
    };
    try_all(&programs, str::to_owned);
}

#[test]
fn common_traps_get_a_hint() {
    let workspace = Workspace::new();
    let hint = |name, code, verdict, expected| {
        says(
            &workspace.judge(name, code, verdict),
            "/detail/hint",
            expected,
        )
    };
    let redirected = "#include <stdio.h>\nint main() { int a; freopen(\"in.txt\", \"r\", stdin);\nwhile (scanf(\"%d\", &a) == 1) puts(\"5\"); }";
    hint("a.c", redirected, "WA", "freopen");
    if installed("python3") {
        hint("a.py", "def f(): f()\nf()", "RE", "setrecursionlimit");
        hint("a.py", "raw_input()", "RE", "Python 2");
        hint("a.py", "input()\ninput()", "RE", "more input");
        hint("a.py", "int(input())", "RE", "several numbers");
        hint("a.py", "open('in.txt')", "RE", "opens a file");
    }
    if installed("bash") {
        hint("a.sh", "echo 5 | cat", "RE", "one process");
    }
}

#[test]
fn python_orders_a_set_the_same_way_every_time() {
    if installed("python3") {
        let workspace = Workspace::new();
        workspace.write(
            "a.py",
            "print(*set('the quick brown fox jumps over a lazy dog'.split()))",
        );
        let [first, second] =
            [(); 2].map(|()| workspace.expect(&["a.py"], "WA")["detail"].to_string());
        assert!(first.contains("quick"), "{first}");
        assert_eq!(first, second);
    }
}

#[test]
fn each_program_reads_the_whole_of_a_large_input_and_cannot_change_it() {
    let workspace = Workspace::new();
    workspace.write(
        "sum/1.in",
        "\u{feff}".to_owned() + &"1\r\n".repeat(2_000_000) + "1",
    );
    workspace.write("sum/1.out", "4000001 0");
    let code = r#"#include <fcntl.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(void) {
            int bytes = 0, odd = 0;
            for (int next; (next = getchar()) != EOF; bytes++) odd += next != "1\n"[bytes % 2];
            int again = open("/dev/stdin", O_RDWR);
            printf("%d %d", bytes, odd + (write(again, "2", 1) > 0) + !ftruncate(again, 0));
        }"#;
    let names = ["a.c", "b.c", "c.c", "d.c"];
    for name in names {
        workspace.write(name, code);
    }
    for result in workspace.run_all(&names) {
        assert_eq!(result["verdict"], "AC", "{result:#}");
    }
}

#[test]
fn a_run_that_waits_for_a_core_outlasts_its_clock() {
    let workspace = Workspace::new();
    for number in 1..=24 {
        workspace.write(&format!("sum/{number}.in"), "");
        workspace.write(&format!("sum/{number}.out"), "5");
    }
    workspace.write("a.c", "#include <stdio.h>\n#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 7); puts(\"5\"); }");
    let core = rustix::thread::sched_getcpu().to_string();
    let mut command = assert_cmd::Command::new("taskset");
    command.args(["--cpu-list", &core, env!("CARGO_BIN_EXE_pourjudge")]);
    command.args(["run", "./sum", "a.c", "--jobs=24", "--time-limit=200ms"]);
    let (_, document) = crate::support::json(
        command
            .current_dir(workspace.path())
            .envs(crate::support::own_homes()),
    );
    let result = &document["submissions"][0];
    assert_eq!(result["verdict"], "AC", "{result:#}");
    // The clock would stop a run that slept for so long.
    let mut tests = result["tests"].as_array().unwrap().iter();
    assert!(
        tests.any(|it| it["wall_ms"].as_f64().unwrap() > 1400.0),
        "{result:#}"
    );
}
