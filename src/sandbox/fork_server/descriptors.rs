//! Gives each fork its own copy of the files, pipes and event queues that a runtime has open.
//! Shared ones would let a run disturb the next, or leave it a message.

use crate::syscall::{SOCKET, call, call_with, number, require};

const WRITE: usize = 1;
const OPEN: usize = 2;
const FSTAT: usize = 5;
const LSEEK: usize = 8;
const FCNTL: usize = 72;
const EPOLL_CTL: usize = 233;
const EVENTFD2: usize = 290;
const EPOLL_CREATE1: usize = 291;
const DUP3: usize = 292;
const PIPE2: usize = 293;

const F_GETFL: usize = 3;
const F_SETFL: usize = 4;
const O_WRONLY: usize = 1;
const O_NONBLOCK: usize = 0x800;
const O_CLOEXEC: usize = 0x8_0000;
const SEEK_CUR: usize = 1;
const EPOLL_CTL_ADD: usize = 1;
const EPOLL_CTL_DEL: usize = 2;
const EPOLLIN: u32 = 1;

/// The server's standard input.
const NULL_DEVICE: usize = 0;
/// The first after the standard streams and the supervisor's sockets, and the limit of a run.
const FIRST: usize = 5;
const END: usize = 64;

#[derive(Clone, Copy)]
enum Kind {
    Unused,
    File {
        flags: usize,
        offset: usize,
    },
    /// The end to read from. The other end has no entry.
    Pipe {
        flags: usize,
        writer: (usize, usize),
        content: Content,
    },
    Counter {
        flags: usize,
        content: Content,
    },
    /// An epoll instance, with a bit for each descriptor in it.
    Queue {
        watched: u64,
    },
}

/// Up to eight bytes and their number. An event loop keeps a token in a pipe, as a lock.
#[derive(Clone, Copy)]
struct Content(u64, usize);

/// How to make each descriptor again.
pub struct Descriptors([Kind; END]);

impl Descriptors {
    /// Notes what is open, and gives up all but the files, since a run could reach it through `/proc`.
    pub fn take() -> Self {
        let mut kinds = [Kind::Unused; END];
        for (descriptor, kind) in kinds.iter_mut().enumerate().skip(FIRST) {
            *kind = describe(descriptor);
        }
        for (descriptor, kind) in kinds.iter().enumerate().skip(FIRST) {
            // Their numbers stay taken, so that the new ones can be moved there.
            if !matches!(kind, Kind::File { .. }) && status(descriptor).is_some() {
                call(DUP3, NULL_DEVICE, descriptor, 0);
            }
        }
        Self(kinds)
    }

    /// Makes them again, in a fork.
    pub fn renew(&self) {
        for (descriptor, kind) in self.0.iter().enumerate() {
            match *kind {
                Kind::Unused => {}
                Kind::File { flags, offset } => {
                    install(reopen(descriptor, flags), descriptor);
                    call(LSEEK, descriptor, offset, 0);
                }
                Kind::Pipe {
                    flags,
                    writer,
                    content,
                } => {
                    let mut ends = [-1i32; 2];
                    call(PIPE2, &raw mut ends as usize, 0, 0);
                    for (end, (descriptor, flags)) in
                        ends.into_iter().zip([(descriptor, flags), writer])
                    {
                        install(end as isize, descriptor);
                        call(FCNTL, descriptor, F_SETFL, flags);
                    }
                    content.write_to(writer.0);
                }
                Kind::Counter { flags, content } => {
                    install(call(EVENTFD2, 0, flags & O_NONBLOCK, 0), descriptor);
                    content.write_to(descriptor);
                }
                Kind::Queue { .. } => install(call(EPOLL_CREATE1, 0, 0, 0), descriptor),
            }
        }
        for (queue, kind) in self.0.iter().enumerate() {
            let Kind::Queue { watched } = kind else {
                continue;
            };
            for descriptor in (FIRST..END).filter(|it| watched >> it & 1 == 1) {
                require(watch(queue, EPOLL_CTL_ADD, descriptor) == 0);
            }
        }
    }
}

fn describe(descriptor: usize) -> Kind {
    const ANONYMOUS: usize = 0;
    const PIPE: usize = 1;
    const ANY_SOCKET: usize = 12;
    let flags_of = |descriptor| call(FCNTL, descriptor, F_GETFL, 0) as usize;
    let Some((format, inode)) = status(descriptor) else {
        return Kind::Unused;
    };
    let flags = flags_of(descriptor);
    match format {
        // The JVM keeps one whose other end is closed, to put in the place of a file that it closes.
        ANY_SOCKET => {
            call(DUP3, NULL_DEVICE, descriptor, 0);
            Kind::File { flags, offset: 0 }
        }
        PIPE if flags & O_WRONLY != 0 => Kind::Unused,
        PIPE => {
            let is_writer = |&it: &usize| it != descriptor && status(it) == Some((PIPE, inode));
            let writer = (FIRST..END).find(is_writer).unwrap_or(END);
            let (writer, content) = ((writer, flags_of(writer)), Content::take(descriptor));
            Kind::Pipe {
                flags,
                writer,
                content,
            }
        }
        ANONYMOUS if watch(descriptor, EPOLL_CTL_ADD, SOCKET) == 0 => {
            let is_watched = |&it: &usize| watch(descriptor, EPOLL_CTL_DEL, it) == 0;
            let watched = (FIRST..END)
                .filter(is_watched)
                .fold(0, |bits, it| bits | 1 << it);
            Kind::Queue { watched }
        }
        ANONYMOUS => Kind::Counter {
            flags,
            content: Content::take(descriptor),
        },
        _ => Kind::File {
            flags,
            offset: call(LSEEK, descriptor, 0, SEEK_CUR) as usize,
        },
    }
}

/// The type of an open file, as the top bits of its mode, and its inode.
fn status(descriptor: usize) -> Option<(usize, usize)> {
    let mut status = [0usize; 18];
    let is_open = call(FSTAT, descriptor, &raw mut status as usize, 0) == 0;
    is_open.then_some((status[3] >> 12 & 0xf, status[1]))
}

/// The kernel does not say what an entry of a queue waits for. This is what libuv asks for.
fn watch(queue: usize, operation: usize, descriptor: usize) -> isize {
    let event = [EPOLLIN, descriptor as u32, 0];
    call_with(
        EPOLL_CTL,
        [queue, operation, descriptor, &raw const event as usize],
    )
}

fn reopen(descriptor: usize, flags: usize) -> isize {
    let mut path = *b"/proc/self/fd/0\0\0";
    let [tens, ones] = [descriptor / 10, descriptor % 10].map(|digit| b'0' + digit as u8);
    (path[14], path[15]) = if descriptor < 10 {
        (ones, 0)
    } else {
        (tens, ones)
    };
    call(OPEN, path.as_ptr() as usize, flags, 0)
}

/// Gives the `new` descriptor the `wanted` number.
fn install(new: isize, wanted: usize) {
    require(call(DUP3, new as usize, wanted, O_CLOEXEC) >= 0);
    call(number::CLOSE, new as usize, 0, 0);
}

impl Content {
    fn take(descriptor: usize) -> Self {
        let mut bytes = 0u64;
        call(FCNTL, descriptor, F_SETFL, O_NONBLOCK);
        let length = call(number::READ, descriptor, &raw mut bytes as usize, 8);
        Self(bytes, length.max(0) as usize)
    }

    fn write_to(&self, descriptor: usize) {
        if self.1 > 0 {
            require(call(WRITE, descriptor, &raw const self.0 as usize, self.1) > 0);
        }
    }
}
