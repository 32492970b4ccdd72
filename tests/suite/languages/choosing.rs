//! Which files are the program, and in which language.

use std::fs;

use assert_cmd::Command;

use super::{SUM_C, SUM_PY, Workspace, says};
use crate::support::installed;

#[test]
fn any_file_name_will_do() {
    let workspace = Workspace::new();
    for name in [
        "-o.c",
        "@list.c",
        "my answer (1).c",
        "答案.c",
        "main.c.txt",
        "{entry}.c",
    ] {
        assert_eq!(workspace.judge(name, SUM_C, "AC")["language"], "c");
    }
    if installed("python3") {
        workspace.judge(
            "queue.PY",
            format!("from queue import Queue\n{SUM_PY}"),
            "AC",
        );
    }
}

#[test]
fn a_folder_is_built_whole() {
    let workspace = Workspace::new();
    let main = "#include <stdio.h>\n#include \"lib/add.h\"\n#include \"zero.c\"\n\
                int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", add(a, b) + zero()); }";
    let files = [
        ("src/solve.c", main),
        ("src/lib/add.h", "int add(int, int);"),
        (
            "src/lib/add.c",
            "/* int main() is elsewhere */ int add(int a, int b) { return a + b; }",
        ),
        (
            "src/zero.c",
            "int zero(void) { return\n#include \"zero.inc\"\n; }",
        ),
        ("src/zero.inc", "0"),
        ("build.sh", "#!/bin/sh\ncc src/*.c"),
        ("solve.exe", "MZ\0\0"),
        ("report.pdf", "%PDF"),
    ];
    workspace.judge_folder(&files, "AC");
    let main = "mod add;\nfn main() { println!(\"{}\", add::FIVE) }";
    workspace.judge_folder(
        &[("my sum.rs", main), ("add.rs", "pub const FIVE: u8 = 5;")],
        "AC",
    );
}

#[test]
fn a_python_folder_starts_from_the_file_that_nothing_imports() {
    if !installed("python3") {
        return;
    }
    let workspace = Workspace::new();
    let solve = ("solve.py", "from tools.sums import show\nshow()");
    let sums = ("tools/sums.py", "def show(): print(5)");
    let tests = ("test_solve.py", "import unittest, solve");
    workspace.judge_folder(&[solve, sums, ("tools/__init__.py", ""), tests], "AC");
    workspace.judge_folder(&[("shortest.py", solve.1), sums], "AC");
    let helper = ("helper.py", "FIVE = 5\nif __name__ == '__main__': print(0)");
    workspace.judge_folder(
        &[("main.py", "import helper\nprint(helper.FIVE)"), helper],
        "AC",
    );
    workspace.judge_folder(&[("__main__.py", SUM_PY), ("other.py", "print(0)")], "AC");
}

#[test]
fn a_javascript_folder_may_use_either_kind_of_module() {
    if !installed("node") {
        return;
    }
    let workspace = Workspace::new();
    let required = ("solve.js", "console.log(require('./five'))");
    workspace.judge_folder(&[required, ("five.js", "module.exports = 5")], "AC");
    let imported = (
        "solve.js",
        "import five from './five.js'; console.log(five)",
    );
    let package = ("package.json", r#"{ "type": "module" }"#);
    workspace.judge_folder(&[imported, ("five.js", "export default 5"), package], "AC");
}

#[test]
fn several_programs_are_left_to_a_person() {
    let workspace = Workspace::new();
    for files in [
        [("main.c", SUM_C), ("main_v2.c", SUM_C)],
        [("main.py", SUM_PY), ("main_v2.py", SUM_PY)],
        [("main.c", SUM_C), ("main.py", SUM_PY)],
        [("solve.c", "int mian() {}"), ("generate.py", SUM_PY)],
        [("solve.py", SUM_PY), ("test.py", "import solve")],
    ] {
        let result = workspace.judge_folder(&files, "UNGRADED");
        assert!(result["score"].is_null());
        for (name, _) in files {
            says(&result, "/message", name);
        }
    }
    workspace.judge_folder(&[("old.c", "int main() {}"), ("new.c", SUM_C)], "UNGRADED");
    workspace.expect(&["handed-in", "--entry", "new.c"], "AC");
}

#[test]
fn a_language_can_be_stated() {
    let workspace = Workspace::new();
    says(
        &workspace.judge("answer", SUM_C, "UNGRADED"),
        "/message",
        "answer",
    );
    assert_eq!(
        workspace.expect(&["answer", "--language", "C"], "AC")["language"],
        "c"
    );
}

#[test]
fn an_executable_is_known_by_its_content() {
    let workspace = Workspace::new();
    let source = workspace.write("sum.c", SUM_C);
    Command::new("cc")
        .arg(source)
        .arg("-o")
        .arg(workspace.join("built"))
        .assert()
        .success();
    let elf = fs::read(workspace.join("built")).unwrap();
    assert!(workspace.judge("download.py", &elf, "AC")["language"].is_null());

    let mut foreign = elf.clone();
    foreign[18] = 243;
    let mut elsewhere = elf.clone();
    let loader = elf.windows(4).position(|bytes| bytes == b"/lib").unwrap();
    elsewhere[loader..loader + 4].copy_from_slice(b"/tmp");
    for (content, reason) in [
        (&foreign[..], "another processor"),
        (&elsewhere[..], "needs the loader /tmp"),
        (&elf[..1000], "cut short"),
        (b"MZ\x90\0\x03\0", "Windows"),
        (b"\xcf\xfa\xed\xfe\x0c\0\0\x01", "macOS"),
    ] {
        says(
            &workspace.judge("program", content, "UNGRADED"),
            "/message",
            reason,
        );
    }
}

#[test]
fn a_script_goes_to_a_known_interpreter_whatever_path_it_names() {
    let workspace = Workspace::new();
    workspace.script("bin/sh", "echo 0");
    let first_line = format!("#!{}\r\n", workspace.join("bin/sh").display());
    if installed("bash") {
        let result = workspace.judge("sum1", first_line + "read a b\r\necho $((a + b))\r\n", "AC");
        assert_eq!(result["language"], "shell");
    }
    if installed("python3") {
        workspace.judge(
            "sum2",
            format!("#!/usr/bin/env -S python3.4 -u\n{SUM_PY}"),
            "AC",
        );
    }
    workspace.judge("sum3", "#!/bin/cat\n5\n", "UNGRADED");
}

#[test]
fn java_needs_no_particular_names() {
    if !installed("javac") {
        return;
    }
    let workspace = Workspace::new();
    let main = "public static void main(String[] a) { System.out.println(Five.VALUE); }";
    let five = "class Five { static int VALUE = 5; }";
    workspace.judge(
        "Main (2).java",
        format!("package a.b;\n{five} public class Größe {{ {main} }}"),
        "AC",
    );
    let files = [
        (
            "src/Start-1.java",
            &*format!("import util.Five; public class Start {{ {main} }}"),
        ),
        (
            "src/Five.java",
            &format!(
                "package util; public {}",
                five.replace("static", "public static")
            ),
        ),
        (
            "test/FiveTest.java",
            "import org.junit.Test; class FiveTest {}",
        ),
        ("src/module-info.java", "module homework {}"),
    ];
    workspace.judge_folder(&files, "AC");
    let result = workspace.judge(
        "Two.java",
        format!("class A {{ {main} }} class B {{ {main} }}"),
        "UNGRADED",
    );
    says(&result, "/message", "A, B");
}
