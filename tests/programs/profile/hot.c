/* Functions whose shares of time, faults and instructions are known. See main() for the scenes. */
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "burn.h"

/* Takes one page fault for each page. */
INLINED void touch(uint64_t pages)
{
    enum { MOST_PAGES = 256 };
    static char *memory;
    size_t page = (size_t)getpagesize();
    if (!memory)
        memory = mmap(NULL, MOST_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                      -1, 0);
    for (uint64_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * page] = 1;
    madvise(memory, pages * page, MADV_DONTNEED);
}

OWN_FUNCTION static void few(uint64_t pages)
{
    touch(pages);
}

OWN_FUNCTION static void many(uint64_t pages)
{
    touch(pages);
}

OWN_FUNCTION static void think(uint64_t rounds)
{
    BURN_ROUNDS(rounds);
}

OWN_FUNCTION static void first(uint64_t rounds)
{
    BURN_ROUNDS(rounds);
}

OWN_FUNCTION static void second(uint64_t rounds)
{
    BURN_ROUNDS(rounds);
}

/* The clock says whose turn it is, so the loop keeps its length exactly. Prints first()'s share. */
static void take_turns(uint64_t first_ns, uint64_t loop_ns, uint64_t ms)
{
    uint64_t calls[2] = {0}, end_ns = thread_cpu_ns() + ms * 1000000;
    while ((calls[0] + calls[1]) % 256 || thread_cpu_ns() < end_ns) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        int turn =
            ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) % loop_ns >= first_ns;
        (turn ? second : first)(10000);
        calls[turn]++;
    }
    printf("%f\n", (double)calls[0] / (double)(calls[0] + calls[1]));
}

INLINED void inner_loop(uint64_t ms)
{
    BURN_MS(ms); /* the hot line: <b> & "c" */
}

OWN_FUNCTION static void leaf(uint64_t ms)
{
    inner_loop(ms);
}

// NOLINTNEXTLINE(misc-no-recursion): that is its purpose
OWN_FUNCTION static void recurse(uint64_t depth, uint64_t ms)
{
    if (depth)
        recurse(depth - 1, ms);
    else
        leaf(ms);
}

static uint64_t handler_ms;

OWN_FUNCTION static void handler(int number)
{
    (void)number;
    leaf(handler_ms);
}

OWN_FUNCTION static void interrupted(uint64_t ms)
{
    handler_ms = ms;
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
}

OWN_FUNCTION static void large_frame(uint64_t ms)
{
    volatile char room[1 << 17];
    room[0] = 0;
    leaf(ms + (uint64_t)room[0]);
}

/* The symbols that other languages' compilers would give. */
#define NAMED(function, symbol)                                                                    \
    void function(uint64_t ms) __asm__(symbol);                                                    \
    OWN_FUNCTION void function(uint64_t ms)                                                        \
    {                                                                                              \
        BURN_MS(ms);                                                                               \
    }
NAMED(of_template, "_ZN2ns5solveIdEESt6vectorIT_SaIS2_EERKS4_.constprop.0")
NAMED(of_operator, "_ZNK4GridclEii")
NAMED(of_lambda, "_ZZ4stepiENKUlvE_clEv")
NAMED(of_gfortran, "__physics_MOD_advance")
NAMED(of_ifort, "mesh_mp_refine_")

OWN_FUNCTION static void in_parallel(uint64_t ms)
{
#pragma omp parallel num_threads(2)
    BURN_MS(ms);
}

static uint64_t naps_of_parent(void)
{
    char line[256];
    uint64_t naps = 0;
    snprintf(line, sizeof line, "/proc/%d/status", (int)getppid());
    FILE *status = fopen(line, "r");
    if (!status)
        give_up(line);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "voluntary_ctxt_switches:", 24) == 0)
            naps = strtoull(line + 24, NULL, 10);
    fclose(status);
    return naps;
}

/* Lasts until measure has woken a few more times, and so has read the records up to now. */
static void await_reader(void)
{
    for (uint64_t enough = naps_of_parent() + 8; naps_of_parent() < enough;)
        usleep(5000);
}

static void in_plugin(const char *path, uint64_t ms)
{
    /* Through a descriptor, so that the file is gone before it is even mapped. */
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", open(path, O_RDONLY));
    if (getenv("DELETE_PLUGIN"))
        unlink(path);
    void *plugin = dlopen(link, RTLD_NOW);
    if (!plugin)
        give_up(dlerror());
    ((void (*)(uint64_t))dlsym(plugin, "plugin_work"))(ms);
    await_reader();
    dlclose(plugin);
}

/* Runs a copy of think() as generated code of that name, and prints the path of its perf map. */
static void in_generated_code(const char *name, uint64_t ms)
{
    enum { SIZE = 64 };
    char path[64],
        *code = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, (void *)think, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    if (!map || mprotect(code, SIZE, PROT_READ | PROT_EXEC) < 0)
        give_up(path);
    fprintf(map, "%" PRIxPTR " %x %s\n", (uintptr_t)code, SIZE, name);
    fclose(map);
    puts(path);
    for (uint64_t end_ns = thread_cpu_ns() + 1000000 * ms; thread_cpu_ns() < end_ns;)
        ((void (*)(uint64_t))code)(500000);
}

/* Its parent stands still meanwhile, and so cannot read the samples. */
static void unwatched(uint64_t ms)
{
    kill(getppid(), SIGSTOP);
    leaf(ms);
    kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    uint64_t n = number_argument(argc, argv, 2, 0);
    uint64_t a = number_argument(argc, argv, 3, 0), b = number_argument(argc, argv, 4, 0);
    if (strcmp(scene, "faults") == 0) {
        for (uint64_t i = 0; i < n; i++) {
            few(a);
            many(b);
            think(200000);
        }
    } else if (strcmp(scene, "rounds") == 0) {
        for (uint64_t i = 0; i < n; i++) {
            if (a)
                first(a);
            second(b);
        }
    } else if (strcmp(scene, "turns") == 0 && b) {
        take_turns(a, b, n);
    } else if (strcmp(scene, "calls") == 0) {
        recurse(3, 3 * n);
        interrupted(n);
    } else if (strcmp(scene, "large") == 0) {
        large_frame(n);
    } else if (strcmp(scene, "names") == 0) {
        of_template(n), of_operator(n), of_lambda(n), of_gfortran(n), of_ifort(n), in_parallel(n);
    } else if (strcmp(scene, "plugin") == 0) {
        in_plugin(argv[3], n);
    } else if (strcmp(scene, "generated") == 0) {
        in_generated_code(argv[3], n);
    } else if (strcmp(scene, "unwatched") == 0) {
        unwatched(n);
    } else if (strcmp(scene, "forks") == 0) {
        for (uint64_t i = 0; i < a; i++) {
            if (!fork()) {
                leaf(n);
                _exit(0);
            }
            wait(NULL);
        }
    } else {
        /* "leaf MS THREADS", or "told MS THREADS" after a line of input. */
        if (strcmp(scene, "told") == 0)
            getchar();
        on_threads(a ? a : 1, leaf, n);
    }
    return 0;
}
