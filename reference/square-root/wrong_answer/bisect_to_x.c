/* The root of a number below 1 is larger than the number. */
#include <stdio.h>

int main(void) {
    int count;
    if (scanf("%d", &count) != 1) return 1;
    while (count-- > 0) {
        double low = 0, high, x;
        if (scanf("%lf", &x) != 1) return 1;
        high = x;
        for (int step = 0; step < 100; step++) {
            double middle = (low + high) / 2;
            if (middle * middle < x) low = middle;
            else high = middle;
        }
        printf("%.9f\n", low);
    }
    return 0;
}
