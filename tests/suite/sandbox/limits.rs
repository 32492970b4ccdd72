//! A program that strains a limit gets the right verdict, and the tests beside it are unharmed.

use std::fs;

use super::hosts::{PLAIN, Site, on_every_host};

pub const LIMITS: [&str; 3] = [
    "--time-limit=400ms",
    "--memory-limit=64MiB",
    "--output-limit=1MiB",
];

/// An input of `strain.c`, and the cause of its failure if it fails.
pub const STRAINS: &[(&str, Option<&str>)] = &[
    ("compute 50", None),
    ("compute 5000", Some("cpu_time")),
    ("threads 10", None),
    ("threads 250", Some("cpu_time")),
    ("deaf 5000", Some("cpu_time")),
    ("mute 5000", Some("cpu_time")),
    ("sleep 500", None),
    ("sleep 60000", Some("waiting")),
    ("stop", Some("waiting")),
    ("touch 56", None),
    ("touch 66", Some("memory")),
    ("reserve 416", None),
    ("hoard", Some("memory")),
    ("hoard-without-main", Some("memory")),
    ("page-tables", Some("memory")),
    ("recurse 50", None),
    ("recurse 1000", Some("memory")),
    ("pipes", Some("exit_code")),
    ("thread-flood", Some("threads")),
    ("flood 1", Some("output")),
    ("flood 2", Some("output")),
    ("deaf-flood", Some("output")),
    ("write-input", Some("exit_code")),
    ("forge", Some("prompt")),
    ("streams-by-name", None),
    ("raise", None),
    ("abort", Some("signal")),
    ("kill-self", Some("signal")),
    ("kill-own-group", Some("signal")),
];

pub fn strains() -> Vec<(String, String)> {
    let test = |(input, _): &(&str, _)| (input.replace(' ', "_"), input.to_string());
    STRAINS.iter().map(test).collect()
}

fn each_strain_gets_its_verdict(site: &Site) {
    site.problem(&strains(), "done");
    site.program("strain.c");
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", "strain.c", "--jobs=3"])
            .args(LIMITS),
    );
    for (input, cause) in STRAINS {
        let test = &tests[&input.replace(' ', "_")];
        assert_eq!(test["cause"].as_str(), *cause, "{test:#}");
        assert_eq!(test["verdict"] == "AC", cause.is_none(), "{test:#}");
    }
    let memory = |test: &str| tests[test]["memory_kib"].as_u64().unwrap();
    assert!(
        memory("raise")
            < if cfg!(debug_assertions) {
                8 << 10
            } else {
                3 << 10
            },
        "the judge's own memory is counted: {}",
        memory("raise")
    );
    assert!((56 << 10..58 << 10).contains(&memory("touch_56")));
    for hoarder in ["hoard", "hoard-without-main"] {
        // It would reach 512 MiB if it were judged only once it had ended.
        assert!(memory(hoarder) < 400 << 10);
    }
    assert!(
        tests["abort"]["message"]
            .as_str()
            .unwrap()
            .contains("SIGABRT")
    );
}
on_every_host!(each_strain_gets_its_verdict);

#[test]
fn the_same_strains_pass_under_wide_limits() {
    let Some(site) = Site::on(PLAIN) else { return };
    let inputs = [
        "threads 250",
        "touch 66",
        "hoard-without-main",
        "page-tables",
        "flood 1",
        "flood 2",
    ];
    site.problem(
        &inputs.map(|input| (input.replace(' ', "_"), input.to_owned())),
        "done",
    );
    site.program("strain.c");
    let wide = [
        "--time-limit=10s",
        "--memory-limit=1GiB",
        "--output-limit=128MiB",
        "--no-sandbox",
    ];
    let tests = site.tests(
        site.pourjudge()
            .args(["run", "problem", "strain.c"])
            .args(wide),
    );
    assert!(
        tests.values().all(|test| test["verdict"] == "AC"),
        "{tests:#?}"
    );
}

/// How often a program got past its time limit, and its verdict. It computes for `first` ms until
/// it has been past the limit once, and for `later` ms after that.
fn runs_and_verdict(first: u32, later: u32) -> Option<(u64, String)> {
    let site = Site::on(PLAIN)?;
    let log = site.write("log", "");
    site.problem(&[("1".into(), String::new())], "done");
    let program = format!(
        "#include <stdio.h>\n#include <time.h>\n\
         int main(void) {{ FILE *log = fopen({log:?}, \"a\"); long noted = 0, used = 0;\n\
         long wanted = ftell(log) == 0 ? {first} : {later};\n\
         while ((used = clock() / (CLOCKS_PER_SEC / 1000)) < wanted)\n\
             if (used > 530 && !noted++) fputc('x', log), fflush(log);\n\
         puts(\"done\"); }}"
    );
    site.write("counted.c", program);
    let arguments = [
        "run",
        "problem",
        "counted.c",
        "--no-sandbox",
        "--time-limit=500ms",
    ];
    let verdict = site.tests(site.pourjudge().args(arguments))["1"]["verdict"]
        .as_str()?
        .to_owned();
    Some((fs::metadata(log).unwrap().len(), verdict))
}

#[test]
fn only_a_run_that_is_just_late_is_repeated() {
    for (first, later, runs, verdict) in [
        (540, 10, 1, "AC"),
        (540, 540, 3, "TLE"),
        (9000, 9000, 1, "TLE"),
    ] {
        if let Some(found) = runs_and_verdict(first, later) {
            assert_eq!(found, (runs, verdict.to_owned()));
        }
    }
}
