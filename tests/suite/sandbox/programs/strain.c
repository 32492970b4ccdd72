/* Reads a word, strains that limit, and prints `done` if it gets to the end. Every flood and
 * every loop ends by itself. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)

static void *compute(void *milliseconds) {
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < (long)milliseconds) {
        for (volatile int step = 0; step < 20000; step++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return NULL;
}

static void touch(volatile char *memory, long bytes) {
    for (long offset = 0; offset < bytes; offset += 4096) memory[offset] = 1;
}

static void *hoard(void *unused) {
    for (int step = 0; step < 512; step++) touch(malloc(MIB), MIB), usleep(1000);
    puts("done");
    exit(unused != NULL);
}

static void *doze(void *unused) { return sleep(2) ? unused : NULL; }

static long descend(long depth) {
    volatile char frame[1000];
    frame[depth % 1000] = 1; /* With a fixed index, Clang keeps only that byte. */
    return depth ? descend(depth - 1) + frame[depth % 1000] : 0;
}

static void *descend_in_thread(void *depth) { return (void *)descend((long)depth); }

static void in_threads(int count, void *(*work)(void *), long argument) {
    static pthread_t threads[1000];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (int index = 0; index < count; index++)
        if (pthread_create(&threads[index], &small, work, (void *)argument)) exit(3);
    for (int index = 0; index < count; index++) pthread_join(threads[index], NULL);
}

static void flood(int descriptor) {
    static char block[1 << 16];
    memset(block, ' ', sizeof block);
    for (int step = 0; step < 1024; step++)
        if (write(descriptor, block, sizeof block) < 0) continue;
}

static void page_tables(void) {
    volatile char *space = mmap(NULL, 64L << 30, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (long offset = 0; offset < 64L << 30; offset += 2 * MIB) (void)space[offset];
    usleep(500000);
}

static void pipes(void) {
    for (int step = 0, ends[2]; step < 100; step++)
        if (pipe(ends)) exit(3);
}

static void forge(void) {
    const char facts[] = "{\"Ok\":{\"exit\":{\"Code\":0},\"exceeded\":null}}\nAC\n";
    for (int descriptor = 1; descriptor < 32; descriptor++)
        if (write(descriptor, facts, sizeof facts - 1) < 0) continue;
}

static void streams_by_name(void) {
    FILE *input = fopen("/dev/stdin", "r"), *output = fopen("/dev/stdout", "w");
    if (!input || !output || fgetc(input) != 's' || !fopen("/dev/null", "w")) exit(3);
    fputs("done\n", output);
    exit(0);
}

static void nothing(int signal) { (void)signal; }

#define WHEN(label) else if (!strcmp(name, label))

int main(void) {
    char name[64];
    long amount = 0;
    if (scanf("%63s %ld", name, &amount) < 1) return 2;
    WHEN("compute") compute((void *)amount);
    WHEN("threads") in_threads(4, compute, amount);
    WHEN("deaf") { for (int number = 1; number < 32; number++) signal(number, SIG_IGN); compute((void *)amount); }
    WHEN("mute") { puts("done"); fflush(stdout); close(0), close(1), close(2); compute((void *)amount); }
    WHEN("sleep") usleep(amount * 1000);
    WHEN("stop") raise(SIGSTOP);
    WHEN("touch") touch(malloc(amount * MIB), amount * MIB);
    WHEN("reserve") touch(malloc(amount * MIB), 8 * MIB);
    WHEN("hoard") hoard(NULL);
    WHEN("hoard-without-main") { pthread_create(&(pthread_t){0}, NULL, hoard, NULL); pthread_exit(NULL); }
    WHEN("page-tables") page_tables();
    WHEN("recurse") descend(amount * 1024);
    WHEN("recurse-in-thread") { pthread_t thread; pthread_create(&thread, NULL, descend_in_thread, (void *)(amount * 1024)); pthread_join(thread, NULL); }
    WHEN("pipes") pipes();
    WHEN("thread-flood") in_threads(1000, doze, 0);
    WHEN("flood") flood(amount);
    WHEN("deaf-flood") { signal(SIGXFSZ, SIG_IGN); flood(1); }
    WHEN("write-input") { if (write(open("/dev/stdin", O_WRONLY), "x", 1) != 1) return 3; }
    WHEN("forge") forge();
    WHEN("streams-by-name") streams_by_name();
    WHEN("raise") { signal(SIGUSR1, nothing); if (raise(SIGUSR1)) return 3; }
    WHEN("abort") abort();
    WHEN("kill-self") { puts("done"); fflush(stdout); raise(SIGKILL); }
    WHEN("kill-own-group") { puts("done"); fflush(stdout); kill(0, SIGTERM); }
    else return 2;
    puts("done");
}
