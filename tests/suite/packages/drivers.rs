//! The teacher's driver, included files and build settings.

use super::*;
use crate::support::installed;

const ADD_C: &str = "int add(int a, int b) { return a + b; }\n";
const OWN_MAIN: &str = "#include <stdio.h>\nint main(void) { puts(\"5\"); }\n";

fn problem(settings: &str, files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.write(
        "p/problem.toml",
        format!("{settings}\n[[test]]\ninput = '2 3'\noutput = '5'"),
    );
    scratch
}

/// The verdict of each student, whose files are given, which `run` and `grade` must agree on.
#[track_caller]
pub(super) fn verdicts(scratch: &Scratch, files: &[(&str, &str)]) -> String {
    for (path, content) in files {
        scratch.write(&format!("class/{path}"), content);
    }
    let students = std::fs::read_dir(scratch.join("class")).unwrap();
    let mut students =
        Vec::from_iter(students.map(|it| format!("class/{}", it.unwrap().file_name().display())));
    students.sort();
    let [run, grade] = [
        format!("run p {}", students.join(" ")),
        "grade p class --out out".into(),
    ]
    .map(|line| {
        let (_, document) = scratch.json(&line);
        assert_eq!(document["error"], Value::Null);
        let all = document["submissions"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| it["verdict"].as_str().unwrap())).join(" ")
    });
    assert_eq!(run, grade);
    run
}

#[test]
fn a_c_driver_calls_the_students_functions_whatever_else_they_have() {
    let driver = format!(
        "#include <add.h>\n{}",
        program("int b; scanf(\"%d\", &b); printf(\"%d\", add(n, b));")
    );
    let files = [
        ("p/include/c/test_add.c", &*driver),
        ("p/include/c/add.h", "int add(int, int);"),
    ];
    let scratch = problem("[language.c]\nentry = 'test_add.c'", &files);
    let wrong = ADD_C.replace('+', "*");
    let students = [
        ("a.c", ADD_C),
        ("b.c", &format!("{ADD_C}{OWN_MAIN}")),
        ("c.c", &format!("{wrong}{OWN_MAIN}")),
        ("d/src/add.c", ADD_C),
        ("d/src/try1.c", OWN_MAIN),
        ("d/src/try2.c", OWN_MAIN),
        ("e/add.c", &wrong),
        ("e/test_add.c", OWN_MAIN),
        ("f.py", "print(5)"),
        ("g/test_add.c", OWN_MAIN),
        ("h.c.txt", &format!("{wrong}{OWN_MAIN}")),
    ];
    assert_eq!(
        verdicts(&scratch, &students),
        "AC AC WA AC WA CE UNGRADED WA"
    );
}

#[test]
fn a_cpp_driver_may_include_the_submission() {
    if !installed("g++") {
        return;
    }
    let driver =
        "#include \"add.cpp\"\n#include <cstdio>\nint main() { std::printf(\"%d\", add(2, 3)); }";
    let settings =
        "[language.'c++']\nentry = 'driver.cpp'\nfile = 'add.cpp'\nflags = ['-Wall', '-Werror']";
    let scratch = problem(settings, &[("p/include/cpp/driver.cpp", driver)]);
    let students = [
        ("a.cpp", &*format!("{ADD_C}{OWN_MAIN}")),
        ("b.cpp", &format!("{OWN_MAIN}\nint add = absent;")),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC CE");
    scratch.says("run p class/b.cpp", 1, &["add.cpp:4:", "int add = absent;"]);
}

#[test]
fn a_python_driver_that_looks_like_a_unit_test_is_kept() {
    if !installed("python3") {
        return;
    }
    let driver = "import unittest\nfrom add import add\nprint(add(*map(int, input().split())))";
    let settings = "[language.python]\nentry = 'test_add.py'\nfile = 'add.py'";
    let scratch = problem(settings, &[("p/include/python/test_add.py", driver)]);
    let right = "def add(a, b): return a + b\nif __name__ == '__main__': print('mine')";
    let students = [
        ("a.py", right),
        ("b/add.py", right),
        ("b/scratch.py", "def ("),
        ("c.py", "if __name__ == '__main__': print(5)"),
        ("d/add.py", "from helper import add"),
        ("d/helper.py", right),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC AC RE AC");
}

#[test]
fn a_java_driver_has_the_problems_jars_and_no_way_round_it() {
    if !installed("javac") {
        return;
    }
    let driver = "public class Driver { public static void main(String[] a) { System.out.println(Add.add(Two.VALUE(), 3)); } }";
    let settings = "[language.java]\nentry = 'Driver'\njars = ['lib/two.jar']";
    let library = "public class Two { public static int VALUE() { return 2; } }";
    let scratch = problem(
        settings,
        &[
            ("p/include/java/Driver.java", driver),
            ("Two.java", library),
        ],
    );
    assert_cmd::Command::new("javac")
        .arg(scratch.join("Two.java"))
        .assert()
        .success();
    let class = std::fs::read(scratch.join("Two.class")).unwrap();
    scratch.write("p/lib/two.jar", crate::support::zip([("Two.class", class)]));
    let add = "public class Add { static int add(int a, int b) { return a + b; } public static void main(String[] a) { System.out.println(5); } }";
    let students = [
        ("a.java", add),
        ("b.java", &add.replace('+', "*")),
        ("c.py", "print(5)"),
    ];
    assert_eq!(verdicts(&scratch, &students), "AC WA CE");
}

#[test]
fn the_problems_flags_reach_the_compiler_and_bad_ones_are_not_a_students_fault() {
    let plain = "#include <stdio.h>\nint main(void) { puts(\"5\"); return 0; }\n";
    let students = [
        ("a.c", plain),
        ("b.c", &format!("// C99\n{plain}")),
        ("c.c", &plain.replace("puts", "int unused; puts")),
    ];
    let with = |flags: &str| {
        verdicts(
            &problem(&format!("[language.c]\nflags = [{flags}]"), &[]),
            &students,
        )
    };
    assert_eq!(with("'-lm'"), "AC AC AC");
    assert_eq!(with("'-Wall', '-Werror', '-ansi'"), "AC CE CE");
    assert_eq!(with("'-no-such-flag'"), "JE JE JE");
}

#[test]
fn the_address_sanitizer_fails_what_would_pass_by_luck() {
    let right = program("volatile char *text = malloc(n); text[n - 1] = 0; puts(\"5\");");
    let students = [("a.c", &*right), ("b.c", &right.replace("n - 1", "n"))];
    assert_eq!(verdicts(&problem("", &[]), &students), "AC AC");
    let scratch = problem(
        "exit_code = 'any'\n[language.c]\nflags = ['-fsanitize=address']",
        &[],
    );
    assert_eq!(verdicts(&scratch, &students), "AC RE");
    scratch.says("run p class/b.c", 1, &["heap-buffer-overflow"]);
}

#[test]
fn the_working_folder_has_the_students_files_and_the_problems_win() {
    let reads = |name: &str| {
        program(&format!(
            "FILE *from = fopen(\"{name}\", \"r\"); putchar(from ? fgetc(from) : '5');"
        ))
    };
    let files = [
        ("p/include/default/included.txt", "5"),
        ("p/files/given.txt", "5"),
    ];
    let students = [
        ("a/main.c", &*reads("own.txt").replace("'5'", "'0'")),
        ("a/own.txt", "5"),
        ("b/main.c", &reads("included.txt").replace("'5'", "'0'")),
        ("b/included.txt", "0"),
        ("c/main.c", &reads("given.txt").replace("'5'", "'0'")),
        ("c/given.txt", "0"),
        ("d/main.c", &reads("input.txt")),
        ("d/input.txt", "0"),
    ];
    assert_eq!(verdicts(&problem("", &files), &students), "AC AC AC AC");
}

#[test]
fn a_setting_that_cannot_work_is_refused_on_its_line() {
    for (settings, line, reason) in [
        ("languages = ['c',\n'cobol']", 2, "no language `cobol`"),
        ("languages = []", 1, "allows no language"),
        (
            "languages = ['c']\n[language.java]",
            2,
            "not among `languages`",
        ),
        (
            "[language.c]\nentry = 'main.c'",
            2,
            "no file or class `main.c` in include/c/",
        ),
        ("[language.c]\njars = ['a.jar']", 2, "does not apply to C"),
        (
            "[language.python]\nflags = ['-O']",
            2,
            "does not apply to Python",
        ),
        ("[language.java]\njars = ['../a.jar']", 2, "no such file"),
        ("[language.c]\nfile = 'add.c'", 2, "needs an `entry`"),
    ] {
        problem(settings, &[]).refuses_problem(&[&format!("p/problem.toml:{line}:"), reason]);
    }
    problem("", &[("p/include/add.h", "")]).refuses_problem(&["include/add.h", "include/default/"]);
    problem("", &[("p/include/cobol/a", "")]).refuses_problem(&["no language `cobol`"]);
}
