//! Reads a submission that may share its folder with the problem.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Problem, Test, pairing};
use crate::archive::{self, ArchiveError};
use crate::model::{Data, Source};

impl Problem {
    /// Like [`archive::read_program`], but nothing that the problem keeps private becomes part of
    /// the program, where its build could read it.
    pub fn read_submission(&self, path: impl AsRef<Path>) -> Result<Source, ArchiveError> {
        let path = path.as_ref();
        let real = path.canonicalize().unwrap_or_default();
        let private = self.private_paths.iter().flat_map(|it| it.canonicalize());
        let (around, mut private): (HashSet<_>, HashSet<_>) =
            private.partition(|folder| real.starts_with(folder));
        // A solution may lie inside the problem, and then only the tests can be told from it.
        if !around.is_empty() && real.is_dir() {
            private.extend(self.test_files_in(&real));
        }
        archive::read_program_without(path, private)
    }

    fn test_files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let data = self.tests.iter().flat_map(Test::data);
        let data = data.chain(self.files.iter().map(|file| &file.data));
        let on_disk = data.filter_map(|data| match data {
            Data::File(file) => file.canonicalize().ok(),
            Data::Bytes(_) => None,
        });
        // Only their names tell tests that `--tests` has replaced, and inputs that are in memory.
        let files = WalkDir::new(folder).into_iter().flatten();
        let named = files.filter(|file| pairing::is_test_file(&file.file_name().to_string_lossy()));
        on_disk.chain(named.map(|file| file.into_path())).collect()
    }
}
