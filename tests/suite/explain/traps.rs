//! A common trap is named when it fits, and only then.

use super::{double, explanation, judged};
use crate::scratch::Scratch;
use crate::support::installed;

fn c(before: &str, after: &str) -> String {
    format!(
        "#include <stdio.h>\nint main() {{\n  int n = 0;\n  {before}\n  scanf(\"%d\", &n);\n  {after}\n}}\n"
    )
}

/// The explanations of `programs` on `problem`, each under its name.
fn explained(scratch: &Scratch, problem: &str, programs: &[(&str, &[u8])]) -> String {
    let each = programs.iter().map(|(name, code)| {
        scratch.write(name, code);
        let submission = name.split('/').next().unwrap();
        let result = judged(scratch, &format!("run {problem} {submission}"));
        format!("{name}\n{}", explanation(&result))
    });
    Vec::from_iter(each).join("\n")
}

#[test]
fn snapshots_of_the_traps() {
    if !installed("g++") || !installed("python3") {
        return;
    }
    let scratch = double();
    let print = "printf(\"%d\\n\", 2 * n);";
    let freopen = "freopen(\"in.txt\", \"r\", stdin);";
    let hash =
        "#include <string>\nusing namespace std;\nint hash[9];\nint main() { return hash[0]; }";
    scratch.write("header/add.h", "int add(int, int);\n");
    let programs = [
        ("prompt.c", c("printf(\"Enter a number: \");", print)),
        ("void_main.c", c("", print).replace("int main", "void main")),
        ("return_one.c", c("", &format!("{print} return 1;"))),
        ("freopen.c", c(freopen, print)),
        (
            "header/main.c",
            "#include \"Add.h\"\nint main() {}".to_owned(),
        ),
        ("hash.cpp", hash.to_owned()),
        (
            "bessel.cpp",
            "#include <cmath>\nint x1, y1;\nint main() {}".to_owned(),
        ),
    ];
    let programs = programs
        .each_ref()
        .map(|(name, code)| (*name, code.as_bytes()));
    let mut text = explained(&scratch, "double", &programs);

    scratch.write("greet/sample/1.in", "");
    scratch.write("greet/sample/1.ans", "café 你好\n");
    let greetings: [(&str, &[u8]); 3] = [
        ("no_break.py", "print('café\u{a0}你好')".as_bytes()),
        ("windows.py", b"print('caf\xe9')"),
        (
            "gbk.c",
            b"#include <stdio.h>\nint main() { puts(\"caf\\xc3\\xa9 \xc4\xe3\xba\xc3\"); }",
        ),
    ];
    text = text + "\n" + &explained(&scratch, "greet", &greetings);

    let in_files = "[files]\ninput = 'double.in'\noutput = 'double.out'";
    scratch.write("double/problem.toml", in_files);
    let with_files: [(&str, &[u8]); 2] = [
        ("streams.py", b"print(2 * int(input()))"),
        (
            "other_name.py",
            b"open('double.out', 'w').write(open('in.txt').read())",
        ),
    ];
    text = text + "\n" + &explained(&scratch, "double", &with_files);
    let own_path = ("own_path.py", &b"open('C:/ada/poem.txt')"[..]);
    insta::assert_snapshot!(
        "traps",
        text + "\n" + &explained(&scratch, "line-count", &[own_path])
    );
}

#[test]
fn a_trap_that_does_not_fit_is_not_named() {
    let scratch = double();
    let freopen = "freopen(\"in.txt\", \"r\", stdin);";
    let wrong = "printf(\"%d\\n\", n);";
    scratch.write("word/sample/1.in", "");
    scratch.write("word/sample/1.ans", "prime é\n");
    for (problem, code) in [
        (
            "double",
            c(&format!("\n#ifndef ONLINE_JUDGE\n{freopen}\n#endif"), wrong),
        ),
        (
            "double",
            c(&format!("if (fopen(\"in.txt\", \"r\")) {freopen}"), wrong),
        ),
        ("double", c(&format!("// {freopen}"), wrong)),
        (
            "double",
            c("", wrong)
                .replace("int main", "void main")
                .replace("n);\n}", "n); _Exit(0); }"),
        ),
        ("double", c("", "puts(\"No\\n42\");")),
        ("word", c("", "puts(\"not prime é\");")),
        ("word", c("", "puts(\"twin prime é\");")),
        (
            "double",
            c("", wrong).replace(
                "int main",
                &format!("void setIO() {{ {freopen} }}\nint main"),
            ),
        ),
        (
            "double",
            c("FILE *f = fopen(\"in.txt\", \"r\"); if (!f) f = stdin;", ""),
        ),
        // Its source is UTF-8, and it cuts a letter in two.
        ("word", c("", "printf(\"prime %.1s\", \"é\");")),
    ] {
        scratch.write("a.c", &code);
        let said = explanation(&judged(&scratch, &format!("run {problem} a.c")));
        assert!(
            said.starts_with("WA") && !said.contains("hint:"),
            "{code}\n{said}"
        );
    }
    scratch.write("word/problem.toml", "[files]\ninput = 'word.in'");
    scratch.write("a.c", c("const char *ending = \".in\";", "puts(ending);"));
    let said = explanation(&judged(&scratch, "run word a.c"));
    assert!(said.starts_with("WA") && !said.contains("hint:"), "{said}");

    scratch.write("a.c", c("", "return 3;"));
    scratch.write("double/sample/1.toml", "exit_code = 2");
    let said = explanation(&judged(&scratch, "run double a.c"));
    assert!(said.starts_with("RE") && !said.contains("hint:"), "{said}");
}

#[test]
fn a_prompt_is_named_whatever_the_checker() {
    let scratch = double();
    scratch.write("lines/sample/1.in", "");
    scratch.write("lines/sample/1.ans", "1.5\n2.5\n");
    scratch.write("lines/problem.toml", "[checker]\ntolerance = 0.001");
    scratch.write("lines.c", c("", "puts(\"First: 1.5001\\nSecond:2.5\");"));
    let pairs = std::fs::read_to_string(crate::support::repository(
        "reference/pair-sum/accepted/seen.py",
    ));
    scratch.write(
        "pairs.py",
        format!("print('Enter the numbers:')\n{}", pairs.unwrap()),
    );
    for line in ["run lines lines.c", "run pair-sum pairs.py"] {
        let result = judged(&scratch, line);
        let hints = Vec::from_iter(result["tests"].as_array().unwrap().iter().map(explanation));
        assert!(hints.concat().contains("Leave out prompts"), "{hints:?}");
    }
}
