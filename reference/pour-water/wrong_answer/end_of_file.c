// Tests for the end of the input before reading, so it answers the last case twice.
#include <stdio.h>

static const char *NAMES[] = {"fill A", "fill B", "empty A", "empty B", "pour A B", "pour B A"};
static struct { int x, y, parent, step; } queue[4000];
static char seen[1001][1001];
static int path[4000];

static void solve(int a, int b, int c) {
    int head = 0, tail = 1, length = 0;
    seen[0][0] = 1;
    for (; head < tail && queue[head].x != c && queue[head].y != c; head++) {
        int x = queue[head].x, y = queue[head].y;
        int right = x < b - y ? x : b - y, left = y < a - x ? y : a - x;
        int next[6][2] = {{a, y}, {x, b}, {0, y}, {x, 0}, {x - right, y + right}, {x + left, y - left}};
        for (int step = 0; step < 6; step++) {
            if (seen[next[step][0]][next[step][1]]) continue;
            seen[next[step][0]][next[step][1]] = 1;
            queue[tail].x = next[step][0];
            queue[tail].y = next[step][1];
            queue[tail].parent = head;
            queue[tail++].step = step;
        }
    }
    for (int at = head; at != 0; at = queue[at].parent) path[length++] = queue[at].step;
    while (length > 0) puts(NAMES[path[--length]]);
    puts("success");
    for (int at = 0; at < tail; at++) seen[queue[at].x][queue[at].y] = 0;
}

int main(void) {
    int a, b, c;
    while (!feof(stdin)) {
        if (scanf("%d %d %d", &a, &b, &c) == 0) return 1;
        solve(a, b, c);
    }
    return 0;
}
