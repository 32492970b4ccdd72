//! The supervisor's side of a warm start.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::process::Pid;

use super::error::{Result, Step};
use super::spawn::Spawner;
use super::sys::CpuClock;
use super::watch::{self, Ending, Subject, Watcher};
use super::{Facts, SandboxError, WarmStart, bpf, policy, wire};

/// A native server may be the submission's own code, so it is not left unwatched for longer.
const NATIVE_IDLE: Duration = Duration::from_millis(20);

/// What an interpreter may take to load, on top of the time of a run.
const LOADING_TIME: Duration = Duration::from_secs(10);

/// A process that has loaded a program's runtime and forks a run for each request.
pub struct ForkServer {
    start: WarmStart,
    pid: Pid,
    socket: OwnedFd,
    /// Descriptor 4 of an interpreter, from which each run reads its command line.
    arguments: Option<OwnedFd>,
    /// A zero byte, then the filter that each run installs, if any.
    request: Vec<u8>,
    /// A fork does not map these pages until it touches them, but a cold run would have.
    mapped_files: u64,
    clock: CpuClock,
    /// Its CPU time up to the end of the last run. What it uses after that counts for the next.
    cpu: Duration,
    loading: Duration,
}

impl ForkServer {
    pub fn start(
        start: WarmStart,
        command: &[u8],
        spawner: &mut Spawner,
        watcher: &mut Watcher<'_>,
    ) -> Result<Self> {
        let (socket, far_end) = channel()?;
        let (arguments, far_arguments) = channel()?;
        let far_arguments = out_of_reach(far_arguments)?;
        let null = File::options().read(true).write(true).open("/dev/null");
        let null = null.step("open /dev/null")?;
        let mut loading = watcher.begin([null.as_fd(); 3]);
        if start == WarmStart::Interpreter {
            (loading.free_cpu, loading.free_wall) = (LOADING_TIME, 2 * LOADING_TIME);
        }
        let mut descriptors = vec![null.as_fd(), null.as_fd(), null.as_fd(), far_end.as_fd()];
        descriptors.extend((start == WarmStart::Interpreter).then(|| far_arguments.as_fd()));
        let pid = spawner.spawn(command, &descriptors)?;
        drop((far_end, far_arguments));
        let _held = spawner.hold_files_of(pid);

        let subject = Subject::Started(pid);
        let ready = matches!(
            watcher.wait(subject, &mut loading, Some(socket.as_fd())),
            Ok(Ending::Readable)
        ) && wire::receive::<0>(&socket, &mut [0]).is_some();
        if !ready {
            watcher.kill(subject);
            return Err(SandboxError::NotWarm);
        }
        let mut request = vec![0];
        if start == WarmStart::Interpreter && spawner.confines() {
            request.extend(bpf::to_bytes(&policy::after_fork()));
        }
        let clock = CpuClock::of(pid);
        Ok(Self {
            clock,
            cpu: clock.read(),
            loading: clock.read(),
            start,
            pid,
            socket,
            arguments: (start == WarmStart::Interpreter).then_some(arguments),
            request,
            mapped_files: watcher.procfs.usage(pid).mapped_files,
        })
    }

    pub fn subject(&self) -> Subject {
        Subject::ForkedBy(self.pid)
    }

    /// Whether the server may stay while the supervisor waits for a request on `socket`.
    pub fn may_idle(&self, socket: BorrowedFd<'_>) -> bool {
        self.start == WarmStart::Interpreter
            || watch::poll([(socket, PollFlags::IN)], Some(NATIVE_IDLE))
                .is_ok_and(|[events]| !events.is_empty())
    }

    /// Has the server fork one run. Afterwards the server is gone, unless the watcher spares it.
    pub fn run(
        &mut self,
        args: &[u8],
        streams: [BorrowedFd<'_>; 3],
        watcher: &mut Watcher<'_>,
    ) -> Result<Facts> {
        let mut run = watcher.begin(streams);
        run.free_cpu = self.cpu;
        // The extra byte tells an empty list from a closed socket.
        let has_arguments = || match &self.arguments {
            Some(socket) => wire::send(socket, &[args, b"."].concat(), &[]).is_ok(),
            None => args.is_empty(),
        };
        if !has_arguments() || wire::send(&self.socket, &self.request, &streams).is_err() {
            watcher.kill(self.subject());
            return Err(SandboxError::NotWarm);
        }
        let mut facts = watcher.watch(self.subject(), run)?;
        let before = std::mem::replace(&mut self.cpu, self.clock.read());
        facts.cpu += self.cpu.saturating_sub(before);
        facts.memory += self.mapped_files;
        facts.loading = self.loading;
        Ok(facts)
    }
}

/// The supervisor's end of a socket, and the server's.
fn channel() -> Result<(OwnedFd, OwnedFd)> {
    let (near, far) = wire::pair()?;
    // A server that does not keep up is given up on, never waited for.
    rustix::io::ioctl_fionbio(&near, true).step("make a socket")?;
    Ok((out_of_reach(near)?, far))
}

/// `descriptor` under a number that no run can have.
fn out_of_reach(descriptor: OwnedFd) -> Result<OwnedFd> {
    rustix::io::fcntl_dupfd_cloexec(descriptor, policy::RUN_DESCRIPTORS as i32)
        .step("make a socket")
}
