//! The stored tests give every example solution the verdict that it is filed under.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{PROBLEMS, example};
use crate::scratch::Scratch;
use crate::support::{can_run, json, pourjudge, repository, write};

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file())
}

fn filed_verdict(source: &Path) -> &'static str {
    match source
        .parent()
        .unwrap()
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
    {
        "accepted" => "AC",
        "wrong_answer" => "WA",
        "presentation_error" => "PE",
        "time_limit_exceeded" => "TLE",
        "memory_limit_exceeded" => "MLE",
        "output_limit_exceeded" => "OLE",
        "run_time_error" => "RE",
        "compile_error" => "CE",
        other => panic!("{other} names no verdict"),
    }
}

fn examples_get_their_verdicts(problem: &str) {
    let sources: Vec<_> = files(&example(problem))
        .filter(|path| can_run(path))
        .collect();
    let (code, results) = json(pourjudge().args(["run", problem]).args(&sources));
    assert_eq!(code, 1);
    for (index, source) in sources.iter().enumerate() {
        let result = &results["submissions"][index];
        let verdict = filed_verdict(source);
        assert_eq!(
            result["verdict"], verdict,
            "{source:?}: {}",
            result["message"]
        );
        assert!(verdict != "AC" || result["score"] == 100.0, "{source:?}");
    }
}

#[test]
fn pots() {
    examples_get_their_verdicts("pots");
}

#[test]
fn pour_water() {
    examples_get_their_verdicts("pour-water");
}

#[test]
fn jugs() {
    examples_get_their_verdicts("jugs");
}

#[test]
fn pour_count() {
    examples_get_their_verdicts("pour-count");
}

#[test]
fn a_program_that_ignores_its_input_scores_nothing() {
    for problem in PROBLEMS {
        // A constant output scores only if it passes a whole group, and so that group's first test.
        let inputs = files(&repository("problems").join(problem).join("tests"));
        let answers: BTreeSet<_> = inputs
            .filter(|input| input.ends_with("01.in"))
            .map(|input| {
                pourjudge()
                    .args(["solve", problem])
                    .arg(input)
                    .unwrap()
                    .stdout
            })
            .collect();
        let folder = Scratch::new();
        let programs = answers.iter().enumerate().map(|(index, answer)| {
            let answer = str::from_utf8(answer).unwrap();
            let source = format!("#include <stdio.h>\nint main(void) {{ puts({answer:?}); }}");
            write(folder.path(), &format!("{index}.c"), source)
        });
        let (_, results) = json(pourjudge().args(["run", problem]).args(programs));
        let submissions = results["submissions"].as_array().unwrap();
        assert!(submissions.len() >= 4);
        for submission in submissions {
            assert_eq!(submission["verdict"], "WA");
            assert_eq!(submission["score"], 0.0, "{problem}");
        }
    }
}

#[test]
fn every_stored_input_ends_in_a_newline() {
    for problem in PROBLEMS {
        for input in files(&repository("problems").join(problem).join("tests")) {
            assert!(std::fs::read(&input).unwrap().ends_with(b"\n"), "{input:?}");
        }
    }
}
