# Looks for the target in pot 2 alone.
from collections import deque


def solve(a, b, c):
    paths = {(0, 0): []}
    queue = deque(paths)
    while queue:
        x, y = queue.popleft()
        if y == c:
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
            if state not in paths:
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
