/* The tables that list each hardware thread and each device. */
#include "table.h"
#include "view.h"
#include "words.h"

enum { CPU, CORE, THREAD, FIRST_DOMAIN, STATE = FIRST_DOMAIN + 5, HIGHLIGHT, THREAD_COLUMNS };

static void describe_thread(const char **cells, const struct view *view,
                            const struct machine_cpu *cpu)
{
    const char *letters = view->machine->kind_count > 1 ? "SDCMK" : "SDCM";
    cells[CORE] = PHRASE("%u", cpu->core);
    cells[THREAD] = PHRASE("%u", cpu->thread);
    for (size_t i = 0; letters[i]; i++) {
        unsigned number = cpu_domain_number(cpu, letters[i]);
        cells[FIRST_DOMAIN + i] = number == NO_DOMAIN ? "-" : domains_text(letters[i], number, 1);
    }
    cells[STATE] = cpu->allowed ? "allowed" : "disallowed";
    if (view->highlight && threads_on(view, cpu)->count)
        cells[HIGHLIGHT] = cpus_text(threads_on(view, cpu));
}

void print_threads(FILE *stream, const struct view *view)
{
    static const char *const titles[THREAD_COLUMNS] = {
        ">CPU",   ">Core", ">Thread", ">Socket", ">Die",
        ">Cache", ">NUMA", ">Kind",   "State",   "Takes threads"};
    const struct cw_machine *machine = view->machine;
    struct grid *table = table_new(titles, LENGTH(titles));
    for (unsigned id = 0; id < ID_LIMIT; id++) {
        if (!idset_has(&machine->online, id) && !idset_has(&machine->offline, id))
            continue;
        const char *cells[THREAD_COLUMNS] = {[CPU] = PHRASE("%u", id), [STATE] = "offline"};
        if (idset_has(&machine->online, id))
            describe_thread(cells, view, machine_cpu(machine, id));
        table_add(table, cells);
    }
    table_print(stream, table);
}

void print_devices(FILE *stream, const struct view *view)
{
    static const char *const titles[] = {"Device", "Kind", "PCI address", "Nearest", "Description"};
    const struct cw_machine *machine = view->machine;
    if (!machine->device_count) {
        fputs("\nNo GPUs, network cards or disks are known.\n", stream);
        return;
    }
    struct grid *table = table_new(titles, LENGTH(titles));
    for (size_t i = 0; i < machine->device_count; i++) {
        const struct device *device = &machine->devices[i];
        const char *nearest = PHRASE("%s %s", touched_domains(machine, &device->local_cpus, 'S'),
                                     touched_domains(machine, &device->local_cpus, 'M'));
        const char *description = device->description;
        if (device->bytes)
            description =
                PHRASE("%s%s%s", description, *description ? ", " : "", size_text(device->bytes));
        table_add(table, (const char *[]){device->name, device_kind_name(device->kind),
                                          *device->pci_address ? device->pci_address : "-", nearest,
                                          description});
    }
    table_print(stream, table);
}
