//! One test. A problem may have 100,000, so what is rarely a test's own is shared.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// What it says of itself. Unlike its handling, this never passes to a generated test.
    pub options: Option<Box<TestOptions>>,
}

/// What a `[[test]]` or a `NAME.toml` says of one test.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TestOptions {
    /// Arguments for the submission.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// How the submission must end, where that is not as the problem says.
    pub exit_code: Option<ExitCode>,
    /// What to tell a student who fails the test, even if it is hidden.
    pub hint: Option<String>,
    /// The log of a dialogue, to show in place of an input that only the validator reads.
    #[serde(skip)]
    pub interaction: Option<Data>,
    /// What its input is.
    #[serde(skip)]
    pub kind: TestKind,
}

/// What a test does with a submission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum TestKind {
    /// Runs it on the input.
    #[default]
    Program,
    /// Evaluates the input in its module. The answer is the literal that the value must equal.
    Call,
    /// Runs the input, whose statements call its functions, in another process.
    Code,
    /// Has unittest run the test that the input names.
    Unittest,
    /// The same with pytest.
    Pytest,
    /// The same with JUnit.
    Junit,
}

impl TestKind {
    /// Whether a framework runs it.
    pub fn is_unit_test(self) -> bool {
        matches!(self, Self::Unittest | Self::Pytest | Self::Junit)
    }
}

/// The code that a submission must exit with. A crash never counts as an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "toml::Value")]
#[schemars(!try_from)]
pub enum ExitCode {
    /// Whichever it likes.
    Any,
    /// This one.
    #[serde(untagged)]
    Exactly(u8),
}

impl Default for ExitCode {
    fn default() -> Self {
        Self::Exactly(0)
    }
}

impl TryFrom<toml::Value> for ExitCode {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let exact = value.as_integer().and_then(|code| code.try_into().ok());
        let any = (value.as_str() == Some("any")).then_some(Self::Any);
        (exact.map(Self::Exactly).or(any))
            .ok_or("an exit code is a number from 0 to 255, or \"any\"")
    }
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
            options: None,
        }
    }

    /// The arguments for the submission.
    pub fn args(&self) -> &[String] {
        let own = self.options.as_ref().filter(|it| !it.args.is_empty());
        own.map_or(&self.handling.args, |it| &it.args)
    }

    /// The exit code that it asks for, if it has a say.
    pub fn exit_code(&self) -> Option<ExitCode> {
        self.options.as_ref()?.exit_code
    }

    /// What to tell a student who fails it.
    pub fn hint(&self) -> Option<&str> {
        self.options.as_ref()?.hint.as_deref()
    }

    /// The log of a dialogue that stands for it in a statement.
    pub fn interaction(&self) -> Option<&Data> {
        self.options.as_ref()?.interaction.as_ref()
    }

    /// The arguments of its run: its own, or the word that tells the problem's driver its kind.
    pub(crate) fn run_args(&self) -> Cow<'_, [String]> {
        let word = match self.kind() {
            TestKind::Program | TestKind::Junit => return self.args().into(),
            TestKind::Call => "call",
            TestKind::Code => "code",
            TestKind::Unittest => "unittest",
            TestKind::Pytest => "pytest",
        };
        vec![format!("--pourjudge-{word}")].into()
    }

    /// What it does with a submission.
    pub fn kind(&self) -> TestKind {
        self.options
            .as_ref()
            .map_or(TestKind::Program, |it| it.kind)
    }

    /// Its files that a reader may be shown. Those of a unit test hold its code.
    pub fn data_files(&self) -> &[NamedFile] {
        if self.kind().is_unit_test() {
            &[]
        } else {
            &self.files
        }
    }

    /// Whether it asks for one exit code and has no answer, so that any output will do.
    pub fn is_exit_code_only(&self) -> bool {
        self.answer.is_none() && matches!(self.exit_code(), Some(ExitCode::Exactly(_)))
    }

    /// Whether it has no answer, although a comparison would need one.
    pub fn lacks_answer(&self) -> bool {
        self.answer.is_none() && self.kind() == TestKind::Program && !self.is_exit_code_only()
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
