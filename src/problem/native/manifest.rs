//! The keys of `problem.toml`. Their comments are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::jugs::Rules;
use crate::problem::test_table::TestTable;
use crate::problem::{ExitCode, Protocol, parse_size, parse_time};

/// Each process may hide a little memory in the buffers of its pipes and sockets.
pub(super) const MAX_PROCESSES: u32 = 64;

/// A problem for pourjudge. Its tests are in `tests/`, and every key is optional.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "problem.toml")]
pub(super) struct Manifest {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    pub format: Option<u32>,
    /// The full name of the problem.
    pub title: Option<String>,
    /// Whether students may not see the tests outside `sample`. True by default.
    pub hidden: Option<bool>,
    /// A program that prints a legal input for the seed that is its argument.
    pub generator: Option<String>,
    /// The program whose output is trusted; by default the first in `solutions/accepted`.
    pub solution: Option<String>,
    /// The code that a submission must end with, or "any", where a test does not say. By default 0.
    pub exit_code: Option<ExitCode>,
    /// The ids of the languages that are allowed. By default those with an `entry` or, with none, all.
    pub languages: Option<Vec<String>>,
    /// How submissions are built, by the id of their language.
    #[serde(default)]
    pub language: BTreeMap<String, LanguageTable>,
    /// What a submission may use on each test.
    pub limits: Option<LimitsTable>,
    /// The files that a submission reads and writes in place of the standard streams.
    pub files: Option<FilesTable>,
    /// How an output is checked.
    pub checker: Option<CheckerTable>,
    /// The program that a submission talks to.
    pub interactor: Option<ProgramTable>,
    /// The program with which `verify` checks that each input is legal.
    pub validator: Option<ProgramTable>,
    /// The rules of a water-jug problem, which is checked by replaying the steps.
    pub jugs: Option<Rules>,
    /// Files for unittest, pytest or JUnit. Each test method in them is one test.
    pub unit_tests: Option<UnitTestsTable>,
    /// The folders of `tests/`, in judging order. With none, all tests share 100 points.
    #[serde(default, rename = "group")]
    pub groups: Vec<GroupTable>,
    /// Tests that are written out here. They follow those in `tests/`.
    #[serde(default, rename = "test")]
    pub tests: Vec<TestTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LanguageTable {
    /// The file or class in `include/` to start from.
    pub entry: Option<String>,
    /// The name that a submission of one source file gets, so that the entry can import it.
    pub file: Option<String>,
    /// Flags for the compiler.
    #[serde(default)]
    pub flags: Vec<String>,
    /// Java libraries inside the problem's folder.
    #[serde(default)]
    pub jars: Vec<String>,
    /// Python code that runs before the submission, in its namespace.
    pub prelude: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct UnitTestsTable {
    /// The files, by their paths inside the problem's folder.
    pub files: Vec<String>,
    /// The `[[group]]` that their tests belong to.
    pub group: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LimitsTable {
    /// CPU time, such as `1s` or `250ms`. By default 2s.
    pub time: Option<Time>,
    /// Resident memory, such as `64MiB`. By default 256MiB.
    pub memory: Option<Size>,
    /// Size of the output. By default 64MiB.
    pub output: Option<Size>,
    /// How many processes a run may have at once. By default 1; more also lets it write files.
    #[schemars(range(min = 1, max = MAX_PROCESSES))]
    pub processes: Option<u32>,
    /// CPU time of the checker, interactor, validator and generator. By default 10s.
    pub checker_time: Option<Time>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FilesTable {
    /// The file that holds the input.
    pub input: Option<String>,
    /// The file that takes the output.
    pub output: Option<String>,
    /// Whether a submission may write other files in its working folder.
    pub scratch: Option<bool>,
    /// Whether tests are used byte for byte, with no cleaning of line ends or byte order marks.
    pub binary: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckerTable {
    /// By default `program` if one is named, `numbers` if a tolerance is, else `tokens`.
    pub kind: Option<CheckerKind>,
    /// Whether ASCII letters match in either case.
    pub ignore_case: Option<bool>,
    /// The largest error of a number, absolute or relative. By default 1e-6.
    pub tolerance: Option<Amount>,
    /// The largest difference from a number in the answer.
    pub absolute_tolerance: Option<Amount>,
    /// The largest difference, as a share of the number in the answer.
    pub relative_tolerance: Option<Amount>,
    /// The checker's source file or folder.
    pub program: Option<String>,
    /// The checker's calling convention.
    pub protocol: Option<Protocol>,
    /// Whether a right answer in the wrong spelling or spacing is accepted.
    pub accept_presentation_errors: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum CheckerKind {
    /// The same words, however they are spaced.
    Tokens,
    /// The same lines, apart from white space at their ends and blank lines at the end.
    Lines,
    /// The same bytes.
    Exact,
    /// Like `tokens`, with numbers within a tolerance.
    Numbers,
    /// The output ends with the answer's words, whatever stands before them.
    Ending,
    /// The answer is a pattern that the whole output must match, apart from white space at its ends.
    Regex,
    /// A program decides.
    Program,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProgramTable {
    /// Its source file or folder.
    pub program: String,
    /// Its calling convention.
    pub protocol: Protocol,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupTable {
    /// Its name, and that of its folder in `tests/`.
    pub name: String,
    /// What it is worth.
    pub points: Amount,
    /// How its tests earn the points. By default `all`.
    pub scoring: Option<Scoring>,
    /// The earlier groups that must be accepted for this one to count.
    #[serde(default)]
    pub requires: Vec<String>,
    /// Tells the generator, after the seed, which kind of input this group covers.
    #[serde(default)]
    pub generator_args: Vec<String>,
    /// Whether students may not see its tests.
    pub hidden: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scoring {
    /// All points if every test is accepted in full, else none.
    All,
    /// An equal share for each test.
    Sum,
    /// The points times the lowest share that the checker gives a test.
    Min,
}

/// A time with its unit.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Quantity")]
#[schemars(with = "String")]
pub(super) struct Time(pub u64);

/// A size with its unit.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Quantity")]
#[schemars(with = "String")]
pub(super) struct Size(pub u64);

/// A number that is not negative.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub(super) struct Amount(pub f64);

/// Any value, so that a bare number is told to add a unit.
type Quantity = toml::Value;

impl TryFrom<Quantity> for Time {
    type Error = &'static str;

    fn try_from(value: Quantity) -> Result<Self, Self::Error> {
        let text = value
            .as_str()
            .ok_or("write a unit too, in quotes: \"1s\" or \"250ms\"")?;
        Ok(Self(parse_time(text)?.as_millis() as u64))
    }
}

impl TryFrom<Quantity> for Size {
    type Error = &'static str;

    fn try_from(value: Quantity) -> Result<Self, Self::Error> {
        let text = value
            .as_str()
            .ok_or("write a unit too, in quotes: \"64MiB\"")?;
        parse_size(text).map(Self)
    }
}

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        match (0.0..=1e9).contains(&value) {
            true => Ok(Self(value)),
            false => Err("this must be a number from 0 to 1e9"),
        }
    }
}
