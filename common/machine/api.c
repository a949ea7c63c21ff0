/* The public functions of <corewise/machine.h>. */
#include <corewise/machine.h>

#include "machine/expression.h"
#include "support/error.h"

int cw_machine_load(const char *input, unsigned flags, struct cw_machine **machine)
{
    if (flags & ~CW_MACHINE_WHOLE_CPUSET)
        return error_set(EINVAL, "cw_machine_load() does not know the flags %#x", flags);
    unsigned contents = MACHINE_CACHES | MACHINE_KINDS | MACHINE_DEVICES;
    return machine_load(input, flags ? contents | MACHINE_WHOLE_CPUSET : contents, machine);
}

void cw_machine_free(struct cw_machine *machine)
{
    machine_free(machine);
}

static int hand_out(const struct cpu_list *list, unsigned *cpus, size_t capacity)
{
    for (size_t i = 0; i < list->count && i < capacity; i++)
        cpus[i] = list->cpus[i];
    return (int)list->count;
}

const char *cw_machine_domain_name(const struct cw_machine *machine, size_t index)
{
    return index < machine->domain_count ? machine->domains[index].name : NULL;
}

int cw_machine_domain_cpus(const struct cw_machine *machine, size_t index, unsigned *cpus,
                           size_t capacity)
{
    if (index >= machine->domain_count)
        return error_set(ENOENT, "the machine has only %zu domains", machine->domain_count);
    return hand_out(&machine->domains[index].allowed, cpus, capacity);
}

int cw_machine_resolve(const struct cw_machine *machine, const char *expression, unsigned *cpus,
                       size_t capacity)
{
    struct arena arena = {0};
    struct cpu_list list;
    int result = expression_resolve(machine, &arena, expression, &list);
    if (result == 0)
        result = hand_out(&list, cpus, capacity);
    arena_release(&arena);
    return result;
}

static int known(unsigned domain_number)
{
    return domain_number == NO_DOMAIN ? -1 : (int)domain_number;
}

int cw_machine_locate(const struct cw_machine *machine, unsigned cpu,
                      struct cw_cpu_location *location)
{
    if (location->size < sizeof *location)
        return error_set(EINVAL, "set the location's size to sizeof(struct cw_cpu_location)");
    const struct machine_cpu *found = machine_cpu(machine, cpu);
    if (!found)
        return error_set(ENOENT, "CPU %u %s", cpu, machine_why_no_cpu(machine, cpu));
    *location = (struct cw_cpu_location){
        .size = location->size,
        .socket = known(found->socket),
        .die = known(found->die),
        .cache = known(found->cache),
        .numa_node = known(found->node),
        .kind = known(found->kind),
        .core = (int)found->core,
        .thread = (int)found->thread,
        .allowed = found->allowed,
    };
    return 0;
}
