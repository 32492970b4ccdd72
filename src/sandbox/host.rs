//! What this host can isolate.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use super::{Bounds, Role, Sandbox, SandboxError, Spec, sys};
use crate::model::Isolation;

/// The kernel features that work here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Whether a sandbox can be set up with namespaces and, if not, the step that fails.
    pub namespaces: Result<(), String>,
    /// The version of Landlock or, if there is none, why.
    pub landlock_abi: Result<u32, String>,
}

/// A trial of each feature that is under way.
pub struct Probe(Result<Sandbox, SandboxError>);

impl Probe {
    /// Some hosts allow a user namespace but no mount in it, so the probe is a whole sandbox.
    pub fn start() -> Self {
        let bounds = Bounds {
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 8 << 20,
            short_stack: None,
            file_size: 0,
            processes: 1,
        };
        // The same namespaces as for a run, with less to prepare.
        let empty = Spec::new(Role::Build, bounds);
        Self(Sandbox::begin(Isolation::Namespaces, &empty))
    }

    /// Waits for the outcome.
    pub fn finish(self) -> Host {
        let sandbox = self.0.and_then(Sandbox::ready);
        // Nothing ran in it, so nobody need wait for it to go.
        let dismiss = |sandbox| drop(thread::Builder::new().spawn(move || drop(sandbox)));
        Host {
            namespaces: sandbox.map(dismiss).map_err(|error| error.to_string()),
            landlock_abi: sys::landlock_abi().map_err(|error| match error.raw_os_error() {
                Some(libc::ENOSYS) => "the kernel does not offer it".to_owned(),
                Some(libc::EOPNOTSUPP) => "it was switched off at boot".to_owned(),
                _ => error.to_string(),
            }),
        }
    }
}

impl Host {
    /// The strongest isolation available.
    pub fn isolation(&self) -> Result<Isolation, SandboxError> {
        match (&self.namespaces, &self.landlock_abi) {
            (Ok(()), Ok(_)) => Ok(Isolation::Both),
            (Ok(()), Err(_)) => Ok(Isolation::Namespaces),
            (Err(_), Ok(_)) => Ok(Isolation::Landlock),
            (Err(namespaces), Err(landlock)) => Err(SandboxError::Unavailable {
                namespaces: namespaces.clone(),
                landlock: landlock.clone(),
            }),
        }
    }
}

/// Whether the disk of `folder` has less than `bytes` free. One that reports no size never has.
pub fn lacks_room(folder: &Path, bytes: u64) -> io::Result<bool> {
    let disk = rustix::fs::statvfs(folder)?;
    Ok(disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < bytes)
}

/// How many processes the kernel has killed for lack of memory since it started.
pub fn out_of_memory_kills() -> u64 {
    let counters = fs::read_to_string("/proc/vmstat").unwrap_or_default();
    let count = counters.lines().find_map(|it| it.strip_prefix("oom_kill "));
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}
