//! Whether the times and sizes that grades rest on are true, also on a busy host.

use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bench::{Bench, medians, submission, succeed};

const STRAIN: &str = include_str!("../../tests/suite/sandbox/programs/strain.c");

/// Makes `problem` one test of `strain`, and returns what pourjudge reports for it.
fn judged(bench: &Bench, strain: &str, limits: &str) -> (String, f64, f64) {
    bench.write("problem/1.in", format!("{strain}\n"));
    bench.write("problem/1.ans", "done\n");
    let test = submission(&mut bench.pourjudge(&format!("run problem strain {limits}")))["tests"]
        [0]
    .take();
    let figure = |name: &str| test[name].as_f64().unwrap();
    (
        test["verdict"].as_str().unwrap().to_owned(),
        figure("cpu_ms"),
        figure("memory_kib") / 1024.0,
    )
}

pub fn against_gnu_time(bench: &Bench) {
    let program = bench.compile("strain.c", STRAIN, "-static -pthread");
    for strain in [
        "compute 0",
        "compute 500",
        "threads 250",
        "touch 8",
        "touch 50",
        "touch 200",
        "recurse 6",
    ] {
        let [cpu, memory, their_cpu, their_memory] = medians(5, || {
            let (verdict, cpu, memory) = judged(bench, strain, "");
            assert_eq!(verdict, "AC");
            let input = File::open(bench.path("problem/1.in")).unwrap();
            succeed(
                bench
                    .command("time", "--format=%U,%S,%M --output=used")
                    .arg(&program)
                    .stdin(input),
            );
            let used = fs::read_to_string(bench.path("used")).unwrap();
            let used: Vec<f64> = used
                .trim()
                .split(',')
                .map(|figure| figure.parse().unwrap())
                .collect();
            [cpu, memory, (used[0] + used[1]) * 1000.0, used[2] / 1024.0]
        });
        println!(
            "  {strain:<12} {cpu:>7.1} ms {memory:>6.1} MiB   GNU time, which rounds down to 10 ms: \
             {their_cpu:>5.0} ms {their_memory:>6.1} MiB"
        );
    }
    for limit in ["100ms", "1s", "5s"] {
        let (verdict, cpu, _) = judged(bench, "compute 60000", &format!("--time-limit={limit}"));
        println!("  an endless loop under a limit of {limit}: {verdict} at {cpu:.0} ms");
    }
}

pub fn busy_host(bench: &Bench) {
    bench.compile("strain.c", STRAIN, "-static -pthread");
    let done = AtomicBool::new(false);
    let accepted = std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let is_accepted = |_: &u32| judged(bench, "compute 500", "--time-limit=1s").0 == "AC";
        // On a thread of its own, so that the loops end even if it panics.
        let accepted = scope
            .spawn(move || (0..100).filter(is_accepted).count())
            .join();
        done.store(true, Ordering::Relaxed);
        accepted.unwrap()
    });
    println!("  half the time limit beside four busy loops: AC in {accepted} runs of 100");
}
