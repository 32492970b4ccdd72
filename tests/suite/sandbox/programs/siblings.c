/* Starts 600 processes in the way that a fork server may. They all end within 30 seconds. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    for (int count = 0; count < 600; count++)
        if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) == 0) break;
    sleep(30);
}
