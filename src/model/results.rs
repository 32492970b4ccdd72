//! The results document: the JSON of every command that judges, but for `verify`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClassSummary, Grade, Limits, Ruling, SearchOutcome, Student, Verdict};

/// The version of the results document.
pub const SCHEMA: u32 = 1;

/// Everything that one command found about one problem or assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    /// The version of this document.
    pub schema: u32,
    /// The name of the problem or assignment.
    pub problem: String,
    /// Where the problem came from: its path, or `bundled`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// How the programs were confined; null if none was run.
    pub isolation: Option<Isolation>,
    /// The seed of the generated tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Why the command could not do its job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What `grade` knows of the class as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ClassSummary>,
    /// One entry for each program, output or student.
    pub submissions: Vec<SubmissionResult>,
}

impl Results {
    /// Results with no submissions yet.
    pub fn new(problem: impl Into<String>) -> Self {
        Self {
            schema: SCHEMA,
            problem: problem.into(),
            origin: None,
            isolation: None,
            seed: None,
            error: None,
            class: None,
            submissions: Vec::new(),
        }
    }
}

/// The kernel features that confine a run. All but `none` include seccomp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Isolation {
    /// Namespaces and Landlock together.
    #[serde(rename = "namespaces+landlock")]
    Both,
    /// Namespaces alone.
    #[serde(rename = "namespaces")]
    Namespaces,
    /// Landlock alone.
    #[serde(rename = "landlock")]
    Landlock,
    /// Limits only, as `--no-sandbox` asks.
    #[serde(rename = "none")]
    None,
}

impl Isolation {
    /// The name that reports show.
    pub fn name(self) -> &'static str {
        match self {
            Self::Both => "namespaces+landlock",
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        }
    }
}

/// The result of one program or saved output, and an entry of the results document.
///
/// The judge fills in all but `search`, `student` and `parts`. Those are set only when the result of
/// a search or a student is written into the document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionResult {
    /// The name of the file or of the student.
    pub name: String,
    /// The id of its language; null if it has none.
    pub language: Option<String>,
    /// The verdict, with its message and evidence.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// The points earned; null if the verdict says nothing about the program.
    pub score: Option<f64>,
    /// The points that can be earned.
    pub max_score: f64,
    /// The test that the verdict and message come from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deciding_test: Option<Arc<str>>,
    /// The score of each group of tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// The tests, in order.
    pub tests: Vec<TestResult>,
    /// What the grade rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// What a search for a failing input found.
    #[serde(flatten)]
    pub search: Option<SearchOutcome>,
    /// Who handed it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<Student>,
    /// For an assignment, the result of each problem, under the problem's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<SubmissionResult>,
}

impl SubmissionResult {
    /// A result that no test contributed to. It scores 0, or null where the verdict has no score.
    pub fn untested(name: impl Into<String>, ruling: Ruling, max_score: f64) -> Self {
        Self {
            name: name.into(),
            language: None,
            score: ruling.verdict.has_score().then_some(0.0),
            ruling,
            max_score,
            deciding_test: None,
            groups: Vec::new(),
            tests: Vec::new(),
            provenance: None,
            search: None,
            student: None,
            parts: Vec::new(),
        }
    }

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        self.ruling.verdict
    }

    /// The search, if this is the entry of one. A student's search only adds to their tests.
    pub(crate) fn own_search(&self) -> Option<&SearchOutcome> {
        self.search.as_ref().filter(|_| self.tests.is_empty())
    }

    /// The verdict with the score.
    pub fn grade(&self) -> Grade {
        let (verdict, score) = (self.verdict(), self.score);
        Grade { verdict, score }
    }

    /// Leaves only the deciding test's evidence. That of every test of a class would fill the memory.
    pub(crate) fn drop_evidence_of_tests(&mut self) {
        for test in &mut self.tests {
            test.ruling.detail = None;
        }
        self.tests.shrink_to_fit();
        self.parts.iter_mut().for_each(Self::drop_evidence_of_tests);
    }
}

/// The source, toolchain and limits behind a grade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// The BLAKE3 hash of the submitted files.
    pub source_hash: String,
    /// The compiler or interpreter, with its version.
    pub compiler: String,
    /// The limits of each test.
    pub limits: Limits,
}

/// The score of one group of tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    /// The name of the group.
    pub name: String,
    /// Its verdict.
    pub verdict: Verdict,
    /// The points earned; null if the verdict has no score.
    pub score: Option<f64>,
    /// The points that can be earned.
    pub max_score: f64,
}

/// The outcome of one test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestResult {
    /// The name of the test, with its group.
    pub name: Arc<str>,
    /// The verdict, with its message and evidence.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// What the run used.
    #[serde(flatten)]
    pub usage: Usage,
    /// Whether students may not see the test.
    pub hidden: bool,
}

impl TestResult {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        self.ruling.verdict
    }
}

/// The time and memory of a run; zero if there was no run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// CPU time of all threads.
    pub cpu_ms: f64,
    /// Time from start to end.
    pub wall_ms: f64,
    /// Peak resident memory.
    pub memory_kib: u64,
    /// The size of standard output.
    #[serde(default)]
    pub output_bytes: u64,
}
