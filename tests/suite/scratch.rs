//! A temporary folder in which a test writes files and runs commands.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{json, pourjudge, write};

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder under `target/`, from which programs can be run even where `/tmp` forbids that.
    pub fn in_target() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A folder that holds `files`, each a path and its content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        for (path, content) in files {
            scratch.write(path, content);
        }
        scratch
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, path: &str) -> PathBuf {
        self.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write(self.path(), path, content)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.join(path)).unwrap()
    }

    /// `pourjudge` in this folder, with arguments separated by spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = pourjudge();
        command
            .current_dir(self.path())
            .args(line.split_whitespace());
        command
    }

    /// The exit code and the JSON of a command.
    pub fn json(&self, line: &str) -> (i32, Value) {
        json(&mut self.command(line))
    }

    /// Runs `line`, which must exit with `code`, and returns all that it printed.
    #[track_caller]
    pub fn output(&self, line: &str, code: i32) -> String {
        let output = self.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {text}");
        text
    }

    /// Asserts that `line` exits with `code` and prints each of `parts`.
    #[track_caller]
    pub fn says(&self, line: &str, code: i32, parts: &[&str]) {
        let text = self.output(line, code);
        for part in parts {
            assert!(text.contains(part), "`{part}` is not in: {text}");
        }
    }

    /// Asserts that `line` exits with 2 and names `cause` on standard error.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {stderr}");
        assert!(stderr.contains(cause), "{line}: {stderr}");
    }
}
