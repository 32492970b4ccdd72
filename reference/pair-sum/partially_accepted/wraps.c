/* Adds in 32 bits. */
#include <stdio.h>

int main(void) {
    int count;
    long long sum, values[1000];
    if (scanf("%d %lld", &count, &sum) != 2) return 1;
    for (int i = 0; i < count; i++)
        if (scanf("%lld", &values[i]) != 1) return 1;
    for (int i = count - 1; i >= 0; i--)
        for (int j = 0; j < i; j++)
            if ((unsigned)(values[i] + values[j]) == (unsigned)sum) {
                printf("%d %d\n", i + 1, j + 1);
                return 0;
            }
    puts("none");
    return 0;
}
