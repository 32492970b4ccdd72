//! Gets a problem ready for judging. Every command, and the library, comes through here.

use super::error::PrepareError;
use super::host::Judge;
use super::made_tests;
use super::random_tests::{self, RandomTests};
use super::session::Session;
use super::time_limit::{self, Timings};
use crate::model::{Cause, Limits, Ruling};
use crate::problem::Problem;

impl Judge {
    /// Gives `problem` the tests and the time limit that its package leaves out, and adds the `random` tests.
    ///
    /// It returns the results of the example solutions that it had to time, by name.
    pub fn prepare(
        &self,
        problem: &mut Problem,
        random: Option<RandomTests>,
    ) -> Result<Timings, PrepareError> {
        self.make_tests(problem)?;
        let mut timings = Timings::new();
        if let Some((time_ms, runs)) = time_limit::derive(self, problem)? {
            problem.set_time_limit(time_ms);
            timings = runs;
        }
        if let Some(random) = random {
            random_tests::add(self, problem, random)?;
        }
        Ok(timings)
    }

    /// Only the first step of [`prepare`](Self::prepare).
    pub(crate) fn make_tests(&self, problem: &mut Problem) -> Result<(), PrepareError> {
        made_tests::add(self, problem)
    }

    /// Starts judging on `problem`.
    ///
    /// A time limit that is still to be derived is derived for this session. If that fails, every
    /// submission gets `JE`; [`prepare`](Self::prepare) gives the error itself.
    pub fn open<'a>(&'a self, problem: &'a Problem) -> Session<'a> {
        let mut session = Session::new(self, problem);
        if problem.limits.time_ms != Limits::default().time_ms {
            // It is stated or derived already, or the caller has written it into `limits`.
            return session;
        }
        match time_limit::derive(self, problem) {
            Ok(Some((time_ms, _))) => session = session.with_time_limit(time_ms),
            Ok(None) => {}
            Err(error) => {
                session.context.fault = Some(Ruling::failed(Cause::Problem, error.to_string()))
            }
        }
        session
    }
}
