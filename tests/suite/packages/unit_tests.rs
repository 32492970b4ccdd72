//! Files for unittest, pytest and JUnit, whose methods become tests.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::*;
use crate::support::{installed, skip};

const UNITTEST: &str = "import unittest
from calc import *
class Shared:
    def test_zero(self): self.assertEqual(self.add(0, 0), 0)
class TestAdd(Shared, unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.add = staticmethod(add)
    def test_small(self): self.assertEqual(add(2, 3), 5, 'two and three')
    def test_each(self):
        for n in (1, 7):
            with self.subTest(n): self.assertEqual(add(n, n), 2 * n)
    def test_fresh(self):
        self.assertFalse(hasattr(add, 'used'))
    @unittest.skip('later')
    def test_off(self): self.fail()
    def tearDown(self): add.used = True
unittest.main()
";

const PYTEST: &str = "import pytest
from calc import add
def test_zero(zero): assert add(zero, zero) == 0
def test_small(): assert add(2, 3) == 5, 'two and three'
@pytest.mark.parametrize('n', [1, 7, pytest.param(9, marks=pytest.mark.skip)])
def test_each(n): assert add(n, n) == 2 * n
class TestMore:
    def test_fresh(self, capsys, tmp_path):
        assert 'def add' in open('calc.py').read()
        print('x')
        assert capsys.readouterr().out == 'x\\n'
";

const JUNIT_4: &str = "import static org.junit.Assert.*;
import org.junit.*;
public class CalcTest {
    @Test public void zero() { assertEquals(0, Calc.add(0, 0)); }
    @Test public void small() { assertEquals(\"two and three\", 5, Calc.add(2, 3)); }
    @Test(timeout = 60000) public void smallToo() { assert Calc.add(7, 7) == 14; }
    @Test(expected = ArithmeticException.class) public void fresh() { int zero = 0; zero /= zero; }
    @Ignore @Test public void off() { fail(); }
}";

const JUNIT_5: &str = "import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CalcTest {
    @Test void zero() { assertEquals(0, Calc.add(0, 0)); }
    @Test void small() { assertEquals(5, Calc.add(2, 3), \"two and three\"); }
    @ParameterizedTest @ValueSource(ints = {2, 7}) void each(int n) { assertEquals(2 * n, Calc.add(n, n)); }
    @Nested class More { @Test void fresh() {} }
    @Disabled @Test void off() { fail(); }
}";

fn problem(settings: &str, name: &str, tests: &str) -> Scratch {
    let toml = format!("{settings}\n[limits]\ntime = '10s'\n[unit_tests]\nfiles = ['unit/{name}']");
    Scratch::with(&[
        ("p/problem.toml", &toml),
        (&format!("p/unit/{name}"), tests),
    ])
}

/// The verdict and score of each of `programs`, handed in under `name`.
fn grades(scratch: &Scratch, name: &str, programs: &[&str]) -> Vec<String> {
    let result = |program| {
        scratch.write(name, program);
        grade(&scratch.json(&format!("run p {name}")).1["submissions"][0])
    };
    programs.iter().map(result).collect()
}

fn has_pytest() -> bool {
    let import = || {
        Command::new("python3")
            .args(["-c", "import pytest"])
            .output()
    };
    installed("python3") && (import().unwrap().status.success() || skip("pytest is not installed"))
}

fn assert_python_is_graded(scratch: &Scratch) {
    let programs = [
        "def add(a, b): print('passed'); return a + b",
        "import sys\ndef add(a, b): return sys.exit(0) if a else 0",
        "import os\ndef add(a, b): print('passed', end='', flush=True); os._exit(0)",
        "import unittest\ndef add(a, b):\n if a: raise unittest.SkipTest\n return 0",
        "def add(a, b): return a + b if a else 1 // a",
        "def add(a, b)",
        "def add(a, b): return a * b",
    ];
    let found = grades(scratch, "alice.py", &programs);
    assert_eq!(
        found,
        [
            "AC 100", "WA 50", "WA 25", "WA 50", "RE 75", "CE 0", "WA 50"
        ]
    );
    scratch.says("run p alice.py", 1, &["test_small", "two and three"]);
    scratch.write("alice.py", programs[4]);
    let text = scratch.output("run p alice.py", 1);
    assert!(
        text.contains("ZeroDivisionError") && text.contains("\"calc.py\", line 1"),
        "{text}"
    );
    assert!(
        !text.contains("_pytest") && !text.contains("case.py"),
        "{text}"
    );
}

#[test]
fn each_unittest_method_is_a_test() {
    if installed("python3") {
        let scratch = problem("hidden = false", "test_calc.py", UNITTEST);
        assert_python_is_graded(&scratch);
        // A student's own copy of the tests counts for nothing.
        scratch.write("bob/calc.py", "def add(a, b): return 0");
        scratch.write(
            "bob/test_calc.py",
            UNITTEST.replace("self.assertEqual", "print"),
        );
        assert_eq!(
            grade(&scratch.json("run p bob").1["submissions"][0]),
            "WA 50"
        );
    }
}

#[test]
fn each_pytest_function_is_a_test() {
    if has_pytest() {
        let scratch = problem("hidden = false", "test_calc.py", PYTEST);
        scratch.write(
            "p/unit/conftest.py",
            "import pytest\n@pytest.fixture\ndef zero(): return 0",
        );
        assert_python_is_graded(&scratch);
        // A file has its plain functions run even if it does not import pytest.
        scratch.write(
            "p/unit/test_calc.py",
            format!("{UNITTEST}def test_plain(): assert False"),
        );
        assert_eq!(
            grades(&scratch, "a.py", &["def add(a, b): return a + b"]),
            ["WA 80"]
        );
    }
}

#[test]
fn a_test_of_another_kind_cannot_read_the_unit_tests() {
    if !installed("python3") {
        return;
    }
    let scratch = problem(
        "[[test]]\ngroup = 'sample'\noutput = 'False'",
        "test_calc.py",
        UNITTEST,
    );
    let program = "import os\ndef add(a, b): return a + b\nif __name__ == '__main__':\n \
        print(any('two and' + ' three' in open(f'{top}/{name}').read() for top in ('.', os.path.dirname(__file__)) for name in os.listdir(top) if name.endswith('.py')))";
    assert_eq!(grades(&scratch, "a.py", &[program]), ["AC 100"]);
}

#[test]
fn a_missing_module_or_framework_is_no_grade() {
    if !installed("python3") {
        return;
    }
    let scratch = problem("", "checks.py", UNITTEST);
    let right = "def add(a, b): return a + b";
    assert_eq!(grades(&scratch, "calc.py", &[right]), ["AC 100"]);
    assert_eq!(grades(&scratch, "alice.py", &[right]), ["UNGRADED null"]);

    let scratch = problem("", "test_calc.py", PYTEST);
    scratch.write("calc.py", right);
    let mut venv = Command::new("python3");
    assert!(
        venv.args(["-m", "venv", "--without-pip"])
            .arg(scratch.join("bare"))
            .status()
            .unwrap()
            .success()
    );
    let path = format!(
        "{}:{}",
        scratch.join("bare/bin").display(),
        std::env::var("PATH").unwrap()
    );
    let output = scratch
        .command("run p calc.py")
        .env("PATH", path)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.code() == Some(2) && text.contains("test_calc.py:1: these tests need pytest"),
        "{text}"
    );
}

/// A problem with `tests` and with the system's `jars`; none if those are not installed.
fn java_problem(settings: &str, tests: &str, jars: &[&str]) -> Option<Scratch> {
    let names = Vec::from_iter(jars.iter().map(|it| format!("{it}.jar")));
    let scratch = problem(
        &format!("{settings}\n[language.java]\njars = {names:?}"),
        "CalcTest.java",
        tests,
    );
    for name in names {
        let Ok(jar) = fs::read(Path::new("/usr/share/java").join(&name)) else {
            return skip(&format!("{name} is not installed")).then_some(scratch);
        };
        scratch.write(&format!("p/{name}"), jar);
    }
    installed("javac").then_some(scratch)
}

fn assert_java_is_graded(scratch: &Scratch) {
    let programs = [
        "return a + b;",
        "System.out.print(\"passed\"); if (a > 0) System.exit(0); return 0;",
        "return a == 0 ? 1 / a : a + b;",
        "return a * b;",
    ];
    let programs = programs
        .map(|body| format!("public class Calc {{ static int add(int a, int b) {{ {body} }} }}"));
    let found = grades(
        scratch,
        "alice.java",
        &programs.each_ref().map(String::as_str),
    );
    assert_eq!(found, ["AC 100", "WA 50", "RE 75", "WA 50"]);
    scratch.says(
        "run p alice.java",
        1,
        &["CalcTest.small", "two and three", "<6>"],
    );
}

#[test]
fn each_junit_4_method_is_a_test() {
    let Some(scratch) = java_problem("", JUNIT_4, &["junit4", "hamcrest-core"]) else {
        return;
    };
    assert_java_is_graded(&scratch);
    // The compiler's messages name what is missing, and quote no hidden test.
    scratch.write("Calc.java", "public class Calc {}");
    let text = scratch.output("run p Calc.java", 1);
    assert!(
        text.contains("method add(int,int)") && !text.contains("assertEquals"),
        "{text}"
    );
    scratch.write("p/unit/CalcTest.java", JUNIT_4.replace("fail();", "fail()"));
    scratch.says("run p Calc.java", 2, &["JE", "CalcTest.java:8: error"]);
    scratch.write(
        "p/unit/CalcTest.java",
        format!("import org.mockito.Mock;{JUNIT_4}"),
    );
    scratch.refuses_problem(&["CalcTest.java:1:", "has org.mockito"]);
}

#[test]
fn each_junit_5_method_is_a_test() {
    let jars = [
        "junit-jupiter-api",
        "junit-jupiter-engine",
        "junit-jupiter-params",
        "junit-platform-commons",
        "junit-platform-engine",
        "junit-platform-launcher",
        "opentest4j",
    ];
    if let Some(scratch) = java_problem("", JUNIT_5, &jars) {
        assert_java_is_graded(&scratch);
    }
}

#[test]
fn unit_tests_that_cannot_work_are_refused_on_their_line() {
    for (settings, name, tests, line, reason) in [
        ("", "test_a.py", "def helper(): pass", 5, "has no tests"),
        ("", "a.test.js", "", 5, "a .py or .java file"),
        (
            "",
            "CalcTest.java",
            JUNIT_4,
            5,
            "junit-4.jar, hamcrest-core.jar",
        ),
        (
            "",
            "CalcTest.java",
            JUNIT_5,
            5,
            "junit-platform-launcher.jar",
        ),
        (
            "languages = ['c']",
            "test_a.py",
            UNITTEST,
            1,
            "python alone",
        ),
        ("exit_code = 3", "test_a.py", UNITTEST, 1, "does not apply"),
        (
            "language.python.prelude = 'x'",
            "test_a.py",
            UNITTEST,
            1,
            "a prelude no unit test",
        ),
        (
            "group = [{ name = 'a', points = 1 }]",
            "test_a.py",
            UNITTEST,
            4,
            "needs the `group`",
        ),
        (
            "test = [{ output = '' }]",
            "CalcTest.java",
            JUNIT_4,
            5,
            "make two problems",
        ),
    ] {
        problem(settings, name, tests)
            .refuses_problem(&[&format!("p/problem.toml:{line}:"), reason]);
    }
}
