//! Recognises the packages of other judges, which must not pass for plain folders of tests.

use super::ProblemError;
use super::place::Place;

/// Each judge, with what its packages hold and a plain folder would not.
const JUDGES: [(&str, &[&str]); 12] = [
    ("DMOJ", &["init.yml"]),
    ("Library Checker", &["info.toml"]),
    ("CMS", &["task.yaml"]),
    ("CMS", &["task.yaml.orig"]),
    ("Sinol", &["config.yml", "prog"]),
    ("TPS", &["subtasks.json"]),
    ("UOJ", &["problem.conf"]),
    ("SYZOJ", &["data.yml"]),
    ("ejudge", &["problem.cfg"]),
    ("Tuack", &["conf.yaml"]),
    ("rbx", &["problem.rbx.yml"]),
    ("Rime", &["PROBLEM"]),
];

/// The names under which other judges look for a checker or an interactor beside the tests.
const PROGRAMS: [&str; 5] = ["check", "checker", "chk", "spj", "interactor"];

/// The judge that `folder` is a package for, and the file that shows it.
pub(super) fn judge_of(folder: &Place) -> Option<(&'static str, &'static str)> {
    let has_all = |names: &[&str]| names.iter().all(|name| folder.get(name).is_some());
    let (judge, names) = JUDGES.into_iter().find(|(_, names)| has_all(names))?;
    Some((judge, names[0]))
}

/// Fails if `folder` has settings or programs that would change its verdicts, and are not read.
pub(super) fn refuse(folder: &Place) -> Result<(), ProblemError> {
    let advice = "To bring its tests over, run `pourjudge new DIR --tests FOLDER` on the folder that holds \
        them, and state its limits, checker and points in problem.toml";
    if let Some((judge, file)) = judge_of(folder) {
        return Err(folder.unsupported(format!(
            "packages for {judge}, as its {file} shows this to be. {advice}"
        )));
    }
    for stem in PROGRAMS {
        // A `check.py` is as likely a teacher's script for running the tests.
        let names = ["cpp", "cc", "c", "pas", "dpr"].map(|it| format!("{stem}.{it}"));
        let python = (stem != "check").then(|| format!("{stem}.py"));
        let mut names = names
            .into_iter()
            .chain(python)
            .filter(|it| it != "checker.cpp");
        if let Some(file) = names.find_map(|name| folder.get(&name)) {
            return Err(file.invalid(
                "a plain folder runs only a testlib checker.cpp; rename this file, or name it in a problem.toml",
            ));
        }
    }
    Ok(())
}
