#include "sources/sensors.h"

#include "machine/cpu_folder.h"
#include "machine/hwmon.h"
#include "support/file.h"

static int read_temperature(struct arena *arena, const struct cw_machine *machine, unsigned cpu,
                            double *celsius)
{
    const struct machine_cpu *place = machine_cpu(machine, cpu);
    if (!place)
        return error_set(EINVAL, "CPU %u %s", cpu, machine_why_no_cpu(machine, cpu));
    struct thermometer *all;
    size_t count;
    TRY(hwmon_thermometers(arena, machine, &all, &count));
    long long core_id = cpu_folder_number(cpu, "topology/core_id", -1), thousandths;
    const char *path = NULL;
    for (size_t i = 0; i < count; i++)
        if (all[i].socket == place->socket &&
            (all[i].core_id < 0 ? !path : all[i].core_id == core_id))
            path = all[i].path;
    if (!path)
        return error_set(ENOENT, "no hwmon driver tells the temperature of CPU %u", cpu);
    if (!file_read_integer(path, &thousandths))
        return error_set(EIO, "cannot read %s", path);
    *celsius = (double)thousandths / 1000;
    return 0;
}

int sensor_cpu_temperature(const struct cw_machine *machine, unsigned cpu, double *celsius)
{
    struct arena arena = {0};
    int result = read_temperature(&arena, machine, cpu, celsius);
    arena_release(&arena);
    return result;
}

int sensor_cpu_clock(unsigned cpu, enum cpu_clock which, uint64_t *hertz)
{
    static const char *const files[] = {
        [CPU_CLOCK_NOW] = "cpufreq/scaling_cur_freq",
        [CPU_CLOCK_LOWEST_ALLOWED] = "cpufreq/scaling_min_freq",
        [CPU_CLOCK_HIGHEST_ALLOWED] = "cpufreq/scaling_max_freq",
        [CPU_CLOCK_LOWEST] = "cpufreq/cpuinfo_min_freq",
        [CPU_CLOCK_HIGHEST] = "cpufreq/cpuinfo_max_freq",
    };
    long long kilohertz = cpu_folder_number(cpu, files[which], 0);
    if (kilohertz <= 0)
        return error_set(ENOENT, "no cpufreq driver tells the clock of CPU %u", cpu);
    *hertz = (uint64_t)kilohertz * 1000;
    return 0;
}
