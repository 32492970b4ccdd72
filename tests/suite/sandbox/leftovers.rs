//! However pourjudge or a sandbox dies, nothing is left and no grade is wrong.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::hosts::{Site, on_every_host};
use crate::support::installed;

/// The preprocessor counts to 2^32 here, in little memory.
const SLOW_BUILD: &str =
    "#if __INCLUDE_LEVEL__ < 32\n#include __FILE__\n#include __FILE__\n#endif\n";

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: i32,
    parent: i32,
    pub name: String,
}

fn living() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let (pid, rest) = status.split_once(" (")?;
        let (name, rest) = rest.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        fields.next().filter(|state| *state != "Z")?;
        Some(Process {
            pid: pid.parse().ok()?,
            parent: fields.next()?.parse().ok()?,
            name: name.into(),
        })
    };
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| read(entry.ok()?))
        .collect()
}

/// Parents come before their children.
pub fn descendants(root: &Child) -> Vec<Process> {
    let all = living();
    let mut found: Vec<Process> = Vec::new();
    let mut parents = vec![root.id() as i32];
    while let Some(parent) = parents.pop() {
        for child in all.iter().filter(|process| process.parent == parent) {
            parents.push(child.pid);
            found.push(child.clone());
        }
    }
    // Clang does the work of GCC's `cc1` by starting itself again.
    for process in &mut found {
        let command = fs::read(format!("/proc/{}/cmdline", process.pid)).unwrap_or_default();
        if command.split(|&byte| byte == 0).nth(1) == Some(b"-cc1") {
            process.name = "cc1".into();
        }
    }
    found
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let mut tries = (0..3000).filter_map(|_| {
        look().or_else(|| {
            sleep(Duration::from_millis(20));
            None
        })
    });
    tries
        .next()
        .unwrap_or_else(|| panic!("waited in vain for {what}"))
}

pub fn signal(pid: i32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(pid).unwrap(), signal);
}

fn assert_gone(processes: &[Process]) {
    eventually("the processes to end", || {
        let is_ours = |found: &Process| processes.iter().any(|ours| ours.pid == found.pid);
        (!living().iter().any(is_ours)).then_some(())
    });
}

fn start(site: &Site, submission: &str) -> Child {
    let mut command = site.pourjudge();
    command.args([
        "run",
        "problem",
        submission,
        "--time-limit=200s",
        "--format=json",
        "--jobs=1",
    ]);
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Waits for a descendant called `name`, and returns all descendants.
fn once_running(pourjudge: &Child, name: &str) -> Vec<Process> {
    eventually(name, || {
        Some(descendants(pourjudge)).filter(|all| all.iter().any(|process| process.name == name))
    })
}

/// A program that calls itself `sleeper` and then sleeps for as many seconds as it reads.
fn sleeper(site: &Site, seconds: u32) {
    site.problem(&[("1".into(), seconds.to_string())], "done");
    let program = "#include <signal.h>\n#include <stdio.h>\n#include <sys/prctl.h>\n#include <unistd.h>\n\
        int main(void) { int seconds; scanf(\"%d\", &seconds); signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN);\n\
        prctl(PR_SET_NAME, \"sleeper\"); sleep(seconds); puts(\"done\"); }";
    site.write("sleeper.c", program);
}

fn killing_pourjudge_leaves_nothing(site: &Site) {
    sleeper(site, 120);
    site.write("slow.c", SLOW_BUILD);
    for (submission, name) in [("sleeper.c", "sleeper"), ("slow.c", "cc1")] {
        for fatal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut pourjudge = start(site, submission);
            let processes = once_running(&pourjudge, name);
            signal(pourjudge.id() as i32, fatal);
            assert!(!pourjudge.wait().unwrap().success());
            assert_gone(&processes);
            assert_eq!(fs::read_dir(site.path("tmp")).unwrap().count(), 0);
        }
    }
}
on_every_host!(killing_pourjudge_leaves_nothing);

fn ending_a_batch_leaves_nothing(site: &Site) {
    if !installed("python3") {
        return;
    }
    let request = |source: &str| {
        let problem = json!({"test": [{"code": "f()"}], "limits": {"time": "100s"}});
        format!(
            "{}\n",
            json!({"language": "python", "source": source, "problem": problem})
        )
    };
    let sleeper =
        "import ctypes, time\ndef f(): ctypes.CDLL(None).prctl(15, b'sleeper'); time.sleep(120)";
    for fatal in [Some(Signal::TERM), Some(Signal::KILL), None] {
        let mut command = site.pourjudge();
        command
            .args(["batch", "--jobs=3"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut pourjudge = command.stderr(Stdio::null()).spawn().unwrap();
        let mut input = pourjudge.stdin.take().unwrap();
        input.write_all(request(sleeper).as_bytes()).unwrap();
        let processes = once_running(&pourjudge, "sleeper");
        match fatal {
            Some(fatal) => signal(pourjudge.id() as i32, fatal),
            None => {
                drop(pourjudge.stdout.take());
                input.write_all(b"not a request\n").unwrap();
            }
        }
        assert!(!pourjudge.wait().unwrap().success());
        assert_gone(&processes);
        assert_eq!(fs::read_dir(site.path("tmp")).unwrap().count(), 0);
    }
}
on_every_host!(ending_a_batch_leaves_nothing: plain PLAIN, docker DOCKER, old_kernel OLD_KERNEL);

fn killing_all_of_pourjudge_at_once_ends_the_run(site: &Site) {
    sleeper(site, 120);
    kill_all_but_the_run(site, "sleeper.c");
    super::processes::allow_processes(site);
    site.write(
        "parent.c",
        "#include <unistd.h>\n#define sleep(s) (fork(), sleep(s))\n".to_owned()
            + &fs::read_to_string(site.path("sleeper.c")).unwrap(),
    );
    kill_all_but_the_run(site, "parent.c");
}

fn kill_all_but_the_run(site: &Site, submission: &str) {
    let mut pourjudge = start(site, submission);
    let sleepers = if submission == "parent.c" { 2 } else { 1 };
    let processes = eventually("the run", || {
        Some(descendants(&pourjudge))
            .filter(|all| all.iter().filter(|it| it.name == "sleeper").count() == sleepers)
    });
    let mut own: Vec<_> = processes
        .iter()
        .filter(|process| process.name != "sleeper")
        .map(|process| process.pid)
        .collect();
    own.insert(0, pourjudge.id() as i32);
    // Stopped first, none of them can tidy up after another.
    for fatal in [Signal::STOP, Signal::KILL] {
        own.iter().for_each(|&pid| signal(pid, fatal));
    }
    pourjudge.wait().unwrap();
    assert_gone(&processes);
}
on_every_host!(killing_all_of_pourjudge_at_once_ends_the_run);

fn a_dead_supervisor_leaves_no_compiler(site: &Site) {
    // A first build finds the toolchain, which starts a `cc1` of its own.
    sleeper(site, 0);
    assert!(
        start(site, "sleeper.c")
            .wait_with_output()
            .unwrap()
            .status
            .success()
    );
    site.write("slow.c", SLOW_BUILD);
    let mut pourjudge = start(site, "slow.c");
    let processes = once_running(&pourjudge, "cc1");
    let compiler = processes
        .iter()
        .find(|process| process.name == "cc1")
        .unwrap();
    let driver = processes
        .iter()
        .find(|process| process.pid == compiler.parent)
        .unwrap();
    // Stopped, it would never reach the limit on CPU time that is its last resort.
    signal(compiler.pid, Signal::STOP);
    signal(driver.parent, Signal::KILL);
    assert_gone(&[compiler.clone(), driver.clone()]);
    pourjudge.kill().unwrap();
    pourjudge.wait().unwrap();
}
on_every_host!(a_dead_supervisor_leaves_no_compiler: plain PLAIN, docker DOCKER);

/// The result after the supervisor of the run was killed `times` times.
fn after_losing_sandboxes(site: &Site, times: usize, seconds: u32) -> Value {
    sleeper(site, seconds);
    let pourjudge = start(site, "sleeper.c");
    for _ in 0..times {
        let processes = once_running(&pourjudge, "sleeper");
        let run = processes
            .into_iter()
            .find(|process| process.name == "sleeper")
            .unwrap();
        signal(run.parent, Signal::KILL);
        assert_gone(&[run]);
    }
    let mut results: Value =
        serde_json::from_slice(&pourjudge.wait_with_output().unwrap().stdout).unwrap();
    results["submissions"][0].take()
}

fn a_lost_sandbox_is_replaced_and_is_never_the_students_fault(site: &Site) {
    assert_eq!(after_losing_sandboxes(site, 1, 2)["verdict"], "AC");
    let result = after_losing_sandboxes(site, 3, 120);
    assert_eq!(
        (&result["verdict"], &result["score"]),
        (&"JE".into(), &Value::Null)
    );
}
on_every_host!(a_lost_sandbox_is_replaced_and_is_never_the_students_fault: plain PLAIN, docker_user DOCKER_USER, old_kernel OLD_KERNEL);
