/* Monitors: a counter set on some CPUs, whose readings the program keeps and subtracts. */
#include <corewise/monitor.h>

#include <stdlib.h>
#include <unistd.h>

#include "counting/program_set.h"
#include "counting/rows.h"
#include "machine/expression.h"
#include "results/table.h"
#include "support/error.h"

struct cw_monitor {
    struct program_set own;
    uint64_t snapshot_count;
};

struct cw_snapshot {
    const struct cw_monitor *monitor;
    uint64_t opened_ns; /* tells its monitor from a later one at the same address */
    uint64_t number;
    uint64_t on_ns; /* for which the monitor had been on */
    uint64_t reading[];
};

static int set_up(struct program_set *own, const struct cw_machine *machine, const char *events,
                  const char *expression, unsigned flags)
{
    struct counter_set *set = &own->set;
    bool cpu_wide = !(flags & CW_MONITOR_PROCESS);
    TRY(expression_resolve(machine, &own->arena, expression, &set->cpus));
    TRY(cpu_list_distinct(&own->arena, &set->cpus, &set->cpus));
    TRY(program_set_plan(own, machine, events, flags, cpu_wide));
    set->breakdown = BY_CPU;
    set->has_boxes = flags & CW_MONITOR_BOXES;
    TRY(cpu_wide ? counter_set_add_cpus(set) : counter_set_add_process(set, getpid(), false));
    TRY(counter_set_add_units(set));
    return flags & CW_COUNT_STRICT ? program_set_refuse_gaps(own) : 0;
}

int cw_monitor_open(const char *events, const char *cpus, unsigned flags,
                    struct cw_monitor **monitor)
{
    if (monitor)
        *monitor = NULL;
    if (!events || !monitor ||
        flags & ~(unsigned)(COUNT_FLAGS | CW_MONITOR_PROCESS | CW_MONITOR_BOXES))
        return error_set(EINVAL,
                         "cw_monitor_open needs events, known flags and a place for the monitor");
    const char *expression = cpus ? cpus : "N:";
    struct cw_machine *machine;
    TRY(machine_load(NULL, expression_needs(expression) | MACHINE_CACHES | MACHINE_WHOLE_CPUSET,
                     &machine));
    struct cw_monitor *made = calloc(1, sizeof *made);
    int status = made ? set_up(&made->own, machine, events, expression, flags) : error_no_memory();
    machine_free(machine);
    if (status < 0)
        cw_monitor_close(made);
    else
        *monitor = made;
    return status;
}

void cw_monitor_close(struct cw_monitor *monitor)
{
    if (monitor)
        program_set_close(&monitor->own);
    free(monitor);
}

static int check_owner(const struct cw_monitor *monitor)
{
    if (!monitor)
        return error_set(EINVAL, "the monitor is NULL");
    if (program_set_is_inherited(&monitor->own))
        return error_set(EPERM, "this monitor is the parent process's; open one here");
    return 0;
}

static int switch_monitor(struct cw_monitor *monitor, bool on)
{
    TRY(check_owner(monitor));
    return program_set_switch(&monitor->own, on);
}

int cw_monitor_start(struct cw_monitor *monitor)
{
    return switch_monitor(monitor, true);
}

int cw_monitor_stop(struct cw_monitor *monitor)
{
    return switch_monitor(monitor, false);
}

int cw_monitor_snapshot(struct cw_monitor *monitor, struct cw_snapshot **snapshot)
{
    if (!snapshot)
        return error_set(EINVAL, "cw_monitor_snapshot needs a place for the snapshot");
    *snapshot = NULL;
    TRY(check_owner(monitor));
    struct counter_set *set = &monitor->own.set;
    struct cw_snapshot *made = calloc(1, sizeof *made + set->word_count * sizeof *made->reading);
    if (!made)
        return error_no_memory();
    counter_set_read(set, made->reading);
    *made = (struct cw_snapshot){monitor, monitor->own.opened.ns, ++monitor->snapshot_count,
                                 stopwatch_ns(&set->on_time, clock_now_ns())};
    *snapshot = made;
    return 0;
}

void cw_snapshot_free(struct cw_snapshot *snapshot)
{
    free(snapshot);
}

static bool is_from(const struct cw_snapshot *snapshot, const struct cw_monitor *monitor)
{
    return snapshot->monitor == monitor && snapshot->opened_ns == monitor->own.opened.ns;
}

static int subtract(struct cw_monitor *monitor, const struct cw_snapshot *before,
                    const struct cw_snapshot *after, struct cw_table **table)
{
    if (!is_from(after, monitor) || (before && !is_from(before, monitor)))
        return error_set(EINVAL, "a snapshot is from another monitor");
    if (before && before->number > after->number)
        return error_set(EINVAL, "the snapshots are in the wrong order; give the earlier first");
    struct cw_result *result;
    TRY(program_set_new_result(&monitor->own, &result));
    struct run *run = result->runs[0];
    run->sections->seconds = (double)(after->on_ns - (before ? before->on_ns : 0)) / 1e9;
    int status = counter_set_add_rows(&monitor->own.set, before ? before->reading : NULL,
                                      after->reading, result, run, run->sections);
    if (status >= 0)
        return table_from_result(result, table);
    result_free(result);
    return status;
}

int cw_monitor_difference(struct cw_monitor *monitor, const struct cw_snapshot *before,
                          const struct cw_snapshot *after, struct cw_table **table)
{
    if (!table)
        return error_set(EINVAL, "cw_monitor_difference needs a place for the table");
    *table = NULL;
    TRY(check_owner(monitor));
    struct cw_snapshot *now = NULL;
    if (!after)
        TRY(cw_monitor_snapshot(monitor, &now));
    int status = subtract(monitor, before, after ? after : now, table);
    cw_snapshot_free(now);
    return status;
}

const char *cw_monitor_event_alias(const struct cw_monitor *monitor, int line)
{
    if (!monitor || line < 0 || (size_t)line >= monitor->own.layout.plan->groups->event_count)
        return NULL;
    return monitor->own.layout.plan->groups->events[line].alias;
}
