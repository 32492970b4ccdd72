//! Answers an input with a problem's trusted solution.

use crate::judge::{Judge, PrepareError, Session};
use crate::model::{Data, Source};
use crate::problem::Problem;

/// What `solution` prints for `input`.
pub fn trusted_answer(
    judge: &Judge,
    problem: &Problem,
    solution: &Source,
    input: Data,
) -> Result<Vec<u8>, PrepareError> {
    let tool = Session::new(judge, problem).tool(solution);
    let answer = tool.and_then(|mut tool| tool.output("The trusted solution", &[], &input));
    answer.map_err(PrepareError::Tool)
}
