//! Finds a problem by path or name, and hands it to the loader of its format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::place::{Place, is_header, is_plain_name};
use super::{Origin, Problem, ProblemError, icpc, native, plain, polygon};
use crate::archive::{ArchiveLimits, Folder, extension};
use crate::model::NamedFile;

static PROBLEMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/problems");
static REFERENCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/reference");

/// The folder in which problems are found by name.
const LOCAL: &str = "problems";
/// The folder beside [`LOCAL`] that holds their example solutions.
const EXAMPLES: &str = "reference";

/// The files that mark a folder as a problem, in the order in which formats are tried.
pub(super) const MARKERS: [&str; 4] = [
    native::MANIFEST,
    icpc::METADATA,
    icpc::DOMJUDGE_SETTINGS,
    polygon::DESCRIPTOR,
];

/// The problem at the path `spec`, else in `./problems/`, else in the binary, ready to judge.
pub fn find(spec: &str) -> Result<Problem, ProblemError> {
    let problem = open(spec)?;
    problem.require_sound_tests()?;
    Ok(problem)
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
        let folder = path.parent().filter(|folder| *folder != "");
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

/// Gives `problem` the tests in a plain folder or zip in place of its own.
pub fn replace_tests(problem: &mut Problem, path: &Path) -> Result<(), ProblemError> {
    let mut given = open_tests(path)?;
    // A package says how to check an output along with its tests.
    if let Some(model) = problem.tests.last() {
        given
            .tests
            .iter_mut()
            .for_each(|test| test.check_like(model));
    }
    (problem.tests, problem.scoring) = (given.tests, given.scoring);
    problem.private_paths.extend(given.private_paths);
    problem.folders.extend(given.folders);
    problem.require_sound_tests()
}

/// A problem of just the tests in a plain folder or zip, which must have some.
pub(crate) fn open_tests(path: &Path) -> Result<Problem, ProblemError> {
    let (top, folder) = unpack(path)?;
    let mut problem = Problem::new("", Origin::Path(path.to_owned()), Vec::new());
    (problem.tests, problem.scoring) = plain::scored_tests(&top)?;
    problem.keep(&top, folder);
    match problem.tests.is_empty() {
        true => Err(ProblemError::NoTests(path.display().to_string())),
        false => Ok(problem),
    }
}

/// The problems in the tree at `path`, in order; `path` itself if nothing in it is marked as one.
pub(crate) fn discover(path: &Path) -> Result<Vec<PathBuf>, ProblemError> {
    fn walk(place: &Place, found: &mut Vec<PathBuf>) -> Result<(), ProblemError> {
        if MARKERS.iter().any(|marker| place.get(marker).is_some()) {
            found.push(place.shown());
            return Ok(());
        }
        let children = place.children()?;
        if children.iter().any(|child| plain::is_input(child.name())) {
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
    let is_one_plain_folder = found.iter().any(|inner| inner.ends_with(plain::SAMPLE))
        && !found.iter().any(|inner| is_marked(inner));
    if found.is_empty() || is_one_plain_folder {
        return Ok(vec![path.to_owned()]);
    }
    Ok(found)
}

/// All files of the bundled problem called `name`, without its examples.
pub(crate) fn bundled_files(name: &str) -> Result<Vec<NamedFile>, ProblemError> {
    match PROBLEMS.dirs().find(|folder| folder.path() == name) {
        Some(folder) => Place::bundled(folder).files(),
        None => Err(not_found(name)),
    }
}

impl Problem {
    /// Takes the first accepted example as the trusted solution, if none is named.
    fn trusting_an_example(mut self) -> Self {
        let accepted = self.examples.iter().find(|example| example.is_accepted());
        self.solution = self.solution.or(accepted.map(|it| it.source.clone()));
        self
    }

    /// Keeps the files at `top` on disk for as long as this problem lives, and out of sandboxes.
    fn keep(&mut self, top: &Place, folder: Folder) {
        self.private_paths.push(top.real());
        self.private_paths.extend(top.links_outside());
        self.folders.push(Arc::new(folder));
    }
}

fn load(path: &Path) -> Result<Problem, ProblemError> {
    let (top, folder) = unpack(path)?;
    let name = match path.is_dir() {
        true => top.real().file_name().map(ToOwned::to_owned),
        false => path.file_stem().map(ToOwned::to_owned),
    };
    let name = name.unwrap_or_default().to_string_lossy().into_owned();
    let mut problem = Problem::new(name, Origin::Path(path.to_owned()), Vec::new());
    match MARKERS.into_iter().find(|marker| top.get(marker).is_some()) {
        Some(native::MANIFEST) => {
            let reference = reference_folder(&top, &problem.name)?;
            problem
                .private_paths
                .extend(reference.iter().map(Place::real));
            native::load(&top, reference.as_ref(), &mut problem)?;
        }
        Some(marker) => {
            match marker {
                polygon::DESCRIPTOR => polygon::load(&top, &mut problem)?,
                _ => icpc::load(&top, &mut problem)?,
            }
            // The problems of one contest often share a header such as testlib.h.
            if let Some(target) = top.links_outside().iter().find(|it| !is_header(it)) {
                let target = target.display();
                return Err(top.invalid(format!("a link leads out of the package, to {target}")));
            }
        }
        None => plain::load(&top, &mut problem)?,
    }
    problem.keep(&top, folder);
    Ok(problem.trusting_an_example())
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

/// `reference/NAME`, for a problem at `problems/NAME`.
fn reference_folder(top: &Place, name: &str) -> Result<Option<Place>, ProblemError> {
    let real = top.real();
    let collection = real.parent().filter(|parent| parent.ends_with(LOCAL));
    let folder = collection.map(|parent| parent.with_file_name(EXAMPLES).join(name));
    let folder = folder.filter(|folder| folder.is_dir());
    folder.map(|it| Place::on_disk(&it, &it)).transpose()
}

/// Opens a folder, or a zip without the folder that may wrap all of it.
fn unpack(path: &Path) -> Result<(Place, Folder), ProblemError> {
    let folder = Folder::open(path, ArchiveLimits::PACKAGE)?;
    let mut top = Place::on_disk(folder.path(), path)?;
    if !path.is_dir()
        && let [only] = &top.children()?[..]
        && only.is_folder()
        && only.name() != plain::SAMPLE
    {
        top = Place::on_disk(&only.real(), &only.shown())?;
    }
    Ok((top, folder))
}

fn is_zip(path: &Path) -> bool {
    ["zip", "kpp"].contains(&extension(path).as_str())
}

/// Whether `folder` has the file that describes a problem, in any format.
pub(crate) fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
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
