//! Turns a tar or 7z archive into a zip in memory, so that one reader guards against bad entries.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use sevenz_rust2::{ArchiveReader, Error as SevenZipError, Password};
use tar::EntryType;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::zipped::bad;
use super::{ArchiveError, ArchiveLimits, Budget, names};
use crate::model::Data;

/// What an entry costs beyond its content, so that empty ones are limited too.
const ENTRY_BYTES: u64 = 512;
/// Enough for the dictionary of 7-Zip's highest level.
const DECODER_KIB: usize = 320 << 10;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Tar,
    GzippedTar,
    SevenZip,
}

impl Format {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        // Course systems put the number of an attempt before the last dot: `a.tar-1.gz`.
        let stem = stem.trim_end_matches(|it: char| it.is_ascii_digit() || "-_ ()".contains(it));
        match extension {
            "tar" => Some(Self::Tar),
            "tgz" => Some(Self::GzippedTar),
            "gz" if stem.ends_with(".tar") => Some(Self::GzippedTar),
            "7z" => Some(Self::SevenZip),
            _ => None,
        }
    }

    /// These formats cannot be read in part, so all that `data` holds is charged to `budget`.
    pub fn to_zip(
        self,
        name: &str,
        data: &Data,
        budget: &mut Budget,
    ) -> Result<Data, ArchiveError> {
        let packed = data.read().map_err(ArchiveError::io(name.as_ref()))?;
        let mut repacker = Repacker {
            name,
            budget,
            zip: ZipWriter::new(Cursor::new(Vec::new())),
        };
        match self {
            Self::Tar => repacker.add_tar(&*packed),
            Self::GzippedTar => repacker.add_tar(MultiGzDecoder::new(&*packed)),
            Self::SevenZip => repacker.add_7z(&packed),
        }?;
        let zip = repacker.zip.finish().map_err(|error| bad(name, error))?;
        Ok(Data::Bytes(zip.into_inner().into()))
    }
}

struct Repacker<'a> {
    name: &'a str,
    budget: &'a mut Budget,
    zip: ZipWriter<Cursor<Vec<u8>>>,
}

impl Repacker<'_> {
    fn add_tar(&mut self, stream: impl Read) -> Result<(), ArchiveError> {
        let name = self.name;
        let damaged = |error| bad(name, error);
        // The library holds a long name in memory, however long it claims to be.
        let mut tar = tar::Archive::new(stream.take(2 * ArchiveLimits::PROGRAM.bytes));
        for entry in tar.entries().map_err(damaged)? {
            let mut entry = entry.map_err(damaged)?;
            let text = |path: &Path| names::decode(path.as_os_str());
            let path = text(&entry.path().map_err(damaged)?);
            let target = entry
                .link_name()
                .map_err(damaged)?
                .map(|it| text(&it))
                .unwrap_or_default();
            self.budget
                .count_bytes(name, ENTRY_BYTES + (path.len() + target.len()) as u64)?;
            let mode = entry.header().mode().unwrap_or_default();
            let content = self.read(entry.size(), &mut entry)?;
            match entry.header().entry_type() {
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.add_file(&path, mode, &content)?
                }
                EntryType::Symlink => self.add_link(&path, &target)?,
                // A hard link names its target from the archive's top.
                EntryType::Link => {
                    let up = "../".repeat(path.trim_start_matches("./").matches('/').count());
                    self.add_link(&path, &(up + &target))?;
                }
                _ => {}
            }
        }
        // Only reading to the end checks gzip's checksum.
        let mut rest = tar.into_inner().take(ArchiveLimits::PROGRAM.bytes);
        let padding = std::io::copy(&mut rest, &mut std::io::sink()).map_err(damaged)?;
        self.budget.count_bytes(name, padding)
    }

    fn add_7z(&mut self, packed: &[u8]) -> Result<(), ArchiveError> {
        let name = self.name;
        let unreadable = |error| bad(name, reason_for(error));
        let mut reader = ArchiveReader::new_with_memory_limit(
            Cursor::new(packed),
            Password::empty(),
            DECODER_KIB,
        )
        .map_err(unreadable)?;
        reader.set_thread_count(1);
        let mut fault = None;
        let outcome = reader.for_each_entries(|entry, content| {
            // Where it was packed on Unix, the upper half of the attributes is the mode.
            let mode = entry.windows_attributes >> 16;
            let added = (self
                .budget
                .count_bytes(name, ENTRY_BYTES + entry.name.len() as u64))
            .and_then(|()| self.read(entry.size, content))
            .and_then(|content| match mode & libc::S_IFMT {
                _ if entry.is_directory => Ok(()),
                libc::S_IFLNK => self.add_link(&entry.name, &String::from_utf8_lossy(&content)),
                _ => self.add_file(&entry.name, mode, &content),
            });
            added.map(|()| true).map_err(|error| {
                fault = Some(error);
                std::io::Error::other("stopped").into()
            })
        });
        outcome.map_err(|error| fault.unwrap_or_else(|| unreadable(error)))
    }

    fn read(&mut self, size: u64, from: impl Read) -> Result<Vec<u8>, ArchiveError> {
        self.budget.count_bytes(self.name, size)?;
        let mut content = Vec::new();
        match from.take(size + 1).read_to_end(&mut content) {
            Ok(read) if read as u64 == size => Ok(content),
            Ok(_) => Err(bad(self.name, "a file's size is not what the archive says")),
            Err(error) => Err(bad(self.name, error)),
        }
    }

    fn add_file(&mut self, path: &str, mode: u32, content: &[u8]) -> Result<(), ArchiveError> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        (self.zip.start_file(path, options.unix_permissions(mode)))
            .and_then(|()| Ok(self.zip.write_all(content)?))
            .map_err(|error| bad(self.name, error))
    }

    fn add_link(&mut self, path: &str, target: &str) -> Result<(), ArchiveError> {
        (self
            .zip
            .add_symlink(path, target, SimpleFileOptions::default()))
        .map_err(|error| bad(self.name, error))
    }
}

/// The library's own text for an error is its name in Rust.
fn reason_for(error: SevenZipError) -> String {
    match error {
        SevenZipError::UnsupportedCompressionMethod(method) if method.starts_with("AES") => {
            "it has a password".to_owned()
        }
        SevenZipError::UnsupportedCompressionMethod(method) => {
            format!("it is packed with {method}, and not with LZMA or LZMA2")
        }
        SevenZipError::MaxMemLimited { .. } => {
            format!("that needs over {} MiB of memory", DECODER_KIB >> 10)
        }
        other => format!("it is damaged or no 7z archive ({other})"),
    }
}
