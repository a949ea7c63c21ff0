#include "machine/cpu_folder.h"

#include <stdio.h>

#include "support/file.h"

long long cpu_folder_number(unsigned cpu, const char *file, long long otherwise)
{
    char path[128];
    long long value;
    snprintf(path, sizeof path, CPU_FOLDER "/cpu%u/%s", cpu, file);
    return file_read_integer(path, &value) ? value : otherwise;
}

long long socket_package_id(const struct cw_machine *machine, unsigned socket)
{
    const struct domain *domain = machine_domain(machine, 'S', socket);
    return domain && domain->online.count
               ? cpu_folder_number(domain->online.cpus[0], "topology/physical_package_id", -1)
               : -1;
}
