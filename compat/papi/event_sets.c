/* The low-level calls, on handles. */
#include "event_sets.h"

#include "components.h"

enum { DEFAULT_POLL_NS = 1000000 };

struct default_options defaults = {PAPI_DOM_USER, false, DEFAULT_POLL_NS};

/* A thread runs one set of each of our components at a time, apart from those that count others. */
static _Thread_local int started[COMPONENT_COUNT]; /* 1 + the handle, or 0 */

static inline int check(const struct papi_event_set *set, unsigned requirements)
{
    int code = !set                                              ? PAPI_ENOEVST
               : requirements & COMPONENT && !set->has_component ? PAPI_ENOCMP
               : requirements & STOPPED && set->running          ? PAPI_EISRUN
               : requirements & RUNNING && !set->running         ? PAPI_ENOTRUN
               : requirements & FILLED && !set->selection.count  ? PAPI_EINVAL
                                                                 : PAPI_OK;
    if (code != PAPI_OK)
        fail(code);
    return code;
}

int event_set_find(int handle, unsigned requirements, struct papi_event_set **set)
{
    return check(*set = handle_use(handle), requirements);
}

int PAPI_create_eventset(int *handle)
{
    TRY(thread_enrol());
    return handle && *handle == PAPI_NULL ? handle_open(handle) : fail(PAPI_EINVAL);
}

static void take_defaults(struct papi_event_set *set)
{
    set->selection.options =
        (struct counting_options){defaults.domain, .is_system_wide = defaults.is_system_wide};
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, EXISTS, &set));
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
    TRY(event_set_find(handle, COMPONENT, &set));
    return (int)set->component;
}

int PAPI_cleanup_eventset(int handle)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, STOPPED, &set));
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
    TRY(event_set_find(*handle, STOPPED, &set));
    if (set->selection.count)
        return fail(PAPI_EINVAL);
    handle_close(set);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

void event_sets_forget(void)
{
    handles_forget();
    defaults.domain = PAPI_DOM_USER;
    defaults.is_system_wide = false;
    defaults.poll_ns = DEFAULT_POLL_NS;
}

int PAPI_add_event(int handle, int code)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, STOPPED, &set));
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
    TRY(event_set_find(handle, STOPPED, &set));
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
    TRY(event_set_find(handle, EXISTS, &set));
    return set->selection.count;
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    if (!count || *count < 0 || (*count && !codes))
        return fail(PAPI_EINVAL);
    struct papi_event_set *set;
    TRY(event_set_find(handle, EXISTS, &set));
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
    TRY(event_set_find(handle, EXISTS, &set));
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

int PAPI_start(int handle)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, COMPONENT | FILLED | STOPPED, &set));
    handles_stop_retired();
    /* The handle may have stood for another set when this thread last started it. */
    for (int i = 0; i < COMPONENT_COUNT; i++)
        started[i] = started[i] == 1 + handle ? 0 : started[i];
    if ((int)set->component < COMPONENT_COUNT && !set->selection.options.attached &&
        !set->selection.options.cpu.count) {
        int *own = &started[set->component];
        if (*own && handle_runs_for_caller(*own - 1))
            return fail(PAPI_EISRUN);
        *own = 1 + handle;
    }
    handle_note_running(set, true);
    int status = selection_start(&set->selection);
    if (status < 0)
        handle_note_running(set, false);
    return status;
}

int PAPI_stop(int handle, long long *values)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, COMPONENT | FILLED | RUNNING, &set));
    TRY(selection_stop(&set->selection));
    handle_note_running(set, false);
    return values ? selection_read(&set->selection, READ_EARLY, values) : PAPI_OK;
}

HOT int PAPI_read(int handle, long long *values)
{
    struct papi_event_set *set = handle_peek(handle);
    TRY(check(set, COMPONENT | FILLED));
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
    TRY(event_set_find(handle, COMPONENT | FILLED, &set));
    if (!values)
        return fail(PAPI_EINVAL);
    if (set->selection.borrowed.count == set->selection.count)
        return borrowed_sets_write(&set->selection.borrowed, values);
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
    TRY(event_set_find(handle, COMPONENT | FILLED, &set));
    return values ? selection_read(&set->selection, READ_ADDING, values) : fail(PAPI_EINVAL);
}

int PAPI_reset(int handle)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, COMPONENT | FILLED, &set));
    return selection_reset(&set->selection);
}
