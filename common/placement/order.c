#include "placement/order.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "placement/once.h"

enum { WORD_BITS = sizeof(unsigned long) * CHAR_BIT, MASK_WORDS = MOST_CPUS / WORD_BITS };

static bool read_list(struct arena *arena, const char *text, struct cpu_list *list)
{
    do {
        unsigned first, last;
        if (!idset_scan_range(&text, &first, &last) || last >= MOST_CPUS || list->count > ID_LIMIT)
            return false;
        for (; first <= last; first++)
            if (cpu_list_append(arena, list, first) < 0)
                return false;
    } while (*text++ == ',');
    return !text[-1];
}

bool order_from_environment(struct arena *arena, struct order *order)
{
    const char *cpus = secure_getenv(VARIABLE_CPUS), *skip = secure_getenv(VARIABLE_SKIP);
    const char *per = secure_getenv(VARIABLE_PER);
    *order = (struct order){.skip_mask = skip ? strtoull(skip, NULL, 16) : 0,
                            .per_thread = per && strcmp(per, "thread") == 0,
                            .per_process = per && strcmp(per, "process") == 0,
                            .quiet = secure_getenv(VARIABLE_QUIET)};
    return cpus && read_list(arena, cpus, &order->list) &&
           idset_add_list(arena, &order->set, &order->list) == 0;
}

bool order_skips_next(const struct order *order, struct order_cursor *cursor)
{
    uint64_t index = cursor->created++;
    return index < 64 && order->skip_mask >> index & 1;
}

void order_restart(const struct order *order, struct order_cursor *cursor)
{
    memset(cursor->holders, 0, order->list.count * sizeof *cursor->holders);
    *cursor = (struct order_cursor){.holders = cursor->holders};
}

static void warn_of_wrap(const struct order *order)
{
    char subject[64];
    snprintf(subject, sizeof subject, "more threads than the %zu CPUs chosen", order->list.count);
    once_say(NOTE_WRAP, order->quiet, subject, "; wrapping round to the first");
}

int order_take(const struct order *order, struct order_cursor *cursor, uintptr_t holder)
{
    size_t count = order->list.count, step = 1, entry;
    /* Entry 0 is the main thread's. */
    while (entry = (cursor->last_entry + step) % count, entry == 0 || cursor->holders[entry]) {
        if (step++ > count) {
            warn_of_wrap(order);
            break;
        }
    }
    cursor->last_entry = entry;
    cursor->holders[entry] = holder;
    return (int)order->list.cpus[entry];
}

void order_hold(const struct order *order, struct order_cursor *cursor, int cpu)
{
    for (size_t entry = 1; entry < order->list.count; entry++) {
        if ((int)order->list.cpus[entry] == cpu) {
            cursor->holders[entry] = UINTPTR_MAX;
            return;
        }
    }
    if ((int)order->list.cpus[0] == cpu)
        warn_of_wrap(order);
}

void order_give_back(const struct order *order, struct order_cursor *cursor, uintptr_t holder)
{
    for (size_t entry = 0; entry < order->list.count; entry++)
        if (cursor->holders[entry] == holder)
            cursor->holders[entry] = 0;
}

int order_position(const struct order *order, int task)
{
    unsigned long words[MASK_WORDS] = {0};
    long size = syscall(SYS_sched_getaffinity, task, sizeof words, words);
    if (size < 0)
        return OTHER_MASK;
    struct idset mask = {words, (size_t)size / sizeof *words};
    if (idset_count(&mask) == 1)
        return idset_next(&mask, -1);
    for (size_t i = 0; i < MASK_WORDS; i++)
        if (words[i] != (i < order->set.word_count ? order->set.words[i] : 0))
            return OTHER_MASK;
    return WHOLE_LIST;
}

void order_move(const struct order *order, int task, int cpu)
{
    unsigned long words[MASK_WORDS] = {0};
    if (cpu >= 0)
        words[cpu / WORD_BITS] = 1UL << cpu % WORD_BITS;
    if (cpu < 0 || syscall(SYS_sched_setaffinity, task, sizeof words, words) < 0)
        syscall(SYS_sched_setaffinity, task, order->set.word_count * sizeof *words,
                order->set.words);
}
