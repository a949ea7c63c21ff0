#include "clocks.h"

#include <stdio.h>

#include "machine/cpu_folder.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#define UNCORE_FOLDER CPU_FOLDER "/intel_uncore_frequency"

uint64_t base_clock(unsigned cpu)
{
    long long of_firmware = 1000 * cpu_folder_number(cpu, "acpi_cppc/nominal_freq", 0);
    return (uint64_t)cpu_folder_number(cpu, "cpufreq/base_frequency", of_firmware);
}

int uncore_files(struct arena *arena, const struct cw_machine *machine, unsigned socket,
                 const char *name, const char ***paths, size_t *count)
{
    char prefix[32];
    snprintf(prefix, sizeof prefix, "package_%02d_", (int)socket_package_id(machine, socket));
    size_t folder_count;
    *count = 0;
    if (file_list(arena, UNCORE_FOLDER, paths, &folder_count) < 0)
        folder_count = 0;
    for (size_t i = 0; i < folder_count; i++)
        if (text_starts_with((*paths)[i], prefix) &&
            !((*paths)[(*count)++] =
                  arena_printf(arena, UNCORE_FOLDER "/%s/%s", (*paths)[i], name)))
            return error_no_memory();
    return *count ? 0 : error_set(ENOTSUP, "no driver serves the uncore of socket %u", socket);
}

uint64_t uncore_clock(const struct cw_machine *machine, unsigned socket, const char *name)
{
    struct arena arena = {0};
    const char **paths;
    size_t count;
    long long kilohertz;
    if (uncore_files(&arena, machine, socket, name, &paths, &count) < 0 ||
        !file_read_integer(paths[0], &kilohertz))
        kilohertz = 0;
    arena_release(&arena);
    return (uint64_t)kilohertz;
}

int energy_bias(unsigned cpu)
{
    return (int)cpu_folder_number(cpu, "power/energy_perf_bias", -1);
}
