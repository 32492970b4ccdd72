//! Which system calls a run may make. A refused call returns an error, so that a new C library
//! which tries a new call falls back on an old one.

use libc::*;

use super::bpf::{Action, Filter, Test};
use super::sys::Key;
use super::wire::Setup;
use super::{Role, WarmStart, hard_limits};

/// Few enough that pipes, sockets and epoll watches cannot hide much memory. The filter needs it
/// to be a power of two.
pub const RUN_DESCRIPTORS: u64 = 64;

/// Shared anonymous memory stays allocated after it has left the resident set. So only a run of
/// several processes gets any, in maps below this size that each count in full.
pub const SHARED_MAP_BYTES: u64 = 1 << 20;

/// Lists calls; those after the semicolon exist only on x86-64.
macro_rules! calls {
    ($($name:ident)* $(; $($legacy:ident)*)?) => {
        &[$($name,)* $($(#[cfg(target_arch = "x86_64")] $legacy,)*)?]
    };
}

/// Calls that act on the caller alone, or on descriptors that it already has.
const HARMLESS: &[c_long] = calls![
    SYS_read SYS_write SYS_readv SYS_writev SYS_pread64 SYS_pwrite64 SYS_preadv SYS_pwritev
    SYS_preadv2 SYS_pwritev2 SYS_lseek SYS_close SYS_dup SYS_dup3 SYS_pipe2 SYS_ftruncate
    SYS_fsync SYS_fdatasync SYS_copy_file_range SYS_getdents64
    SYS_recvfrom SYS_recvmsg SYS_shutdown SYS_getsockname SYS_getpeername SYS_getsockopt
    SYS_fstat SYS_newfstatat SYS_statx SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2
    SYS_readlinkat SYS_getcwd SYS_chdir SYS_fchdir
    SYS_brk SYS_munmap SYS_mremap SYS_mprotect SYS_msync SYS_membarrier SYS_mlock SYS_munlock
    SYS_futex SYS_set_tid_address SYS_set_robust_list SYS_rseq SYS_sched_yield
    SYS_sched_getaffinity SYS_sched_getparam SYS_sched_getscheduler SYS_sched_get_priority_min
    SYS_sched_get_priority_max SYS_getcpu SYS_getpriority
    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend
    SYS_rt_sigtimedwait SYS_sigaltstack SYS_signalfd4 SYS_restart_syscall
    SYS_clock_gettime SYS_clock_getres SYS_clock_nanosleep SYS_nanosleep SYS_gettimeofday
    SYS_times SYS_getrusage SYS_getitimer SYS_setitimer SYS_timer_create SYS_timer_settime
    SYS_timer_gettime SYS_timer_getoverrun SYS_timer_delete SYS_timerfd_create
    SYS_timerfd_settime SYS_timerfd_gettime
    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_eventfd2
    SYS_getpid SYS_gettid SYS_getppid SYS_getpgid SYS_getsid SYS_getuid SYS_geteuid SYS_getgid
    SYS_getegid SYS_getresuid SYS_getresgid SYS_getgroups SYS_uname SYS_sysinfo SYS_getrandom
    SYS_wait4 SYS_waitid SYS_exit SYS_exit_group;
    SYS_arch_prctl SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_creat SYS_dup2
    SYS_pipe SYS_poll SYS_select SYS_epoll_create SYS_epoll_wait SYS_time SYS_alarm SYS_pause
    SYS_getrlimit SYS_getpgrp
];

/// The paths in these are checked by the mounts or by Landlock.
const MOVING_FILES: &[c_long] = calls![
    SYS_unlinkat SYS_renameat SYS_renameat2; SYS_rmdir SYS_unlink SYS_rename
];

/// Calls that programs make on their own files and that Landlock cannot keep to those files.
const MARKING_FILES: &[c_long] = calls![
    SYS_fchmod SYS_fchmodat SYS_utimensat; SYS_chmod SYS_utime SYS_utimes
];

const READING_ATTRIBUTES: &[c_long] = calls![
    SYS_getxattr SYS_lgetxattr SYS_fgetxattr SYS_listxattr SYS_llistxattr SYS_flistxattr
];

const STARTING_PROCESSES: &[c_long] = calls![SYS_execve; SYS_fork SYS_vfork];

const SIGNALLING: &[c_long] = calls![
    SYS_kill SYS_tkill SYS_tgkill SYS_rt_sigqueueinfo SYS_rt_tgsigqueueinfo
];

/// What the supervisor does for a run, and no run may do.
const KEYED: &[c_long] = calls![
    SYS_execve SYS_setpgid SYS_kill SYS_seccomp SYS_sched_setaffinity SYS_ptrace
    SYS_landlock_create_ruleset SYS_landlock_add_rule SYS_landlock_restrict_self
];

const NEW_NAMESPACES: c_int = CLONE_NEWNS
    | CLONE_NEWCGROUP
    | CLONE_NEWUTS
    | CLONE_NEWIPC
    | CLONE_NEWUSER
    | CLONE_NEWPID
    | CLONE_NEWNET;

/// The flags with which the fork server makes a run.
const SIBLING: c_int = CLONE_PARENT | SIGCHLD;

/// The filter of a supervisor and of all its runs.
pub fn resident(setup: &Setup, key: Key) -> Vec<sock_filter> {
    let mut filter = Filter::new();
    filter.always(HARMLESS, Action::Allow);
    if let Role::Warm(_) = setup.role {
        // V8 asks for this on its heap, which a fork would then lack.
        let left_out = Test::equal(2, MADV_DONTFORK);
        filter.when(&[SYS_madvise], &[left_out], Action::Pretend);
    }
    keep_memory_countable(&mut filter, setup.is_traced());
    restrict_opening(&mut filter, setup.quota.is_some());
    if setup.quota.is_some() {
        allow_changing_files(&mut filter, setup.role != Role::Build && !setup.is_traced());
    }
    filter.always(&[SYS_umask], Action::Allow);
    restrict_descriptor_commands(&mut filter);
    restrict_sockets(&mut filter);
    filter.when(KEYED, &Test::word(Key::ARGUMENT, key.0), Action::Allow);
    restrict_process_settings(&mut filter);
    filter.when(
        &[SYS_clone],
        &Test::word(Key::CLONE_ARGUMENT, key.0),
        Action::Allow,
    );
    match setup.role {
        Role::Run if setup.is_traced() => allow_processes(&mut filter, setup.filters_signals()),
        Role::Run => allow_threads(&mut filter),
        Role::Build => allow_compilers(&mut filter),
        Role::Warm(start) => allow_fork_server(&mut filter, start),
    }
    // The PID namespace, Landlock, the tracer or `own_signals` keeps these inside the run.
    filter.always(SIGNALLING, Action::Allow);
    // Libraries probe for newer calls and expect this answer. So do `clone3` and `openat2`, whose
    // flags a filter cannot read. It also covers the x32 numbers.
    filter.numbers_from(SYS_pidfd_send_signal, Action::Fail(ENOSYS));
    filter.otherwise(Action::Fail(EPERM))
}

fn keep_memory_countable(filter: &mut Filter, may_share: bool) {
    // Pages from a host's reserved pool of huge pages are never in the resident set.
    let reserved = Test::bits(3, MAP_HUGETLB, MAP_HUGETLB);
    filter.when(&[SYS_mmap], &[reserved], Action::Fail(EPERM));
    let shared = Test::bits(3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED | MAP_ANONYMOUS);
    if may_share {
        let [_, high] = Test::word(1, 0);
        let low = Test::bits(1, -(SHARED_MAP_BYTES as c_int), 0);
        filter.when(&[SYS_mmap], &[shared, low, high], Action::Allow);
    }
    filter.when(&[SYS_mmap], &[shared], Action::Fail(EPERM));
    // Such advice can evict library pages that other runs are using.
    filter.when(
        &[SYS_madvise],
        &[Test::equal(2, MADV_PAGEOUT)],
        Action::Pretend,
    );
    filter.always(&[SYS_fadvise64], Action::Pretend);
    filter.always(&[SYS_mmap, SYS_madvise], Action::Allow);
    // With these, each byte in a socket can hold on to a page. On this error, libraries copy.
    filter.always(&[SYS_sendfile, SYS_splice], Action::Fail(EINVAL));
    // It can reserve disk space past the limit on file size.
    filter.always(&[SYS_fallocate], Action::Fail(EOPNOTSUPP));
}

fn restrict_opening(filter: &mut Filter, may_write: bool) {
    let refuse = Action::Fail(EACCES);
    for (call, flags) in [
        (calls![SYS_openat] as &[c_long], 2),
        (calls![; SYS_open], 1),
    ] {
        // Before its third version, Landlock lets these empty a file that cannot be written.
        filter.when(
            call,
            &[Test::bits(flags, O_ACCMODE | O_TRUNC, O_TRUNC)],
            refuse,
        );
        filter.when(call, &[Test::bits(flags, O_ACCMODE, O_ACCMODE)], refuse);
        if !may_write {
            filter.when(call, &[Test::bits(flags, O_TMPFILE, O_TMPFILE)], refuse);
        }
        filter.always(call, Action::Allow);
    }
}

fn allow_changing_files(filter: &mut Filter, is_alone: bool) {
    filter.always(MOVING_FILES, Action::Allow);
    filter.always(MARKING_FILES, Action::Pretend);
    // With this answer, a copy goes on without them.
    filter.always(READING_ATTRIBUTES, Action::Fail(EOPNOTSUPP));
    // A folder that its owner cannot read or write could be neither measured nor emptied.
    let owner = S_IRWXU as c_int;
    filter.when(&[SYS_umask], &[Test::bits(0, owner, 0)], Action::Allow);
    filter.always(&[SYS_umask], Action::Pretend);
    for (call, mode) in [
        (calls![SYS_mkdirat] as &[c_long], 2),
        (calls![; SYS_mkdir], 1),
    ] {
        filter.when(call, &[Test::bits(mode, owner, owner)], Action::Allow);
    }
    // A real lock could be on a library, where other runs would see it. One process needs none.
    if is_alone {
        filter.always(&[SYS_flock], Action::Pretend);
        for command in [F_GETLK, F_SETLK, F_SETLKW] {
            filter.when(&[SYS_fcntl], &[Test::equal(1, command)], Action::Pretend);
        }
    }
}

/// The other commands signal other processes, take locks and leases, or grow pipes.
fn restrict_descriptor_commands(filter: &mut Filter) {
    for command in [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL] {
        filter.when(&[SYS_fcntl], &[Test::equal(1, command)], Action::Allow);
    }
    for command in [FIONREAD, FIONBIO, FIOCLEX, FIONCLEX] {
        filter.when(
            &[SYS_ioctl],
            &[Test::equal(1, command as c_int)],
            Action::Allow,
        );
    }
    filter.always(&[SYS_ioctl], Action::Fail(ENOTTY));
    // With this flag, a thread gets descriptors of its own.
    let shared = Test::bits(2, CLOSE_RANGE_UNSHARE as c_int, 0);
    filter.when(&[SYS_close_range], &[shared], Action::Allow);
}

/// Event loops and Java's file classes need a pair of sockets, which leads nowhere else.
fn restrict_sockets(filter: &mut Filter) {
    // A datagram pair could send to any socket's address.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        let connected = [Test::equal(0, AF_UNIX), Test::bits(1, 0xf, kind)];
        filter.when(&[SYS_socketpair], &connected, Action::Allow);
    }
    for timeout in [SO_RCVTIMEO, SO_SNDTIMEO] {
        let option = [Test::equal(1, SOL_SOCKET), Test::equal(2, timeout)];
        filter.when(&[SYS_setsockopt], &option, Action::Allow);
    }
    // Nothing needs urgent data, and the kernel's code for it has had holes.
    filter.when(&[SYS_sendto], &[Test::bits(3, MSG_OOB, 0)], Action::Allow);
    // The other options can grow a socket's buffers.
    filter.always(&[SYS_setsockopt], Action::Pretend);
}

fn restrict_process_settings(filter: &mut Filter) {
    let own = Test::equal(0, 0);
    let [low, high] = Test::word(2, 0);
    // With no new limit, the call only reads.
    filter.when(&[SYS_prlimit64], &[own, low, high], Action::Allow);
    // A core limit of 0 would let a crash reporter store the run's memory.
    let core = Test::equal(1, RLIMIT_CORE as c_int);
    filter.when(&[SYS_prlimit64], &[own, core], Action::Pretend);
    if hard_limits::stack().is_some() {
        // Programs ask for an unlimited stack, and must not fail because this host has none.
        let stack = Test::equal(1, RLIMIT_STACK as c_int);
        filter.when(&[SYS_prlimit64], &[own, stack], Action::Pretend);
    }
    filter.when(&[SYS_prlimit64], &[own], Action::Allow);
    // A run that made itself wait for a core would look like the victim of a busy host.
    filter.when(&[SYS_sched_setaffinity], &[own], Action::Pretend);
    filter.when(&[SYS_setpriority], &[Test::equal(1, 0)], Action::Pretend);
    // Mono sets each thread's policy, and says so on standard output if that fails.
    filter.always(&[SYS_sched_setscheduler], Action::Pretend);
    for option in [PR_SET_NAME, PR_GET_NAME, PR_GET_TID_ADDRESS] {
        filter.when(&[SYS_prctl], &[Test::equal(0, option)], Action::Allow);
    }
    let die_with_parent = [Test::equal(0, PR_SET_PDEATHSIG), Test::equal(1, SIGKILL)];
    filter.when(&[SYS_prctl], &die_with_parent, Action::Allow);
    filter.always(&[SYS_prctl], Action::Fail(EINVAL));
}

fn allow_threads(filter: &mut Filter) {
    // A thread with descriptors of its own would multiply the limit on them.
    let thread = CLONE_THREAD | CLONE_FILES;
    let refused = NEW_NAMESPACES | CLONE_UNTRACED;
    filter.when(
        &[SYS_clone],
        &[Test::bits(0, thread | refused, thread)],
        Action::Allow,
    );
}

fn allow_processes(filter: &mut Filter, checks_signals: bool) {
    allow_threads(filter);
    filter.always(STARTING_PROCESSES, Action::Allow);
    let refused = NEW_NAMESPACES | CLONE_UNTRACED | CLONE_PARENT | CLONE_THREAD;
    filter.when(&[SYS_clone], &[Test::bits(0, refused, 0)], Action::Allow);
    // The run is found and killed by its one process group.
    filter.always(&[SYS_setpgid, SYS_setsid], Action::Pretend);
    if checks_signals {
        filter.always(SIGNALLING, Action::Trace);
    }
}

fn allow_compilers(filter: &mut Filter) {
    filter.always(STARTING_PROCESSES, Action::Allow);
    filter.always(&[SYS_flock], Action::Pretend);
    filter.when(
        &[SYS_clone],
        &[Test::bits(0, NEW_NAMESPACES, 0)],
        Action::Allow,
    );
}

/// A warm run that would act differently from a cold one is killed, and so is repeated cold.
fn allow_fork_server(filter: &mut Filter, start: WarmStart) {
    allow_threads(filter);
    filter.when(&[SYS_clone], &[Test::equal(0, SIBLING)], Action::Allow);
    // Descriptors in transit count against no limit, so only the supervisor may send them. It
    // uses a socket with a number that no run can have.
    let of_a_run = Test::bits(0, -(RUN_DESCRIPTORS as c_int), 0);
    filter.when(&[SYS_sendmsg], &[of_a_run], Action::Fail(EPERM));
    filter.always(&[SYS_sendmsg], Action::Allow);
    match start {
        WarmStart::Native => filter.always(SIGNALLING, Action::Kill),
        WarmStart::Interpreter => filter.when(&[SYS_seccomp], &[Test::equal(1, 0)], Action::Allow),
    }
}

/// What an interpreter's fork server adds to each run, to take back its own rights.
pub fn after_fork() -> Vec<sock_filter> {
    let mut filter = Filter::new();
    filter.always(&[SYS_seccomp], Action::Kill);
    filter.always(SIGNALLING, Action::Kill);
    filter.when(&[SYS_clone], &[Test::equal(0, SIBLING)], Action::Kill);
    filter.otherwise(Action::Allow)
}

/// What a run adds where neither a PID namespace nor Landlock keeps its signals to itself.
pub fn own_signals(pid: pid_t) -> Vec<sock_filter> {
    let mut filter = Filter::new();
    filter.when(SIGNALLING, &[Test::equal(0, pid)], Action::Allow);
    // 0 is the run's own process group.
    filter.when(&[SYS_kill], &[Test::equal(0, 0)], Action::Allow);
    filter.always(SIGNALLING, Action::Fail(EPERM));
    filter.otherwise(Action::Allow)
}
