"""Checks a problem's own Python code, and runs none of it.

Standard input has a mode and a text for each check, each ended by NUL. A mode is `eval`, `exec` or
`import`. Each check that fails prints its number and the reason.
"""

import sys
from sys import modules


def is_installed(module: str) -> bool:
    return any(finder.find_spec(module, None) for finder in sys.meta_path)


def fault(mode: str, text: str) -> "str | None":
    if mode == "import":
        return None if text in modules or is_installed(text) else "it is not installed"
    try:
        compile(f"({text}\n)" if mode == "eval" else text, "", mode)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RuntimeError, MemoryError) as error:
        return type(error).__name__
    return None


def main() -> None:
    # This file's own folder has no modules for the tests.
    del sys.path[0]
    words = sys.stdin.read().split("\0")
    for number, check in enumerate(zip(words[::2], words[1::2])):
        if reason := fault(*check):
            print(number, reason)


main()
