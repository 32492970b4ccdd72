"""Starts a checker: checker.py PROGRAM [ARGUMENT...].

Python exits with 1 on an uncaught exception, which for testlib means a wrong answer. This exits
with 125 instead.
"""

import os
import sys
import threading


def end_for(failure: "threading.ExceptHookArgs") -> None:
    """An exception in a thread would otherwise leave the exit code at 0, which accepts."""
    if failure.exc_value is not None and failure.exc_type is not SystemExit:
        sys.excepthook(failure.exc_type, failure.exc_value, failure.exc_traceback)
        sys.stderr.flush()
        os._exit(125)


def main() -> None:
    del sys.argv[0]
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(path)
    program = sys.modules["__main__"] = type(sys)("__main__")
    program.__file__ = path
    code = type(globals()["__loader__"])("__main__", path).get_code("__main__")
    threading.excepthook = end_for
    try:
        exec(code, vars(program))  # noqa: S102
    except Exception as error:  # noqa: BLE001
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(125)


# Keeps these globals alive when the program takes the name.
LAUNCHER = sys.modules["__main__"]
main()
