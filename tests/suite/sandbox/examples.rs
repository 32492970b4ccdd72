//! Every example solution gets the same verdicts warm as cold.

use std::fs::File;
use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use pourjudge::judge::{Judge, Settings};
use pourjudge::model::{Cause, Source, Verdict};
use pourjudge::problem::{self, Problem};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use crate::support::{ONLY_WARM_PYTHON, can_run, is_rerun_by, own_homes, repository};

/// Makes a C program fail unless it runs warm.
const ONLY_WARM_C: &str = r#"#include <unistd.h>
static int loaded_as;
static void note_pid(void) { loaded_as = getpid(); }
__attribute__((section(".preinit_array"), used)) static void (*before_all)(void) = note_pid;
__attribute__((constructor)) static void require_fork(void) { if (loaded_as == getpid()) _exit(1); }
"#;

/// A warm and a cold judge, unless the test has just been run in a process with the tests' cache.
fn judges() -> Option<[Judge; 2]> {
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.envs(own_homes());
    let judge = |warm_starts| {
        let settings = Settings {
            warm_starts,
            ..Settings::default()
        };
        Judge::new(settings).unwrap()
    };
    is_rerun_by(again).then(|| [true, false].map(judge))
}

/// The verdict and cause on each stored test, up to the first failure. They are run as a search
/// runs its inputs, so that native programs start warm too.
fn outcomes(judge: &Judge, problem: &Problem, source: &Source) -> Vec<(Verdict, Option<Cause>)> {
    let session = judge.open(problem);
    let program = match session.build(source) {
        Ok(program) => program,
        Err(ruling) => return vec![(ruling.verdict, ruling.cause)],
    };
    let mut outcomes = Vec::new();
    session.stream(&program, problem.tests.iter().cloned(), |_, result| {
        outcomes.push((result.verdict(), result.ruling.cause));
        match result.verdict() {
            Verdict::Accepted => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    });
    outcomes
}

/// Sockets that hold `count` descriptors. The kernel counts those against every sender of this user.
fn descriptors_in_transit(count: usize) -> (UnixStream, UnixStream) {
    let (sender, receiver) = UnixStream::pair().unwrap();
    let null = File::open("/dev/null").unwrap();
    let descriptors = vec![null.as_fd(); count];
    let mut space = vec![MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(count))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    assert!(control.push(SendAncillaryMessage::ScmRights(&descriptors)));
    sendmsg(
        &sender,
        &[IoSlice::new(b"x")],
        &mut control,
        SendFlags::empty(),
    )
    .unwrap();
    (sender, receiver)
}

#[test]
fn every_example_gets_the_same_verdicts_warm_and_cold() {
    let Some(judges) = judges() else { return };
    let mut seen = 0;
    for name in problem::names() {
        let problem = problem::find(&name).unwrap();
        seen += problem.examples.len();
        for example in &problem.examples {
            let source = &example.source;
            if !can_run(Path::new(&source.name)) {
                continue;
            }
            let [warm, cold] = judges
                .each_ref()
                .map(|judge| outcomes(judge, &problem, source));
            assert_eq!(warm, cold, "{name}: {}", source.name);
            let (last, _) = cold.last().unwrap();
            assert!(last.has_score(), "{name}: {}: {last}", source.name);
            assert!(
                last.is_accepted() || !example.is_accepted(),
                "{name}: {}",
                source.name
            );
        }
    }
    let files = walkdir::WalkDir::new(repository("reference")).into_iter();
    assert_eq!(
        seen,
        files.flatten().filter(|it| it.path().is_file()).count()
    );
}

#[test]
fn only_the_warm_judge_starts_examples_warm() {
    let Some([warm, cold]) = judges() else { return };
    let problem = problem::find("pots").unwrap();
    let _as_with_many_jobs = descriptors_in_transit(200);
    for (name, guard) in [("bfs.c", ONLY_WARM_C), ("bfs.py", ONLY_WARM_PYTHON)] {
        if !can_run(Path::new(name)) {
            continue;
        }
        let code = std::fs::read_to_string(repository("reference/pots/accepted").join(name));
        let source = Source::single(name, (guard.to_owned() + &code.unwrap()).as_str());
        // On a busy host any one run may be repeated cold.
        let passes = |judge| (0..3).any(|_| outcomes(judge, &problem, &source)[0].0.is_accepted());
        assert!(passes(&warm) && !passes(&cold), "{name}");
    }
}
