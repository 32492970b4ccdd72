//! The system calls that have no safe wrapper. Only a reaper and its descendants, which have one
//! thread each, make those that change the process.
#![allow(unsafe_code)]

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::time::Duration;

use libc::{c_int, c_long, sock_filter};
use rustix::process::Pid;
use rustix::thread::CpuSet;

use super::Exit;

/// The secret that sets the supervisor's calls apart from a run's. `exec` wipes it from memory
/// and registers, and a process cannot read its own filter.
#[derive(Clone, Copy)]
pub struct Key(pub u64);

impl Key {
    /// None of the keyed calls has a sixth argument.
    pub const ARGUMENT: u32 = 5;
    /// The C library's `clone` passes on only five; the third is unused with our flags.
    pub const CLONE_ARGUMENT: u32 = 2;

    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 8];
        rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty())?;
        Ok(Self(u64::from_ne_bytes(bytes)))
    }

    /// Makes a system call with the key.
    ///
    /// # Safety
    /// The arguments must be valid for `call`.
    pub unsafe fn call(self, call: c_long, [a, b, c, d]: [usize; 4]) -> io::Result<c_long> {
        // SAFETY: the caller vouches for the arguments.
        check(unsafe { libc::syscall(call, a, b, c, d, 0usize, self.0) })
    }

    /// Signals a process or, if `target` is negative, a group.
    pub fn signal(self, target: c_int, signal: c_int) -> io::Result<()> {
        // SAFETY: `kill` takes no pointers.
        unsafe { self.call(libc::SYS_kill, [target as usize, signal as usize, 0, 0]) }.map(drop)
    }

    /// Signals a process group, unless it is gone already.
    pub fn signal_group(self, group: Pid, signal: c_int) {
        let _ = self.signal(-group.as_raw_pid(), signal);
    }

    /// Lets this process run on `cores`.
    pub fn use_cores(self, cores: &CpuSet) -> io::Result<()> {
        let arguments = [
            0,
            size_of::<CpuSet>(),
            std::ptr::from_ref(cores) as usize,
            0,
        ];
        // SAFETY: a `CpuSet` is the kernel's mask, which the call only reads.
        unsafe { self.call(libc::SYS_sched_setaffinity, arguments) }.map(drop)
    }
}

pub fn check<T: Into<i64> + Copy>(outcome: T) -> io::Result<T> {
    match outcome.into() {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(outcome),
    }
}

pub fn exit(code: c_int) -> ! {
    // SAFETY: it ends the process without running the host program's exit handlers.
    unsafe { libc::_exit(code) }
}

/// Runs `child` in a copy of this process.
///
/// # Safety
/// The process must have one thread.
pub unsafe fn fork(child: impl FnOnce()) -> io::Result<Pid> {
    // SAFETY: with one thread, the copy's locks are all free.
    match Pid::from_raw(check(unsafe { libc::fork() })?) {
        Some(pid) => Ok(pid),
        None => {
            child();
            exit(0)
        }
    }
}

pub fn unshare_namespaces() -> io::Result<()> {
    use libc::{CLONE_NEWIPC, CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER};
    let all = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
    // SAFETY: the table of descriptors stays shared, so none becomes invalid.
    check(unsafe { libc::unshare(all) }).map(drop)
}

/// Lets go of the socket, has the kernel reap orphans, and sleeps until it is killed.
///
/// # Safety
/// The process must have one thread.
pub unsafe fn idle_as_init() -> ! {
    // SAFETY: this never returns, and no other thread can use the descriptor afterwards.
    unsafe {
        libc::close(libc::STDIN_FILENO);
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        loop {
            libc::pause();
        }
    }
}

/// A signal that the user's shell ignores would otherwise stay ignored in every run.
pub fn reset_signals() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Closes all but the standard streams.
///
/// # Safety
/// No value of this process may own any other descriptor.
pub unsafe fn close_inherited_descriptors() -> io::Result<()> {
    let open: Vec<c_int> = std::fs::read_dir("/proc/self/fd")?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open
        .into_iter()
        .filter(|&number| number > libc::STDERR_FILENO)
    {
        // SAFETY: the caller vouches that it has no owner.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Blocks exactly `signals`, and returns their set.
pub fn block_only(signals: &[c_int]) -> io::Result<libc::sigset_t> {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before anything reads it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for &signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        check(libc::sigprocmask(
            libc::SIG_SETMASK,
            set.as_ptr(),
            std::ptr::null_mut(),
        ))?;
        Ok(set.assume_init())
    }
}

/// A descriptor that is readable once a child has ended.
pub fn child_signals() -> io::Result<OwnedFd> {
    let set = block_only(&[libc::SIGCHLD])?;
    // SAFETY: the set is initialised, and the new descriptor has no other owner.
    unsafe {
        let descriptor = libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK);
        Ok(OwnedFd::from_raw_fd(check(descriptor)?))
    }
}

/// A child that has ended, as the kernel accounts for it.
pub struct Reaped {
    pub pid: Pid,
    pub exit: Exit,
    pub cpu: Duration,
    pub memory: u64,
}

/// Reaps a child in `group`; none if there is none or, without `block`, none has ended.
pub fn reap(group: Pid, block: bool) -> Option<Reaped> {
    wait(-group.as_raw_pid(), block).map(|(_, reaped)| reaped)
}

/// The status of the child or traced thread that `which` selects and, if it has ended, its account.
pub fn wait(which: c_int, block: bool) -> Option<(c_int, Reaped)> {
    let (mut status, mut usage) = (0, MaybeUninit::<libc::rusage>::zeroed());
    let options = if block { 0 } else { libc::WNOHANG };
    // SAFETY: both pointers are valid for writing, and all zeros is a valid `rusage`.
    let (pid, usage) = unsafe {
        let pid = libc::wait4(
            which,
            &mut status,
            options | libc::__WALL,
            usage.as_mut_ptr(),
        );
        (pid, usage.assume_init())
    };
    let span = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let reaped = Reaped {
        pid: Pid::from_raw(pid.max(0))?,
        exit: match libc::WIFSIGNALED(status) {
            true => Exit::Signal(libc::WTERMSIG(status)),
            false => Exit::Code(libc::WEXITSTATUS(status)),
        },
        cpu: span(usage.ru_utime) + span(usage.ru_stime),
        memory: usage.ru_maxrss as u64 * 1024,
    };
    Some((status, reaped))
}

/// The clock of the CPU time of all threads of a process.
#[derive(Clone, Copy)]
pub struct CpuClock(Option<libc::clockid_t>);

impl CpuClock {
    pub fn of(pid: Pid) -> Self {
        let mut clock = 0;
        // SAFETY: the pointer is valid for writing.
        let found = unsafe { libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) } == 0;
        Self(found.then_some(clock))
    }

    /// Whether the id was that of a process, and not of a further thread.
    pub fn is_of_a_process(self) -> bool {
        self.0.is_some()
    }

    /// Zero once the process is gone.
    pub fn read(self) -> Duration {
        let mut time = libc::timespec::default();
        if let Some(clock) = self.0 {
            // SAFETY: the pointer is valid for writing.
            unsafe { libc::clock_gettime(clock, &mut time) };
        }
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}

pub fn landlock_abi() -> io::Result<u32> {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    };
    check(version).map(|version| version as u32)
}

/// A Landlock ruleset that refuses these `rights` on files, wherever no rule grants them.
pub fn new_ruleset(rights: u64, key: Key) -> io::Result<OwnedFd> {
    let arguments = [&raw const rights as usize, size_of::<u64>(), 0, 0];
    // SAFETY: the kernel only reads `rights`, and the new descriptor has no other owner.
    unsafe {
        let ruleset = key.call(libc::SYS_landlock_create_ruleset, arguments)?;
        Ok(OwnedFd::from_raw_fd(ruleset as c_int))
    }
}

/// Grants `rights` on `place` and on everything beneath it.
pub fn add_rule(ruleset: &OwnedFd, place: &OwnedFd, rights: u64, key: Key) -> io::Result<()> {
    const PATH_BENEATH: usize = 1;
    #[repr(C, packed)]
    struct PathBeneath(u64, c_int);
    let rule = PathBeneath(rights, place.as_raw_fd());
    let ruleset = ruleset.as_raw_fd() as usize;
    let arguments = [ruleset, PATH_BENEATH, &raw const rule as usize, 0];
    // SAFETY: the kernel only reads the rule, which has its layout.
    unsafe { key.call(libc::SYS_landlock_add_rule, arguments) }.map(drop)
}

pub fn enter_landlock(ruleset: &OwnedFd, key: Key) -> io::Result<()> {
    let arguments = [ruleset.as_raw_fd() as usize, 0, 0, 0];
    // SAFETY: the call takes no pointers.
    unsafe { key.call(libc::SYS_landlock_restrict_self, arguments) }.map(drop)
}

/// Sets how the programs that this process starts are laid out in memory. A host may refuse.
pub fn add_personality(flag: c_int) {
    const ASK: libc::c_ulong = 0xffff_ffff;
    // SAFETY: the call takes no pointers, and these flags change nothing until an `exec`.
    unsafe { libc::personality((libc::personality(ASK) | flag) as libc::c_ulong) };
}

pub fn install_filter(filter: &[sock_filter], key: Key) -> io::Result<()> {
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_ptr().cast_mut(),
    };
    let mode = libc::SECCOMP_SET_MODE_FILTER as usize;
    // SAFETY: the kernel only reads the program, which outlives the call.
    unsafe { key.call(libc::SYS_seccomp, [mode, 0, &raw const program as usize, 0]) }.map(drop)
}

/// `rustix` assumes that no group is 0, but that of kernel threads is.
pub fn group_of(pid: Pid) -> Option<Pid> {
    // SAFETY: the call takes no pointers.
    Pid::from_raw(unsafe { libc::getpgid(pid.as_raw_pid()) }.max(0))
}

/// Lets go of the code and constants that this process has touched, and has them come back in
/// small pieces. Left alone, the kernel maps up to 2 MiB around each page that is used.
pub fn shed_file_pages() {
    const PIECE: usize = 16 << 10;

    extern "C" fn shed(object: *mut libc::dl_phdr_info, _: usize, _: *mut libc::c_void) -> c_int {
        // SAFETY: the loader passes a valid object with that many headers.
        let (base, headers) = unsafe {
            let object = &*object;
            let headers = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
            (object.dlpi_addr, headers)
        };
        let page = rustix::param::page_size();
        let piece = PIECE.max(page);
        let unchanged = |header: &&libc::Elf64_Phdr| {
            header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0
        };
        for header in headers.iter().filter(unchanged) {
            let start = (base + header.p_vaddr) as usize;
            let end = (start + header.p_filesz as usize) / page * page;
            let start = start.next_multiple_of(page).min(end);
            // SAFETY: these pages were never written, so they come back from their file as they
            // are. The other advice only makes neighbours differ, which keeps their mappings apart.
            unsafe {
                for at in (start..end).step_by(2 * piece) {
                    libc::madvise(at as _, piece.min(end - at), libc::MADV_DONTDUMP);
                }
                libc::madvise(start as _, end - start, libc::MADV_DONTNEED);
            }
        }
        0
    }

    // SAFETY: the callback has the signature that the loader expects.
    unsafe { libc::dl_iterate_phdr(Some(shed), std::ptr::null_mut()) };
}
