#include "clocks.h"

#include <stdio.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#define UNCORE_FOLDER CPU_FOLDER "/intel_uncore_frequency"

static long long number_of_cpu(unsigned cpu, const char *file, long long otherwise)
{
    char path[128];
    long long value;
    snprintf(path, sizeof path, CPU_FOLDER "/cpu%u/%s", cpu, file);
    return file_read_integer(path, &value) ? value : otherwise;
}

/* The kernel's number for a socket, or -1. */
static int package_id(const struct cw_machine *machine, unsigned socket)
{
    const struct domain *domain = machine_domain(machine, 'S', socket);
    if (!domain || !domain->online.count)
        return -1;
    return (int)number_of_cpu(domain->online.cpus[0], "topology/physical_package_id", -1);
}

uint64_t base_clock(unsigned cpu)
{
    long long of_firmware = 1000 * number_of_cpu(cpu, "acpi_cppc/nominal_freq", 0);
    return (uint64_t)number_of_cpu(cpu, "cpufreq/base_frequency", of_firmware);
}

int uncore_files(struct arena *arena, const struct cw_machine *machine, unsigned socket,
                 const char *name, const char ***paths, size_t *count)
{
    char prefix[32];
    snprintf(prefix, sizeof prefix, "package_%02d_", package_id(machine, socket));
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
    return (int)number_of_cpu(cpu, "power/energy_perf_bias", -1);
}
