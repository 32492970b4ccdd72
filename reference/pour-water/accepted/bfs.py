# Breadth-first search that remembers how it reached each state.
import sys
from collections import deque


def path_to(state, parents):
    path = []
    while parents[state]:
        state, step = parents[state]
        path.append(step)
    return path[::-1]


def solve(a, b, c):
    parents = {(0, 0): None}
    queue = deque(parents)
    while c not in queue[0]:
        x, y = queue.popleft()
        right, left = min(x, b - y), min(y, a - x)
        for step, state in (
            ("fill A", (a, y)),
            ("fill B", (x, b)),
            ("empty A", (0, y)),
            ("empty B", (x, 0)),
            ("pour A B", (x - right, y + right)),
            ("pour B A", (x + left, y - left)),
        ):
            if state not in parents:
                parents[state] = ((x, y), step)
                queue.append(state)
    return path_to(queue[0], parents)


for line in sys.stdin:
    print("\n".join(solve(*map(int, line.split())) + ["success"]))
