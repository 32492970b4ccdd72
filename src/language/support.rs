//! The files of pourjudge's own that builds and runs use.

use std::io;
use std::path::{Path, PathBuf};

use super::cache::{Cache, CacheEntry};
use super::layout::write_files;
use super::template::Variables;
use crate::sandbox::{FORK_SERVER_LIBRARY, FORK_SERVER_OBJECT};

/// The entry of a program that is started by the launcher of function tests and unit tests.
pub(crate) const LAUNCHER_ENTRY: &str = "pourjudge_main.py";
/// The file in which a problem includes its prelude.
pub(crate) const PRELUDE: &str = "pourjudge_prelude.py";

const LIBRARY: &str = "fork_server.so";

/// The placeholder, name and content of each.
const FILES: [(&str, &str, &[u8]); 9] = [
    ("fork_server_object", "fork_server.o", FORK_SERVER_OBJECT),
    ("fork_server_library", LIBRARY, FORK_SERVER_LIBRARY),
    ("python_check", "check.py", include_bytes!("data/check.py")),
    (
        "python_checker",
        "checker.py",
        include_bytes!("data/checker.py"),
    ),
    ("python_driver", "warm.py", include_bytes!("data/warm.py")),
    (
        "java_driver",
        "PourjudgeWarm.java",
        include_bytes!("data/PourjudgeWarm.java"),
    ),
    ("node_driver", "warm.cjs", include_bytes!("data/warm.cjs")),
    // These have folders to themselves, since those go on Python's search path.
    (
        "python_launcher",
        "launcher/pourjudge_launcher.py",
        include_bytes!("data/launcher.py"),
    ),
    (
        "python_site",
        "site/sitecustomize.py",
        include_bytes!("data/processes.py"),
    ),
];

/// Those files, unpacked into the cache.
#[derive(Debug)]
pub(super) struct Support {
    entry: CacheEntry<()>,
    pub fingerprint: String,
}

impl Support {
    pub fn unpack(cache: &Cache) -> io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        for (_, name, content) in FILES {
            hasher.update(name.as_bytes()).update(content);
        }
        let files = FILES.map(|(_, name, content)| (name, content));
        let entry =
            (cache.slot(hasher.finalize())?).read_or_make(|folder| write_files(folder, files))?;
        let fingerprint = hasher.finalize().to_string();
        Ok(Self { entry, fingerprint })
    }

    pub fn folder(&self) -> &Path {
        &self.entry.folder
    }

    pub fn fork_server_library(&self) -> PathBuf {
        self.folder().join(LIBRARY)
    }

    pub fn name_files(&self, variables: &mut Variables) {
        for (placeholder, name, _) in FILES {
            let top = name.split('/').next().unwrap_or(name);
            variables.set(placeholder, self.folder().join(top));
        }
    }
}
