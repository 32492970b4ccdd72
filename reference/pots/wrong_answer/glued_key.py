# Remembers a state by its digits alone, so 1 11 and 11 1 look the same.
from collections import deque


def solve(a, b, c):
    paths = {(0, 0): []}
    queue = deque(paths)
    seen = {"00"}
    while queue:
        x, y = queue.popleft()
        if c in (x, y):
            return paths[x, y]
        right, left = min(x, b - y), min(y, a - x)
        for step, state in (
            ("FILL(1)", (a, y)),
            ("FILL(2)", (x, b)),
            ("DROP(1)", (0, y)),
            ("DROP(2)", (x, 0)),
            ("POUR(1,2)", (x - right, y + right)),
            ("POUR(2,1)", (x + left, y - left)),
        ):
            if "%d%d" % state not in seen:
                seen.add("%d%d" % state)
                paths[state] = paths[x, y] + [step]
                queue.append(state)
    return None


a, b, c = map(int, input().split())
path = solve(a, b, c)
if path is None:
    print("impossible")
else:
    print(len(path))
    print("\n".join(path))
