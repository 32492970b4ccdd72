//! Forks a runtime that has several threads, such as the JVM, on x86-64.
//!
//! A signal parks each other thread for good, and the kernel saves its registers on its stack. A
//! fork has those stacks, so it starts a thread on each and has that return from the signal.
//!
//! The C library's record of a thread keeps the old id, which the locks that it holds name too.

use core::arch::asm;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::SeqCst;

use crate::syscall::{call, call_with, number, require};

const OPEN: usize = 2;
const RT_SIGACTION: usize = 13;
const RT_SIGPROCMASK: usize = 14;
const RT_SIGRETURN: usize = 15;
const PAUSE: usize = 34;
const NANOSLEEP: usize = 35;
const KILL: usize = 62;
const SET_TID_ADDRESS: usize = 218;
const CLOCK_GETTIME: usize = 228;

/// The C library keeps this signal for itself, and so lets no thread block it.
const SIGNAL: usize = 33;
/// `SA_SIGINFO | SA_RESTORER | SA_RESTART`.
const ACTION_FLAGS: usize = 0x4 | 0x400_0000 | 0x1000_0000;
/// `CLONE_VM`, `_FS`, `_FILES`, `_SIGHAND`, `_THREAD`, `_SYSVSEM`, `_SETTLS` and `_CHILD_CLEARTID`.
const THREAD_FLAGS: usize = 0xf00 | 0x1_0000 | 0x4_0000 | 0x8_0000 | 0x20_0000;
const PR_GET_TID_ADDRESS: usize = 40;
const CLOCK_PROCESS_CPUTIME_ID: usize = 2;
const MILLISECOND: usize = 1_000_000;

/// For each parked thread: its saved registers, its thread-local storage and its [`exit_word`].
static THREADS: [[AtomicUsize; 3]; 64] = [const { [const { AtomicUsize::new(0) }; 3] }; 64];
static CLAIMED: AtomicUsize = AtomicUsize::new(0);
static PARKED: AtomicUsize = AtomicUsize::new(0);

/// All threads but the one that forks.
pub struct Parked {
    own_exit_word: usize,
}

impl Parked {
    /// None if there is no other thread.
    pub fn all() -> Option<Self> {
        if count()? == 1 {
            return None;
        }
        await_quiet();
        let action = [park as *const () as usize, ACTION_FLAGS, 0, usize::MAX];
        let only = 1usize << (SIGNAL - 1);
        require(call_with(RT_SIGACTION, [SIGNAL, &raw const action as usize, 0, 8]) == 0);
        require(call_with(RT_SIGPROCMASK, [0, &raw const only as usize, 0, 8]) == 0);
        // A parked thread blocks every signal, so the kernel gives each to one that is not.
        let process = call(number::GETPID, 0, 0, 0) as usize;
        while count() != Some(PARKED.load(SeqCst) + 1) {
            require(call(KILL, process, SIGNAL, 0) == 0);
            sleep(MILLISECOND / 10);
        }
        let own_exit_word = exit_word();
        Some(Self { own_exit_word })
    }

    /// Starts them again, in a fork.
    pub fn resume(&self) {
        call(SET_TID_ADDRESS, self.own_exit_word, 0, 0);
        for [registers, storage, exit_word] in THREADS.iter().take(PARKED.load(SeqCst)) {
            let outcome: isize;
            // SAFETY: the new thread runs no code of ours. Its stack is the frame of the signal,
            // from which the kernel restores all that the thread had when it was parked.
            unsafe {
                asm!(
                    "syscall",
                    "test rax, rax",
                    "jnz 2f",
                    "mov eax, {sigreturn}",
                    "syscall",
                    "2:",
                    sigreturn = const RT_SIGRETURN,
                    inlateout("rax") number::CLONE => outcome,
                    in("rdi") THREAD_FLAGS, in("rsi") registers.load(SeqCst), in("rdx") 0usize,
                    in("r10") exit_word.load(SeqCst), in("r8") storage.load(SeqCst),
                    lateout("rcx") _, lateout("r11") _,
                );
            }
            require(outcome > 0);
        }
    }
}

extern "C" fn park(_: i32, _: usize, registers: usize) -> ! {
    let storage: usize;
    // SAFETY: by the ABI, the first word of a thread's storage is its own address.
    unsafe { asm!("mov {}, fs:0", out(reg) storage, options(nostack, readonly)) };
    let record = THREADS.get(CLAIMED.fetch_add(1, SeqCst));
    require(record.is_some());
    let values = [registers, storage, exit_word()];
    for (field, value) in record.into_iter().flatten().zip(values) {
        field.store(value, SeqCst);
    }
    PARKED.fetch_add(1, SeqCst);
    loop {
        call(PAUSE, 0, 0, 0);
    }
}

/// The address that the kernel clears when this thread ends, which wakes whoever joins it.
fn exit_word() -> usize {
    let mut address = 0usize;
    require(
        call(
            number::PRCTL,
            PR_GET_TID_ADDRESS,
            &raw mut address as usize,
            0,
        ) == 0,
    );
    address
}

/// How many threads this process has.
fn count() -> Option<usize> {
    const NAME: &[u8] = b"\nThreads:\t";
    let mut status = [0u8; 8192];
    let file = call(OPEN, c"/proc/self/status".as_ptr() as usize, 0, 0) as usize;
    call(
        number::READ,
        file,
        status.as_mut_ptr() as usize,
        status.len(),
    );
    call(number::CLOSE, file, 0, 0);
    let start = status.windows(NAME.len()).position(|it| it == NAME)? + NAME.len();
    let digits = status
        .iter()
        .skip(start)
        .take_while(|it| it.is_ascii_digit());
    Some(digits.fold(0, |count, digit| count * 10 + usize::from(digit - b'0')))
}

/// Lets a just-in-time compiler finish, since each run would otherwise repeat its work.
fn await_quiet() {
    let cpu = || {
        let mut time = [0usize; 2];
        call(
            CLOCK_GETTIME,
            CLOCK_PROCESS_CPUTIME_ID,
            &raw mut time as usize,
            0,
        );
        time[0] * 1000 * MILLISECOND + time[1]
    };
    for _ in 0..200 {
        let before = cpu();
        // The kernel brings the time of running threads up to date only at each tick.
        sleep(10 * MILLISECOND);
        if cpu() - before < MILLISECOND {
            return;
        }
    }
}

fn sleep(nanoseconds: usize) {
    let time = [0, nanoseconds];
    call(NANOSLEEP, &raw const time as usize, 0, 0);
}
