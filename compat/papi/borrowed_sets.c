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

/* Of an event that is there. */
static int index_of(const struct borrowed_sets *sets, int code)
{
    int index = 0;
    while (sets->events[index].code != code)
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

/* For the site's sets that overflow, by their handles: whose they are. */
enum { MOST_OVERFLOWING_SETS = 4096 };
static struct set_owner {
    const struct borrowed_sets *_Atomic sets;
    int handle;
    borrowed_handler *handler;
} owners[MOST_OVERFLOWING_SETS];

static void close_set(struct borrowed_event event)
{
    if (event.set == PAPI_NULL)
        return;
    stop(event.set);
    if (event.set < MOST_OVERFLOWING_SETS)
        owners[event.set].sets = NULL;
    site_papi.cleanup_eventset(event.set);
    if (site_papi.destroy_eventset(&event.set) == PAPI_OK && event.maker == thread_number())
        site_sets_of_thread--;
}

int borrowed_sets_add(struct borrowed_sets *sets, int code, int component)
{
    int first = first_of(sets, component);
    bool is_new = first == sets->count;
    struct borrowed_event event =
        is_new ? (struct borrowed_event){0, component, PAPI_NULL, thread_number()}
               : sets->events[first];
    event.code = code;
    if (is_new)
        TRY(site_status(site_papi.create_eventset(&event.set)));
    site_sets_of_thread += is_new;
    int status = site_status(site_papi.add_event(event.set, site_code(code)));
    if (status == PAPI_OK)
        sets->events[sets->count++] = event;
    else if (is_new)
        close_set(event);
    return status;
}

int borrowed_sets_remove(struct borrowed_sets *sets, int code)
{
    struct borrowed_event *event = &sets->events[index_of(sets, code)];
    const struct borrowed_event gone = *event;
    memmove(event, event + 1, (size_t)(sets->events + --sets->count - event) * sizeof *event);
    if (first_of(sets, gone.component) == sets->count) {
        close_set(gone);
        return PAPI_OK;
    }
    int status = site_status(site_papi.remove_event(gone.set, site_code(code)));
    if (status == PAPI_OK)
        return PAPI_OK;
    /* Its values would no longer line up with the events, so each later use of it must fail. */
    close_set(gone);
    for (event = sets->events; event < sets->events + sets->count; event++)
        event->set = event->set == gone.set ? PAPI_NULL : event->set;
    return status;
}

void borrowed_sets_clear(struct borrowed_sets *sets)
{
    for (int i = 0; i < sets->count; i++)
        if (first_of(sets, sets->events[i].component) == i && site_is_ready())
            close_set(sets->events[i]);
    sets->count = 0;
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    int places[MOST_MEMBERS], count = MOST_MEMBERS;
    if (set < 0 || set >= MOST_OVERFLOWING_SETS ||
        site_papi.get_overflow_event_index(set, vector, places, &count) < 0)
        return;
    /* A handler may close the set. */
    for (const struct borrowed_sets *sets; count-- && (sets = owners[set].sets);) {
        int code = 0;
        for (int i = 0, place = 0; i < sets->count; i++)
            if (sets->events[i].set == set && place++ == places[count])
                code = sets->events[i].code;
        owners[set].handler(owners[set].handle, code, address, context);
    }
}

int borrowed_sets_overflow(const struct borrowed_sets *sets, int handle, int code, int threshold,
                           int flags, borrowed_handler *handler)
{
    TRY(need_site(sets));
    int set = sets->events[index_of(sets, code)].set;
    if (set < 0 || set >= MOST_OVERFLOWING_SETS)
        return fail_because(PAPI_ECOUNT, "the site's PAPI has too many event sets");
    owners[set] = (struct set_owner){sets, handle, handler};
    return site_status(site_papi.overflow(set, site_code(code), threshold, flags, on_overflow));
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
