//! A problem, whatever format it came in.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{
    Admission, Checker, CheckerCase, Comparison, Example, ExitCode, Extent, Group, Harness,
    PackageRules, Recipes, Test, TestKind, TimeRule, Validator,
};
use crate::archive::Folder;
use crate::jugs::Rules;
use crate::language::CachedFolder;
use crate::model::{Data, Limits, MIB, NamedFile, Source};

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
    /// Files that every test puts in the working folder, unless it has its own of that name.
    pub files: Vec<NamedFile>,
    /// How a submission must end, where a test does not say.
    pub exit_code: ExitCode,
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
    /// What its function tests, unit tests or prelude need.
    pub(crate) harness: Option<Harness>,
    pub(crate) package: PackageRules,
    /// The program that gives the verdict and score of each group that has `grader_args`.
    pub(crate) grader: Option<Source>,
    /// How to make the tests that its package leaves out, until they are made.
    pub(crate) recipes: Option<Recipes>,
    /// Keeps the tests that were made in the cache.
    pub(crate) made_tests: Option<Arc<CachedFolder>>,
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
                processes: 1,
            },
            io: Io::default(),
            files: Vec::new(),
            exit_code: ExitCode::default(),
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
            harness: None,
            package: PackageRules::default(),
            grader: None,
            recipes: None,
            made_tests: None,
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

    /// Adds to the end of each of the [`leaves`](Group::leaves) the tests that `extra` gives it.
    /// They share the group's points with the tests that it had.
    pub fn add_tests(&mut self, mut extra: impl FnMut(&Group) -> Vec<Test>) {
        let mut old = std::mem::take(&mut self.tests).into_iter();
        self.scoring.renumber(&mut old, &mut self.tests, &mut extra);
    }

    /// The program that a submission talks to on `test`, if there is one.
    pub(crate) fn interactor_for(&self, test: &Test) -> Option<&Validator> {
        match test.kind() {
            TestKind::Code => self.harness.as_ref()?.tester.as_ref(),
            _ => self.interactor.as_ref(),
        }
    }

    /// Whether a run may learn from a program of the problem's how it is doing: in a dialogue, or
    /// from the input of a later pass. No saved output can then be checked.
    pub fn is_dialogue(&self) -> bool {
        self.interactor.is_some() || self.package.passes.is_some()
    }

    /// Whether the input of `test`, and whether its answer, is still to be made by [`Judge::prepare`](crate::judge::Judge::prepare).
    pub fn is_unmade(&self, test: &Test) -> (bool, bool) {
        let recipe = self
            .recipes
            .as_ref()
            .and_then(|it| it.tests.get(&test.name));
        recipe.map_or((false, false), |it| {
            (!it.command.is_empty(), it.needs_answer)
        })
    }

    /// How a submission must end on `test`.
    pub fn exit_code_for(&self, test: &Test) -> ExitCode {
        match test.kind() {
            TestKind::Program => test.exit_code().unwrap_or(self.exit_code),
            _ => ExitCode::default(),
        }
    }

    /// Whether a submission may write in its working folder. Pipelines and pools of workers need to.
    pub(crate) fn allows_writing(&self) -> bool {
        self.io.output_file.is_some() || self.io.may_write_files || self.limits.processes > 1
    }

    /// Whether its answers are regular expressions.
    pub(crate) fn has_patterns(&self) -> bool {
        matches!(self.checker, Checker::Compare(it) if it.extent == Extent::Pattern)
    }

    /// The files that `test` puts in the working folder: its own, then the problem's others.
    pub fn files_for<'a>(&'a self, test: &'a Test) -> impl Iterator<Item = &'a NamedFile> {
        let is_replaced = |file: &NamedFile| test.files.iter().any(|own| own.path == file.path);
        (test.files.iter()).chain(self.files.iter().filter(move |file| !is_replaced(file)))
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
