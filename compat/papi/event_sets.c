/* The low-level calls, on handles. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "layer.h"

enum { MOST_SETS = 65536 };

struct papi_event_set {
    struct event_selection selection;
    bool has_component; /* from its first event on */
    bool running;
};

static struct papi_event_set *_Atomic sets[MOST_SETS];
static _Atomic unsigned default_flags;
/* A thread runs one set at a time. */
static _Thread_local int started = PAPI_NULL;

enum set_requirement { EXISTS = 0, STOPPED = 1 << 0, RUNNING = 1 << 1, COMPONENT = 1 << 2 };

static int find(int handle, unsigned requirements, struct papi_event_set **set)
{
    *set = handle >= 0 && handle < MOST_SETS ? sets[handle] : NULL;
    int code = !*set                                                ? PAPI_ENOEVST
               : requirements & COMPONENT && !(*set)->has_component ? PAPI_ENOCMP
               : requirements & STOPPED && (*set)->running          ? PAPI_EISRUN
               : requirements & RUNNING && !(*set)->running         ? PAPI_ENOTRUN
                                                                    : PAPI_OK;
    if (code != PAPI_OK)
        fail(code);
    return code;
}

static int find_filled(int handle, unsigned requirements, struct papi_event_set **set)
{
    TRY(find(handle, requirements | COMPONENT, set));
    return (*set)->selection.count ? PAPI_OK : fail(PAPI_EINVAL);
}

int PAPI_create_eventset(int *handle)
{
    TRY(need_library());
    if (!handle || *handle != PAPI_NULL)
        return fail(PAPI_EINVAL);
    struct papi_event_set *set = calloc(1, sizeof *set);
    if (!set)
        return fail(PAPI_ENOMEM);
    set->selection.flags = default_flags;
    for (int i = 0; i < MOST_SETS; i++) {
        struct papi_event_set *none = NULL;
        if (atomic_compare_exchange_strong(&sets[i], &none, set)) {
            *handle = i;
            return PAPI_OK;
        }
    }
    free(set);
    return fail(PAPI_ENOMEM);
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    if (component != 0)
        return fail(PAPI_ENOCMP);
    set->has_component = true;
    return PAPI_OK;
}

int PAPI_cleanup_eventset(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED, &set));
    selection_clear(&set->selection);
    set->selection.flags = default_flags;
    set->has_component = false;
    return PAPI_OK;
}

int PAPI_destroy_eventset(int *handle)
{
    if (!handle)
        return fail(PAPI_EINVAL);
    struct papi_event_set *set;
    TRY(find(*handle, STOPPED, &set));
    if (set->selection.count)
        return fail(PAPI_EINVAL);
    sets[*handle] = NULL;
    *handle = PAPI_NULL;
    free(set);
    return PAPI_OK;
}

void event_sets_forget(void)
{
    for (int i = 0; i < MOST_SETS; i++) {
        struct papi_event_set *set = sets[i] ? atomic_exchange(&sets[i], NULL) : NULL;
        if (set)
            selection_clear(&set->selection);
        free(set);
    }
    default_flags = 0;
    started = PAPI_NULL;
}

int PAPI_set_domain(int domain)
{
    TRY(need_library());
    if (domain & ~PAPI_DOM_ALL)
        return fail(PAPI_EINVAL);
    if (!(domain & PAPI_DOM_USER))
        return fail(PAPI_ENOSUPP);
    default_flags = domain & PAPI_DOM_KERNEL ? CW_COUNT_KERNEL : 0;
    return PAPI_OK;
}

/* The kernel multiplexes, and needs no preparation. */
int PAPI_multiplex_init(void)
{
    return need_library();
}

int PAPI_set_multiplex(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED | COMPONENT, &set));
    set->selection.flags |= CW_COUNT_MULTIPLEX;
    return PAPI_OK;
}

int PAPI_get_multiplex(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    return (set->selection.flags & CW_COUNT_MULTIPLEX) != 0;
}

int PAPI_add_event(int handle, int code)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED, &set));
    TRY(selection_add(&set->selection, code));
    set->has_component = true;
    return PAPI_OK;
}

int PAPI_remove_event(int handle, int code)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED, &set));
    return selection_remove(&set->selection, code);
}

static int change_by_name(int (*change)(int handle, int code), int handle, const char *name)
{
    int code = 0;
    TRY(PAPI_event_name_to_code(name, &code));
    return change(handle, code);
}

int PAPI_add_named_event(int handle, const char *name)
{
    return change_by_name(PAPI_add_event, handle, name);
}

int PAPI_remove_named_event(int handle, const char *name)
{
    return change_by_name(PAPI_remove_event, handle, name);
}

static int change_each(int (*change)(int handle, int code), int handle, const int *codes, int count)
{
    if (!codes || count <= 0)
        return fail(PAPI_EINVAL);
    for (int i = 0; i < count; i++) {
        int status = change(handle, codes[i]);
        if (status < 0)
            return i ? i : status;
    }
    return PAPI_OK;
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return change_each(PAPI_add_event, handle, codes, count);
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return change_each(PAPI_remove_event, handle, codes, count);
}

int PAPI_num_events(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    return set->selection.count;
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    if (!count || *count < 0 || (*count && !codes))
        return fail(PAPI_EINVAL);
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    for (int i = 0; i < *count && i < set->selection.count; i++)
        codes[i] = set->selection.members[i].code;
    *count = set->selection.count;
    return PAPI_OK;
}

int PAPI_state(int handle, int *state)
{
    if (!state)
        return fail(PAPI_EINVAL);
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    *state = (set->running ? PAPI_RUNNING : PAPI_STOPPED) |
             (set->selection.flags & CW_COUNT_MULTIPLEX ? PAPI_MULTIPLEXING : 0);
    return PAPI_OK;
}

int PAPI_start(int handle)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, STOPPED, &set));
    if (started != PAPI_NULL && sets[started] && sets[started]->running)
        return fail(PAPI_EISRUN);
    /* A set that another thread filled counts the one that starts it. */
    if (cw_counters_reset(set->selection.counters) == -EPERM)
        TRY(selection_reopen(&set->selection));
    set->running = true;
    started = handle;
    return cw_counters_start(set->selection.counters);
}

int PAPI_stop(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, RUNNING, &set));
    int status = cw_counters_stop(set->selection.counters);
    if (status < 0)
        return fail_with(status);
    set->running = false;
    started = PAPI_NULL;
    return values ? selection_read(&set->selection, values) : PAPI_OK;
}

int PAPI_read(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    return values ? selection_read(&set->selection, values) : fail(PAPI_EINVAL);
}

int PAPI_accum(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    return values ? selection_accumulate(&set->selection, values) : fail(PAPI_EINVAL);
}

int PAPI_reset(int handle)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    int status = cw_counters_reset(set->selection.counters);
    return status < 0 ? fail_with(status) : PAPI_OK;
}
