/* Exits with 42 if the input is legal. */
#include <stdio.h>

static int refuse(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    return 43;
}

int main(void) {
    int count;
    double x;
    char extra;
    if (scanf("%d", &count) != 1 || count < 1 || count > 100) return refuse("N is not from 1 to 100");
    while (count-- > 0)
        if (scanf("%lf", &x) != 1 || !(x >= 0 && x <= 1e12)) return refuse("a number is missing or out of range");
    return scanf(" %c", &extra) == 1 ? refuse("there are more than N numbers") : 42;
}
