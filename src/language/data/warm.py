"""Starts a Python program warm: warm.py FORK_SERVER PROGRAM.

The interpreter loads what the program will need, runs none of its code, and becomes the fork
server. Each fork then does what `python PROGRAM` does from there on.

A run that exits with 0 stands, right or wrong, so it must print what a cold one would. A program
that could tell the difference gets no server, and one that might notice a short cut at its exit
gets the interpreter's own. This imports only what every interpreter has built in or loaded already,
so that a program cannot come to rely on it.
"""

import _imp
import atexit
import gc
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import TextIO

# Importing these reads no input, prints nothing and leaves nothing that two runs must not share.
HARMLESS = {
    *("array", "bisect", "cmath", "collections", "copy", "dataclasses", "datetime"),
    *("decimal", "enum", "fractions", "functools", "heapq", "itertools", "json"),
    *("math", "numbers", "operator", "queue", "random", "re", "statistics", "string"),
    *("struct", "threading", "time", "typing", "unittest"),
}

# With one of these, a program could see this driver's frames, modules or process, or when
# objects are released.
SEES_DRIVER = (
    b"_getframe f_back inspect _stack RecursionError getrecursionlimit sys.modules orig_argv"
    b" get_objects /proc psutil __del__ weakref"
)

# Without one of these, a program has no open file and no generator.
FILES_OR_GENERATORS = b"open Writer Wrapper Buffered File IO codecs yield async"

# The frames below the program's: those of this module and of `main`.
FRAMES = 2

# The driver of function tests and unit tests. It loads the program's files itself.
LAUNCHER = "pourjudge_main.py"

# The socket on which each run gets its arguments, each ending in NUL, and then one more byte.
ARGUMENTS = 4
LONGEST_ARGUMENTS = 128 << 10


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def harmless_imports(source: bytes) -> "list[str]":
    # Importing `typing` early would make these submodules appear before their time.
    if (
        b".abc" in source.replace(b"from collections.abc", b"")
        or b"importlib" in source
    ):
        return []
    names = []
    for line in source.decode("latin-1").replace(";", "\n").splitlines():
        words = line.partition("#")[0].replace(",", " ").split()
        if words[:1] == ["import"]:
            names += words[1:]
        elif words[:1] == ["from"]:
            names += words[1:2]
    return [name for name in names if name in HARMLESS]


def preload(source: bytes, own_modules: "set[str]") -> None:
    """Imports the program's standard modules, unless a file of its own would replace one."""
    before = set(sys.modules)
    for name in harmless_imports(source):
        __import__(name)
    loaded = set(sys.modules) - before
    if loaded & own_modules:
        for name in loaded:
            del sys.modules[name]


def survey(folder: str) -> "tuple[bytes, set[str]]":
    """All of the program's text, and the names of its modules and packages."""
    files = []
    modules = set()
    for parent, folders, names in os.walk(folder):
        files += [read(os.path.join(parent, name)) for name in names]
        modules |= {name.partition(".")[0] for name in folders + names}
    return b"\n".join(files), modules


def precompile(folder: str) -> "dict[str, CodeType]":
    compiled = {}
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        try:
            if name.endswith(".py"):
                compiled[path] = compile(read(path), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, OSError):
            continue  # A run that needs this file meets the error itself.
    return compiled


def serve(library: str) -> None:
    """Returns in each run."""

    class Spec:
        name = "fork_server"
        origin = library

    os.write(ARGUMENTS, b".")
    try:
        _imp.create_dynamic(Spec)  # type: ignore[arg-type]
    except ImportError:
        # The library's constructor has done its work by the time it proves not to be a module.
        pass
    words = os.read(ARGUMENTS, LONGEST_ARGUMENTS)
    os.close(ARGUMENTS)
    if len(words) > 1:
        sys.argv += words.decode().split("\0")[:-1]


def new_main_module(path: str) -> "ModuleType":
    module = type(sys)("__main__")
    inherited = ("__builtins__", "__cached__")
    vars(module).update(
        {name: globals()[name] for name in inherited if name in globals()}
    )
    loader = type(globals()["__loader__"])("__main__", path)
    vars(module).update(__file__=path, __loader__=loader, __annotations__={})
    return module


def mentions(source: bytes, words: bytes) -> bool:
    return any(word in source for word in words.split())


def is_unfinished(thing: object) -> bool:
    """Whether releasing it could write something."""
    if isinstance(thing, io.IOBase):
        # A stream of the program's own class may flush anywhere.
        is_built_in = type(thing).__module__ == "_io"
        return not is_built_in or (not thing.closed and thing.writable())
    return type(thing).__name__ in ("generator", "coroutine", "async_generator")


def run_exit_handlers() -> None:
    """The first steps of the interpreter's own exit, which it then does not repeat."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()


def flush(*streams: "TextIO | None") -> None:
    for stream in streams:
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def hide_frames() -> None:
    """Keeps this driver's frames from counting towards the limit on recursion."""
    set_limit = sys.setrecursionlimit
    sys.setrecursionlimit = lambda limit: set_limit(
        limit + FRAMES if 0 < limit < 2**30 else limit
    )
    sys.setrecursionlimit(sys.getrecursionlimit())


def load() -> "tuple[CodeType, bytes]":
    """The program's code, and the text of all its files."""
    path = sys.argv[2]
    source, own_modules = survey(os.path.dirname(path))
    if mentions(source, SEES_DRIVER):
        sys.exit("This program must start cold.")
    code = compile(read(path), path, "exec", dont_inherit=True)
    preload(source, own_modules)
    del sys.argv[:2]
    sys.path[0] = os.path.dirname(path)
    return code, source


def main() -> None:
    library = sys.argv[1]
    code, source = load()
    must_look = mentions(source, FILES_OR_GENERATORS)
    folder, name = os.path.split(sys.argv[0])
    compiled = precompile(folder) if name == LAUNCHER else {}
    resident = len(sys.modules)
    random = sys.modules.get("random")
    # Most of a run's cost is in copying the pages that it writes to. So it gets the standard
    # streams as they are, still unused, and its collector is kept off the server's objects.
    gc.freeze()
    program = sys.modules["__main__"] = new_main_module(sys.argv[0])
    if compiled:
        vars(program)["PRECOMPILED"] = compiled
    # Unlike `exec`, a function adds nothing to the depth of recursion but its frame.
    start = type(main)(code, vars(program))  # type: ignore[misc]
    hide_frames()

    serve(library)
    if random is not None:
        random.seed()
    try:
        start()
    except SystemExit as request:
        if request.code is not None and (type(request.code), request.code) != (int, 0):
            raise
    flush(sys.stderr, sys.stdout)
    # Any module but the harmless ones may have something to do at the end.
    if len(sys.modules) != resident:
        return
    run_exit_handlers()
    if not (must_look and any(map(is_unfinished, gc.get_objects()))):
        flush(sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
        os._exit(0)


# Keeps these globals alive when the program takes the name.
DRIVER = sys.modules["__main__"]
main()
