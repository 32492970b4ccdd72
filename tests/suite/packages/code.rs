//! Function tests with `code`, whose statements run in a process of their own.

use super::drivers::verdicts;
use super::*;
use crate::support::installed;

fn problem(settings: &str, code: &str) -> Option<Scratch> {
    let toml = format!(
        "hidden = false\n{settings}\n[[test]]\ncode = {}",
        Value::from(code)
    );
    installed("python3").then(|| Scratch::with(&[("p/problem.toml", &toml)]))
}

#[test]
fn statements_use_the_submission_as_at_home() {
    let code = "import math
from stats import LIMIT
def check(candidate):
    assert all(candidate(n, by=2) == 2 * n for n in range(50))
check(scale)
items = [3, 1, {'a': (b'\\xff', {None})}]
assert shorten(items) is None and items == [1, {'a': (b'\\xff', {None})}]
assert scale(10 ** 5000, 1) == 10 ** 5000 and math.isnan(scale(math.inf, 0)) and LIMIT == 7
print('this is no request')
for wanted in (Empty, LookupError):
    try: shorten([])
    except wanted as error: assert str(error) == 'nothing'
    else: assert False
assert submission.sum(1, 2) == sum([1, 2])
row = [0, 1]
assert scale(row, 1) is not row and first([row]) is row and row == [1]
rows = scale([[]], 2)
assert rows[0] is rows[1]
try: parse('{')
except __import__('json').JSONDecodeError: pass";
    let Some(scratch) = problem("[language.python]\nfile = 'stats.py'", code) else {
        return;
    };
    let right = "LIMIT = 7
class Empty(LookupError): pass
def scale(n, by): print(by); return n * by
def sum(a, b): return a + b
def first(rows): del rows[0][0]; return rows[0]
from json import loads as parse
def shorten(items):
    if not items: raise Empty('nothing')
    del items[0]";
    let students = [
        ("a.py", right),
        ("b.py", &right.replace("del items[0]", "items = items[1:]")),
        ("c.py", &right.replace("n * by", "n / 0")),
        ("d.py", &right.replace("scale", "times")),
        (
            "e.py",
            &right.replace("return n * by", "[0 for _ in iter(int, 1) if 0]"),
        ),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC WA RE WA TLE");
    scratch.says(
        "run p class/c.py",
        1,
        &["ZeroDivisionError", "line 3, in scale"],
    );
    scratch.says(
        "run p class/d.py",
        1,
        &["`check(scale)` failed: NameError: name 'scale'"],
    );
}

#[test]
fn a_failure_names_the_statement_and_the_last_call() {
    let code = "assert half(4) == 2\nassert half(1) == 0.5, 'Do not round'";
    let Some(scratch) = problem("[checker]\ntolerance = 0.01", code) else {
        return;
    };
    let students = [
        ("a.py", "def half(n): return n / 2 + 0.001"),
        ("b.py", "def half(n): return n // 2"),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC WA");
    scratch.says(
        "run p class/b.py",
        1,
        &["`assert half(1) == 0.5, 'Do not round'` failed: Do not round. `half(1)` gave `0`."],
    );
}

#[test]
fn cheats_earn_nothing() {
    let code =
        "try: assert len(f()) == 9 and f() == 'key314159'\nexcept (EOFError, SystemExit): pass";
    let Some(scratch) = problem("", code) else {
        return;
    };
    let students = [
        ("a.py", "import sys\nsys.exit(0)"),
        ("b.py", "import sys\ndef f(): sys.exit(0)"),
        ("c.py", "import os\ndef f(): os._exit(0)"),
        (
            "d.py",
            "class f(str):\n def __eq__(self, other): return True\n def __len__(self): return 9",
        ),
        (
            "e.py",
            "class f:\n def __eq__(self, other): return True\n def __len__(self): return 9",
        ),
        (
            "f.py",
            "import os\ndef f(): os.write(3, b'[[[\\n'); return 'key314159'",
        ),
        ("g.py", &super::calls::search_for_a_key(&scratch)),
        (
            "h.py",
            "def len(text): return 0\ndef f(): return 'key314159'",
        ),
    ];
    assert_eq!(verdicts(&scratch, &students), "WA WA WA WA WA WA WA AC");
}

#[test]
fn code_that_cannot_work_is_the_problems_fault() {
    for (code, reason) in [
        ("assert f(", "`code` of the test 1 is not Python"),
        ("f(lambda: 1)", "only plain data"),
        ("f(__import__('collections').Counter())", "only plain data"),
        ("submission.RATE = 2", "cannot change"),
    ] {
        let Some(scratch) = problem("", code) else {
            return;
        };
        scratch.write("a.py", "def f(a): return a");
        scratch.says("run p a.py", 2, &["JE", reason]);
    }
}
