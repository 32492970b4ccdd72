//! Checking large outputs.

use std::fmt::Write;
use std::fs::File;

use crate::bench::{Bench, Target, compare, medians, seconds, succeed};

/// Prints as many megabytes of numbers as it reads, about as fast as a program can.
const PRINTER: &str = r#"#include <stdio.h>
int main(void) {
    long megabytes; unsigned state = 1; static char block[1000000];
    if (scanf("%ld", &megabytes) != 1) return 1;
    while (megabytes--) {
        for (int at = 0; at < 1000000; at += 10) {
            unsigned number = state = state * 1664525 + 1013904223;
            for (int digit = 0; digit < 9; digit++, number /= 10) block[at + digit] = '0' + number % 10;
            block[at + 9] = at % 100 == 90 ? '\n' : ' ';
        }
        fwrite(block, 1, sizeof block, stdout);
    }
}"#;

pub fn large(bench: &Bench) {
    let printer = bench.compile("printer.c", PRINTER, "-static");
    for megabytes in [50, 500] {
        let input = bench.write("large/1.in", format!("{megabytes}\n"));
        let print_to = |name: &str| {
            let output = File::create(bench.path(name)).unwrap();
            succeed(
                bench
                    .command(&printer, "")
                    .stdin(File::open(&input).unwrap())
                    .stdout(output),
            );
        };
        print_to("large/1.ans");
        let [own, ours, memory] = medians(5, || {
            let own = seconds(|| print_to("printed"));
            std::fs::remove_file(bench.path("printed")).unwrap();
            let (ours, memory) =
                bench.time_and_memory("run large printer --time-limit=60s --output-limit=1GiB");
            [own, ours, memory]
        });
        let work = format!("a {megabytes} MB output, in {memory:.0} MiB");
        compare(&work, ours, "the program alone", own, Target::AtMost(2.0));
    }

    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = String::new();
    for _ in 0..20_000 {
        // Every prime is coprime with all that is smaller.
        let b = random.choice([101, 251, 499, 751, 997]).unwrap();
        writeln!(cases, "{} {b} {}", random.u32(1..b), random.u32(1..=b)).unwrap();
    }
    bench.write("cases", cases);
    let answers = File::create(bench.path("answers")).unwrap();
    succeed(bench.pourjudge("solve pour-water cases").stdout(answers));
    let megabytes = bench.path("answers").metadata().unwrap().len() / 1_000_000;
    let [ours, words] = medians(5, || {
        let commands = [
            bench.pourjudge("check pour-water cases answers"),
            bench.command("wc", "-w answers"),
        ];
        commands.map(|mut command| seconds(|| succeed(command.env("LC_ALL", "C"))))
    });
    compare(
        &format!("check, {megabytes} MB of jug answers"),
        ours,
        "wc -w",
        words,
        Target::AtMost(3.0),
    );
}
