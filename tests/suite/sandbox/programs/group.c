/* Reads a word and a number, and uses several processes in that way. Every flood is bounded. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char word[16], *volatile block;
static int number;

static int is(const char *name) { return !strcmp(word, name); }

static void need(int holds) {
    if (!holds) _exit(3);
}

static void compute(void) {
    while (clock() < number * (CLOCKS_PER_SEC / 1000)) {}
}

static void nap(void) { usleep(300000); }
static void doze(void) { sleep(60); }
static void nothing(void) {}
static void touch(void) { memset(block = malloc(number << 20), 1, number << 20), nap(); }
static void speak_late(void) { nap(), write(1, "done", 4); }
static void leave_group(void) { setsid(), setpgid(0, 0), compute(); }

static pid_t start(void (*work)(void)) {
    pid_t child = fork();
    need(child >= 0);
    if (child == 0) work(), _exit(0);
    return child;
}

/* Starts `count` children at once and waits for them. */
static void together(int count, void (*work)(void)) {
    while (count--) start(work);
    while (wait(NULL) > 0) {}
}

static int status_of(pid_t child) {
    int status;
    need(waitpid(child, &status, WUNTRACED) == child);
    return status;
}

static void *from_thread(void *unused) { return together(1, compute), unused; }

static void signal_children(void) {
    pid_t child = start(doze);
    need(!kill(child, SIGSTOP) && WIFSTOPPED(status_of(child)));
    need(!kill(child, SIGCONT) && !kill(child, SIGTERM) && WTERMSIG(status_of(child)) == SIGTERM);
    need(kill(child, 0) == -1 && WTERMSIG(status_of(start(abort))) == SIGABRT);
}

static void count_up(void) { ++*block; }

static void *shared(size_t bytes) {
    void *map = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    need(map != MAP_FAILED);
    return map;
}

static void run_own_copy(char *self) {
    static char bytes[8 << 20];
    int copy = open("copy", O_WRONLY | O_CREAT, number);
    need(write(copy, bytes, read(open(self, O_RDONLY), bytes, sizeof bytes)) > 0 && !close(copy));
    need(!system("./copy again"));
}

int main(int count, char **words) {
    if (count > 1) return 0;
    if (scanf("%15s %i", word, &number) < 1) return 2;
    if (is("at-once")) together(number, nap);
    if (is("in-turn")) while (number--) together(1, nothing);
    if (is("doubling")) { while (number--) fork(); nap(); }
    if (is("zombies")) { while (number--) waitid(P_PID, start(nothing), &(siginfo_t){0}, WEXITED | WNOWAIT); nap(); }
    if (is("compute")) together(3, compute);
    if (is("unwaited")) { signal(SIGCHLD, SIG_IGN); for (int n = 0; n < 200; n++) together(1, compute); }
    if (is("orphan")) start(leave_group);
    if (is("thread")) { pthread_t thread; pthread_create(&thread, NULL, from_thread, NULL), pthread_join(thread, NULL); }
    if (is("touch")) together(3, touch);
    if (is("inherit")) touch(), together(3, nap);
    if (is("borrow")) { touch(); if (vfork() == 0) nap(), _exit(0); }
    if (is("late")) return start(speak_late), 0;
    if (is("linger")) start(doze);
    if (is("crash")) start(doze), abort();
    if (is("signals")) signal_children();
    if (is("counter")) block = shared(4), together(1, count_up), need(*block == 1);
    if (is("maps")) { while (number--) munmap(shared(1000000) + 4096, 990000); nap(); }
    if (is("large-map")) shared(2 << 20);
    if (is("untraced")) need(syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0) > 0);
    if (is("pipeline")) need(!system("test \"$(seq 12 | sort | sed -n 2p | tr -d 0 | awk '{ print $1 + 1 }')\" = 2"));
    if (is("copy")) run_own_copy(words[0]);
    puts("done");
}
