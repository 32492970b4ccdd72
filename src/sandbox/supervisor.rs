//! The process that confines itself and then starts and watches each run.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::process::{self, DumpableBehavior, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::error::{Result, Step};
use super::procfs::ProcFs;
use super::spawn::Spawner;
use super::sys::Key;
use super::warm::ForkServer;
use super::watch::{Subject, Watcher};
use super::wire::{self, Request, Setup};
use super::{Facts, Role, SandboxError, WarmStart, hard_limits, namespaces, policy, sys};

/// Timers and queued signals are kernel memory, and they count against the whole user.
const PENDING_SIGNALS: u64 = 4096;

/// Sets up, answers with the outcome, and serves until pourjudge closes the socket.
pub fn run(socket: BorrowedFd<'static>, setup: &Setup) {
    match Supervisor::set_up(socket, setup) {
        Ok(supervisor) => supervisor.serve(),
        Err(error) => drop(wire::reply::<()>(socket, &Err(error))),
    }
}

struct Supervisor<'a> {
    socket: BorrowedFd<'static>,
    role: Role,
    spawner: Spawner,
    watcher: Watcher<'a>,
    fork_server: Option<ForkServer>,
    clear_refs: Option<File>,
}

impl<'a> Supervisor<'a> {
    /// The steps of confinement, in an order where each still has the rights that it needs.
    fn set_up(socket: BorrowedFd<'static>, setup: &'a Setup) -> Result<Self> {
        adopt_orphans(setup)?;
        let procfs = ProcFs::open()?;
        let clear_refs = File::options().write(true).open("/proc/self/clear_refs");
        if setup.has_namespaces() {
            namespaces::enter(&setup.grants)?;
        }
        enter_workspace(setup)?;
        process::set_parent_process_death_signal(Some(Signal::KILL)).step("follow the reaper")?;
        limit_resources(setup)?;
        lay_out_memory(setup);

        let key = Key::random().step("draw a key")?;
        let watcher = Watcher::new(socket, setup, procfs, key)?;
        let spawner = Spawner::new(setup, key)?;
        if setup.is_confined() {
            drop_privileges()?;
            sys::install_filter(&policy::resident(setup, key), key)
                .step("install the seccomp filter")?;
        }
        Ok(Self {
            socket,
            role: setup.role,
            spawner,
            watcher,
            fork_server: None,
            clear_refs: clear_refs.ok().filter(|_| setup.role == Role::Run),
        })
    }

    fn serve(mut self) {
        let mut buffer = vec![0; wire::COMMAND_LIMIT];
        let mut connected = wire::reply(self.socket, &Ok(())).is_ok();
        if let Some(clear_refs) = self.clear_refs.take() {
            shrink(clear_refs);
        }
        while connected {
            if let Some(server) = self
                .fork_server
                .take_if(|server| !server.may_idle(self.socket))
            {
                self.watcher.kill(server.subject());
            }
            let Some((command, streams)) = wire::receive(self.socket, &mut buffer) else {
                break;
            };
            connected = self.answer(command, streams).is_ok();
        }
        if let Some(server) = self.fork_server {
            self.watcher.kill(server.subject());
        }
    }

    fn answer(&mut self, request: &[u8], streams: [OwnedFd; 3]) -> Result<()> {
        let Request { program, args } = postcard::from_bytes(request).step("decode a request")?;
        let Some(args) = args else {
            let loaded = self.load(WarmStart::Interpreter, program);
            return wire::reply(self.socket, &loaded.map(|it| self.fork_server = Some(it)));
        };
        let outcome = self.supervise(program, args, &streams);
        // Only now may the other end of a pipe see that the run is over.
        drop(streams);
        wire::reply(self.socket, &outcome)
    }

    fn load(&mut self, start: WarmStart, program: &[u8]) -> Result<ForkServer> {
        ForkServer::start(start, program, &mut self.spawner, &mut self.watcher)
    }

    fn supervise(&mut self, program: &[u8], args: &[u8], streams: &[OwnedFd; 3]) -> Result<Facts> {
        let streams = streams.each_ref().map(AsFd::as_fd);
        let Role::Warm(start) = self.role else {
            let run = self.watcher.begin(streams);
            let pid = self.spawner.spawn(&[program, args].concat(), &streams)?;
            let _held = self.spawner.hold_files_of(pid);
            return self.watcher.watch(Subject::Started(pid), run);
        };
        let mut server = match (self.fork_server.take(), start) {
            (Some(server), _) => server,
            (None, WarmStart::Native) => self.load(start, program)?,
            // By now it could find a submission's files.
            (None, WarmStart::Interpreter) => return Err(SandboxError::NotWarm),
        };
        let outcome = server.run(args, streams, &mut self.watcher);
        if (outcome.as_ref()).is_ok_and(|facts| self.watcher.spares_server(facts.exceeded)) {
            self.fork_server = Some(server);
        }
        outcome
    }
}

/// Has the orphans of its descendants become this process's children, to be found and killed.
pub fn adopt_orphans(setup: &Setup) -> Result<()> {
    promised(setup, process::set_child_subreaper(Some(process::getpid()))).step("adopt orphans")
}

/// The outcome of a step that only a sandbox's promises need. Without those, a kernel that lacks
/// it, as gVisor may, can still run trusted code.
fn promised(setup: &Setup, outcome: rustix::io::Result<()>) -> rustix::io::Result<()> {
    if setup.is_confined() { outcome } else { Ok(()) }
}

fn enter_workspace(setup: &Setup) -> Result<()> {
    let folder = setup.workspace.as_ref().map_or(Path::new("/"), Path::new);
    process::chdir(folder).step("enter the working folder")
}

/// Runs inherit all of these, which spares each the calls.
fn limit_resources(setup: &Setup) -> Result<()> {
    let limits = [
        (Resource::Sigpending, PENDING_SIGNALS),
        // One byte more than is allowed tells a run that went over from one that just fits.
        (Resource::Fsize, setup.bounds.file_size.saturating_add(1)),
        // 1, unlike 0, also stops a dump that the kernel would pipe to a crash reporter.
        (Resource::Core, 1),
        (Resource::Stack, setup.bounds.stack()),
        // What the user's shell has set is no limit of the problem's.
        (Resource::As, u64::MAX),
        (Resource::Data, u64::MAX),
        (Resource::Cpu, u64::MAX),
        (Resource::Nproc, u64::MAX),
    ];
    for (resource, wanted) in limits {
        let current = Some(hard_limits::clamp(resource, wanted));
        // Programs often raise their own stack limit, and its pages count as memory anyway.
        let maximum = match resource {
            Resource::Stack => hard_limits::stack(),
            _ => current,
        };
        let outcome = process::setrlimit(resource, Rlimit { current, maximum });
        match resource {
            Resource::Sigpending => promised(setup, outcome),
            _ => outcome,
        }
        .step("limit resources")?;
    }
    // Huge pages would round a small program up, and let a hog outrun the watcher.
    promised(setup, thread::disable_transparent_huge_pages(true)).step("switch huge pages off")
}

fn lay_out_memory(setup: &Setup) {
    if setup.fixed_addresses {
        sys::add_personality(libc::ADDR_NO_RANDOMIZE);
    }
    // This keeps libraries away from below the stack, where the fork server extends it.
    if hard_limits::refuses_stack(setup.bounds.stack()) {
        sys::add_personality(libc::ADDR_COMPAT_LAYOUT);
    }
}

/// The kernel reports a run's peak memory as at least that of the process which started it. So
/// this sheds what the set-up touched, and restarts the peak from what is left.
fn shrink(mut clear_refs: File) {
    sys::shed_file_pages();
    let _ = clear_refs.write_all(b"5");
}

/// Root keeps its uid, since no other could reach toolchains in its home, but loses all power.
fn drop_privileges() -> Result<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    // Otherwise the kernel takes each `exec` by root for a bid for power, and makes addresses
    // random again. Only root can set this, or needs to.
    let _ = thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT);
    thread::set_no_new_privs(true).step("forgo new privileges")?;
    thread::set_capabilities(None, none).step("drop capabilities")?;
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable).step("hide from debuggers")
}
