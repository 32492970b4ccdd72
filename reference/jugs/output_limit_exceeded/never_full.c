// Empties jug B the moment that it is full, so it never measures a full jug.
#include <stdio.h>

int main(void) {
    int a, b, c;
    while (scanf("%d %d %d", &a, &b, &c) == 3) {
        int x = 0, y = 0;
        while (y != c) {
            if (x == 0) {
                x = a;
                puts("fill A");
            } else {
                int moved = x < b - y ? x : b - y;
                x -= moved, y += moved;
                puts("pour A B");
            }
            if (y == b) {
                y = 0;
                puts("empty B");
            }
        }
        puts("success");
    }
    return 0;
}
