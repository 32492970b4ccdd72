/* imitate TRAIT... -- COMMAND...
 * Runs a command as if on another host, by taking features away from it alone. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))
#define NEW_OPTIONS 0x40000000 /* A bit of PR_GET_AUXV, which came with Linux 6.4. */
#define NAMESPACES (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC)

static struct sock_filter filter[64];
static int length;

static void check(int failed, const char *step) {
    if (failed) {
        perror(step);
        exit(99);
    }
}

static void add(int code, int if_true, int if_false, unsigned k) {
    filter[length++] = (struct sock_filter){code, if_true, if_false, k};
}

/* Gives `action` to `call`, if `bits` is 0 or the argument has one of them. */
static void rule(int call, int argument, unsigned bits, unsigned action) {
    add(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0);
    add(BPF_JMP | BPF_JEQ, 0, bits ? 3 : 1, call);
    if (bits) {
        add(BPF_LD | BPF_W | BPF_ABS, 0, 0, 16 + 8 * argument);
        add(BPF_JMP | BPF_JSET, 0, 1, bits);
    }
    add(BPF_RET, 0, 0, action);
}

/* A filter cannot return a positive number, so a child answers "version 1" for it. */
static void answer_version_one(int listener) {
    pid_t parent = getpid();
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(0); /* It ended before the signal was asked for. */
        close(1), close(2);
        for (;;) {
            struct seccomp_notif question = {0};
            if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &question) != 0) continue;
            struct seccomp_notif_resp answer = {.id = question.id, .val = 1};
            ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
        }
    }
    close(listener);
}

int main(int count, char **words) {
    int flags = 0;
    signal(SIGINT, SIG_DFL); /* A shell starts background jobs with it ignored. */
    for (words++; strcmp(*words, "--"); words++) {
        if (!strcmp(*words, "user")) {
            if (geteuid() == 0) check(setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY), "setuid");
        } else if (!strcmp(*words, "no-namespaces")) {
            rule(SYS_unshare, 0, 0, FAIL(EPERM));
            rule(SYS_clone, 0, NAMESPACES, FAIL(EPERM));
            rule(SYS_clone3, 0, 0, FAIL(ENOSYS));
        } else if (!strcmp(*words, "no-mount")) {
            rule(SYS_mount, 0, 0, FAIL(EPERM));
        } else if (!strcmp(*words, "no-landlock")) {
            rule(SYS_landlock_create_ruleset, 0, 0, FAIL(ENOSYS));
            rule(SYS_prctl, 0, NEW_OPTIONS, FAIL(EINVAL));
        } else if (!strcmp(*words, "first-landlock")) {
            rule(SYS_landlock_create_ruleset, 2, ~0u, SECCOMP_RET_USER_NOTIF);
            rule(SYS_prctl, 0, NEW_OPTIONS, FAIL(EINVAL));
            flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        } else if (!strncmp(*words, "inherit=", 8)) {
            check(dup2(open(*words + 8, O_RDONLY), 40) != 40, "open");
        } else {
            check(errno = EINVAL, *words);
        }
    }
    if (length) {
        add(BPF_RET, 0, 0, SECCOMP_RET_ALLOW);
        struct sock_fprog program = {length, filter};
        check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl");
        int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
        check(listener < 0, "seccomp");
        if (flags) answer_version_one(listener);
    }
    execvp(words[1], words + 1);
    check(count, words[1]);
}
