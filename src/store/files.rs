//! Replaces the files of an output folder atomically, and only those that pourjudge wrote.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::database::{STORE_FOLDER, Store};
use super::error::StoreError;
use crate::model::Data;

/// For each file, the hash of what was written last and of what that replaced. Both are stored
/// before the rename, so whichever a killed run leaves behind is known as ours.
const FILES: &str = "files";
const INCOMING: &str = "incoming";

impl Store {
    /// Writes the file `name`, a relative path in the output folder, all at once.
    ///
    /// A file that pourjudge did not write, or that was edited since, is left as it is and gives
    /// [`StoreError::NotOurs`].
    pub fn publish(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        if self.is_in_memory() {
            return Ok(());
        }
        let path = self.folder().join(name);
        let incoming = self.folder().join(STORE_FOLDER).join(INCOMING);
        let outcome = write_new(&incoming, write)
            .map_err(StoreError::io(&path))
            .and_then(|hash| self.move_in(&incoming, name, hash));
        if outcome.is_err() {
            // The first error is the one to report.
            let _ = fs::remove_file(&incoming);
        }
        outcome
    }

    /// Deletes the file `name`, unless it is not ours.
    pub fn withdraw(&self, name: &str) -> Result<(), StoreError> {
        if !self.is_in_memory()
            && let Some(hash) = self.hash_on_disk(name)?
            && self.wrote(name, &hash)?
        {
            let path = self.folder().join(name);
            fs::remove_file(&path).map_err(StoreError::io(&path))?;
            for parent in Path::new(name)
                .ancestors()
                .skip(1)
                .filter(|it| !it.is_empty())
            {
                // It stays if it holds other files.
                let _ = fs::remove_dir(self.folder().join(parent));
            }
        }
        self.remove(FILES, name)
    }

    /// The names of the files that were published and not withdrawn.
    pub fn published(&self) -> Result<Vec<String>, StoreError> {
        self.names(FILES)
    }

    /// Whether the file `name` exists and is what was published last.
    pub fn is_published(&self, name: &str) -> Result<bool, StoreError> {
        let [last, _] = self.hashes(name)?;
        Ok(last.is_some() && self.hash_on_disk(name)? == last)
    }

    fn move_in(&self, incoming: &Path, name: &str, hash: String) -> Result<(), StoreError> {
        let path = self.folder().join(name);
        let replaced = self.hash_on_disk(name)?;
        if let Some(replaced) = &replaced
            && *replaced != hash
            && !self.wrote(name, replaced)?
        {
            return Err(StoreError::NotOurs(path));
        }
        let is_unchanged = replaced.as_ref() == Some(&hash);
        self.put(FILES, name, &[Some(hash), replaced])?;
        if is_unchanged {
            // Its time of change stays, so the pages that need handing out again can be told apart.
            return fs::remove_file(incoming).map_err(StoreError::io(incoming));
        }
        fs::create_dir_all(path.parent().unwrap_or(self.folder()))
            .and_then(|()| fs::rename(incoming, &path))
            .map_err(StoreError::io(&path))
    }

    fn wrote(&self, name: &str, hash: &str) -> Result<bool, StoreError> {
        Ok(self.hashes(name)?.iter().flatten().any(|ours| ours == hash))
    }

    fn hashes(&self, name: &str) -> Result<[Option<String>; 2], StoreError> {
        Ok(self.get(FILES, name)?.unwrap_or_default())
    }

    /// None if there is no such file. A link or a folder has a hash that matches nothing.
    fn hash_on_disk(&self, name: &str) -> Result<Option<String>, StoreError> {
        let path = self.folder().join(name);
        let hash = match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Data::File(path.clone()).hash(),
            Ok(_) => return Ok(Some(String::new())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error),
        };
        Ok(Some(hash.map_err(StoreError::io(&path))?.to_string()))
    }
}

/// Writes a file and returns its hash.
fn write_new(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<String> {
    let mut file = BufWriter::with_capacity(64 << 10, File::create(path)?);
    write(&mut file)?;
    file.flush()?;
    Ok(Data::File(path.to_owned()).hash()?.to_string())
}
