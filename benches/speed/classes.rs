//! Grading a class, against a script that compiles each program and then spawns it.

use std::ffi::OsString;
use std::path::Path;

use serde_json::Value;

use crate::bench::{
    Bench, SOLVER_C, SOLVER_CPP, SOLVER_PYTHON, Target, compare, medians, on_one_core,
    on_two_cores, python, seconds, succeed, tool,
};

const TESTS: usize = 50;
/// The plain loop is timed on this many students and scaled up, since they share no work.
const SAMPLE: usize = 8;
const GRADE: &str = "grade pots class --tests tests --out out --jobs=2";

/// Writes a class whose programs all differ, so that none shares a build.
fn write_class(bench: &Bench, students: usize, file: &str, comment: &str, source: &str) {
    bench.remove("class");
    for student in 0..students {
        bench.write(
            &format!("class/{student}/{file}"),
            format!("{source}\n{comment} {student}\n"),
        );
    }
}

fn assert_all_accepted(bench: &Bench, students: usize) {
    let grades = std::fs::read_to_string(bench.path("out/grades.csv")).unwrap();
    assert_eq!(grades.matches(",AC,").count(), students, "{grades}");
}

/// Times a class from an empty cache. `prepare` builds one student's folder and gives its command.
fn class(
    bench: &Bench,
    language: &str,
    students: usize,
    target: f64,
    prepare: impl Fn(&Path) -> Vec<OsString> + Sync,
) {
    let inputs = bench.pots_tests("tests", TESTS);
    let [plain, first, again] = medians(3, || {
        let folders = (0..SAMPLE).map(|student| bench.path(&format!("class/{student}")));
        let plain = seconds(|| {
            on_two_cores(folders, |folder| {
                bench.bare_spawn(&prepare(&folder), &inputs)
            })
        });
        ["cache", "out"]
            .into_iter()
            .for_each(|folder| bench.remove(folder));
        let [first, again] = [(); 2].map(|()| seconds(|| succeed(&mut bench.pourjudge(GRADE))));
        assert_all_accepted(bench, students);
        [plain * students as f64 / SAMPLE as f64, first, again]
    });
    compare(
        &format!("{students} students in {language}"),
        first,
        "plain loop",
        plain,
        Target::Faster(target),
    );
    compare(
        "  the same class again",
        again,
        "the first time",
        first,
        Target::Faster(50.0),
    );
}

pub fn each_language(bench: &Bench) {
    let built = |folder: &Path| bench.path("built").join(folder.file_name().unwrap());
    bench.write("built/.keep", "");

    write_class(
        bench,
        100,
        "main.cpp",
        "//",
        &format!("#include <bits/stdc++.h>\n{SOLVER_CPP}"),
    );
    let compile = |folder: &Path| {
        succeed(
            bench
                .command("g++", "-O2 -std=gnu++17 -o")
                .arg(built(folder))
                .arg(folder.join("main.cpp")),
        );
        vec![built(folder).into()]
    };
    class(bench, "C++, bits/stdc++.h", 100, 2.5, compile);

    // Students differ in which other headers they include.
    bench.remove("class");
    for student in 0..40 {
        let extras = ["cmath", "set", "sstream"].into_iter().enumerate();
        let extras = extras
            .filter(|(bit, _)| student >> bit & 1 == 1)
            .map(|it| format!("#include <{}>\n", it.1));
        let source = format!(
            "#include <iostream>\n{}{SOLVER_CPP}\n// {student}\n",
            String::from_iter(extras)
        );
        bench.write(&format!("class/{student}/main.cpp"), source);
    }
    class(bench, "C++, other headers", 40, 1.3, compile);

    let python = python();
    write_class(bench, 100, "main.py", "#", SOLVER_PYTHON);
    class(bench, "Python", 100, 5.0, |folder| {
        vec![python.clone().into(), folder.join("main.py").into()]
    });

    let java = tool("java");
    write_class(
        bench,
        30,
        "Pots.java",
        "//",
        include_str!("../../reference/pots/accepted/Pots.java"),
    );
    class(bench, "Java", 30, 5.0, |folder| {
        let classes = built(folder).with_extension("classes");
        succeed(
            bench
                .command("javac", "-d")
                .arg(&classes)
                .arg(folder.join("Pots.java")),
        );
        vec![java.clone(), "-cp".into(), classes.into(), "Pots".into()]
    });
}

pub fn endless_loops(bench: &Bench) {
    bench.remove("class");
    for student in 0..10 {
        let stall = [
            "",
            "__attribute__((constructor)) static void stall(void) { for (volatile int on = 1; on;); }",
        ][student % 2];
        bench.write(
            &format!("class/{student}.c"),
            format!("{SOLVER_C}{stall}// {student}\n"),
        );
    }
    let [whole, reported] = medians(3, || {
        ["cache", "out"]
            .into_iter()
            .for_each(|folder| bench.remove(folder));
        let mut command = bench.pourjudge("grade pots class --out out --format=json");
        let mut printed = Vec::new();
        let whole = on_one_core(|| seconds(|| printed = command.output().unwrap().stdout));
        let results: Value = serde_json::from_slice(&printed).unwrap();
        let tests = results["submissions"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["tests"].as_array().unwrap());
        [
            whole,
            tests.map(|it| it["cpu_ms"].as_f64().unwrap()).sum::<f64>() / 1000.0,
        ]
    });
    compare(
        "10 students, of whom 5 loop for ever",
        whole,
        "the reported runs",
        reported,
        Target::AtMost(1.2),
    );
}

pub fn many_students(bench: &Bench) {
    bench.pots_tests("tests", TESTS);
    let [(few, few_memory), (many, many_memory)] = [100, 1000].map(|students| {
        write_class(bench, students, "main.py", "#", SOLVER_PYTHON);
        ["cache", "out"]
            .into_iter()
            .for_each(|folder| bench.remove(folder));
        let cost = bench.time_and_memory(GRADE);
        assert_all_accepted(bench, students);
        cost
    });
    compare(
        "1,000 students",
        many,
        "100 students",
        few,
        Target::AtMost(11.0),
    );
    println!("  peak memory: {few_memory:.0} MiB for 100, {many_memory:.0} MiB for 1,000");

    // With the store alone, a run judges nothing and writes every report.
    std::fs::rename(bench.path("out"), bench.path("old")).unwrap();
    std::fs::create_dir(bench.path("out")).unwrap();
    std::fs::rename(bench.path("old/store"), bench.path("out/store")).unwrap();
    let reports = seconds(|| succeed(&mut bench.pourjudge(GRADE)));
    assert_all_accepted(bench, 1000);
    let whole = "the whole run";
    compare("  their reports", reports, whole, many, Target::AtMost(0.1));
}
