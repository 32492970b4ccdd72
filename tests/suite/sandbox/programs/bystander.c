/* A process and a terminal for misbehaving programs to aim at. It prints the terminal's name and
 * lives until its input ends. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    signal(SIGUSR1, SIG_IGN);
    if (pipe((int[2]){0})) return 1; /* Descriptors 3 and 4 are for others to open. */
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || grantpt(terminal) || unlockpt(terminal)) return 1;
    puts(ptsname(terminal));
    fflush(stdout);
    while (getchar() != EOF) {}
}
