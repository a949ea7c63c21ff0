#include "machine/powercap.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/cpu_folder.h"
#include "support/file.h"
#include "support/text.h"

#define POWERCAP_FOLDER "/sys/class/powercap"

static unsigned socket_of_package(const struct cw_machine *machine, unsigned long package)
{
    struct domain_span sockets = machine_domains(machine, 'S');
    for (size_t i = 0; i < sockets.count; i++)
        if (socket_package_id(machine, sockets.first[i].number) == (long long)package)
            return sockets.first[i].number;
    return NO_DOMAIN;
}

static bool read_zone_name(const char *zone, size_t length, char name[NAME_MAX])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, POWERCAP_FOLDER "/%.*s/name", (int)length, zone);
    return file_read_value(path, name, NAME_MAX);
}

/*
 * The zone intel-rapl:1 is named "package-0", "package-0-die-1" or "psys", and intel-rapl:1:0 is a
 * part of it. AMD's have those names too. intel-rapl-mmio tells the same again.
 */
static bool is_of_kind(const struct cw_machine *machine, const char *zone, const char *kind,
                       char name[NAME_MAX], unsigned *socket)
{
    static const char prefix[] = "intel-rapl:", package[] = "package-";
    char parent[NAME_MAX];
    if (!text_starts_with(zone, prefix) || !read_zone_name(zone, strlen(zone), name) ||
        !text_starts_with(name, kind) ||
        !read_zone_name(zone, strlen(prefix) + strcspn(zone + strlen(prefix), ":"), parent))
        return false;
    *socket = NO_DOMAIN;
    if (!text_starts_with(parent, package))
        return true;
    *socket = socket_of_package(machine, strtoul(parent + strlen(package), NULL, 10));
    return *socket != NO_DOMAIN;
}

int powercap_list(struct arena *arena, const struct cw_machine *machine, const char *kind,
                  struct powercap_zone **zones, size_t *count)
{
    const char **names;
    size_t name_count = 0;
    *zones = NULL;
    *count = 0;
    if (file_list(arena, POWERCAP_FOLDER, &names, &name_count) == -ENOMEM)
        return -ENOMEM;
    for (size_t i = 0; i < name_count; i++) {
        struct powercap_zone zone;
        char name[NAME_MAX];
        if (!is_of_kind(machine, names[i], kind, name, &zone.socket))
            continue;
        zone.folder = arena_printf(arena, POWERCAP_FOLDER "/%s", names[i]);
        zone.name = arena_strdup(arena, name);
        TRY(zone.folder && zone.name ? ARENA_PUSH(arena, *zones, *count, zone) : error_no_memory());
    }
    return 0;
}
