//! What the host does to pourjudge costs no student a mark.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use super::hosts::{PLAIN, Site, on_every_host};
use super::leftovers::{descendants, eventually, signal};
use super::limits::LIMITS;

/// `pourjudge run problem`, from a shell that has run `ulimit` with `setting`.
fn under_ulimit(site: &Site, setting: &str) -> Command {
    let mut command = site.command(&[], "bash");
    command.args([
        "-c",
        &format!("ulimit {setting} && exec ./pourjudge run problem \"$@\""),
        "bash",
    ]);
    command
}

fn verdict(site: &Site, command: &mut Command) -> String {
    let result = site.results(command).remove(0);
    format!(
        "{} {}",
        result["verdict"].as_str().unwrap(),
        result["message"]
    )
}

#[track_caller]
fn expect(site: &Site, setting: &str, arguments: &[&str], expected: &str) {
    let found = verdict(site, under_ulimit(site, setting).args(arguments));
    assert!(
        found.starts_with(expected),
        "{setting} {arguments:?}: {found}"
    );
}

fn a_low_limit_on_the_stack_changes_no_verdict(site: &Site) {
    site.program("strain.c");
    let dynamic = site.compile("strain");
    for (input, expected) in [
        ("recurse 50", "AC"),
        ("recurse-in-thread 50", "AC"),
        ("recurse 1000", "MLE"),
    ] {
        site.problem(&[("1".into(), input.into())], "done");
        for program in ["strain.c", dynamic.to_str().unwrap()] {
            expect(site, "-s 8192", &[program, LIMITS[1]], expected);
        }
    }
    site.write("null.c", "int main(void) { return *(volatile int *)0; }");
    expect(site, "-s 8192", &["null.c"], "RE");

    let scripts = [
        (
            "rustc",
            "deep.rs",
            "fn f(n: u32) -> u32 { let a = [1; 64]; if n == 0 { 0 } else { f(n - 1) + std::hint::black_box(&a)[0] } }\n\
          fn main() { f(200_000); println!(\"done\") }",
        ),
        (
            "node",
            "deep.js",
            "const f = n => n && f(n - 1) + 1; f(500000); console.log('done')",
        ),
        (
            "python3",
            "deep.py",
            "import resource, sys\nresource.setrlimit(resource.RLIMIT_STACK, (2**29, -1))\n\
          sys.setrecursionlimit(10**6)\ndef f(n): return n and f(n - 1)\nf(200000)\nprint('done')",
        ),
        (
            "javac",
            "Deep.java",
            "class Deep { static int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; }\n\
          public static void main(String[] a) { f(500000); System.out.println(\"done\"); } }",
        ),
    ];
    for (_, name, code) in scripts.into_iter().filter(|(tool, ..)| site.can_run(tool)) {
        site.write(name, code);
        expect(site, "-s 8192", &[name, "--time-limit=60s"], "AC");
    }
}
on_every_host!(a_low_limit_on_the_stack_changes_no_verdict: plain PLAIN, docker_user DOCKER_USER);

#[test]
fn a_failure_that_a_hard_limit_may_have_caused_is_the_hosts() {
    let Some(site) = Site::on(PLAIN) else { return };
    let source = site.program("strain.c");
    let mut compiler = Command::new("cc");
    compiler
        .arg(source)
        .args(["-static", "-pthread", "-o"])
        .arg(site.path("static"));
    assert!(compiler.status().unwrap().success());
    for (input, setting, flag) in [
        ("recurse 50", "-s 8192", "-Hs"),
        ("reserve 900", "-v 800000", "-Hv"),
        ("flood 1", "-f 20000", "-Hf"),
        ("compute 1500", "-t 1", "-Ht"),
    ] {
        site.problem(&[("1".into(), input.into())], "done");
        let arguments = ["static", "--output-limit=128MiB", "--jobs=1"];
        let found = verdict(&site, under_ulimit(&site, setting).args(arguments));
        assert!(found.starts_with("JE") && found.contains(flag), "{found}");
        // A soft limit is simply lifted.
        expect(&site, &format!("-S {setting}"), &arguments, "AC");
    }
}

/// The verdict of a right program, if `disturb` gets all processes and the run while that runs.
fn verdict_after(disturb: impl Fn(&[i32], i32)) -> Option<Value> {
    let site = Site::on(PLAIN)?;
    site.problem(&[("1".into(), "sleep 1000".into())], "done");
    site.compile("strain");
    let mut command = site.pourjudge();
    command.args(["run", "problem", "strain", "--format=json", LIMITS[0]]);
    let judge = command.stdout(Stdio::piped()).spawn().unwrap();
    let (all, run) = eventually("the run", || {
        let others = descendants(&judge);
        let run = others.iter().find(|it| it.name == "program.out")?.pid;
        let all = [judge.id() as i32]
            .into_iter()
            .chain(others.iter().map(|it| it.pid));
        Some((all.collect::<Vec<_>>(), run))
    });
    disturb(&all, run);
    let results: Value = serde_json::from_slice(&judge.wait_with_output().unwrap().stdout).unwrap();
    Some(results["submissions"][0]["verdict"].clone())
}

#[test]
fn a_suspended_judge_goes_on_where_it_was() {
    let verdict = verdict_after(|all, run| {
        all.iter().for_each(|&pid| signal(pid, Signal::STOP));
        thread::sleep(Duration::from_secs(3));
        // The supervisor wakes well before the run.
        let others = all.iter().filter(|&&pid| pid != run);
        others.for_each(|&pid| signal(pid, Signal::CONT));
        thread::sleep(Duration::from_millis(100));
        signal(run, Signal::CONT);
    });
    assert!(verdict.as_ref().is_none_or(|it| it == "AC"), "{verdict:?}");
}

#[test]
fn a_run_that_somebody_else_signals_is_repeated() {
    for sent in [Signal::STOP, Signal::TERM, Signal::KILL] {
        let verdict = verdict_after(|_, run| signal(run, sent));
        assert!(
            verdict.as_ref().is_none_or(|it| it == "AC"),
            "{sent:?}: {verdict:?}"
        );
    }
}

#[test]
fn a_stray_variable_does_not_keep_pourjudge_from_judging() {
    let Some(site) = Site::on(PLAIN) else { return };
    site.problem(&[("1".into(), "abort".into())], "done");
    site.compile("strain");
    let mut command = site.pourjudge();
    command
        .env("POURJUDGE_SANDBOX_REAPER", "1")
        .args(["run", "problem", "strain"]);
    assert!(verdict(&site, &mut command).starts_with("RE"));
}
