//! The fork server: a constructor that turns the process it is loaded into into a source of runs.
//!
//! `build.rs` compiles this folder by itself. It ends up inside submissions, so it uses no library
//! and defines no symbol that could clash with theirs.
//!
//! If descriptor 3 is the supervisor's socket, the constructor says that it is ready and forks for
//! each request. It returns only in the forks, which go on to run the program. A request carries
//! the three standard streams, one unused byte, and then a seccomp filter or nothing.
//! An interpreter, which also has descriptor 4, starts this by sending itself signal 40.
//!
//! Before that, and in cold runs too, it extends the stack if the host's hard limit is too low.
#![no_std]

#[cfg(all(library, target_arch = "x86_64"))]
mod descriptors;
#[cfg(library)]
mod java;
mod syscall;
#[cfg(all(library, target_arch = "x86_64"))]
mod threads;

use core::arch::global_asm;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use syscall::{SOCKET, call, call_with, number, require};

const STREAMS: [u32; 3] = [0, 1, 2];
const CLONE_PARENT: usize = 0x8000;
const SIGKILL: usize = 9;
const SIGCHLD: usize = 17;
const PR_SET_PDEATHSIG: usize = 1;
const SECCOMP_SET_MODE_FILTER: usize = 1;
const PROT_READ_WRITE: usize = 3;
/// `MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE`.
const MAP_FRESH_HERE: usize = 0x2 | 0x20 | 0x4000 | 0x10_0000;
const STACK_SETTING: &[u8] = b"POURJUDGE_STACK_BYTES=";

/// `struct iovec`.
#[repr(C)]
struct Part(*mut u8, usize);

/// `struct msghdr`.
#[repr(C)]
struct Message {
    name: Part,
    parts: *const Part,
    part_count: usize,
    control: *mut Rights,
    control_length: usize,
    flags: i32,
}

/// `struct cmsghdr` with three descriptors.
#[repr(C)]
struct Rights {
    header: [usize; 2],
    streams: [u32; 3],
}

/// `struct sock_fprog`.
#[repr(C)]
struct Filter(u16, *const u8);

// The priority puts it before the program's own constructors.
#[used]
#[unsafe(link_section = ".init_array.00100")]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    // Any other thread's stack has the size that its maker chose.
    let is_main_thread = || call(number::GETTID, 0, 0, 0) == call(number::GETPID, 0, 0, 0);
    if let Some(size) = wanted_stack().filter(|_| is_main_thread()) {
        extend_stack(size);
        set_thread_stacks(size);
    }
    #[cfg(library)]
    if is_socket(syscall::ARGUMENTS) {
        // Serving from here would leave each fork the rest of loading the library.
        return set_handler(Some(serve_at_signal));
    }
    // A cold run has no such socket.
    if is_socket(SOCKET) {
        serve();
    }
}

fn is_socket(descriptor: usize) -> bool {
    let (mut address, mut length) = ([0usize; 2], 16u32);
    call(
        number::GETPEERNAME,
        descriptor,
        &raw mut address as usize,
        &raw mut length as usize,
    ) == 0
}

/// Sets what the signal does with which an interpreter starts the server.
#[cfg(library)]
fn set_handler(handler: Option<extern "C" fn()>) {
    unsafe extern "C" {
        fn signal(number: i32, handler: Option<extern "C" fn()>);
    }
    // SAFETY: the handler is a function of this library, which is never unloaded.
    unsafe { signal(40, handler) };
}

#[cfg(library)]
extern "C" fn serve_at_signal() {
    set_handler(None);
    serve();
}

/// Returns in each run. Java, which cannot send a signal, calls it.
#[cfg_attr(library, unsafe(export_name = "Java_PourjudgeWarm_fork"))]
extern "C" fn serve() {
    let (runtime, ready) = (Runtime::pause(), 0u8);
    require(call(number::SENDTO, SOCKET, &raw const ready as usize, 1) == 1);
    prepare_iostreams();
    loop {
        // The kernel gives the streams that arrive the lowest free numbers, which are then theirs.
        for stream in STREAMS {
            call(number::CLOSE, stream as usize, 0, 0);
        }
        let mut request = MaybeUninit::<[u8; 256]>::uninit();
        let request = Part(request.as_mut_ptr().cast(), 256);
        let mut rights = Rights {
            header: [0; 2],
            streams: [u32::MAX; 3],
        };
        let length = receive(&request, &raw mut rights);
        require(length > 0 && matches!(rights.streams, STREAMS));
        let fork = call(number::CLONE, CLONE_PARENT | SIGCHLD, 0, 0);
        require(fork >= 0);
        if fork == 0 {
            let filter = Filter(((length - 1) / 8) as u16, request.0.wrapping_add(1));
            become_run(&filter);
            return runtime.resume();
        }
    }
}

/// What a fork lacks of a runtime that has several threads.
struct Runtime {
    #[cfg(all(library, target_arch = "x86_64"))]
    parked: Option<(threads::Parked, descriptors::Descriptors)>,
}

impl Runtime {
    fn pause() -> Self {
        Self {
            #[cfg(all(library, target_arch = "x86_64"))]
            parked: threads::Parked::all().map(|it| (it, descriptors::Descriptors::take())),
        }
    }

    fn resume(&self) {
        #[cfg(all(library, target_arch = "x86_64"))]
        if let Some((threads, descriptors)) = &self.parked {
            descriptors.renew();
            threads.resume();
        }
    }
}

/// The size that the environment asks for, if it does.
fn wanted_stack() -> Option<usize> {
    unsafe extern "C" {
        static __environ: *const *const u8;
    }
    // SAFETY: the C library ends the list with a null pointer and each entry with a NUL, and no
    // byte is read after one that differs from the name or is no digit.
    unsafe {
        let entries = (0..).map(|index| *__environ.add(index));
        let value = entries.take_while(|it| !it.is_null()).find_map(|entry| {
            let mut name = STACK_SETTING.iter().enumerate();
            (name.all(|(at, byte)| *entry.add(at) == *byte)).then(|| entry.add(STACK_SETTING.len()))
        })?;
        let digits = (0..).map(|at| *value.add(at));
        let digits = digits.take_while(u8::is_ascii_digit);
        Some(digits.fold(0, |size, digit| size * 10 + usize::from(digit - b'0')))
    }
}

/// Maps ordinary memory right below the part of the stack that is in use. The stack then runs on
/// into it, and the kernel's limit on the stack's growth never comes into play.
fn extend_stack(size: usize) {
    /// A multiple of any page size.
    const STEP: usize = 64 << 10;
    let here = &raw const size as usize;
    let (top, size) = ((here - 4096) & !(STEP - 1), size & !(STEP - 1));
    // SAFETY: the address is just below this frame. Reading it makes the stack grow that far, which
    // it cannot do once it has a neighbour.
    unsafe { (top as *const u8).read_volatile() };
    // The stack may have unused pages there, and below them the kernel keeps a wide gap free.
    call(number::MUNMAP, top - 16 * STEP, 16 * STEP, 0);
    let bottom = top.wrapping_sub(size);
    call_with(
        number::MMAP,
        [bottom, size, PROT_READ_WRITE, MAP_FRESH_HERE],
    );
}

// The C library's functions for `set_thread_stacks`, or null in a program without them.
global_asm!(
    ".pushsection .data.rel.ro, \"aw\"",
    ".weak pthread_attr_init, pthread_attr_setstacksize, pthread_setattr_default_np",
    ".globl pourjudge_thread_defaults",
    ".hidden pourjudge_thread_defaults",
    ".balign 8",
    "pourjudge_thread_defaults:",
    ".quad pthread_attr_init, pthread_attr_setstacksize, pthread_setattr_default_np",
    ".popsection",
);

/// Threads take the size of their stacks from the same limit, unless they are given another default.
fn set_thread_stacks(size: usize) {
    unsafe extern "C" {
        /// Each takes the attributes. Only the second reads the size.
        safe static pourjudge_thread_defaults: [Option<extern "C" fn(*mut u8, usize)>; 3];
    }
    let mut attributes = MaybeUninit::<[u64; 16]>::uninit();
    if pourjudge_thread_defaults.iter().all(Option::is_some) {
        for step in pourjudge_thread_defaults.into_iter().flatten() {
            step(attributes.as_mut_ptr().cast(), size);
        }
    }
}

// The constructor and destructor of `std::ios_base::Init`, or null in a program without them.
global_asm!(
    ".pushsection .data.rel.ro, \"aw\"",
    ".weak _ZNSt8ios_base4InitC1Ev, _ZNSt8ios_base4InitD1Ev",
    ".globl pourjudge_iostreams",
    ".hidden pourjudge_iostreams",
    ".balign 8",
    "pourjudge_iostreams: .quad _ZNSt8ios_base4InitC1Ev, _ZNSt8ios_base4InitD1Ev",
    ".popsection",
);

unsafe extern "C" {
    safe static pourjudge_iostreams: [Option<extern "C" fn(*mut u8)>; 2];
}

/// Spares each run of a C++ program setting up its streams and locale. Once made, they stay.
fn prepare_iostreams() {
    let mut empty_object = 0;
    for step in pourjudge_iostreams.into_iter().flatten() {
        step(&raw mut empty_object);
    }
}

fn become_run(filter: &Filter) {
    require(call(number::PRCTL, PR_SET_PDEATHSIG, SIGKILL, 0) == 0);
    require(call(number::CLOSE, SOCKET, 0, 0) == 0);
    if filter.0 > 0 {
        let filter = core::ptr::from_ref(filter) as usize;
        require(call(number::SECCOMP, SECCOMP_SET_MODE_FILTER, 0, filter) == 0);
    }
}

/// Receives one message on the socket.
fn receive(part: &Part, control: *mut Rights) -> isize {
    let mut message = Message {
        name: Part(null_mut(), 0),
        parts: part,
        part_count: 1,
        control,
        control_length: size_of::<Rights>(),
        flags: 0,
    };
    call(number::RECVMSG, SOCKET, &raw mut message as usize, 0)
}

#[cfg(library)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        require(false);
    }
}
