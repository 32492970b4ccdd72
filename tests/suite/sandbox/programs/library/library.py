"""Reads the name of a part of the standard library, uses it, and prints `done`."""

import os
import sys


def part_asyncio():
    import asyncio

    async def main():
        queue = asyncio.Queue()
        await asyncio.gather(queue.put(1), asyncio.sleep(0.001))
        return await asyncio.to_thread(abs, await queue.get())

    assert asyncio.run(main()) == 1


def part_threads():
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(abs, range(9))) == 36


def part_sockets():
    import selectors
    import socket

    near, far = socket.socketpair()
    near.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
    near.sendall(b"x")
    near.shutdown(socket.SHUT_WR)
    selector = selectors.DefaultSelector()
    selector.register(far, selectors.EVENT_READ)
    assert selector.select(5) and socket.socket(fileno=far.detach()).recv(9) == b"x"


def part_signals():
    import signal

    seen = []
    signal.signal(signal.SIGALRM, lambda *_: seen.append(1))
    signal.raise_signal(signal.SIGALRM)
    os.kill(os.getpid(), signal.SIGALRM)
    assert seen == [1, 1]


def part_limits():
    import resource

    for name in dir(resource):
        if name.startswith("RLIMIT_"):
            resource.setrlimit(getattr(resource, name), resource.getrlimit(getattr(resource, name)))
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def part_scheduling():
    os.nice(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, os.sched_getaffinity(0))
    assert os.cpu_count() and os.getloadavg


def part_memory():
    with open("/proc/self/status") as status:
        assert "VmRSS" in status.read()


def part_zones():
    import datetime
    import zoneinfo

    winter = datetime.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Berlin"))
    assert winter.utcoffset() == datetime.timedelta(hours=1)


def part_user():
    import getpass
    import pathlib

    assert getpass.getuser() and pathlib.Path.home().is_absolute()


def part_text():
    import locale
    import mimetypes
    import unicodedata

    locale.setlocale(locale.LC_ALL, "")
    assert "水".encode("gbk") and unicodedata.name("é")
    assert mimetypes.guess_type("a.html")[0] == "text/html"


def part_secrets():
    import hashlib
    import secrets
    import ssl
    import uuid

    assert hashlib.sha256(secrets.token_bytes()).digest() and uuid.uuid4() and ssl.SSLContext


def part_data():
    import bz2
    import decimal
    import lzma
    import sqlite3
    import zlib

    assert all(it.decompress(it.compress(b"x")) == b"x" for it in (bz2, lzma, zlib))
    assert sqlite3.connect(":memory:").execute("select 1").fetchone() == (decimal.Decimal(1),)


def part_map():
    import mmap

    assert mmap.mmap(-1, 9, flags=mmap.MAP_PRIVATE)[0] == 0
    assert mmap.mmap(0, 0, access=mmap.ACCESS_READ)[:3] == b"map"


def part_deep():
    import json

    sys.setrecursionlimit(10**6)
    # These two versions have a fixed limit on recursion in C, whatever the stack.
    depth = 500 if sys.version_info[:2] in ((3, 12), (3, 13)) else 50000
    assert json.loads("[" * depth + "1" + "]" * depth)


def part_tools():
    import faulthandler
    import logging
    import platform
    import shutil
    import timeit

    faulthandler.enable()
    logging.getLogger("library").warning("%s %s %s", platform.system(), shutil.get_terminal_size(), timeit.timeit(number=1))


def part_modules():
    import importlib

    # These open a browser or a window, or print.
    for name in sorted(getattr(sys, "stdlib_module_names", ())):
        if name[0] != "_" and name not in ("antigravity", "this", "idlelib", "turtle", "turtledemo"):
            try:
                importlib.import_module(name)
            except ImportError as error:
                assert "shared object" not in str(error), error


globals()["part_" + input()]()
print("done")
