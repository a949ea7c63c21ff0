#include "kernels/levels.h"

#include <sys/param.h>

/* Caches that resist streaming keep a part of any working set, so DRAM's must be far larger. */
enum { INNER_MULTIPLE = 4, DRAM_MULTIPLE = 8, LEAST_DRAM_BYTES = 256 << 20 };

size_t level_share(const struct cw_machine *machine, const struct idset *busy, unsigned cpu,
                   enum level level)
{
    const struct cache *cache = machine_data_cache(machine, level, cpu);
    if (!cache)
        return 0;
    size_t sharers = 0;
    for (size_t i = 0; i < cache->cpus.count; i++)
        sharers += idset_has(busy, cache->cpus.cpus[i]);
    return cache->bytes / MAX(sharers, 1);
}

size_t level_working_set(const struct cw_machine *machine, const struct idset *busy, unsigned cpu,
                         enum level level)
{
    if (level == LEVEL_DRAM) {
        size_t cached =
            level_share(machine, busy, cpu, LEVEL_L2) + level_share(machine, busy, cpu, LEVEL_L3);
        size_t least = LEAST_DRAM_BYTES / idset_count(busy);
        return MAX(DRAM_MULTIPLE * cached, least);
    }
    size_t own = level_share(machine, busy, cpu, level);
    if (level == LEVEL_L1)
        return own / 2;
    /* A level that is hardly larger than the one below is a victim cache, so the sizes add up. */
    size_t inner = level_share(machine, busy, cpu, level - 1);
    size_t bytes = MIN(INNER_MULTIPLE * inner, inner + own / 4 * 3);
    return bytes >= inner + inner / 2 ? bytes : 0;
}
