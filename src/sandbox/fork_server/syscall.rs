//! System calls, with no C library between.

use core::arch::asm;

/// The descriptor of the supervisor's socket.
pub const SOCKET: usize = 3;
/// That of the socket from which an interpreter's run reads its command line.
#[cfg(library)]
pub const ARGUMENTS: usize = 4;

#[cfg(target_arch = "x86_64")]
pub mod number {
    #[cfg(library)]
    pub const READ: usize = 0;
    pub const CLOSE: usize = 3;
    pub const MMAP: usize = 9;
    pub const MUNMAP: usize = 11;
    pub const GETPID: usize = 39;
    pub const SENDTO: usize = 44;
    pub const RECVMSG: usize = 47;
    pub const GETPEERNAME: usize = 52;
    pub const CLONE: usize = 56;
    pub const PRCTL: usize = 157;
    pub const GETTID: usize = 186;
    pub const EXIT_GROUP: usize = 231;
    pub const SECCOMP: usize = 317;
}

#[cfg(target_arch = "aarch64")]
pub mod number {
    pub const CLOSE: usize = 57;
    #[cfg(library)]
    pub const READ: usize = 63;
    pub const MMAP: usize = 222;
    pub const MUNMAP: usize = 215;
    pub const GETPEERNAME: usize = 205;
    pub const SENDTO: usize = 206;
    pub const RECVMSG: usize = 212;
    pub const CLONE: usize = 220;
    pub const PRCTL: usize = 167;
    pub const GETPID: usize = 172;
    pub const GETTID: usize = 178;
    pub const EXIT_GROUP: usize = 94;
    pub const SECCOMP: usize = 277;
}

/// Ends the process unless `holds`. The judge then repeats the run cold.
pub fn require(holds: bool) {
    if !holds {
        call(number::EXIT_GROUP, 125, 0, 0);
    }
}

pub fn call(number: usize, first: usize, second: usize, third: usize) -> isize {
    call_with(number, [first, second, third, 0])
}

pub fn call_with(number: usize, [first, second, third, fourth]: [usize; 4]) -> isize {
    let outcome;
    // SAFETY: every pointer that this crate passes is to a live value of the kernel's layout.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "syscall",
            inlateout("rax") number => outcome,
            in("rdi") first, in("rsi") second, in("rdx") third,
            in("r10") fourth, in("r8") 0usize, in("r9") 0usize,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "svc 0",
            in("x8") number,
            inlateout("x0") first => outcome, in("x1") second, in("x2") third,
            in("x3") fourth, in("x4") 0usize, in("x5") 0usize,
            options(nostack),
        );
    }
    outcome
}
