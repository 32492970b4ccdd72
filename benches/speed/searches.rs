//! `exhaust`, against spawning the program on every input.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::bench::{
    Bench, SOLVER_CPP, SOLVER_PYTHON, Target, bare_spawn, compare, medians, on_two_cores, python,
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
        let runs = seconds(|| on_two_cores(sample.chunks(16), |inputs| bare_spawn(&argv, inputs)));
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
