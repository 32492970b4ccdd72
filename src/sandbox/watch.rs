//! Waits for a run to end, and ends it when it goes past a bound.

use std::collections::HashSet;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::Pid;
use rustix::time::{ClockId, clock_gettime};

use super::error::{Result, Step};
use super::procfs::ProcFs;
use super::sys::{self, CpuClock, Key, Reaped};
use super::tracer::{Traced, Tracer};
use super::wire::Setup;
use super::workspace::Quota;
use super::{Exceeded, Exit, Facts, Role, SandboxError, WarmStart, is_starved, policy};

/// How often one process is inspected. A run's end is noticed at once, not at an inspection.
const PROCESS_INTERVAL: Duration = Duration::from_millis(2);
/// How often a group is, which takes a pass over all processes.
const GROUP_INTERVAL: Duration = Duration::from_millis(10);
/// How often a compiler is, whose bounds are wide.
const BUILD_INTERVAL: Duration = Duration::from_millis(40);
/// How often a native fork server is, however short its runs. It may be the submission's own code.
const SERVER_INTERVAL: Duration = Duration::from_millis(40);
/// How often the time spent waiting for a core is read, which takes a pass over all threads.
const WAITING_INTERVAL: Duration = Duration::from_millis(100);
/// How often the workspace is measured, which takes a pass over its files and the run's maps.
const FILES_INTERVAL: Duration = Duration::from_millis(10);

/// An inspection that comes this much too late shows that the sandbox was suspended, as by SIGSTOP
/// or a paused container. The rest of such a gap does not count on a run's clock.
const LONGEST_DELAY: Duration = Duration::from_millis(20);
/// Compilers never sleep, so a build that does so for this long waits for itself, as when the
/// source includes `/dev/stdout`.
const BUILD_IDLE: Duration = Duration::from_secs(1);

const RUN_TASKS: u64 = 256;
const BUILD_TASKS: u64 = 512;

/// The processes of a run. Each kind names their process group.
#[derive(Clone, Copy)]
pub enum Subject {
    /// The process that the supervisor started.
    Started(Pid),
    /// Whichever process this fork server makes next.
    ForkedBy(Pid),
}

impl Subject {
    fn group(self) -> Pid {
        let (Self::Started(leader) | Self::ForkedBy(leader)) = self;
        leader
    }
}

/// What is known of a run that has not ended.
pub struct Progress<'a> {
    outputs: [BorrowedFd<'a>; 2],
    started_at: Duration,
    /// Its time on the clock, up to `timed_at`.
    wall: Duration,
    timed_at: Duration,
    stopped: Duration,
    /// Its CPU time and its time on the clock when it was last seen at work.
    last_busy: (Duration, Duration),
    files_before: u64,
    files_read_at: Duration,
    tracer: Option<Tracer>,
    /// What a traced run's processes held together at the last inspection.
    last_memory: u64,
    /// CPU time that does not count, such as what the fork server had used before this run.
    pub free_cpu: Duration,
    /// Time on the clock that does not count.
    pub free_wall: Duration,
    /// The run's own process, once it has been told from a fork server that needs no watching.
    fork: Option<Pid>,
    memory: u64,
    waited_for_core: Duration,
    waiting_read_at: Duration,
}

impl Progress<'_> {
    /// Brings the run's clock up to date, and returns the time that this adds.
    fn advance_clock(&mut self, interval: Duration) -> Duration {
        let before = std::mem::replace(&mut self.timed_at, now());
        let elapsed = (self.timed_at - before).min(interval + LONGEST_DELAY);
        self.wall += elapsed;
        elapsed
    }
}

/// Why a wait ended.
pub enum Ending {
    Reaped(Reaped),
    /// The tracer has seen the run end.
    Finished,
    Exceeded(Exceeded),
    /// pourjudge wants no more runs.
    HungUp,
    /// The descriptor that the caller named became readable.
    Readable,
}

pub struct Watcher<'a> {
    socket: BorrowedFd<'a>,
    setup: &'a Setup,
    pub procfs: ProcFs,
    key: Key,
    quota: Option<Quota>,
    child_signals: OwnedFd,
    /// It carries over between warm runs, so that short runs do not shield their server.
    inspected_at: Duration,
}

impl<'a> Watcher<'a> {
    pub fn new(socket: BorrowedFd<'a>, setup: &'a Setup, procfs: ProcFs, key: Key) -> Result<Self> {
        Ok(Self {
            socket,
            setup,
            procfs,
            key,
            quota: (setup.quota.map(Quota::here).transpose()).step("open the working folder")?,
            child_signals: sys::child_signals().step("listen for children")?,
            inspected_at: now(),
        })
    }

    /// Whether a fork server lives on after a run that went past the bound `exceeded`, if any.
    pub fn spares_server(&self, exceeded: Option<Exceeded>) -> bool {
        exceeded.is_none() || self.setup.shields_server()
    }

    /// Starts the clock of a run on `streams`.
    pub fn begin<'s>(&self, [_, stdout, stderr]: [BorrowedFd<'s>; 3]) -> Progress<'s> {
        let (files_before, started_at) = (self.quota.as_ref().map_or(0, Quota::named), now());
        Progress {
            outputs: [stdout, stderr],
            files_before,
            files_read_at: Duration::ZERO,
            tracer: None,
            last_memory: 0,
            started_at,
            wall: Duration::ZERO,
            timed_at: started_at,
            stopped: Duration::ZERO,
            last_busy: Default::default(),
            free_cpu: Duration::ZERO,
            free_wall: Duration::ZERO,
            fork: None,
            memory: 0,
            waited_for_core: Duration::ZERO,
            waiting_read_at: Duration::ZERO,
        }
    }

    /// Sees a run to its end. Nothing of it is left afterwards.
    pub fn watch(&mut self, subject: Subject, mut run: Progress<'_>) -> Result<Facts> {
        if self.setup.is_traced() {
            run.tracer = Some(Tracer::attach(subject.group(), self.key, &self.procfs)?);
        }
        let ending = self.wait(subject, &mut run, None);
        run.advance_clock(self.interval());
        let stopped_for = match ending {
            Ok(Ending::Exceeded(bound)) => Some(bound),
            _ => None,
        };
        let reaped = match (run.tracer.take(), ending) {
            (Some(tracer), _) => tracer.finish(&self.procfs),
            (_, Ok(Ending::Reaped(reaped))) => Some(reaped),
            (_, Ok(Ending::Exceeded(_))) if let Some(fork) = run.fork => self.kill_alone(fork),
            (_, Ok(Ending::Exceeded(_) | Ending::HungUp)) => self.kill(subject),
            _ => None,
        };
        let sizes = run.outputs.map(size);
        let exceeded = stopped_for
            .or_else(|| self.too_much_output(sizes))
            .or_else(|| self.too_many_files(&run, Quota::named));
        let server_lives_on =
            matches!(subject, Subject::ForkedBy(_)) && self.spares_server(exceeded);
        if reaped.is_none() || (self.may_have_company() && !server_lives_on) {
            self.kill(subject);
        }
        let reaped = reaped.ok_or(match subject {
            Subject::Started(_) => SandboxError::Died,
            Subject::ForkedBy(_) => SandboxError::NotWarm,
        })?;
        let file_too_large =
            reaped.exit == Exit::Signal(libc::SIGXFSZ) && self.setup.quota.is_some();
        Ok(Facts {
            exit: reaped.exit,
            exceeded: exceeded.or(file_too_large.then_some(Exceeded::Files)),
            cpu: reaped.cpu,
            loading: Duration::ZERO,
            wall: run.wall,
            stopped: run.stopped,
            waited_for_core: run.waited_for_core,
            memory: match stopped_for == Some(Exceeded::Memory) || self.setup.is_traced() {
                true => reaped.memory.max(run.memory),
                false => reaped.memory,
            },
            output: sizes[0],
            ended_at: run.timed_at,
        })
    }

    /// Waits for one of the endings. It fails if the fork server dies.
    pub fn wait(
        &mut self,
        subject: Subject,
        run: &mut Progress<'_>,
        readable: Option<BorrowedFd<'_>>,
    ) -> Result<Ending> {
        let interval = self.interval();
        let mut due = run.started_at + interval;
        if self.setup.role == Role::Warm(WarmStart::Native) {
            due = due.min(self.inspected_at + SERVER_INTERVAL);
        }
        loop {
            let watched = [
                (self.child_signals.as_fd(), PollFlags::IN),
                (self.socket, PollFlags::RDHUP),
                readable.map_or((self.socket, PollFlags::RDHUP), |other| {
                    (other, PollFlags::IN)
                }),
            ];
            let timeout = due.saturating_sub(now());
            let [children, hung_up, other] = poll(watched, Some(timeout))?;
            if !hung_up.is_empty() {
                return Ok(Ending::HungUp);
            }
            if now() >= due {
                // A run that ended while this process had no core must not be charged for that.
                if let Some(bound) = self.inspect(subject, run)
                    && (bound != Exceeded::Wall
                        || children.is_empty()
                        || self.is_long_past_wall(run))
                {
                    return Ok(Ending::Exceeded(bound));
                }
                // Counted from its end, so that a slow inspection leaves time for the tracer.
                self.inspected_at = now();
                due = self.inspected_at + interval;
            }
            if let Some(tracer) = &mut run.tracer {
                if let Some(ending) = self.trace(tracer, due) {
                    return Ok(ending);
                }
            } else if !children.is_empty()
                && let Some(reaped) = self.reap(subject)?
            {
                return Ok(Ending::Reaped(reaped));
            }
            if !other.is_empty() {
                return Ok(Ending::Readable);
            }
        }
    }

    /// Kills and reaps the whole group, and returns the run's own process.
    pub fn kill(&self, subject: Subject) -> Option<Reaped> {
        self.key.signal_group(subject.group(), libc::SIGKILL);
        std::iter::from_fn(|| sys::reap(subject.group(), true))
            .filter(|reaped| {
                (reaped.pid == subject.group()) == matches!(subject, Subject::Started(_))
            })
            .last()
    }

    fn kill_alone(&self, process: Pid) -> Option<Reaped> {
        self.key.signal(process.as_raw_pid(), libc::SIGKILL).ok()?;
        sys::wait(process.as_raw_pid(), true).map(|(_, reaped)| reaped)
    }

    /// Children can report without end, so their news must not put the bound off for ever.
    fn is_long_past_wall(&self, run: &Progress<'_>) -> bool {
        run.wall > self.wall_for(run) + 2 * (self.interval() + LONGEST_DELAY)
    }

    /// A busy host is waited out, since starting the run again would only add to the load.
    fn wall_for(&self, run: &Progress<'_>) -> Duration {
        match is_starved(run.waited_for_core, run.wall) {
            true => self.setup.bounds.longest_wall(),
            false => self.setup.bounds.wall,
        }
    }

    /// Handles the events of a traced run, until there are none or an inspection is `due`.
    fn trace(&self, tracer: &mut Tracer, due: Duration) -> Option<Ending> {
        // A binary of its own making could hide from `/proc`, or keep a deleted file on the disk.
        let may_run = |pid| {
            let is_own = |path: &[u8]| self.quota.as_ref().is_some_and(|it| it.holds(path));
            self.procfs
                .executable(pid)
                .is_some_and(|path| !is_own(&path))
        };
        self.forget_child_signals();
        loop {
            match tracer.step(false, &self.procfs, may_run) {
                Traced::Finished => return Some(Ending::Finished),
                _ if tracer.count() > self.setup.bounds.processes as usize => {
                    return Some(Ending::Exceeded(Exceeded::Processes));
                }
                Traced::Event if now() < due => {}
                _ => return None,
            }
        }
    }

    fn forget_child_signals(&self) {
        let _ = rustix::io::read(
            &self.child_signals,
            &mut [0; size_of::<libc::signalfd_siginfo>()],
        );
    }

    fn reap(&self, subject: Subject) -> Result<Option<Reaped>> {
        self.forget_child_signals();
        while let Some(reaped) = sys::reap(subject.group(), false) {
            match subject {
                Subject::Started(pid) if reaped.pid != pid => {}
                Subject::ForkedBy(server) if reaped.pid == server => {
                    return Err(SandboxError::NotWarm);
                }
                _ => return Ok(Some(reaped)),
            }
        }
        Ok(None)
    }

    fn interval(&self) -> Duration {
        match self.setup.role {
            Role::Build => BUILD_INTERVAL,
            _ if self.may_have_company() => GROUP_INTERVAL,
            _ => PROCESS_INTERVAL,
        }
    }

    /// Whether a run's group can hold more than one process.
    fn may_have_company(&self) -> bool {
        self.setup.role != Role::Run || self.setup.is_traced() || !self.setup.is_confined()
    }

    /// The processes whose use counts against the run's bounds.
    fn members(&self, subject: Subject, run: &mut Progress<'_>) -> Vec<Pid> {
        match subject {
            Subject::ForkedBy(server) if self.setup.shields_server() => {
                let find = || self.procfs.members(server).find(|&pid| pid != server);
                (run.fork, run.free_cpu) = (run.fork.or_else(find), Duration::ZERO);
                Vec::from_iter(run.fork)
            }
            _ if self.may_have_company() => self.procfs.members(subject.group()).collect(),
            _ => vec![subject.group()],
        }
    }

    fn inspect(&self, subject: Subject, run: &mut Progress<'_>) -> Option<Exceeded> {
        let members = self.members(subject, run);
        let (mut cpu, mut memory, mut tasks) = (Duration::ZERO, 0, 0);
        let mut is_stopped = false;
        for &pid in &members {
            let usage = self.procfs.usage(pid);
            cpu += CpuClock::of(pid).read();
            memory += usage.memory;
            tasks += usage.threads.max(1);
            is_stopped |= usage.is_stopped;
        }
        if let Some(tracer) = &run.tracer {
            cpu = tracer.cpu();
            // Shares shift while they are read, so a peak counts only if it lasts.
            let held = self.memory_together(&tracer.owners_of_memory());
            memory = held.min(std::mem::replace(&mut run.last_memory, held));
        }
        run.memory = run.memory.max(memory);

        let bounds = &self.setup.bounds;
        let elapsed = run.advance_clock(self.interval());
        if is_stopped {
            run.stopped += elapsed;
        }
        let wall = run.wall;
        let is_idle = self.setup.role == Role::Build
            && cpu.abs_diff(run.last_busy.0) < Duration::from_millis(5)
            && members.iter().all(|&pid| self.procfs.is_asleep(pid));
        if !is_idle {
            run.last_busy = (cpu, wall);
        }
        if wall >= run.waiting_read_at + WAITING_INTERVAL || wall > bounds.wall {
            let waits = members.iter().map(|&pid| self.procfs.waited_for_core(pid));
            let hidden =
                (run.tracer.as_ref()).map_or(Duration::ZERO, |it| it.hidden_waits(&self.procfs));
            let waits = waits.map(|it| it + hidden);
            run.waited_for_core = waits.fold(run.waited_for_core, Duration::max);
            run.waiting_read_at = wall;
        }
        let crowded = match self.setup.role {
            Role::Run => tasks > RUN_TASKS,
            Role::Build => tasks > BUILD_TASKS,
            Role::Warm(_) => tasks > RUN_TASKS || members.len() > 2,
        };
        [
            (crowded, Exceeded::Tasks),
            (memory > bounds.memory, Exceeded::Memory),
            (cpu > bounds.cpu + run.free_cpu, Exceeded::Cpu),
            (wall > self.wall_for(run) + run.free_wall, Exceeded::Wall),
            (wall > run.last_busy.1 + BUILD_IDLE, Exceeded::Idle),
        ]
        .into_iter()
        .find_map(|(passed, bound)| passed.then_some(bound))
        .or_else(|| self.too_much_output(run.outputs.map(size)))
        .or_else(|| {
            if wall < run.files_read_at + FILES_INTERVAL {
                return None;
            }
            run.files_read_at = wall;
            self.too_many_files(run, |quota| match self.setup.role {
                Role::Build => quota.named(),
                _ => quota.held_by(&members, &self.procfs, run.outputs[1]),
            })
        })
    }

    /// The memory of `processes`, in which what they share counts once.
    fn memory_together(&self, processes: &[Pid]) -> u64 {
        let anonymous = |&pid| self.procfs.deleted_maps(pid, |path| path == b"/dev/zero");
        let shared: HashSet<u64> = processes.iter().flat_map(anonymous).collect();
        let shares = processes
            .iter()
            .map(|&pid| self.procfs.share_of_memory(pid));
        shares.sum::<u64>() + shared.len() as u64 * policy::SHARED_MAP_BYTES
    }

    fn too_much_output(&self, sizes: [u64; 2]) -> Option<Exceeded> {
        let is_over = sizes.iter().any(|&size| size > self.setup.bounds.file_size);
        is_over.then_some(Exceeded::Output)
    }

    fn too_many_files(
        &self,
        run: &Progress<'_>,
        measure: impl FnOnce(&Quota) -> u64,
    ) -> Option<Exceeded> {
        let quota = self.quota.as_ref()?;
        (measure(quota).saturating_sub(run.files_before) > quota.bytes).then_some(Exceeded::Files)
    }
}

fn size(stream: BorrowedFd<'_>) -> u64 {
    rustix::fs::fstat(stream).map_or(0, |status| status.st_size as u64)
}

/// The monotonic clock, whose readings compare across processes.
fn now() -> Duration {
    clock_gettime(ClockId::Monotonic)
        .try_into()
        .unwrap_or_default()
}

/// The events of each descriptor, once one has any or `timeout` has passed.
pub fn poll<const N: usize>(
    watched: [(BorrowedFd<'_>, PollFlags); N],
    timeout: Option<Duration>,
) -> Result<[PollFlags; N]> {
    let mut watched =
        watched.map(|(descriptor, events)| PollFd::from_borrowed_fd(descriptor, events));
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, timeout.as_ref()))
        .step("wait")?;
    Ok(watched.map(|descriptor| descriptor.revents()))
}
