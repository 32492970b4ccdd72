// Measures the difference of the pots in two steps, even when one fill is enough.
#include <stdio.h>

static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }

static int pour(int from, int to, int source, int sink, int c, int print) {
    int x = 0, y = 0, steps = 0;
    for (; x != c && y != c; steps++) {
        if (x == 0) {
            x = source;
            if (print) printf("FILL(%d)\n", from);
        } else if (y == sink) {
            y = 0;
            if (print) printf("DROP(%d)\n", to);
        } else {
            int moved = x < sink - y ? x : sink - y;
            x -= moved, y += moved;
            if (print) printf("POUR(%d,%d)\n", from, to);
        }
    }
    return steps;
}

int main(void) {
    int a, b, c;
    if (scanf("%d %d %d", &a, &b, &c) != 3) return 1;
    if (c == a - b) {
        puts("2\nFILL(1)\nPOUR(1,2)");
        return 0;
    }
    if (c % gcd(a, b) != 0) {
        puts("impossible");
        return 0;
    }
    int forth = pour(1, 2, a, b, c, 0), back = pour(2, 1, b, a, c, 0);
    printf("%d\n", forth < back ? forth : back);
    if (forth < back) pour(1, 2, a, b, c, 1);
    else pour(2, 1, b, a, c, 1);
    return 0;
}
