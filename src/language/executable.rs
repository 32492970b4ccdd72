//! Executables: what their content says that they are, and how they are put in the cache.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The ELF machine number of this host.
const MACHINE: u64 = if cfg!(target_arch = "aarch64") {
    183
} else {
    62
};

/// What the first bytes of a file say that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// An executable for this machine.
    Native,
    /// A program that cannot be run here, in words.
    Foreign(&'static str),
}

impl Format {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            // Object files and core dumps are not programs.
            [0x7f, b'E', b'L', b'F', ..] if matches!(number(head, 16, 2), Some(1 | 4)) => {
                return None;
            }
            [0x7f, b'E', b'L', b'F', 2, 1, ..] if number(head, 18, 2) == Some(MACHINE) => {
                Self::Native
            }
            [0x7f, b'E', b'L', b'F', ..] => Self::Foreign("an executable for another processor"),
            [b'M', b'Z', ..] if head.contains(&0) => Self::Foreign("a Windows executable"),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..=30, ..] => {
                Self::Foreign("a macOS executable")
            }
            [0xca, 0xfe, 0xba, 0xbe, ..] => Self::Foreign("a compiled Java class"),
            _ => return None,
        })
    }
}

/// How a native executable gets its libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Linkage {
    Static,
    Dynamic,
}

impl Linkage {
    /// Reads the program headers, or says why the kernel would not start the file.
    pub fn of(elf: &[u8]) -> Result<Self, String> {
        const LOAD: u64 = 1;
        const INTERPRETER: u64 = 3;
        let damaged = || "is damaged or cut short".to_owned();
        let segments = segments(elf).ok_or_else(damaged)?;
        if !segments.iter().any(|(kind, _)| *kind == LOAD) {
            return Err(damaged());
        }
        let Some((_, loader)) = segments.iter().find(|(kind, _)| *kind == INTERPRETER) else {
            return match number(elf, 24, 8) {
                Some(0) => Err("is a library, not a program".to_owned()),
                _ => Ok(Self::Static),
            };
        };
        let loader = loader.split(|byte| *byte == 0).next().unwrap_or_default();
        let loader = Path::new(OsStr::from_bytes(loader));
        let folders = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].map(Path::new);
        if loader.parent().is_some_and(|it| folders.contains(&it)) && loader.is_file() {
            Ok(Self::Dynamic)
        } else {
            Err(format!(
                "needs the loader {}, which this host does not offer",
                loader.display()
            ))
        }
    }
}

/// Writes an executable in one piece. The kernel then caches it in large blocks, and maps those
/// into each run far faster than the single pages that a linker leaves.
pub(super) fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::write(path, content)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// The kind and content of each segment.
fn segments(elf: &[u8]) -> Option<Vec<(u64, &[u8])>> {
    const HEADER_SIZE: usize = 56;
    let offset = |bytes, at, size| usize::try_from(number(bytes, at, size)?).ok();
    let table = elf.get(offset(elf, 32, 8)?..)?;
    let headers = table.get(..offset(elf, 56, 2)? * HEADER_SIZE)?;
    let segment = |header| {
        let content = match offset(header, 32, 8)? {
            0 => &[],
            size => elf.get(offset(header, 8, 8)?..)?.get(..size)?,
        };
        Some((number(header, 0, 4)?, content))
    };
    headers.chunks(HEADER_SIZE).map(segment).collect()
}

/// A little-endian number of `size` bytes.
fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let digits = bytes.get(at..at + size)?.iter().rev();
    Some(digits.fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// Lets every file in `folder` be executed. A build cannot change modes itself.
pub(super) fn mark_all(folder: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
        }
    }
    Ok(())
}
