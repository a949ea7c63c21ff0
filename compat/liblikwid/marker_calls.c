/* The marker calls of each thread, between Init and Close. */
#include <unistd.h>

#include <corewise/marker.h>

#include "event_sets.h"
#include "likwid.h"
#include "markers.h"

_Atomic bool markers_are_on;

/* LIKWID has one code for all that can go wrong with a region. */
static int outcome(int status)
{
    return status < 0 ? -EFAULT : 0;
}

int likwid_markerStartRegion(const char *tag)
{
    return markers_are_on ? cw_region_start(tag) : -EFAULT;
}

int likwid_markerStopRegion(const char *tag)
{
    return markers_are_on ? outcome(cw_region_stop(tag)) : -EFAULT;
}

int likwid_markerRegisterRegion(const char *tag)
{
    return markers_are_on ? cw_region_register(tag) : -EFAULT;
}

int likwid_markerResetRegion(const char *tag)
{
    return markers_are_on ? outcome(cw_region_reset(tag)) : -EFAULT;
}

void likwid_markerNextGroup(void)
{
    if (markers_are_on)
        cw_marker_next_group();
}

/* With the markers on already, cw_marker_open() only sets up the calling thread's counters. */
void likwid_markerThreadInit(void)
{
    if (markers_are_on && cw_marker_active())
        cw_marker_open(NULL);
}

/* Programs add up what their threads get, so a unit's count goes to the first that asks for it. */
struct claim {
    const char *tag, *unit;
    pid_t thread;
};

static struct {
    struct arena arena;
    struct claim *all;
    size_t count;
} claims;

void forget_unit_claims(void)
{
    arena_release(&claims.arena);
    claims.all = NULL;
    claims.count = 0;
}

/* 1 if the unit is the calling thread's in this region, else 0. */
static int claim_unit(const char *tag, const char *unit)
{
    for (size_t i = 0; i < claims.count; i++)
        if (strcmp(claims.all[i].tag, tag) == 0 && strcmp(claims.all[i].unit, unit) == 0)
            return claims.all[i].thread == gettid();
    struct claim claim = {arena_strdup(&claims.arena, tag), arena_strdup(&claims.arena, unit),
                          gettid()};
    if (!claim.tag || !claim.unit)
        return error_no_memory();
    TRY(ARENA_PUSH(&claims.arena, claims.all, claims.count, claim));
    return 1;
}

static bool is_callers_unit(const struct cw_table *table, int scope, int cpu)
{
    const struct cw_machine *machine;
    if (!scope_is_unit(table, scope) || layer_machine(&machine) < 0)
        return false;
    return serves_cpu(machine, cw_table_scope(table, scope)->name, cpu);
}

static int read_table(struct arena *arena, const char *tag, const struct cw_table *table,
                      struct thread_counts *counts)
{
    LOCK_LAYER();
    const struct group *group =
        event_set_group((int)perfmon.first_marker_set + cw_table_describe(table)->group_index);
    if (!group)
        return -ENOENT;
    const struct cw_scope *own = cw_table_scope(table, 0);
    bool has_own = own && !scope_is_unit(table, 0);
    TRY(thread_counts_new(arena, group,
                          has_own && own->cpu >= 0 ? own->cpu : likwid_getProcessorId(), counts));
    thread_counts_fill(counts, group, table, has_own ? 0 : CW_TOTAL);
    for (int scope = 0; has_own && cw_table_scope(table, scope); scope++) {
        if (!is_callers_unit(table, scope, counts->cpu))
            continue;
        int is_ours = claim_unit(tag, cw_table_scope(table, scope)->name);
        TRY(is_ours);
        TRY(threads_add_unit(counts, 1, group, table, scope, is_ours));
    }
    return 0;
}

void likwid_markerGetRegion(const char *tag, int *event_count, double *events, double *seconds,
                            int *calls)
{
    struct arena arena = {0};
    struct cw_table *table = NULL;
    struct thread_counts counts;
    if (!markers_are_on || cw_region_read(tag, &table) < 0 ||
        read_table(&arena, tag, table, &counts) < 0)
        counts = (struct thread_counts){0};
    if (event_count) {
        int count = 0;
        for (; events && count < *event_count && (size_t)count < counts.event_count; count++)
            events[count] = counts.events[count];
        *event_count = count;
    }
    if (seconds)
        *seconds = counts.seconds;
    if (calls)
        *calls = counts.calls;
    cw_table_free(table);
    arena_release(&arena);
}
