//! Large outputs, many tests, and problems that bring programs of their own.

use std::fmt::Write;
use std::fs::File;

use crate::bench::{
    Bench, SOLVER_C, Target, bare_spawn, compare, medians, on_two_cores, seconds, succeed,
};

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

pub fn outputs(bench: &Bench) {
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

pub fn many_tests(bench: &Bench) {
    bench.compile("solver.c", SOLVER_C, "-static");
    let [(few, few_memory), (many, many_memory)] = [1000, 100_000].map(|count| {
        bench.pots_tests(&count.to_string(), count);
        bench.time_and_memory(&format!("run pots solver --tests {count}"))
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

const ECHO: &str = r#"#include <stdio.h>
int main(void) { for (int n; scanf("%d", &n) == 1 && n; fflush(stdout)) printf("%d\n", n); }"#;

const CHECKER: &str = r#"#include <stdio.h>
int main(int count, char **files) {
    int asked, echoed;
    return fscanf(fopen(files[1], "r"), "%d", &asked) != 1 ||
           fscanf(fopen(files[2], "r"), "%d", &echoed) != 1 || asked != echoed;
}"#;

const INTERACTOR: &str = r#"#include <stdio.h>
int main(void) {
    for (int n = 100000, echoed; printf("%d\n", n), fflush(stdout), n; n--)
        if (scanf("%d", &echoed) != 1 || echoed != n) return 43;
    return 42;
}"#;

pub fn checker_and_interactor(bench: &Bench) {
    const TESTS: usize = 2000;
    let echo = bench.compile("echo.c", ECHO, "-static");
    let checker = bench.compile("checked/checker.c", CHECKER, "-static");
    bench.write(
        "checked/problem.toml",
        "[checker]\nprogram = 'checker.c'\nprotocol = 'testlib'\n",
    );
    let test = |number| {
        ["ans", "in"].map(|kind| bench.write(&format!("checked/tests/{number}.{kind}"), "7\n"))[1]
            .clone()
    };
    let inputs: Vec<_> = (0..TESTS).map(test).collect();
    let [ours, bare] = medians(5, || {
        let ours = seconds(|| succeed(&mut bench.pourjudge("run checked echo --jobs=2")));
        let both = |inputs: &[_]| {
            bare_spawn(&[&echo], inputs);
            bare_spawn(&[&checker, &inputs[0], &inputs[0]], inputs);
        };
        [ours, seconds(|| on_two_cores(inputs.chunks(50), both))].map(|time| time / TESTS as f64)
    });
    compare(
        "a test with a checker program",
        ours,
        "spawning both",
        bare,
        Target::None,
    );

    let interactor = bench.compile("talk/interactor.c", INTERACTOR, "-static");
    bench.write(
        "talk/problem.toml",
        "[interactor]\nprogram = 'interactor.c'\nprotocol = 'icpc'\n",
    );
    bench.write("talk/tests/1.in", "\n");
    let [ours, piped] = medians(5, || {
        let ours = seconds(|| succeed(&mut bench.pourjudge("run talk echo --time-limit=10s")));
        let piped = seconds(|| {
            let [(questions, ask), (answers, answer)] = [(); 2].map(|()| std::io::pipe().unwrap());
            let mut echoing = bench
                .command(&echo, "")
                .stdin(questions)
                .stdout(answer)
                .spawn()
                .unwrap();
            let status = bench
                .command(&interactor, "")
                .stdin(answers)
                .stdout(ask)
                .status()
                .unwrap();
            assert!(status.code() == Some(42) && echoing.wait().unwrap().success());
        });
        [ours, piped]
    });
    compare(
        "100,000 exchanges",
        ours,
        "two plain pipes",
        piped,
        Target::None,
    );
}
