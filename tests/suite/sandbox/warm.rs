//! A warm start keeps every promise, and gives the verdict of a cold one.

use std::ops::ControlFlow;

use pourjudge::judge::{Judge, Settings};
use pourjudge::model::{Data, Limits, MIB, Source, TestResult};
use pourjudge::problem::{Origin, Problem, Test};

use super::escapes::Targets;
use super::hosts::{Site, on_every_host};
use super::limits;
use crate::support::is_rerun_by;

/// Runs the current test again on the site's host, and says whether this is that second run.
/// Native programs start warm only in searches, so these tests go through the library.
fn is_on_host(site: &Site) -> bool {
    is_rerun_by(site.command(&[], std::env::current_exe().unwrap()))
}

fn search(site: &Site, program: &str, tests: &[(String, String)], answer: &str) -> Vec<TestResult> {
    let mut problem = Problem::new("warm", Origin::Bundled, Vec::new());
    problem.limits = Limits {
        time_ms: 400,
        memory_bytes: 64 * MIB,
        output_bytes: MIB,
        processes: 1,
    };
    let judge = Judge::new(Settings::default()).unwrap();
    assert_eq!(judge.isolation().name(), site.host.isolation);
    let session = judge.open(&problem);
    let program = session
        .build(&Source::single(program, Data::File(site.program(program))))
        .unwrap();
    let mut results = Vec::new();
    // A wasted warm run makes the next ones cold, so each test gets a search of its own.
    for (name, input) in tests {
        let test = Test {
            answer: Some(answer.into()),
            ..Test::new(name.as_str(), input.as_str())
        };
        session.stream(&program, std::iter::once(test), |_, result| {
            results.push(result);
            ControlFlow::Continue(())
        });
    }
    results
}

/// The ways on which a run, warm or repeated cold, printed `escaped`.
fn escapes(site: &Site, program: &str, ways: &[(String, String)]) -> Vec<String> {
    let results = search(site, program, ways, "escaped");
    results
        .into_iter()
        .filter(|result| result.verdict().is_accepted())
        .map(|result| result.name.to_string())
        .collect()
}

fn a_native_program_starts_warm_and_gets_no_further(site: &Site) {
    if !is_on_host(site) {
        return;
    }
    let mut targets = Targets::new(site);
    targets.ways.push(("is-warm".into(), "is-warm".into()));
    let before = targets.state_of_files();
    assert_eq!(escapes(site, "escape.c", &targets.ways), ["is-warm"]);
    assert_eq!(targets.state_of_files(), before);

    for (result, (_, cause)) in search(site, "strain.c", &limits::strains(), "done")
        .iter()
        .zip(limits::STRAINS)
    {
        assert_eq!(
            serde_json::json!(result.ruling.cause),
            serde_json::json!(cause),
            "{result:#?}"
        );
    }
}
on_every_host!(a_native_program_starts_warm_and_gets_no_further: plain PLAIN, old_kernel OLD_KERNEL, first_landlock_alone FIRST_LANDLOCK_ALONE);

fn a_python_run_cannot_reach_its_fork_server(site: &Site) {
    if !crate::support::installed("python3") || !is_on_host(site) {
        return;
    }
    let ways = [
        "is-warm", "fork", "sibling", "filter", "signal", "memory", "socket",
    ];
    assert_eq!(
        escapes(site, "escape.py", &ways.map(|way| (way.into(), way.into()))),
        ["is-warm"]
    );
}
on_every_host!(a_python_run_cannot_reach_its_fork_server: plain PLAIN, docker DOCKER, old_kernel OLD_KERNEL, first_landlock_alone FIRST_LANDLOCK_ALONE);
