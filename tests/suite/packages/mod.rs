//! Problems in every format: loading, checking, scoring, verifying and starting them.

mod archives;
mod blame;
mod checkers;
mod icpc;
mod leaks;
mod manifest;
mod plain;
mod polygon;
mod saved;
mod setting;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{json, pourjudge, write};

/// Prints the number that it reads.
const ECHO: &str = "printf(\"%d\\n\", n);";

/// A C program that reads the number `n` and then does `body`.
fn program(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n\
         int main(int argc, char **argv) {{ int n = 0; if (scanf(\"%d\", &n) != 1) n = -1; {body} return 0; }}\n"
    )
}

/// Like [`ECHO`], but wrong where `condition` holds.
fn wrong_if(condition: &str) -> String {
    program(&format!("if ({condition}) n++; {ECHO}"))
}

/// A scratch folder in which commands run. Its problem is `p`.
struct Scratch(TempDir);

impl Scratch {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (path, content) in files {
            scratch.write(path, content);
        }
        scratch
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write(self.path(), path, content)
    }

    /// Writes a test for each of `numbers` into `folder`, with the number as input and answer.
    fn tests(self, folder: &str, numbers: &[i32]) -> Self {
        for number in numbers {
            self.write(&format!("{folder}/{number}.in"), format!("{number}\n"));
            self.write(&format!("{folder}/{number}.ans"), format!("{number}\n"));
        }
        self
    }

    fn command(&self, line: &str) -> Command {
        let mut command = pourjudge();
        command.current_dir(self.path()).args(line.split(' '));
        command
    }

    fn json(&self, line: &str) -> (i32, Value) {
        json(&mut self.command(line))
    }

    /// The result of the C program `source` on `problem`, which may be followed by flags.
    fn judge_on(&self, problem: &str, source: &str) -> Value {
        self.write("solution.c", source);
        let (_, document) = self.json(&format!("run {problem} solution.c"));
        assert_eq!(document["error"], Value::Null);
        document["submissions"][0].clone()
    }

    /// The verdict and score of `source`, as in `WA 40`.
    fn grade(&self, source: &str) -> String {
        grade(&self.judge_on("p", source))
    }

    /// Runs `line`, which must exit with `code`, and returns all that it printed.
    #[track_caller]
    fn output(&self, line: &str, code: i32) -> String {
        let output = self.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {text}");
        text
    }

    /// Asserts that `line` exits with `code` and prints each of `parts`.
    #[track_caller]
    fn says(&self, line: &str, code: i32, parts: &[&str]) {
        let text = self.output(line, code);
        for part in parts {
            assert!(text.contains(part), "`{part}` is not in: {text}");
        }
    }

    /// Asserts that the problem does not load, for a reason that has each of `parts` in it.
    #[track_caller]
    fn refuses(&self, parts: &[&str]) {
        self.says("show p", 2, parts);
    }
}

fn grade(result: &Value) -> String {
    let score = result["score"]
        .as_f64()
        .map_or("null".into(), |score| score.to_string());
    format!("{} {score}", result["verdict"].as_str().unwrap())
}

/// The value of `key` in each test of a result, joined by spaces.
fn each_test(result: &Value, key: &str) -> String {
    let values = result["tests"].as_array().unwrap().iter();
    let values: Vec<_> = values
        .map(|test| test[key].to_string().replace('"', ""))
        .collect();
    values.join(" ")
}
