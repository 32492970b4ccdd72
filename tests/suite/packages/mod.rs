//! Problems in every format: loading, checking, scoring, verifying and starting them.

mod archives;
mod blame;
mod calls;
mod checkers;
mod code;
mod dialogues;
mod drivers;
mod icpc;
mod icpc_dialects;
mod icpc_kinds;
mod inline;
mod leaks;
mod manifest;
mod plain;
mod polygon;
mod saved;
mod setting;
mod unit_tests;

use serde_json::Value;

use crate::scratch::Scratch;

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

/// What the tests of packages do in a scratch folder, whose problem is `p`.
impl Scratch {
    /// Writes a test for each of `numbers` into `folder`, with the number as input and answer.
    fn tests(self, folder: &str, numbers: &[i32]) -> Self {
        for number in numbers {
            self.write(&format!("{folder}/{number}.in"), format!("{number}\n"));
            self.write(&format!("{folder}/{number}.ans"), format!("{number}\n"));
        }
        self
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

    /// Asserts that the problem does not load, for a reason that has each of `parts` in it.
    #[track_caller]
    fn refuses_problem(&self, parts: &[&str]) {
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
