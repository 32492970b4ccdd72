//! Runs the steps of a build in a sandbox, and tells a fault of the host from one of the source.

use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::layout::{Layout, write_files};
use super::{BuildError, warm};
use crate::model::{Cause, Isolation, MIB, excerpt};
use crate::sandbox::hard_limits::Needs;
use crate::sandbox::{
    self, Bounds, Exceeded, Exit, Facts, Guest, Role, Run, Sandbox, Servers, SlotConfig, Spec,
    WarmStart,
};

const MEMORY: u64 = 2048 * MIB;
const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// With less room than this, a compiler that fails may have run out of it.
const ROOM_TO_BUILD: u64 = 64 * MIB;
/// The address space that a compiler takes without using it.
const RESERVED_BY_COMPILERS: u64 = 256 * MIB;

const WAITED: &str =
    "The compiler waited for ever, as it does if the source includes a device or a pipe.";

/// What compilers print when the host lets them down. Source can make them print anything, so these
/// only call for a second attempt.
const HOST_FAULTS: [&str; 8] = [
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Stale file handle",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "Killed signal terminated program",
];

/// Commands to run in a folder, and what they may use.
pub(super) struct BuildSteps<'a> {
    pub isolation: Isolation,
    pub folder: &'a Path,
    pub steps: Vec<Vec<OsString>>,
    pub readable: Vec<PathBuf>,
    pub private: &'a [PathBuf],
    pub env: Vec<(String, String)>,
    /// The CPU time of each step.
    pub cpu: Duration,
    /// The bytes that it may write.
    pub quota: u64,
}

/// A build that failed although, as far as the facts show, the host did its part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CompileFailure {
    pub summary: String,
    pub messages: String,
}

/// The warnings of a build that worked, or why it did not.
pub(super) type Compiled = Result<String, CompileFailure>;

impl BuildSteps<'_> {
    /// Runs the steps until one fails.
    pub fn run(&self) -> Result<Compiled, BuildError> {
        let mut warnings = String::new();
        if self.steps.is_empty() {
            return Ok(Ok(warnings));
        }
        let mut spec = self.spec(Role::Build);
        let (path, quota) = (self.folder.to_owned(), Some(self.quota));
        spec.env
            .push(("TMPDIR".to_owned(), path.to_string_lossy().into_owned()));
        spec.workspace = Some(sandbox::Workspace { path, quota });
        let mut sandbox = Sandbox::new(self.isolation, &spec)?;
        let kills_before = sandbox::out_of_memory_kills();
        let nothing = sandbox::memory_file()?;
        sandbox::seal(&nothing)?;
        for step in &self.steps {
            let output = sandbox::memory_file()?;
            sandbox.start(step, [nothing.as_fd(), output.as_fd(), output.as_fd()])?;
            let facts = sandbox.wait()?;
            // The first errors are the ones that matter.
            let messages = excerpt::head(&output, MAX_MESSAGE_BYTES);
            if facts.exit != Exit::Code(0) || facts.exceeded.is_some() {
                if sandbox::out_of_memory_kills() > kills_before {
                    return Err(BuildError::Host("the host ran out of memory".to_owned()));
                }
                return self.blame(&facts, messages.trim_end().to_owned()).map(Err);
            }
            warnings += &messages;
        }
        Ok(Ok(warnings))
    }

    /// Has a fork of the compiler that the first step loads do the second, on the files of `layout`.
    /// None unless it ends as a compiler does, with 0 or 1.
    pub fn run_warm(&self, servers: &Servers, layout: &Layout) -> Option<Compiled> {
        let [command, args] = &self.steps[..] else {
            return None;
        };
        let args = args.iter().map(|it| it.to_str().map(str::to_owned));
        let guest = Guest {
            args: args.collect::<Option<_>>()?,
            files: Arc::default(),
        };
        let config = SlotConfig {
            isolation: self.isolation,
            argv: command.clone(),
            spec: self.spec(Role::Warm(WarmStart::Interpreter)),
        };
        let mut slot = servers.slot(config.with_folder(Some(self.quota)), guest);
        slot.clear_folder().ok()?;
        layout.write(slot.folder().ok()?).ok()?;
        let (nothing, output) = (
            sandbox::input_file(io::empty()).ok()?,
            sandbox::memory_file().ok()?,
        );
        let pending = slot.start(&[], nothing.as_fd(), output.as_fd()).ok()?;
        let Run { facts, stderr } = slot.wait(pending).ok()?;
        let messages = [&output, &stderr]
            .map(|it| excerpt::head(it, MAX_MESSAGE_BYTES))
            .concat();
        let built = slot.folder().ok()?;
        match (facts.exit, facts.exceeded) {
            (Exit::Code(0), None) => {
                let files = warm::read_files(built)?;
                let files = files
                    .iter()
                    .flat_map(|it| Some((&it.path, it.data.read().ok()?)));
                let made = files.filter(|(path, bytes)| layout.file(path) != Some(bytes));
                write_files(self.folder, made).ok().map(|()| Ok(messages))
            }
            (Exit::Code(1), None) if !sandbox::lacks_room(built, ROOM_TO_BUILD).ok()? => self
                .blame(&facts, messages.trim_end().to_owned())
                .ok()
                .map(Err),
            _ => None,
        }
    }

    fn spec(&self, role: Role) -> Spec {
        let bounds = Bounds {
            cpu: self.cpu,
            // A compiler that only waits is stopped sooner, so this ends a starved build.
            wall: (self.cpu * 10).max(Duration::from_secs(120)),
            memory: MEMORY,
            short_stack: None,
            file_size: self.quota,
            processes: 1,
        };
        Spec {
            readable: self.readable.clone(),
            private: self.private.to_vec(),
            env: self.env.clone(),
            ..Spec::new(role, bounds)
        }
    }

    fn blame(&self, facts: &Facts, messages: String) -> Result<CompileFailure, BuildError> {
        let host = |reason: &str| Err(BuildError::Host(reason.to_owned()));
        let summary = match facts.exceeded {
            Some(Exceeded::Wall) => return host("the host was too busy to finish it in time"),
            Some(Exceeded::Cpu) => {
                let seconds = self.cpu.as_secs();
                format!("The compiler was stopped after {seconds} s of CPU time.")
            }
            Some(Exceeded::Memory) => {
                format!(
                    "The compiler needed more than {} MiB of memory.",
                    MEMORY / MIB
                )
            }
            Some(Exceeded::Output | Exceeded::Files) => {
                format!("The compiler wrote more than {} MiB.", self.quota / MIB)
            }
            Some(Exceeded::Idle) => WAITED.to_owned(),
            Some(Exceeded::Tasks | Exceeded::Processes) => {
                return host("the compiler started too many threads");
            }
            None => {
                let needs = Needs {
                    stack: 0,
                    address_space: 2 * facts.memory + RESERVED_BY_COMPILERS,
                    file_size: self.quota,
                    cpu: self.cpu,
                };
                if let Some(limit) = needs.limit_behind(facts) {
                    return host(&limit.to_string());
                }
                if let Exit::Signal(libc::SIGKILL | libc::SIGTERM | libc::SIGINT) = facts.exit {
                    return host("the compiler was killed from outside");
                }
                if sandbox::lacks_room(self.folder, ROOM_TO_BUILD)? {
                    return host("the disk that holds the build cache is full");
                }
                Cause::Compile.summary().to_owned()
            }
        };
        Ok(CompileFailure { summary, messages })
    }
}

impl CompileFailure {
    pub fn hit_a_limit(&self) -> bool {
        self.summary != Cause::Compile.summary()
    }

    /// Whether passing trouble would look like this, as a stalled network disk does.
    pub fn may_be_the_hosts(&self) -> bool {
        let is_named = || HOST_FAULTS.iter().any(|it| self.messages.contains(it));
        self.summary == WAITED || (!self.hit_a_limit() && is_named())
    }

    /// The first few lines of the messages, or the summary if there are none.
    pub fn gist(&self) -> String {
        let lines: Vec<&str> = self.messages.lines().take(4).map(str::trim).collect();
        if lines.is_empty() {
            self.summary.clone()
        } else {
            lines.join(" ")
        }
    }
}

/// The environment of every build and run.
pub(super) fn common_env() -> Vec<(String, String)> {
    let settings = [
        ("ONLINE_JUDGE", "true"),
        ("LANG", "C.UTF-8"),
        ("TZ", "UTC"),
        // Without these, libraries look for the user in files that a run cannot read.
        ("HOME", "/nonexistent"),
        ("USER", "judge"),
    ];
    settings
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into()
}
