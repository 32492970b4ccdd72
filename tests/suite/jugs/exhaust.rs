//! `exhaust`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{example, judged, pots_after, text, water_after};
use crate::scratch::Scratch;
use crate::support::{cache_home, pourjudge, write};

const POTS: [&str; 2] = ["exhaust", "pots"];
const WATER: [&str; 2] = ["exhaust", "pour-water"];

/// How many Pots inputs have no pot above `size`.
fn pots_inputs(size: u64) -> u64 {
    (1..=size).map(|larger| (2 * larger - 1) * larger).sum()
}

#[test]
fn a_right_program_passes_the_whole_requested_domain() {
    for (problem, program, inputs) in [
        ("pots", "pots/accepted/chains.c", pots_inputs(9)),
        ("pour-water", "pour-water/accepted/bfs.c", 177),
        ("jugs", "jugs/accepted/one_way.c", 177),
        ("pour-count", "pour-count/accepted/chains.c", 729),
    ] {
        let (code, result) = judged(["exhaust", problem], &example(program), &["--up-to", "9"]);
        assert_eq!((code, &result["verdict"]), (0, &json!("AC")), "{result}");
        assert_eq!(
            (&result["checked"], &result["complete"]),
            (&json!(inputs), &json!(true))
        );
        assert_eq!(
            (&result["counterexample"], &result["tests"]),
            (&json!(null), &json!([]))
        );
    }
}

#[test]
fn one_wrong_input_is_found_with_any_number_of_jobs_and_saved_as_a_test() {
    let folder = Scratch::new();
    let program = pots_after(folder.path(), "if (a == 8 && b == 8 && c == 8) c = 1;");
    let saved = folder.path().join("saved");
    for jobs in ["1", "3"] {
        let (code, result) = judged(POTS, &program, &["--jobs", jobs, "--save", text(&saved)]);
        assert_eq!((code, &result["complete"]), (1, &json!(false)));
        assert_eq!(result["checked"], pots_inputs(8));
        assert_eq!(result["counterexample"]["input"], "8 8 8\n");
        assert_eq!(result["counterexample"]["cause"], "false_impossible");
    }
    assert_eq!(fs::read_dir(&saved).unwrap().count(), 1);
    let (_, result) = judged(["run", "pots"], &program, &["--tests", text(&saved)]);
    assert_eq!(result["verdict"], "WA");
}

#[test]
fn a_failed_pack_is_narrowed_to_its_first_case_at_fault() {
    let folder = Scratch::new();
    let program = water_after(folder.path(), "if (b == 11 && a >= 4 && c >= 7) abort();");
    let (_, result) = judged(WATER, &program, &[]);
    assert_eq!(result["verdict"], "RE");
    assert_eq!(result["counterexample"]["input"], "4 11 7\n");
    assert_eq!(result["checked"], 217 + 3 * 11 + 7);
}

#[test]
fn state_that_is_left_over_is_narrowed_to_the_cases_that_it_takes() {
    let folder = Scratch::new();
    for (fault, verdict) in [
        ("c = 1", "WA"),
        ("for (;;) puts(\"fill A\")", "OLE"),
        ("for (;;) clock()", "TLE"),
    ] {
        let statements = format!(
            "static int stale; stale |= a == 2 && b == 3 && c == 1; \
             if (stale && a == 5 && b == 6 && c == 3) {{ {fault}; }}"
        );
        let program = water_after(folder.path(), &statements);
        let (_, result) = judged(
            WATER,
            &program,
            &["--time-limit", "200ms", "--output-limit", "100KiB"],
        );
        assert_eq!(result["verdict"], verdict);
        assert_eq!(result["counterexample"]["input"], "2 3 1\n5 6 3\n");
    }
}

#[test]
fn packing_breaks_no_limit() {
    let folder = Scratch::new();
    let flags = ["--up-to", "6", "--output-limit", "150B"];
    let (code, result) = judged(WATER, &example("pour-water/accepted/bfs.c"), &flags);
    assert_eq!((code, &result["complete"]), (0, &json!(true)), "{result}");

    let slow = "for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 50;) {}";
    let flags = ["--up-to", "4", "--time-limit", "200ms"];
    let (code, result) = judged(WATER, &water_after(folder.path(), slow), &flags);
    assert_eq!((code, &result["checked"]), (0, &json!(17)), "{result}");
}

#[test]
fn keep_going_counts_the_failures_by_kind() {
    let folder = Scratch::new();
    let statements = "if (a == 3 && b == 5) abort(); if (b == 7 && c == 2) puts(\"?\");";
    let flags = ["--up-to", "8", "--keep-going"];
    let (_, result) = judged(POTS, &pots_after(folder.path(), statements), &flags);
    assert_eq!(result["failures"], json!({"unknown_step": 8, "signal": 5}));
    assert_eq!(result["checked"], pots_inputs(8));
    let (code, result) = judged(WATER, &water_after(folder.path(), statements), &flags);
    assert_eq!(result["failures"], json!({"unknown_step": 6, "signal": 5}));
    assert_eq!(result["counterexample"]["input"], "3 5 1\n");
    assert_eq!((code, &result["complete"]), (1, &json!(false)));
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky() {
    let folder = Scratch::new();
    let toss = "struct timespec now; clock_gettime(CLOCK_REALTIME, &now); \
                if (now.tv_nsec / 1000 % 11 == 0) abort();";
    let (code, result) = judged(POTS, &pots_after(folder.path(), toss), &["--cold"]);
    assert_eq!((code, &result["counterexample"]), (1, &json!(null)));
    assert_eq!(
        (&result["flaky"]["verdict"], &result["complete"]),
        (&json!("RE"), &json!(false))
    );
}

#[test]
fn a_program_that_does_not_compile_and_a_problem_with_no_domain_do_not_pass() {
    let folder = Scratch::new();
    let program = pots_after(folder.path(), "?");
    let (code, result) = judged(POTS, &program, &[]);
    assert_eq!(
        (code, &result["verdict"], &result["complete"]),
        (1, &json!("CE"), &json!(false))
    );

    write(folder.path(), "plain/1.in", "1\n");
    let plain = write(folder.path(), "plain/1.ans", "1\n").with_file_name("");
    let output = pourjudge()
        .args(["exhaust", text(&plain), text(&program)])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("try `stress`"));
}

/// Starts `exhaust pots` into `out`, and sends it `signal` `after` it has opened that folder.
fn stopped_by(signal: Signal, after: Duration, program: &Path, out: &Path) -> std::process::Output {
    let child = Command::new(env!("CARGO_BIN_EXE_pourjudge"))
        .env("XDG_CACHE_HOME", cache_home())
        .args(POTS)
        .args([text(program), "--out", text(out), "--format", "json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    while !out.join("store").exists() || out.join("results.json").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::thread::sleep(after);
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn an_interrupted_search_claims_nothing_and_resumes() {
    let folder = Scratch::new();
    let (program, out) = (example("pots/accepted/chains.c"), folder.path().join("out"));
    let interrupt = |after| {
        let output = stopped_by(Signal::INT, after, &program, &out);
        let results: Value = serde_json::from_slice(&output.stdout).unwrap();
        let result = &results["submissions"][0];
        assert_eq!(
            (output.status.code(), &result["verdict"]),
            (Some(1), &json!("SKIPPED"))
        );
        assert_eq!(
            (&result["complete"], &result["interrupted"]),
            (&json!(false), &json!(true))
        );
        result["checked"].as_u64().unwrap()
    };
    let mut tries = (1..20).map(|tenths| interrupt(Duration::from_millis(100 * tenths)));
    let first = tries.find(|&checked| checked > 300).unwrap();
    stopped_by(Signal::KILL, Duration::ZERO, &program, &out);
    assert!(!out.join("results.json").exists());
    assert!(interrupt(Duration::from_secs(1)) >= first);
    assert!(interrupt(Duration::ZERO) >= first);
}

#[test]
fn a_finished_search_stands_until_the_program_changes() {
    let folder = Scratch::new();
    let out = folder.path().join("out");
    let flags = ["--up-to", "3", "--out", text(&out)];
    let clock = "if (a == 3) printf(\"%ld\\n\", (long) &a);";
    let program = pots_after(folder.path(), clock);
    // The address differs from run to run, so the same message means that nothing ran.
    assert_eq!(
        judged(POTS, &program, &flags),
        judged(POTS, &program, &flags)
    );
    let (code, result) = judged(POTS, &pots_after(folder.path(), ""), &flags);
    assert_eq!((code, &result["checked"]), (0, &json!(pots_inputs(3))));
}

fn merge(folder: &Path, parts: &[&str]) -> std::process::Output {
    let mut command = pourjudge();
    command
        .current_dir(folder)
        .arg("merge")
        .args(parts)
        .args(["--out", "merged"]);
    command.output().unwrap()
}

#[test]
fn merged_shards_equal_a_single_run() {
    let wrong = "if (b > 8 && c == 7) c = b;";
    for (command, statements, flag) in [
        (POTS, "", "--cold"),
        (POTS, wrong, "--cold"),
        (WATER, wrong, "--cold"),
        (WATER, wrong, "--keep-going"),
    ] {
        let folder = Scratch::new();
        let (folder, up_to) = (folder.path(), if command == POTS { "9" } else { "14" });
        let spoil = if command == POTS {
            pots_after
        } else {
            water_after
        };
        let program = spoil(folder, statements);
        for (name, shard) in [("whole", "1/1"), ("a", "1/3"), ("b", "2/3"), ("c", "3/3")] {
            let out = folder.join(name);
            let flags = [
                "--up-to",
                up_to,
                flag,
                "--shard",
                shard,
                "--out",
                text(&out),
            ];
            let (_, result) = judged(command, &program, &flags);
            assert_eq!(result["complete"], name == "whole" && statements.is_empty());
        }
        let merged = merge(folder, &["c", "a", "b"]);
        assert_eq!(
            merged.status.code(),
            Some(i32::from(!statements.is_empty()))
        );
        let results = |name| fs::read_to_string(folder.join(name).join("results.json")).unwrap();
        assert_eq!(results("merged"), results("whole"));
    }
}

#[test]
fn shards_of_different_searches_are_not_merged() {
    let folder = Scratch::new();
    for (name, shard, program) in [("a", "1/2", "bfs.c"), ("b", "2/2", "chains.c")] {
        let (program, out) = (
            example("pots/accepted").join(program),
            folder.path().join(name),
        );
        judged(
            POTS,
            &program,
            &["--up-to", "2", "--shard", shard, "--out", text(&out)],
        );
    }
    let output = merge(folder.path(), &["a", "b"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("b does not match a: it has another program")
    );
}

#[test]
fn the_pass_of_one_entry_is_not_taken_for_another() {
    if !crate::support::installed("python3") {
        return;
    }
    let folder = Scratch::with(&[("both/bad.py", "print(0)\n")]);
    folder.write(
        "both/good.py",
        fs::read(example("pots/accepted/bfs.py")).unwrap(),
    );
    folder.output("exhaust pots both --up-to 3 --out out --entry good.py", 0);
    folder.output("exhaust pots both --up-to 3 --out out --entry bad.py", 1);
}

#[test]
fn a_bounded_search_names_its_bound_and_gives_no_score() {
    let folder = Scratch::new();
    pots_after(folder.path(), "if (a > 10) return 0;");
    let line =
        "exhaust pots spoilt.c --up-to 10 --report html=h --report markdown=m --report junit=j";
    let printed = folder.output(line, 0);
    for text in [
        printed,
        folder.read("h"),
        folder.read("m"),
        folder.read("j"),
    ] {
        assert!(
            text.contains("all 715 inputs passed, with --up-to 10"),
            "{text}"
        );
        assert!(
            !text.contains("100/100") && !text.contains("<small>of 100"),
            "{text}"
        );
    }
}
