# Solves fills * source - empties * sink = c for each way of pouring.
from math import gcd


def pour(source, sink, c):
    fills = (c * pow(source, -1, sink) - 1) % sink + 1
    empties = (fills * source - c) // sink
    return 2 * (fills + empties - (c < source))


def solve(a, b, c):
    unit = gcd(a, b)
    if c > max(a, b) or c % unit:
        return -1
    if c in (a, b):
        return 1
    a, b, c = a // unit, b // unit, c // unit
    return min(pour(a, b, c), pour(b, a, c))


for _ in range(int(input())):
    print(solve(int(input()), int(input()), int(input())))
