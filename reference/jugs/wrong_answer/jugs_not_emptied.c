// Starts each case with the water of the one before.
#include <stdio.h>

int main(void) {
    int a, b, c, x = 0, y = 0;
    while (scanf("%d %d %d", &a, &b, &c) == 3) {
        if (x > a || y > b) x = y = 0;
        while (y != c) {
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
