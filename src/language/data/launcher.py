"""Starts a Python submission for a test of any kind, which its first argument names.

A function test's value goes to standard output, and the judge compares it. So the expected value is
never in this process, and a submission gains nothing by tampering with this launcher.
"""

import io
import os
import sys
from sys import modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType, TracebackType
    from typing import Any

# The judge reads no deeper.
MAX_DEPTH = 100


def spell(value: object, depth: int = 0) -> str:
    """The literal for plain data. Anything else is named in angle brackets, which equals nothing."""
    if depth > MAX_DEPTH:
        # Going on with the next item would never end in a list that holds itself twice.
        raise OverflowError
    if value is None or value is True or value is False:
        return repr(value)
    for kind in (int, float, str, bytes):
        if isinstance(value, kind):
            return kind.__repr__(value)
    depth += 1
    if isinstance(value, dict):
        pairs = [f"{spell(k, depth)}: {spell(v, depth)}" for k, v in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        items = ", ".join([spell(item, depth) for item in value])
        if isinstance(value, list):
            return f"[{items}]"
        if isinstance(value, tuple):
            return f"({items},)" if len(value) == 1 else f"({items})"
        return "{" + items + "}" if value else "set()"
    # NumPy's numbers equal Python's, though most are not subclasses of them.
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return spell(value.item(), depth)  # type: ignore[attr-defined]
    return f"<{type(value).__name__} object>"


def beside(entry: "ModuleType", name: str) -> str:
    return f"{str(entry.__file__).rpartition('/')[0]}/{name}.py"


def compiled(entry: "ModuleType", name: str) -> "CodeType":
    """The code of the file `name`.py beside `entry`. A warm start finds it ready."""
    loader: Any = type(entry.__loader__)
    code: CodeType = loader(name, beside(entry, name)).get_code(name)
    return code


def load(entry: "ModuleType", name: str) -> "ModuleType":
    """Runs the submission as the module `name`."""
    # A warm start may have run the prelude before the fork.
    preloaded: ModuleType | None = vars(entry).get("PRELUDE")
    module = modules[name] = preloaded or type(sys)(name)
    module.__name__ = name
    path = module.__file__ = beside(entry, entry.MODULE)
    if name == "__main__":
        sys.argv[0] = path
    if entry.HAS_PRELUDE and not preloaded:
        exec(compiled(entry, "pourjudge_prelude"), vars(module))  # noqa: S102
    exec(compiled(entry, entry.MODULE), vars(module))  # noqa: S102
    return module


def show_error(
    kind: "type[BaseException]", error: BaseException, trace: "TracebackType | None"
) -> None:
    """Prints a traceback that starts in the submission or in its test."""
    while trace and "/pourjudge_" in trace.tb_frame.f_code.co_filename:
        trace = trace.tb_next
    if kind is EOFError and hasattr(modules["__main__"], "HAS_PRELUDE"):
        print("This test gives no input.", file=sys.stderr)
    stderr, sys.stderr = sys.stderr, (text := io.StringIO())
    sys.__excepthook__(kind, error.with_traceback(trace), trace)
    sys.stderr = stderr
    # A unit test lies in the working folder, whose path means nothing to the reader.
    stderr.write(text.getvalue().replace(f'"{os.getcwd()}/', '"'))


def read_input() -> bytes:
    return os.read(0, os.lseek(0, 0, os.SEEK_END) - os.lseek(0, 0, os.SEEK_SET))


def value_of(entry: "ModuleType", call: bytes) -> str:
    code = compile(b"(" + call + b"\n)", "<call>", "eval")
    value = eval(code, vars(load(entry, entry.MODULE)))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    try:
        return spell(value)
    except OverflowError:
        return "<nested too deeply>"


def main(entry: "ModuleType") -> None:
    """`entry` is the file that the problem includes, with its settings."""
    sys.excepthook = show_error
    kind = sys.argv[1] if len(sys.argv) > 1 else ""
    if not kind.startswith("--pourjudge-"):
        load(entry, "__main__")
        return
    del sys.argv[1]
    # What the submission prints is not judged, and is shown with its standard error.
    channel = os.dup(1)
    os.dup2(2, 1)
    if kind == "--pourjudge-call":
        result = value_of(entry, read_input())
    elif kind == "--pourjudge-code":
        remote = __import__("pourjudge_remote")
        result = remote.serve(lambda: load(entry, entry.MODULE), channel)
    else:
        runner = __import__("pourjudge_unit")
        result = runner.run(read_input().decode(), kind == "--pourjudge-pytest")
    rest = result.encode(errors="replace")
    while rest:
        rest = rest[os.write(channel, rest) :]
    if sys.__stdout__ and not sys.__stdout__.closed:
        sys.__stdout__.flush()
    # A thread that is still running has no say in the result.
    os._exit(0)
