"""Fails if files of src/ import in a circle, or a module uses one that comes after it.

The order is that of the table in docs/architecture.md. An import counts as one of the file that
defines the item, so a `mod.rs` that only passes items on is in no circle.
"""

import graphlib
import re
import sys
from pathlib import Path

ITEM = r"^(?:pub(?:\(\w+\))? )?(?:unsafe |const )?(?:struct|enum|fn|const|static|type|trait) (\w+)"


def module_of(path):
    parts = path.with_suffix("").parts[1:]
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def code_of(path):
    return re.sub("//.*", "", path.read_text().split("#[cfg(test)]\nmod tests {")[0])


CODE = {module_of(path): code_of(path) for path in Path("src").rglob("*.rs")}
ITEMS = {module: set(re.findall(ITEM, code, re.MULTILINE)) for module, code in CODE.items()}


def paths_in(code):
    """Every path that the code names, with the braces of `use` written out."""
    code = re.sub(r"pub(\(\w+\))? use [^;]+;", "", code)

    def written_out(group):
        return ",".join(group[1] + name.strip() for name in group[2].split(",") if name.strip())

    count = 1
    while count:
        code, count = re.subn(r"((?:\w+::)+)\{([^{}]*)\}", written_out, code)
    return re.findall(r"(?<![\w:])[a-z_]+(?:::\w+)+", code)


def file_behind(path, module):
    first, *rest = path.split("::")
    if first in ("crate", "pourjudge"):
        module = ()
    elif first in ("self", "super") or (*module, first) in CODE:
        rest.insert(0, first)
    else:
        return None
    for name in rest:
        if name == "super":
            module = module[:-1]
        elif (*module, name) in CODE:
            module = (*module, name)
        elif name != "self":
            below = [it for it in CODE if it[: len(module)] == module and name in ITEMS[it]]
            return min(below, key=len, default=None)
    return module


def main():
    graph = {
        module: {file_behind(path, module) for path in paths_in(code)} - {None, module}
        for module, code in CODE.items()
    }
    table = Path("docs/architecture.md").read_text().split("## Modules")[1].split("##")[0]
    order = re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) + ["main"]
    faults = [
        f"{'::'.join(user)} uses {'::'.join(used)}, which comes after it"
        for user, files in graph.items()
        for used in files
        if user and used and order.index(used[0]) > order.index(user[0])
    ]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        faults.append("a circle: " + " <- ".join("::".join(it) for it in error.args[1]))
    return "\n".join(faults) or None


sys.exit(main())
