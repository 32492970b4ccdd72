/* The sum does not fit in 32 bits. */
#include <stdio.h>

int main(void) {
    long long a, b;
    if (scanf("%lld %lld", &a, &b) != 2) return 1;
    printf("%u\n", (unsigned)(a + b));
    return 0;
}
