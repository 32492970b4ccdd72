"""Hands a Python submission to the launcher, which a warm start has loaded already."""

import sys

# The judge fills these in.
MODULE = "submission"
HAS_PRELUDE = False

if "pourjudge_launcher" not in sys.modules:
    sys.path.append(__import__("os").environ["POURJUDGE_LAUNCHER"])
    __import__("pourjudge_launcher")
    sys.path.pop()

import pourjudge_launcher  # type: ignore[import-not-found]

pourjudge_launcher.main(sys.modules["__main__"])
