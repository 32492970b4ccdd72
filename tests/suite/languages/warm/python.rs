//! Python programs get the same verdict forked from a loaded interpreter as started afresh.

use std::process::Command;

use crate::languages::{SUM_PY, Workspace};
use crate::support::{ONLY_WARM_PYTHON, installed};

const TESTS: u32 = 6;

/// The name, verdict and code of each program. `SUM` stands for the answer to the input.
const PROGRAMS: &[(&str, &str, &str)] = &[
    ("plain", "AC", SUM_PY),
    (
        "exit_0",
        "AC",
        "import sys\nprint(SUM)\nsys.exit(0)\nprint(0)",
    ),
    ("exit_none", "AC", "print(SUM)\nexit()"),
    ("exit_1", "RE", "import sys\nprint(SUM)\nsys.exit(1)"),
    ("exit_text", "RE", "import sys\nprint(SUM)\nsys.exit('')"),
    (
        "exit_false",
        "AC",
        "import sys\nprint(SUM)\nsys.exit(False)",
    ),
    (
        "no_flush",
        "RE",
        "import sys\nclass Out:\n def write(self, text): pass\nprint(SUM)\nsys.stdout = Out()",
    ),
    ("exit_true", "RE", "import sys\nprint(SUM)\nsys.exit(True)"),
    ("exit_float", "RE", "import sys\nprint(SUM)\nsys.exit(0.0)"),
    ("exit_unflushed", "WA", "import os\nprint(SUM)\nos._exit(0)"),
    ("exception", "RE", "print(SUM)\n1 / 0"),
    ("atexit", "AC", "import atexit\natexit.register(print, SUM)"),
    (
        "atexit_extra",
        "WA",
        "import atexit\natexit.register(print, 0)\nprint(SUM)",
    ),
    (
        "thread",
        "AC",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.01), print(SUM))).start()",
    ),
    (
        "thread_extra",
        "WA",
        "import threading, time\nprint(SUM)\nthreading.Thread(target=lambda: (time.sleep(0.01), print(0))).start()",
    ),
    (
        "daemon",
        "AC",
        "import threading, time\nthreading.Thread(target=time.sleep, args=[99], daemon=True).start()\nprint(SUM)",
    ),
    (
        "deep",
        "AC",
        "import sys\nsys.setrecursionlimit(10**6)\ndef f(n): return n and f(n - 1)\nprint(SUM + f(5000))",
    ),
    (
        "too_deep",
        "RE",
        "def f(n): return n and f(n - 1)\nprint(SUM + f(1000))",
    ),
    (
        "random",
        "AC",
        "import random\nprint(SUM + random.randrange(1))",
    ),
    (
        "open_0",
        "AC",
        "print(sum(map(int, open(0).read().split())))",
    ),
    (
        "dev_stdin",
        "AC",
        "print(sum(map(int, open('/dev/stdin').read().split())))",
    ),
    (
        "buffer",
        "AC",
        "import sys\nsys.stdout.buffer.write(b'%d' % sum(map(int, sys.stdin.buffer.read().split())))",
    ),
    (
        "fstat",
        "AC",
        "import os\nprint(sum(map(int, os.read(0, os.fstat(0).st_size or 99).split())))",
    ),
    ("unclosed", "AC", "out = open(1, 'w')\nout.write(str(SUM))"),
    (
        "unclosed_in_cycle",
        "AC",
        "def f(): pass\nout = open(1, 'w')\nout.write(str(SUM))",
    ),
    (
        "unclosed_extra",
        "WA",
        "def f(): pass\nprint(SUM)\nout = open(1, 'w')\nout.write('0')",
    ),
    (
        "kept_unclosed",
        "WA",
        "import sys\nprint(SUM)\nsys.out = open(1, 'w')\nsys.out.write('0')",
    ),
    (
        "generator",
        "WA",
        "def f():\n try: yield\n finally: print(0)\ng = f()\nnext(g)\nprint(SUM)",
    ),
    (
        "seek",
        "AC",
        "import sys\nsys.stdin.read()\nsys.stdin.seek(0)\nprint(SUM)",
    ),
    (
        "replaced",
        "AC",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(SUM)",
    ),
    ("closed", "AC", "import sys\nprint(SUM)\nsys.stdout.close()"),
    (
        "closed_early",
        "RE",
        "import os\nprint(SUM, flush=True)\nprint(0)\nos.close(1)",
    ),
    (
        "finalizer",
        "WA",
        "class A:\n def __del__(self): print(0)\na = A()\nprint(SUM)",
    ),
    (
        "kept_finalizer",
        "WA",
        "import sys\nclass A:\n def __del__(self, write=__import__('os').write): write(1, b'0')\nsys.a = A()\nprint(SUM)",
    ),
    (
        "state",
        "AC",
        "import builtins, math\nassert not hasattr(math, 'seen') and not hasattr(builtins, 'seen')\nmath.seen = builtins.seen = 1\nprint(SUM)",
    ),
    (
        "identity",
        "AC",
        "import sys, __main__\nassert __name__ == '__main__' and vars(__main__) is globals() and sys.argv == [__file__]\nprint(SUM)",
    ),
    (
        "c_output",
        "AC",
        "import ctypes\nctypes.CDLL(None).printf(b'%d', SUM)",
    ),
    (
        "nearly_too_deep",
        "AC",
        "def f(n): return n and f(n - 1)\ntry: f(998); print(SUM)\nexcept Exception: pass",
    ),
    (
        "just_too_deep",
        "WA",
        "def f(n): return n and f(n - 1)\ntry: f(1000); print(SUM)\nexcept Exception: pass",
    ),
    (
        "own_hook",
        "AC",
        "import sys\nsys.excepthook = lambda *_: sys.exit(0)\nprint(SUM)\n1 / 0",
    ),
    (
        "cold_frames",
        "AC",
        "import sys\nprint(0 if sys._getframe().f_back else SUM)",
    ),
    (
        "cold_limit",
        "AC",
        "import sys\nprint(SUM + sys.getrecursionlimit() - 1000)",
    ),
    (
        "flushed_before_exit",
        "AC",
        "import atexit, os\ntext = str(SUM)\natexit.register(os.write, 1, text[1:].encode())\nprint(text[0], end='')",
    ),
    (
        "own_stream",
        "AC",
        "import io, os\nclass Out(io.IOBase):\n def flush(self, write=os.write): write(1, self.text)\nout = Out()\nout.text = b'%d' % SUM",
    ),
    (
        "own_limit",
        "AC",
        "import sys\nsys.setrecursionlimit(2000)\ndef f(n): return n and f(n - 1)\ntry: f(1998); print(SUM)\nexcept Exception: pass",
    ),
    ("drivers_names", "RE", "print(SUM)\nos"),
    ("drivers_modules", "RE", "print(SUM)\nimport warm"),
    (
        "unimported",
        "RE",
        "if 0:\n import math\nprint(SUM)\nmath.pi",
    ),
];

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    for number in 1..=TESTS {
        workspace.write(&format!("sum/{number}.in"), format!("{number} 10\n"));
        workspace.write(&format!("sum/{number}.out"), format!("{}\n", number + 10));
    }
    workspace
}

/// Writes every program after `prelude`, and returns their paths and verdicts.
fn write_programs(workspace: &Workspace, prelude: &str) -> Vec<(String, &'static str)> {
    let code =
        |code: &str| prelude.to_owned() + &code.replace("SUM", "sum(map(int, input().split()))");
    let mut written = Vec::new();
    for (name, verdict, text) in PROGRAMS {
        workspace.write(&format!("{name}.py"), code(text));
        written.push((format!("{name}.py"), *verdict));
    }
    workspace.write(
        "module/solve.py",
        code("import tally\ntally.calls += 1\nprint(SUM * tally.calls)"),
    );
    workspace.write("module/tally.py", "calls = 0");
    // The standard `heapq`, which `queue` imports, must not get in ahead of the program's own.
    workspace.write(
        "shadow/solve.py",
        code("import queue, heapq\nprint(SUM + heapq.zero)"),
    );
    workspace.write("shadow/heapq.py", "zero = heappush = heappop = 0");
    written.extend([("module".to_owned(), "AC"), ("shadow".to_owned(), "AC")]);
    written
}

/// The verdict of every test of every program.
fn verdicts(
    workspace: &Workspace,
    programs: &[(String, &str)],
    flags: &[&str],
) -> Vec<Vec<String>> {
    let names: Vec<&str> = programs.iter().map(|(name, _)| &**name).collect();
    let results = workspace.run_all(&[&names[..], flags].concat());
    let tests = results
        .iter()
        .map(|result| result["tests"].as_array().unwrap());
    let verdict = |test: &serde_json::Value| test["verdict"].as_str().unwrap().to_owned();
    tests
        .map(|tests| tests.iter().map(verdict).collect())
        .collect()
}

#[test]
fn warm_and_cold_agree() {
    if !installed("python3") {
        return;
    }
    let workspace = workspace();
    let programs = write_programs(&workspace, "");
    for flags in [&[][..], &["--cold"]] {
        for ((name, verdict), found) in programs.iter().zip(verdicts(&workspace, &programs, flags))
        {
            assert_eq!(found, [*verdict; TESTS as usize], "{name} {flags:?}");
        }
    }
}

#[test]
fn ordinary_programs_really_run_warm() {
    if !installed("python3") {
        return;
    }
    let workspace = workspace();
    let mut programs = write_programs(&workspace, ONLY_WARM_PYTHON);
    programs.retain(|(name, verdict)| *verdict == "AC" && !name.starts_with("cold_"));
    for ((name, _), found) in programs.iter().zip(verdicts(&workspace, &programs, &[])) {
        // On a busy host any one run may be repeated cold, and the next few start cold for that.
        let again = || verdicts(&workspace, &[(name.clone(), "")], &[]).remove(0);
        let mut tries = std::iter::once(found).chain(std::iter::repeat_with(again).take(3));
        assert!(
            tries.any(|found| found.contains(&"AC".to_owned())),
            "{name}"
        );
    }
    assert_eq!(
        verdicts(&workspace, &programs[..1], &["--cold"]),
        [["RE"; TESTS as usize]]
    );
}

#[test]
fn pypy_agrees_warm_and_cold() {
    if !installed("pypy3") {
        return;
    }
    let workspace = workspace();
    let programs = write_programs(&workspace, "");
    let [warm, cold] = [&["--language=pypy"][..], &["--language=pypy", "--cold"]]
        .map(|flags| verdicts(&workspace, &programs, flags));
    let compared = programs.iter().zip(warm.iter().zip(&cold));
    let different = Vec::from_iter(compared.filter(|(_, (warm, cold))| warm != cold));
    assert!(different.is_empty(), "{different:?}");
}

#[test]
fn forks_toss_their_own_coins() {
    let code = format!("{ONLY_WARM_PYTHON}import random\nprint(random.randrange(2))");
    super::toss_coins("python3", "coin.py", &code, &[]);
    super::toss_coins("pypy3", "coin.py", &code, &["--language=pypy"]);
}

#[test]
fn so_does_a_preloaded_numpy() {
    let has_numpy = Command::new("python3")
        .args(["-c", "import numpy"])
        .output();
    if has_numpy.is_ok_and(|it| it.status.success()) {
        let code = format!("{ONLY_WARM_PYTHON}import numpy\nprint(numpy.random.randint(2))");
        super::toss_coins("python3", "coin.py", &code, &[]);
    }
}

#[test]
fn a_wrong_warm_run_gets_no_second_guess() {
    if !installed("python3") {
        return;
    }
    let workspace = workspace();
    for number in 1..=40 {
        workspace.write(&format!("sum/{number}.in"), "");
        workspace.write(&format!("sum/{number}.out"), ["NO", "YES"][number % 2]);
    }
    workspace.write(
        "frame.py",
        "import sys\nprint('YES' if sys._getframe().f_back else 'NO')",
    );
    assert_eq!(workspace.expect(&["frame.py"], "WA")["score"], 50.0);

    workspace.write(
        "group.py",
        "import os\nprint('NO' if os.getpgid(0) == os.getpid() else 'maybe')",
    );
    for number in 1..=40 {
        workspace.write(&format!("sum/{number}.out"), "NO");
    }
    workspace.expect(&["group.py", "--cold"], "AC");
    // On a busy host some runs are repeated cold for their time, but not all.
    workspace.expect(&["group.py"], "WA");
}
