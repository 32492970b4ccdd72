//! Reads a run's command line for the Java driver, since Java cannot name a descriptor.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicUsize};

use crate::syscall::{ARGUMENTS, call, number};

static MESSAGE: [AtomicU8; 128 << 10] = [const { AtomicU8::new(0) }; 128 << 10];
static LENGTH: AtomicUsize = AtomicUsize::new(0);
static NEXT: AtomicUsize = AtomicUsize::new(0);

#[unsafe(export_name = "Java_PourjudgeWarm_nextByte")]
extern "C" fn next_byte() -> i32 {
    let next = NEXT.load(Relaxed);
    NEXT.store(next + 1, Relaxed);
    if next == 0 {
        let length = call(
            number::READ,
            ARGUMENTS,
            MESSAGE.as_ptr() as usize,
            MESSAGE.len(),
        );
        LENGTH.store(length.max(0) as usize, Relaxed);
        call(number::CLOSE, ARGUMENTS, 0, 0);
    }
    let byte = MESSAGE.get(next).filter(|_| next < LENGTH.load(Relaxed));
    byte.map_or(-1, |it| it.load(Relaxed).into())
}
