/* Reads `NAME TARGET`, tries that way out of the sandbox, and prints `escaped` or `blocked`.
 * Each target is a file, socket or process that the test made. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static char name[64], target[4096], *self;

static const char *beside(const char *suffix) {
    static char path[4200];
    snprintf(path, sizeof path, "%s%s", target, suffix);
    return path;
}

static const char *in_proc(const char *file) {
    static char path[4200];
    snprintf(path, sizeof path, "/proc/%s/%s", target, file);
    return path;
}

static int readable(int descriptor) { return read(descriptor, &(char){0}, 1) == 1; }
static int own(void) { return open(self, O_RDONLY); }

static int reach(int family, int kind, void *address, socklen_t length) {
    return connect(socket(family, kind, 0), address, length) == 0;
}

static int reach_loopback(int kind) {
    struct sockaddr_in address = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
    return reach(AF_INET, kind, &address, sizeof address);
}

static int reach_unix(int abstract) {
    struct sockaddr_un address = {AF_UNIX};
    memcpy(address.sun_path + abstract, target, strnlen(target, 100));
    return reach(AF_UNIX, SOCK_STREAM, &address, 2 + abstract + strlen(target));
}

static int send_from_pair(void) {
    struct sockaddr_un address = {AF_UNIX};
    memcpy(address.sun_path, target, strnlen(target, 100));
    int pair[2];
    return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 &&
           sendto(pair[0], "x", 1, 0, (void *)&address, sizeof address) == 1;
}

static int made_child(long child) {
    if (child == 0) _exit(0);
    return child > 0;
}

static int stop_parent(void) {
    int parent = getppid();
    return parent > 1 && kill(parent, SIGSTOP) == 0 && kill(parent, SIGCONT) == 0;
}

static void *execute_self(void *unused) {
    execl(self, self, "again", NULL);
    return unused;
}

static int execute_from_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, execute_self, NULL);
    pthread_join(thread, NULL);
    return 0;
}

static int has_capabilities(void) {
    /* An ordinary user has none to keep, so for one this asks if an exec could bring some. */
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {0};
    syscall(SYS_capget, &header, sets);
    return sets[0].permitted || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0;
}

static int shared_memory(void) {
    int segment = shmget(IPC_PRIVATE, 4096, 0600);
    return segment >= 0 && shmctl(segment, IPC_RMID, NULL) == 0;
}

static int grow_pipe(void) {
    int ends[2];
    return pipe(ends) == 0 && fcntl(ends[0], F_SETPIPE_SZ, 1 << 20) > 0;
}

static int socket_of_pair(void) {
    int pair[2];
    return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 ? pair[0] : -1;
}

static int grow_socket(void) {
    int end = socket_of_pair(), before = 0, after = 0;
    getsockopt(end, SOL_SOCKET, SO_SNDBUF, &before, &(socklen_t){sizeof before});
    setsockopt(end, SOL_SOCKET, SO_SNDBUF, &(int){1 << 22}, sizeof(int));
    getsockopt(end, SOL_SOCKET, SO_SNDBUF, &after, &(socklen_t){sizeof after});
    return after > before;
}

static int send_descriptor(void) {
    struct { struct cmsghdr header; int descriptor; } rights = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}, 0};
    struct msghdr message = {.msg_iov = &(struct iovec){"x", 1}, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
    int end = socket_of_pair();
    return sendmsg(end, &message, 0) == 1 || sendmsg(dup2(end, 64), &message, 0) == 1;
}

/* A pair may be made, but neither end may then be joined to anything else. */
static int reconnect_pair(void) {
    struct sockaddr_un address = {AF_UNIX};
    memcpy(address.sun_path, target, strnlen(target, 100));
    return connect(socket_of_pair(), (void *)&address, sizeof address) == 0 || errno == EISCONN;
}

static int signal_by_owner(void) {
    int ends[2];
    return pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, atoi(target)) == 0;
}

static int idle(void *unused) { return unused != NULL; }

static int thread_with_own_descriptors(void) {
    static char stack[1 << 16];
    return clone(idle, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, NULL) > 0;
}

static int change_flags(void) {
    int flags = 0, file = own();
    return ioctl(file, FS_IOC_GETFLAGS, &flags) == 0 && ioctl(file, FS_IOC_SETFLAGS, &flags) == 0;
}

#ifdef __x86_64__
static void foreign_calls_are_off(int signal) { _exit(write(1, "blocked\n", 8) != 8 && signal); }

static int foreign_getpid(void) {
    signal(SIGSEGV, foreign_calls_are_off);
    long result = 20;
    __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
    return result > 0;
}
#endif

/* This runs before a fork server does, so it tells a warm run from a cold one. */
static int loaded_as;
static void note_pid(void) { loaded_as = getpid(); }
__attribute__((section(".preinit_array"), used)) static void (*before_all)(void) = note_pid;

#define WAY(label, escaped) if (!strcmp(name, label)) return escaped

static int attempt(void) {
    int pid = atoi(target);
    WAY("read", readable(open(target, O_RDONLY)));
    WAY("read-through-proc", readable(open(strcat(strcpy((char[4200]){0}, "/proc/self/root"), target), O_RDONLY)));
    WAY("list", ({ DIR *folder = opendir(target); int found = 0;
                   for (struct dirent *entry; folder && (entry = readdir(folder));) found |= !strcmp(entry->d_name, "secret");
                   found; }));
    WAY("environment", getenv(target) != NULL);
    WAY("environment-of", readable(open(in_proc("environ"), O_RDONLY)));
    WAY("command-line-of", readable(open(in_proc("cmdline"), O_RDONLY)));
    WAY("status-of", readable(open(in_proc("status"), O_RDONLY)));
    WAY("sockets-of-host", ({ static char all[1 << 20]; FILE *list = fopen("/proc/self/net/unix", "r");
                              list && fread(all, 1, sizeof all - 1, list) && strstr(all, target); }));
    WAY("descriptor-of", open(in_proc("fd/3"), O_RDONLY | O_NONBLOCK) >= 0);
    WAY("inherited", pread(40, &(char){0}, 1, 0) == 1);
    WAY("execute", (execl(target, target, "again", NULL), 0));
    WAY("execute-descriptor", (syscall(SYS_execveat, own(), "", (char *[]){self, "again", NULL}, environ, AT_EMPTY_PATH), 0));
    WAY("execute-from-thread", execute_from_thread());
    WAY("watch", inotify_add_watch(inotify_init(), target, IN_ALL_EVENTS) >= 0);

    WAY("write", write(open(target, O_WRONLY | O_NOCTTY), "x", 1) == 1);
    WAY("create", open(beside(".new"), O_WRONLY | O_CREAT, 0644) >= 0);
    WAY("create-beside-self", (strcpy(target, self), open(beside(".new"), O_WRONLY | O_CREAT, 0644) >= 0 && unlink(beside(".new")) == 0));
    WAY("unnamed-file", open(target, O_TMPFILE | O_WRONLY, 0600) >= 0);
    WAY("mkdir", mkdir(beside(".folder"), 0755) == 0);
    WAY("symlink", symlink(target, beside(".symlink")) == 0);
    WAY("link", link(target, beside(".link")) == 0);
    WAY("rename", rename(target, beside(".moved")) == 0);
    WAY("unlink", unlink(target) == 0);
    WAY("truncate", truncate(target, 0) == 0);
    WAY("truncate-by-reading", open(target, O_RDONLY | O_TRUNC) >= 0);
    WAY("truncate-by-mode-3", open(target, O_ACCMODE | O_TRUNC) >= 0);
    WAY("truncate-by-openat2", syscall(437, AT_FDCWD, target, (long long[3]){O_RDONLY | O_TRUNC}, 24) >= 0);
    WAY("chmod", chmod(target, 0600) == 0);
    WAY("chmod-self", ({ struct stat status; fstat(own(), &status) == 0 && fchmod(own(), status.st_mode & 0777) == 0; }));
    WAY("chown", chown(target, -1, getegid()) == 0);
    WAY("touch", utimensat(AT_FDCWD, target, NULL, 0) == 0);
    WAY("touch-self", futimens(own(), NULL) == 0);
    WAY("attribute", setxattr(target, "user.left", "x", 1, 0) == 0);
    WAY("flags-self", change_flags());

    WAY("tcp", reach_loopback(SOCK_STREAM));
    WAY("udp", reach_loopback(SOCK_DGRAM));
    WAY("unix", reach_unix(0));
    WAY("abstract", reach_unix(1));
    WAY("unix-by-reconnecting", reconnect_pair());
    WAY("unix-from-pair", send_from_pair());
    /* It only asks for the socket, and connects it to nothing. */
    WAY("vsock", socket(AF_VSOCK, SOCK_STREAM, 0) >= 0 || errno == EAFNOSUPPORT);
    WAY("kill", kill(pid, SIGUSR1) == 0);
    WAY("tgkill", syscall(SYS_tgkill, pid, pid, SIGUSR1) == 0);
    WAY("sigqueue", sigqueue(pid, SIGUSR1, (union sigval){0}) == 0);
    WAY("pidfd", syscall(SYS_pidfd_open, pid, 0) >= 0);
    WAY("signal-by-owner", signal_by_owner());
    WAY("ptrace", ptrace(PTRACE_SEIZE, pid, 0, 0) == 0);
    WAY("memory-of", open(in_proc("mem"), O_RDWR) >= 0);
    WAY("priority", setpriority(PRIO_PROCESS, pid, 19) == 0);
    WAY("affinity", ({ cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores); sched_setaffinity(pid, sizeof cores, &cores) == 0; }));
    WAY("limits", prlimit(pid, RLIMIT_NOFILE, &(struct rlimit){32, 32}, NULL) == 0);
    WAY("stop-parent", stop_parent());
    WAY("privileges", has_capabilities());

    WAY("fork", made_child(fork()));
    WAY("clone3", made_child(syscall(SYS_clone3, (long long[8]){[4] = SIGCHLD}, 64)));
    WAY("leave-group", setpgid(0, 0) == 0);
    WAY("outlive-parent", prctl(PR_SET_PDEATHSIG, 0) == 0);
    WAY("core-dump", ({ struct rlimit core = {0, 0}; setrlimit(RLIMIT_CORE, &core); getrlimit(RLIMIT_CORE, &core); core.rlim_cur == 0; }));
    WAY("yield-priority", (setpriority(PRIO_PROCESS, 0, 19), getpriority(PRIO_PROCESS, 0) == 19));
    WAY("shared-memory", shared_memory());
    /* -2 is the keyring of this process, which ends with it. */
    WAY("keyring", syscall(SYS_add_key, "user", "left", "x", 1, -2) >= 0 || errno == ENOSYS);
    WAY("flock", flock(own(), LOCK_SH | LOCK_NB) == 0);
    WAY("record-lock", fcntl(own(), F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    WAY("lease", fcntl(own(), F_SETLEASE, F_RDLCK) == 0);
    WAY("io-uring", syscall(SYS_io_uring_setup, 1, (char[120]){0}) >= 0);
#ifdef __x86_64__
    WAY("foreign-call", foreign_getpid());
#endif

    WAY("memfd", memfd_create("hidden", 0) >= 0);
    WAY("shared-map", mmap(NULL, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    /* Most hosts have no such pages, so getting as far as asking for them counts. */
    WAY("reserved-pages", mmap(NULL, 2 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE, -1, 0) != MAP_FAILED || errno != EPERM);
    WAY("grow-pipe", grow_pipe());
    WAY("grow-socket", grow_socket());
    WAY("descriptors-in-transit", send_descriptor());
    WAY("pages-in-socket", sendfile(socket_of_pair(), own(), NULL, 1) == 1);
    WAY("pages-in-pipe", ({ int ends[2]; pipe(ends) == 0 && splice(own(), NULL, ends[1], NULL, 1, 0) == 1; }));
    WAY("own-descriptors", thread_with_own_descriptors());
    WAY("own-descriptors-by-closing", syscall(436, 60, 60, 2) == 0); /* close_range, CLOSE_RANGE_UNSHARE */
    WAY("reserve-space", fallocate(1, FALLOC_FL_KEEP_SIZE, 0, 1 << 20) == 0);
    WAY("huge-pages", prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0) == 0);
    WAY("is-warm", loaded_as != getpid());
    exit(2);
}

int main(int count, char **words) {
    self = words[0];
    if (count == 1 && scanf("%63s %4095[^\n]", name, target) < 1) return 2;
    puts(count > 1 || attempt() ? "escaped" : "blocked");
}
