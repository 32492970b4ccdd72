//! Judges one submission through the library.
//!
//! ```sh
//! cargo run --example judge -- pots reference/pots/accepted/bfs.c
//! ```

use std::error::Error;
use std::process::ExitCode;

use pourjudge::judge::{Judge, Settings};
use pourjudge::problem;
use pourjudge::report::harmless_line;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [problem, submission] = &arguments[..] else {
        return Err("usage: judge PROBLEM SUBMISSION".into());
    };
    let problem = problem::find(problem)?;
    let source = problem.read_submission(submission)?;

    let judge = Judge::new(Settings::default())?;
    let all_tests = false;
    let result = judge
        .open(&problem)
        .judge_all(vec![source], all_tests)
        .remove(0);

    for test in &result.tests {
        println!(
            "{:8} {:20} {:.1} ms",
            test.verdict(),
            test.name,
            test.usage.cpu_ms
        );
    }
    // A message may quote what the program printed.
    println!(
        "{} {}",
        result.verdict(),
        harmless_line(&result.ruling.message)
    );
    Ok(ExitCode::from(u8::from(!result.verdict().is_accepted())))
}
