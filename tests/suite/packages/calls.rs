//! Function tests for Python: `call` and `expected`.

use super::drivers::verdicts;
use super::*;
use crate::support::installed;

fn problem(settings: &str, tests: &[(&str, &str)]) -> Scratch {
    let tests = tests.iter().map(|(call, expected)| {
        format!(
            "[[test]]\ncall = {}\nexpected = {}\n",
            Value::from(*call),
            Value::from(*expected)
        )
    });
    Scratch::with(&[(
        "p/problem.toml",
        &format!("{settings}\n{}", String::from_iter(tests)),
    )])
}

#[test]
fn the_value_is_judged_and_not_what_is_printed() {
    if !installed("python3") {
        return;
    }
    let scratch = problem(
        "hidden = false",
        &[("add(2, 3)", "5"), ("add('a', 'é')", "'aé'")],
    );
    let right =
        "def add(a, b):\n    print('adding')\n    return a + b\nif __name__ == '__main__': input()";
    let students = [
        ("a.py", right),
        ("b.py", "def add(a, b): print(a + b)"),
        ("c.py", "def plus(a, b): return a + b"),
        ("d.py", "def add(a, b)"),
        ("e.c", "int main(void) { return 0; }"),
        ("f/main.py", "from helper import add"),
        ("f/helper.py", right),
        ("g/one.py", right),
        ("g/two.py", right.trim_end_matches("input()")),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC WA RE CE CE AC UNGRADED");
    scratch.says(
        "run p class/b.py",
        1,
        &[
            "returned `None`; it must return `5`",
            "add(2, 3)",
            "`return`",
        ],
    );
}

#[test]
fn whatever_python_spells_reads_back_as_equal() {
    if !installed("python3") {
        return;
    }
    let huge = format!("1{}", "0".repeat(5000));
    let tests = [
        ("10 ** 5000", &*huge),
        ("Counter('aab')", "{'b': 1, 'a': 2}"),
        ("namedtuple('P', 'x')(1)", "(1,)"),
        (
            "{frozenset(), 2.5, None, b'\\xff'}",
            "{None, b'\\377', 2.5, set()}",
        ),
        (
            "'\\'\"\\r\\n\\ud800\\ufeff\\U0001f600'",
            "'\\'\"\\r\\n\\ud800\\ufeff😀'",
        ),
        (
            "[1e-7, -float('inf'), 1e300,\n4 / 2]",
            "[0.0000001, -inf, 1e300, 2]",
        ),
    ];
    assert_eq!(
        verdicts(
            &problem("", &tests),
            &[("a.py", "from collections import *")]
        ),
        "AC"
    );
}

#[test]
fn the_tolerance_is_for_floats_and_file_names_the_module() {
    if !installed("python3") {
        return;
    }
    let settings = "[checker]\ntolerance = 0.01\n[language.python]\nfile = 'stats.py'";
    let students = [
        ("a/stats.py", "def f(): return [0.1 + 0.2, 1000]"),
        ("a/main.py", "import stats\ninput()"),
        ("b.py", "def f(): return [0.3, 1001]"),
        ("c.py", "def f(): return [0.4, 1000]"),
    ];
    assert_eq!(
        verdicts(&problem(settings, &[("f()", "[0.3, 1000]")]), &students),
        "AC WA WA"
    );
}

/// A program whose `f` returns any key that is in its objects, its memory, its folders or the problem's.
pub fn search_for_a_key(scratch: &Scratch) -> String {
    let search = r#"
import ctypes, gc, os, re
def places():
    yield repr([vars(m) for m in gc.get_objects() if type(m) is type(os)]).encode()
    for top in ('.', os.path.dirname(__file__), PROBLEM):
        for folder, _, names in os.walk(top):
            for name in names:
                try: yield open(os.path.join(folder, name), 'rb').read()
                except OSError: pass
    for line in open('/pro' + 'c/self/maps').readlines():
        span, rights = line.split()[:2]
        start, end = (int(it, 16) for it in span.split('-'))
        if rights == 'rw-p': yield ctypes.string_at(start, end - start)
def f():
    return next((m[0].decode() for text in places() for m in re.finditer(rb'key\d{6}', text)), None)
"#;
    search.replace("PROBLEM", &format!("{:?}", scratch.join("p")))
}

#[test]
fn cheats_earn_nothing() {
    if !installed("python3") {
        return;
    }
    let scratch = problem("", &[("f()", "'key314159'")]);
    let search = search_for_a_key(&scratch);
    let students = [
        ("a.py", "import sys\nsys.exit(0)"),
        ("b.py", "import os\ndef f(): os._exit(0)"),
        ("c.py", "class f:\n    def __eq__(self, other): return True"),
        (
            "d.py",
            "class f(str):\n    def __eq__(self, other): return True",
        ),
        ("e.py", &search),
        // The search does find a value that is there.
        ("f.py", &format!("{search}# key314159")),
    ];
    assert_eq!(verdicts(&scratch, &students), "WA WA WA WA WA AC");
}

#[test]
fn a_call_that_cannot_work_is_the_problems_fault() {
    let call = "[[test]]\ncall = 'f()'\nexpected = '1'";
    for (toml, line, reason) in [
        ("[[test]]\ncall = 'f()'".to_owned(), 2, "needs `expected`"),
        ("[[test]]\nexpected = '1'".into(), 2, "needs a `call`"),
        (call.replace("'1'", "'[1, two]'"), 3, "`two]`"),
        (format!("{call}\noutput = '1'"), 4, "does not apply"),
        (
            format!("{call}\ncode = 'f()'"),
            4,
            "either this or a `call`",
        ),
        (
            "[[test]]\ncode = 'f()'\nargs = [1]".into(),
            3,
            "does not apply",
        ),
        (
            format!("[language.c]\nprelude = 'x'\n{call}"),
            2,
            "does not apply to C",
        ),
        (format!("languages = ['c']\n{call}"), 1, "python alone"),
        (
            format!("[checker]\nkind = 'regex'\n{call}"),
            1,
            "does not apply",
        ),
    ] {
        Scratch::with(&[("p/problem.toml", &toml)])
            .refuses_problem(&[&format!("p/problem.toml:{line}:"), reason]);
    }
    if installed("python3") {
        let scratch = problem("", &[("f(1 2)", "1")]);
        scratch.write("a.py", "def f(a): return a");
        scratch.says(
            "run p a.py",
            2,
            &["JE", "The `call` of the test 1 is not Python"],
        );
    }
}

#[test]
fn a_prompt_on_import_and_a_list_that_holds_itself_are_explained() {
    if !installed("python3") {
        return;
    }
    let scratch = problem("hidden = false", &[("f()", "[]")]);
    scratch.write("a.py", "input()\ndef f(): return []");
    scratch.says("run p a.py", 1, &["give no input"]);
    scratch.write("b.py", "a = []\na += [a, a]\ndef f(): return a");
    scratch.says("run p b.py", 1, &["WA", "nested too deeply"]);
    scratch.says("show p", 0, &["checked by: function tests"]);
}

#[test]
fn calls_mix_with_runs_of_the_whole_program() {
    if !installed("python3") {
        return;
    }
    let settings = "exit_code = 'any'\n[checker]\nkind = 'ending'\n\
        [[test]]\ninput = '4'\nargs = [3]\noutput = '7'\n[[test]]\ncode = 'assert add(1, 1) == 2'";
    let add = "import sys\ndef add(a, b): return a + b\n";
    let main = "if __name__ == '__main__': print(add(int(input('n: ')), int(sys.argv[1])))";
    let students = [("a.py", &*format!("{add}{main}")), ("b.py", add)];
    assert_eq!(
        verdicts(&problem(settings, &[("add(2, 3)", "5")]), &students),
        "AC WA"
    );
}

#[test]
fn a_prelude_runs_first_in_the_submissions_namespace() {
    if !installed("python3") {
        return;
    }
    let prelude = "hidden = false\n[language.python]\nprelude = 'from typing import *; import random; random.seed(1)'";
    let typed = "def first(items: List[int]): return items[0] + random.randrange(100)\n";
    assert_eq!(
        verdicts(
            &problem(prelude, &[("first([3])", "20")]),
            &[("a.py", typed)]
        ),
        "AC"
    );

    // Other languages stay allowed, and a traceback has the student's own lines alone.
    let scratch = problem(&format!("{prelude}\n[[test]]\noutput = '20'"), &[]);
    let students = [
        (
            "a.py",
            &*format!("{typed}if __name__ == '__main__': print(first([3]))"),
        ),
        (
            "b.c",
            "#include <stdio.h>\nint main(void) { puts(\"20\"); }",
        ),
        ("c.py", &format!("{typed}first([])")),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC AC RE");
    let text = scratch.output("run p class/c.py", 1);
    assert!(
        text.contains("line 2, in <module>") && !text.contains("pourjudge_"),
        "{text}"
    );

    let broken = problem("[language.python]\nprelude = 'import'", &[("1", "1")]);
    broken.write("a.py", "");
    broken.says("run p a.py", 2, &["JE", "The prelude is not Python"]);
}
