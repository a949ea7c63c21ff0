/*
 * speed openmp, speed mpi LIBRARY: what an adapter adds to a call ("ours") beside a marker pair
 * ("peer"), in ns. The calls are too few to be thinned, and each kind has its median taken.
 */
#include <dlfcn.h>
#include <string.h>

#include <corewise/marker.h>

#include "work.h"

enum { ROUNDS = 250, MEDIAN = ROUNDS / 2 };

typedef void fork_call(void (*)(void *), void *, unsigned, unsigned);
typedef int mpi_call(void);

static fork_call *forks[2];
static mpi_call *mpi_calls[2];

static void nothing(void *data)
{
    (void)data;
}

static void call(int kind)
{
    if (kind == 2) {
        cw_region_start("peer");
        cw_region_stop("peer");
    } else if (forks[kind]) {
        forks[kind](nothing, NULL, 1, 0);
    } else {
        mpi_calls[kind]();
    }
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

int main(int argc, char **argv)
{
    static uint64_t times[3][ROUNDS];
    if (argc > 1 && strcmp(argv[1], "openmp") == 0) {
        forks[0] = (fork_call *)dlsym(dlopen("libgomp.so.1", RTLD_NOW), "GOMP_parallel");
        forks[1] = (fork_call *)dlsym(RTLD_DEFAULT, "GOMP_parallel");
    } else if (argc > 2) {
        mpi_calls[0] = (mpi_call *)dlsym(dlopen(argv[2], RTLD_NOW), "MPI_Win_post");
        mpi_calls[1] = (mpi_call *)dlsym(RTLD_DEFAULT, "MPI_Win_post");
    }
    if (!(forks[0] && forks[1]) && !(mpi_calls[0] && mpi_calls[1]))
        give_up("no adapter");
    for (int i = 0; i < 3 * ROUNDS; i++) {
        uint64_t start = now_ns();
        call(i % 3);
        times[i % 3][i / 3] = now_ns() - start;
    }
    for (int kind = 0; kind < 3; kind++)
        qsort(times[kind], ROUNDS, sizeof **times, ascending);
    printf("ours %.0f\npeer %.0f\n", (double)times[1][MEDIAN] - (double)times[0][MEDIAN],
           (double)times[2][MEDIAN]);
    return 0;
}
