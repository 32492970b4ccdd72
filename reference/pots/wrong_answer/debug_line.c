// Prints a leftover line when the search has been long.
#include <stdio.h>

static const char *NAMES[] = {"FILL(1)", "FILL(2)", "DROP(1)", "DROP(2)", "POUR(1,2)", "POUR(2,1)"};
static struct { int x, y, parent, step, depth; } queue[500];
static char seen[101 * 101];

static void print_path(int at) {
    if (at == 0) return;
    print_path(queue[at].parent);
    puts(NAMES[queue[at].step]);
}

int main(void) {
    int a, b, c, tail = 1;
    if (scanf("%d %d %d", &a, &b, &c) != 3) return 1;
    seen[0] = 1;
    for (int head = 0; head < tail; head++) {
        int x = queue[head].x, y = queue[head].y;
        if (x == c || y == c) {
            if (tail > 100) printf("visited %d states\n", tail);
            printf("%d\n", queue[head].depth);
            print_path(head);
            return 0;
        }
        int right = x < b - y ? x : b - y, left = y < a - x ? y : a - x;
        int next[6][2] = {{a, y}, {x, b}, {0, y}, {x, 0}, {x - right, y + right}, {x + left, y - left}};
        for (int step = 0; step < 6; step++) {
            int key = next[step][0] * 101 + next[step][1];
            if (seen[key]) continue;
            seen[key] = 1;
            queue[tail].x = next[step][0];
            queue[tail].y = next[step][1];
            queue[tail].parent = head;
            queue[tail].step = step;
            queue[tail++].depth = queue[head].depth + 1;
        }
    }
    puts("impossible");
    return 0;
}
