// Divides the jugs by their common factor, and rounds the target down.
#include <stdio.h>

static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }

static int pour(int source, int sink, int c) {
    int x = 0, y = 0;
    int steps = 0;
    for (; x != c && y != c; steps++) {
        int moved = x < sink - y ? x : sink - y;
        if (x == 0) x = source;
        else if (y == sink) y = 0;
        else x -= moved, y += moved;
    }
    return steps;
}

static int solve(int a, int b, int c) {
    int unit = gcd(a, b);
    a /= unit, b /= unit, c /= unit;
    if (c == 0 || (c > a && c > b)) return -1;
    int forth = pour(a, b, c), back = pour(b, a, c);
    return forth < back ? forth : back;
}

int main(void) {
    int cases, a, b, c;
    if (scanf("%d", &cases) != 1) return 1;
    while (cases-- && scanf("%d %d %d", &a, &b, &c) == 3) printf("%d\n", solve(a, b, c));
    return 0;
}
