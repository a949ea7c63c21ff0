#include "events/packing.h"

struct packer {
    const struct catalog *catalog;
    const struct group *group;
    struct candidate *candidates;
    size_t count;
};

/* The bins that are about to become one. */
struct union_of_bins {
    size_t bins[MOST_IN_BATCH];
    size_t count;
    bool too_many;
};

static bool holds(const struct union_of_bins *bins, size_t bin)
{
    for (size_t i = 0; i < bins->count; i++)
        if (bins->bins[i] == bin)
            return true;
    return false;
}

static void include(struct union_of_bins *bins, size_t bin)
{
    if (holds(bins, bin))
        return;
    if (bins->count == MOST_IN_BATCH)
        bins->too_many = true;
    else
        bins->bins[bins->count++] = bin;
}

static bool fits(const struct packer *packer, const struct union_of_bins *bins)
{
    struct requirement requirements[MOST_IN_BATCH];
    size_t count = 0, leader = NO_INDEX;
    for (size_t i = 0; i < packer->count; i++) {
        const struct candidate *candidate = &packer->candidates[i];
        if (!holds(bins, candidate->bin))
            continue;
        if (count == MOST_IN_BATCH ||
            (candidate->leader != NO_INDEX && leader != NO_INDEX && candidate->leader != leader))
            return false;
        leader = candidate->leader != NO_INDEX ? candidate->leader : leader;
        requirements[count++] = candidate->requirement;
    }
    return !bins->too_many &&
           requirements_fit(packer->catalog, packer->candidates[0].pmu_event, requirements, count);
}

/* A bin has the number of one of its candidates. */
static void merge(const struct packer *packer, const struct union_of_bins *bins)
{
    size_t first = NO_INDEX;
    for (size_t i = 0; i < packer->count; i++) {
        if (holds(bins, packer->candidates[i].bin)) {
            first = first == NO_INDEX ? i : first;
            packer->candidates[i].bin = first;
        }
    }
}

static void merge_if_fits(const struct packer *packer, const struct union_of_bins *bins)
{
    if (bins->count < 2 || !fits(packer, bins))
        return;
    for (size_t i = 0; i < packer->count; i++)
        if (packer->candidates[i].stays_apart && holds(bins, packer->candidates[i].bin))
            return;
    merge(packer, bins);
}

/* Our limits are cautious, so the kernel judges braces that are not weak. Gives their end. */
static size_t keep_braces_together(const struct packer *packer, size_t first)
{
    struct candidate *candidates = packer->candidates;
    struct union_of_bins bins = {0};
    size_t end = first;
    for (; end < packer->count && candidates[end].braces == candidates[first].braces; end++)
        include(&bins, candidates[end].bin);
    if (!candidates[first].braces || bins.too_many ||
        (candidates[first].is_weak && !fits(packer, &bins)))
        return end;
    merge(packer, &bins);
    candidates[first].stays_apart = true;
    return end;
}

static void include_quantity(const struct packer *packer, const struct derived *quantity,
                             struct union_of_bins *bins)
{
    for (size_t i = 0; i < quantity->formula.name_count; i++)
        for (size_t j = 0; j < packer->count; j++)
            if (quantity->inputs[i] == VARIABLE_COUNT + packer->candidates[j].event)
                include(bins, packer->candidates[j].bin);
}

static void keep_formulas_together(const struct packer *packer)
{
    const struct group *group = packer->group;
    for (size_t i = 0; i < group->metric_count; i++) {
        const struct derived *metric = &group->metrics[i];
        struct union_of_bins bins = {0};
        for (size_t j = 0; j < metric->formula.name_count; j++)
            if (metric->inputs[j] >= VARIABLE_COUNT)
                include_quantity(packer, &group->quantities[metric->inputs[j] - VARIABLE_COUNT],
                                 &bins);
        merge_if_fits(packer, &bins);
    }
    for (size_t i = 0; i < group->quantity_count; i++) {
        struct union_of_bins bins = {0};
        include_quantity(packer, &group->quantities[i], &bins);
        merge_if_fits(packer, &bins);
    }
}

/*
 * First fit: each bin joins an earlier one that has room. Looking back only so far keeps it fast.
 */
static void fill_bins(const struct packer *packer)
{
    enum { LOOK_BACK = 2 * MOST_IN_BATCH };
    const struct candidate *candidates = packer->candidates;
    for (size_t i = 0; i < packer->count; i++)
        for (size_t j = i > LOOK_BACK ? i - LOOK_BACK : 0; j < i && candidates[i].bin == i; j++)
            if (candidates[j].bin == j)
                merge_if_fits(packer, &(struct union_of_bins){{j, i}, 2, false});
}

void candidates_pack(const struct catalog *catalog, const struct group *group,
                     struct candidate *candidates, size_t count)
{
    struct packer packer = {catalog, group, candidates, count};
    for (size_t i = 0; i < count; i++)
        candidates[i].bin = candidates[i].leader != NO_INDEX ? candidates[i].leader : i;
    for (size_t i = 0; i < count;)
        i = keep_braces_together(&packer, i);
    keep_formulas_together(&packer);
    fill_bins(&packer);
}
