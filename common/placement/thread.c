#include "placement/thread.h"

#include <sched.h>

#include <corewise/placement.h>

#include "support/error.h"

int thread_confine(struct arena *arena, const struct cpu_list *cpus)
{
    if (!cpus->count)
        return 0;
    struct idset set = {0};
    TRY(idset_add_list(arena, &set, cpus));
    if (idset_set_affinity(&set, 0) < 0)
        return error_from_errno("cannot move to the chosen CPUs");
    return 0;
}

/* The kernel drops the CPUs that it will not give, and fails only if none is left. */
static int pin_exactly(struct arena *arena, const struct cpu_list *wanted)
{
    struct idset before = {0}, after = {0};
    struct cpu_list old;
    TRY(idset_add_affinity(arena, &before, 0));
    TRY(idset_to_list(arena, &before, &old));
    int result = thread_confine(arena, wanted);
    if (result < 0 && result != -EINVAL)
        return result == -ERANGE ? error_prefix(-EINVAL, "no such CPU") : result;
    if (result == 0)
        TRY(idset_add_affinity(arena, &after, 0));
    for (size_t i = 0; i < wanted->count; i++) {
        if (!idset_has(&after, wanted->cpus[i])) {
            thread_confine(arena, &old);
            return error_set(EINVAL, "CPU %u is absent, offline or outside this job's cpuset",
                             wanted->cpus[i]);
        }
    }
    return 0;
}

int cw_thread_confine(const unsigned *cpus, size_t count)
{
    if (!cpus || !count)
        return error_set(EINVAL, "a thread needs at least one CPU");
    struct arena arena = {0};
    int result = pin_exactly(&arena, &(struct cpu_list){(unsigned *)cpus, count});
    arena_release(&arena);
    return result;
}

int cw_thread_pin(unsigned cpu)
{
    return cw_thread_confine(&cpu, 1);
}

int cw_thread_cpu(void)
{
    int cpu = sched_getcpu();
    return cpu < 0 ? error_from_errno("cannot tell the current CPU") : cpu;
}

int cw_thread_allowed_cpus(unsigned *cpus, size_t capacity)
{
    struct arena arena = {0};
    struct idset mask = {0};
    int result = idset_add_affinity(&arena, &mask, 0);
    size_t count = 0;
    IDSET_FOR_EACH (cpu, &mask)
        if (count++ < capacity && cpus)
            cpus[count - 1] = (unsigned)cpu;
    arena_release(&arena);
    return result < 0 ? result : (int)count;
}
