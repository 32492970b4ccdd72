//! A generated input that a program fails, and the search for a smaller one.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::edits::{self, Trial};
use super::searcher::{Searcher, SerialRunner, Stop};
use crate::judge::Generator;
use crate::model::{Counterexample, Data, Ruling};
use crate::problem::Test;

/// An input that edits have made this short is not worth generating more for.
const SHORT_ENOUGH: usize = 40;

pub(super) struct Failure {
    pub(super) test: Test,
    pub(super) ruling: Ruling,
}

/// Tries inputs with quick runs, and leaves it to its caller to confirm the last that failed.
pub(super) struct Shrinker<'a> {
    runner: SerialRunner<'a>,
    /// The smallest failing input so far, and its test.
    input: String,
    test: Test,
    /// Ever smaller failures, to fall back on if the last does not repeat.
    found: Vec<(usize, Failure)>,
    tried: HashMap<blake3::Hash, Trial>,
}

impl Failure {
    pub(super) fn example(&self) -> Counterexample {
        Counterexample {
            input: text(&self.test.input),
            answer: self.test.answer.as_ref().map(text),
            ruling: self.ruling.clone(),
        }
    }

    /// Becomes the smallest failure that `search` finds in this much CPU `time`, and that repeats.
    pub(super) fn improve(
        &mut self,
        searcher: Searcher<'_>,
        time: Duration,
        search: impl FnOnce(&mut Shrinker<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut found = Vec::new();
        let outcome = searcher.within(time, |searcher| {
            let mut shrinker = Shrinker {
                runner: searcher.warm_runner(),
                input: text(&self.test.input),
                test: self.test.clone(),
                found: Vec::new(),
                tried: HashMap::new(),
            };
            let outcome = search(&mut shrinker);
            found = shrinker.found;
            outcome
        });
        // What was found before an interruption is still worth its confirmation.
        let (interrupted, budget) = (&AtomicBool::new(false), None);
        let mut cold = Searcher {
            interrupted,
            budget,
            ..searcher
        }
        .runner();
        for (_, Self { test, ruling }) in found.into_iter().rev() {
            if let Some(ruling) = cold.confirm(&test, &ruling)? {
                *self = Self { test, ruling };
                break;
            }
        }
        outcome
    }
}

impl Shrinker<'_> {
    fn may_edit(&self) -> bool {
        !self
            .runner
            .searcher
            .session
            .problem()
            .input_validators
            .is_empty()
    }

    pub(super) fn is_done(&self) -> bool {
        self.may_edit() && self.input.len() <= SHORT_ENOUGH
    }

    /// Edits the input for as long as that makes it smaller, if the problem has a validator.
    pub(super) fn reduce(&mut self, generator: &mut Generator<'_>) -> Result<(), Stop> {
        if !self.may_edit() {
            return Ok(());
        }
        edits::reduce(&self.input.clone(), |input| {
            let mut test = self.test.clone();
            test.input = input.into();
            self.attempt(input, test, generator)
        })
    }

    /// Takes the input of `test` if it is smaller and fails, and says whether it did.
    pub(super) fn offer(
        &mut self,
        test: Test,
        generator: &mut Generator<'_>,
    ) -> Result<bool, Stop> {
        self.runner.searcher.proceed()?;
        let input = text(&test.input);
        let is_smaller = (input.len(), &input) < (self.input.len(), &self.input);
        Ok(is_smaller && self.attempt(&input, test, generator)? == Trial::Fails)
    }

    fn attempt(
        &mut self,
        input: &str,
        test: Test,
        generator: &mut Generator<'_>,
    ) -> Result<Trial, Stop> {
        let searcher = self.runner.searcher;
        searcher.proceed()?;
        let key = blake3::hash(input.as_bytes());
        if let Some(&known) = self.tried.get(&key) {
            return Ok(known);
        }
        let before = generator.cpu();
        let is_legal = searcher.may_show(input) && generator.objection(&test)?.is_none();
        let answered = is_legal.then(|| generator.answered(test));
        searcher.charge(generator.cpu() - before);
        let mut trial = Trial::Illegal;
        if let Some(Ok(test)) = answered {
            let ruling = self.runner.judge(&test)?.ruling;
            if !ruling.verdict.is_accepted() {
                self.keep(input, Failure { test, ruling });
                return Ok(Trial::Fails);
            }
            trial = Trial::Passes;
        }
        self.tried.insert(key, trial);
        Ok(trial)
    }

    fn keep(&mut self, input: &str, failure: Failure) {
        (self.input, self.test) = (input.to_owned(), failure.test.clone());
        // Only large steps are kept, so that a long input is not held a thousand times.
        if let [.., (before, _), (last, _)] = self.found[..]
            && last * 4 > before * 3
        {
            self.found.pop();
        }
        self.found.push((input.len(), failure));
    }
}

/// Generated data is in memory, so reading it cannot fail.
pub(super) fn text(data: &Data) -> String {
    String::from_utf8_lossy(&data.read().unwrap_or_default()).into_owned()
}
