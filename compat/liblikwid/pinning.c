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

void affinity_pinThread(int cpu)
{
    likwid_pinThread(cpu);
}

void affinity_pinProcess(int cpu)
{
    likwid_pinThread(cpu);
}

void affinity_pinProcesses(int count, const int *cpus)
{
    reported("pin the thread", from_library(cw_thread_confine((const unsigned *)cpus,
                                                              count < 0 ? 0 : (size_t)count)));
}

int affinity_threadGetProcessorId(void)
{
    unsigned lowest;
    int count = cw_thread_allowed_cpus(&lowest, 1);
    return count < 0 ? count : (int)lowest;
}

int affinity_processGetProcessorId(void)
{
    return affinity_threadGetProcessorId();
}

static int resolve(struct arena *arena, const char *expression, int *cpus, int capacity)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    struct cpu_choice choice = {0};
    int status =
        cpu_string_resolve(machine, arena, expression, secure_getenv("LIKWID_SILENT"), &choice);
    for (size_t i = 0; i < choice.warning_count; i++)
        warn_user("%s", choice.warnings[i]);
    TRY(status);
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

static int list_domains(char letter, const char *text, int *numbers, int capacity)
{
    if (!text || !numbers)
        return -EINVAL;
    LOCK_LAYER();
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    struct arena arena = {0};
    struct idset domains = {0};
    int count = 0;
    if (reported("use the list", domain_list_parse(machine, &arena, letter, text, &domains)) >= 0)
        IDSET_FOR_EACH (number, &domains)
            if (count < capacity)
                numbers[count++] = number;
    arena_release(&arena);
    return count;
}

int nodestr_to_nodelist(const char *text, int *numbers, int capacity)
{
    return list_domains('M', text, numbers, capacity);
}

int sockstr_to_socklist(const char *text, int *numbers, int capacity)
{
    return list_domains('S', text, numbers, capacity);
}
