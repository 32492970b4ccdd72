//! Follows a run that may start processes.
//!
//! Each of them is traced, which gives what looking at `/proc` cannot: an exact count, the CPU time
//! of one that nobody waits for, a check of each signal's target, and their end if the supervisor
//! is killed.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use libc::{SIGCONT, SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
use rustix::process::{Pid, getpid};

use super::error::{Result, Step};
use super::procfs::ProcFs;
use super::ptrace::{self, Change, Tracee};
use super::sys::{self, CpuClock, Key, Reaped};
use super::{Exit, SandboxError};

/// Above the kernel's largest process id.
const NO_PROCESS: i32 = i32::MAX;

/// The processes of one run.
pub struct Tracer {
    key: Key,
    /// The process that the supervisor started, which names their group.
    first: Pid,
    living: HashSet<Pid>,
    /// For each thread that is in `vfork`, the child that uses its memory meanwhile.
    vforks: HashMap<Pid, Pid>,
    first_exit: Option<Exit>,
    /// The CPU time of all that have ended, and the memory of the largest.
    ended_cpu: Duration,
    ended_memory: u64,
    /// How long those waited for a core, and how long this process had before the run.
    ended_waits: Duration,
    own_waits_before: Duration,
}

/// What one step of tracing found.
#[derive(PartialEq, Eq)]
pub enum Traced {
    /// No process has anything to report.
    Quiet,
    /// One had, and goes on or has ended.
    Event,
    /// All have ended, or the first has crashed.
    Finished,
}

impl Tracer {
    /// Takes over `first`, which has asked to be traced and so stops after its `exec`.
    pub fn attach(first: Pid, key: Key, procfs: &ProcFs) -> Result<Self> {
        let tracee = Tracee(first, key);
        let Some(Change::Stopped { .. }) = tracee.wait(true) else {
            return Err(SandboxError::Died);
        };
        // Only a seized process can be stopped and continued by signals as if it were not traced.
        let seized = tracee.detach(SIGSTOP).and_then(|()| tracee.seize());
        key.signal_group(first, if seized.is_ok() { SIGCONT } else { SIGKILL });
        seized.step("trace the program's processes")?;
        Ok(Self {
            key,
            first,
            living: HashSet::from([first]),
            vforks: HashMap::new(),
            first_exit: None,
            ended_cpu: Duration::ZERO,
            ended_memory: 0,
            ended_waits: Duration::ZERO,
            own_waits_before: procfs.waited_for_core(getpid()),
        })
    }

    /// How many processes have not ended.
    pub fn count(&self) -> usize {
        self.living.len()
    }

    /// Those of them that have memory of their own.
    pub fn owners_of_memory(&self) -> Vec<Pid> {
        let borrows = |pid: &Pid| self.vforks.values().any(|child| child == pid);
        Vec::from_iter(self.living.iter().copied().filter(|pid| !borrows(pid)))
    }

    /// The CPU time of all processes so far.
    pub fn cpu(&self) -> Duration {
        let living = self.living.iter().map(|&pid| CpuClock::of(pid).read());
        self.ended_cpu + living.sum()
    }

    /// How long the run was held up by ended processes, or by this one, waiting for a core.
    pub fn hidden_waits(&self, procfs: &ProcFs) -> Duration {
        self.ended_waits
            + procfs
                .waited_for_core(getpid())
                .saturating_sub(self.own_waits_before)
    }

    /// Handles one event. A process that has just executed a program is killed unless it `may_run`.
    pub fn step(&mut self, block: bool, procfs: &ProcFs, may_run: impl Fn(Pid) -> bool) -> Traced {
        let (pid, has_ended) = match ptrace::next_in(self.first, block) {
            Ok(Some(next)) => next,
            Ok(None) => return Traced::Quiet,
            Err(_) => return Traced::Finished,
        };
        let tracee = Tracee(pid, self.key);
        // The clock goes when the process is reaped, and the kernel's total includes its children.
        let clock = CpuClock::of(pid);
        let cpu = clock.read();
        if has_ended && self.living.contains(&pid) {
            self.ended_waits += procfs.waited_for_core(pid);
        }
        self.vforks.remove(&pid);
        match tracee.wait(false) {
            Some(Change::Stopped { signal, event }) => {
                self.living.extend(clock.is_of_a_process().then_some(pid));
                // It fails only if the process was killed meanwhile, which is then the next event.
                let _ = match event {
                    0 => tracee.resume(signal),
                    libc::PTRACE_EVENT_STOP
                        if matches!(signal, SIGSTOP | SIGTSTP | SIGTTIN | SIGTTOU) =>
                    {
                        tracee.stay_stopped()
                    }
                    libc::PTRACE_EVENT_VFORK => {
                        self.vforks.extend(tracee.child().map(|child| (pid, child)));
                        tracee.resume(0)
                    }
                    libc::PTRACE_EVENT_EXEC if !may_run(pid) => tracee.kill(),
                    libc::PTRACE_EVENT_SECCOMP => tracee
                        .change_first_argument(|target| self.own_target(target))
                        .and_then(|()| tracee.resume(0)),
                    _ => tracee.resume(0),
                };
            }
            Some(Change::Ended(reaped)) if self.living.remove(&pid) => {
                self.ended_cpu += cpu;
                self.ended_memory = self.ended_memory.max(reaped.memory);
                if pid == self.first {
                    self.first_exit = Some(reaped.exit);
                    if let Exit::Signal(_) = reaped.exit {
                        return Traced::Finished;
                    }
                }
            }
            _ => {}
        }
        Traced::Event
    }

    /// `target` if a signal to it stays inside the run, and else a process that does not exist.
    fn own_target(&self, target: i32) -> i32 {
        let is_own = match target {
            0 => true,
            ..0 => target == -self.first.as_raw_pid(),
            _ => Pid::from_raw(target).and_then(sys::group_of) == Some(self.first),
        };
        if is_own { target } else { NO_PROCESS }
    }

    /// Kills what is left, and accounts for all processes as one that ended like the first.
    pub fn finish(mut self, procfs: &ProcFs) -> Option<Reaped> {
        while ptrace::next_in(self.first, false).is_ok() {
            self.key.signal_group(self.first, SIGKILL);
            self.step(true, procfs, |_| false);
        }
        Some(Reaped {
            pid: self.first,
            exit: self.first_exit?,
            cpu: self.ended_cpu,
            memory: self.ended_memory,
        })
    }
}
