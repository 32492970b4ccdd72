//! A problem, whatever format it came in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckerCase, Example, Group, TimeRule};
use crate::archive::Folder;
use crate::jugs::Rules;
use crate::model::{Cause, Data, Limits, MIB, NamedFile, Ruling, Source};

/// Tests, limits, and the way to check and score an output.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its short name.
    pub name: String,
    /// Its full name.
    pub title: Option<String>,
    /// Where it was found.
    pub origin: Origin,
    /// Its statement, if it has one in text form.
    pub statement: Option<Data>,
    /// The limits of each test.
    pub limits: Limits,
    /// How the time limit relates to the times of the example solutions.
    pub time_rule: TimeRule,
    /// The limits of a checker, interactor, input validator or generator.
    pub tool_limits: Limits,
    /// How a submission reads and writes.
    pub io: Io,
    /// What a submission may be, and the files that are added to it.
    pub admission: Admission,
    /// How an output is checked. With an interactor, the output is the file that it writes.
    pub checker: Checker,
    /// The program that a submission talks to, if the problem is interactive.
    pub interactor: Option<Validator>,
    /// Whether a built-in checker's `PE` counts as accepted.
    pub accept_presentation_errors: bool,
    /// Whether the answers of hidden tests may be mere data for the checker, and not right outputs.
    pub hidden_answers_are_hints: bool,
    /// All tests, in the order in which they are judged.
    pub tests: Vec<Test>,
    /// How the tests add up to a score.
    pub scoring: Group,
    /// A program that prints a legal input for the seed that is its argument.
    pub generator: Option<Source>,
    /// A solution whose output is trusted.
    pub solution: Option<Source>,
    /// The programs that every input must satisfy.
    pub input_validators: Vec<Validator>,
    /// Solutions, right and wrong, with the results that they must get.
    pub examples: Vec<Example>,
    /// Inputs and outputs that test the validators and the checker themselves.
    pub checker_cases: Vec<CheckerCase>,
    /// Parts of the package that are not used and cannot change a verdict.
    pub notes: Vec<String>,
    /// The folders and files that hold its tests, which no sandbox may expose.
    pub private_paths: Vec<PathBuf>,
    /// Keeps the files of a zip on disk.
    pub(super) folders: Vec<Arc<Folder>>,
}

impl Problem {
    /// A problem with default limits, whose tests are compared by tokens and share 100 points.
    pub fn new(name: impl Into<String>, origin: Origin, tests: Vec<Test>) -> Self {
        Self {
            name: name.into(),
            title: None,
            origin,
            statement: None,
            limits: Limits::default(),
            time_rule: TimeRule::default(),
            tool_limits: Limits {
                time_ms: 10_000,
                memory_bytes: 2048 * MIB,
                output_bytes: 256 * MIB,
            },
            io: Io::default(),
            admission: Admission::default(),
            checker: Checker::Compare(Comparison::default()),
            interactor: None,
            accept_presentation_errors: false,
            hidden_answers_are_hints: false,
            scoring: Group::summed(0..tests.len()),
            tests,
            generator: None,
            solution: None,
            input_validators: Vec::new(),
            examples: Vec::new(),
            checker_cases: Vec::new(),
            notes: Vec::new(),
            private_paths: Vec::new(),
            folders: Vec::new(),
        }
    }

    /// The rules of a jug problem.
    pub fn jug_rules(&self) -> Option<&Rules> {
        match &self.checker {
            Checker::Jugs(rules) => Some(rules),
            _ => None,
        }
    }

    /// Fixes the time limit, so that it is no longer derived from the example solutions.
    pub fn set_time_limit(&mut self, time_ms: u64) {
        self.limits.time_ms = time_ms;
        self.time_rule.derives_limit = false;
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

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bundled => formatter.pad("bundled"),
            Self::Path(path) => path.display().fmt(formatter),
        }
    }
}

/// The files that a submission works with besides the standard streams.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Io {
    /// The file that holds the input, in place of standard input.
    pub input_file: Option<String>,
    /// The file that takes the output, in place of standard output.
    pub output_file: Option<String>,
    /// Whether a submission may write other files in its working folder.
    pub may_write_files: bool,
    /// Whether tests are used byte for byte, byte order marks and CRLF included.
    pub binary: bool,
}

/// What a submission may be, and the files that are added to it.
#[derive(Clone, Debug, Default)]
pub struct Admission {
    /// The ids of the languages allowed; none allows all.
    pub languages: Option<Vec<String>>,
    /// The language to use in place of another, by id, if it is installed and none is stated.
    pub preferred: BTreeMap<String, String>,
    /// The most bytes of source.
    pub source_bytes: Option<u64>,
    /// Files to add, by language id, or under `default` for the other languages.
    pub included: BTreeMap<String, Vec<NamedFile>>,
}

impl Admission {
    /// Whether [`admit`](Self::admit) takes every program as it is.
    pub fn is_open(&self) -> bool {
        self.languages.is_none() && self.source_bytes.is_none() && self.included.is_empty()
    }

    /// The program to build for a submission in `language`, or the reason to turn it down.
    pub fn admit(&self, source: &Source, language: Option<&str>) -> Result<Source, Ruling> {
        if let Some(allowed) = &self.languages
            && !allowed.iter().any(|id| Some(id.as_str()) == language)
        {
            let message = format!("This problem takes only: {}.", allowed.join(", "));
            return Err(Ruling::failed(Cause::Compile, message));
        }
        if let (Some(limit), Some(_)) = (self.source_bytes, language) {
            let sizes = source.files.iter().map(|file| Ok(file.data.read()?.len()));
            let size = sizes
                .sum::<std::io::Result<usize>>()
                .map_err(|error| Ruling::failed(Cause::Host, error.to_string()))?;
            if size as u64 > limit {
                let message = format!("The source has {size} bytes; this problem allows {limit}.");
                return Err(Ruling::failed(Cause::Compile, message));
            }
        }
        let mut program = source.clone();
        let included =
            language.and_then(|id| self.included.get(id).or(self.included.get("default")));
        for file in included.into_iter().flatten() {
            program.files.retain(|own| own.path != file.path);
            program.files.push(file.clone());
        }
        program.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(program)
    }
}

/// How an output is checked.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a problem has only one")]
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

/// How an output is compared with the answer. The default is token by token, exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    /// Which white space matters.
    pub spacing: Spacing,
    /// Whether ASCII letters match in either case.
    pub ignore_case: bool,
    /// How far a number may be from the answer's. With none, numbers are compared as text.
    pub tolerance: Option<Tolerance>,
    /// Whether wrong spacing is `WA`, as in formats that have no `PE`.
    pub spacing_is_wrong_answer: bool,
}

/// Which white space matters in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Spacing {
    /// None: it only separates tokens.
    #[default]
    Tokens,
    /// All but that at the end of a line or of the output.
    Lines,
    /// All of it.
    Exact,
}

/// The errors that a number may have. Meeting either is enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tolerance {
    /// The largest difference.
    pub absolute: f64,
    /// The largest difference as a share of the answer.
    pub relative: f64,
}

/// A checker, interactor or input validator.
#[derive(Clone, Debug)]
pub struct Validator {
    /// The program.
    pub source: Source,
    /// How it is called and how it answers.
    pub protocol: Protocol,
}

/// The calling conventions of checkers, interactors and input validators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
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
    /// The comparison for this test, where it is not the problem's.
    pub comparison: Option<Comparison>,
    /// Arguments for the input validators: by name, or under the empty name for all.
    pub validator_args: BTreeMap<String, Vec<String>>,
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
            comparison: None,
            validator_args: BTreeMap::new(),
            files: Vec::new(),
        }
    }

    /// The arguments with which `validator` checks this test's input.
    pub fn arguments_for(&self, validator: &Validator) -> &[String] {
        let name = &*validator.source.name;
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let given = [name, stem, ""]
            .into_iter()
            .find_map(|name| self.validator_args.get(name));
        given.map_or(&[], Vec::as_slice)
    }

    /// Takes over the way in which `model` is run and checked.
    pub(crate) fn check_like(&mut self, model: &Self) {
        self.args.clone_from(&model.args);
        self.checker_args.clone_from(&model.checker_args);
        self.comparison = model.comparison;
    }
}
