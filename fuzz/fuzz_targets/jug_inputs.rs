//! Any input is refused with a reason, or has a reference answer that is accepted.
#![no_main]

use std::io::Cursor;

use pourjudge::check;
use pourjudge::problem::Test;
use pourjudge_fuzz::JUG_PROBLEMS;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for problem in &*JUG_PROBLEMS {
        let rules = problem.jug_rules().unwrap();
        let cases = match rules.parse(input) {
            Ok(cases) => cases,
            Err(reason) => {
                assert!(!reason.to_string().is_empty());
                continue;
            }
        };
        let mut answer = Vec::new();
        for case in cases {
            rules.write_answer(case, &mut answer).unwrap();
        }
        let test = Test::new("fuzz", input.to_vec());
        let ruling = check::output(problem, &test, Cursor::new(answer));
        assert!(ruling.verdict.is_accepted(), "{}", ruling.message);
    }
});
