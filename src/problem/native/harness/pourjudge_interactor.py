"""Runs a `code` test, as an ICPC interactor: CODE ANSWER FEEDBACK_FOLDER.

The names of the submission stand for requests to its process, so the asserts never get there.
"""

import builtins
import json
import os
import reprlib
import sys
from types import ModuleType

from pourjudge_remote import Codec, NotPlain, refill, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The judge fills these in. A tolerance is absolute, then relative.
MODULE = "submission"
TOLERANCE: "list[float] | None" = None

PASSED, FAILED, BROKEN = 42, 43, 1
LONGEST_REPLY = 16 << 20
QUOTED = 120
TEST = "<test>"

# It spells only the start of a long value.
SPELLER = reprlib.Repr()
SPELLER.maxlist = SPELLER.maxtuple = SPELLER.maxset = SPELLER.maxdict = 20
SPELLER.maxstring = SPELLER.maxother = QUOTED
SPELLER.maxlevel = 3

# Anything that the test prints would otherwise pass for a request.
REQUESTS = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
FEEDBACK = os.path.abspath(sys.argv[3])


def end(code: int, message: str) -> "NoReturn":
    """No `except` of the test's can stop this."""
    with open(os.path.join(FEEDBACK, "judgemessage.txt"), "wb") as file:
        file.write(message.encode(errors="replace"))
    os._exit(code)


def quoted(text: str) -> str:
    return "`" + (text if len(text) <= QUOTED else text[:QUOTED] + "...") + "`"


class Near(float):
    """A float of the submission's, which equals any number within the tolerance."""

    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        if not (TOLERANCE and isinstance(other, (int, float))):
            return NotImplemented
        if float(self) == other:
            return True
        allowed = max(TOLERANCE[0], TOLERANCE[1] * abs(other))
        return abs(self - other) <= allowed < float("inf")

    def __ne__(self, other: object) -> bool:
        return not self == other


def receive() -> "Any":
    line = sys.stdin.buffer.readline(LONGEST_REPLY)
    if len(line) == LONGEST_REPLY:
        end(FAILED, f"A value is longer than {LONGEST_REPLY >> 20} MiB.")
    if not line:
        end(FAILED, "The program ended before the test did.")
    return json.loads(line, parse_float=Near if TOLERANCE else float)


class Submission:
    def __init__(self) -> None:
        self.errors: dict[str, type[Exception]] = {}
        self.raised: Exception | None = None
        self.last_call = ""
        try:
            self.kinds = dict(receive())
        except Exception:  # noqa: BLE001
            end(FAILED, "The program has written into its connection to the test.")

    def error(self, lineage: "Any") -> "type[Exception]":
        """The class here for an exception of the submission's."""
        module, name, bases = lineage
        known = (
            None if module == MODULE else getattr(sys.modules.get(module), name, None)
        )
        if isinstance(known, type) and issubclass(known, Exception):
            return known
        key = f"{module}.{name}"
        if key not in self.errors:
            self.errors[key] = type(
                name, tuple(map(self.error, bases)) or (Exception,), {}
            )
        return self.errors[key]

    def ask(self, name: str, *arguments: "Any") -> "Any":
        codec = Codec(takes_subclasses=False)
        try:
            request = [name, *map(codec.encode, arguments)]
        except NotPlain as found:
            end(
                BROKEN,
                f"A test passes a {found} object to {name}, but only plain data can cross.",
            )
        what = quoted(name)
        if arguments:
            words = [*map(SPELLER.repr, arguments[0])]
            words += [f"{key}={SPELLER.repr(it)}" for key, it in arguments[1].items()]
            what = quoted(f"{name}({', '.join(words)})")
        send(REQUESTS, request)
        try:
            reply = receive()
            if "object" in reply:
                kind = quoted(str(reply["object"]))
                end(
                    FAILED,
                    f"{what} gave an object of type {kind}, which is not plain data.",
                )
            for number, items in reply["changes"]:
                refill(codec.containers[number], codec.decode_all(items))
            value = codec.decode(reply["value"])
            if "raised" not in reply:
                self.last_call = f" {what} gave {quoted(SPELLER.repr(value))}."
                return value
            error = self.error(reply["raised"])
            self.raised = error.__new__(error)
            self.raised.args = (value,)
            self.last_call = f" {what} raised {error.__name__}."
        except Exception:  # noqa: BLE001
            end(FAILED, f"{what} gave something that cannot be read.")
        raise self.raised

    def get(self, name: str) -> object:
        if name == "__all__":
            return [
                it
                for it in self.kinds
                if self.kinds[it] != "variable" and not hasattr(builtins, it)
            ]
        if name not in self.kinds or name.startswith("__"):
            raise AttributeError(f"The program has no `{name}`.")
        if isinstance(self.kinds[name], list):
            return self.error(self.kinds[name])
        if self.kinds[name] == "variable":
            return self.ask(name)
        return lambda *args, **kwargs: self.ask(name, args, kwargs)


class Module(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing it sets some attributes of this kind.
        if not name.startswith("__"):
            end(
                BROKEN,
                f"A test sets `{name}`, but it cannot change the submission's variables.",
            )


class Names(dict):  # type: ignore[type-arg]
    """The test's globals. Built-in names come first, so that no submission can replace `len`."""

    def __init__(self, submission: Submission) -> None:
        module = sys.modules[MODULE] = Module(MODULE)
        vars(module)["__getattr__"] = submission.get
        super().__init__(__name__="__main__", submission=module)
        self.submission = submission

    def __missing__(self, name: str) -> object:
        if name in vars(builtins) or name not in self.submission.kinds:
            raise KeyError(name)
        return self.submission.get(name)


def failure(error: BaseException, lines: "list[str]") -> str:
    """The statement that failed, and why."""
    number, trace = 1, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == TEST:
            number = trace.tb_lineno
        trace = trace.tb_next
    reason = str(error)
    if not isinstance(error, AssertionError):
        reason = f"{type(error).__name__}: {reason}"
    said = f": {reason.rstrip('.')}." if reason else "."
    return f"{quoted(lines[number - 1].strip())} failed{said}"


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        source = file.read()
    code = compile(source, TEST, "exec")
    submission = Submission()
    try:
        exec(code, Names(submission))  # noqa: S102
    except BaseException as error:  # noqa: BLE001
        if error is submission.raised:
            # The program then fails with it, and so shows its own traceback.
            send(REQUESTS, [])
            sys.stdin.buffer.readline(LONGEST_REPLY)
        end(FAILED, failure(error, source.split("\n")) + submission.last_call)
    end(PASSED, "")


main()
