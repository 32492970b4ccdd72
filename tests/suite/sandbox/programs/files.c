/* Reads a word and uses its working folder in that way. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char word[16];

static int is(const char *name) { return !strcmp(word, name); }

static void need(int holds) {
    if (!holds) _exit(3);
}

static void make(int count, int blocks) {
    static char block[1 << 16], name[32];
    for (int number = 0; number < count; number++) {
        sprintf(name, "file%d", number);
        int file = open(name, O_RDWR | O_CREAT | O_EXCL, 0644);
        if (is("open") || is("mapped") || is("churn")) need(!unlink(name));
        for (int step = 0; step < blocks; step++) need(write(file, block, sizeof block) > 0);
        if (is("mapped")) need(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0) != MAP_FAILED);
        if (!is("open")) need(!close(file));
    }
}

/* Nests 1,500 folders, from pieces that are each shallow. */
static void nest(void) {
    char path[256];
    need(!mkdir("top", 0755));
    for (int piece = 0; piece < 30; piece++) {
        strcpy(path, "new");
        for (int level = 0; level < 50; level++) need(!mkdir(path, 0755)), strcat(path, "/a");
        need(!rename("top", path) && !rename("new", "top"));
    }
}

int main(void) {
    if (scanf("%15s", word) != 1) return 2;
    if (is("leave")) need(!mkdir("folder", 0700) && !chdir("folder")), make(1, 1);
    if (is("large")) make(8, 8);
    if (is("many")) make(1000, 0);
    if (is("churn")) make(8, 8);
    if (is("open") || is("mapped")) make(8, 8), sleep(5);
    if (is("move")) make(2, 1), need(!rename("file0", "file1") && !unlink("file1") && access("file1", F_OK));
    if (is("shut")) need(!mkdir("folder", 0300));
    if (is("mask")) umask(0400), need(!mkdir("folder", 0700) && !chmod("folder", 0) && !chdir("folder")), make(8, 8);
    if (is("link")) need(!symlink("/", "link") || !mkfifo("fifo", 0600));
    if (is("nest")) nest();
    puts("done");
}
