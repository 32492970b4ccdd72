//! Each package format and each remaining command, on a small input and on a large one.

use std::fs::File;
use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::bench::{Bench, SOLVER_C, Target, compare, medians, seconds, submission, succeed};
use crate::programs::{CHECKER, ECHO};

const SMALL: usize = 200;
const LARGE: usize = 20_000;
/// A hundred times the work may take this many times as long.
const LINEAR: Target = Target::AtMost(110.0);

/// The files of a package in `format`, whose `count` tests each ask for an echo.
fn package(format: &str, count: usize) -> Vec<(String, String)> {
    let descriptor = format!(
        r#"<problem><judging><testset name="tests"><time-limit>1000</time-limit>
        <memory-limit>67108864</memory-limit><test-count>{count}</test-count>
        <input-path-pattern>tests/%d</input-path-pattern>
        <answer-path-pattern>tests/%d.a</answer-path-pattern><tests>{}</tests></testset></judging>
        <assets><checker type="testlib"><source path="check.c"/></checker>
        <solutions><solution tag="main"><source path="echo.c"/></solution></solutions></assets></problem>"#,
        "<test/>".repeat(count)
    );
    let (folder, endings, others): (_, _, &[_]) = match format {
        "plain" | "zip" => ("", [".in", ".ans"], &[("solutions/accepted/echo.c", ECHO)]),
        "problem.toml" => (
            "tests/all/",
            [".in", ".ans"],
            &[
                ("problem.toml", "[[group]]\nname = 'all'\npoints = 100\n"),
                ("solutions/accepted/echo.c", ECHO),
            ],
        ),
        "ICPC" => (
            "data/secret/",
            [".in", ".ans"],
            &[
                (
                    "problem.yaml",
                    "problem_format_version: 2025-09\nlimits:\n  time_limit: 1\n",
                ),
                ("submissions/accepted/echo.c", ECHO),
            ],
        ),
        _ => (
            "tests/",
            ["", ".a"],
            &[
                ("problem.xml", &descriptor),
                ("check.c", CHECKER),
                ("echo.c", ECHO),
            ],
        ),
    };
    let tests = (1..=count).flat_map(|number| {
        endings.map(|ending| (format!("{folder}{number}{ending}"), format!("{number}\n")))
    });
    let others = others
        .iter()
        .map(|&(name, text)| (name.into(), text.into()));
    tests.chain(others).collect()
}

/// Writes a package, and returns its name.
fn write_package(bench: &Bench, format: &str, count: usize) -> String {
    let (name, files) = (format!("{count}.{format}"), package(format, count));
    if format == "zip" {
        let mut zip = zip::ZipWriter::new(File::create(bench.path(&name)).unwrap());
        for (path, text) in files {
            zip.start_file(path, SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    } else {
        for (path, text) in files {
            bench.write(&format!("{name}/{path}"), text);
        }
    }
    name
}

/// Times the command that `arguments` gives for each size. `out` is a folder for it to make.
fn growth(bench: &Bench, work: &str, arguments: impl Fn(usize) -> String) {
    let [small, large] = medians(3, || {
        [SMALL, LARGE].map(|count| {
            bench.remove("out");
            seconds(|| succeed(&mut bench.pourjudge(&arguments(count))))
        })
    });
    compare(&format!("{work}, 20,000"), large, "200", small, LINEAR);
}

pub fn each_format(bench: &Bench) {
    for format in ["plain", "zip", "problem.toml", "ICPC", "Polygon"] {
        let [small, large] = [SMALL, LARGE].map(|count| write_package(bench, format, count));
        let name = |count| if count == SMALL { &small } else { &large };
        for command in ["show", "verify"] {
            let work = format!("{command} {format}");
            growth(bench, &work, |count| format!("{command} {}", name(count)));
        }
    }
}

pub fn each_command(bench: &Bench) {
    bench.compile("echo.c", ECHO, "-static");
    for student in ["class/1.c", "class/2.c"] {
        bench.write(student, ECHO);
    }
    for count in [SMALL, LARGE] {
        let problem = write_package(bench, "plain", count);
        bench.write(&format!("{count}.cases"), "97 101 50\n".repeat(count));
        for number in 1..=count {
            bench.write(
                &format!("{count}.saved/{number}.out"),
                format!("{number}\n"),
            );
        }
        for shard in 1..=2 {
            let arguments =
                format!("grade {problem} class --shard {shard}/2 --out {count}-{shard}");
            succeed(&mut bench.pourjudge(&arguments));
        }
    }
    let reports = ["json", "junit", "html", "markdown", "gradescope"]
        .map(|kind| format!("--report {kind}=out/{kind}"))
        .join(" ");
    for (work, arguments) in [
        ("solve", "solve pour-water N.cases"),
        ("check", "check N.plain N.plain N.saved"),
        ("new --tests", "new out --tests N.plain"),
        ("run, all reports", &format!("run N.plain echo {reports}")),
        ("merge", "merge N-1 N-2 --out out"),
    ] {
        growth(bench, work, |count| {
            arguments.replace('N', &count.to_string())
        });
    }

    for arguments in ["list", "doctor"] {
        let [time] = medians(5, || [seconds(|| succeed(&mut bench.pourjudge(arguments)))]);
        println!("  {arguments}: {:.1} ms", time * 1000.0);
    }
    bench.write("solver.c", SOLVER_C);
    let result = submission(&mut bench.pourjudge("stress pots solver.c --for 5s"));
    assert_eq!(result["verdict"], "AC");
    let rate = result["checked"].as_u64().unwrap() / 5;
    println!("  stress: {rate} inputs a second");
}
