//! The calls of a tracer.
#![allow(unsafe_code)]

use std::io;

use libc::c_int;
use rustix::process::Pid;

use super::sys::{self, Key, Reaped};

/// The place of a system call's first argument among the general registers.
const FIRST_ARGUMENT: usize = if cfg!(target_arch = "x86_64") { 14 } else { 0 };
/// AArch64 has this many, and x86-64 fewer.
const REGISTERS: usize = 34;

const OPTIONS: c_int = libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEVFORKDONE
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_EXITKILL;

/// A traced thread.
#[derive(Clone, Copy)]
pub struct Tracee(pub Pid, pub Key);

/// What a traced thread reports.
pub enum Change {
    /// It waits for its tracer. `event` is 0 if it is about to get `signal`.
    Stopped {
        signal: c_int,
        event: c_int,
    },
    Ended(Reaped),
}

/// Has this process's parent trace it.
pub fn trace_me(key: Key) -> io::Result<()> {
    // SAFETY: this request takes no pointers.
    unsafe { key.call(libc::SYS_ptrace, [libc::PTRACE_TRACEME as usize, 0, 0, 0]) }.map(drop)
}

/// A thread in `group` that has something to report, which stays to be waited for, and whether
/// that is its end. It fails once the group has none left.
pub fn next_in(group: Pid, block: bool) -> io::Result<Option<(Pid, bool)>> {
    let options =
        libc::WEXITED | libc::WNOWAIT | libc::__WALL | if block { 0 } else { libc::WNOHANG };
    // SAFETY: all zeros is a valid `siginfo_t`, in which the kernel sets a process id or leaves 0.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let id = group.as_raw_pid().cast_unsigned();
        sys::check(libc::waitid(libc::P_PGID, id, &mut info, options))?;
        Ok(Pid::from_raw(info.si_pid()).map(|pid| (pid, info.si_code != libc::CLD_TRAPPED)))
    }
}

impl Tracee {
    pub fn wait(self, block: bool) -> Option<Change> {
        let (status, reaped) = sys::wait(self.0.as_raw_pid(), block)?;
        Some(match libc::WIFSTOPPED(status) {
            true => Change::Stopped {
                signal: libc::WSTOPSIG(status),
                event: status >> 16,
            },
            false => Change::Ended(reaped),
        })
    }

    /// Traces it and all that it starts.
    pub fn seize(self) -> io::Result<()> {
        self.command(libc::PTRACE_SEIZE as usize, OPTIONS)
    }

    pub fn detach(self, signal: c_int) -> io::Result<()> {
        self.command(libc::PTRACE_DETACH as usize, signal)
    }

    /// Lets it go on, with `signal` unless that is 0.
    pub fn resume(self, signal: c_int) -> io::Result<()> {
        self.command(libc::PTRACE_CONT as usize, signal)
    }

    /// Leaves it stopped until it gets SIGCONT.
    pub fn stay_stopped(self) -> io::Result<()> {
        self.command(libc::PTRACE_LISTEN as usize, 0)
    }

    pub fn kill(self) -> io::Result<()> {
        self.1.signal(self.0.as_raw_pid(), libc::SIGKILL)
    }

    /// The child that it has just made.
    pub fn child(self) -> Option<Pid> {
        let mut child: libc::c_ulong = 0;
        // SAFETY: the kernel writes one `long`.
        unsafe {
            self.request(
                libc::PTRACE_GETEVENTMSG as usize,
                0,
                &raw mut child as usize,
            )
        }
        .ok()?;
        Pid::from_raw(child as i32)
    }

    /// Changes the `int` that is the first argument of the call that it is about to make.
    pub fn change_first_argument(self, change: impl FnOnce(i32) -> i32) -> io::Result<()> {
        let mut registers = [0u64; REGISTERS];
        let start = registers.as_mut_ptr();
        let mut buffer = libc::iovec {
            iov_base: start.cast(),
            iov_len: size_of_val(&registers),
        };
        let (general, buffer) = (libc::NT_PRSTATUS as usize, &raw mut buffer as usize);
        // SAFETY: the kernel keeps to the buffer's length, and the argument's place is within it.
        unsafe {
            self.request(libc::PTRACE_GETREGSET as usize, general, buffer)?;
            let argument = start.add(FIRST_ARGUMENT);
            let (old, new) = (*argument as i32, change(*argument as i32));
            if new == old {
                return Ok(());
            }
            *argument = new as u64;
            self.request(libc::PTRACE_SETREGSET as usize, general, buffer)
        }
    }

    fn command(self, request: usize, number: c_int) -> io::Result<()> {
        // SAFETY: the requests that come here take no pointers.
        unsafe { self.request(request, 0, number as usize) }
    }

    /// # Safety
    /// `address` and `data` must be valid for `request`.
    unsafe fn request(self, request: usize, address: usize, data: usize) -> io::Result<()> {
        let arguments = [request, self.0.as_raw_pid() as usize, address, data];
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.1.call(libc::SYS_ptrace, arguments) }.map(drop)
    }
}
