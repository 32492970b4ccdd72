//! Reads from the host's `/proc` what running processes use.

use std::fs::File;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::fs::{Dir, Mode, OFlags};
use rustix::process::{self, Pid};

use super::error::{Result, Step};

/// The host's `/proc`, which stays open after the supervisor has left the host's file system.
pub struct ProcFs(OwnedFd);

/// What one process holds at one moment.
#[derive(Default)]
pub struct ProcessUsage {
    /// Bytes in memory, in swap and in page tables.
    pub memory: u64,
    /// The part of `memory` that is mapped files.
    pub mapped_files: u64,
    pub threads: u64,
    /// Whether a signal has stopped it.
    pub is_stopped: bool,
    /// Whether it waits for something other than a core or a disk.
    is_asleep: bool,
}

impl ProcFs {
    pub fn open() -> Result<Self> {
        let own = std::fs::read_link("/proc/self").step("read /proc")?;
        if own.as_os_str() != process::getpid().as_raw_pid().to_string().as_str() {
            return Err("it belongs to another PID namespace").step("read /proc");
        }
        Ok(Self(File::open("/proc").step("read /proc")?.into()))
    }

    pub fn processes(&self) -> impl Iterator<Item = Pid> + use<> {
        self.numbers_in(".").filter_map(Pid::from_raw)
    }

    pub fn members(&self, group: Pid) -> impl Iterator<Item = Pid> + use<> {
        self.processes()
            .filter(move |&pid| super::sys::group_of(pid) == Some(group))
    }

    pub fn usage(&self, pid: Pid) -> ProcessUsage {
        let of = |task: String| self.status(&task);
        // A main thread that has exited shows no memory, while the other threads live on.
        of(pid.as_raw_pid().to_string())
            .or_else(|| self.tasks(pid).find_map(of))
            .unwrap_or_default()
    }

    /// Whether every thread of a process waits for something other than a core or a disk.
    pub fn is_asleep(&self, pid: Pid) -> bool {
        let mut threads = self.tasks(pid).filter_map(|task| self.status(&task));
        threads.all(|thread| thread.is_asleep)
    }

    /// The longest time that one thread has spent ready to run with no core.
    pub fn waited_for_core(&self, pid: Pid) -> Duration {
        let of = |task| {
            self.read(&format!("{task}/schedstat"))?
                .split(' ')
                .nth(1)?
                .parse()
                .ok()
        };
        Duration::from_nanos(self.tasks(pid).filter_map(of).max().unwrap_or(0))
    }

    fn status(&self, task: &str) -> Option<ProcessUsage> {
        parse_status(&self.read(&format!("{task}/status"))?)
    }

    fn tasks(&self, pid: Pid) -> impl Iterator<Item = String> + use<> {
        let folder = format!("{}/task", pid.as_raw_pid());
        self.numbers_in(&folder)
            .map(move |task| format!("{folder}/{task}"))
    }

    fn numbers_in(&self, folder: &str) -> impl Iterator<Item = i32> + use<> {
        let entries = self
            .open_at(folder)
            .and_then(|folder| Dir::new(folder).ok());
        entries
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.ok()?.file_name().to_str().ok()?.parse().ok())
    }

    fn read(&self, path: &str) -> Option<String> {
        let mut bytes = Vec::with_capacity(2048);
        File::from(self.open_at(path)?)
            .read_to_end(&mut bytes)
            .ok()?;
        // A run chooses its own name, which need not be UTF-8.
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn open_at(&self, path: &str) -> Option<OwnedFd> {
        rustix::fs::openat(
            &self.0,
            path,
            OFlags::RDONLY | OFlags::CLOEXEC,
            Mode::empty(),
        )
        .ok()
    }
}

fn parse_status(status: &str) -> Option<ProcessUsage> {
    let word = |name: &str| {
        let mut lines = status.split('\n');
        let value = lines.find_map(|line| line.strip_prefix(name))?;
        value.split_whitespace().next()
    };
    let field = |name| word(name)?.parse::<u64>().ok();
    let state = word("State:");
    let bytes = |name| field(name).unwrap_or(0) * 1024;
    Some(ProcessUsage {
        memory: field("VmRSS:")? * 1024 + bytes("VmPTE:") + bytes("VmSwap:"),
        mapped_files: bytes("RssFile:"),
        threads: field("Threads:")?,
        is_stopped: state == Some("T"),
        is_asleep: state == Some("S"),
    })
}
