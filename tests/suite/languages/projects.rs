//! Projects as students hand them in: with header folders, and in any archive.

use super::*;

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
        ("cut.7z", "cannot be unzipped"),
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
