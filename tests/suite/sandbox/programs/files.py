"""Reads a word and uses a library that needs to write files."""

import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

use = input()
if use == "temporary":
    with tempfile.TemporaryFile() as file, tempfile.NamedTemporaryFile() as named:
        assert file.write(b"x") and os.path.exists(named.name)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a").write_text("x")
    assert os.listdir() == []
if use == "copy":
    os.makedirs("a/b")
    Path("a/b/c").write_text("x")
    shutil.copytree("a", "d")
    shutil.move("d/b/c", "e")
    shutil.rmtree("a")
    assert (sorted(os.listdir()), Path("e").read_text()) == (["d", "e"], "x")
if use == "database":
    with sqlite3.connect("marks.db") as database:
        database.execute("create table marks as select 7")
    assert sqlite3.connect("marks.db").execute("select * from marks").fetchall() == [(7,)]
if use == "plot":
    import matplotlib.pyplot as plt

    plt.plot([1, 3, 2])
    plt.title("marks")
    plt.savefig("marks.png")
    plt.show()
    assert Path("marks.png").read_bytes()[1:4] == b"PNG"
print("done")
