"""The submission's side of a `code` test, and the lines of JSON in which values cross.

A request is `[name]` for a variable, or `[name, args, kwargs]` for a call. An empty one ends the
program with the exception of the last call.
"""

import json
import operator
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any, BinaryIO

SCALARS = {type(None), bool, int, float, str}
MUTABLE = {it.__name__: it for it in (list, set, dict)}
FROZEN = {it.__name__: it for it in (tuple, frozenset)}

if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)


class NotPlain(Exception):
    """A value holds an object of the type with this name."""


def items_of(container: "Any") -> "list[object]":
    """A dict gives its keys, and then its values."""
    return [*container, *(container.values() if isinstance(container, dict) else ())]


def refill(container: "Any", items: "list[object]") -> None:
    container.clear()
    if isinstance(container, dict):
        container.update(zip(items, items[len(items) // 2 :]))
    else:
        (container.extend if isinstance(container, list) else container.update)(items)


class Codec:
    """One request and its reply. Both sides number its lists, sets and dicts alike, so one that
    occurs twice is one object on the other side too."""

    def __init__(self, takes_subclasses: bool) -> None:
        self.takes_subclasses = takes_subclasses
        self.containers: list[object] = []
        self.numbers: dict[int, int] = {}

    def number(self, container: object) -> None:
        self.numbers[id(container)] = len(self.containers)
        self.containers.append(container)

    def encode_all(self, items: "list[object]") -> "list[object]":
        if SCALARS.issuperset(map(type, items)):
            return items
        return [self.encode(it) for it in items]

    def encode(self, value: "Any") -> object:
        if value is None or isinstance(value, (int, float, str)):
            return value
        if isinstance(value, bytes):
            return ["bytes", value.decode("latin-1")]
        if id(value) in self.numbers:
            return ["same", self.numbers[id(value)]]
        for name, kind in (*MUTABLE.items(), *FROZEN.items()):
            if type(value) is kind or self.takes_subclasses and isinstance(value, kind):
                if name in MUTABLE:
                    self.number(value)
                return [name, self.encode_all(items_of(value))]
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item())
        raise NotPlain(type(value).__name__)

    def decode_all(self, items: "Any") -> "list[Any]":
        if SCALARS.issuperset(map(type, items)):
            return list(items)
        return [self.decode(it) for it in items]

    def decode(self, data: "Any") -> "Any":
        """Plain data, whatever the other side has sent."""
        if not isinstance(data, (list, dict)):
            return data
        name, content = data
        if name == "bytes":
            return content.encode("latin-1")
        if name == "same":
            return self.containers[content]
        if name in FROZEN:
            return FROZEN[name](self.decode_all(content))
        container: object = MUTABLE[name]()
        self.number(container)
        refill(container, self.decode_all(content))
        return container


def send(stream: "BinaryIO", message: object) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def lineage(error: type) -> "list[object]":
    """The module and name of an exception's class, and the same for each base."""
    bases = [lineage(it) for it in error.__bases__ if issubclass(it, Exception)]
    return [error.__module__, error.__name__, bases]


def kind_of(thing: object) -> object:
    if isinstance(thing, type) and issubclass(thing, Exception):
        return lineage(thing)
    return "function" if callable(thing) else "variable"


def serve(load: "Callable[[], ModuleType]", channel: int) -> str:
    """Answers the test's requests until it has no more."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(channel, "wb", closefd=False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    names = vars(load())
    send(replies, {name: kind_of(thing) for name, thing in names.items()})
    error = None
    for line in requests:
        request = json.loads(line)
        if not request and error:
            raise error
        codec = Codec(takes_subclasses=True)
        value, arguments = names[request[0]], codec.decode_all(request[1:])
        before = list(map(items_of, codec.containers))
        reply: dict[str, object] = {}
        try:
            if arguments:
                value = value(*arguments[0], **arguments[1])
        except Exception as raised:  # noqa: BLE001
            error, value = raised, str(raised)
            reply["raised"] = lineage(type(raised))
        try:
            reply["changes"] = [
                [number, codec.encode_all(new)]
                for number, (old, new) in enumerate(
                    zip(before, map(items_of, codec.containers))
                )
                if len(old) != len(new) or not all(map(operator.is_, old, new))
            ]
            reply["value"] = codec.encode(value)
        except NotPlain as found:
            reply = {"object": str(found)}
        send(replies, reply)
    return ""
