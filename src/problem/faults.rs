//! What keeps a problem's tests from being judged.

use super::{Checker, Group, Problem, ProblemError, Test};
use crate::model::Data;

impl Problem {
    /// What keeps its tests from being judged: a lack of them, missing answers, illegal jug inputs.
    pub fn test_faults(&self) -> impl Iterator<Item = ProblemError> {
        let needs_answers = self.needs_answers();
        let none = (self.tests.is_empty()).then(|| ProblemError::NoTests(self.origin.to_string()));
        let faults = self
            .tests
            .iter()
            .filter_map(move |test| self.fault(test, needs_answers));
        none.into_iter().chain(faults)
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
        tests.retain(|test| self.fault(test, needs_answers).is_none());
        self.scoring = Group::summed(0..tests.len());
        self.tests = tests;
    }

    pub(super) fn require_sound_tests(&self) -> Result<(), ProblemError> {
        self.test_faults().next().map_or(Ok(()), Err)
    }

    fn fault(&self, test: &Test, needs_answers: bool) -> Option<ProblemError> {
        if needs_answers && test.answer.is_none() {
            return Some(ProblemError::NoAnswer {
                input: self.input_name(test),
                name: test.name.rsplit('/').next().unwrap_or_default().into(),
            });
        }
        let rules = self.jug_rules()?;
        let reason = match test.input.read() {
            Ok(bytes) => rules.parse(&bytes).err()?.to_string(),
            Err(error) => error.to_string(),
        };
        let input = self.input_name(test);
        Some(ProblemError::IllegalInput { input, reason })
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
