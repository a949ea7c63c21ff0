/* Work whose counts are known beforehand, for the programs that tests run. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline _Noreturn void give_up(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

static inline uint64_t number_argument(int argc, char **argv, int index, uint64_t otherwise)
{
    return index < argc ? strtoull(argv[index], NULL, 0) : otherwise;
}

static inline void move_to(uint64_t cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) < 0)
        give_up("sched_setaffinity");
}

/* Causes exactly one page fault for each page, in user mode, and gives the memory back. */
__attribute__((no_sanitize("address", "thread"))) static inline void touch_pages(uint64_t pages)
{
    if (pages == 0)
        return;
    size_t page_size = (size_t)getpagesize();
    size_t size = pages * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        give_up("mmap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page_size)
        ((volatile char *)memory)[offset] = 1;
    munmap(memory, size);
}

/* Retires exactly two instructions in each round, one of them a branch. */
static inline void loop_rounds(uint64_t rounds)
{
    if (rounds == 0)
        return;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static inline uint64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Uses at least this much CPU time on the calling thread, however loaded the machine is. */
static inline void spin_ms(uint64_t ms)
{
    uint64_t end = thread_cpu_ns() + ms * 1000000;
    while (thread_cpu_ns() < end)
        loop_rounds(100000);
}

struct thread_work {
    void (*work)(uint64_t);
    uint64_t amount;
};

static inline void *thread_work_run(void *argument)
{
    const struct thread_work *share = argument;
    share->work(share->amount);
    return NULL;
}

/* Does work(amount) on each of count threads. The caller is the first, and starts the others. */
static inline void on_threads(uint64_t count, void (*work)(uint64_t), uint64_t amount)
{
    struct thread_work share = {work, amount};
    pthread_t *threads = calloc(count + 1, sizeof *threads);
    if (!threads)
        give_up("calloc");
    for (uint64_t i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, thread_work_run, &share) != 0)
            give_up("pthread_create");
    work(amount);
    for (uint64_t i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}
