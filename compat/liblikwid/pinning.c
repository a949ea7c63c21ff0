/* LIKWID's calls that pin a thread and resolve a CPU expression. */
#include <stdlib.h>

#include <corewise/placement.h>

#include "cpu_string.h"
#include "layer.h"
#include "likwid.h"

int likwid_getProcessorId(void)
{
    return cw_thread_cpu();
}

int likwid_pinThread(int cpu)
{
    int status = cpu < 0 ? error_set(EINVAL, "there is no CPU %d", cpu)
                         : from_library(cw_thread_pin((unsigned)cpu));
    return reported("pin the thread", status) >= 0;
}

int likwid_pinProcess(int cpu)
{
    return likwid_pinThread(cpu);
}

static int resolve(struct arena *arena, const char *expression, int *cpus, int capacity)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    struct cpu_choice choice = {0};
    TRY(cpu_string_resolve(machine, arena, expression, secure_getenv("LIKWID_SILENT"), &choice));
    for (size_t i = 0; i < choice.warning_count; i++)
        warn_user("%s", choice.warnings[i]);
    int count = 0;
    for (; count < capacity && (size_t)count < choice.cpus.count; count++)
        cpus[count] = (int)choice.cpus.cpus[count];
    return count;
}

int cpustr_to_cpulist(const char *expression, int *cpus, int capacity)
{
    if (!expression || !cpus)
        return -EINVAL;
    LOCK_LAYER();
    struct arena arena = {0};
    int count = reported("use the CPU expression", resolve(&arena, expression, cpus, capacity));
    arena_release(&arena);
    return count < 0 ? 0 : count;
}
