#include "stack.h"

/* It drops whatever does not fit. */
static int values[1000], count;

void push(int value) {
    if (count < 1000) values[count++] = value;
}

int pop(void) { return values[--count]; }

int size(void) { return count; }
