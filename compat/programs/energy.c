#include "energy.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "events/units.h"
#include "machine/powercap.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

const struct energy_names energy_names[] = {
    [ENERGY_PKG] = {"PKG", "package_joules", "package"},
    [ENERGY_PP0] = {"PP0", "all_cores_joules", "core"},
    [ENERGY_PP1] = {"PP1", "energy-gpu", "uncore"},
    [ENERGY_DRAM] = {"DRAM", "dram_joules", "dram"},
    [ENERGY_PLATFORM] = {"PLATFORM", "platform_joules", "psys"},
    [ENERGY_CORE] = {"CORE", "core_joules", NULL},
};

const char *energy_events(struct arena *arena, enum energy_domain count)
{
    const char *list = energy_names[0].counted;
    for (enum energy_domain i = 1; list && i < count; i++)
        list = arena_printf(arena, "%s,%s", list, energy_names[i].counted);
    return list;
}

/* That of the first CPU that the unit serves. */
static unsigned socket_of_unit(const struct cw_machine *machine, const char *unit)
{
    for (size_t i = 0; i < machine->cpu_count; i++)
        if (unit_serves(unit, &machine->cpus[i]))
            return machine->cpus[i].socket;
    return 0;
}

int energy_of_socket(const struct cw_machine *machine, const struct cw_table *table,
                     enum energy_domain domain, unsigned socket, double *joules)
{
    const char *name = energy_names[domain].counted;
    const struct cw_value *total = cw_table_find(table, name, CW_TOTAL);
    if (total && isnan(total->number) && total->note)
        return error_set(total->status == CW_STATUS_DENIED ? EACCES : ENOTSUP, "%s", total->note);
    *joules = NAN;
    const struct cw_scope *about;
    for (int scope = 0; (about = cw_table_scope(table, scope)); scope++) {
        const struct cw_value *value = cw_table_find(table, name, scope);
        if (value && !isnan(value->number) && socket_of_unit(machine, about->name) == socket)
            *joules = isnan(*joules) ? value->number : *joules + value->number;
    }
    return isnan(*joules) ? error_set(ENOTSUP, "it is not counted for socket %u", socket) : 0;
}

void find_zones(struct arena *arena, const struct cw_machine *machine, unsigned socket,
                const char *zones[ENERGY_DOMAINS])
{
    struct powercap_zone *all;
    size_t count;
    if (powercap_list(arena, machine, "", &all, &count) < 0)
        count = 0;
    for (enum energy_domain domain = 0; domain < ENERGY_DOMAINS; domain++) {
        const char *kind = energy_names[domain].powercap;
        zones[domain] = NULL;
        for (size_t i = 0; kind && !zones[domain] && i < count; i++)
            if (text_starts_with(all[i].name, kind) &&
                (all[i].socket == socket || domain == ENERGY_PLATFORM))
                zones[domain] = all[i].folder;
    }
}

long long zone_number(const char *zone, const char *name)
{
    char path[PATH_MAX];
    long long value;
    return zone && snprintf(path, sizeof path, "%s/%s", zone, name) < PATH_MAX &&
                   file_read_integer(path, &value)
               ? value
               : -1;
}

static double watts_in(const char *zone, const char *name)
{
    long long microwatts = zone_number(zone, name);
    return microwatts > 0 ? (double)microwatts / 1e6 : 0;
}

/* The kernel gives the two ratings as the bounds of the long-term and the short-term limit. */
struct power_rating power_rating_of(const char *zone)
{
    return (struct power_rating){watts_in(zone, "constraint_0_max_power_uw"),
                                 watts_in(zone, "constraint_1_max_power_uw")};
}
