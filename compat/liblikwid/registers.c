/* LIKWID's calls for register access. We have none, so they fail as LIKWID's do without it. */
#include "layer.h"
#include "likwid.h"

void HPMmode(int mode)
{
    (void)mode;
}

int HPMinit(void)
{
    return 0;
}

int HPMaddThread(int cpu)
{
    LOCK_LAYER();
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    return machine_cpu(machine, (unsigned)cpu) ? 0 : -ERANGE;
}

void HPMfinalize(void)
{
}

/* The kernel assigns the counters, so there is no map of them to make or check. */
int perfmon_init_maps(void)
{
    return 0;
}

void perfmon_check_counter_map(int cpu)
{
    (void)cpu;
}

static int refuse(const char *action, const char *way_out)
{
    return reported(action, error_set(EPERM, "registers are the kernel's; use %s", way_out));
}

int power_read(int cpu, uint64_t address, uint32_t *value)
{
    (void)cpu, (void)address, (void)value;
    return refuse("read an energy register", "power_start and power_stop");
}

int power_tread(int descriptor, int cpu, uint64_t address, uint32_t *value)
{
    (void)descriptor;
    return power_read(cpu, address, value);
}

void cpuFeatures_init(void)
{
}

char *cpuFeatures_name(CpuFeature feature)
{
#define NAME_OF(name) #name,
    static const char *const names[] = {COREWISE_LIKWID_FEATURES(NAME_OF)};
    return (size_t)feature < LENGTH(names) ? (char *)names[feature] : NULL;
}

int cpuFeatures_get(int cpu, CpuFeature feature)
{
    (void)cpu, (void)feature;
    return refuse("read or set a CPU's features", "the site's own likwid-features");
}

void cpuFeatures_print(int cpu)
{
    cpuFeatures_get(cpu, FEAT_HW_PREFETCHER);
}

int cpuFeatures_enable(int cpu, CpuFeature feature, int is_verbose)
{
    (void)is_verbose;
    return cpuFeatures_get(cpu, feature);
}

int cpuFeatures_disable(int cpu, CpuFeature feature, int is_verbose)
{
    return cpuFeatures_enable(cpu, feature, is_verbose);
}
