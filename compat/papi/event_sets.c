/* The low-level calls, on handles. */
#include "event_sets.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "components.h"

enum { MOST_SETS = 65536, DEFAULT_POLL_NS = 1000000 };

struct default_options defaults = {PAPI_DOM_USER, false, DEFAULT_POLL_NS};

static struct papi_event_set *_Atomic sets[MOST_SETS];
static _Atomic int likely_free; /* where the search for a handle starts */
/* A thread runs one set of each component at a time, apart from those that count others. */
static _Thread_local int started[COMPONENT_COUNT]; /* 1 + the handle, or 0 */

static inline int find(int handle, unsigned requirements, struct papi_event_set **set)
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

int event_set_find(int handle, unsigned requirements, struct papi_event_set **set)
{
    return find(handle, requirements, set);
}

static inline int find_filled(int handle, unsigned requirements, struct papi_event_set **set)
{
    TRY(find(handle, requirements | COMPONENT, set));
    return (*set)->selection.count ? PAPI_OK : fail(PAPI_EINVAL);
}

int PAPI_create_eventset(int *handle)
{
    TRY(thread_enrol());
    if (!handle || *handle != PAPI_NULL)
        return fail(PAPI_EINVAL);
    struct papi_event_set *set = calloc(1, sizeof *set);
    if (!set)
        return fail(PAPI_ENOMEM);
    for (int tries = 0, i = likely_free; tries < MOST_SETS; tries++, i = (i + 1) % MOST_SETS) {
        struct papi_event_set *none = NULL;
        if (atomic_compare_exchange_strong(&sets[i], &none, set)) {
            *handle = set->handle = i;
            likely_free = (i + 1) % MOST_SETS;
            return PAPI_OK;
        }
    }
    free(set);
    return fail_because(PAPI_ENOMEM, "a process may have at most %d event sets", MOST_SETS);
}

static void take_defaults(struct papi_event_set *set)
{
    set->selection.options =
        (struct counting_options){defaults.domain, .is_system_wide = defaults.is_system_wide};
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct papi_event_set *set;
    TRY(find(handle, EXISTS, &set));
    TRY(component_check(component));
    if (set->has_component)
        return (int)set->component == component ? PAPI_OK : fail(PAPI_EINVAL);
    take_defaults(set);
    set->component = (enum component_index)component;
    set->has_component = true;
    return PAPI_OK;
}

int PAPI_get_eventset_component(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, COMPONENT, &set));
    return (int)set->component;
}

int PAPI_cleanup_eventset(int handle)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED, &set));
    selection_clear(&set->selection);
    set->selection.options = (struct counting_options){0};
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
    if (*handle < likely_free)
        likely_free = *handle;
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
    likely_free = 0;
    defaults.domain = PAPI_DOM_USER;
    defaults.is_system_wide = false;
    defaults.poll_ns = DEFAULT_POLL_NS;
}

int PAPI_add_event(int handle, int code)
{
    struct papi_event_set *set;
    TRY(find(handle, STOPPED, &set));
    if (!set->has_component)
        take_defaults(set);
    TRY(selection_add(&set->selection, code));
    if (!set->has_component)
        set->component = set->selection.members->component;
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
    const struct counting_options *options = &set->selection.options;
    *state = (set->running ? PAPI_RUNNING : PAPI_STOPPED) |
             (options->is_multiplexed ? PAPI_MULTIPLEXING : 0) |
             (options->attached ? PAPI_ATTACHED : 0) | (options->cpu.count ? PAPI_CPU_ATTACHED : 0);
    for (int i = 0; i < set->selection.count; i++) {
        const struct member_overflow *overflow = &set->selection.members[i].overflow;
        *state |= (overflow->threshold ? PAPI_OVERFLOWING : 0) |
                  (overflow->region_count ? PAPI_PROFILING : 0);
    }
    return PAPI_OK;
}

/* If another thread has started it, that finds out by the set's `starter`. */
static void mark_stopped(struct papi_event_set *set)
{
    if (set->starter == &started[set->component])
        started[set->component] = 0;
    set->starter = NULL;
    set->running = false;
}

int PAPI_start(int handle)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, STOPPED, &set));
    if (!set->selection.options.attached && !set->selection.options.cpu.count) {
        int *own = &started[set->component];
        const struct papi_event_set *last = *own ? sets[*own - 1] : NULL;
        if (last && last->starter == own)
            return fail(PAPI_EISRUN);
        *own = 1 + handle;
        set->starter = own;
    }
    set->running = true;
    int status = selection_start(&set->selection);
    if (status < 0)
        mark_stopped(set);
    return status;
}

int PAPI_stop(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, RUNNING, &set));
    TRY(selection_stop(&set->selection));
    mark_stopped(set);
    return values ? selection_read(&set->selection, READ_EARLY, values) : PAPI_OK;
}

int PAPI_read(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    return values ? selection_read(&set->selection, READ_EARLY, values) : fail(PAPI_EINVAL);
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
    if (!cycles)
        return fail(PAPI_EINVAL);
    int status = PAPI_read(handle, values);
    *cycles = PAPI_get_real_cyc();
    return status;
}

int PAPI_write(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    if (!values)
        return fail(PAPI_EINVAL);
    if (set->running)
        return fail_because(PAPI_ENOSUPP, "perf_event cannot set a running counter");
    TRY(selection_reset(&set->selection));
    for (int i = 0; i < set->selection.count; i++)
        set->selection.members[i].offset = values[i];
    return PAPI_OK;
}

int PAPI_accum(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    return values ? selection_read(&set->selection, READ_ADDING, values) : fail(PAPI_EINVAL);
}

int PAPI_reset(int handle)
{
    struct papi_event_set *set;
    TRY(find_filled(handle, EXISTS, &set));
    return selection_reset(&set->selection);
}
