//! Assembles seccomp filters. A filter here gives several outcomes and is rebuilt between `vfork`
//! and `exec`, and its length is paid for in every sandbox, so it is laid out directly.

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
use libc::{c_long, sock_filter};

#[cfg(target_arch = "x86_64")]
const NATIVE_ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const NATIVE_ARCHITECTURE: u32 = 0xc000_00b7;

// Offsets in `struct seccomp_data`, on a little-endian machine.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;

/// What becomes of a call.
#[derive(Clone, Copy)]
pub enum Action {
    Allow,
    /// Fails with this error.
    Fail(i32),
    /// Returns 0 and does nothing.
    Pretend,
    /// Goes ahead once the tracer has seen it.
    Trace,
    Kill,
}

/// A test of 32 bits of an argument.
#[derive(Clone, Copy)]
pub struct Test {
    offset: u32,
    mask: u32,
    value: u32,
}

impl Test {
    /// The bits of `mask` in the `int` argument at `index` are those of `value`.
    pub fn bits(index: u32, mask: i32, value: i32) -> Self {
        Self {
            offset: ARGUMENTS + 8 * index,
            mask: mask.cast_unsigned(),
            value: value.cast_unsigned(),
        }
    }

    /// The `int` argument at `index` is `value`.
    pub fn equal(index: u32, value: i32) -> Self {
        Self::bits(index, -1, value)
    }

    /// All 64 bits of the argument at `index` are `value`.
    pub fn word(index: u32, value: u64) -> [Self; 2] {
        let low = Self::equal(index, value as i32);
        let high = Self {
            offset: low.offset + 4,
            value: (value >> 32) as u32,
            ..low
        };
        [low, high]
    }
}

/// Rules that are tried in order; the first that matches decides.
pub struct Filter(Vec<sock_filter>);

impl Filter {
    /// A filter that fails the calls of other architectures, whose numbers mean other things.
    pub fn new() -> Self {
        let mut filter = Self(Vec::new());
        filter.push(BPF_LD | BPF_W | BPF_ABS, ARCHITECTURE, 0, 0);
        filter.push(BPF_JMP | BPF_JEQ, NATIVE_ARCHITECTURE, 1, 0);
        filter.decide(Action::Fail(libc::ENOSYS));
        filter.push(BPF_LD | BPF_W | BPF_ABS, NUMBER, 0, 0);
        filter
    }

    /// Decides `calls` whatever their arguments.
    pub fn always(&mut self, calls: &[c_long], action: Action) {
        self.when(calls, &[], action);
    }

    /// Decides `calls` if all `tests` hold.
    pub fn when(&mut self, calls: &[c_long], tests: &[Test], action: Action) {
        let Some((&last, others)) = calls.split_last() else {
            return;
        };
        for (index, &call) in others.iter().enumerate() {
            self.push(BPF_JMP | BPF_JEQ, call as u32, others.len() - index, 0);
        }
        self.push(BPF_JMP | BPF_JEQ, last as u32, 0, 0);
        let mut misses = vec![self.0.len() - 1];
        for test in tests {
            self.push(BPF_LD | BPF_W | BPF_ABS, test.offset, 0, 0);
            if test.mask != u32::MAX {
                self.push(BPF_ALU | BPF_AND, test.mask, 0, 0);
            }
            misses.push(self.0.len());
            self.push(BPF_JMP | BPF_JEQ, test.value, 0, 0);
        }
        self.decide(action);
        for miss in misses {
            self.0[miss].jf = jump(self.0.len() - miss - 1);
        }
        if !tests.is_empty() {
            self.push(BPF_LD | BPF_W | BPF_ABS, NUMBER, 0, 0);
        }
    }

    /// Decides every call from number `first` on.
    pub fn numbers_from(&mut self, first: c_long, action: Action) {
        self.push(BPF_JMP | BPF_JGE, first as u32, 0, 1);
        self.decide(action);
    }

    /// Decides all other calls.
    pub fn otherwise(mut self, action: Action) -> Vec<sock_filter> {
        self.decide(action);
        self.0
    }

    fn decide(&mut self, action: Action) {
        let outcome = match action {
            Action::Allow => libc::SECCOMP_RET_ALLOW,
            Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno.cast_unsigned(),
            Action::Pretend => libc::SECCOMP_RET_ERRNO,
            Action::Trace => libc::SECCOMP_RET_TRACE,
            Action::Kill => libc::SECCOMP_RET_KILL_PROCESS,
        };
        self.push(BPF_RET, outcome, 0, 0);
    }

    fn push(&mut self, code: u32, k: u32, if_true: usize, if_false: usize) {
        self.0.push(sock_filter {
            code: code as u16,
            jt: jump(if_true),
            jf: jump(if_false),
            k,
        });
    }
}

fn jump(distance: usize) -> u8 {
    u8::try_from(distance).expect("a rule names at most 255 calls")
}

/// A filter as the kernel reads it.
pub fn to_bytes(program: &[sock_filter]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for instruction in program {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    bytes
}
