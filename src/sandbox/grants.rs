//! Turns a spec's paths into the exact list of what a run can see. Mounts and Landlock rules are
//! both made from this list, so every host shows a program the same files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::Spec;

/// What any dynamically linked program needs, and the time zones of every standard library.
const SYSTEM_LIBRARIES: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/usr/share/zoneinfo",
];

/// The kernel's own limit on the links in one path.
const LINK_LIMIT: u32 = 40;

/// One entry of a run's file system. Its path has no links in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub path: OsString,
    pub access: Access,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// A folder on the way to something else. None of its content comes with it.
    Passage,
    /// A symbolic link with this target.
    Link(OsString),
    /// Reading and executing, of everything beneath.
    Read,
    /// Also creating and writing.
    Write,
}

/// The grants of `spec`, parents first.
pub fn resolve(spec: &Spec) -> io::Result<Vec<Grant>> {
    let private = spec.private.iter().cloned().chain(env::current_exe());
    let mut view = View {
        entries: BTreeMap::new(),
        private: private
            .filter_map(|path| path.canonicalize().ok())
            .collect(),
    };
    let system = SYSTEM_LIBRARIES
        .iter()
        .chain(&["/dev/urandom", "/dev/random"]);
    for path in system.map(Path::new).chain(
        spec.readable
            .iter()
            .chain(&spec.program_folder)
            .map(|path| &**path),
    ) {
        if let Some(real) = view.follow(path) {
            view.expose(real)?;
        }
    }
    view.entries.insert("/dev".into(), Access::Passage);
    view.entries.insert("/dev/null".into(), Access::Write);
    if let Some(workspace) = &spec.workspace {
        let real = view
            .follow(&workspace.path)
            .ok_or(io::ErrorKind::NotFound)?;
        let access = workspace.quota.map_or(Access::Read, |_| Access::Write);
        view.entries.insert(real, access);
    }
    Ok(view.without_repeats())
}

/// Those of the `private` paths that a sandbox with these `readable` ones would otherwise show.
pub fn withheld(readable: &[PathBuf], private: &[PathBuf]) -> Vec<PathBuf> {
    if private.is_empty() {
        return Vec::new();
    }
    let system = SYSTEM_LIBRARIES.iter().map(Path::new);
    let shown = system.chain(readable.iter().map(|path| &**path));
    let shown: Vec<_> = shown.flat_map(fs::canonicalize).collect();
    let private = private.iter().flat_map(fs::canonicalize);
    private
        .filter(|path| shown.iter().any(|folder| path.starts_with(folder)))
        .collect()
}

struct View {
    entries: BTreeMap<PathBuf, Access>,
    private: Vec<PathBuf>,
}

impl View {
    /// Walks `path` as the kernel would, noting each folder and link on the way.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let mut real = PathBuf::from("/");
        let mut rest = std::path::absolute(path).ok()?;
        let mut links = 0;
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else {
                return Some(real);
            };
            let mut after = components.as_path().to_owned();
            match component {
                Component::RootDir => real = "/".into(),
                Component::ParentDir => drop(real.pop()),
                Component::CurDir | Component::Prefix(_) => {}
                Component::Normal(name) => {
                    real.push(name);
                    let kind = fs::symlink_metadata(&real).ok()?.file_type();
                    if kind.is_symlink() {
                        links += 1;
                        let target = fs::read_link(&real).ok().filter(|_| links <= LINK_LIMIT)?;
                        after = target.join(after);
                        self.entries
                            .insert(real.clone(), Access::Link(target.into()));
                        real.pop();
                    } else if kind.is_dir() {
                        self.entries.entry(real.clone()).or_insert(Access::Passage);
                    }
                }
            }
            rest = after;
        }
    }

    /// Makes `real` readable. Neither a mount nor a Landlock rule can take anything away, so a
    /// folder with something private in it is granted piece by piece.
    fn expose(&mut self, real: PathBuf) -> io::Result<()> {
        if self.private.contains(&real) {
            return Ok(());
        }
        if !self.private.iter().any(|path| path.starts_with(&real)) {
            self.entries.insert(real, Access::Read);
            return Ok(());
        }
        for entry in fs::read_dir(&real)? {
            let path = entry?.path();
            match fs::read_link(&path) {
                Ok(target) => drop(self.entries.insert(path, Access::Link(target.into()))),
                Err(_) => self.expose(path)?,
            }
        }
        self.entries.insert(real, Access::Passage);
        Ok(())
    }

    /// Drops what a granted folder already includes.
    fn without_repeats(self) -> Vec<Grant> {
        let mut covering: Option<PathBuf> = None;
        let mut grants = Vec::new();
        for (path, access) in self.entries {
            let covered = covering
                .as_ref()
                .is_some_and(|folder| path.starts_with(folder));
            if covered && access != Access::Write {
                continue;
            }
            if !covered && matches!(access, Access::Read | Access::Write) {
                covering = Some(path.clone());
            }
            grants.push(Grant {
                path: path.into(),
                access,
            });
        }
        grants
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_path_is_withheld_wherever_it_would_show() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let [inside, outside, link] = ["kit/tests", "tests", "link"].map(|name| top.join(name));
        for path in [&inside, &outside] {
            fs::create_dir_all(path).unwrap();
        }
        std::os::unix::fs::symlink("kit", &link).unwrap();
        assert_eq!(withheld(&[link], &[inside.clone(), outside]), [inside]);

        let system: Vec<_> = SYSTEM_LIBRARIES.iter().flat_map(fs::canonicalize).collect();
        assert_eq!(withheld(&[], &system), system);
    }
}
