// Also stops when jug A holds the target.
#include <stdio.h>

int main(void) {
    int a, b, c;
    while (scanf("%d %d %d", &a, &b, &c) == 3) {
        int x = 0, y = 0;
        while (x != c && y != c) {
            if (x == 0) {
                x = a;
                puts("fill A");
            } else if (y == b) {
                y = 0;
                puts("empty B");
            } else {
                int moved = x < b - y ? x : b - y;
                x -= moved, y += moved;
                puts("pour A B");
            }
        }
        puts("success");
    }
    return 0;
}
