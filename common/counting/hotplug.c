#include "counting/hotplug.h"

#include "machine/machine.h"

static const struct gap went = {CW_STATUS_NOT_COUNTED, "a CPU went offline", NULL};
static const struct gap came = {CW_STATUS_NOT_COUNTED, "a CPU came online", NULL};

int hotplug_find(const struct counter_set *set, struct arena *arena, struct idset *changed)
{
    struct idset online = {0};
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        unsigned cpu = (unsigned)part->target.cpu;
        if (part->is_offline && !online.word_count)
            TRY(machine_read_online(arena, &online));
        if (part->carried && (part->is_offline ? idset_has(&online, cpu) : part_lost_cpu(part)))
            TRY(idset_add(arena, changed, cpu));
    }
    return 0;
}

static bool has_changed(const struct set_part *part, const struct idset *changed)
{
    return part->carried && idset_has(changed, (unsigned)part->target.cpu);
}

void hotplug_spoil(struct counter_set *set, const struct idset *changed, uint64_t *latest)
{
    for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        if (!has_changed(part, changed))
            continue;
        part->loss = part->is_offline ? &came : &went;
        part->is_offline = false;
        part_fail(part, -ENODEV);
        counter_set_read_part(set, part, latest);
    }
}

int hotplug_renew(struct counter_set *set, const struct idset *changed, size_t group,
                  uint64_t *marked, uint64_t *latest)
{
    for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        if (!has_changed(part, changed))
            continue;
        size_t size = (1 + part->span->word_count) * sizeof *latest;
        memcpy(part->carried, part->last_good, size);
        part->was_interrupted = true;
        TRY(part_reopen(&set->arena, part));
        if (set->is_on)
            part_switch(part, group, KINDS_ALL, true);
        part->checked_ns = stopwatch_ns(&set->sure_time, clock_now_ns());
        part->checked_clock_ns = 0;
        counter_set_read_part(set, part, latest);
        memcpy(marked + part->word, latest + part->word, size);
    }
    return 0;
}
