//! The cost of one test of a static binary.

use std::process::Command;

use crate::bench::{
    Bench, SOLVER_C, SOLVER_CPP, Target, compare, medians, on_one_core, seconds, succeed,
};
use crate::peers;

const FEW: usize = 100;
const MANY: usize = 3100;
/// The peers are given fewer, to keep the benchmark short.
const SOME: usize = 600;

/// The cost of a test as the slope between two sizes, which leaves start-up out.
fn slope(count: usize, run: impl Fn(&str)) -> f64 {
    let [few, many] = [FEW, count].map(|count| seconds(|| run(&count.to_string())));
    (many - few) / (count - FEW) as f64
}

fn judged(command: impl Fn() -> Command, jobs: usize) -> f64 {
    slope(MANY, |tests| {
        succeed(command().args([
            "run",
            "pots",
            "solver",
            "--tests",
            tests,
            &format!("--jobs={jobs}"),
        ]))
    })
}

pub fn per_test(bench: &Bench) {
    let solver = bench.compile("solver.cpp", SOLVER_CPP, "-static");
    let [_, some, many] =
        [FEW, SOME, MANY].map(|count| bench.pots_tests(&count.to_string(), count));
    let (oj, tabox) = (peers::oj(bench), peers::tabox(bench));
    let [bare, one, one_core, bare_one_core, two, with_oj, with_tabox] = medians(7, || {
        [
            seconds(|| bench.bare_spawn(&[&solver], &many)) / MANY as f64,
            judged(|| bench.pourjudge(""), 1),
            // Given a second core, one job prepares and checks its tests there.
            on_one_core(|| judged(|| bench.pourjudge(""), 1)),
            on_one_core(|| seconds(|| bench.bare_spawn(&[&solver], &many))) / MANY as f64,
            judged(|| bench.pourjudge(""), 2),
            oj.as_ref()
                .map_or(0.0, |oj| slope(SOME, |tests| oj(tests, &solver))),
            tabox.as_ref().map_or(0.0, |tabox| {
                seconds(|| tabox(&some[..FEW], &solver)) / FEW as f64
            }),
        ]
    });
    compare(
        "a test, 1 job",
        one,
        "bare spawn",
        bare,
        Target::AtMost(1.2),
    );
    for (peer, time, target) in [("oj", with_oj, 3.0), ("tabox", with_tabox, 5.0)] {
        if time > 0.0 {
            compare("a test, 1 job", one, peer, time, Target::Faster(target));
        }
    }
    compare("a test, 2 jobs", two, "1 job", one, Target::Faster(1.8));
    compare(
        "a test, 1 job on 1 core",
        one_core,
        "bare spawn",
        bare_one_core,
        Target::AtMost(1.2),
    );
    compare(
        "a test, 2 jobs",
        two,
        "1 job on 1 core",
        one_core,
        Target::Faster(1.8),
    );
}

pub fn per_host(bench: &Bench) {
    let solver = bench.compile("solver.cpp", SOLVER_CPP, "-static");
    let imitate = bench.compile(
        "imitate.c",
        include_str!("../../tests/suite/sandbox/programs/imitate.c"),
        "",
    );
    let [_, many] = [FEW, MANY].map(|count| bench.pots_tests(&count.to_string(), count));
    for (host, traits) in [
        ("namespaces and Landlock", ""),
        ("Landlock alone", "no-namespaces"),
        ("namespaces alone", "no-landlock"),
        ("the first Landlock alone", "no-namespaces first-landlock"),
    ] {
        let on_host = || {
            let mut command = bench.command(&imitate, traits);
            command.arg("--").arg(&bench.binary);
            command
        };
        let [bare, ours] = medians(5, || {
            [
                seconds(|| bench.bare_spawn(&[&solver], &many)) / MANY as f64,
                judged(on_host, 1),
            ]
        });
        compare(
            &format!("a test, {host}"),
            ours,
            "bare spawn",
            bare,
            Target::AtMost(1.5),
        );
    }
}

pub fn start_up(bench: &Bench) {
    let solver = bench.compile("solver.cpp", SOLVER_CPP, "-static");
    bench.pots_tests("one", 1);
    let oj = peers::oj(bench);
    let [ours, theirs] = medians(15, || {
        let ours = seconds(|| succeed(&mut bench.pourjudge("run pots solver --tests one")));
        [
            ours,
            seconds(|| oj.iter().for_each(|oj| oj("one", &solver))),
        ]
    });
    match oj {
        Some(_) => compare(
            "start-up to verdict",
            ours,
            "oj",
            theirs,
            Target::Faster(10.0),
        ),
        None => println!("  start-up to verdict: {:.1} ms", ours * 1000.0),
    }
}

pub fn many_tests(bench: &Bench) {
    bench.compile("solver.c", SOLVER_C, "-static");
    let counts = [1000, 100_000].map(|count| bench.pots_tests(&count.to_string(), count).len());
    let [few, few_memory, many, many_memory] = medians(5, || {
        let [few, many] =
            counts.map(|count| bench.time_and_memory(&format!("run pots solver --tests {count}")));
        [few.0, few.1, many.0, many.1]
    });
    compare(
        "100,000 tests",
        many,
        "1,000 tests",
        few,
        Target::AtMost(110.0),
    );
    println!("  peak memory: {few_memory:.0} MiB for 1,000, {many_memory:.0} MiB for 100,000");
}
