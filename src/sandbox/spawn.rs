//! Starts one run from the supervisor.
//!
//! The child shares the supervisor's memory until `exec`, which spares copying page tables. The
//! supervisor has one thread and is suspended meanwhile, so the child may use its heap.
#![allow(unsafe_code)]

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::time::Duration;
use std::{env, io, ptr};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::thread::{self, CpuSet};

use super::error::{Result, Step};
use super::sys::{self, Key};
use super::wire::{MARKER, Setup};
use super::{Role, SandboxError, hard_limits, policy, ptrace, ruleset};

const STACK_WORDS: usize = 8 << 10;

const BUILD_DESCRIPTORS: u64 = 1024;

/// A binary is busy while a fork elsewhere in pourjudge holds the descriptor that wrote it.
const BUSY_RETRIES: u32 = 500;
const BUSY_PAUSE: Duration = Duration::from_millis(2);

/// What all runs of a sandbox have in common.
pub struct Spawner {
    key: Key,
    confines: bool,
    landlock: Option<ruleset::Rules>,
    filter_signals: bool,
    is_traced: bool,
    /// The limits that the supervisor cannot share with its runs.
    limits: Vec<(Resource, u64)>,
    /// The cores that runs may use, if the supervisor keeps to one of them.
    all_cores: Option<CpuSet>,
    env: Vec<CString>,
    stack: Vec<u128>,
}

impl Spawner {
    pub fn new(setup: &Setup, key: Key) -> Result<Self> {
        Ok(Self {
            key,
            confines: setup.is_confined(),
            landlock: (setup.has_landlock().then(|| ruleset::Rules::new(setup))).transpose()?,
            filter_signals: setup.filters_signals() && !setup.is_traced(),
            is_traced: setup.is_traced(),
            limits: own_limits(setup),
            all_cores: setup.core.and_then(keep_to),
            env: environment(setup).step("pass the environment")?,
            stack: vec![0; STACK_WORDS],
        })
    }

    /// What must stay open while `run` lives.
    pub fn hold_files_of(&self, run: Pid) -> Vec<OwnedFd> {
        (self.landlock.as_ref()).map_or(Vec::new(), |rules| rules.hold_files_of(run))
    }

    pub fn confines(&self) -> bool {
        self.confines
    }

    /// Starts `command`, whose arguments each end in NUL, with `descriptors` numbered from 0.
    /// The run leads a process group of its own.
    pub fn spawn(&mut self, command: &[u8], descriptors: &[BorrowedFd<'_>]) -> Result<Pid> {
        let mut retries = 0..BUSY_RETRIES;
        loop {
            match self.try_spawn(command, descriptors) {
                Err(SandboxError::Exec {
                    errno: libc::ETXTBSY,
                }) if retries.next().is_some() => {
                    std::thread::sleep(BUSY_PAUSE);
                }
                outcome => return outcome,
            }
        }
    }

    fn try_spawn(&mut self, command: &[u8], descriptors: &[BorrowedFd<'_>]) -> Result<Pid> {
        let stack_top = self.stack.as_mut_ptr_range().end.cast();
        let mut child = Child {
            argv: pointers(command.split_inclusive(|&byte| byte == 0)),
            envp: pointers(self.env.iter().map(|entry| entry.as_bytes_with_nul())),
            spawner: self,
            descriptors,
            failure: None,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let key = child.spawner.key.0;
        // SAFETY: the child has a stack of its own, and `child` is not touched here until the
        // child has executed or exited.
        let pid = unsafe { libc::clone(enter, stack_top, flags, (&raw mut child).cast(), key) };
        let pid = sys::check(pid).map(Pid::from_raw).step("start a process")?;
        match child.failure {
            None => pid.ok_or(SandboxError::Died),
            Some(failure) => {
                let _ = process::waitpid(pid, process::WaitOptions::empty());
                Err(failure)
            }
        }
    }
}

/// The supervisor needs a high limit on descriptors, since the kernel holds all that this user
/// has in transit against the limit of whoever sends one more.
fn own_limits(setup: &Setup) -> Vec<(Resource, u64)> {
    let mut limits = match setup.role {
        Role::Run | Role::Warm(_) => vec![(Resource::Nofile, policy::RUN_DESCRIPTORS)],
        // The CPU limit ends a compiler's children even if supervisor and reaper are both killed.
        Role::Build => vec![
            (Resource::Nofile, BUILD_DESCRIPTORS),
            (Resource::Cpu, setup.bounds.cpu.as_secs() + 2),
        ],
    };
    for (resource, limit) in &mut limits {
        *limit = hard_limits::clamp(*resource, *limit);
    }
    limits
}

/// Keeps this process to `core`, and returns the cores that it had. A host may not allow that.
fn keep_to(core: usize) -> Option<CpuSet> {
    let all = thread::sched_getaffinity(None).ok()?;
    let mut one = CpuSet::new();
    one.set(core);
    thread::sched_setaffinity(None, &one).ok().map(|()| all)
}

fn environment(setup: &Setup) -> Result<Vec<CString>, std::ffi::NulError> {
    let given = setup
        .env
        .iter()
        .map(|(name, value)| (OsString::from(name), value.into()));
    let inherited = env::vars_os().filter(|(name, _)| {
        let replaced = setup.env.iter().any(|(given, _)| **given == *name);
        !setup.is_confined() && !replaced && name != MARKER
    });
    let entry =
        |(name, value): (OsString, OsString)| [name.into_vec(), value.into_vec()].join(&b'=');
    // Under Landlock alone, libraries would find programs on the default path and fail to use them.
    let has_path = !setup.is_confined() || setup.env.iter().any(|(name, _)| name == "PATH");
    let empty_path = (!has_path).then(|| ("PATH".into(), "/nonexistent".into()));
    given
        .chain(empty_path)
        .chain(inherited)
        .map(entry)
        .map(CString::new)
        .collect()
}

fn pointers<'a>(strings: impl Iterator<Item = &'a [u8]>) -> Vec<*const c_char> {
    strings
        .map(|string| string.as_ptr().cast())
        .chain([ptr::null()])
        .collect()
}

struct Child<'a> {
    spawner: &'a Spawner,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    descriptors: &'a [BorrowedFd<'a>],
    failure: Option<SandboxError>,
}

extern "C" fn enter(child: *mut c_void) -> c_int {
    // SAFETY: `try_spawn` passed its `Child` and waits until this process is done with it.
    let child = unsafe { &mut *child.cast::<Child<'_>>() };
    child.failure = Some(child.confine().err().unwrap_or_else(|| child.execute()));
    sys::exit(127)
}

impl Child<'_> {
    fn confine(&self) -> Result<()> {
        let Spawner { key, landlock, .. } = self.spawner;
        // SAFETY: `setpgid` takes no pointers.
        unsafe { key.call(libc::SYS_setpgid, [0; 4]) }.step("start a process group")?;
        process::set_parent_process_death_signal(Some(Signal::KILL))
            .step("follow the supervisor")?;
        sys::block_only(&[]).step("unblock signals")?;
        // This opens files, which the limit on descriptors might leave no room for.
        if let Some(rules) = landlock {
            rules.enter(*key).step("enter Landlock")?;
        }
        for &(resource, limit) in &self.spawner.limits {
            let (current, maximum) = (Some(limit), Some(limit));
            process::setrlimit(resource, Rlimit { current, maximum }).step("limit resources")?;
        }
        if let Some(cores) = &self.spawner.all_cores {
            key.use_cores(cores).step("give back the other cores")?;
        }
        if self.spawner.filter_signals {
            let filter = policy::own_signals(process::getpid().as_raw_pid());
            sys::install_filter(&filter, *key).step("filter signals")?;
        }
        if self.spawner.is_traced {
            ptrace::trace_me(*key).step("trace the program's processes")?;
        }
        self.number_descriptors().step("pass the standard streams")
    }

    /// The supervisor's own descriptors hold the numbers up to 3, and a fifth source has a high
    /// number, so none is overwritten before its use.
    fn number_descriptors(&self) -> io::Result<()> {
        for (number, descriptor) in (0..).zip(self.descriptors) {
            // SAFETY: this process has its own table of descriptors and is about to execute.
            sys::check(unsafe { libc::dup3(descriptor.as_raw_fd(), number, 0) })?;
        }
        Ok(())
    }

    fn execute(&self) -> SandboxError {
        let (argv, envp) = (self.argv.as_ptr() as usize, self.envp.as_ptr() as usize);
        // SAFETY: both lists end in a null pointer, and each string in a NUL.
        let outcome = unsafe {
            self.spawner
                .key
                .call(libc::SYS_execve, [self.argv[0] as usize, argv, envp, 0])
        };
        SandboxError::Exec {
            errno: outcome
                .err()
                .and_then(|error| error.raw_os_error())
                .unwrap_or(0),
        }
    }
}
