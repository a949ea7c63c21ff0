/*
 * Gives each new process its first mask: the whole list, or with --per-process one CPU.
 *
 * A child inherits the one CPU of the thread that made it. Where it is made through libc, we widen
 * the mask there. Go and some others make the system calls themselves, so the placer in the new
 * program has to decide whether its one CPU came from us or is the program's own choice. For that,
 * processes leave a mark in the run's `lineage` table: their id if we have pinned their threads,
 * and the negated id once they have passed on a mask of their own. Ids share the table's slots, so
 * a mark can be overwritten; a child of a process without a mark keeps its mask.
 */
#include "placer.h"

#include <errno.h>
#include <signal.h>

#include "placement/once.h"

static atomic_int *mark_of(pid_t process)
{
    atomic_int *lineage = once_memory()->lineage;
    return &lineage[(size_t)process % LENGTH(once_memory()->lineage)];
}

void process_note_pinning(void)
{
    pid_t self = getpid();
    if (*mark_of(self) != -self)
        *mark_of(self) = self;
}

void process_note_own_mask(void)
{
    pid_t self = getpid();
    *mark_of(self) = -self;
}

static bool inherited_our_cpu(void)
{
    pid_t self = getpid(), parent = getppid();
    return *mark_of(self) != -self && *mark_of(parent) == parent;
}

static bool is_alive(pid_t process)
{
    return process > 0 && (kill(process, 0) == 0 || errno == EPERM);
}

/* A mutex would stay locked if its holder were killed. */
static void lock_workers(struct run_memory *run, pid_t self)
{
    for (int holder = 0; !atomic_compare_exchange_weak(&run->lock_holder, &holder, self);) {
        if (holder != self && is_alive(holder)) {
            holder = 0;
            usleep(100);
        }
    }
}

/* Ids are given out in a circle, so one that is much higher than ours is from the last round. */
static int age_of(pid_t other, pid_t self)
{
    enum { NEWER_AT_MOST = 4096, MOST_IDS = 1 << 22 };
    return other - self > NEWER_AT_MOST ? self - other + MOST_IDS : self - other;
}

/*
 * `workers` has the process that last took each entry of the list. A process that execs finds its
 * entry again. Any other takes the next one that is free, or else that of the oldest process. That
 * goes by ids, as a helper that was started before the workers may get here between two of them.
 */
static size_t choose_entry(struct run_memory *run, size_t count, pid_t self)
{
    for (size_t entry = 0; entry < count; entry++)
        if (run->workers[entry] == self)
            return entry;
    size_t entry = run->next_entry % count;
    for (size_t step = 0; step < count; step++) {
        size_t next = (run->next_entry + step) % count;
        bool is_free = !is_alive(run->workers[next]);
        if (is_free || age_of(run->workers[next], self) > age_of(run->workers[entry], self))
            entry = next;
        if (is_free)
            break;
    }
    run->workers[entry] = self;
    run->next_entry = (unsigned)entry + 1;
    return entry;
}

/* The first process of the run keeps the whole list, since it mostly waits for its workers. */
static void place_process(const struct order *order)
{
    struct run_memory *run = once_memory();
    int self = getpid(), first = 0, code = errno;
    size_t count = order->list.count < MOST_WORKERS ? order->list.count : MOST_WORKERS;
    if (!count || atomic_compare_exchange_strong(&run->first_process, &first, self) ||
        first == self)
        return;
    lock_workers(run, self);
    given_cpu = (int)order->list.cpus[choose_entry(run, count, self)];
    run->lock_holder = 0;
    order_move(order, 0, given_cpu);
    process_note_pinning();
    errno = code;
}

void process_begin(struct placer *placer)
{
    const struct order *order = &placer->order;
    int position = order_position(order, 0);
    if (position >= 0 && idset_has(&order->set, (unsigned)position) && inherited_our_cpu()) {
        position = WHOLE_LIST;
        order_move(order, 0, position);
    }
    if (position == WHOLE_LIST && order->per_process)
        place_process(order);
}

void process_begin_forked(void)
{
    struct placer *placer = placer_get();
    if (!placer)
        return;
    const struct order *order = &placer->order;
    pthread_mutex_init(&placer->lock, NULL);
    order_restart(order, &placer->cursor);
    widen();
    given_cpu = WHOLE_LIST;
    in_openmp_team = is_later_thread = false;
    if (order->per_process && has_our_mask(placer))
        place_process(order);
    /* LLVM's runtime reads its variables again in the child, and crashes on a list of places. */
    if (placer->has_llvm_openmp && placer->made_openmp_places)
        variables_respell_places();
}

#if __GLIBC_PREREQ(2, 34)
/* This is fork() without the handlers of pthread_atfork(). */
INTERPOSED pid_t _Fork(void)
{
    pid_t child = libc()->bare_fork();
    if (child == 0)
        process_begin_forked();
    return child;
}
#endif

const struct placer *widen(void)
{
    const struct placer *placer = placer_get();
    int position = placer ? order_position(&placer->order, 0) : WHOLE_LIST;
    if (position == WHOLE_LIST)
        return NULL;
    if (position != given_cpu) {
        process_note_own_mask();
        return NULL;
    }
    order_move(&placer->order, 0, WHOLE_LIST);
    return placer;
}

void narrow_again(const struct placer *placer)
{
    if (!placer)
        return;
    int code = errno;
    order_move(&placer->order, 0, given_cpu);
    errno = code;
}
