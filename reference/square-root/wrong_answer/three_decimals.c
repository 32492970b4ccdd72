#include <stdio.h>

int main(void) {
    int count;
    if (scanf("%d", &count) != 1) return 1;
    while (count-- > 0) {
        double x, root = 1e9;
        if (scanf("%lf", &x) != 1) return 1;
        for (int step = 0; step < 100; step++) root = (root + x / root) / 2;
        printf("%.3f\n", root);
    }
    return 0;
}
