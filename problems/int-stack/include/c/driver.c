/* Reads commands and prints what the student's functions return. The answers stay in the tests,
 * where the student's code cannot read them. */
#include <stdio.h>
#include <string.h>

#include "stack.h"

int main(void) {
    char command[8];
    int number;
    while (scanf("%7s", command) == 1) {
        if (!strcmp(command, "pop")) printf("%d\n", pop());
        else if (!strcmp(command, "size")) printf("%d\n", size());
        else if (scanf("%d", &number) != 1) return 1;
        else if (!strcmp(command, "push")) push(number);
        else for (int value = 0; value < number; value++) push(value);
    }
    return 0;
}
