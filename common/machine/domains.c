/* The affinity domains, from what each CPU belongs to. */
#include "machine/numbering.h"
#include "machine/ordering.h"
#include "support/error.h"

static size_t count_domains(const struct cw_machine *machine, char letter)
{
    if (letter == 'M')
        return machine->node_count;
    size_t count = 0;
    if (letter == 'G') {
        while (count < machine->device_count && device_has_domain(&machine->devices[count]))
            count++;
        return count;
    }
    for (size_t i = 0; i < machine->cpu_count; i++) {
        unsigned number = cpu_domain_number(&machine->cpus[i], letter);
        if (number != NO_DOMAIN && number >= count)
            count = number + 1;
    }
    return count;
}

static int add_cpu(struct arena *arena, struct domain *domain, const struct machine_cpu *cpu)
{
    TRY(cpu_list_append(arena, &domain->online, cpu->os_index));
    return cpu->allowed ? cpu_list_append(arena, &domain->allowed, cpu->os_index) : 0;
}

static int fill_domains(struct cw_machine *machine, char letter, struct domain *domains,
                        size_t count)
{
    struct arena *arena = &machine->arena;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct machine_cpu *cpu = &machine->cpus[i];
        if (cpu_domain_number(cpu, letter) != NO_DOMAIN)
            TRY(add_cpu(arena, &domains[cpu_domain_number(cpu, letter)], cpu));
        for (size_t gpu = 0; letter == 'G' && gpu < count; gpu++)
            if (idset_has(&machine->devices[gpu].local_cpus, cpu->os_index))
                TRY(add_cpu(arena, &domains[gpu], cpu));
    }
    for (unsigned i = 0; i < count; i++) {
        domains[i].letter = letter;
        domains[i].number = i;
        domains[i].name = letter == 'N' ? "N" : arena_printf(arena, "%c%u", letter, i);
        if (!domains[i].name)
            return error_no_memory();
        TRY(order_cores_first(machine, arena, &domains[i].allowed, &domains[i].cores_first));
    }
    return 0;
}

int build_domains(struct cw_machine *machine)
{
    size_t total = 0;
    for (size_t i = 0; i < LENGTH(machine->spans); i++)
        total += machine->spans[i].count = count_domains(machine, DOMAIN_LETTERS[i]);
    if (!(machine->domains = ARENA_NEW(&machine->arena, struct domain, total)))
        return error_no_memory();
    for (size_t i = 0; i < LENGTH(machine->spans); i++) {
        size_t count = machine->spans[i].count;
        /* K0 works everywhere, so that one job script does, but alone it is not worth listing. */
        bool listed = DOMAIN_LETTERS[i] != 'K' || count > 1;
        struct domain *first = &machine->domains[listed ? machine->domain_count : total - count];
        machine->spans[i].first = first;
        machine->domain_count += listed ? count : 0;
        TRY(fill_domains(machine, DOMAIN_LETTERS[i], first, count));
    }
    return 0;
}
