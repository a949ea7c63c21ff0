/*
 * waits CALL SIGNAL [handled]  blocks in a call while a child sends it that signal, and prints how
 *                              the call ended. The child ends the wait once the signal is taken.
 * waits timeout CALL           the same with a timeout, and signals that never cease
 * waits outlived               a child writes on after this process has ended
 * waits children               waits until it has no children, and prints how many there were
 * waits crash
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DATA_BYTES = 4 << 20, TIMEOUT_MS = 100 };

static int ends[2];
static unsigned char data[DATA_BYTES];

static bool status_has(pid_t pid, const char *wanted)
{
    char path[32], text[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *file = fopen(path, "r");
    if (!file || !fread(text, 1, sizeof text - 1, file))
        _exit(EXIT_FAILURE);
    fclose(file);
    return strstr(text, wanted);
}

static void await(pid_t pid, const char *wanted)
{
    while (!status_has(pid, wanted))
        usleep(1000);
}

static long block_in(const char *call, int timeout_ms)
{
    if (strcmp(call, "write") == 0)
        return write(ends[0], data, sizeof data);
    if (strcmp(call, "recv") == 0) {
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1000},
                   sizeof(struct timeval));
        return recv(ends[0], data, 1, 0);
    }
    if (strcmp(call, "sigtimedwait") == 0) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, SIGRTMIN);
        struct timespec timeout = {.tv_nsec = timeout_ms * 1000000L};
        return sigtimedwait(&wanted, NULL, timeout_ms < 0 ? NULL : &timeout);
    }
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    return epoll_wait(set, &event, 1, timeout_ms);
}

/* Signals a process as it sleeps, and returns when it has taken the signal and sleeps again. */
static void disturb(pid_t pid, int number)
{
    await(pid, "State:\tS");
    kill(pid, number);
    await(pid, "ShdPnd:\t0000000000000000");
    await(pid, "State:\tS");
}

static _Noreturn void disturb_and_release(pid_t parent, int number)
{
    close(ends[0]);
    disturb(parent, number);
    kill(parent, SIGRTMIN);
    bool is_intact = write(ends[1], "", 1) == 1;
    static unsigned char got[DATA_BYTES];
    ssize_t size = recv(ends[1], got, sizeof got, MSG_WAITALL);
    is_intact &= size <= 0 || memcmp(got, data, (size_t)size) == 0;
    _exit(is_intact ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void do_nothing(int number)
{
    (void)number;
}

static int wait_through_signal(const char *call, int number, bool is_handled)
{
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (unsigned char)(i % 251);
    signal(SIGUSR1, SIG_IGN);
    if (is_handled)
        signal(number, do_nothing);
    pid_t parent = getpid();
    if (fork() == 0)
        disturb_and_release(parent, number);
    long result = block_in(call, -1);
    bool is_short = strcmp(call, "write") == 0 && result < DATA_BYTES;
    puts(result < 0 ? strerror(errno) : is_short ? "short" : "whole");
    shutdown(ends[0], SHUT_WR);
    int status;
    return wait(&status) < 0 || status;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int time_out(const char *call)
{
    pid_t parent = getpid(), child = fork();
    while (child == 0 && kill(parent, SIGWINCH) == 0)
        usleep(2000);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    double start = now_ms();
    bool failed = block_in(call, TIMEOUT_MS) < 0 && errno != EAGAIN;
    puts(failed ? strerror(errno) : now_ms() - start < TIMEOUT_MS ? "early" : "timed out");
    return kill(child, SIGKILL);
}

/* This process ends while a child's write() goes on after a signal. A second child reads. */
static int be_outlived(void)
{
    pid_t parent = getpid(), writer = fork();
    if (writer == 0) {
        for (ssize_t done = 0, more = 0; done < DATA_BYTES && more >= 0; done += more)
            more = write(ends[0], data + done, (size_t)(DATA_BYTES - done));
        return EXIT_SUCCESS;
    }
    close(ends[0]);
    if (fork() == 0) {
        while (getppid() == parent)
            usleep(1000);
        await(writer, "TracerPid:\t0");
        long total = 0;
        for (ssize_t more; (more = read(ends[1], data, sizeof data)) > 0;)
            total += more;
        return puts(total == DATA_BYTES ? "whole" : "garbled") < 0;
    }
    disturb(writer, SIGWINCH);
    return EXIT_SUCCESS;
}

static void *print_cpu_count(void *unused)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("a thread has %d CPU\n", CPU_COUNT(&cpus));
    return unused;
}

static int wait_for_children(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, print_cpu_count, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(EXIT_SUCCESS);
    int count = 0;
    while (wait(NULL) > 0)
        count++;
    printf("%d child\n", count);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &release, NULL);
    if (argc < 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return EXIT_FAILURE;
    if (strcmp(argv[1], "children") == 0)
        return wait_for_children();
    if (strcmp(argv[1], "outlived") == 0)
        return be_outlived();
    if (strcmp(argv[1], "crash") == 0)
        return *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc < 3)
        return EXIT_FAILURE;
    if (strcmp(argv[1], "timeout") == 0)
        return time_out(argv[2]);
    return wait_through_signal(argv[1], (int)strtol(argv[2], NULL, 10), argc > 3);
}
