#include "handles.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "support/process.h"

enum { SEVERAL_USERS = -1 };

struct papi_event_set *_Atomic open_sets[MOST_SETS];

/* This is never freed, so any thread may look at it before it knows that the set is there. */
static struct handle_state {
    _Atomic pid_t user;    /* the only thread that has used the set, or SEVERAL_USERS */
    _Atomic pid_t starter; /* 0 while the set is stopped */
    struct papi_event_set *_Atomic retired;
} states[MOST_SETS];

static _Atomic int handles_used, retired_count;
static int lowest_free; /* none below it is free */

struct papi_event_set *handle_use(int handle)
{
    struct papi_event_set *set = handle_peek(handle);
    if (!set || states[handle].user == thread_number())
        return set;
    /* A shutdown takes the set away before it looks at the user, so one sees what the other did. */
    states[handle].user = SEVERAL_USERS;
    return open_sets[handle] == set ? set : NULL;
}

void handle_note_running(struct papi_event_set *set, bool is_running)
{
    set->running = is_running;
    atomic_store_explicit(&states[set->handle].starter, is_running ? thread_number() : 0,
                          memory_order_release);
}

bool handle_runs_for_caller(int handle)
{
    return states[handle].starter == thread_number();
}

void handles_stop_retired(void)
{
    for (int i = 0; retired_count && i < handles_used; i++) {
        struct papi_event_set *set = states[i].retired;
        if (set && handle_runs_for_caller(i)) {
            selection_stop(&set->selection);
            handle_note_running(set, false);
        }
    }
}

/* Readings leave no trace, and any thread may read a set that does not count one of them. */
static bool is_for_any_reader(const struct papi_event_set *set)
{
    const struct event_selection *selection = &set->selection;
    return selection->count && (selection->options.attached || selection->options.is_system_wide ||
                                set->component != CORE_COMPONENT);
}

static void free_set(struct papi_event_set *set)
{
    states[set->handle].starter = 0;
    lowest_free = set->handle < lowest_free ? set->handle : lowest_free;
    selection_clear(&set->selection);
    free(set);
}

static void free_retired(void)
{
    bool is_alone = retired_count && process_own_thread_count() == 1;
    for (int i = 0; retired_count && i < handles_used; i++) {
        struct papi_event_set *set = states[i].retired;
        pid_t user = states[i].user;
        if (set && (is_alone || (user != SEVERAL_USERS && thread_is_caller_or_gone(user) &&
                                 !is_for_any_reader(set)))) {
            states[i].retired = NULL;
            retired_count--;
            free_set(set);
        }
    }
    handles_stop_retired();
}

int handle_open(int *handle)
{
    struct papi_event_set *set = calloc(1, sizeof *set);
    if (!set)
        return fail(PAPI_ENOMEM);
    pthread_mutex_lock(&table_locks.handles);
    free_retired();
    while (lowest_free < MOST_SETS && (open_sets[lowest_free] || states[lowest_free].retired))
        lowest_free++;
    int found = lowest_free;
    if (found < MOST_SETS) {
        *handle = set->handle = found;
        handles_used += found == handles_used;
        states[found].user = thread_number();
        open_sets[found] = set;
    }
    pthread_mutex_unlock(&table_locks.handles);
    if (found < MOST_SETS)
        return PAPI_OK;
    free(set);
    return fail_because(PAPI_ENOMEM, "a process may have at most %d event sets", MOST_SETS);
}

void handle_close(struct papi_event_set *set)
{
    pthread_mutex_lock(&table_locks.handles);
    /* A shutdown may have retired it meanwhile. */
    if (atomic_exchange(&open_sets[set->handle], NULL))
        free_set(set);
    pthread_mutex_unlock(&table_locks.handles);
}

void handles_forget(void)
{
    pthread_mutex_lock(&table_locks.handles);
    for (int i = 0; i < handles_used; i++) {
        struct papi_event_set *set = atomic_exchange(&open_sets[i], NULL);
        if (set) {
            states[i].retired = set;
            retired_count++;
            /* To the site, a set runs in the thread that made it, which may start others. */
            if (states[i].starter && states[i].starter != thread_number() &&
                thread_is_caller_or_gone(states[i].starter))
                borrowed_sets_stop(&set->selection.borrowed);
        }
    }
    free_retired();
    pthread_mutex_unlock(&table_locks.handles);
}
