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

# The judge fills these in.
MODULE = "submission"
HAS_PRELUDE = False

FOLDER = __file__[: __file__.rindex("/") + 1]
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


def compiled(name: str) -> "CodeType":
    """A warm start finds the code ready."""
    loader = type(globals()["__loader__"])(name, FOLDER + name + ".py")
    code: CodeType = loader.get_code(name)
    return code


def load(name: str) -> "ModuleType":
    """Runs the submission as the module `name`."""
    # A warm start may have run the prelude before the fork.
    preloaded: ModuleType | None = globals().get("PRELUDE")
    module = modules[name] = preloaded or type(sys)(name)
    module.__name__, module.__file__ = name, FOLDER + MODULE + ".py"
    if name == "__main__":
        sys.argv[0] = module.__file__
    if HAS_PRELUDE and not preloaded:
        exec(compiled("pourjudge_prelude"), vars(module))  # noqa: S102
    exec(compiled(MODULE), vars(module))  # noqa: S102
    return module


def show_error(
    kind: "type[BaseException]", error: BaseException, trace: "TracebackType | None"
) -> None:
    """Prints a traceback that starts in the submission or in its test."""
    while trace and "/pourjudge_" in trace.tb_frame.f_code.co_filename:
        trace = trace.tb_next
    if kind is EOFError and modules["__main__"] is LAUNCHER:
        print("This test gives no input.", file=sys.stderr)
    stderr, sys.stderr = sys.stderr, (text := io.StringIO())
    sys.__excepthook__(kind, error.with_traceback(trace), trace)
    sys.stderr = stderr
    # A unit test lies in the working folder, whose path means nothing to the reader.
    stderr.write(text.getvalue().replace(f'"{os.getcwd()}/', '"'))


def read_input() -> bytes:
    pieces = []
    while piece := os.read(0, 1 << 16):
        pieces.append(piece)
    return b"".join(pieces)


def value_of(call: bytes) -> str:
    code = compile(b"(" + call + b"\n)", "<call>", "eval")
    value = eval(code, vars(load(MODULE)))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    try:
        return spell(value)
    except OverflowError:
        return "<nested too deeply>"


def main() -> None:
    sys.excepthook = show_error
    kind = sys.argv[1] if len(sys.argv) > 1 else ""
    if not kind.startswith("--pourjudge-"):
        load("__main__")
        return
    del sys.argv[1]
    # What the submission prints is not judged, and is shown with its standard error.
    channel = os.dup(1)
    os.dup2(2, 1)
    if kind == "--pourjudge-call":
        result = value_of(read_input())
    elif kind == "--pourjudge-code":
        result = __import__("pourjudge_remote").serve(lambda: load(MODULE), channel)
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


# It stays alive when the submission takes its name.
LAUNCHER = modules["__main__"]
main()
