//! The jug problems, and the commands that search them for failing inputs.

mod examples;
mod exhaust;
mod random;
mod solve;
mod stress;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{json, pourjudge, repository, write};

const PROBLEMS: [&str; 4] = ["pots", "pour-water", "jugs", "pour-count"];

/// An example solution, such as `pots/accepted/bfs.c`.
fn example(path: &str) -> PathBuf {
    repository("reference").join(path)
}

/// A right Pots program in `folder` that first runs `statements`, which can use `a`, `b` and `c`.
fn pots_after(folder: &Path, statements: &str) -> PathBuf {
    spoil(
        folder,
        "pots/accepted/bfs.c",
        "    seen[0] = 1;",
        statements,
    )
}

/// The same for Pour Water, where `statements` run before each case.
fn water_after(folder: &Path, statements: &str) -> PathBuf {
    spoil(
        folder,
        "pour-water/accepted/bfs.c",
        "    seen[0][0] = 1;",
        statements,
    )
}

fn spoil(folder: &Path, right: &str, anchor: &str, statements: &str) -> PathBuf {
    let source = fs::read_to_string(example(right)).unwrap();
    assert!(source.contains(anchor));
    let source = source.replace(anchor, &format!("{statements}\n{anchor}"));
    let headers = "#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n";
    write(folder, "spoilt.c", format!("{headers}{source}"))
}

/// The exit code of `command PROBLEM` on `program` with `flags`, and the one submission's result.
fn judged(command: [&str; 2], program: &Path, flags: &[&str]) -> (i32, Value) {
    let (code, mut results) = json(pourjudge().args(command).arg(program).args(flags));
    assert!(results["error"].is_null(), "{}", results["error"]);
    (code, results["submissions"][0].take())
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
