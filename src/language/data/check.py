"""The build step of a Python program: compiles each file and runs none.

It leaves the code in one file, with all else that warm.py needs to know of the program.
"""

import marshal
import os
import sys

# A warm run does not pay for compiling this much, which costs next to nothing.
LONGEST_SOURCE = 64 << 10

# Without one of these, a program has no open file and no generator.
FILES_OR_GENERATORS = b"open Writer Wrapper Buffered File IO codecs yield async"


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def summarise(compiled: "dict[str, bytes]") -> None:
    texts, modules = [], set()
    for parent, folders, names in os.walk("."):
        texts += [read(f"{parent}/{name}") for name in names]
        modules |= {name.partition(".")[0] for name in folders + names}
    text = b"\n".join(texts)
    # A preloaded module makes its imports appear as submodules before their time.
    rest = text.replace(b"from collections.abc", b"")
    sees_preloads = b".abc" in rest or b"importlib" in rest
    may_linger = any(word in text for word in FILES_OR_GENERATORS.split())
    with open("pourjudge.compiled", "wb") as file:
        marshal.dump((compiled, modules, sees_preloads, may_linger), file)


def main() -> int:
    compiled = {}
    for path in sys.argv[1:]:
        source = read(path)
        try:
            code = compile(source, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            sys.excepthook(type(error), error.with_traceback(None), None)
            return 1
        if len(source) <= LONGEST_SOURCE:
            try:
                compiled[os.path.normpath(path)] = marshal.dumps(code)
            except ValueError:
                continue  # It is nested too deeply for that, and each run compiles it.
    summarise(compiled)
    return 0


sys.exit(main())
