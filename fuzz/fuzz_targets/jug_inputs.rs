//! Any input is refused with a reason, or has a reference answer that is accepted.
#![no_main]

use std::io::{Cursor, Read};

use pourjudge::check;
use pourjudge::problem::Test;
use pourjudge_fuzz::JUG_PROBLEMS;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for problem in &*JUG_PROBLEMS {
        if let Err(reason) = problem.jug_rules().unwrap().parse(input) {
            assert!(!reason.to_string().is_empty());
            continue;
        }
        let test = Test::new("fuzz", input.to_vec());
        let mut answer = Vec::new();
        check::answer(problem, &test)
            .unwrap()
            .read_to_end(&mut answer)
            .unwrap();
        let ruling = check::output(problem, &test, Cursor::new(answer));
        assert!(ruling.verdict.is_accepted(), "{}", ruling.message);
    }
});
