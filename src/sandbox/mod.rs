//! Starts commands under limits and reports the facts of each run.
//!
//! # Process model
//!
//! ```text
//! pourjudge ── reaper ── supervisor ─┬─ init          (only with namespaces)
//!     ╰───── socket ───────╯         ├─ run, run, ...
//!                                    ╰─ fork server   (only for warm starts)
//! ```
//!
//! Each [`Sandbox`] is one such tree, which stays resident so that its set-up is paid once.
//!
//! - The **reaper** is this executable started again and diverted before `main`, so it works from
//!   any program that links the library. It is not confined. It outlives the supervisor to kill
//!   what is left and, if pourjudge was killed, to remove the workspace.
//! - The **supervisor** enters the namespaces, gives up its privileges and installs the seccomp
//!   filter. It then starts each run, watches it from outside and reports what the kernel says of
//!   it. It is small because a run's peak memory includes that of the process it came from. When
//!   the socket closes, it kills the run and exits.
//! - **init** only holds the PID namespace open. The supervisor stays outside, where no run can
//!   name it.
//! - A **run** inherits the namespaces and the filter, and enters a Landlock domain of its own. If
//!   it may start processes, the supervisor traces them all.
//! - The **fork server** is a run that has loaded its runtime and forks the real runs as its
//!   siblings, so that their facts still go from the kernel to the supervisor. An interpreter's never
//!   runs a submission, so its slot serves one [`Guest`] after another.
//!
//! The supervisor shares the filter with its runs, because installing one costs a tenth of a
//! short run. The few calls that only it may make carry a random key in an unused argument.
//!
//! `unsafe` is in `sys` and `ptrace` (calls that have no safe wrapper), `spawn` (between `vfork`
//! and `exec`), `fork_server`, which is compiled apart and loaded into submissions, and where the
//! reaper and init are forked.

mod bpf;
mod error;
mod folder;
mod grants;
mod handle;
pub mod hard_limits;
mod host;
mod namespaces;
mod policy;
mod procfs;
mod ptrace;
mod reaper;
mod ruleset;
mod slot;
mod spawn;
mod spec;
mod supervisor;
mod sys;
mod tracer;
mod warm;
mod watch;
mod wire;
mod workspace;

pub use error::SandboxError;
pub(crate) use folder::input_file;
pub use grants::withheld;
pub use handle::{Sandbox, memory_file, seal};
pub use host::{Host, Probe, lacks_room, out_of_memory_kills};
pub use slot::{Guest, Servers};
pub(crate) use slot::{PROGRAM_FOLDER, Pending, Run, Slot, SlotConfig, without_program_folders};
pub use spec::*;
pub use workspace::empty_folder;

/// Whether the fork server can start a runtime's threads again in each fork.
pub const FORKS_THREADS: bool = cfg!(target_arch = "x86_64");

/// The fork server as an object file, to link into a static binary.
pub const FORK_SERVER_OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fork_server.o"));

/// The fork server as a shared library, to preload or to open from an interpreter.
pub const FORK_SERVER_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fork_server.so"));
