//! The first process of a sandbox, which cleans up after the others.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::net::SocketType;
use rustix::net::sockopt::socket_type;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

use super::error::{Result, Step};
use super::procfs::ProcFs;
use super::wire::{self, MARKER, Setup};
use super::{SandboxError, empty_folder, supervisor, sys, watch};

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = divert;

/// Runs before `main` in every program that links this library. It returns unless that program
/// was started as a reaper.
extern "C" fn divert() {
    let socket = rustix::stdio::stdin();
    // The variable alone may be a stray one, and must not keep the program from doing its work.
    if std::env::var_os(MARKER).is_some() && socket_type(socket) == Ok(SocketType::SEQPACKET) {
        if let Err(error) = run(socket) {
            let _ = wire::reply::<()>(socket, &Err(error));
        }
        sys::exit(0);
    }
}

fn run(socket: BorrowedFd<'static>) -> Result<()> {
    let setup = read_setup(socket)?;
    let _ = rustix::thread::set_name(c"pourjudge-box");
    sys::reset_signals();
    if setup.is_confined() {
        // SAFETY: `main` has not run, and `read_setup` has dropped the file that it got.
        unsafe { sys::close_inherited_descriptors() }.step("close inherited descriptors")?;
    }
    supervisor::adopt_orphans(&setup)?;
    // SAFETY: `main` has not run, so no thread was started.
    let supervisor = unsafe { sys::fork(|| supervisor::run(socket, &setup)) };
    let supervisor = supervisor.step("start the supervisor")?;
    let status = process::waitpid(Some(supervisor), WaitOptions::empty());
    if !matches!(status, Ok(Some((_, status))) if status.exited()) {
        kill_orphans()?;
    }
    let [events] = watch::poll([(socket, PollFlags::empty())], Some(Duration::ZERO))?;
    if events.contains(PollFlags::HUP) {
        for folder in setup.workspace.iter().chain(&setup.program_folder) {
            (empty_folder(folder.as_ref()).and_then(|()| fs::remove_dir(folder)))
                .step("remove the sandbox's folders")?;
        }
    }
    Ok(())
}

fn read_setup(socket: BorrowedFd<'_>) -> Result<Setup> {
    let (_, [file]) = wire::receive(socket, &mut [0; 8]).ok_or(SandboxError::Died)?;
    let mut file = File::from(file);
    let mut bytes = Vec::new();
    (file.rewind().and_then(|()| file.read_to_end(&mut bytes))).step("read the set-up")?;
    postcard::from_bytes(&bytes).step("decode the set-up")
}

/// Kills what a dead supervisor left. Its children are now this process's, and nothing that they
/// started can leave their groups.
fn kill_orphans() -> Result<()> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let is_child = |&pid: &Pid| process::waitid(WaitId::Pid(pid), peek).is_ok();
    let orphans = ProcFs::open()?.processes().filter(is_child);
    for group in orphans.filter_map(sys::group_of) {
        // init shares this process's group, and dies with the supervisor anyway.
        if group != process::getpgrp() {
            let _ = process::kill_process_group(group, Signal::KILL);
        }
    }
    Ok(())
}
