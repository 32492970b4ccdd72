//! Opens a folder or zip, and hands it to the loader of its format.

use std::path::Path;
use std::sync::Arc;

use super::markers::{DESCRIPTOR, MANIFEST, MARKERS, METADATA};
use super::place::{Place, is_header};
use super::{
    Origin, Problem, ProblemError, hydro, hydro_export, icpc, native, pairing, plain,
    plain_scoring, polygon,
};
use crate::archive::{ArchiveLimits, Folder};

/// The folder in which problems are found by name.
pub(super) const LOCAL: &str = "problems";
/// The folder beside [`LOCAL`] that holds their example solutions.
const EXAMPLES: &str = "reference";

/// The problem in the folder or zip at `path`.
pub(super) fn load(path: &Path) -> Result<Problem, ProblemError> {
    load_up_to(path, u64::MAX)
}

/// The same, with only the first `head` bytes of each test in a zip.
pub(super) fn load_up_to(path: &Path, head: u64) -> Result<Problem, ProblemError> {
    let (top, folder) = unpack(path, head)?;
    let name = match path.is_dir() {
        true => top.real().file_name().map(ToOwned::to_owned),
        false => path.file_stem().map(ToOwned::to_owned),
    };
    let name = name.unwrap_or_default().to_string_lossy().into_owned();
    let mut problem = Problem::new(name, Origin::Path(path.to_owned()), Vec::new());
    match MARKERS.into_iter().find(|marker| top.get(marker).is_some()) {
        Some(MANIFEST) => {
            let reference = reference_folder(&top, &problem.name)?;
            problem
                .private_paths
                .extend(reference.iter().map(Place::real));
            native::load(&top, reference.as_ref(), &mut problem)?;
        }
        Some(METADATA) if hydro_export::is_export(&top) => {
            hydro_export::load(&top, &top.require(METADATA)?, &mut problem)?
        }
        Some(marker) => {
            match marker {
                DESCRIPTOR => polygon::load(&top, &mut problem)?,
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
    problem.keep(path, &top, folder);
    Ok(problem.trusting_an_example())
}

/// Gives `problem` the tests in a plain folder or zip in place of its own.
pub fn replace_tests(problem: &mut Problem, path: &Path) -> Result<(), ProblemError> {
    let mut given = read_tests(path, hydro::use_subtasks)?;
    // A package says how to check an output along with its tests.
    if let Some(model) = problem.tests.last() {
        given
            .tests
            .iter_mut()
            .for_each(|test| test.handle_like(model));
    }
    (problem.tests, problem.scoring) = (given.tests, given.scoring);
    problem.recipes = None;
    problem.private_paths.extend(given.private_paths);
    problem.folders.extend(given.folders);
    problem.require_sound_tests()
}

/// A problem of just the tests in a plain folder or zip, which must have some.
pub(crate) fn open_tests(path: &Path) -> Result<Problem, ProblemError> {
    read_tests(path, |_, _| Ok(()))
}

fn read_tests(
    path: &Path,
    regroup: fn(&Place, &mut Problem) -> Result<(), ProblemError>,
) -> Result<Problem, ProblemError> {
    let (top, folder) = unpack(path, u64::MAX)?;
    let mut problem = Problem::new("", Origin::Path(path.to_owned()), Vec::new());
    (problem.tests, problem.scoring) = plain_scoring::scored_tests(&top)?;
    regroup(&top, &mut problem)?;
    problem.keep(path, &top, folder);
    match problem.tests.is_empty() {
        true => Err(ProblemError::NoTests(path.display().to_string())),
        false => Ok(problem),
    }
}

impl Problem {
    /// Takes the first accepted example as the trusted solution, if none is named.
    pub(super) fn trusting_an_example(mut self) -> Self {
        let accepted = self.examples.iter().find(|example| example.is_accepted());
        self.solution = self.solution.or(accepted.map(|it| it.source.clone()));
        self
    }

    /// Keeps the files at `top` on disk for as long as this problem lives, and out of sandboxes.
    fn keep(&mut self, opened: &Path, top: &Place, folder: Folder) {
        self.private_paths.push(top.real());
        let zip = opened.canonicalize().ok().filter(|path| path.is_file());
        self.private_paths.extend(zip);
        self.private_paths.extend(top.links_outside());
        self.folders.push(Arc::new(folder));
    }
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
fn unpack(path: &Path, head: u64) -> Result<(Place, Folder), ProblemError> {
    let folder = Folder::open_up_to(path, ArchiveLimits::PACKAGE, head)?;
    let mut top = Place::on_disk(folder.path(), path)?;
    if !path.is_dir()
        && let [only] = &top.children()?[..]
        && only.is_folder()
        && only.name() != pairing::SAMPLE
    {
        top = Place::on_disk(&only.real(), &only.shown())?;
    }
    Ok((top, folder))
}
