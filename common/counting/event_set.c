/* Event sets: a counter set of one target, with one table that each reading overwrites. */
#include "counting/event_set.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "counting/program_set.h"
#include "counting/rows.h"
#include "results/table.h"
#include "support/error.h"
#include "support/status.h"

struct cw_counters {
    struct program_set own;
    uint64_t owner;              /* 0 if any thread may use it */
    uint64_t *at_reset, *latest; /* readings */
    uint64_t reset_ns, latest_ns;
    struct count *counts;
    struct values values;
    struct cw_table *table;
    struct plain_read plain;
    struct overflows overflows;
};

/* Unlike a pthread_t, this is not given again once its thread has ended. */
static uint64_t thread_serial(void)
{
    static _Atomic uint64_t last;
    static _Thread_local uint64_t own;
    if (!own)
        own = ++last;
    return own;
}

/* Programs open sets in each thread and again and again, so they share one look at the machine. */
int event_set_machine(const struct cw_machine **machine)
{
    static struct cw_machine *_Atomic kept;
    struct cw_machine *loaded, *none = NULL;
    if (!kept) {
        TRY(machine_load(NULL, MACHINE_CACHES | MACHINE_WHOLE_CPUSET, &loaded));
        if (!atomic_compare_exchange_strong(&kept, &none, loaded))
            machine_free(loaded);
    }
    *machine = kept;
    return 0;
}

static void take_reading(struct cw_counters *set)
{
    counter_set_read(&set->own.set, set->latest);
    set->latest_ns = stopwatch_ns(&set->own.set.on_time, clock_now_ns());
}

static void reset_to_latest(struct cw_counters *set)
{
    memcpy(set->at_reset, set->latest, set->own.set.word_count * sizeof *set->latest);
    set->reset_ns = set->latest_ns;
}

static void fill_table(struct cw_counters *set)
{
    struct program_set *own = &set->own;
    struct circumstances circumstances = {.seconds = (double)(set->latest_ns - set->reset_ns) / 1e9,
                                          .nominal_hz = program_set_nominal_hz(own),
                                          .sockets = own->sockets,
                                          .nodes = own->nodes};
    counter_set_totals(&own->set, set->at_reset, set->latest, 0, set->counts);
    evaluate_counts(own->layout.plan->groups, &circumstances, set->counts, &set->values);
    table_set_total(set->table, &set->values, circumstances.seconds);
}

static int make_room(struct cw_counters *set)
{
    struct program_set *own = &set->own;
    const struct group *group = own->layout.plan->groups;
    set->at_reset = counter_set_new_reading(&own->set);
    set->latest = counter_set_new_reading(&own->set);
    set->counts = ARENA_NEW(&own->arena, struct count, group->event_count);
    if (!set->at_reset || !set->latest || !set->counts)
        return error_no_memory();
    TRY(plain_read_prepare(&own->arena, &own->set, &set->plain));
    TRY(values_new(&own->arena, group, &set->values));
    struct cw_result *result;
    TRY(program_set_new_result(own, &result));
    return table_from_result(result, &set->table);
}

static const struct batch *batch_of_kinds(const struct plan *plan, unsigned kinds)
{
    for (size_t i = 0; i < plan->batch_count; i++)
        if (kinds >> plan->batches[i].kind & 1)
            return &plan->batches[i];
    return NULL;
}

static int add_target(struct cw_counters *set, const struct event_set_request *request)
{
    struct counter_set *counters = &set->own.set;
    const struct plan *plan = set->own.layout.plan;
    const struct batch *accounts = batch_of_kinds(plan, KINDS_ACCOUNTING);
    if (accounts &&
        (request->task || request->inherit || request->without_user || request->cpus.count))
        return error_set(ENOTSUP,
                         "%s comes from the kernel's accounts, which have only all that the "
                         "calling thread did",
                         plan->groups->events[accounts->counters->event].name);
    if (request->task == ALL_TASKS)
        return counter_set_add_cpus(counters);
    struct target target = {request->task, .inherit = request->inherit,
                            .periods = set->overflows.lengths};
    TRY(counter_set_add_task(counters, target));
    if (!counters->part_count)
        return error_set(ESRCH, "there is no thread %d", (int)request->task);
    return accounts ? counter_set_add_accounts(counters, target) : 0;
}

static int set_up(struct cw_counters *set, const struct event_set_request *request)
{
    struct program_set *own = &set->own;
    const struct cw_machine *machine;
    TRY(event_set_machine(&machine));
    own->catalog = request->catalog;
    own->without_user = request->without_user;
    own->set.cpus = request->cpus;
    if (request->cpus.count &&
        !(own->set.cpus.cpus = arena_copy(&own->arena, request->cpus.cpus, request->cpus.count,
                                          sizeof *request->cpus.cpus)))
        return error_no_memory();
    TRY(program_set_plan(own, machine, request->events, request->flags,
                         request->task == ALL_TASKS));
    const struct plan *plan = own->layout.plan;
    if (!request->for_any_thread ||
        (request->task == CALLING_THREAD && batch_of_kinds(plan, KINDS_PERF | KINDS_ACCOUNTING)))
        set->owner = thread_serial();
    TRY(overflows_plan(&set->overflows, &own->arena, plan, &request->overflows));
    TRY(add_target(set, request));
    TRY(counter_set_add_units(&own->set));
    if (request->flags & CW_COUNT_STRICT)
        TRY(program_set_refuse_gaps(own));
    TRY(overflows_connect(&set->overflows, &own->set));
    TRY(make_room(set));
    /*
     * A rehearsal, so that the page faults of a first reading fall into no count. It also explains
     * what failed to open, which later readings have no memory for.
     */
    const struct cw_table *table;
    event_set_read_plain(set, false, (int64_t[PLAIN_ROOM]){0});
    TRY(cw_counters_lap(set, &table));
    own->set.is_read_in_handlers = true;
    return 0;
}

int event_set_open(const struct event_set_request *request, struct cw_counters **set)
{
    struct cw_counters *made = calloc(1, sizeof *made);
    int status = made ? set_up(made, request) : error_no_memory();
    if (status < 0)
        cw_counters_close(made);
    *set = status < 0 ? NULL : made;
    return status;
}

int cw_counters_open(const char *events, unsigned flags, struct cw_counters **set)
{
    if (set)
        *set = NULL;
    if (!events || !set || flags & ~(unsigned)COUNT_FLAGS)
        return error_set(EINVAL,
                         "cw_counters_open needs events, known flags and a place for the set");
    return event_set_open(&(struct event_set_request){events, .flags = flags}, set);
}

void cw_counters_close(struct cw_counters *set)
{
    if (!set)
        return;
    bool overflows = set->overflows.set;
    overflows_disconnect(&set->overflows);
    /* A child may still hold the descriptors, and the signals would go on. */
    if (overflows && !program_set_is_inherited(&set->own))
        counter_set_switch_kinds(&set->own.set, ALL_GROUPS, KINDS_PERF, false);
    cw_table_free(set->table);
    program_set_close(&set->own);
    free(set);
}

int cw_counters_query(const char *events, unsigned flags)
{
    struct cw_counters *set;
    TRY(cw_counters_open(events, flags | CW_COUNT_STRICT, &set));
    cw_counters_close(set);
    return 0;
}

HOT static bool is_callers(const struct cw_counters *set)
{
    return (!set->owner || set->owner == thread_serial()) && !program_set_is_inherited(&set->own);
}

static int check_owner(const struct cw_counters *set)
{
    if (!set)
        return error_set(EINVAL, "the event set is NULL");
    if (!is_callers(set))
        return error_set(EPERM, "an event set counts the thread that opened it; open one here");
    return 0;
}

static int switch_to(struct cw_counters *set, bool on)
{
    TRY(check_owner(set));
    /* What follows a start and precedes a stop is counted, so the usual set does no more. */
    if (!set->overflows.set)
        return program_set_switch(&set->own, on);
    bool is_held = overflows_hold(set->overflows.set);
    int status = program_set_switch(&set->own, on);
    if (on)
        overflows_allow(&set->overflows);
    overflows_release(is_held);
    return status;
}

int cw_counters_start(struct cw_counters *set)
{
    return switch_to(set, true);
}

int cw_counters_stop(struct cw_counters *set)
{
    return switch_to(set, false);
}

/* `table` may be NULL. */
static int read_set(struct cw_counters *set, const struct cw_table **table, bool resets)
{
    TRY(check_owner(set));
    bool is_held = overflows_hold(set->overflows.set);
    take_reading(set);
    if (table) {
        fill_table(set);
        *table = set->table;
    }
    if (resets)
        reset_to_latest(set);
    overflows_release(is_held);
    return 0;
}

static int read_table(struct cw_counters *set, const struct cw_table **table, bool resets)
{
    if (!table)
        return error_set(EINVAL, "a reading needs a place for the table");
    *table = NULL;
    return read_set(set, table, resets);
}

int cw_counters_reset(struct cw_counters *set)
{
    return read_set(set, NULL, true);
}

int cw_counters_read(struct cw_counters *set, const struct cw_table **table)
{
    return read_table(set, table, false);
}

int cw_counters_lap(struct cw_counters *set, const struct cw_table **table)
{
    return read_table(set, table, true);
}

HOT bool event_set_read_plain(struct cw_counters *set, bool is_lap, int64_t numbers[PLAIN_ROOM])
{
    /* An overflow's handler may reset or close the set, so it must be held back. */
    if (!set->plain.words || !is_callers(set) || set->overflows.set)
        return false;
    uint64_t reading[PLAIN_ROOM];
    size_t size = set->own.set.word_count * sizeof *reading;
    if (is_lap || !plain_read_take(&set->plain, reading)) {
        memset(reading, 0, size);
        counter_set_read(&set->own.set, reading);
    }
    if (!plain_read_subtract(&set->plain, set->at_reset, reading, numbers))
        return false;
    if (is_lap) {
        memcpy(set->at_reset, reading, size);
        set->reset_ns = stopwatch_ns(&set->own.set.on_time, clock_now_ns());
    }
    return true;
}

bool event_set_awaits_turns(const struct cw_counters *set)
{
    for (size_t i = 0; i < set->own.layout.plan->groups->event_count; i++)
        if (!status_has_number(set->counts[i].status) && !count_awaits_turn(&set->counts[i]))
            return false;
    return true;
}
