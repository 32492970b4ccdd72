#include <stdlib.h>

#include "stack.h"

static int *values, count, room;

void push(int value) {
    if (count == room) {
        room = 2 * room + 8;
        values = realloc(values, room * sizeof *values);
    }
    values[count++] = value;
}

int pop(void) { return values[--count]; }

int size(void) { return count; }
