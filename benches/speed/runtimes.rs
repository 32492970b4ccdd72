//! One test in each runtime that is forked, against spawning it. Both are held to one core.

use std::ffi::OsString;

use crate::bench::{
    Bench, SOLVER_CPP, SOLVER_PYTHON, Target, compare, medians, on_one_core, python, seconds,
    submission, succeed, tool,
};

const JAVA: &str = include_str!("../../reference/pots/accepted/Pots.java");
const JAVASCRIPT: &str = include_str!("../../reference/pots/accepted/bfs.js");
/// The numbers of tests between which the slope is taken, and the number that is spawned.
const SIZES: [usize; 2] = [10, 110];
const SPAWNED: usize = 20;

pub fn each_runtime(bench: &Bench) {
    let [_, inputs] = SIZES.map(|count| bench.pots_tests(&count.to_string(), count));
    bench.write("Pots.java", JAVA);
    succeed(&mut bench.command("javac", "Pots.java"));
    let script = |runtime: OsString, name: &str, source: &str| {
        vec![runtime, bench.write(name, source).into()]
    };
    let in_python = |name, before, after| {
        script(
            python().into(),
            name,
            &format!("{before}\n{SOLVER_PYTHON}\n{after}\n"),
        )
    };
    let busy = "import time\nwhile time.process_time() < start + 0.08: pass";
    for (work, program, argv, verdict, target) in [
        (
            "Python",
            "plain.py",
            in_python("plain.py", "", ""),
            "AC",
            3.0,
        ),
        (
            "Python, wrong",
            "wrong.py",
            in_python("wrong.py", "", "print(1)"),
            "WA",
            5.0,
        ),
        (
            "Python, crashing",
            "crash.py",
            in_python("crash.py", "", "1 / 0"),
            "RE",
            5.0,
        ),
        (
            "Python with numpy",
            "arrays.py",
            in_python("arrays.py", "import numpy", ""),
            "AC",
            15.0,
        ),
        (
            "Python that computes for 80 ms",
            "busy.py",
            in_python("busy.py", "import time\nstart = time.process_time()", busy),
            "AC",
            1.0,
        ),
        (
            "PyPy",
            "plain.py --language=pypy",
            script(tool("pypy3"), "plain.py", SOLVER_PYTHON),
            "AC",
            5.0,
        ),
        (
            "Java",
            "Pots.java",
            vec![tool("java"), "Pots".into()],
            "AC",
            3.0,
        ),
        (
            "JavaScript",
            "bfs.js",
            script(tool("node"), "bfs.js", JAVASCRIPT),
            "AC",
            3.0,
        ),
    ] {
        let judged = |count: usize| {
            let mut command =
                bench.pourjudge(&format!("run pots {program} --tests {count} --all-tests"));
            seconds(|| assert_eq!(submission(&mut command)["verdict"], verdict))
        };
        judged(SIZES[0]);
        let [ours, bare] = on_one_core(|| {
            medians(5, || {
                let [few, many] = SIZES.map(judged);
                let bare = seconds(|| {
                    assert_eq!(bench.try_spawn(&argv, &inputs[..SPAWNED]), verdict != "RE")
                });
                [
                    (many - few) / (SIZES[1] - SIZES[0]) as f64,
                    bare / SPAWNED as f64,
                ]
            })
        });
        compare(work, ours, "bare spawn", bare, Target::Faster(target));
    }
}

/// One author's edit and run, from the third edit on.
pub fn edits(bench: &Bench) {
    let inputs = bench.pots_tests("tests", 10);
    let mut edits = 0;
    let mut edit = || {
        edits += 1;
        let source = format!("#include <bits/stdc++.h>\n{SOLVER_CPP}// {edits}\n");
        let plain = seconds(|| {
            bench.bare_spawn(&[bench.compile("a.cpp", &source, "-std=gnu++17")], &inputs)
        });
        [
            seconds(|| succeed(&mut bench.pourjudge("run pots a.cpp --tests tests"))),
            plain,
        ]
    };
    let [[first, _], [second, _]] = [edit(), edit()];
    let [ours, plain] = medians(5, edit);
    compare(
        "an edit with bits/stdc++.h",
        ours,
        "plain loop",
        plain,
        Target::Faster(2.0),
    );
    println!("  the first two take {first:.1} s and {second:.1} s");
}
