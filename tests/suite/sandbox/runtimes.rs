//! Every language works on every host, wherever its toolchain lies.

use std::fs;

use super::hosts::{Site, on_every_host};
use crate::support;

const TOOLCHAINS: [(&str, &str, &str); 9] = [
    ("c", "gcc", "c"),
    ("cpp", "g++", "cpp"),
    ("rust", "rustc", "rs"),
    ("python", "python3", "py"),
    ("pypy", "pypy3", "py"),
    ("java", "javac", "java"),
    ("go", "go", "go"),
    ("javascript", "node", "js"),
    ("shell", "bash", "sh"),
];

fn an_accepted_solution_in_each_language_passes_pots(site: &Site) {
    let mut accepted: Vec<_> = fs::read_dir(support::repository("reference/pots/accepted"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    accepted.sort();
    site.problem(
        &[
            ("1".into(), "99 100 50".into()),
            ("2".into(), "2 4 3".into()),
        ],
        "",
    );
    for (language, _, extension) in TOOLCHAINS
        .into_iter()
        .filter(|(_, tool, _)| site.can_run(tool))
    {
        let solution = accepted
            .iter()
            .find(|path| path.extension().is_some_and(|found| found == extension))
            .unwrap();
        let copy = site.write(
            solution.file_name().unwrap().to_str().unwrap(),
            fs::read(solution).unwrap(),
        );
        let mut command = site.pourjudge();
        command
            .args(["run", "pots", "--tests", "problem", "--language", language])
            .arg(copy);
        let result = site.results(&mut command).remove(0);
        assert_eq!(result["verdict"], "AC", "{result:#}");
    }
}
on_every_host!(an_accepted_solution_in_each_language_passes_pots);

fn a_toolchain_at_home_exposes_nothing_else_there(site: &Site) {
    if !site.can_run("python3") {
        return;
    }
    // The home folder itself is the environment, as after `--prefix=$HOME`.
    let mut make = site.command(&[], "python3");
    assert!(
        make.args(["-m", "venv", "--without-pip", "--copies", "home"])
            .status()
            .unwrap()
            .success()
    );
    let secrets = ["home/secret", "home/bin/secret"].map(|name| site.write(name, "secret"));
    let tests = [0, 1].map(|index| (index.to_string(), secrets[index].display().to_string()));
    site.problem(&tests, "blocked");
    site.write(
        "peek.py",
        "try:\n    print(open(input()).read())\nexcept OSError:\n    print('blocked')\n",
    );
    let path = format!(
        "{}:{}",
        site.path("home/bin").display(),
        std::env::var("PATH").unwrap()
    );
    for (flags, verdict) in [(&[][..], "AC"), (&["--no-sandbox"], "WA")] {
        let mut command = site.pourjudge();
        command
            .env("PATH", &path)
            .args(["run", "problem", "peek.py"])
            .args(flags);
        let tests = site.tests(&mut command);
        assert!(
            tests.values().all(|test| test["verdict"] == verdict),
            "{tests:#?}"
        );
    }
}
on_every_host!(a_toolchain_at_home_exposes_nothing_else_there);
