/* Places each new thread before its start routine runs and before its creator goes on. */
#include "placer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "placement/once.h"

/*
 * What a new thread needs before its own routine runs. It waits at `gate` until its creator has set
 * its mask. These are reused and never freed, because a first free() would give the new thread a
 * malloc arena of its own.
 */
struct thread_start {
    struct thread_start *next;
    atomic_bool in_use;
    pthread_mutex_t gate; /* held by the creator until the thread is placed */
    void *(*routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    int cpu;
    bool joins_openmp_team;
};

static struct thread_start *claim_start(void *argument)
{
    static struct thread_start *_Atomic starts;
    struct thread_start *start = starts;
    while (start && atomic_exchange(&start->in_use, true))
        start = start->next;
    if (!start) {
        start = malloc(sizeof *start);
        if (!start)
            return NULL;
        *start = (struct thread_start){
            .next = starts, .in_use = true, .gate = PTHREAD_MUTEX_INITIALIZER};
        while (!atomic_compare_exchange_weak(&starts, &start->next, start))
            continue;
    }
    pthread_mutex_lock(&start->gate);
    start->argument = argument;
    start->cpu = WHOLE_LIST;
    start->joins_openmp_team = false;
    return start;
}

static void release_start(struct thread_start *start, bool succeeded)
{
    pthread_mutex_unlock(&start->gate);
    if (!succeeded)
        start->in_use = false;
}

static void wait_for_place(struct thread_start *start)
{
    pthread_mutex_lock(&start->gate);
    pthread_mutex_unlock(&start->gate);
    is_later_thread = true;
    given_cpu = start->cpu;
    in_openmp_team = start->joins_openmp_team;
    start->in_use = false;
    if (in_openmp_team)
        adopt_openmp_mask(placer_get());
}

static void *run_pthread(void *start)
{
    void *(*routine)(void *) = ((struct thread_start *)start)->routine;
    void *argument = ((struct thread_start *)start)->argument;
    wait_for_place(start);
    return routine(argument);
}

static int run_c11_thread(void *start)
{
    thrd_start_t routine = ((struct thread_start *)start)->c11_routine;
    void *argument = ((struct thread_start *)start)->argument;
    wait_for_place(start);
    return routine(argument);
}

static void move_thread(const struct order *order, pthread_t thread, int cpu)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE] = {0};
    if (cpu >= 0)
        CPU_SET_S(cpu, sizeof mask, mask);
    if (cpu < 0 || libc()->pthread_setaffinity_np(thread, sizeof mask, mask) != 0)
        libc()->pthread_setaffinity_np(thread, order->set.word_count * sizeof *order->set.words,
                                       (cpu_set_t *)order->set.words);
}

static void hand_down_own_mask(pthread_t thread)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    if (libc()->sched_getaffinity(0, sizeof mask, mask) == 0)
        libc()->pthread_setaffinity_np(thread, sizeof mask, mask);
}

static bool names_cpus(const pthread_attr_t *attributes)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    return attributes && (pthread_attr_getaffinity_np(attributes, sizeof mask, mask) != 0 ||
                          CPU_COUNT_S(sizeof mask, mask) < MOST_CPUS);
}

/* Counts a thread, and gives its CPU or WHOLE_LIST. */
static int take_cpu(struct placer *placer, bool is_worker, uintptr_t holder)
{
    pthread_mutex_lock(&placer->lock);
    bool skipped = order_skips_next(&placer->order, &placer->cursor);
    int cpu =
        is_worker && !skipped ? order_take(&placer->order, &placer->cursor, holder) : WHOLE_LIST;
    pthread_mutex_unlock(&placer->lock);
    return cpu;
}

void narrow_main_thread(const struct order *order)
{
    if (given_cpu != WHOLE_LIST)
        return;
    process_note_pinning();
    if (is_main_thread())
        order_move(order, 0, given_cpu = (int)order->list.cpus[0]);
}

/*
 * A managed runtime has many more threads than CPUs, most of them asleep, so in order of creation
 * its busy ones would often share a CPU. From its first thread on, the process is only confined.
 * `routine` starts the new thread, and finds a runtime that was loaded late.
 */
static bool places_threads(struct placer *placer, const void *routine)
{
    static atomic_bool knows_program;
    const struct order *order = &placer->order;
    if (order->per_thread || order->per_process || placer->is_managed)
        return order->per_thread;
    const char *runtime = knows_program ? NULL : program_managed_runtime();
    if (!runtime)
        runtime = runtime_managed_by(library_at(routine));
    placer->is_managed |= runtime != NULL;
    knows_program = true;
    if (runtime && has_our_mask(placer))
        once_say_managed(order->quiet, runtime);
    return !runtime;
}

static void place(struct placer *placer, struct thread_start *start, pthread_t thread,
                  const void *routine, bool has_mask)
{
    if (placer->order.per_process) {
        start->cpu = given_cpu;
        return;
    }
    enum runtime runtime = runtime_at(routine);
    bool binds_itself = runtime == RUNTIME_OPENMP && openmp_places();
    bool is_placed = places_threads(placer, routine), is_ours = has_our_mask(placer);
    start->cpu = take_cpu(
        placer, is_placed && is_ours && !has_mask && !binds_itself && runtime != RUNTIME_HELPER,
        thread);
    if (!is_ours) {
        if (binds_itself && placer->made_openmp_places)
            hand_down_own_mask(thread);
        return;
    }
    start->joins_openmp_team = binds_itself;
    if (!has_mask)
        move_thread(&placer->order, thread, start->cpu);
    if (is_placed)
        narrow_main_thread(&placer->order);
}

INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                              void *(*start_routine)(void *), void *arg)
{
    struct placer *placer = placer_get();
    if (!placer)
        return libc()->pthread_create(thread, attr, start_routine, arg);
    struct thread_start *start = claim_start(arg);
    if (!start)
        return EAGAIN;
    start->routine = start_routine;
    int result = libc()->pthread_create(thread, attr, run_pthread, start);
    if (result == 0)
        place(placer, start, *thread, (void *)start_routine, names_cpus(attr));
    release_start(start, result == 0);
    return result;
}

INTERPOSED int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    struct placer *placer = placer_get();
    if (!placer)
        return libc()->thrd_create(thr, func, arg);
    struct thread_start *start = claim_start(arg);
    if (!start)
        return thrd_nomem;
    start->c11_routine = func;
    int result = libc()->thrd_create(thr, run_c11_thread, start);
    if (result == thrd_success)
        place(placer, start, *thr, (void *)func, false);
    release_start(start, result == thrd_success);
    return result;
}

/* A CPU is freed at the join, not at the thread's end, so the order never depends on timing. */
static void give_back(pthread_t thread)
{
    struct placer *placer = placer_get();
    if (!placer)
        return;
    pthread_mutex_lock(&placer->lock);
    order_give_back(&placer->order, &placer->cursor, thread);
    pthread_mutex_unlock(&placer->lock);
}

INTERPOSED int pthread_join(pthread_t th, void **thread_return)
{
    int result = libc()->pthread_join(th, thread_return);
    if (result == 0)
        give_back(th);
    return result;
}

INTERPOSED int thrd_join(thrd_t thr, int *res)
{
    int result = libc()->thrd_join(thr, res);
    if (result == thrd_success)
        give_back(thr);
    return result;
}

bool clone_begin(unsigned long flags, uintptr_t stack)
{
    struct placer *placer = placer_get();
    if (!placer || (flags & CLONE_THREAD && !places_threads(placer, NULL)))
        return false;
    bool is_ours = has_our_mask(placer);
    if (!is_ours)
        process_note_own_mask();
    int cpu = flags & CLONE_THREAD ? take_cpu(placer, is_ours, stack) : WHOLE_LIST;
    if (is_ours)
        order_move(&placer->order, 0, cpu);
    return is_ours;
}

void clone_end(unsigned long flags)
{
    const struct order *order = &placer_get()->order;
    int code = errno;
    order_move(order, 0, given_cpu);
    if (flags & CLONE_THREAD)
        narrow_main_thread(order);
    errno = code;
}

INTERPOSED int clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    pid_t *parent_id = va_arg(rest, pid_t *);
    void *tls = va_arg(rest, void *);
    pid_t *child_id = va_arg(rest, pid_t *);
    va_end(rest);

    bool has_moved = clone_begin((unsigned)flags, (uintptr_t)child_stack);
    int result = libc()->clone(fn, child_stack, flags, arg, parent_id, tls, child_id);
    if (has_moved)
        clone_end((unsigned)flags);
    return result;
}
