/* The tightest way to run a program: spawn PROGRAM [ARGUMENT...], on each file that a line of
   standard input names. It exits with 1 if any run fails. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    char path[4096], *no_variables[] = {NULL};
    int has_failed = count < 2;
    while (fgets(path, sizeof path, stdin)) {
        path[strcspn(path, "\n")] = 0;
        int input = open(path, O_RDONLY | O_CLOEXEC), status = 1;
        pid_t child = vfork();
        if (child == 0) {
            if (dup2(input, 0) == 0) execve(words[1], words + 1, no_variables);
            _exit(127);
        }
        waitpid(child, &status, 0);
        has_failed |= status != 0;
        close(input);
    }
    return has_failed;
}
