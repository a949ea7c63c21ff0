/*
 * teams SCENE [COUNT]: parallel regions of two threads. Their work is page faults, which are exact,
 * and naps, which take as long on a busy host as on an idle one.
 */
#include <omp.h>
#include <string.h>

#include "work.h"

#define OWN_FUNCTION __attribute__((noinline))

enum { PAGES = 1000, NAP_MS = 200 };

static volatile int done;

static void nap(int ms)
{
    usleep(1000 * (unsigned)ms);
}

OWN_FUNCTION static void lopsided(void)
{
#pragma omp parallel num_threads(2) /* lopsided */
    {
        touch_pages(omp_get_thread_num() ? PAGES : 2 * PAGES);
        nap(omp_get_thread_num() ? 0 : NAP_MS);
    }
    done++;
}

/* Each thread waits for the other once, so they are even in the end. */
OWN_FUNCTION static void in_turns(void)
{
#pragma omp parallel num_threads(2)
    for (int turn = 0; turn < 2; turn++) {
        nap(omp_get_thread_num() == turn ? NAP_MS : 0);
#pragma omp barrier
    }
    done++;
}

OWN_FUNCTION static void in_critical(void)
{
#pragma omp parallel num_threads(2)
#pragma omp critical
    nap(NAP_MS);
    done++;
}

OWN_FUNCTION static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    for (int i = 0; i < 8; i++) {
#pragma omp task
        touch_pages(PAGES);
    }
    done++;
}

/* One task is long, so whoever does not run that has to wait. */
OWN_FUNCTION static void task_group(void)
{
#pragma omp parallel num_threads(2)
#pragma omp master
#pragma omp taskgroup
    {
#pragma omp task
        nap(NAP_MS);
        nap(NAP_MS / 20);
#pragma omp task
        nap(1);
    }
    done++;
}

OWN_FUNCTION static long loops(long count)
{
    long sum = 0;
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 100; i++)
        __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
#if __GNUC__ >= 9 || defined(__clang__)
#pragma omp parallel reduction(task, + : sum) num_threads(2)
#pragma omp single
#pragma omp taskloop in_reduction(+ : sum)
    for (unsigned long i = 0; i < (unsigned long)count; i++)
        sum += (long)i;
#else
    sum += count * (count - 1) / 2; /* older compilers have no task reductions */
#endif
    return sum;
}

OWN_FUNCTION static void nested(void)
{
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    nap(1);
    done++;
}

OWN_FUNCTION static void brief(int threads)
{
#pragma omp parallel num_threads(threads)
    loop_rounds(10);
    done++;
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    long count = (long)number_argument(argc, argv, 2, 1);
    if (strcmp(scene, "loops") == 0)
        printf("%ld\n", loops(count));
    if (strcmp(scene, "serial") == 0)
        nap(2 * NAP_MS);
    for (long i = 0; i < count; i++) {
        if (strcmp(scene, "lopsided") == 0)
            lopsided();
        if (strcmp(scene, "turns") == 0 || strcmp(scene, "serial") == 0)
            in_turns();
        if (strcmp(scene, "critical") == 0)
            in_critical();
        if (strcmp(scene, "tasks") == 0)
            tasks();
        if (strcmp(scene, "group") == 0)
            task_group();
        if (strcmp(scene, "nested") == 0)
            nested();
        if (strcmp(scene, "brief") == 0)
            brief(1);
        if (strcmp(scene, "unlike") == 0)
            brief(1 + (int)i % 2);
    }
    return 0;
}
