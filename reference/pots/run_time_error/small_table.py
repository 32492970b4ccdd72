# Sizes its table for the case in which pot 2 is the larger.
from collections import deque


def solve(a, b, c):
    paths = {(0, 0): []}
    queue = deque(paths)
    seen = [[False] * (b + 1) for _ in range(b + 1)]
    seen[0][0] = True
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
            if not seen[state[0]][state[1]]:
                seen[state[0]][state[1]] = True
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
