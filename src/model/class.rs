//! What `grade` adds to the results: who handed a program in, and what a teacher should know.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Verdict;

/// The student behind a submission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Student {
    /// The course system's id, or the name of the student's file or folder.
    pub id: String,
    /// Their feedback page, relative to `index.html`.
    pub page: String,
    /// The files that were judged.
    pub files: Vec<String>,
    /// When they handed in, if the download says.
    pub submitted_at: Option<String>,
    /// Whether they handed in late.
    pub late: bool,
    /// The points taken off for lateness.
    pub late_penalty: Option<f64>,
    /// Their deadline, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    /// How many minutes after it they handed in, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minutes_late: Option<u64>,
    /// What lateness costs, such as `10% per day`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_rate: Option<String>,
    /// Which attempt counts, and of how many, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<[usize; 2]>,
    /// The team whose work this is.
    pub team: Option<String>,
    /// The teacher's changes to the grade.
    pub overrides: Vec<Override>,
    /// Notes for the teacher alone, such as a byte-identical submission.
    pub flags: Vec<String>,
    /// Those of the class's notices that are about this student.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub concerns: Vec<String>,
}

impl Student {
    /// The teacher's page on them, relative to `index.html`.
    pub fn review_page(&self) -> String {
        self.page.replacen("feedback/", "review/", 1)
    }
}

/// A teacher's change to a grade.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    /// The problem that it applies to; none for the total.
    pub problem: Option<String>,
    /// The score that the teacher set.
    pub score: Option<f64>,
    /// The score that it replaced.
    pub judged_score: Option<f64>,
    /// The file that was judged in place of the student's.
    pub file: Option<String>,
    /// The points that the teacher added or, if negative, took off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjust: Option<f64>,
    /// The deadline that the teacher gave this student.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    /// The teacher's reason.
    pub reason: String,
}

/// What happened to a class as a whole. It is for the teacher alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClassSummary {
    /// Things to look at, such as gradebook conflicts and students who are not on the roster.
    pub notices: Vec<String>,
    /// What this run did. The files under `--out` leave it out, so they depend only on the grades.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunSummary>,
}

/// What one run of `grade` did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunSummary {
    /// The ids of the students whose programs were judged, and not taken from the store.
    pub judged: Vec<String>,
    /// How many tests were run.
    pub tests_run: u64,
    /// The grades that differ from those of the last run.
    pub changes: Vec<GradeChange>,
    /// The gradebook to upload, relative to the output folder.
    pub gradebook: Option<String>,
    /// The students' pages as the course system takes them back, relative to that folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
}

/// A verdict with its score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    /// The verdict.
    pub verdict: Verdict,
    /// The score; null if the verdict has none.
    pub score: Option<f64>,
}

/// A student whose grade is not what it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GradeChange {
    /// The student's name.
    pub name: String,
    /// The student's id.
    pub id: String,
    /// The grade of the last run; null for a new student.
    pub before: Option<Grade>,
    /// The grade now.
    pub after: Grade,
}
