/* Prints how many cores it may use. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

int main(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores)) return 1;
    printf("%d\n", CPU_COUNT(&cores));
}
