//! `batch` on small Python programs, against a subprocess for each test. Both are held to one core.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::bench::{Bench, Target, compare, medians, on_one_core, python, seconds};

const TESTS: usize = 20;
const REQUESTS: usize = 150;
const SPAWNED: usize = 3;

/// Every third program is wrong, from its tenth test on.
fn source(number: usize) -> String {
    let fault = if number % 3 == 2 { " + (a > 9)" } else { "" };
    let main = "if __name__ == '__main__': print(add(*map(int, input().split())))";
    format!("def add(a, b): return a + b{fault}\n{main}\n# {number}\n")
}

/// Writes requests that all differ, in their programs and in their problems.
fn write_requests(bench: &Bench, count: usize, tests: usize, test: fn(usize, usize) -> Value) {
    let request = |number| {
        let tests = Vec::from_iter((1..=tests).map(|it| test(it, number)));
        let request = json!({"id": number, "language": "python", "source": source(number), "problem": {"test": tests}});
        format!("{request}\n")
    };
    bench.write("requests", String::from_iter((0..count).map(request)));
}

fn with_input(a: usize, b: usize) -> Value {
    json!({"input": format!("{a} {b}\n"), "output": (a + b).to_string()})
}

fn with_call(a: usize, b: usize) -> Value {
    json!({"call": format!("add({a}, {b})"), "expected": (a + b).to_string()})
}

/// Judges the requests, and shows `observe` each result with the id of the process.
fn judge(bench: &Bench, mut observe: impl FnMut(Value, u32)) {
    let mut command = bench.pourjudge("batch");
    command
        .stdin(File::open(bench.path("requests")).unwrap())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        observe(serde_json::from_str(&line.unwrap()).unwrap(), child.id());
    }
    assert!(child.wait().unwrap().success());
}

pub fn requests(bench: &Bench) {
    let inputs =
        Vec::from_iter((1..=TESTS).map(|it| bench.write(&it.to_string(), format!("{it} 1\n"))));
    let argv = [python(), bench.write("add.py", source(0))];
    for (work, test) in [("input", with_input as fn(_, _) -> _), ("calls", with_call)] {
        write_requests(bench, REQUESTS, TESTS, test);
        let check = |result: Value, _| {
            assert_eq!(
                result["verdict"] == "AC",
                result["id"].as_u64().unwrap() % 3 != 2
            );
        };
        let [ours, spawned] = on_one_core(|| {
            medians(5, || {
                // A wrong program stops half-way there too.
                let counts = [TESTS, TESTS, TESTS / 2];
                let spawned = seconds(|| {
                    counts
                        .iter()
                        .for_each(|&it| bench.bare_spawn(&argv, &inputs[..it]))
                });
                [
                    seconds(|| judge(bench, check)) / REQUESTS as f64,
                    spawned / SPAWNED as f64,
                ]
            })
        });
        compare(
            &format!("a request with {work}"),
            ours,
            "bare spawn",
            spawned,
            Target::Faster(3.0),
        );
    }
}

pub fn long_stream(bench: &Bench) {
    const COUNT: usize = 100_000;
    write_requests(bench, COUNT, 1, with_input);
    let mut done = 0;
    let time = seconds(|| {
        judge(bench, |result, process| {
            assert_eq!(result["verdict"], "AC");
            done += 1;
            if [1000, 10_000, COUNT - 1000].contains(&done) {
                let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
                let memory = status
                    .lines()
                    .find_map(|it| it.strip_prefix("VmRSS:"))
                    .unwrap()
                    .trim();
                let descriptors = fs::read_dir(format!("/proc/{process}/fd")).unwrap().count();
                let cached = walkdir::WalkDir::new(bench.path("cache"))
                    .into_iter()
                    .count();
                println!(
                    "  after {done}: {memory}, {descriptors} descriptors, {cached} entries in the cache"
                );
            }
        })
    });
    println!("  {:.0} requests of one test a second", COUNT as f64 / time);
}
