#include "regions/declared.h"

#include "support/error.h"

static const struct {
    const char *name, *metric, *formula;
} kinds[WORK_COUNT] = {
    [WORK_FLOPS] = {"declared_flops", "Declared [MFLOP/s]", "1e-6 * declared_flops / time"},
    [WORK_BYTES] = {"declared_bytes", "Declared bandwidth [MBytes/s]",
                    "1e-6 * declared_bytes / time"},
};

size_t declared_find(const struct group *group, enum work work)
{
    return group_find_event(group, kinds[work].name);
}

static int add_metric(struct arena *arena, struct group *group, const char *name,
                      const char *formula)
{
    return group_add_metric(arena, group, &(struct derived){.name = name, .formula.text = formula});
}

int declared_add(struct cw_result *result, struct run *run, size_t index, enum work work)
{
    struct arena *arena = &result->arena;
    struct group *group = &run->groups[index];
    if (declared_find(group, work) != NO_INDEX)
        return 0;
    const char *name = kinds[work].name;
    TRY(run_add_event(result, run, index, &(struct event){.name = name}));
    TRY(group_add_quantity(arena, group, &(struct derived){.name = name, .formula.text = name}));
    TRY(add_metric(arena, group, kinds[work].metric, kinds[work].formula));
    if (declared_find(group, WORK_FLOPS) != NO_INDEX &&
        declared_find(group, WORK_BYTES) != NO_INDEX)
        TRY(add_metric(arena, group, "Declared intensity [FLOP/Byte]",
                       "declared_flops / declared_bytes"));
    return 0;
}
