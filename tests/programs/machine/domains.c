/*
 * domains short|full [EXPRESSION]: this machine's N, S, D, C and M domains by one path or the
 * other, or those that the expression names. A bar parts the cores. The short path may give way.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/expression.h"
#include "machine/shortcut.h"

static void print_domain(const struct cw_machine *machine, const struct domain *domain)
{
    printf("%s:", domain->name);
    for (size_t i = 0; i < domain->online.count; i++) {
        const struct machine_cpu *cpu = machine_cpu(machine, domain->online.cpus[i]);
        printf(cpu->allowed ? "%s %u" : "%s (%u)", i && !cpu->thread ? " |" : "", cpu->os_index);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;
    const char *expression = argv[2];
    unsigned flags = MACHINE_CACHES | MACHINE_CPUS_ONLY;
    struct cw_machine *machine = NULL;
    if (strcmp(argv[1], "short") == 0)
        machine = machine_load_short(expression, flags);
    else if (machine_load(NULL, flags, &machine) < 0)
        return EXIT_FAILURE;
    if (!machine)
        puts("gave way");
    for (size_t i = 0; machine && i < machine->domain_count; i++) {
        const struct domain *domain = &machine->domains[i];
        if (!expression || expression_may_name(expression, domain->letter, domain->number))
            print_domain(machine, domain);
    }
    machine_free(machine);
    return EXIT_SUCCESS;
}
