//! Reads from the host's `/proc` what running processes use.

use std::fs::File;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::fs::{AtFlags, Dir, Mode, OFlags, Stat};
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
    page_tables: u64,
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
        self.of_living_thread(pid, |task| self.status(task))
            .unwrap_or_default()
    }

    /// Its memory, with each page divided among the processes that share it. This is slow to read.
    pub fn share_of_memory(&self, pid: Pid) -> u64 {
        let of = |task: &str| {
            let usage = self.status(task)?;
            let pages = self
                .read(&format!("{task}/smaps_rollup"))
                .unwrap_or_default();
            let share = || Some(number(&pages, "Pss:")? + number(&pages, "SwapPss:")?);
            Some(share().map_or(usage.memory, |kib| kib * 1024 + usage.page_tables))
        };
        self.of_living_thread(pid, of).unwrap_or(0)
    }

    /// The files that it has open.
    pub fn open_files(&self, pid: Pid) -> Vec<Stat> {
        let of = |task: &str| {
            let file = |number| {
                rustix::fs::statat(&self.0, format!("{task}/fd/{number}"), AtFlags::empty())
            };
            let files = Vec::from_iter(self.numbers_in(&format!("{task}/fd")).flat_map(file));
            Some(files).filter(|it| !it.is_empty())
        };
        self.of_living_thread(pid, of).unwrap_or_default()
    }

    /// The inodes of the deleted files that it has mapped, of those whose path `counts`.
    pub fn deleted_maps(&self, pid: Pid, counts: impl Fn(&[u8]) -> bool) -> Vec<u64> {
        let of = |task: &str| {
            self.bytes(&format!("{task}/maps"))
                .filter(|it| !it.is_empty())
        };
        let maps = self.of_living_thread(pid, of).unwrap_or_default();
        let inode = |line: &[u8]| {
            let line = line.strip_suffix(b" (deleted)")?;
            let mut fields = line.splitn(6, |&byte| byte == b' ').skip(4);
            let (inode, path) = (fields.next()?, fields.next()?);
            let inode = str::from_utf8(inode).ok()?.parse().ok();
            inode.filter(|_| counts(path.trim_ascii_start()))
        };
        maps.split(|&byte| byte == b'\n')
            .filter_map(inode)
            .collect()
    }

    /// The path of the file that it executes; none if that is hidden.
    pub fn executable(&self, pid: Pid) -> Option<Vec<u8>> {
        let link = format!("{}/exe", pid.as_raw_pid());
        Some(rustix::fs::readlinkat(&self.0, link, []).ok()?.into_bytes())
    }

    /// A main thread that has exited shows nothing, while the other threads live on.
    fn of_living_thread<T>(&self, pid: Pid, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        read(&pid.as_raw_pid().to_string()).or_else(|| self.tasks(pid).find_map(|task| read(&task)))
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
        // A run chooses its own name, which need not be UTF-8.
        Some(String::from_utf8_lossy(&self.bytes(path)?).into_owned())
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(2048);
        File::from(self.open_at(path)?)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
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

/// The first word of the line that starts with `name`.
fn word<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = text.split('\n').find_map(|line| line.strip_prefix(name))?;
    value.split_whitespace().next()
}

fn number(text: &str, name: &str) -> Option<u64> {
    word(text, name)?.parse().ok()
}

fn parse_status(status: &str) -> Option<ProcessUsage> {
    let field = |name| number(status, name);
    let state = word(status, "State:");
    let bytes = |name| field(name).unwrap_or(0) * 1024;
    Some(ProcessUsage {
        memory: field("VmRSS:")? * 1024 + bytes("VmPTE:") + bytes("VmSwap:"),
        page_tables: bytes("VmPTE:"),
        mapped_files: bytes("RssFile:"),
        threads: field("Threads:")?,
        is_stopped: state == Some("T"),
        is_asleep: state == Some("S"),
    })
}
