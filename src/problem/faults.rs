//! What keeps a problem's tests from being judged.

use super::{Checker, Group, Problem, ProblemError, Test, TestKind};
use crate::model::Data;

/// An input of this many bytes takes about as much memory as its path.
const SHORT_INPUT: usize = 64;

impl Problem {
    /// What keeps its tests from being judged: a lack of them, missing answers, illegal jug inputs.
    pub fn test_faults(&self) -> impl Iterator<Item = ProblemError> {
        let needs_answers = self.needs_answers();
        let faults = self
            .tests
            .iter()
            .filter_map(move |test| self.sound_input(test, needs_answers).err());
        self.require_some_test().err().into_iter().chain(faults)
    }

    /// Whether a test must have an answer. A checker program may do without on every test.
    pub fn needs_answers(&self) -> bool {
        match self.checker {
            Checker::Compare(_) => true,
            Checker::Programs(_) => {
                self.interactor.is_none() && self.tests.iter().any(|test| test.answer.is_some())
            }
            Checker::Jugs(_) | Checker::Interactor => false,
        }
    }

    /// Leaves only the tests that can be judged, which then share the points.
    pub(crate) fn drop_faulty_tests(&mut self) {
        let needs_answers = self.needs_answers();
        let mut tests = std::mem::take(&mut self.tests);
        tests.retain(|test| self.sound_input(test, needs_answers).is_ok());
        self.scoring = Group::summed(0..tests.len());
        self.tests = tests;
    }

    /// Fails on the first fault. The short inputs of a jug problem stay in memory, since each is
    /// read twice more for every submission.
    pub(super) fn require_sound_tests(&mut self) -> Result<(), ProblemError> {
        self.require_some_test()?;
        let needs_answers = self.needs_answers();
        for index in 0..self.tests.len() {
            let input = self.sound_input(&self.tests[index], needs_answers)?;
            if let Some(short) = input.filter(|bytes| bytes.len() <= SHORT_INPUT) {
                self.tests[index].input = short.into();
            }
        }
        Ok(())
    }

    fn require_some_test(&self) -> Result<(), ProblemError> {
        if self.tests.is_empty() {
            return Err(ProblemError::NoTests(self.origin.to_string()));
        }
        Ok(())
    }

    /// Checks a test, and returns its input if that took reading it.
    fn sound_input(
        &self,
        test: &Test,
        needs_answers: bool,
    ) -> Result<Option<Vec<u8>>, ProblemError> {
        if test.kind() != TestKind::Program && self.harness.is_none() {
            return Err(ProblemError::IllegalInput {
                input: self.input_name(test),
                reason: "a function test must be in the tests/ of a problem.toml".into(),
            });
        }
        if needs_answers && test.lacks_answer() {
            return Err(ProblemError::NoAnswer {
                input: self.input_name(test),
                name: test.name.rsplit('/').next().unwrap_or_default().into(),
            });
        }
        let Some(rules) = self.jug_rules() else {
            return Ok(None);
        };
        let illegal = |reason: String| ProblemError::IllegalInput {
            input: self.input_name(test),
            reason,
        };
        let bytes = test
            .input
            .read()
            .map_err(|error| illegal(error.to_string()))?;
        rules
            .parse(&bytes)
            .map_err(|error| illegal(error.to_string()))?;
        Ok(Some(bytes.into_owned()))
    }

    /// The path of a test's input, from the working folder or from the top of its zip.
    fn input_name(&self, test: &Test) -> String {
        let Data::File(path) = &test.input else {
            return test.name.to_string();
        };
        let here = std::env::current_dir().unwrap_or_default();
        let bases = self
            .folders
            .iter()
            .map(|folder| folder.path())
            .chain([&*here]);
        let short = bases
            .filter(|base| base.is_absolute())
            .find_map(|base| path.strip_prefix(base).ok());
        short.unwrap_or(path).display().to_string()
    }
}
