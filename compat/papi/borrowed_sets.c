#include "borrowed_sets.h"

#include "borrowed.h"

/* The index of the component's first event; `count` if it has none. */
static int first_of(const struct borrowed_sets *sets, int component)
{
    int index = 0;
    while (index < sets->count && sets->events[index].component != component)
        index++;
    return index;
}

/* Any thread may come with a set that another has made. */
static int need_site(const struct borrowed_sets *sets)
{
    return !sets->count || site_is_ready() ? PAPI_OK : fail(PAPI_ECMP);
}

static int for_each_set(const struct borrowed_sets *sets, int (*call)(int set))
{
    TRY(need_site(sets));
    for (int i = 0; i < sets->count; i++)
        if (first_of(sets, sets->events[i].component) == i)
            TRY(site_status(call(sets->events[i].set)));
    return PAPI_OK;
}

static int stop(int set)
{
    return site_papi.stop(set, NULL);
}

static int stop_if_running(int set)
{
    stop(set);
    return PAPI_OK;
}

static int close_set(int set)
{
    stop(set);
    site_papi.cleanup_eventset(set);
    site_papi.destroy_eventset(&set);
    return PAPI_OK;
}

int borrowed_sets_add(struct borrowed_sets *sets, int code, int component)
{
    int first = first_of(sets, component);
    bool is_new = first == sets->count;
    int set = is_new ? PAPI_NULL : sets->events[first].set;
    if (is_new)
        TRY(site_status(site_papi.create_eventset(&set)));
    int status = site_status(site_papi.add_event(set, site_code(code)));
    if (status == PAPI_OK)
        sets->events[sets->count++] = (struct borrowed_event){code, component, set};
    else if (is_new)
        close_set(set);
    return status;
}

int borrowed_sets_remove(struct borrowed_sets *sets, int code)
{
    struct borrowed_event *event = sets->events;
    while (event->code != code)
        event++;
    const struct borrowed_event gone = *event;
    memmove(event, event + 1, (size_t)(sets->events + --sets->count - event) * sizeof *event);
    if (first_of(sets, gone.component) == sets->count)
        return close_set(gone.set);
    int status = site_status(site_papi.remove_event(gone.set, site_code(code)));
    if (status == PAPI_OK)
        return PAPI_OK;
    /* Its values would no longer line up with the events, so each later use of it must fail. */
    close_set(gone.set);
    for (event = sets->events; event < sets->events + sets->count; event++)
        event->set = event->set == gone.set ? PAPI_NULL : event->set;
    return status;
}

void borrowed_sets_clear(struct borrowed_sets *sets)
{
    for_each_set(sets, close_set);
    sets->count = 0;
}

int borrowed_sets_start(const struct borrowed_sets *sets)
{
    int status = for_each_set(sets, site_papi.start);
    if (status < 0)
        for_each_set(sets, stop_if_running);
    return status;
}

int borrowed_sets_stop(const struct borrowed_sets *sets)
{
    return for_each_set(sets, stop);
}

int borrowed_sets_reset(const struct borrowed_sets *sets)
{
    return for_each_set(sets, site_papi.reset);
}

/* Passes each set the values of its own events, and takes them back. */
static int exchange(const struct borrowed_sets *sets, int (*call)(int set, long long *values),
                    long long *values)
{
    TRY(need_site(sets));
    for (int first = 0; first < sets->count; first++) {
        int component = sets->events[first].component, indexes[MOST_MEMBERS], count = 0;
        long long own[MOST_MEMBERS];
        if (first_of(sets, component) != first)
            continue;
        for (int i = first; i < sets->count; i++)
            if (sets->events[i].component == component) {
                own[count] = values[i];
                indexes[count++] = i;
            }
        TRY(site_status(call(sets->events[first].set, own)));
        while (count--)
            values[indexes[count]] = own[count];
    }
    return PAPI_OK;
}

int borrowed_sets_read(const struct borrowed_sets *sets, bool resets, long long *values)
{
    memset(values, 0, (size_t)sets->count * sizeof *values);
    return exchange(sets, resets ? site_papi.accum : site_papi.read, values);
}

int borrowed_sets_write(const struct borrowed_sets *sets, const long long *values)
{
    long long copy[MOST_MEMBERS];
    memcpy(copy, values, (size_t)sets->count * sizeof *values);
    return exchange(sets, site_papi.write, copy);
}
