#include "results/timings.h"

#include "support/error.h"

static const struct {
    const char *name;
    bool is_number, is_largest;
} timings[TIMING_COUNT] = {
    [TIMING_WORK] = {.name = "auto_work"},
    [TIMING_WAITING] = {.name = "auto_waiting"},
    [TIMING_BEHIND] = {.name = "auto_behind"},
    [TIMING_ELAPSED] = {.name = "auto_elapsed"},
    [TIMING_LONGEST] = {.name = "auto_longest", .is_largest = true},
    [TIMING_RANKS] = {.name = "auto_ranks", .is_number = true},
    [TIMING_RANKS_BUSY] = {.name = "auto_ranks_busy"},
    [TIMING_BUSIEST_RANK] = {.name = "auto_busiest_rank", .is_largest = true},
    [TIMING_THREADS] = {.name = "auto_threads", .is_number = true},
    [TIMING_THREADS_BUSY] = {.name = "auto_threads_busy"},
    [TIMING_BUSIEST_THREAD] = {.name = "auto_busiest_thread", .is_largest = true},
    [TIMING_SERIAL] = {.name = "auto_serial"},
};

/* The efficiencies are those of the POP centre. Each metric comes with the last of its timings. */
static const struct {
    enum timing last;
    const char *name, *formula;
} metrics[] = {
    {TIMING_BEHIND, "Work [s]", "1e-9 * auto_work"},
    {TIMING_BEHIND, "Waiting [s]", "1e-9 * auto_waiting"},
    {TIMING_BEHIND, "Imbalance [%]", "100 * auto_behind / (auto_behind + auto_work)"},
    {TIMING_BUSIEST_RANK, "MPI time [s]", "1e-9 * (auto_elapsed - auto_ranks_busy)"},
    {TIMING_BUSIEST_RANK, "Rank load balance [%]",
     "100 * auto_ranks_busy / auto_ranks / auto_busiest_rank"},
    {TIMING_BUSIEST_RANK, "Rank communication efficiency [%]",
     "100 * auto_busiest_rank / auto_longest"},
    {TIMING_BUSIEST_RANK, "Rank parallel efficiency [%]",
     "100 * auto_ranks_busy / auto_ranks / auto_longest"},
    {TIMING_SERIAL, "Serial share [%]", "100 * auto_serial / auto_elapsed"},
    {TIMING_SERIAL, "Thread load balance [%]",
     "100 * auto_threads_busy / auto_threads / auto_busiest_thread"},
    {TIMING_SERIAL, "Thread communication efficiency [%]",
     "100 * auto_busiest_thread / auto_longest"},
    {TIMING_SERIAL, "Thread parallel efficiency [%]",
     "100 * auto_threads_busy / auto_threads / auto_longest"},
};

size_t timing_event(const struct group *group, enum timing timing)
{
    return group_find_event(group, timings[timing].name);
}

bool timing_is_largest(enum timing timing)
{
    return timings[timing].is_largest;
}

static int add_timing(struct cw_result *result, struct run *run, size_t index, enum timing timing)
{
    struct group *group = &run->groups[index];
    const char *name = timings[timing].name;
    TRY(run_add_event(
        result, run, index,
        &(struct event){name, .unit = timings[timing].is_number ? NULL : "ns", .is_helper = true}));
    TRY(group_add_quantity(
        &result->arena, group,
        &(struct derived){name, .formula.text = name, .is_largest = timings[timing].is_largest}));
    /* A user's group may have a metric of that name, which stands. */
    for (size_t i = 0; i < LENGTH(metrics); i++)
        if (metrics[i].last == timing && group_find_metric(group, metrics[i].name) == NO_INDEX)
            TRY(group_add_metric(
                &result->arena, group,
                &(struct derived){metrics[i].name, .formula.text = metrics[i].formula}));
    return 0;
}

int timings_add(struct cw_result *result, struct run *run, size_t group, enum timing first,
                enum timing last)
{
    for (enum timing timing = first; timing <= last; timing++)
        if (timing_event(&run->groups[group], timing) == NO_INDEX)
            TRY(add_timing(result, run, group, timing));
    return 0;
}
