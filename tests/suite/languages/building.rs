//! Encodings, compile errors, the cache, and what a build may do.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{SUM_C, SUM_PY, Workspace, says};
use crate::support::installed;

const SUM_JAVA: &str =
    "public class Sum { public static void main(String[] a) { System.out.println(5); } }\n";

/// `code` after a comment, as editors save it.
fn saved_forms(comment: &str, code: &str) -> Vec<Vec<u8>> {
    let with = |words| format!("{comment} {words}\n{code}").replace('\n', "\r\n");
    let marked = format!("\u{feff}{}", with("倒水 é"));
    vec![
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        // In GBK the last of these characters ends with the byte of a backslash.
        encoding_rs::GBK.encode(&with("倒水問題誠")).0.into_owned(),
        encoding_rs::WINDOWS_1252
            .encode(&with("Größe – café"))
            .0
            .into_owned(),
    ]
}

#[test]
fn source_builds_however_it_was_saved() {
    let workspace = Workspace::new();
    for (tool, name, comment, code) in [
        (
            "cc",
            "a.c",
            "//",
            SUM_C
                .replace(
                    "#include <stdio.h>",
                    "int scanf(const char *, ...), printf(const char *, ...);",
                )
                .replace('\n', " "),
        ),
        (
            "rustc",
            "a.rs",
            "//",
            "fn main() { println!(\"5\") }".to_owned(),
        ),
        ("python3", "a.py", "#", SUM_PY.to_owned()),
        (
            "python3",
            "b.py",
            "# -*- coding: utf-8 -*-\n#",
            SUM_PY.to_owned(),
        ),
        ("javac", "a.java", "//", SUM_JAVA.to_owned()),
    ] {
        if installed(tool) {
            for form in saved_forms(comment, &code) {
                workspace.judge(name, form, "AC");
            }
        }
    }
    if installed("python3") {
        let declared = encoding_rs::GBK
            .encode("# coding: gbk\n和 = len('一二三四五')\nprint(和)\n")
            .0;
        workspace.judge("c.py", declared, "AC");
    }
}

#[test]
fn online_judge_is_defined() {
    let workspace = Workspace::new();
    workspace.judge("a.c", format!("#ifdef ONLINE_JUDGE\n{SUM_C}#endif\n"), "AC");
    workspace.judge(
        "a.rs",
        "#[cfg(ONLINE_JUDGE)] fn main() { println!(\"5\") }",
        "AC",
    );
    if installed("python3") {
        workspace.judge(
            "a.py",
            "import os\nif os.environ['ONLINE_JUDGE']: print(5)",
            "AC",
        );
    }
    if installed("javac") {
        let code = SUM_JAVA.replace(
            "System.out",
            "if (Boolean.getBoolean(\"ONLINE_JUDGE\")) System.out",
        );
        workspace.judge("a.java", code, "AC");
    }
}

#[test]
fn a_compile_error_names_the_students_own_file() {
    let workspace = Workspace::new();
    for name in ["first.c", "second.c"] {
        let result = workspace.judge(name, "#include <conio.h>\n", "CE");
        says(&result, "/detail/stderr", &format!("{name}:1"));
        says(&result, "/detail/hint", "only on Windows");
        assert_eq!(result["score"], 0.0);
    }
    says(
        &workspace.judge("lone.c", "int n;", "CE"),
        "/detail/hint",
        "no main",
    );
    let result = workspace.judge("words.c", "int n = domain.count;", "CE");
    says(&result, "/detail/stderr", "domain.count");
    if installed("python3") {
        let result = workspace.judge("old.py", "\nprint 5\n", "CE");
        says(&result, "/detail/stderr", "\"old.py\", line 2");
        says(&result, "/detail/hint", "Python 2");
        says(
            &workspace.judge("empty.py", "", "WA"),
            "/detail/hint",
            "empty",
        );
        workspace.judge("null.py", "print(5)\0", "CE");
    }
    if installed("node") {
        workspace.judge("a.js", "console.log(5", "CE");
    }
}

#[test]
fn no_source_turns_its_compile_error_into_the_judges() {
    let workspace = Workspace::with_own_host();
    for code in [
        "#error No space left on device\n",
        "_Static_assert(0, \"Input/output \" \"error\");",
        "int main(void) { return } // Cannot allocate memory",
    ] {
        workspace.judge("a.c", code, "CE");
    }
    workspace.judge("a.rs", "#![crate_type = \"lib\"]", "CE");
    workspace.write("a.c", "const char loader[] __attribute__((section(\".interp\"), used)) = \"/none\"; int main(void) {}");
    // What becomes of that section is up to the linker.
    assert_eq!(workspace.run_all(&["a.c"])[0]["score"], 0.0);
    // A compiler that needs no pipe reads nothing there, and misses `main`.
    let start = std::time::Instant::now();
    workspace.judge("a.c", "#include \"/dev/stdout\"\n", "CE");
    assert!(start.elapsed().as_secs() < 100, "it waited for the clock");
}

#[test]
fn c_that_older_compilers_only_warn_of_builds_unless_the_flags_are_strict() {
    let workspace = Workspace::with_own_host();
    let code = "#include <stdlib.h>\nint order(int *a, int *b) { return *a - *b; }\n\
                main() { int a[] = {9, 5}; qsort(a, 2, sizeof *a, order); printf(\"%d\", *a); }";
    workspace.judge("a.c", code, "AC");
    for flag in ["-Werror", "-pedantic-errors"] {
        workspace.configure(&format!("[c]\nflags = ['{flag}']"));
        workspace.expect(&["a.c"], "CE");
    }
}

#[test]
fn older_and_newer_cpp_both_build() {
    if installed("g++") {
        let workspace = Workspace::new();
        let older = "#include <cmath>\n#include <cstdio>\nusing namespace std;\nint lerp = 5;\nint main() { printf(\"%d\", lerp); }";
        workspace.judge("older.cpp", older, "AC");
        let newer = "#include <cstdio>\n#include <set>\nint main() { printf(\"%d\", 4 + std::set{1}.contains(1)); }";
        workspace.judge("newer.cpp", newer, "AC");
    }
}

#[test]
fn a_build_cannot_read_the_answers_even_after_one_that_could() {
    let workspace = Workspace::new();
    let answer = workspace.join("sum/1.out");
    let code =
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include {answer:?}\n); }}");
    workspace.write("peek.c", code);
    workspace.expect(&["peek.c", "--no-sandbox"], "AC");
    workspace.expect(&["peek.c"], "CE");
    workspace.judge(
        "peek.rs",
        format!("fn main() {{ print!(include_str!({answer:?})) }}"),
        "CE",
    );
}

#[test]
fn a_build_that_stalls_the_compiler_is_stopped() {
    let workspace = Workspace::with_own_host();
    workspace.configure("[c]\nbuild_seconds = 1");
    let code = "#if __INCLUDE_LEVEL__ < 40\n#include __FILE__\n#include __FILE__\n#endif\n";
    says(
        &workspace.judge("stall.c", code, "CE"),
        "/message",
        "1 s of CPU time",
    );
}

#[test]
fn copies_are_built_once_and_a_change_of_flags_builds_again() {
    let workspace = Workspace::with_own_host();
    let code =
        "#include <stdio.h>\n#ifndef N\n#define N 5\n#endif\nint main() { printf(\"%d\", N); }";
    let names = ["a.c", "b.c", "c.c", "d.c"];
    for name in names {
        workspace.write(name, code);
    }
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                assert!(
                    workspace
                        .run_all(&names)
                        .iter()
                        .all(|it| it["verdict"] == "AC")
                )
            });
        }
    });
    let built = workspace.cached("program.out");
    assert_eq!(built.len(), 1);
    let mode = fs::metadata(workspace.join("cache/pourjudge/v1"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o077, 0);

    let size = fs::metadata(&built[0]).unwrap().len() as usize;
    let mut damaged = fs::read(&built[0]).unwrap();
    damaged[4096..size / 2].fill(0xff);
    fs::write(&built[0], damaged).unwrap();
    workspace.expect(&["a.c"], "AC");
    workspace.configure("[c]\nflags = ['-DN=6']");
    workspace.expect(&["a.c"], "WA");
}

#[test]
fn a_run_reads_no_other_entry_of_the_cache() {
    let workspace = Workspace::with_own_host();
    workspace.judge("honest.c", SUM_C, "AC");
    let other = workspace.cached("main.c").remove(0);
    let code = format!(
        "#include <stdio.h>\nint main() {{ puts(fopen({other:?}, \"r\") ? \"5\" : \"0\"); }}"
    );
    workspace.judge("copier.c", code, "WA");
    workspace.expect(&["copier.c", "--no-sandbox"], "AC");
}

#[test]
fn a_user_with_no_cache_folder_can_still_build() {
    let workspace = Workspace::new();
    workspace.write("a.c", SUM_C);
    let mut command = workspace.pourjudge();
    command
        .env("XDG_CACHE_HOME", workspace.join("a.c"))
        .env("TMPDIR", workspace.join(""));
    command.args(["run", "./sum", "a.c"]).assert().success();
}

#[test]
fn a_program_may_take_names_that_the_c_library_uses() {
    let workspace = Workspace::with_own_host();
    // Clang would refuse them, in a plain shell too.
    workspace.configure("[c]\nflags = ['-fno-builtin']");
    let main = SUM_C.replace("a + b", "sum(a, b)");
    for code in [
        "int exit[9], free[9]; int sum(int a, int b) { return exit[a] = a + b + free[b]; }",
        "int n, strlen; int sum(int a, int b) { return strlen = a + b; }",
        "int errno = 0; int sum(int a, int b) { return a + b + errno; }",
        "int abort(int a, int b) { return a + b; }\n#define sum abort",
        "int\nmemset(int a, int b)\n{ return a + b; }\n#define sum memset",
        "int memcpy(int a, int (*f)(int)) { return a + 3; }\n#define sum(a, b) memcpy(a, 0)",
    ] {
        workspace.judge("a.c", format!("{code}\n{main}"), "AC");
    }
    if installed("g++") {
        let main = "std::thread([] { try { throw 5; } catch (int n) { std::cout << n; } }).join();";
        let code = "#include <iostream>\n#include <thread>\nint strrchr[9];";
        workspace.judge("a.cpp", format!("{code} int main() {{ {main} }}"), "AC");
    }
}

/// Asserts that a build with `-H` has taken a precompiled header. False if the compiler is Clang.
fn has_precompiled(workspace: &Workspace) -> bool {
    let notes = String::from_iter(
        workspace
            .cached("manifest")
            .iter()
            .flat_map(fs::read_to_string),
    );
    let is_gcc = !notes.contains("clang version");
    assert!(!is_gcc || notes.contains(r#""Ok":"! "#));
    is_gcc
}

#[test]
fn a_precompiled_header_is_made_for_a_class_and_changes_no_verdict() {
    if !installed("g++") {
        return;
    }
    let workspace = Workspace::with_own_host();
    // The test is about which programs compile, not about how well.
    workspace.configure("[cpp]\nflags = ['-O0', '-H']");
    let all = "#include <bits/stdc++.h>\n";
    let main = "int main() { std::cout << 5; }\n";
    workspace.judge("alone.cpp", format!("{all}{main}"), "AC");
    assert!(workspace.cached("stdc++.h.gch").is_empty());

    let class = [
        (format!("// a comment\n{all}{main}"), "AC"),
        (format!("{all}{all}{main}"), "AC"),
        (main.to_owned(), "CE"),
        (format!("#include <cstdio>\n{main}"), "CE"),
        (format!("#define first 1\n{all}{main}"), "CE"),
        (
            format!("{all}using namespace std;\nint count;\nint main() {{ return count; }}"),
            "CE",
        ),
    ];
    for (result, (code, verdict)) in workspace.run_in_turn("cpp", &class, &[]).iter().zip(&class) {
        assert_eq!(result["verdict"], *verdict, "{code}");
    }

    if !has_precompiled(&workspace) {
        return;
    }
    let header = workspace.cached("stdc++.h.gch").remove(0);
    let mut damaged = fs::read(&header).unwrap();
    damaged[1 << 20..8 << 20].fill(0xff);
    fs::write(&header, damaged).unwrap();
    workspace.judge("later.cpp", format!("{all}{main}// later\n"), "AC");
}

#[test]
fn a_precompiled_header_is_used_without_static_libraries_too() {
    if !installed("g++") {
        return;
    }
    let workspace = Workspace::with_own_host();
    let probe = r#"links() { false; }; c_compiler "$1" c++; c_linker "$1" libstdc++"#;
    workspace.configure(&format!("[cpp]\nflags = ['-O0', '-H']\nprobe = '{probe}'"));
    for edit in 0..2 {
        let code = format!("#include <iostream>\nint main() {{ std::cout << 5; }} // {edit}");
        workspace.judge("a.cpp", code, "AC");
    }
    has_precompiled(&workspace);
}

#[test]
fn ordinary_headers_are_precompiled_across_commands_and_lend_a_program_nothing() {
    if !installed("g++") {
        return;
    }
    let workspace = Workspace::with_own_host();
    workspace.configure("[cpp]\nflags = ['-H']");
    workspace.write(
        "sum/problem.toml",
        "language.cpp.flags = ['-std=c++14', '-O0']",
    );
    workspace.write("sum/tests/1.in", "");
    workspace.write("sum/tests/1.ans", "5");
    for file in ["sum/1.in", "sum/1.out"] {
        fs::remove_file(workspace.join(file)).unwrap();
    }
    let (streams, both) = (
        "#include <iostream>\n",
        "#include <iostream>\n#include <map>\n",
    );
    let main = "int main() { std::cout << std::map<int, int>{{1, 5}}[1]; }";
    for edit in 0..8 {
        workspace.judge("a.cpp", format!("{both}{main} // {edit}"), "AC");
    }
    if has_precompiled(&workspace) {
        assert_eq!(workspace.cached("iostream.gch").len(), 2);
    }
    // `-H` would list a precompiled header among the messages.
    let failed = workspace.judge("a.cpp", format!("{streams}{main}"), "CE");
    assert!(
        !failed["detail"]["stderr"]
            .as_str()
            .unwrap()
            .contains(".gch"),
        "{failed:#}"
    );
    workspace.judge(
        "a.cpp",
        format!("#include <iostream> // c:\\\n#include <map>\n{main}"),
        "CE",
    );
    workspace.judge("a.cpp", format!("{both}{streams}{main}"), "AC");
    workspace.judge(
        "a.cpp",
        format!("{streams}#define first 1\n#include <map>\n{main}"),
        "CE",
    );
}
