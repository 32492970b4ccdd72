//! Reads GCC's report of the local variables that it fills, to tell whether that can cost time.

use std::path::Path;
use std::{fs, io};

use super::layout::BINARY;

/// The file that a build gets if its filling is known to be cheap.
const CHEAP: &str = "pourjudge.cheap-fills";
/// The bytes that take a few stores, and those that take a millisecond or two.
const SMALL: u64 = 64;
const SMALL_ONCE: u64 = 4 << 20;

/// Replaces the reports in the `folder` of a build, if there are any, by their conclusion.
pub(super) fn summarise(folder: &Path) -> io::Result<()> {
    let mut findings = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(BINARY) && name.ends_with(".optimized") && entry.file_type()?.is_file()
        {
            findings.push(is_cheap(&String::from_utf8_lossy(&fs::read(entry.path())?)));
            fs::remove_file(entry.path())?;
        }
    }
    if !findings.is_empty() && !findings.contains(&false) && !was_cheap(folder) {
        fs::File::create_new(folder.join(CHEAP))?;
    }
    Ok(())
}

/// Whether the build in `folder` is known to spend next to no time on filling.
pub(super) fn was_cheap(folder: &Path) -> bool {
    folder.join(CHEAP).symlink_metadata().is_ok()
}

fn is_cheap(report: &str) -> bool {
    report.split("\n;; Function ").all(|function| {
        let mut blocks = function.split("\n  <bb ").enumerate();
        blocks.all(|(number, block)| {
            // No loop leads back to a function's first block.
            let runs_once = number == 1 && function.starts_with("main (main,");
            let most = if runs_once { SMALL_ONCE } else { SMALL };
            // The size of a variable-length array is a name.
            block.split(".DEFERRED_INIT (").skip(1).all(|arguments| {
                let size = arguments.split(',').next().unwrap_or_default();
                size.parse().is_ok_and(|size: u64| size <= most)
            })
        })
    })
}
