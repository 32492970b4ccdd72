//! `exhaust`, against spawning the program on every input.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::bench::{
    Bench, SOLVER_CPP, SOLVER_PYTHON, Target, bare_spawn, compare, medians, on_two_cores, python,
    seconds, submission,
};

/// Every Pots input with capacities up to `bound`.
fn domain(bench: &Bench, bound: u32) -> Vec<PathBuf> {
    let pairs = (1..=bound).flat_map(|a| (1..=bound).map(move |b| (a, b)));
    let cases = pairs.flat_map(|(a, b)| (1..=a.max(b)).map(move |c| format!("{a} {b} {c}\n")));
    cases
        .enumerate()
        .map(|(number, case)| bench.write(&format!("{bound}/{number}"), case))
        .collect()
}

/// Both sides start with nothing built, and use two cores.
fn race(bench: &Bench, program: &str, bound: u32, prepare: impl Fn() -> Vec<OsString>) -> [f64; 2] {
    let inputs = domain(bench, bound);
    medians(3, || {
        bench.remove("cache");
        let ours = seconds(|| {
            let result = submission(
                &mut bench.pourjudge(&format!("exhaust pots {program} --up-to={bound} --jobs=2")),
            );
            assert!(
                result["complete"] == true && result["checked"] == inputs.len(),
                "{result}"
            );
        });
        let theirs = seconds(|| {
            let argv = prepare();
            on_two_cores(inputs.chunks(64), |inputs| bare_spawn(&argv, inputs));
        });
        [ours, theirs].map(|time| time / inputs.len() as f64)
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
    let [ours, bare] = race(bench, "solver.py", 15, || argv.clone());
    compare(
        "an input, Python",
        ours,
        "bare spawn",
        bare,
        Target::Faster(8.0),
    );
}
