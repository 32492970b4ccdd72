//! pourjudge's end of a sandbox.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use rustix::fs::{MemfdFlags, SealFlags};

use super::error::{Result, Step};
use super::wire::{self, Request, Setup};
use super::{Facts, Spec, grants};
use crate::model::Isolation;

/// A resident sandbox, which runs commands one after another.
///
/// Dropping it kills whatever it is running.
#[derive(Debug)]
pub struct Sandbox {
    socket: Arc<OwnedFd>,
    reaper: Child,
}

impl Sandbox {
    /// Sets a sandbox up.
    pub fn new(isolation: Isolation, spec: &Spec) -> Result<Self> {
        Self::begin(isolation, spec)?.ready()
    }

    /// Starts the set-up, which [`Self::ready`] must then wait for.
    pub(super) fn begin(isolation: Isolation, spec: &Spec) -> Result<Self> {
        let (socket, far_end) = wire::pair()?;
        let reaper = Command::new("/proc/self/exe")
            .arg0("pourjudge-sandbox")
            .env(wire::MARKER, "1")
            .stdin(far_end)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C is for pourjudge to handle; a run that got it would look as if it crashed.
            // A new session would go too far: the scheduler would then ignore `nice`.
            .process_group(0)
            .spawn()
            .step("start the sandbox")?;
        let sandbox = Self {
            socket: socket.into(),
            reaper,
        };

        let workspace = spec.workspace.as_ref();
        let setup = Setup {
            isolation,
            role: spec.role,
            grants: grants::resolve(spec).step("list the sandbox's files")?,
            workspace: workspace.map(|workspace| workspace.path.clone().into()),
            program_folder: spec.program_folder.clone().map(Into::into),
            quota: workspace.and_then(|workspace| workspace.quota),
            env: spec.env.clone(),
            bounds: spec.bounds,
            core: spec.core,
            fixed_addresses: spec.fixed_addresses,
        };
        // It goes in a file because the list of grants can outgrow a message.
        let bytes = postcard::to_vec(&setup).step("encode the set-up")?;
        let file = memory_file()
            .and_then(|mut file| file.write_all(&bytes).map(|()| file))
            .step("write the set-up")?;
        wire::send(&sandbox.socket, b"setup", &[file.as_fd()])?;
        Ok(sandbox)
    }

    pub(super) fn ready(self) -> Result<Self> {
        wire::await_reply(&self.socket).map(|()| self)
    }

    /// Starts `argv` on standard input, output and error, or queues it behind earlier runs.
    ///
    /// `argv[0]` is an absolute path. A run can open its streams again with any access, so they
    /// must be pipes, [`memory_file`]s or `/dev/null`. The sandbox holds them until the run ends.
    pub fn start(&mut self, argv: &[OsString], streams: [BorrowedFd<'_>; 3]) -> Result<()> {
        self.start_with(argv, &[], streams)
    }

    /// The same, with `args` after `argv`. A fork server heeds only them.
    pub fn start_with(
        &mut self,
        argv: &[OsString],
        args: &[String],
        streams: [BorrowedFd<'_>; 3],
    ) -> Result<()> {
        self.request(argv, Some(&ended_in_nul(args)), streams)
    }

    /// Starts the fork server of an interpreter, which must come before any run.
    pub fn load(&mut self, argv: &[OsString]) -> Result<()> {
        let unused = memory_file().step("make a file in memory")?;
        self.request(argv, None, [unused.as_fd(); 3])?;
        wire::await_reply(&self.socket)
    }

    fn request(
        &mut self,
        argv: &[OsString],
        args: Option<&[u8]>,
        streams: [BorrowedFd<'_>; 3],
    ) -> Result<()> {
        let program = &ended_in_nul(argv);
        let request = Request { program, args };
        let command = postcard::to_vec(&request).step("encode the command line")?;
        if argv.is_empty() || command.len() > wire::COMMAND_LIMIT {
            return Err("it is empty or over 128 KiB").step("pass the command line");
        }
        wire::send(&self.socket, &command, &streams)
    }

    /// Waits for the oldest run that was started and not yet waited for.
    pub fn wait(&mut self) -> Result<Facts> {
        wire::await_reply(&self.socket)
    }

    /// A way for another thread to kill the runs that were started. Their facts can still be
    /// waited for, but the sandbox takes no more.
    pub fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let socket = Arc::clone(&self.socket);
        move || hang_up(&socket)
    }
}

fn ended_in_nul(words: &[impl AsRef<OsStr>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for word in words {
        bytes.extend_from_slice(word.as_ref().as_encoded_bytes());
        bytes.push(0);
    }
    bytes
}

/// Half a close, which tells the reaper that pourjudge lives on and still owns the workspace.
fn hang_up(socket: &OwnedFd) {
    let _ = rustix::net::shutdown(socket, rustix::net::Shutdown::Write);
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        hang_up(&self.socket);
        let _ = self.reaper.wait();
    }
}

/// An empty file that lives in memory and has no name.
pub fn memory_file() -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    Ok(rustix::fs::memfd_create("stream", flags)?.into())
}

/// Makes a [`memory_file`] read-only for good, so that a run cannot store anything in its input.
pub fn seal(file: &File) -> io::Result<()> {
    let fixed = SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    let add = |no_writing| rustix::fs::fcntl_add_seals(file, fixed | no_writing);
    // Under `WRITE`, older kernels refuse even a read-only shared map. The oldest have no other.
    Ok(add(SealFlags::FUTURE_WRITE).or_else(|_| add(SealFlags::WRITE))?)
}
