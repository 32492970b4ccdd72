//! The first process of a sandbox, which cleans up after the others.

use std::fs::{self, File};
use std::io::Seek;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::census::Census;
use super::error::{Result, Step};
use super::wire::{self, Setup};
use super::{SandboxError, supervisor, sys, watch};

/// The environment variable that turns this executable into a keeper.
pub const MARKER: &str = "POURJUDGE_SANDBOX_KEEPER";

/// Runs before `main` in every program that links this library. It returns unless that program
/// was started as a keeper.
pub extern "C" fn divert() {
    if std::env::var_os(MARKER).is_some() {
        let socket = rustix::stdio::stdin();
        if let Err(error) = keep(socket) {
            let _ = wire::reply::<()>(socket, &Err(error));
        }
        sys::exit(0);
    }
}

fn keep(socket: BorrowedFd<'static>) -> Result<()> {
    let setup = read_setup(socket)?;
    sys::reset_signals();
    if setup.is_confined() {
        sys::close_inherited_descriptors().step("close inherited descriptors")?;
    }
    let supervisor = sys::fork(|| supervisor::run(socket, &setup)).step("start the supervisor")?;
    let status = process::waitpid(Some(supervisor), WaitOptions::empty());
    if !matches!(status, Ok(Some((_, status))) if status.exited()) {
        kill_session(supervisor)?;
    }
    let [events] = watch::poll([(socket, PollFlags::empty())], Some(Duration::ZERO))?;
    if let Some(workspace) = &setup.workspace
        && events.contains(PollFlags::HUP)
    {
        fs::remove_dir_all(workspace).step("remove the workspace")?;
    }
    Ok(())
}

fn read_setup(socket: BorrowedFd<'_>) -> Result<Setup> {
    let (_, [file]) = wire::receive(socket, &mut [0; 8]).ok_or(SandboxError::Died)?;
    let mut file = File::from(file);
    let text = file.rewind().and_then(|()| std::io::read_to_string(file));
    serde_json::from_str(&text.step("read the set-up")?).step("decode the set-up")
}

/// Kills what a dead supervisor left. Nothing that it started can leave its session.
fn kill_session(supervisor: Pid) -> Result<()> {
    for pid in Census::open()?.processes() {
        if sys::session_of(pid) == Some(supervisor)
            && let Some(group) = sys::group_of(pid)
        {
            // A signal to the group also reaches a child that is being forked.
            let _ = process::kill_process_group(group, Signal::KILL);
        }
    }
    Ok(())
}
