//! Finds the real compiler or interpreter behind a command, and the files that it needs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::template::Variables;
use super::{BuildError, Language};
use crate::archive::FileStamp;
use crate::model::digest;

const PRELUDE: &str = include_str!("data/probe.sh");

/// A compiler or interpreter on this host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    /// Its path, with any shim resolved.
    pub path: PathBuf,
    /// Its name and version.
    pub version: String,
    /// What the probe printed.
    values: BTreeMap<String, Vec<String>>,
    /// The state of every file whose change would make this description stale.
    stamps: Vec<(PathBuf, Option<FileStamp>)>,
}

/// The toolchain behind a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The id of the language; none for an executable.
    pub language: Option<String>,
    /// The compiler or interpreter, with its version.
    pub compiler: String,
    /// Changes with the toolchain or the language's definition.
    pub fingerprint: String,
}

impl Identity {
    pub(super) fn of_executable() -> Self {
        Self {
            language: None,
            compiler: "executable".to_owned(),
            fingerprint: "executable".to_owned(),
        }
    }
}

impl Toolchain {
    /// The toolchain of `language`. A probe takes up to a second, so its answer is
    /// kept for as long as nothing that it rests on changes.
    pub(super) fn find(language: &Language, cache: &Cache) -> Result<Self, BuildError> {
        let command = (language.commands.iter())
            .find_map(|name| which::which_in(name, env::var_os("PATH"), "/").ok())
            .filter(|path| path.is_absolute())
            .ok_or_else(|| BuildError::NotInstalled {
                language: language.name.clone(),
                command: language.commands[0].clone(),
                install: language.install.clone(),
            })?;
        let script = language.probe.as_deref().unwrap_or("plain \"$1\"");
        let script = format!("{PRELUDE}\n{script}");
        let mut environment = probe_environment();
        environment.insert("FLAGS".into(), language.flags.join(" ").into());
        let question = format!("probe {command:?} {environment:?} {script}");
        let slot = cache.slot(blake3::hash(question.as_bytes()))?;
        if let Some(known) = slot.read::<Self>().filter(|known| known.note.is_current()) {
            return Ok(known.note);
        }

        let selectors = shim_selectors(&command);
        let mut watched = vec![command.clone()];
        watched.extend(selectors.iter().flatten().cloned());
        let stamps = stamps(watched);
        let scratch = slot.scratch()?;
        environment.insert("TMPDIR".into(), scratch.path().into());
        let mut found = probe(&script, &command, &environment).map_err(|it| language.broken(it))?;
        found.stamps.extend(stamps);
        let is_shim = command.canonicalize().ok() != found.path.canonicalize().ok();
        if !is_shim || selectors.is_some() {
            slot.write(|_| io::Result::Ok(&found))?;
        }
        Ok(found)
    }

    fn is_current(&self) -> bool {
        (self.stamps.iter()).all(|(path, stamp)| FileStamp::of(path) == *stamp)
    }

    /// Changes with the toolchain, and is the same on machines with the same installation.
    pub(super) fn fingerprint(&self) -> String {
        let files = self.paths(&["program", "library", "watch"]);
        let states: Vec<_> = (files.iter())
            .map(|path| FileStamp::of(path).map(|stamp| (stamp.size, stamp.modified.0)))
            .collect();
        digest(&(&self.values, states))
    }

    /// The values of `keys`, as paths.
    pub(super) fn paths(&self, keys: &[&str]) -> Vec<PathBuf> {
        let values = keys.iter().filter_map(|key| self.values.get(*key));
        values.flatten().map(PathBuf::from).collect()
    }

    /// A search path such as `PATH`, of the folders that hold the values of `key`.
    pub(super) fn search_path(&self, name: &str, key: &str) -> Option<(String, String)> {
        let mut folders: Vec<&str> = Vec::new();
        for (folder, _) in (self.values.get(key)?.iter()).filter_map(|path| path.rsplit_once('/')) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        Some((name.to_owned(), folders.join(":")))
    }

    /// The environment variables that the probe wants for builds.
    pub(super) fn build_env(&self) -> impl Iterator<Item = (String, String)> {
        (self.values.get("build_env").into_iter().flatten())
            .filter_map(|setting| setting.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
    }

    /// Every key of the probe is a placeholder.
    pub(super) fn variables(&self) -> Variables {
        let mut variables = Variables::default();
        for (key, values) in &self.values {
            variables.set_list(key, values);
        }
        variables
    }
}

fn probe(
    script: &str,
    command: &Path,
    environment: &BTreeMap<OsString, OsString>,
) -> Result<Toolchain, String> {
    let output = Command::new("/bin/sh")
        .args(["-c", script, "probe"])
        .arg(command)
        // Version managers obey files in the working folder, which may be a student's.
        .current_dir("/")
        .env_clear()
        .envs(environment)
        .envs([("LC_ALL", "C"), ("RUSTUP_AUTO_INSTALL", "0")])
        .output()
        .map_err(|error| format!("cannot start /bin/sh: {error}"))?;
    let mut values = BTreeMap::<String, Vec<String>>::new();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some((key, value)) = line.split_once('=') {
            let list = values.entry(key.to_owned()).or_default();
            list.extend((!value.is_empty()).then(|| value.to_owned()));
        }
    }
    let first = |key: &str| values.get(key)?.first().cloned();
    let (true, Some(path), Some(version)) =
        (output.status.success(), first("tool"), first("version"))
    else {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!(
            "{} cannot be used. {}",
            command.display(),
            said.trim()
        ));
    };
    let mut found = Toolchain {
        path: path.into(),
        version,
        values,
        stamps: Vec::new(),
    };
    found.stamps = stamps(found.paths(&["tool", "program", "library", "watch", "readable"]));
    Ok(found)
}

fn stamps(paths: Vec<PathBuf>) -> Vec<(PathBuf, Option<FileStamp>)> {
    let stamped = |path: PathBuf| (path.clone(), FileStamp::of(&path));
    paths.into_iter().map(stamped).collect()
}

/// The variables by which toolchains are found and chosen.
fn probe_environment() -> BTreeMap<OsString, OsString> {
    let endings = [
        "HOME",
        "ROOT",
        "VERSION",
        "TOOLCHAIN",
        "DATA_DIR",
        "CONFIG_DIR",
    ];
    let matters = |name: &str| {
        ["PATH", "LD_LIBRARY_PATH"].contains(&name) || endings.iter().any(|it| name.ends_with(it))
    };
    (env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters))).collect()
}

/// The files by which a shim of rustup, or of pyenv and its kin, chooses a toolchain. Any other
/// shim has to be asked every time.
fn shim_selectors(command: &Path) -> Option<Vec<PathBuf>> {
    let folder = command.parent()?;
    let root = folder.parent()?;
    if folder.ends_with("shims") && root.join("versions").is_dir() {
        let local = ["python", "node", "go", "java"].map(|name| format!("/.{name}-version").into());
        return Some([&[root.join("version"), root.join("versions")], &local[..]].concat());
    }
    if folder.join("rustup").exists() && command.ends_with("rustc") {
        let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".rustup")))?;
        let local = ["/rust-toolchain", "/rust-toolchain.toml"].map(PathBuf::from);
        return Some(
            [
                &[home.join("settings.toml"), home.join("toolchains")],
                &local[..],
            ]
            .concat(),
        );
    }
    None
}
