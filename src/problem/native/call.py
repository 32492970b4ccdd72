"""Runs a function test: evaluates the call on standard input in the submission's module.

The value goes to standard output as a literal, and the judge compares it. So the expected value is
never in this process, and a submission gains nothing by tampering with this driver.
"""

import os
import sys
from sys import modules

# The judge reads no deeper.
MAX_DEPTH = 100


class TooDeep(Exception):
    """The value is nested beyond the limit, or holds itself."""


def spell(value: object, depth: int = 0) -> str:
    """The literal for plain data. Anything else is named in angle brackets, which equals nothing."""
    if depth > MAX_DEPTH:
        # Going on with the next item would never end in a list that holds itself twice.
        raise TooDeep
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


def main(name: str) -> None:
    call = compile(b"(" + sys.stdin.buffer.read() + b"\n)", "<call>", "eval")
    # What the submission prints is not judged, and is shown with its standard error.
    result = os.dup(1)
    os.dup2(2, 1)
    module = modules[name] = type(sys)(name)
    path = module.__file__ = os.path.join(os.path.dirname(__file__), name + ".py")
    with open(path, "rb") as source:
        code = compile(source.read(), path, "exec")
    exec(code, vars(module))  # noqa: S102
    value = eval(call, vars(module))
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    try:
        literal = spell(value)
    except TooDeep:
        literal = "<nested too deeply>"
    with open(result, "wb") as output:
        output.write(literal.encode())
    if sys.__stdout__ and not sys.__stdout__.closed:
        sys.__stdout__.flush()
    # A thread that is still running has no say in the value.
    os._exit(0)
