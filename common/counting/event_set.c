/* Event sets: a counter set on the calling thread, with one table that each reading overwrites. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "counting/program_set.h"
#include "counting/rows.h"
#include "results/table.h"
#include "support/error.h"

struct cw_counters {
    struct program_set own;
    uint64_t owner;
    uint64_t *at_reset, *latest; /* readings */
    uint64_t reset_ns, latest_ns;
    struct count *counts;
    struct values values;
    struct cw_table *table;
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
static int this_machine(const struct cw_machine **machine)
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
    TRY(values_new(&own->arena, group, &set->values));
    struct cw_result *result;
    TRY(program_set_new_result(own, &result));
    return table_from_result(result, &set->table);
}

static int set_up(struct cw_counters *set, const char *events, unsigned flags)
{
    const struct cw_machine *machine;
    TRY(this_machine(&machine));
    set->owner = thread_serial();
    TRY(program_set_plan(&set->own, machine, events, flags, false));
    TRY(counter_set_add_caller(&set->own.set));
    TRY(counter_set_add_units(&set->own.set));
    if (flags & CW_COUNT_STRICT)
        TRY(program_set_refuse_gaps(&set->own));
    TRY(make_room(set));
    /* A rehearsal, so that the page faults of a first reading fall into no count. */
    const struct cw_table *table;
    return cw_counters_lap(set, &table);
}

int cw_counters_open(const char *events, unsigned flags, struct cw_counters **set)
{
    if (set)
        *set = NULL;
    if (!events || !set || flags & ~(unsigned)COUNT_FLAGS)
        return error_set(EINVAL,
                         "cw_counters_open needs events, known flags and a place for the set");
    struct cw_counters *made = calloc(1, sizeof *made);
    int status = made ? set_up(made, events, flags) : error_no_memory();
    if (status < 0)
        cw_counters_close(made);
    else
        *set = made;
    return status;
}

void cw_counters_close(struct cw_counters *set)
{
    if (!set)
        return;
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

static int check_owner(const struct cw_counters *set)
{
    if (!set)
        return error_set(EINVAL, "the event set is NULL");
    if (set->owner != thread_serial() || program_set_is_inherited(&set->own))
        return error_set(EPERM, "an event set counts the thread that opened it; open one here");
    return 0;
}

int cw_counters_start(struct cw_counters *set)
{
    TRY(check_owner(set));
    return program_set_switch(&set->own, true);
}

int cw_counters_stop(struct cw_counters *set)
{
    TRY(check_owner(set));
    return program_set_switch(&set->own, false);
}

int cw_counters_reset(struct cw_counters *set)
{
    TRY(check_owner(set));
    take_reading(set);
    reset_to_latest(set);
    return 0;
}

int cw_counters_read(struct cw_counters *set, const struct cw_table **table)
{
    if (!table)
        return error_set(EINVAL, "a reading needs a place for the table");
    *table = NULL;
    TRY(check_owner(set));
    take_reading(set);
    fill_table(set);
    *table = set->table;
    return 0;
}

int cw_counters_lap(struct cw_counters *set, const struct cw_table **table)
{
    TRY(cw_counters_read(set, table));
    reset_to_latest(set);
    return 0;
}
