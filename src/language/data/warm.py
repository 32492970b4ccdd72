"""Starts a Python program warm: warm.py FORK_SERVER PROGRAM [ARGUMENT...].

The interpreter loads what the program will need, runs none of its code, and becomes the fork
server. Each fork then does what `python PROGRAM` does from there on.

A run that fails is repeated cold, so wherever this cannot be sure of acting as the interpreter
would, it fails. It imports only what every interpreter has built in or loaded already, so that a
program cannot come to rely on it.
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

# Importing these reads no input, prints nothing and leaves nothing that two runs must not share.
HARMLESS = {
    *("array", "bisect", "cmath", "collections", "copy", "dataclasses", "datetime"),
    *("decimal", "enum", "fractions", "functools", "heapq", "itertools", "json"),
    *("math", "numbers", "operator", "queue", "random", "re", "statistics", "string"),
    *("struct", "threading", "time", "typing"),
}

# Without one of these, a program has nothing that acts when it is released, such as a file.
RELEASED_VISIBLY = b"open Writer Wrapper Buffered File codecs yield async weakref"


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


def serve(library: str) -> None:
    """Returns in each run."""

    class Spec:
        name = "fork_server"
        origin = library

    try:
        _imp.create_dynamic(Spec)  # type: ignore[arg-type]
    except ImportError:
        # The library's constructor has done its work by the time it proves not to be a module.
        pass


def new_main_module(path: str) -> "ModuleType":
    module = type(sys)("__main__")
    inherited = ("__builtins__", "__cached__")
    vars(module).update(
        {name: globals()[name] for name in inherited if name in globals()}
    )
    loader = type(globals()["__loader__"])("__main__", path)
    vars(module).update(__file__=path, __loader__=loader, __annotations__={})
    return module


def execute(code: "CodeType") -> bool:
    try:
        exec(code, vars(sys.modules["__main__"]))  # noqa: S102
    except SystemExit as request:
        return request.code is None or (
            isinstance(request.code, int) and request.code == 0
        )
    return True


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def finish() -> None:
    """The steps of the interpreter's own exit that any program can see, in the same order."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush()
    sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__


def release_globals(resident: "set[str]") -> None:
    # Besides garbage, this sorts the objects so that a file is closed before what it writes to.
    gc.collect()
    for name in [name for name in sys.modules if name not in resident]:
        del sys.modules[name]
    gc.collect()
    if any(map(is_unfinished, gc.get_objects())):
        sys.exit("The interpreter's own exit would release more.")


def is_unfinished(thing: object) -> bool:
    if isinstance(thing, (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
        return not thing.closed and thing.writable()
    return type(thing).__name__ in ("generator", "coroutine", "async_generator")


def main() -> None:
    library, path = sys.argv[1:3]
    source, own_modules = survey(os.path.dirname(path))
    if b"__del__" in source:
        sys.exit("Only the interpreter's own exit can say which finalizers run.")
    must_release = any(word in source for word in RELEASED_VISIBLY.split())
    code = compile(read(path), path, "exec", dont_inherit=True)
    preload(source, own_modules)
    del sys.argv[:2]
    sys.path[0] = os.path.dirname(path)
    resident = set(sys.modules) - {"__main__"}
    random = sys.modules.get("random")
    # Most of a run's cost is in copying the pages that it writes to. So it gets the standard
    # streams as they are, still unused, and its collector is kept off the server's objects.
    gc.freeze()
    sys.modules["__main__"] = new_main_module(path)

    serve(library)
    try:
        if random is not None:
            random.seed()
        if execute(code):
            finish()
            if must_release:
                release_globals(resident)
            flush()
            os._exit(0)
    finally:
        os._exit(1)


# Keeps these globals alive when the program takes the name.
DRIVER = sys.modules["__main__"]
main()
