//! A problem, whatever format it came in.

use std::path::PathBuf;

use crate::jugs::Rules;
use crate::model::{Data, Limits, NamedFile, Source};

/// Tests, limits, and the way to check and score an output.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its short name.
    pub name: String,
    /// Where it was found.
    pub origin: Origin,
    /// Its statement, if it has one in text form.
    pub statement: Option<Data>,
    /// The limits of each test.
    pub limits: Limits,
    /// How a submission reads and writes.
    pub io: Io,
    /// How an output is checked.
    pub checker: Checker,
    /// The program that a submission talks to, if the problem is interactive.
    pub interactor: Option<Validator>,
    /// Whether `PE` counts as accepted.
    pub accept_presentation_errors: bool,
    /// All tests, in the order in which they are judged.
    pub tests: Vec<Test>,
    /// How the tests add up to a score.
    pub scoring: Group,
    /// A program that prints a legal input for the seed that is its argument.
    pub generator: Option<Source>,
    /// A solution whose output is trusted.
    pub solution: Option<Source>,
    /// The folders and files that hold its tests, which no sandbox may expose.
    pub private_paths: Vec<PathBuf>,
}

impl Problem {
    /// The rules of a jug problem.
    pub fn jug_rules(&self) -> Option<&Rules> {
        match &self.checker {
            Checker::Jugs(rules) => Some(rules),
            _ => None,
        }
    }
}

/// Where a problem was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Inside the binary.
    Bundled,
    /// In a folder or a zip.
    Path(PathBuf),
}

/// The files that a submission works with besides the standard streams.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Io {
    /// The file that holds the input, in place of standard input.
    pub input_file: Option<String>,
    /// The file that takes the output, in place of standard output.
    pub output_file: Option<String>,
    /// Whether a submission may write other files in its working folder.
    pub may_write_files: bool,
}

/// How an output is checked.
#[derive(Clone, Debug)]
pub enum Checker {
    /// By replaying the steps.
    Jugs(Rules),
    /// By comparing it with the answer.
    Compare(Comparison),
    /// By programs, all of which must accept.
    Programs(Vec<Validator>),
    /// By the interactor alone.
    Interactor,
}

/// How an output is compared with the answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// Token by token.
    Tokens,
}

/// A checker or interactor program.
#[derive(Clone, Debug)]
pub struct Validator {
    /// The program.
    pub source: Source,
    /// How it is called and how it answers.
    pub protocol: Protocol,
}

/// The calling conventions of checkers and interactors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// `INPUT OUTPUT ANSWER`, with exit code 0 for accepted.
    Testlib,
    /// `INPUT ANSWER FEEDBACK_DIR`, with exit code 42 for accepted.
    Icpc,
}

/// One input, with what is needed to check an output for it.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name, with its group: `sample/1`.
    pub name: String,
    /// The input.
    pub input: Data,
    /// The answer, where the checker needs one.
    pub answer: Option<Data>,
    /// Whether students may not see it.
    pub hidden: bool,
    /// Arguments for the submission.
    pub args: Vec<String>,
    /// Arguments for the checker or interactor.
    pub checker_args: Vec<String>,
    /// Files to put in the submission's working folder.
    pub files: Vec<NamedFile>,
}

impl Test {
    /// A visible test with no answer.
    pub fn new(name: impl Into<String>, input: impl Into<Data>) -> Self {
        Self {
            name: name.into(),
            input: input.into(),
            answer: None,
            hidden: false,
            args: Vec::new(),
            checker_args: Vec::new(),
            files: Vec::new(),
        }
    }
}

/// Tests that are scored together.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// The points that it is worth.
    pub max_score: f64,
}
