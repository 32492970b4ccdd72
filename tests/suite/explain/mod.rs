//! What a student is told of a failure.

mod crashes;
mod examples;
mod hidden;
mod small_inputs;
mod traps;

use std::fmt::Write;

use serde_json::Value;

use crate::scratch::Scratch;

/// A folder with the problem `double`, whose one test is visible.
fn double() -> Scratch {
    Scratch::with(&[
        ("double/sample/1.in", "21\n"),
        ("double/sample/1.ans", "42\n"),
    ])
}

/// The result of the one program that `line` runs.
fn judged(scratch: &Scratch, line: &str) -> Value {
    scratch.json(line).1["submissions"][0].take()
}

/// `file:line: text` of a fault or a warning.
fn place(diagnostic: &Value) -> String {
    let place = &diagnostic["place"];
    let text = |key: &str| place[key].as_str().unwrap_or("?").to_owned();
    format!("{}:{}: {}", text("file"), place["line"], text("text"))
}

/// All that `ruling` explains, without the words of compilers, which differ between versions.
fn explanation(ruling: &Value) -> String {
    let (detail, words) = (&ruling["detail"], |it: &Value| {
        it.as_str().unwrap().to_owned()
    });
    let mut text = format!(
        "{} {}\n",
        words(&ruling["verdict"]),
        words(&ruling["message"])
    );
    if let Some(fault) = detail.get("fault") {
        writeln!(text, "fault: {} {}", words(&fault["message"]), place(fault)).unwrap();
    }
    for warning in detail["warnings"].as_array().into_iter().flatten() {
        writeln!(text, "warning: {}", place(warning)).unwrap();
    }
    for hint in ["test_hint", "hint"]
        .iter()
        .filter_map(|key| detail.get(key))
    {
        writeln!(text, "hint: {}", words(hint)).unwrap();
    }
    text
}
