//! The parts of `problem.xml` that bear on judging.

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub(super) struct Descriptor {
    #[serde(rename = "@short-name", default)]
    pub short_name: String,
    #[serde(default)]
    pub names: List<Name>,
    pub judging: Judging,
    #[serde(default)]
    pub files: Files,
    pub assets: Assets,
}

impl Descriptor {
    /// A feature in use that would change verdicts if it were ignored.
    pub(super) fn unsupported_feature(&self) -> Option<&'static str> {
        let runs = self
            .assets
            .interactor
            .iter()
            .flat_map(|it| &it.runs.items)
            .count();
        if self.judging.run_count > 1 || runs > 1 {
            Some("problems that run a solution several times")
        } else if self.assets.scorer.is_some() {
            Some("scorers")
        } else if (self.assets.checker.iter()).any(|it| !["", "testlib"].contains(&&*it.kind)) {
            Some("checkers of a type other than testlib")
        } else {
            None
        }
    }
}

/// An element that holds elements of one kind.
#[derive(Deserialize)]
pub(super) struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    pub items: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

#[derive(Deserialize)]
pub(super) struct Name {
    #[serde(rename = "@language", default)]
    pub language: String,
    #[serde(rename = "@value")]
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Judging {
    #[serde(rename = "@input-file")]
    pub input_file: String,
    #[serde(rename = "@output-file")]
    pub output_file: String,
    #[serde(rename = "@run-count")]
    run_count: u32,
    #[serde(rename = "@treat-points-from-checker-as-percent")]
    pub points_are_percent: bool,
    #[serde(rename = "testset")]
    pub testsets: Vec<Testset>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Testset {
    #[serde(rename = "@name")]
    pub name: String,
    /// In milliseconds.
    pub time_limit: f64,
    /// In bytes.
    pub memory_limit: f64,
    pub test_count: usize,
    pub input_path_pattern: String,
    pub answer_path_pattern: String,
    #[serde(default)]
    pub tests: List<TestEntry>,
    #[serde(default)]
    pub groups: List<GroupEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TestEntry {
    #[serde(rename = "@sample")]
    pub sample: bool,
    #[serde(rename = "@group")]
    pub group: String,
    #[serde(rename = "@points")]
    pub points: f64,
    /// The generator and its arguments.
    #[serde(rename = "@cmd")]
    pub command: String,
    /// The file that holds the input, if the generator writes several.
    #[serde(rename = "@from-file")]
    pub from_file: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GroupEntry {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
    #[serde(rename = "@points-policy")]
    pub points_policy: String,
    pub dependencies: List<Dependency>,
}

#[derive(Deserialize)]
pub(super) struct Dependency {
    #[serde(rename = "@group")]
    pub group: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Files {
    pub resources: List<Resource>,
    pub executables: List<Program>,
}

#[derive(Deserialize)]
pub(super) struct Resource {
    #[serde(rename = "@path")]
    pub path: String,
    /// The kinds of program that it is added to.
    #[serde(default)]
    assets: List<Asset>,
}

impl Resource {
    /// Whether it is a grader, or a file of one.
    pub(super) fn is_for_solutions(&self) -> bool {
        self.assets
            .items
            .iter()
            .any(|asset| asset.name == "solution")
    }
}

#[derive(Deserialize)]
struct Asset {
    #[serde(rename = "@name")]
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Assets {
    pub checker: Option<Program>,
    pub interactor: Option<Program>,
    scorer: Option<IgnoredAny>,
    pub validators: List<Program>,
    pub solutions: List<Program>,
}

#[derive(Deserialize)]
pub(super) struct Program {
    #[serde(rename = "@tag", default)]
    pub tag: String,
    #[serde(rename = "@type", default)]
    kind: String,
    pub source: SourceFile,
    #[serde(default)]
    runs: List<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct SourceFile {
    #[serde(rename = "@path")]
    pub path: String,
    #[serde(rename = "@type", default)]
    pub kind: String,
}
