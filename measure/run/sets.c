#include "run/sets.h"

#include "counting/hotplug.h"
#include "counting/rows.h"

#define YIELDED "the counters were given up to another measurement"
static const struct gap yielded = {CW_STATUS_NOT_COUNTED, YIELDED,
                                   "Write 'reclaim' to the --control pipe."};
static const struct gap partly_yielded = {CW_STATUS_PARTIAL, YIELDED " for some time", NULL};

void sets_switch(struct run_state *state, bool on)
{
    counter_set_switch(&state->set, state->progress.group, on);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        counter_set_switch(&cgroup->set, state->progress.group, on);
}

void sets_pass_turn(struct run_state *state, size_t next)
{
    counter_set_pass_turn(&state->set, state->progress.group, next);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        counter_set_pass_turn(&cgroup->set, state->progress.group, next);
    state->progress.group = next;
}

void sets_yield(struct run_state *state, bool yields)
{
    stopwatch_switch(&state->yield_time, yields, clock_now_ns());
    state->has_yielded_since_mark |= yields;
    counter_set_yield(&state->set, state->progress.group, yields);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        counter_set_yield(&cgroup->set, state->progress.group, yields);
}

void sets_read(struct run_state *state)
{
    counter_set_read(&state->set, state->latest);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        counter_set_read(&cgroup->set, cgroup->latest);
}

void sets_mark(struct run_state *state)
{
    memcpy(state->marked, state->latest, state->set.word_count * sizeof *state->marked);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        memcpy(cgroup->marked, cgroup->latest, cgroup->set.word_count * sizeof *cgroup->marked);
    state->has_yielded_since_mark = state->set.is_yielding;
}

/* What giving the counters up means for the counts since the start. */
static const struct gap *yielded_of_total(const struct run_state *state, uint64_t now_ns)
{
    uint64_t yield_ns = stopwatch_ns(&state->yield_time, now_ns), run_ns = now_ns - state->start.ns;
    return !yield_ns ? NULL : yield_ns < run_ns - run_ns / 100 ? &partly_yielded : &yielded;
}

int sets_add_rows(struct run_state *state, struct cw_result *store, struct section *section,
                  uint64_t now_ns)
{
    bool is_interval = section->is_interval;
    state->set.yielded = !is_interval                    ? yielded_of_total(state, now_ns)
                         : state->has_yielded_since_mark ? &yielded
                                                         : NULL;
    TRY(counter_set_add_rows(&state->set, is_interval ? state->marked : NULL, state->latest, store,
                             state->progress.run, section));
    return cgroups_add_rows(&state->cgroups, store, section, is_interval ? state->marked_on_ns : 0,
                            stopwatch_ns(&state->on_time, now_ns));
}

int sets_check_cpus(struct run_state *state, struct arena *arena, struct idset *changed)
{
    TRY(hotplug_find(&state->set, arena, changed));
    if (!changed->word_count)
        return 0;
    hotplug_spoil(&state->set, changed, state->latest);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        hotplug_spoil(&cgroup->set, changed, cgroup->latest);
    return 0;
}

int sets_tend(struct run_state *state, const struct idset *changed)
{
    size_t group = state->progress.group;
    if (changed->word_count) {
        TRY(hotplug_renew(&state->set, changed, group, state->marked, state->latest));
        FOR_EACH_CGROUP (cgroup, &state->cgroups)
            TRY(hotplug_renew(&cgroup->set, changed, group, cgroup->marked, cgroup->latest));
    }
    state->set.yielded = yielded_of_total(state, clock_now_ns());
    TRY(cgroups_drop_removed(&state->cgroups));
    return state->cgroups.finder.is_unsure ? sets_update_cgroups(state) : 0;
}

int sets_update_cgroups(struct run_state *state)
{
    struct cgroup_finder *finder = &state->cgroups.finder;
    if (!finder->pattern_count || !(cgroup_finder_has_news(finder) || finder->is_unsure))
        return 0;
    return cgroups_update(&state->cgroups, stopwatch_ns(&state->on_time, clock_now_ns()));
}
