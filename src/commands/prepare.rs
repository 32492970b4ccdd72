//! Prepares a problem for a command that keeps its results.

use super::error::CommandError;
use crate::judge::{Judge, RandomTests, Timings, time_limit_key};
use crate::problem::Problem;
use crate::store::{Store, TIME_LIMITS, require_unchanged};

/// Like [`Judge::prepare`], but a derived time limit is also kept in `store`. Measured again, as on
/// another machine, it could move, and every stored result would be lost with it.
pub fn prepare(
    judge: &Judge,
    store: &Store,
    problem: &mut Problem,
    random: Option<RandomTests>,
) -> Result<Timings, CommandError> {
    if !problem.time_rule.derives_limit {
        return Ok(judge.prepare(problem, random)?);
    }
    let (file_stamps, key) = (problem.file_stamps(), time_limit_key(problem)?);
    if let Some(time_ms) = store.get(TIME_LIMITS, &key)? {
        problem.set_time_limit(time_ms);
    }
    let timings = judge.prepare(problem, random)?;
    require_unchanged(problem, &file_stamps)?;
    store.put(TIME_LIMITS, &key, &problem.limits.time_ms)?;
    Ok(timings)
}
