//! A slot: a sandbox with one program in it, and the files that go in and come out.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::model::{Cause, Data, Isolation, Ruling};
use crate::sandbox::{self, Facts, Sandbox, SandboxError, Spec, Workspace};

/// Why a run has no facts. It is never the program's fault.
#[derive(Debug, thiserror::Error)]
pub enum SlotError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot pass on the test's files: {0}")]
    Files(#[from] io::Error),
    #[error("{}", .0.message)]
    Tool(Ruling),
}

impl From<SlotError> for Ruling {
    fn from(error: SlotError) -> Self {
        match error {
            SlotError::Tool(fault) => fault,
            error => Self::failed(Cause::Host, format!("The judge failed: {error}.")),
        }
    }
}

/// All that it takes to set a slot up, or to set it up again after it was lost.
#[derive(Clone)]
pub struct SlotConfig {
    pub isolation: Isolation,
    pub argv: Vec<OsString>,
    /// The slot fills in the path of the workspace.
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

/// A resident sandbox, set up when it is first used.
pub struct Slot {
    pub config: SlotConfig,
    sandbox: Option<Sandbox>,
    folder: Option<TempDir>,
    /// What [`Self::fill_folder`] has put there, as long as no run can change it.
    placed: BTreeMap<PathBuf, Data>,
    /// How many runs the sandbox has yet to report, and the reports that nobody has asked for.
    running: usize,
    ended: VecDeque<Result<Facts, SandboxError>>,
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
            folder: None,
            placed: BTreeMap::new(),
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

    /// Changes how long on the clock a run may take.
    pub fn set_wall(&mut self, wall: Duration) {
        if wall != self.config.spec.bounds.wall {
            self.config.spec.bounds.wall = wall;
            self.reset();
        }
    }

    /// The working folder.
    pub fn folder(&mut self) -> io::Result<&Path> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => tempfile::Builder::new()
                .prefix("pourjudge-")
                .permissions(Permissions::from_mode(0o700))
                .tempdir()?,
        };
        Ok(self.folder.insert(folder).path())
    }

    /// The working folder, once the runs that were started have ended.
    fn unused_folder(&mut self) -> io::Result<&Path> {
        while self.running > 0 {
            self.await_report();
        }
        self.folder()
    }

    fn await_report(&mut self) {
        self.running -= 1;
        self.ended.extend(self.sandbox.as_mut().map(Sandbox::wait));
    }

    /// Empties the working folder of what an earlier run left.
    pub fn clear_folder(&mut self) -> io::Result<()> {
        sandbox::empty_folder(self.unused_folder()?)
    }

    /// Makes the working folder hold just `files`. Those that it holds already are not written again.
    pub fn fill_folder(&mut self, files: &BTreeMap<&Path, &Data>) -> io::Result<()> {
        let mut placed = std::mem::take(&mut self.placed);
        if placed.is_empty() {
            self.clear_folder()?;
        }
        for (name, _) in placed.extract_if(.., |name, _| !files.contains_key(&**name)) {
            let folder = self.unused_folder()?;
            fs::remove_file(folder.join(&name))?;
            for parent in name.ancestors().skip(1).filter(|it| *it != "") {
                // It stays if it holds other files.
                let _ = fs::remove_dir(folder.join(parent));
            }
        }
        for (&name, &data) in files {
            if placed.get(name) != Some(data) {
                self.place(name, data.open()?)?;
                placed.insert(name.to_owned(), data.clone());
            }
        }
        if self.config.keeps_folder() {
            self.placed = placed;
        }
        Ok(())
    }

    /// Puts a file in the working folder.
    pub fn place(&mut self, name: impl AsRef<Path>, mut content: impl BufRead) -> io::Result<()> {
        let name = name.as_ref();
        let folder = self.unused_folder()?;
        if let Some(parent) = name.parent().filter(|parent| *parent != Path::new("")) {
            fs::create_dir_all(folder.join(parent))?;
        }
        // After a file is cut to nothing, ext4 writes its new content to the disk at once.
        let mut options = File::options();
        let file = options
            .write(true)
            .create(true)
            .truncate(false)
            .open(folder.join(name))?;
        // Archives and `problem.toml` keep no modes, and a run may want to start a script.
        if content.fill_buf()?.starts_with(b"#!") {
            file.set_permissions(Permissions::from_mode(0o700))?;
        }
        file.set_len(copy_into(content, &file)?)
    }

    pub fn start(
        &mut self,
        args: &[String],
        stdin: BorrowedFd<'_>,
        stdout: BorrowedFd<'_>,
    ) -> Result<Pending, SlotError> {
        let sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.set_up()?,
        };
        let sandbox = self.sandbox.insert(sandbox);
        let stderr = sandbox::memory_file()?;
        let streams = [stdin, stdout, stderr.as_fd()];
        let started = sandbox.start_with(&self.config.argv, args, streams);
        started.inspect_err(|_| self.reset())?;
        self.running += 1;
        Ok(Pending {
            generation: self.generation,
            stderr,
        })
    }

    /// Waits for a run. Runs end in the order in which they were started.
    pub fn wait(&mut self, pending: Pending) -> Result<Run, SlotError> {
        if pending.generation != self.generation {
            return Err(SandboxError::Died.into());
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

    fn set_up(&mut self) -> Result<Sandbox, SlotError> {
        let mut spec = self.config.spec.clone();
        if let Some(workspace) = &mut spec.workspace {
            workspace.path = self.folder()?.to_owned();
            let temporary = ("TMPDIR".to_owned(), workspace.path.display().to_string());
            spec.env.extend(workspace.quota.map(|_| temporary));
        }
        Ok(Sandbox::new(self.config.isolation, &spec)?)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.reset();
        if self.folder.is_some() {
            let _ = self.clear_folder();
        }
    }
}

/// A copy of `content` to give a run as its input. A run never gets the test's own file, which
/// it could open again for writing.
pub fn input_file(content: impl BufRead) -> io::Result<File> {
    let file = sandbox::memory_file()?;
    copy_into(content, &file)?;
    sandbox::seal(&file)?;
    Ok(file)
}

/// Unlike `io::copy`, this writes straight from the reader's buffer, however large that is, and
/// leaves the file's position at its start. It returns the length.
fn copy_into(mut content: impl BufRead, file: &File) -> io::Result<u64> {
    let mut offset = 0;
    loop {
        let block = content.fill_buf()?;
        if block.is_empty() {
            return Ok(offset);
        }
        file.write_all_at(block, offset)?;
        let length = block.len();
        content.consume(length);
        offset += length as u64;
    }
}
