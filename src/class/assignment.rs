//! What a class is graded on: one problem, or several named by an `assignment.toml`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::deadline::{Due, LatePenalty};
use super::download::FilePatterns;
use super::error::ClassError;
use crate::archive;
use crate::problem::{self, Problem};

const FILE_NAME: &str = "assignment.toml";

/// The problems that a class is graded on, and the rules for adding them up.
#[derive(Debug)]
pub struct Assignment {
    pub(crate) name: String,
    /// The `assignment.toml`; none for a single problem.
    pub(crate) file: Option<PathBuf>,
    pub(crate) tasks: Vec<Task>,
    pub due: Option<Due>,
    pub(crate) late_penalty: Option<LatePenalty>,
    /// The members of each team, by id or name.
    pub(super) teams: BTreeMap<String, Vec<String>>,
}

/// One problem of an assignment.
#[derive(Debug)]
pub(crate) struct Task {
    pub name: String,
    pub problem: Problem,
    /// None for the problem's own maximum.
    pub points: Option<f64>,
    /// None if all of a student's files are for this problem.
    pub patterns: Option<FilePatterns>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AssignmentFile {
    name: Option<String>,
    due: Option<Due>,
    late_penalty: Option<LatePenalty>,
    #[serde(alias = "problems")]
    problem: Vec<ProblemEntry>,
    #[serde(default)]
    teams: BTreeMap<String, Vec<Member>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProblemEntry {
    name: String,
    path: Option<PathBuf>,
    points: Option<Points>,
    #[serde(alias = "file")]
    files: Option<Globs>,
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Points(f64);

impl TryFrom<f64> for Points {
    type Error = &'static str;

    fn try_from(points: f64) -> Result<Self, Self::Error> {
        let in_range = (0.0..=1e9).contains(&points);
        in_range
            .then_some(Self(points))
            .ok_or("points are a number from 0 up")
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a pattern such as \"pots.*\", or a list of them"
)]
enum Globs {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a student's id or name")]
enum Member {
    Number(u64),
    Text(String),
}

impl Assignment {
    /// The assignment's file, if `path` is one or is a folder with an `assignment.toml`.
    pub fn file_at(path: &Path) -> Option<PathBuf> {
        if archive::extension(path) == "toml" && !path.ends_with("problem.toml") {
            return Some(path.to_owned());
        }
        Some(path.join(FILE_NAME)).filter(|file| file.is_file())
    }

    /// An assignment of one problem.
    pub fn of(problem: Problem) -> Self {
        Self {
            name: problem.name.clone(),
            file: None,
            tasks: vec![Task {
                name: problem.name.clone(),
                problem,
                points: None,
                patterns: None,
            }],
            due: None,
            late_penalty: None,
            teams: BTreeMap::new(),
        }
    }

    /// The problems, so that their limits can be replaced.
    pub fn problems_mut(&mut self) -> impl Iterator<Item = &mut Problem> {
        self.tasks.iter_mut().map(|task| &mut task.problem)
    }

    /// Takes as each student's program the files that match one of `globs`.
    pub fn pick_files(&mut self, globs: &[String]) -> Result<(), ClassError> {
        let [task] = &mut self.tasks[..] else {
            let advice =
                "--file is for one problem; give each problem its `files` in the assignment";
            return Err(ClassError::Invalid(advice.into()));
        };
        let patterns = FilePatterns::new(globs);
        task.patterns = Some(patterns.map_err(|error| ClassError::Invalid(error.to_string()))?);
        Ok(())
    }

    /// Reads an `assignment.toml` and loads its problems.
    pub fn read(path: &Path) -> Result<Self, ClassError> {
        let fail = |message: String| ClassError::Invalid(format!("{}: {message}", path.display()));
        let bytes = fs::read(path).map_err(|error| fail(error.to_string()))?;
        let text = archive::text::decode_strictly(&bytes);
        let text = text.ok_or_else(|| fail("it is not UTF-8 text".into()))?;
        let file: AssignmentFile =
            toml::from_str(&text).map_err(|error| fail(error.to_string()))?;
        let real = std::path::absolute(path).map_err(|error| fail(error.to_string()))?;
        let folder = path.parent().unwrap_or(path);
        let is_alone = file.problem.len() == 1;
        let mut names = HashSet::new();
        let mut tasks = Vec::new();
        for entry in file.problem {
            let beside = folder.join(entry.path.as_deref().unwrap_or(entry.name.as_ref()));
            let problem = if entry.path.is_some() || beside.exists() {
                problem::find(&beside.to_string_lossy())?
            } else {
                problem::find(&entry.name)?
            };
            let name = entry.name.trim_end_matches('/').rsplit('/').next();
            let name = name.unwrap_or_default().to_owned();
            if !names.insert(name.to_lowercase()) {
                return Err(fail(format!("two problems are called {name}")));
            }
            let escaped = globset::escape(&name);
            let globs = match entry.files {
                Some(Globs::One(glob)) => Some(vec![glob]),
                Some(Globs::Several(globs)) => Some(globs),
                None => (!is_alone).then(|| vec![format!("{escaped}.*"), escaped]),
            };
            let patterns = globs.as_deref().map(FilePatterns::new).transpose();
            tasks.push(Task {
                patterns: patterns.map_err(|error| fail(error.to_string()))?,
                points: entry.points.map(|points| points.0),
                name,
                problem,
            });
        }
        if tasks.is_empty() {
            return Err(fail("it names no problem".into()));
        }
        let named_by = real.parent().filter(|_| real.ends_with(FILE_NAME));
        let own_name = named_by
            .unwrap_or(&real)
            .file_stem()
            .unwrap_or("assignment".as_ref());
        let text_of = |member| match member {
            Member::Number(id) => id.to_string(),
            Member::Text(text) => text,
        };
        let teams = file.teams.into_iter();
        Ok(Self {
            name: file
                .name
                .unwrap_or_else(|| own_name.to_string_lossy().into_owned()),
            file: Some(path.to_owned()),
            tasks,
            due: file.due,
            late_penalty: file.late_penalty,
            teams: teams
                .map(|(team, members)| (team, members.into_iter().map(text_of).collect()))
                .collect(),
        })
    }
}
