//! Finds a problem by path or name, or the problems in a tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use super::load::{LOCAL, load, load_up_to};
use super::markers::{MARKERS, is_marked};
use super::place::{MAX_LISTED, Place, is_plain_name};
use super::{Origin, Problem, ProblemError, foreign, native, pairing};
use crate::archive::{FileStamp, extension};
use crate::model::{MIB, NamedFile, hash};

static PROBLEMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/problems");
static REFERENCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/reference");

/// The problem at the path `spec`, else in `./problems/`, else in the binary, ready to judge.
pub fn find(spec: &str) -> Result<Problem, ProblemError> {
    let mut problem = open(spec)?;
    problem.require_sound_tests()?;
    Ok(problem)
}

/// Like [`find`], for showing a problem and not for judging: a test in a zip may be cut after 256 KiB.
pub fn preview(spec: &str) -> Result<Problem, ProblemError> {
    let path = Path::new(spec);
    let cut = (is_zip(path) && path.is_file()).then(|| load_up_to(path, MIB / 4));
    // A jug problem's inputs are parsed, and so must be whole.
    if let Some(Ok(mut problem)) = cut
        && problem.jug_rules().is_none()
        && problem.require_sound_tests().is_ok()
    {
        return Ok(problem);
    }
    find(spec)
}

/// Like [`find`], but the problem may have no tests, or [faulty](Problem::test_faults) ones.
pub fn open(spec: &str) -> Result<Problem, ProblemError> {
    let path = Path::new(spec);
    if path.is_dir() || is_zip(path) && path.is_file() {
        // A folder of solutions is often named after their problem.
        return match load(path) {
            Ok(empty) if empty.tests.is_empty() && !is_marked(path) => {
                named(spec).unwrap_or(Ok(empty))
            }
            loaded => loaded,
        };
    }
    if path.is_file() && MARKERS.iter().any(|marker| path.ends_with(marker)) {
        let folder = path.parent().filter(|folder| !folder.is_empty());
        return load(folder.unwrap_or(Path::new(".")));
    }
    match open_named(spec) {
        Err(ProblemError::NotFound { .. }) if path.exists() => Err(ProblemError::Invalid {
            path: path.to_owned(),
            reason: "a problem is a folder, a zip or a name; the problem comes first".into(),
        }),
        opened => opened,
    }
}

/// Like [`open`], for one of the [`names`] and never a path.
pub fn open_named(name: &str) -> Result<Problem, ProblemError> {
    named(name).unwrap_or_else(|| Err(not_found(name)))
}

/// A hash that changes whenever a file of the problem that `spec` names does.
pub(crate) fn stamp(spec: &str) -> blake3::Hash {
    let path = Path::new(spec);
    let is_marker = MARKERS.iter().any(|marker| path.ends_with(marker));
    let folder = if is_marker {
        path.with_file_name(".")
    } else {
        path.to_owned()
    };
    let walk = |top| {
        WalkDir::new(top)
            .follow_links(true)
            .into_iter()
            .flatten()
            .take(MAX_LISTED)
    };
    let files = [folder, Path::new(LOCAL).join(spec)]
        .into_iter()
        .flat_map(walk);
    hash(&(
        spec,
        Vec::from_iter(files.map(|it| FileStamp::of(it.path()))),
    ))
}

fn named(name: &str) -> Option<Result<Problem, ProblemError>> {
    let local = Path::new(LOCAL).join(name);
    match is_plain_name(name) && local.is_dir() {
        true => Some(load(&local)),
        false => bundled(name),
    }
}

/// The names of the problems in `./problems/` and in the binary.
pub fn names() -> BTreeSet<String> {
    let local = (std::fs::read_dir(LOCAL).into_iter().flatten().flatten()).map(|it| it.path());
    let local = local.filter(|path| path.is_dir());
    let bundled = PROBLEMS.dirs().map(|folder| folder.path().to_owned());
    let names = (local.chain(bundled)).filter_map(|path| Some(path.file_name()?.to_str()?.into()));
    names
        .filter(|name: &String| !name.starts_with('.'))
        .collect()
}

/// The problems in the tree at `path`, in order; `path` itself if nothing in it is marked as one.
pub(crate) fn discover(path: &Path) -> Result<Vec<PathBuf>, ProblemError> {
    fn walk(place: &Place, found: &mut Vec<PathBuf>) -> Result<(), ProblemError> {
        let is_problem = |it: &Place| MARKERS.iter().any(|marker| it.get(marker).is_some());
        if is_problem(place) {
            found.push(place.shown());
            return Ok(());
        }
        let children = place.children()?;
        // A contest's folder may have a file such as `contest.yaml.in`.
        let is_unmarked = pairing::holds_tests(&children) || foreign::judge_of(place).is_some();
        if is_unmarked && !children.iter().any(is_problem) {
            found.push(place.shown());
            return Ok(());
        }
        for child in children {
            if child.is_folder() {
                walk(&child, found)?;
            } else if is_zip(Path::new(child.name())) {
                found.push(child.shown());
            }
        }
        Ok(())
    }
    let mut found = Vec::new();
    if path.is_dir() {
        walk(&Place::on_disk(path, path)?, &mut found)?;
    }
    let is_one_plain_folder = found.iter().any(|inner| inner.ends_with(pairing::SAMPLE))
        && !found.iter().any(|inner| is_marked(inner));
    if found.is_empty() || is_one_plain_folder {
        return Ok(vec![path.to_owned()]);
    }
    Ok(found)
}

/// All files of the bundled problem called `name`, without its examples.
pub(crate) fn bundled_files(name: &str) -> Result<Vec<NamedFile>, ProblemError> {
    match PROBLEMS.dirs().find(|folder| folder.path() == name) {
        Some(folder) => files_in(folder),
        None => Err(not_found(name)),
    }
}

/// All files of a folder that is compiled into the binary.
pub(crate) fn files_in(folder: &'static Dir<'static>) -> Result<Vec<NamedFile>, ProblemError> {
    Place::bundled(folder).files()
}

/// The problem called `name` that is inside the binary, if there is one.
pub(crate) fn bundled(name: &str) -> Option<Result<Problem, ProblemError>> {
    let [top, reference] = [&PROBLEMS, &REFERENCE]
        .map(|all| all.dirs().find(|it| it.path() == name).map(Place::bundled));
    let mut problem = Problem::new(name, Origin::Bundled, Vec::new());
    Some(
        native::load(&top?, reference.as_ref(), &mut problem)
            .map(|()| problem.trusting_an_example()),
    )
}

fn is_zip(path: &Path) -> bool {
    ["zip", "kpp"].contains(&extension(path).as_str())
}

fn not_found(spec: &str) -> ProblemError {
    let asked = Path::new(spec)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let likeness = |name: &String| strsim::jaro_winkler(&asked, &name.to_lowercase());
    let alike = names().into_iter().filter(|name| likeness(name) > 0.75);
    ProblemError::NotFound {
        name: spec.to_owned(),
        nearest: alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b))),
    }
}
