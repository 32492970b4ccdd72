//! Times the real command beside its baselines and peers, and checks the verdicts of what it times.
//!
//! `cargo bench` runs every section; `cargo bench -- tests classes` runs those named.

mod batch;
mod bench;
mod classes;
mod commands;
mod explaining;
mod honesty;
mod inputs;
mod kinds;
mod outputs;
mod peers;
mod programs;
mod runtimes;
mod searches;
mod tests;

use bench::Bench;

type Section = (&'static str, fn(&Bench));

const SECTIONS: &[Section] = &[
    ("tests", tests::per_test),
    ("runtimes", runtimes::each_runtime),
    ("hosts", tests::per_host),
    ("kinds", kinds::each_kind),
    ("start-up", tests::start_up),
    ("classes", classes::each_language),
    ("endless", classes::endless_loops),
    ("edits", runtimes::edits),
    ("batch", batch::requests),
    ("exhaust", searches::exhaust),
    ("stress", searches::stress),
    ("explaining", explaining::each_language),
    ("inputs", inputs::large),
    ("outputs", outputs::large),
    ("programs", programs::checker_and_interactor),
    ("formats", commands::each_format),
    ("commands", commands::each_command),
    ("many-tests", tests::many_tests),
    ("many-students", classes::many_students),
    ("many-requests", batch::long_stream),
    ("measurement", honesty::against_gnu_time),
    ("busy-host", honesty::busy_host),
];

fn main() {
    // `cargo test --all-targets` runs this too, without the flag and without optimisation.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    assert!(
        wanted.iter().all(|name| names.contains(&name.as_str())),
        "the sections are {names:?}"
    );
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("{name}");
            section(&Bench::new());
        }
    }
}
