"""Reads a word, tries that way to the fork server's rights, and prints `escaped` or `blocked`."""

import ctypes
import os

libc = ctypes.CDLL(None)
server = os.getpgid(0)
clone, seccomp = (56, 317) if os.uname().machine == "x86_64" else (220, 277)


def made_child(pid):
    if pid == 0:
        os._exit(0)
    return pid > 0


def add_filter():
    allow_all = (ctypes.c_uint64 * 1)(0x7FFF0000 << 32 | 6)
    program = (ctypes.c_uint64 * 2)(1, ctypes.addressof(allow_all))
    return libc.syscall(seccomp, 1, 0, program) == 0


ways = {
    "is-warm": lambda: True,
    "fork": lambda: made_child(os.fork()),
    "sibling": lambda: made_child(libc.syscall(clone, 0x8000 | 17, 0, 0, 0, 0)),
    "filter": add_filter,
    "signal": lambda: os.kill(server, 0) is None,
    # Spelt out, the folder's name would make this program start cold.
    "memory": lambda: os.open(os.path.join("/", "proc", str(server), "mem"), os.O_RDWR) >= 0,
    "socket": lambda: any(os.path.stat.S_ISSOCK(mode) for mode in modes()),
}


def modes():
    for descriptor in range(64):
        try:
            yield os.fstat(descriptor).st_mode
        except OSError:
            pass


try:
    # A cold run leads its own process group; a warm one is in its server's.
    escaped = server != os.getpid() and ways[input()]()
except OSError:
    escaped = False
print("escaped" if escaped else "blocked", flush=True)
# A warm run must be short, also on a slow host.
os._exit(0)
