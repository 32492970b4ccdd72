//! The files that are passed into a sandbox: in a temporary folder, or in memory.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{empty_folder, memory_file, seal};
use crate::model::Data;

/// Files by their paths in a folder.
pub type Files<'a> = BTreeMap<&'a Path, &'a Data>;

/// A temporary folder, made when it is first used.
#[derive(Debug)]
pub(super) struct Folder {
    prefix: &'static str,
    made: Option<TempDir>,
    /// All that it holds, as long as that is known.
    content: Option<BTreeMap<PathBuf, Data>>,
}

impl Folder {
    /// The length of the random part of its name, which follows the prefix.
    pub const RANDOM_LETTERS: usize = 6;

    pub fn new(prefix: &'static str) -> Self {
        Self {
            prefix,
            made: None,
            content: None,
        }
    }

    pub fn path(&mut self) -> io::Result<&Path> {
        let folder = match self.made.take() {
            Some(folder) => folder,
            None => tempfile::Builder::new()
                .prefix(self.prefix)
                .rand_bytes(Self::RANDOM_LETTERS)
                .permissions(Permissions::from_mode(0o700))
                .tempdir()?,
        };
        Ok(self.made.insert(folder).path())
    }

    pub fn path_if_made(&self) -> Option<&Path> {
        self.made.as_ref().map(TempDir::path)
    }

    /// Notes that somebody else may change it.
    pub fn forget_content(&mut self) {
        self.content = None;
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.forget_content();
        self.made
            .as_ref()
            .map_or(Ok(()), |it| empty_folder(it.path()))
    }

    /// Whether it holds just `files`.
    pub fn holds(&self, files: &Files<'_>) -> bool {
        let wanted = files.iter().map(|(&name, &data)| (name, data));
        (self.content.as_ref())
            .is_some_and(|it| it.iter().map(|(name, data)| (&**name, data)).eq(wanted))
    }

    /// Makes it hold just `files`. Those that it holds already are not written again.
    pub fn fill(&mut self, files: &Files<'_>) -> io::Result<()> {
        let mut content = match self.content.take() {
            Some(content) => content,
            None => self.clear().map(|()| BTreeMap::new())?,
        };
        for (name, _) in content.extract_if(.., |name, _| !files.contains_key(&**name)) {
            let folder = self.path()?;
            fs::remove_file(folder.join(&name))?;
            for parent in name.ancestors().skip(1).filter(|it| !it.is_empty()) {
                // It stays if it holds other files.
                let _ = fs::remove_dir(folder.join(parent));
            }
        }
        for (&name, &data) in files {
            if content.get(name) != Some(data) {
                self.place(name, data.open()?)?;
                content.insert(name.to_owned(), data.clone());
            }
        }
        self.content = Some(content);
        Ok(())
    }

    /// Writes one file.
    pub fn place(&mut self, name: &Path, mut content: impl BufRead) -> io::Result<()> {
        let folder = self.path()?;
        if let Some(parent) = name.parent().filter(|parent| !parent.is_empty()) {
            fs::create_dir_all(folder.join(parent))?;
        }
        // After a file is cut to nothing, ext4 writes its new content to the disk at once.
        let mut options = File::options();
        let file = options
            .write(true)
            .create(true)
            .truncate(false)
            .open(folder.join(name))?;
        // Archives and `problem.toml` keep no modes, and a run may want to start a script.
        if content.fill_buf()?.starts_with(b"#!") {
            file.set_permissions(Permissions::from_mode(0o700))?;
        }
        file.set_len(copy_into(content, &file)?)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = self.clear();
    }
}

/// A copy of `content` to give a run as its input. A run never gets the test's own file, which
/// it could open again for writing.
pub fn input_file(content: impl BufRead) -> io::Result<File> {
    let file = memory_file()?;
    copy_into(content, &file)?;
    seal(&file)?;
    Ok(file)
}

/// Unlike `io::copy`, this writes straight from the reader's buffer, however large that is, and
/// leaves the file's position at its start. It returns the length.
fn copy_into(mut content: impl BufRead, file: &File) -> io::Result<u64> {
    let mut offset = 0;
    loop {
        let block = content.fill_buf()?;
        if block.is_empty() {
            return Ok(offset);
        }
        file.write_all_at(block, offset)?;
        let length = block.len();
        content.consume(length);
        offset += length as u64;
    }
}
