"""The submission's side of a `code` test, and the lines of JSON in which values cross.

A request is `[name]` for a variable, or `[name, args, kwargs]` for a call. An empty one ends the
program with the exception of the last call.
"""

import json
import os
import sys
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, BinaryIO

CONTAINERS = {it.__name__: it for it in (list, tuple, set, frozenset)}

if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)


class NotPlain(Exception):
    """A value holds an object of the type with this name."""


def encode(value: object) -> object:
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, bytes):
        return ["bytes", value.decode("latin-1")]
    if isinstance(value, dict):
        return ["dict", [[encode(key), encode(it)] for key, it in value.items()]]
    for name, kind in CONTAINERS.items():
        if isinstance(value, kind):
            return [name, [encode(it) for it in value]]
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return encode(value.item())  # type: ignore[attr-defined]
    raise NotPlain(type(value).__name__)


def decode(data: "Any") -> "Any":
    """Plain data, whatever the other side has sent."""
    if not isinstance(data, (list, dict)):
        return data
    name, content = data
    if name == "bytes":
        return content.encode("latin-1")
    if name == "dict":
        return {decode(key): decode(it) for key, it in content}
    return CONTAINERS[name](map(decode, content))


def send(stream: "BinaryIO", message: object) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def lineage(error: type) -> "list[str]":
    return [it.__name__ for it in error.__mro__]


def kind_of(thing: object) -> object:
    if isinstance(thing, type) and issubclass(thing, Exception):
        return lineage(thing)
    return "function" if callable(thing) else "variable"


def serve(load: "Callable[[], ModuleType]", channel: int) -> str:
    """Answers the test's requests until it has no more."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(channel, "wb", closefd=False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    names = vars(load())
    send(replies, {name: kind_of(thing) for name, thing in names.items()})
    error = None
    for line in requests:
        request = json.loads(line)
        if not request and error:
            raise error
        value, arguments = names[request[0]], [decode(it) for it in request[1:]]
        reply: dict[str, object] = {}
        try:
            if arguments:
                value = value(*arguments[0], **arguments[1])
        except Exception as raised:  # noqa: BLE001
            error, value = raised, str(raised)
            reply["raised"] = lineage(type(raised))
        try:
            reply.update(value=encode(value), arguments=list(map(encode, arguments)))
        except NotPlain as found:
            reply = {"object": str(found)}
        send(replies, reply)
    return ""
