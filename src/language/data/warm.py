"""Starts Python programs warm: warm.py FORK_SERVER FOLDER PRELUDE [MODULE...].

The interpreter loads the modules and the prelude, and becomes the fork server. It never reads a
program. Each fork is sent a command line, and does what `python` does with that.

A run that ends of its own accord stands, right or wrong, so it must print what a cold one would.
This imports only what every interpreter has built in or loaded already, so that a program cannot
come to rely on it.
"""

import _imp
import atexit
import gc
import io
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType
    from typing import Any, TextIO

# The frames below the program's: those of this module and of `main`.
FRAMES = 2

# The socket on which each run gets its command line: words that end in NUL, and one more byte.
ARGUMENTS = 4
LONGEST_ARGUMENTS = 128 << 10
START_SERVER = 40

IS_PYPY = sys.implementation.name == "pypy"
SUPPORT = os.path.dirname(__file__)
FOLDER = sys.argv[2] + "/"
# What check.py has left beside the program.
SUMMARY = FOLDER + "pourjudge.compiled"
LOADER = type(globals()["__loader__"])
compile_file = LOADER.get_code

# The code of files by their paths, as `marshal` writes it.
compiled: "dict[str, bytes]" = {}


def read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    content = os.pread(file, os.lseek(file, 0, os.SEEK_END), 0)
    os.close(file)
    return content


def code_of(path: str) -> "CodeType | None":
    """The code of a file, if that was compiled beforehand."""
    known = compiled.get(path.replace(FOLDER, "", 1))
    if known is None or sys.flags.optimize:
        return None
    code: CodeType = marshal.loads(known)
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code


def preload(names: "list[str]") -> "set[str]":
    """Imports those of `names` that are installed, and returns all that this has loaded."""
    before = set(sys.modules)
    # From this version on, the interpreter needs it for each uncaught exception.
    for name in names + ["traceback"] * (sys.version_info >= (3, 13)):
        try:
            __import__(name)
        except ImportError:
            continue
    return set(sys.modules) - before


def seeders() -> "list[Callable[[], object]]":
    """What gives a fresh seed to each generator of random numbers that is loaded."""
    found = []
    if "random" in sys.modules:
        kind = sys.modules["random"].Random
        found += [super(kind, it).seed for it in gc.get_objects() if type(it) is kind]
    if "numpy.random" in sys.modules:
        found.append(sys.modules["numpy.random"].seed)
    return found


def load(library: str) -> None:
    class Spec:
        name = "fork_server"
        origin = library

    try:
        if IS_PYPY:
            __import__("_rawffi").CDLL(library)
        else:
            _imp.create_dynamic(Spec)  # type: ignore[arg-type]
    except ImportError:
        # The library's constructor has done its work by the time it proves not to be a module.
        pass


def rehearse() -> None:
    """Does what most runs do, on other streams, so that they find the interpreter's caches full."""
    streams = sys.stdin, sys.stdout
    sys.stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"1 2\n" * 30)))
    with open(os.devnull, "w") as sys.stdout:
        for _ in range(10):
            words = input().strip().split() + sys.stdin.readline().split()
            print(*map(int, words), " ".join(words).encode().decode())
            flush(sys.stdout)
            code_of(SUPPORT + "/check.py")
    sys.stdin, sys.stdout = streams
    if typing := sys.modules.get("typing"):
        for kind in (int, str):
            _ = typing.List[typing.List[kind]], typing.Optional[kind]


def new_main_module() -> "ModuleType":
    module = type(sys)("__main__")
    inherited = ("__builtins__", "__cached__")
    vars(module).update(
        {name: globals()[name] for name in inherited if name in globals()}
    )
    vars(module).update(
        __file__="", __loader__=LOADER("__main__", ""), __annotations__={}
    )
    return module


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


def flush(*streams: "TextIO | None") -> bool:
    """Says whether that worked. If not, the interpreter's own exit has the words for it."""
    has_worked = True
    for stream in streams:
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception:  # noqa: BLE001
            has_worked = False
    return has_worked


def hide_frames() -> None:
    """Keeps this driver's frames from counting towards the limit on recursion."""
    set_limit = sys.setrecursionlimit
    sys.setrecursionlimit = lambda limit: set_limit(
        limit + FRAMES if 0 < limit < 2**30 else limit
    )
    sys.setrecursionlimit(sys.getrecursionlimit())


def report(error: Exception) -> None:
    """Does what the interpreter does with an uncaught exception, without this driver's frame."""
    trace = error.__traceback__ and error.__traceback__.tb_next
    flush(sys.stderr, sys.stdout)
    try:
        sys.excepthook(type(error), error.with_traceback(trace), trace)
    except SystemExit:
        # Only CPython lets a hook choose the exit code.
        if not IS_PYPY:
            raise


def prepare() -> "tuple[ModuleType, set[str]]":
    """The program's module, still empty, and the names of the modules that were preloaded."""
    prelude, *names = sys.argv[3:]
    for path in (SUPPORT + "/check.py", SUPPORT + "/checker.py"):
        compiled[path] = marshal.dumps(compile(read(path), path, "exec"))
    LOADER.get_code = lambda self, name: code_of(self.path) or compile_file(self, name)
    sys.path[0] = SUPPORT + "/launcher"
    preloaded = preload(names)
    hide_frames()
    program = new_main_module()
    if prelude:
        # The launcher of function tests makes this the submission's module.
        module = vars(program)["PRELUDE"] = type(sys)("prelude")
        exec(prelude, vars(module))  # noqa: S102
    return program, preloaded


def admit(program: "Any", preloaded: "set[str]") -> "tuple[CodeType, bool]":
    """Fits this fork to its program. It returns the code, and whether that may leave work undone."""
    try:
        files, own_modules, sees_preloads, may_linger = marshal.loads(read(SUMMARY))
    except OSError:
        files, own_modules, sees_preloads, may_linger = {}, set(), True, True
    if sees_preloads or not preloaded.isdisjoint(own_modules):
        vars(program).pop("PRELUDE", None)
        for name in preloaded:
            del sys.modules[name]
    compiled.update(files)
    path = program.__file__ = program.__loader__.path = sys.argv[0]
    sys.path[0] = path.rpartition("/")[0]
    code = code_of(path) or compile(read(path), path, "exec", dont_inherit=True)
    return code, may_linger


def main() -> None:
    load(sys.argv[1])
    program, preloaded = prepare()
    reseed = seeders()
    sys.modules["__main__"] = program
    arguments, message = io.FileIO(ARGUMENTS), bytearray(LONGEST_ARGUMENTS)
    rehearse()
    sys.argv.clear()
    # Most of a run's cost is in copying the pages that it writes to. So it gets the standard
    # streams as they are, still unused, and its collector is kept off the server's objects.
    if not IS_PYPY:
        gc.freeze()

    # This returns in each run.
    os.kill(os.getpid(), START_SERVER)
    words = message[: (arguments.readinto(message) or 0) - 2]
    arguments.close()
    sys.argv += words.decode().split("\0")
    code, may_linger = admit(program, preloaded)
    for seed in reseed:
        seed()
    resident, exit_code = len(sys.modules), 0
    try:
        # Unlike `exec`, a function adds nothing to the depth of recursion but its frame.
        type(main)(code, vars(program))()  # type: ignore[misc]
    except SystemExit as request:
        if request.code is not None and type(request.code) not in (int, bool):
            raise
        exit_code = int(request.code or 0)
    except Exception as error:  # noqa: BLE001
        report(error)
        exit_code = 1
    flush(sys.stderr, sys.stdout)
    # The interpreter's own exit is slow, and any module but a preloaded one may need it.
    if len(sys.modules) == resident and not (may_linger and IS_PYPY):
        run_exit_handlers()
        lingers = may_linger and any(map(is_unfinished, gc.get_objects()))
        if not lingers and flush(sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            os._exit(exit_code & 0xFF)
    sys.exit(exit_code)


# Keeps these globals alive when the program takes the name.
DRIVER = sys.modules["__main__"]
try:
    main()
finally:
    # The interpreter's own exit must be able to collect the program's globals.
    if not IS_PYPY:
        gc.unfreeze()
