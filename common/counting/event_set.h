/*
 * What event sets can do beyond <corewise/counters.h>: other targets, overflows and a shorter way
 * to read. None of it is exported; libpapi gets it through layer_calls.h.
 */
#pragma once

#include <corewise/counters.h>

#include "counting/overflow.h"
#include "counting/plain_read.h"

/* With only `events` and `flags`, it is what cw_counters_open() asks for. */
struct event_set_request {
    const char *events;
    unsigned flags;
    bool without_user;       /* with CW_COUNT_KERNEL: kernel mode alone */
    pid_t task;              /* CALLING_THREAD, another thread's id, or ALL_TASKS of `cpus` */
    bool inherit;            /* the threads and processes that it starts later count too */
    struct cpu_list cpus;    /* count only on these and their shared units; anywhere if empty */
    bool for_any_thread;     /* all may use the set, unless it counts the thread that opened it */
    struct catalog *catalog; /* of event_set_machine(), to save reading one; or NULL */
    struct overflow_request overflows; /* only for the calling thread alone */
};

/* This machine, which is loaded once and never freed. */
int event_set_machine(const struct cw_machine **machine);

/* Also gives -ESRCH if the task does not exist. */
int event_set_open(const struct event_set_request *request, struct cw_counters **set);

/*
 * The lines of a reading or a lap as whole numbers, all but the runtime, if each is simply
 * measured. Else false, with nothing changed: the table then tells more. It works on the stack
 * alone, so a signal's handler may read the set meanwhile.
 */
bool event_set_read_plain(struct cw_counters *set, bool is_lap, int64_t numbers[PLAIN_ROOM]);

/* Whether all that the latest table lacks is what count_awaits_turn() holds for. */
bool event_set_awaits_turns(const struct cw_counters *set);
