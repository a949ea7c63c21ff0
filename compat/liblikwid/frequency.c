/* The freq_ and thermal_ calls, on the files of cpufreq, Intel's uncore driver and hwmon. */
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clocks.h"
#include "layer.h"
#include "likwid.h"
#include "machine/cpu_folder.h"
#include "sources/sensors.h"
#include "support/file.h"

#define NO_TURBO CPU_FOLDER "/intel_pstate/no_turbo"
#define BOOST CPU_FOLDER "/cpufreq/boost"
#define UNKNOWN_CLOCK UINT64_MAX

enum { LONGEST_TEXT = 4096 };

struct short_text {
    char text[128];
};

static struct short_text cpufreq_file(int cpu, const char *name)
{
    struct short_text path;
    snprintf(path.text, sizeof path.text, CPU_FOLDER "/cpu%d/cpufreq/%s", cpu, name);
    return path;
}

static struct short_text digits_of(uint64_t number)
{
    struct short_text digits;
    snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    return digits;
}

static int write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    int status = file < 0 || file_write_all(file, text, strlen(text)) < 0
                     ? error_from_errno("cannot write '%.100s' to %s", text, path)
                     : 0;
    if (file >= 0)
        close(file);
    if (status < 0)
        warn_user("%s", cw_last_error());
    return status;
}

/* The files are opened for each call, so there is nothing to set up. */
int freq_init(void)
{
    return 0;
}

void freq_finalize(void)
{
}

static uint64_t kilohertz_of(int cpu, enum cpu_clock which, uint64_t otherwise)
{
    uint64_t hertz;
    return sensor_cpu_clock((unsigned)cpu, which, &hertz) < 0 ? otherwise : hertz / 1000;
}

uint64_t freq_getCpuClockCurrent(int cpu)
{
    return kilohertz_of(cpu, CPU_CLOCK_NOW, 0);
}

uint64_t freq_getCpuClockMin(int cpu)
{
    return kilohertz_of(cpu, CPU_CLOCK_LOWEST_ALLOWED, UNKNOWN_CLOCK);
}

uint64_t freq_getCpuClockMax(int cpu)
{
    return kilohertz_of(cpu, CPU_CLOCK_HIGHEST_ALLOWED, UNKNOWN_CLOCK);
}

uint64_t freq_getConfCpuClockMin(int cpu)
{
    return kilohertz_of(cpu, CPU_CLOCK_LOWEST, UNKNOWN_CLOCK);
}

uint64_t freq_getConfCpuClockMax(int cpu)
{
    return kilohertz_of(cpu, CPU_CLOCK_HIGHEST, UNKNOWN_CLOCK);
}

uint64_t freq_getCpuClockBase(int cpu)
{
    uint64_t kilohertz = base_clock((unsigned)cpu);
    return kilohertz ? kilohertz : UNKNOWN_CLOCK;
}

static uint64_t set_clock(int cpu, const char *name, uint64_t kilohertz)
{
    int status = write_setting(cpufreq_file(cpu, name).text, digits_of(kilohertz).text);
    return status < 0 ? (uint64_t)-EINVAL : kilohertz;
}

uint64_t freq_setCpuClockMin(int cpu, uint64_t kilohertz)
{
    return set_clock(cpu, "scaling_min_freq", kilohertz);
}

uint64_t freq_setCpuClockMax(int cpu, uint64_t kilohertz)
{
    return set_clock(cpu, "scaling_max_freq", kilohertz);
}

static char *copy_of_setting(int cpu, const char *name)
{
    char text[LONGEST_TEXT];
    return file_read_value(cpufreq_file(cpu, name).text, text, sizeof text) ? strdup(text) : NULL;
}

char *freq_getGovernor(int cpu)
{
    return copy_of_setting(cpu, "scaling_governor");
}

char *freq_getAvailGovs(int cpu)
{
    return copy_of_setting(cpu, "scaling_available_governors");
}

char *freq_getAvailFreq(int cpu)
{
    return copy_of_setting(cpu, "scaling_available_frequencies");
}

int freq_setGovernor(int cpu, const char *name)
{
    return name && write_setting(cpufreq_file(cpu, "scaling_governor").text, name) >= 0 ? 0 : -1;
}

int freq_getTurbo(int cpu)
{
    long long value;
    if (file_read_integer(NO_TURBO, &value))
        return !value;
    if (file_read_integer(cpufreq_file(cpu, "boost").text, &value) ||
        file_read_integer(BOOST, &value))
        return value != 0;
    return -1;
}

int freq_setTurbo(int cpu, int is_on)
{
    struct short_text own = cpufreq_file(cpu, "boost");
    int status =
        access(NO_TURBO, F_OK) == 0
            ? write_setting(NO_TURBO, is_on ? "0" : "1")
            : write_setting(access(own.text, F_OK) == 0 ? own.text : BOOST, is_on ? "1" : "0");
    return status < 0 ? -1 : 0;
}

static uint64_t uncore_megahertz(int socket, const char *name)
{
    LOCK_LAYER();
    const struct cw_machine *machine;
    return layer_machine(&machine) < 0 ? 0 : uncore_clock(machine, (unsigned)socket, name) / 1000;
}

uint64_t freq_getUncoreFreqMin(int socket)
{
    return uncore_megahertz(socket, "min_freq_khz");
}

uint64_t freq_getUncoreFreqMax(int socket)
{
    return uncore_megahertz(socket, "max_freq_khz");
}

uint64_t freq_getUncoreFreqCur(int socket)
{
    return uncore_megahertz(socket, "current_freq_khz");
}

static int set_uncore(int socket, const char *name, uint64_t megahertz)
{
    LOCK_LAYER();
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    struct arena arena = {0};
    const char **paths;
    size_t count;
    int status = reported("set the uncore's clock",
                          uncore_files(&arena, machine, (unsigned)socket, name, &paths, &count));
    for (size_t i = 0; status >= 0 && i < count; i++)
        status = write_setting(paths[i], digits_of(1000 * megahertz).text);
    arena_release(&arena);
    return status;
}

int freq_setUncoreFreqMin(int socket, uint64_t megahertz)
{
    return set_uncore(socket, "min_freq_khz", megahertz);
}

int freq_setUncoreFreqMax(int socket, uint64_t megahertz)
{
    return set_uncore(socket, "max_freq_khz", megahertz);
}

void thermal_init(int cpu)
{
    (void)cpu;
}

static int read_temperature(int cpu, uint32_t *celsius)
{
    const struct cw_machine *machine;
    double degrees;
    TRY(layer_machine(&machine));
    TRY(sensor_cpu_temperature(machine, (unsigned)cpu, &degrees));
    *celsius = (uint32_t)lround(fmax(degrees, 0));
    return 0;
}

int thermal_read(int cpu, uint32_t *celsius)
{
    LOCK_LAYER();
    return celsius && reported("read the temperature", read_temperature(cpu, celsius)) >= 0 ? 0
                                                                                            : -EIO;
}

int thermal_tread(int descriptor, int cpu, uint32_t *celsius)
{
    (void)descriptor;
    return thermal_read(cpu, celsius);
}
