//! A problem package is refused with a reason, or loads and can be scored.
#![no_main]

use pourjudge::judge::score::Tally;
use pourjudge::model::{Ruling, TestResult, Usage, Verdict};
use pourjudge::problem;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = pourjudge_fuzz::unpack(data);
    let problem = match problem::find(folder.path().to_str().unwrap()) {
        Ok(problem) => problem,
        Err(reason) => return assert!(!reason.to_string().is_empty()),
    };
    assert!(!problem.tests.is_empty());
    for verdict in [Verdict::Accepted, Verdict::WrongAnswer] {
        let mut tally = Tally::new(&problem, false);
        for test in &problem.tests {
            tally.record(TestResult {
                name: test.name.clone(),
                ruling: Ruling::plain(verdict),
                usage: Usage::default(),
                hidden: test.hidden,
            });
        }
        let result = tally.finish("fuzz");
        assert!(result.score.is_none_or(|score| !score.is_nan()));
    }
});
