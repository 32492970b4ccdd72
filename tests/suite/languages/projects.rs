//! Projects as students hand them in: with header folders, and in any archive.

use super::*;
use crate::support::installed;

const MAIN: &str = "#include <stdio.h>\n#include <string.h>\n#include \"add.h\"\n#include <util/two.h>\nint main(void) { printf(\"%d\", add(TWO, strlen(\"abc\"))); }";

fn project() -> Workspace {
    let workspace = Workspace::new();
    for (path, content) in [
        ("src/main.c", MAIN),
        (
            "src/add.c",
            "#include \"../include/one.h\"\nint add(int a, int b) { return ONE * a + b; }",
        ),
        ("include/add.h", "int add(int, int);"),
        ("include/string.h", "#error not the system's"),
        ("include/one.h", "#include \"unit.h\""),
        ("more/unit.h", "#define ONE 1"),
        ("lib/util/two.h", "#define TWO 2"),
        (
            "test/main.cpp",
            "#include <gtest/gtest.h>\nint main() { return RUN_ALL_TESTS(); }",
        ),
        ("Makefile", "all:\n\tcc -iquote include -Ilib src/*.c"),
    ] {
        workspace.write(&format!("hw/{path}"), content);
    }
    workspace
}

fn tar(workspace: &Workspace, arguments: &str) {
    let mut tar = Command::new("tar");
    tar.current_dir(workspace.join(""))
        .args(arguments.split(' '))
        .assert()
        .success();
}

#[test]
fn headers_are_found_in_their_folders_unless_that_takes_a_guess() {
    let workspace = project();
    workspace.expect(&["hw"], "AC");
    workspace.write("hw/old/add.h", "int add(int);");
    let result = workspace.expect(&["hw"], "UNGRADED");
    assert!(
        result["message"]
            .as_str()
            .unwrap()
            .contains("include/add.h, old/add.h"),
        "{result}"
    );
}

#[test]
fn an_archive_is_judged_like_its_folder() {
    let workspace = project();
    fs::hard_link(
        workspace.join("hw/include/add.h"),
        workspace.join("hw/lib/add.h"),
    )
    .unwrap();
    fs::create_dir(workspace.join("class")).unwrap();
    tar(&workspace, "czf class/a.tar.gz hw");
    tar(&workspace, "cf class/b.tar -C hw .");
    tar(&workspace, "czf class/c.TGZ --format=posix hw");
    // 7-Zip packed these two from a program that prints 5.
    workspace.write("class/d.7z", include_bytes!("five.7z"));
    workspace.write("class/e.zip", include_bytes!("five-deflate64.zip"));
    for name in ["a.tar.gz", "b.tar", "c.TGZ", "d.7z", "e.zip"] {
        workspace.expect(&[&format!("class/{name}")], "AC");
    }
    let (_, document) = workspace.json("grade ./sum class --out out");
    let students = document["submissions"].as_array().unwrap().iter();
    let got = students.map(|it| format!("{} {}", it["name"], it["verdict"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(got).join(", "),
        "a AC, b AC, c AC, d AC, e AC"
    );
}

#[test]
fn a_bad_archive_is_ungraded_with_the_reason() {
    let workspace = project();
    tar(&workspace, "czf whole.tgz hw");
    let whole = fs::read(workspace.join("whole.tgz")).unwrap();
    workspace.write("cut.tgz", &whole[..whole.len() - 6]);
    workspace.write("cut.7z", &include_bytes!("five.7z")[..100]);
    workspace.write("locked.7z", include_bytes!("five-locked.7z"));
    tar(&workspace, "cPf up.tar -C hw/src ../src/main.c");
    std::os::unix::fs::symlink(workspace.join("sum/1.out"), workspace.join("hw/answer.h")).unwrap();
    tar(&workspace, "cf link.tar hw");
    fs::File::create(workspace.join("zeros"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    tar(&workspace, "czf large.tgz zeros");
    tar(&workspace, "cSf sparse.tar zeros");
    for (name, reason) in [
        ("cut.tgz", "cannot be unzipped"),
        ("cut.7z", "is damaged"),
        ("locked.7z", "has a password"),
        ("up.tar", "leads outside"),
        ("link.tar", "the link answer.h"),
        ("large.tgz", "over the limit"),
        ("sparse.tar", "over the limit"),
    ] {
        let result = workspace.expect(&[name], "UNGRADED");
        assert!(
            result["message"].as_str().unwrap().contains(reason),
            "{result}"
        );
    }
}

#[test]
fn a_project_that_needs_its_own_build_tool_is_ungraded() {
    let workspace = project();
    workspace.write(
        "hw/Makefile",
        "CFLAGS = -std=c99 -DONE=1\nall:\n\tcc -lm -lpthread src/*.c",
    );
    workspace.write("hw/more/unit.h", "");
    let result = workspace.expect(&["hw"], "UNGRADED");
    assert!(
        result["message"]
            .as_str()
            .unwrap()
            .contains("Makefile, which has `-DONE`"),
        "{result}"
    );
    // A mistake that the setting cannot explain is the student's.
    workspace.write("hw/more/unit.h", "#define ONE 1 +* /");
    workspace.expect(&["hw"], "CE");

    workspace.write("hw/Makefile", "all:\n\tcc -lm -lpthread src/*.c");
    workspace.write(
        "hw/more/unit.h",
        "int compress(void);\n#define ONE compress()",
    );
    workspace.expect(&["hw"], "CE");
    workspace.write("hw/CMakeLists.txt", "find_package(ZLIB)");
    workspace.expect(&["hw"], "UNGRADED");
}

#[test]
fn a_cargo_project_is_built_with_its_library_and_edition() {
    let workspace = Workspace::new();
    let manifest = "[package]\nname = 'my-sum'\nedition = '2024'\n[dependencies]\n[dev-dependencies]\nproptest = '1'\n";
    for (path, content) in [
        ("Cargo.toml", manifest),
        (
            "src/main.rs",
            "fn in_2024(_: impl Future) {}\nfn main() { if let Some(n) = my_sum::parts::five() { println!(\"{n}\") } }",
        ),
        ("src/lib.rs", "pub mod parts;\nconst FIVE: u8 = 5;"),
        (
            "src/parts.rs",
            "pub fn five() -> Option<u8> { Some(crate::FIVE) }",
        ),
        ("examples/demo.rs", "fn main() {}"),
    ] {
        workspace.write(&format!("hw/{path}"), content);
    }
    workspace.expect(&["hw"], "AC");
    workspace.write("hw/src/parts.rs", "pub use rand::five;");
    workspace.expect(&["hw"], "CE");
    workspace.write(
        "hw/Cargo.toml",
        manifest.replace("[dependencies]", "[dependencies]\nrand = '1'"),
    );
    workspace.expect(&["hw"], "UNGRADED");
}

#[test]
fn a_notebook_is_judged_by_its_code_cells() {
    if !installed("python3") {
        return;
    }
    let notebook = |language: &str, last: &str| {
        serde_json::json!({
            "metadata": { "kernelspec": { "language": language } },
            "cells": [
                { "cell_type": "markdown", "source": ["print('no code')"] },
                { "cell_type": "code", "source": ["%matplotlib inline\n", "if True:\n", "  !echo it's ( \\\n more\n", "files = !ls\n", "pip install numpy\n", "len?"], "outputs": [] },
                { "cell_type": "code", "source": "%%bash\nexit 1" },
                { "cell_type": "code", "source": " from __future__ import annotations\n pip = %time 1" },
                { "cell_type": "code", "source": "%%time\n%time n = (12\n% 7)\nassert \"\"\"\n%d\"\"\" == '\\n%d'" },
                { "cell_type": "code", "source": last },
            ],
        })
        .to_string()
    };
    let workspace = Workspace::new();
    workspace.write("class/a.ipynb", notebook("python", "display(n)"));
    workspace.write(
        "class/b/work.ipynb",
        notebook("python", "import helper\nhelper.show(n)"),
    );
    workspace.write("class/b/helper.py", "show = print");
    workspace.write("class/c/notes.ipynb", notebook("python", "print(0)"));
    workspace.write("class/c/answer.sh", "echo 5");
    workspace.write("class/f/notes.ipynb", notebook("python", "print(5)"));
    workspace.write("class/f/unused.py", "print(0)");
    workspace.write(
        "class/g.ipynb",
        notebook("python", "%%writefile a.py\nprint(5)"),
    );
    workspace.write("class/d.ipynb", notebook("R", "print(5)"));
    workspace.write("class/e.ipynb", "{");
    let (_, document) = workspace.json("grade ./sum class --out out");
    let students = document["submissions"].as_array().unwrap().iter();
    let verdicts = Vec::from_iter(students.map(|it| it["verdict"].as_str().unwrap()));
    assert_eq!(
        verdicts,
        [
            "AC", "AC", "AC", "UNGRADED", "UNGRADED", "UNGRADED", "UNGRADED"
        ],
        "{document:#}"
    );
    workspace.expect(&["class/a.ipynb"], "AC");
}
