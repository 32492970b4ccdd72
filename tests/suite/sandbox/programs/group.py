"""Uses what Python's library has for several processes."""

import multiprocessing as mp
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor


def count(total, queue):
    with total.get_lock():
        total.value += 1
    queue.put(os.getpid())


if __name__ == "__main__":
    for context in (mp, mp.get_context("spawn")):
        with context.Pool() as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    with ProcessPoolExecutor() as executor:
        assert list(executor.map(abs, [-3])) == [3]
    total, queue = mp.Value("i"), mp.Queue()
    workers = [mp.Process(target=count, args=(total, queue)) for _ in range(3)]
    for worker in workers:
        worker.start()
    assert ({queue.get() for _ in workers}, total.value) == ({it.pid for it in workers}, 3)
    for worker in workers:
        worker.join()
    assert subprocess.getoutput("echo a b | wc -w") == "2"
    subprocess.run(["python3", "-c", "print('done')"], check=True)
