//! A slot: a sandbox with one program in it, and the files that go in and come out.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::error::{Result, Step};
use super::folder::{Files, Folder};
use super::{Facts, Sandbox, SandboxError, Spec, Workspace, memory_file};
use crate::model::{Isolation, NamedFile};

/// Stands for the folder of a [`Guest`], in its arguments and in its fork server's command.
pub const PROGRAM_FOLDER: &str = "/pourjudge-program-folder";
const PROGRAM_PREFIX: &str = "pourjudge-program-";

/// All that it takes to set a slot up, or to set it up again after it was lost.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotConfig {
    pub isolation: Isolation,
    pub argv: Vec<OsString>,
    /// The slot fills in the paths of its folders.
    pub spec: Spec,
}

impl SlotConfig {
    /// With a working folder, in which a run may write as much as `quota`, or nothing.
    pub fn with_folder(mut self, quota: Option<u64>) -> Self {
        let path = PathBuf::new();
        self.spec.workspace = Some(Workspace { path, quota });
        self
    }

    /// Whether its runs leave the working folder as it is.
    pub fn keeps_folder(&self) -> bool {
        (self.spec.workspace.as_ref())
            .is_none_or(|it| it.quota.is_none() && self.isolation != Isolation::None)
    }
}

/// A program for a fork server that serves one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guest {
    /// What the program's folder holds while it is served. Their content is in memory.
    pub files: Arc<[NamedFile]>,
    /// What each run is told before the test's arguments, such as the file to start from.
    pub args: Vec<String>,
}

/// The fork servers that wait for their next guest, the one that has waited longest first.
#[derive(Clone, Debug)]
pub struct Servers {
    idle: Arc<Mutex<VecDeque<Slot>>>,
    capacity: usize,
}

impl Servers {
    /// Keeps as many as `capacity` waiting.
    pub fn new(capacity: usize) -> Self {
        Self {
            idle: Arc::default(),
            capacity,
        }
    }

    /// A slot for `guest`, with a waiting server if one fits. It comes back when it is dropped.
    pub fn slot(&self, config: SlotConfig, guest: Guest) -> Slot {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle.iter().rposition(|slot| slot.config == config);
        let mut slot = (found.and_then(|at| idle.remove(at))).unwrap_or_else(|| Slot::new(config));
        if slot.config.isolation == Isolation::None {
            slot.program_folder.forget_content();
        }
        slot.lease = Some(Lease {
            servers: self.clone(),
            guest,
            is_in_place: false,
        });
        slot
    }

    fn take_back(&self, slot: Slot) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push_back(slot);
        let surplus = (idle.len() > self.capacity).then(|| idle.pop_front());
        // Ending a sandbox takes too long to keep the others waiting.
        drop(idle);
        drop(surplus);
    }
}

#[derive(Debug)]
struct Lease {
    servers: Servers,
    guest: Guest,
    is_in_place: bool,
}

/// A resident sandbox, set up when it is first used.
#[derive(Debug)]
pub struct Slot {
    pub config: SlotConfig,
    sandbox: Option<Sandbox>,
    working_folder: Folder,
    program_folder: Folder,
    lease: Option<Lease>,
    /// How many runs the sandbox has yet to report, and the reports that nobody has asked for.
    running: usize,
    ended: VecDeque<Result<Facts>>,
    /// How many sandboxes were given up, which tells a lost run from a pending one.
    generation: u64,
}

/// A run that was started.
pub struct Pending {
    generation: u64,
    stderr: File,
}

/// A run that has ended.
pub struct Run {
    pub facts: Facts,
    pub stderr: File,
}

impl Slot {
    pub fn new(config: SlotConfig) -> Self {
        Self {
            config,
            sandbox: None,
            working_folder: Folder::new("pourjudge-"),
            program_folder: Folder::new(PROGRAM_PREFIX),
            lease: None,
            running: 0,
            ended: VecDeque::new(),
            generation: 0,
        }
    }

    /// Kills the sandbox, with the runs that are pending in it.
    pub fn reset(&mut self) {
        self.sandbox = None;
        self.running = 0;
        self.ended.clear();
        self.generation += 1;
    }

    /// Changes how long on the clock a run may take. A fork server's working folder is then a new one.
    pub fn set_wall(&mut self, wall: Duration) {
        if wall == self.config.spec.bounds.wall {
            return;
        }
        let mut config = self.config.clone();
        config.spec.bounds.wall = wall;
        if let Some(Lease { servers, guest, .. }) = &self.lease {
            *self = servers.slot(config, guest.clone());
        } else {
            self.config = config;
            self.reset();
        }
    }

    /// The working folder.
    pub fn folder(&mut self) -> io::Result<&Path> {
        self.working_folder.path()
    }

    /// The working folder, once the runs that were started have ended.
    fn unused_folder(&mut self) -> io::Result<&mut Folder> {
        self.load_server().map_err(io::Error::other)?;
        while self.running > 0 {
            self.await_report();
        }
        Ok(&mut self.working_folder)
    }

    fn await_report(&mut self) {
        self.running -= 1;
        self.ended.extend(self.sandbox.as_mut().map(Sandbox::wait));
    }

    /// Empties the working folder of what an earlier run left.
    pub fn clear_folder(&mut self) -> io::Result<()> {
        self.unused_folder()?.clear()
    }

    /// Makes the working folder hold just `files`.
    pub fn fill_folder(&mut self, files: &Files<'_>) -> io::Result<()> {
        if self.sandbox.is_none() || !self.working_folder.holds(files) {
            self.unused_folder()?.fill(files)?;
        }
        if !self.config.keeps_folder() {
            self.working_folder.forget_content();
        }
        Ok(())
    }

    /// Puts a file in the working folder.
    pub fn place(&mut self, name: impl AsRef<Path>, content: impl BufRead) -> io::Result<()> {
        self.unused_folder()?.place(name.as_ref(), content)
    }

    /// Starts a run, or queues it behind the earlier ones.
    pub fn start(
        &mut self,
        args: &[String],
        stdin: BorrowedFd<'_>,
        stdout: BorrowedFd<'_>,
    ) -> Result<Pending> {
        self.load_server()?;
        let mut all_args = self.admit_guest().step("pass on the program's files")?;
        all_args.extend_from_slice(args);
        let sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.set_up()?,
        };
        let sandbox = self.sandbox.insert(sandbox);
        let stderr = memory_file().step("make a file in memory")?;
        let streams = [stdin, stdout, stderr.as_fd()];
        let started = sandbox.start_with(&self.config.argv, &all_args, streams);
        started.inspect_err(|_| self.reset())?;
        self.running += 1;
        Ok(Pending {
            generation: self.generation,
            stderr,
        })
    }

    /// Waits for a run. Runs end in the order in which they were started.
    pub fn wait(&mut self, pending: Pending) -> Result<Run> {
        if pending.generation != self.generation {
            return Err(SandboxError::Died);
        }
        if self.ended.is_empty() {
            self.await_report();
        }
        let report = self.ended.pop_front().unwrap_or(Err(SandboxError::Died));
        let facts = report.inspect_err(|_| self.reset())?;
        Ok(Run {
            facts,
            stderr: pending.stderr,
        })
    }

    /// A way for another thread to kill the pending runs. The slot must then be reset.
    pub fn stopper(&self) -> Option<impl FnOnce() + Send + use<>> {
        self.sandbox.as_ref().map(Sandbox::stopper)
    }

    /// Puts the guest's files in the place of the last one's, and returns its arguments.
    fn admit_guest(&mut self) -> io::Result<Vec<String>> {
        let Some(Lease {
            guest, is_in_place, ..
        }) = &mut self.lease
        else {
            return Ok(Vec::new());
        };
        let folder = self.program_folder.path()?.to_string_lossy().into_owned();
        if !*is_in_place {
            let files = guest.files.iter().map(|it| (&*it.path, &it.data));
            self.program_folder.fill(&files.collect())?;
            *is_in_place = true;
        }
        Ok(Vec::from_iter(
            guest
                .args
                .iter()
                .map(|it| it.replace(PROGRAM_FOLDER, &folder)),
        ))
    }

    /// Starts the guest's fork server while both folders are empty, so that nothing which a
    /// submission brings can get into it.
    fn load_server(&mut self) -> Result<()> {
        let Some(lease) = self.lease.as_mut().filter(|_| self.sandbox.is_none()) else {
            return Ok(());
        };
        lease.is_in_place = false;
        let cleared = self.working_folder.clear().and(self.program_folder.clear());
        let folder = cleared
            .and(self.program_folder.path())
            .step("make a folder")?;
        let in_folder = |word: &OsString| match word.to_str() {
            Some(text) => text
                .replace(PROGRAM_FOLDER, &folder.to_string_lossy())
                .into(),
            None => word.clone(),
        };
        let argv = Vec::from_iter(self.config.argv.iter().map(in_folder));
        let mut sandbox = self.set_up()?;
        sandbox.load(&argv)?;
        self.sandbox = Some(sandbox);
        Ok(())
    }

    fn set_up(&mut self) -> Result<Sandbox> {
        let mut spec = self.config.spec.clone();
        spec.program_folder = self.program_folder.path_if_made().map(Path::to_owned);
        if let Some(workspace) = &mut spec.workspace {
            workspace.path = self.folder().step("make a folder")?.to_owned();
            let temporary = ("TMPDIR".to_owned(), workspace.path.display().to_string());
            spec.env.extend(workspace.quota.map(|_| temporary));
        }
        Sandbox::new(self.config.isolation, &spec)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let is_idle = self.sandbox.is_some() && self.running == 0 && self.ended.is_empty();
        if let Some(Lease { servers, .. }) = self.lease.take()
            && is_idle
            && self.working_folder.clear().is_ok()
        {
            servers.take_back(std::mem::replace(self, Self::new(self.config.clone())));
        }
        self.reset();
    }
}

/// `text` without the folders in which fork servers keep their guests' files.
pub fn without_program_folders(text: &str) -> String {
    let start = std::path::absolute(std::env::temp_dir().join(PROGRAM_PREFIX)).unwrap_or_default();
    let start = start.to_string_lossy();
    let mut pieces = text.split(&*start);
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|it| it.get(Folder::RANDOM_LETTERS + 1..).unwrap_or_default());
    std::iter::once(first).chain(rest).collect()
}
