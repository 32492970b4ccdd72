//! An input, a line `===` and an output. Any output gets a verdict, whatever its line ends.
#![no_main]

use std::io::Cursor;

use pourjudge::check;
use pourjudge::model::Verdict;
use pourjudge::problem::Test;
use pourjudge_fuzz::JUG_PROBLEMS;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(at) = data.windows(4).position(|bytes| bytes == b"===\n") else {
        return;
    };
    let (input, output) = (&data[..at], &data[at + 4..]);
    let lines: Vec<&[u8]> = output.split(|byte| *byte == b'\n').collect();
    let padded = lines.join(&b" \r\n\r\n"[..]);
    for problem in &*JUG_PROBLEMS {
        if problem.jug_rules().unwrap().parse(input).is_ok() {
            let test = Test::new("fuzz", input.to_vec());
            let verdict = |output| check::output(problem, &test, Cursor::new(output)).verdict;
            assert_ne!(verdict(output), Verdict::JudgeError);
            assert_eq!(verdict(output), verdict(&padded));
        }
    }
});
