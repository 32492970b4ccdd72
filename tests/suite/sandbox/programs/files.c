/* Reads a word and uses its working folder in that way. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void make(int count, int blocks) {
    static char block[1 << 16], name[32];
    for (int number = 0; number < count; number++) {
        sprintf(name, "file%d", number);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL, 0644);
        for (int step = 0; step < blocks; step++)
            if (write(file, block, sizeof block) < 0) _exit(3);
        if (close(file)) _exit(3);
    }
}

int main(void) {
    char word[16];
    if (scanf("%15s", word) != 1) return 2;
    if (!strcmp(word, "leave")) make(1, 1);
    if (!strcmp(word, "large")) make(8, 8);
    if (!strcmp(word, "many")) make(1000, 0);
    if (!strcmp(word, "hide")) {
        make(1, 1);
        if (unlink("file0")) return 3;
    }
    puts("done");
}
