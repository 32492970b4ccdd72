//! Submissions in every language, through the command line.

mod building;
mod choosing;
mod doctor;
mod projects;
mod running;
mod toolchains;
mod unset;
mod warm;

use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::{env, fs};

use assert_cmd::Command;
use serde_json::Value;

use crate::scratch::Scratch;
use crate::support;

const SUM_C: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

/// A scratch folder with a problem that asks for the sum of two numbers.
struct Workspace {
    folder: Scratch,
    /// Whether the cache, the configuration and the front of `PATH` are in the folder too.
    own_host: bool,
}

impl Deref for Workspace {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.folder
    }
}

impl Workspace {
    fn new() -> Self {
        let workspace = Self {
            folder: Scratch::in_target(),
            own_host: false,
        };
        workspace.write("sum/1.in", "2 3\n");
        workspace.write("sum/1.out", "5\n");
        workspace
    }

    fn with_own_host() -> Self {
        Self {
            own_host: true,
            ..Self::new()
        }
    }

    fn script(&self, path: &str, body: &str) {
        // Written by a child: a descriptor of ours could leak into a fork and block `exec`.
        let draft = self.write(&format!("{path}.draft"), format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        Command::new("cp")
            .arg(draft)
            .arg(self.join(path))
            .assert()
            .success();
    }

    fn configure(&self, languages: &str) {
        self.write("config/pourjudge/languages.toml", languages);
    }

    fn pourjudge(&self) -> Command {
        let mut command = self.command("");
        if self.own_host {
            let path = env::var("PATH").unwrap();
            command
                .env("XDG_CACHE_HOME", self.join("cache"))
                .env("XDG_CONFIG_HOME", self.join("config"))
                .env(
                    "PATH",
                    format!("{}:{path}", self.join("manager/shims").display()),
                );
        }
        command
    }

    /// The results of `run` with these submissions and flags.
    fn run_all(&self, arguments: &[&str]) -> Vec<Value> {
        let mut command = self.pourjudge();
        command.args(["run", "./sum"]);
        for (flag, usual) in [("--time-limit", "10s"), ("--memory-limit", "64MiB")] {
            if !arguments.iter().any(|it| it.starts_with(flag)) {
                command.args([flag, usual]);
            }
        }
        let (_, document) = support::json(command.args(arguments));
        assert!(document["error"].is_null(), "{document:#}");
        document["submissions"].as_array().unwrap().clone()
    }

    /// The results of one job on `programs`, each the code of a file and its verdict.
    fn run_in_turn(
        &self,
        extension: &str,
        programs: &[(String, &str)],
        flags: &[&str],
    ) -> Vec<Value> {
        let names = Vec::from_iter((0..programs.len()).map(|it| format!("{it}.{extension}")));
        for (name, (code, _)) in names.iter().zip(programs) {
            self.write(name, code);
        }
        let names = Vec::from_iter(names.iter().map(String::as_str));
        self.run_all(&[&names[..], &["--jobs=1"], flags].concat())
    }

    #[track_caller]
    fn expect(&self, arguments: &[&str], verdict: &str) -> Value {
        let result = self.run_all(arguments).remove(0);
        assert_eq!(result["verdict"], verdict, "{result:#}");
        result
    }

    /// Judges one file.
    #[track_caller]
    fn judge(&self, name: &str, content: impl AsRef<[u8]>, verdict: &str) -> Value {
        self.write(name, content);
        self.expect(&[&format!("./{name}")], verdict)
    }

    /// Judges a folder of files.
    #[track_caller]
    fn judge_folder(&self, files: &[(&str, &str)], verdict: &str) -> Value {
        let _ = fs::remove_dir_all(self.join("handed-in"));
        for (name, content) in files {
            self.write(&format!("handed-in/{name}"), content);
        }
        self.expect(&["handed-in"], verdict)
    }

    /// The files in the cache that have this name.
    fn cached(&self, name: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.join("cache"))
            .into_iter()
            .flatten();
        let named = entries.filter(|entry| entry.file_name() == name);
        named.map(|entry| entry.into_path()).collect()
    }
}

/// Asserts that the text at `pointer` contains `expected`.
#[track_caller]
fn says(result: &Value, pointer: &str, expected: &str) {
    let text = result.pointer(pointer).and_then(Value::as_str);
    assert!(
        text.is_some_and(|text| text.contains(expected)),
        "no {expected:?} at {pointer}: {result:#}"
    );
}
