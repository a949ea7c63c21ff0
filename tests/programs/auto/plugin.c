/* A library with parallel regions, one of them in its constructor. Each gives the sum 1000. */
#include <omp.h>
#include <unistd.h>

long early_sum, sum(void);

long sum(void)
{
    long total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(2)
    for (int i = 0; i < 1000; i++)
        total++;
    return total;
}

#ifdef EARLY
/* The worker comes first to the barrier and the task, while the leader holds the loader's lock. */
__attribute__((constructor)) static void start(void)
{
#pragma omp parallel num_threads(2)
    {
        usleep(omp_get_thread_num() ? 0 : 50000);
#pragma omp task
        __atomic_fetch_add(&early_sum, 500, __ATOMIC_RELAXED);
#pragma omp barrier
    }
}
#endif
