//! The messages between pourjudge and a supervisor, and between that and a fork server.

use std::ffi::OsString;
use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::retry_on_intr;
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{Result, Step};
use super::grants::Grant;
use super::{Bounds, Role, SandboxError, WarmStart, sys};
use crate::model::Isolation;

/// The longest command line. It is well under the size of a socket's buffer.
pub const COMMAND_LIMIT: usize = 128 << 10;

/// The first version of Landlock that keeps signals inside a domain.
const SIGNAL_SCOPE_ABI: u32 = 6;

/// The environment variable that, with pourjudge's socket as input, makes this executable a reaper.
pub const MARKER: &str = "POURJUDGE_SANDBOX_REAPER";

/// Everything that a reaper needs to know. Paths are `OsString`s, which need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    pub role: Role,
    pub grants: Vec<Grant>,
    pub workspace: Option<OsString>,
    pub program_folder: Option<OsString>,
    pub quota: Option<u64>,
    pub env: Vec<(String, String)>,
    pub bounds: Bounds,
    pub core: Option<usize>,
    pub fixed_addresses: bool,
}

impl Setup {
    pub fn is_confined(&self) -> bool {
        self.isolation != Isolation::None
    }

    /// Whether runs may start processes, and are traced for that.
    pub fn is_traced(&self) -> bool {
        self.is_confined() && self.role == Role::Run && self.bounds.processes > 1
    }

    /// Whether a run is one process that cannot reach its fork server, which then outlives it.
    pub fn shields_server(&self) -> bool {
        self.is_confined() && self.role == Role::Warm(WarmStart::Interpreter)
    }

    /// Whether only a filter can keep a run's signals to itself.
    pub fn filters_signals(&self) -> bool {
        let is_scoped = sys::landlock_abi().is_ok_and(|abi| abi >= SIGNAL_SCOPE_ABI);
        self.is_confined() && !self.has_namespaces() && !is_scoped
    }

    pub fn has_namespaces(&self) -> bool {
        matches!(self.isolation, Isolation::Both | Isolation::Namespaces)
    }

    pub fn has_landlock(&self) -> bool {
        matches!(self.isolation, Isolation::Both | Isolation::Landlock)
    }
}

/// A command line, each of whose words ends in NUL.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Request<'a> {
    /// What all runs of a fork server have in common.
    pub program: &'a [u8],
    /// None asks only that the fork server be loaded.
    pub args: Option<&'a [u8]>,
}

/// Two connected sockets that keep messages apart.
pub fn pair() -> Result<(OwnedFd, OwnedFd)> {
    net::socketpair(
        net::AddressFamily::UNIX,
        net::SocketType::SEQPACKET,
        net::SocketFlags::CLOEXEC,
        None,
    )
    .step("make a socket")
}

/// Sends `bytes` with up to three descriptors.
pub fn send(socket: impl AsFd, bytes: &[u8], descriptors: &[BorrowedFd<'_>]) -> Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(descriptors));
    let message = [IoSlice::new(bytes)];
    match retry_on_intr(|| match descriptors {
        // The filter that a supervisor shares with its runs refuses `sendmsg`.
        [] => net::send(&socket, bytes, SendFlags::NOSIGNAL),
        _ => net::sendmsg(&socket, &message, &mut control, SendFlags::NOSIGNAL),
    }) {
        Err(rustix::io::Errno::PIPE | rustix::io::Errno::CONNRESET) => Err(SandboxError::Died),
        sent => sent.map(drop).step("write to the sandbox"),
    }
}

/// The next message and its descriptors; none once the other side has closed.
pub fn receive<const N: usize>(
    socket: impl AsFd,
    buffer: &mut [u8],
) -> Option<(&[u8], [OwnedFd; N])> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let length = retry_on_intr(|| {
        let mut parts = [IoSliceMut::new(buffer)];
        net::recvmsg(&socket, &mut parts, &mut control, RecvFlags::CMSG_CLOEXEC)
    })
    .ok()?
    .bytes;
    let descriptors: Vec<OwnedFd> = match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    (length > 0).then_some((&buffer[..length], descriptors.try_into().ok()?))
}

/// Answers the set-up or a request.
pub fn reply<T: Serialize>(socket: impl AsFd, outcome: &Result<T>) -> Result<()> {
    let bytes = postcard::to_vec(outcome).step("encode a reply")?;
    send(socket, &bytes, &[])
}

/// Waits for the next answer.
pub fn await_reply<T: DeserializeOwned>(socket: impl AsFd) -> Result<T> {
    let mut buffer = [0; 8 << 10];
    let (bytes, []) = receive(socket, &mut buffer).ok_or(SandboxError::Died)?;
    postcard::from_bytes(bytes).step("decode the sandbox's reply")?
}
