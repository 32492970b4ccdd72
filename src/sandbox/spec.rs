//! What a sandbox is asked to do, and the facts that it reports.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What the runs of one sandbox may reach and use.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// What kind of program runs in it.
    pub role: Role,
    /// Files and folders to read and execute, besides the system's libraries. They keep their
    /// paths, links on the way included. One that does not exist is passed over.
    pub readable: Vec<PathBuf>,
    /// Paths that stay out of reach even inside a readable folder. pourjudge itself always does.
    pub private: Vec<PathBuf>,
    /// The working folder. Without one, runs start in `/`.
    pub workspace: Option<Workspace>,
    /// A readable folder whose content the caller changes between runs. Like the working folder, it
    /// is removed if pourjudge is killed.
    pub program_folder: Option<PathBuf>,
    /// The whole environment. If it has no `PATH`, that leads nowhere.
    pub env: Vec<(String, String)>,
    /// When a run is stopped.
    pub bounds: Bounds,
    /// The core on which runs start. They may use every other too, and cannot tell.
    pub core: Option<usize>,
    /// Whether every run gets the same addresses, where the host allows that. A program that
    /// reads a stray pointer then does the same each time.
    pub fixed_addresses: bool,
}

impl Spec {
    /// Runs that can read only the system's libraries, with no environment and no working folder.
    pub fn new(role: Role, bounds: Bounds) -> Self {
        Self {
            role,
            readable: Vec::new(),
            private: Vec::new(),
            workspace: None,
            program_folder: None,
            env: Vec::new(),
            bounds,
            core: None,
            fixed_addresses: false,
        }
    }
}

/// What kind of program a sandbox is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A program with threads, and with as many processes as its bounds allow.
    Run,
    /// A compiler, which may start other processes.
    Build,
    /// Like `Run`, but the command is started once, and the fork server in it makes each run.
    Warm(WarmStart),
}

/// How the fork server gets into the command of a warm sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WarmStart {
    /// It is linked into the submission or preloaded, so the submission may have run code first.
    Native,
    /// An interpreter loads it before running any of the submission's code.
    Interpreter,
}

impl WarmStart {
    /// The exit code of a run that could not be started warm.
    pub const FAILED: i32 = 125;
}

/// A scratch folder that the caller made and fills, and where runs start.
///
/// The sandbox removes it if pourjudge is killed.
#[derive(Clone, Debug, PartialEq)]
pub struct Workspace {
    /// The folder.
    pub path: PathBuf,
    /// How many bytes a run may add to it; none if it is read-only.
    pub quota: Option<u64>,
}

/// The points at which the sandbox stops a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// CPU time of everything that the run starts.
    pub cpu: Duration,
    /// Time on the clock, for a run that is not starved.
    pub wall: Duration,
    /// Bytes of resident memory and page tables.
    pub memory: u64,
    /// Bytes of stack, if not [`stack_for`] the memory.
    pub short_stack: Option<u64>,
    /// Bytes in any one file that the run writes, standard output and error included.
    pub file_size: u64,
    /// The processes that a confined [`Role::Run`] may have at once.
    pub processes: u32,
}

impl Bounds {
    /// The bytes of stack that a run gets.
    pub fn stack(&self) -> u64 {
        self.short_stack.unwrap_or(stack_for(self.memory))
    }

    /// The time on the clock for a run that stays starved.
    pub fn longest_wall(&self) -> Duration {
        self.wall.saturating_mul(16)
    }
}

/// Whether a run that has `waited` so long for a core, in `wall` on the clock, was kept from running.
pub fn is_starved(waited: Duration, wall: Duration) -> bool {
    waited > wall / 4
}

/// The stack of a run with this much `memory`. Runaway recursion passes the bound on memory
/// clearly before it crashes.
pub fn stack_for(memory: u64) -> u64 {
    memory.saturating_add(8 << 20)
}

/// A bound that a run went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exceeded {
    /// CPU time.
    Cpu,
    /// Time on the clock.
    Wall,
    /// The time for which all processes of a build may be asleep at once.
    Idle,
    /// Memory.
    Memory,
    /// The size of standard output or standard error.
    Output,
    /// The quota of the workspace.
    Files,
    /// The number of threads and processes.
    Tasks,
    /// The number of processes.
    Processes,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal killed it.
    Signal(i32),
}

/// What the kernel reported of one run. The program has no say in any of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    /// How it ended.
    pub exit: Exit,
    /// The bound that it went past, if the sandbox saw that.
    pub exceeded: Option<Exceeded>,
    /// CPU time, in user and kernel mode.
    pub cpu: Duration,
    /// The CPU time that its fork server took to load. A cold start would have added no more.
    pub loading: Duration,
    /// Time from start to end, without any for which the sandbox itself was suspended.
    pub wall: Duration,
    /// How long it was ready to run but had no core. It is sampled, so short runs show none.
    pub waited_for_core: Duration,
    /// How long a signal, its own or another's, kept it stopped. It is sampled too.
    pub stopped: Duration,
    /// Peak resident memory, in bytes.
    pub memory: u64,
    /// The size of standard output, if that is a file.
    pub output: u64,
    /// When it ended, on the monotonic clock. The other end of a pipe learns of it only later.
    pub ended_at: Duration,
}
