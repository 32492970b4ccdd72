//! Makes sure that a problem's calls are Python, so that no student gets the blame for one.

use super::context::Context;
use crate::language::{BuildError, BuildPlan};
use crate::model::{Cause, Ruling, Source};

impl Context<'_> {
    /// The calls are compiled apart from the submission in `plan`, which must not see hidden ones.
    pub(super) fn check_calls(&self, plan: &BuildPlan) -> Result<(), Ruling> {
        let mut text = Vec::new();
        for test in self.problem.tests.iter().filter(|it| it.is_call()) {
            let call = test
                .input
                .read()
                .map_err(|error| BuildError::from(error).ruling())?;
            text.extend([b"(", &*call, b"\n)\n"].concat());
        }
        if text.is_empty() {
            return Ok(());
        }
        let mut source = Source::single("calls.py", &*String::from_utf8_lossy(&text));
        source.language.clone_from(&plan.language);
        let builder = self.judge.builder();
        let built = (builder.catalog().plan(&source))
            .and_then(|calls| builder.build(&calls, &self.problem.private_paths));
        match built {
            Err(BuildError::Compile { messages, .. }) => {
                let message = format!(
                    "A test's `call` is not a Python expression:\n{}",
                    messages.trim_end()
                );
                Err(Ruling::failed(Cause::Problem, message))
            }
            // Any other failure is one that the submission's own build meets and explains.
            _ => Ok(()),
        }
    }
}
