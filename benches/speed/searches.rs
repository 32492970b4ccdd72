//! `exhaust`, against spawning the program on every input.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::bench::{
    Bench, SOLVER_CPP, SOLVER_PYTHON, Target, compare, medians, on_one_core, on_two_cores, python,
    seconds, submission,
};

/// The baseline runs this many inputs, spread evenly over the domain, and is scaled up.
const SAMPLE: usize = 1000;

/// Every Pots input with capacities up to `bound`.
fn domain(bound: u32) -> Vec<String> {
    let pairs = (1..=bound).flat_map(|a| (1..=bound).map(move |b| (a, b)));
    pairs
        .flat_map(|(a, b)| (1..=a.max(b)).map(move |c| format!("{a} {b} {c}\n")))
        .collect()
}

/// The time for an input. Both sides start with nothing built, and use two cores.
fn race(bench: &Bench, program: &str, bound: u32, prepare: impl Fn() -> Vec<OsString>) -> [f64; 2] {
    let cases = domain(bound);
    let sample = cases
        .iter()
        .enumerate()
        .step_by(cases.len().div_ceil(SAMPLE));
    let sample: Vec<PathBuf> = sample
        .map(|(number, case)| bench.write(&format!("{bound}/{number}"), case))
        .collect();
    medians(3, || {
        bench.remove("cache");
        let ours = seconds(|| {
            let result = submission(
                &mut bench.pourjudge(&format!("exhaust pots {program} --up-to={bound} --jobs=2")),
            );
            assert!(
                result["complete"] == true && result["checked"] == cases.len(),
                "{result}"
            );
        });
        let mut argv = Vec::new();
        let build = seconds(|| argv = prepare());
        let runs = seconds(|| {
            on_two_cores(sample.chunks(SAMPLE / 8), |inputs| {
                bench.bare_spawn(&argv, inputs)
            })
        });
        let all = cases.len() as f64;
        [ours / all, build / all + runs / sample.len() as f64]
    })
}

pub fn exhaust(bench: &Bench) {
    let dynamic = bench.compile("solver.cpp", SOLVER_CPP, "");
    let [ours, plain] = race(bench, "solver.cpp", 45, || {
        vec![bench.compile("solver.cpp", SOLVER_CPP, "").into()]
    });
    compare(
        "an input, C++ source",
        ours,
        "plain loop",
        plain,
        Target::Faster(4.0),
    );

    let [ours, bare] = race(bench, "solver", 25, || vec![dynamic.clone().into()]);
    compare(
        "an input, a dynamic binary",
        ours,
        "bare spawn",
        bare,
        Target::Faster(2.0),
    );

    let argv = vec![
        python().into(),
        bench.write("solver.py", SOLVER_PYTHON).into(),
    ];
    let [ours, bare] = race(bench, "solver.py", 18, || argv.clone());
    compare(
        "an input, Python",
        ours,
        "bare spawn",
        bare,
        Target::Faster(8.0),
    );
}

const GENERATOR: &str = "import random, sys
random.seed(int(sys.argv[1]))
n = random.randint(20, 60)
print(n)
print(*[random.randint(1, 10**6) for _ in range(n)])";
const VALIDATOR: &str = "import sys
n, numbers = [line.split() for line in sys.stdin]
sys.exit(len(n) != 1 or int(n[0]) != len(numbers))";
const SOLUTION: &str = "input()\nprint(max(map(int, input().split())))";
/// It compares the numbers as text.
const WRONG: &str = "input()\nprint(max(input().split()))";

/// `stress` on a problem whose programs are all in Python, on one core.
pub fn stress(bench: &Bench) {
    let manifest = "generator = 'make.py'\nsolution = 'solve.py'\n[validator]\nprogram = 'valid.py'\nprotocol = 'testlib'";
    bench.write(
        "max/problem.toml",
        format!("{manifest}\n[[test]]\ninput = \"1\\n5\\n\"\noutput = '5'"),
    );
    let [generator, validator, solution] = [
        ("make", GENERATOR),
        ("valid", VALIDATOR),
        ("solve", SOLUTION),
    ]
    .map(|(name, source)| bench.write(&format!("max/{name}.py"), source));
    bench.write("wrong.py", WRONG);
    let (python, inputs) = (python(), vec![bench.write("input", "3\n1 2 3\n"); 10]);
    let [ours, plain, shrinking] = on_one_core(|| {
        let mut seed = 0;
        medians(5, || {
            seed += 1;
            let checked =
                submission(&mut bench.pourjudge("stress max max/solve.py --for 2s"))["checked"]
                    .take();
            let plain = seconds(|| {
                for program in [&generator, &validator, &solution, &solution] {
                    bench.bare_spawn(&[&python, program, &"1".into()], &inputs);
                }
            });
            let shrinking = seconds(|| {
                let result =
                    submission(&mut bench.pourjudge(&format!("stress max wrong.py --seed {seed}")));
                assert!(
                    result["counterexample"]["input"]
                        .as_str()
                        .unwrap()
                        .starts_with("2\n"),
                    "{result}"
                );
            });
            [
                2.0 / checked.as_f64().unwrap(),
                plain / inputs.len() as f64,
                shrinking,
            ]
        })
    });
    compare(
        "an input, all in Python",
        ours,
        "bare spawn",
        plain,
        Target::Faster(6.0),
    );
    println!("  finding and shrinking a failure of 20 to 60 numbers: {shrinking:.2} s");
}
