// Reads the name of a part of the C++ or C library, uses it, and prints `done`.
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <random>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

static volatile std::sig_atomic_t seen;

static bool works(std::string part) {
    if (part == "threads") return std::async(std::launch::async, std::thread::hardware_concurrency).get();
    if (part == "secrets") return std::random_device()() | std::random_device("/dev/urandom")();
    if (part == "files") return std::filesystem::file_size("/dev/stdin") == 6 && !std::filesystem::current_path().empty();
    if (part == "memory") return std::ifstream("/proc/self/status") >> part && !mlock((void *)&seen, 1);
    if (part == "advice") return !posix_fadvise(0, 0, 0, POSIX_FADV_SEQUENTIAL);
    if (off64_t start = 0; part == "copy") return copy_file_range(0, &start, 2, nullptr, 4, 0) == 4;
    if (part == "stack") {
        pthread_attr_t attributes;
        return !pthread_getattr_np(pthread_self(), &attributes);
    }
    if (part == "limits") {
        rlimit core;
        return !getrlimit(RLIMIT_CORE, &core) && !setrlimit(RLIMIT_CORE, &core);
    }
    if (part == "signals") {
        sigset_t none;
        sigemptyset(&none);
        std::signal(SIGUSR1, [](int) { seen = 1; });
        return !sigqueue(getpid(), SIGUSR1, {}) && seen && signalfd(-1, &none, 0) >= 0;
    }
    if (part == "zones") {
        setenv("TZ", "Europe/Berlin", 1);
        std::time_t epoch = 0;
        return std::localtime(&epoch)->tm_hour == 1 && std::setlocale(LC_ALL, "");
    }
    return false;
}

int main() {
    std::string part;
    if (std::cin >> part && works(part)) std::cout << "done\n";
}
