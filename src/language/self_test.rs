//! Tries a runtime's fork server on this host, before any submission is started from it.

use std::collections::HashSet;
use std::error::Error;
use std::os::fd::AsFd;
use std::time::Duration;

use super::{Language, Program, WarmLaunch};
use crate::model::{Isolation, Limits, excerpt};
use crate::sandbox::{self, Bounds, Exit, Role, Servers, SlotConfig, Spec, WarmStart};

const RUNS: usize = 3;

/// Each run of `program` must print the right sum, and random numbers of its own.
pub(super) fn run(program: &Program, isolation: Isolation) -> Result<(), Box<dyn Error>> {
    let limits = Limits::default();
    let Some(WarmLaunch {
        launch,
        guest: Some(guest),
    }) = program.warm(&limits)
    else {
        return Err("its `run` has no {entry} or {class} for the server to replace".into());
    };
    let bounds = Bounds {
        cpu: Duration::from_secs(5),
        wall: Duration::from_secs(10),
        memory: limits.memory_bytes + program.memory_allowance,
        short_stack: None,
        file_size: limits.output_bytes,
        processes: 1,
    };
    let spec = Spec {
        readable: launch.readable,
        env: launch.env,
        ..Spec::new(Role::Warm(WarmStart::Interpreter), bounds)
    };
    let mut slot = Servers::new(0).slot(
        SlotConfig {
            isolation,
            argv: launch.argv,
            spec,
        },
        guest,
    );
    let mut drawn = HashSet::new();
    for _ in 0..RUNS {
        let stdin = sandbox::input_file(Language::SAMPLE_INPUT.as_bytes())?;
        let stdout = sandbox::memory_file()?;
        let pending = slot.start(&[], stdin.as_fd(), stdout.as_fd())?;
        let run = slot.wait(pending)?;
        let output = excerpt::head(&stdout, excerpt::SHOWN);
        if run.facts.exit != Exit::Code(0) || !output.starts_with(Language::SAMPLE_ANSWER) {
            let said = excerpt::head(&run.stderr, excerpt::SHOWN);
            return Err(format!("a forked run goes wrong. {said}").trim_end().into());
        }
        if !output
            .lines()
            .skip(1)
            .all(|line| drawn.insert(line.to_owned()))
        {
            return Err("forked runs draw the same random numbers".into());
        }
    }
    Ok(())
}
