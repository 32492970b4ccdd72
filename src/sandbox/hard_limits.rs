//! The hard resource limits that pourjudge was started under, as by `ulimit`. No run can pass them,
//! so a failure that one of them may have caused says nothing about the program.

use std::fmt;
use std::time::Duration;

use bytesize::ByteSize;
use rustix::process::{self, Resource};

use super::{Exit, Facts};

/// The environment variable that has the fork server extend the stack to this many bytes.
pub const STACK_VARIABLE: &str = "POURJUDGE_STACK_BYTES";

/// What a run must be allowed, for its failure to be its own.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Bytes of stack; 0 if the program makes its own.
    pub stack: u64,
    /// Bytes of address space.
    pub address_space: u64,
    /// Bytes in a file.
    pub file_size: u64,
    /// CPU time.
    pub cpu: Duration,
}

/// A hard limit that is below what a run needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowLimit {
    resource: Resource,
    value: u64,
}

impl Needs {
    /// The limits of this process that fall short.
    pub fn unmet(self) -> impl Iterator<Item = LowLimit> {
        let needs = [
            (Resource::Stack, self.stack),
            (Resource::Fsize, self.file_size.saturating_add(1)),
            (Resource::Cpu, self.cpu.as_secs() + 1),
            (Resource::As, self.address_space),
            (Resource::Data, self.address_space),
        ];
        needs.into_iter().filter_map(|(resource, needed)| {
            let value = clamp(resource, needed);
            (value < needed).then_some(LowLimit { resource, value })
        })
    }

    /// The limit that may have ended a run with these `facts`.
    pub fn limit_behind(self, facts: &Facts) -> Option<LowLimit> {
        let has_failed = facts.exit != Exit::Code(0) && facts.exceeded.is_none();
        let is_signal = |signal| facts.exit == Exit::Signal(signal);
        self.unmet().find(|limit| match limit.resource {
            Resource::Stack => is_signal(libc::SIGSEGV),
            Resource::Fsize => is_signal(libc::SIGXFSZ) || facts.output >= limit.value,
            // The kernel counts in ticks, and so can end a run a little early.
            Resource::Cpu => has_failed && facts.cpu.as_secs_f64() > 0.9 * limit.value as f64,
            _ => has_failed,
        })
    }
}

impl fmt::Display for LowLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = ByteSize(self.value).to_string();
        let (flag, what, value) = match self.resource {
            Resource::Stack => ('s', "the stack", size),
            Resource::Fsize => ('f', "the size of files", size),
            Resource::Cpu => ('t', "CPU time", format!("{} s", self.value)),
            Resource::Data => ('d', "data", size),
            _ => ('v', "address space", size),
        };
        write!(formatter, "`ulimit -H{flag}` limits {what} to {value}")
    }
}

/// The largest stack that the kernel gives, if there is a limit.
pub fn stack() -> Option<u64> {
    process::getrlimit(Resource::Stack).maximum
}

/// Whether the kernel refuses a stack of `bytes`, so that the fork server must make it.
pub fn refuses_stack(bytes: u64) -> bool {
    clamp(Resource::Stack, bytes) < bytes
}

/// As much of `wanted` as can be had.
pub(super) fn clamp(resource: Resource, wanted: u64) -> u64 {
    wanted.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX))
}
