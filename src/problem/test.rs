//! One test. A problem may have 100,000, so what is rarely a test's own is shared.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::{Comparison, Validator};
use crate::model::{Data, NamedFile};

/// One input, with what is needed to check an output for it.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name, with its group: `sample/1`.
    pub name: Arc<str>,
    /// The input.
    pub input: Data,
    /// The answer, where the checker needs one.
    pub answer: Option<Data>,
    /// Whether students may not see it.
    pub hidden: bool,
    /// How it is run and checked.
    pub handling: Arc<Handling>,
    /// Files to put in the submission's working folder.
    pub files: Box<[NamedFile]>,
}

/// How a test is run and checked, beyond what its problem says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Handling {
    /// Arguments for the submission.
    pub args: Vec<String>,
    /// Arguments for the checker or interactor.
    pub checker_args: Vec<String>,
    /// The comparison, where it is not the problem's.
    pub comparison: Option<Comparison>,
    /// Arguments for the input validators: by name, or under the empty name for all.
    pub validator_args: BTreeMap<String, Vec<String>>,
}

impl Test {
    /// A visible test with no answer.
    pub fn new(name: impl Into<Arc<str>>, input: impl Into<Data>) -> Self {
        static USUAL: LazyLock<Arc<Handling>> = LazyLock::new(Arc::default);
        Self {
            name: name.into(),
            input: input.into(),
            answer: None,
            hidden: false,
            handling: Arc::clone(&USUAL),
            files: Box::default(),
        }
    }

    /// The arguments with which `validator` checks this test's input.
    pub fn arguments_for(&self, validator: &Validator) -> &[String] {
        let name = &*validator.source.name;
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let given = [name, stem, ""]
            .into_iter()
            .find_map(|name| self.handling.validator_args.get(name));
        given.map_or(&[], Vec::as_slice)
    }

    /// Its input, its answer and its files.
    pub(super) fn data(&self) -> impl Iterator<Item = &Data> {
        let files = self.files.iter().map(|file| &file.data);
        files.chain([&self.input]).chain(&self.answer)
    }

    /// Takes over the way in which `model` is run and checked.
    pub(crate) fn handle_like(&mut self, model: &Self) {
        self.handling = Arc::clone(&model.handling);
    }

    /// Changes the handling, which stays shared if it is the same.
    pub(super) fn set_handling(&mut self, handling: Handling) {
        if *self.handling != handling {
            self.handling = Arc::new(handling);
        }
    }
}
