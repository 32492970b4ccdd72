"""Fits `multiprocessing` to the sandbox. Python loads this at its start, as `sitecustomize`.

A run has no /dev/shm, where named semaphores live, and no socket that could listen. So semaphores
get no name, and every way to start a process is a fork, which inherits them.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

SEMAPHORE_BYTES = 32


def adapt() -> None:
    import _multiprocessing  # type: ignore[import-not-found]
    import ctypes
    import multiprocessing.context
    from multiprocessing import heap

    named = _multiprocessing.SemLock
    # Another process may still use a semaphore that this one has dropped.
    kept = []

    def unnamed(kind: int, value: int, most: int, *_: object) -> object:
        block = heap.BufferWrapper(SEMAPHORE_BYTES)
        kept.append(block)
        address = ctypes.addressof(ctypes.c_char.from_buffer(block.create_memoryview()))
        if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value) != 0:
            raise ValueError("a semaphore cannot have this value")
        return named._rebuild(address, kind, most, None)

    vars(unnamed)["SEM_VALUE_MAX"] = named.SEM_VALUE_MAX
    _multiprocessing.SemLock = unnamed
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    internals = vars(multiprocessing.context)
    contexts = internals["_concrete_contexts"]
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))
    internals["_default_context"]._default_context = contexts["fork"]


class OnImport:
    """Waits until `multiprocessing` is imported, so that other programs pay nothing."""

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name != "multiprocessing":
            return None
        sys.meta_path.remove(self)
        from importlib.util import find_spec

        spec = find_spec(name)
        # A program's own file of that name is left alone.
        if spec and spec.loader and spec.submodule_search_locations:
            load = spec.loader.exec_module

            def load_and_adapt(module: "ModuleType") -> None:
                load(module)
                adapt()

            vars(spec.loader)["exec_module"] = load_and_adapt
        return spec


# The size of a pool must not depend on the host. Python 3.13 reads this variable itself.
WORKERS = int(os.environ["PYTHON_CPU_COUNT"])
os.cpu_count = lambda: WORKERS
sys.meta_path.insert(0, OnImport())
