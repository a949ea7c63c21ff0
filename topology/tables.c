/* The tables that list each hardware thread and each device. */
#include "cli/table.h"
#include "view.h"
#include "words.h"

static void add_thread(struct libscols_table *table, const struct view *view, const char *letters,
                       const struct machine_cpu *cpu)
{
    struct libscols_line *line = table_line(table, NULL);
    size_t column = 0;
    table_cell(line, column++, "%u", cpu->os_index);
    table_cell(line, column++, "%u", cpu->core);
    table_cell(line, column++, "%u", cpu->thread);
    for (const char *letter = letters; *letter; letter++) {
        unsigned number = cpu_domain_number(cpu, *letter);
        table_cell(line, column++, "%s",
                   number == NO_DOMAIN ? "-" : domains_text(*letter, number, 1));
    }
    table_cell(line, column++, "%s", cpu->allowed ? "allowed" : "disallowed");
    if (view->highlight && threads_on(view, cpu)->count)
        table_cell(line, column, "%s", cpus_text(threads_on(view, cpu)));
}

void print_threads(FILE *stream, const struct view *view)
{
    static const char *const titles[] = {"CPU", "Core",  "Thread", "Socket",
                                         "Die", "Cache", "NUMA",   "Kind"};
    const struct cw_machine *machine = view->machine;
    const char *letters = machine->kind_count > 1 ? "SDCMK" : "SDCM";
    size_t state_column = LENGTH(titles) - (machine->kind_count < 2);
    struct libscols_table *table = table_new(stream);
    for (size_t i = 0; i < state_column; i++)
        table_column(table, titles[i], SCOLS_FL_RIGHT);
    table_column(table, "State", 0);
    if (view->highlight)
        table_column(table, "Takes threads", 0);
    for (unsigned id = 0; id < ID_LIMIT; id++) {
        if (idset_has(&machine->online, id)) {
            add_thread(table, view, letters, machine_cpu(machine, id));
        } else if (idset_has(&machine->offline, id)) {
            struct libscols_line *line = table_line(table, NULL);
            table_cell(line, 0, "%u", id);
            table_cell(line, state_column, "offline");
        }
    }
    fputc('\n', stream);
    table_print(table);
}

void print_devices(FILE *stream, const struct view *view)
{
    static const char *const titles[] = {"Device", "Kind", "PCI address", "Nearest", "Description"};
    const struct cw_machine *machine = view->machine;
    if (!machine->device_count) {
        fputs("\nNo GPUs, network cards or disks are known.\n", stream);
        return;
    }
    struct libscols_table *table = table_new(stream);
    for (size_t i = 0; i < LENGTH(titles); i++)
        table_column(table, titles[i], 0);
    for (size_t i = 0; i < machine->device_count; i++) {
        const struct device *device = &machine->devices[i];
        struct libscols_line *line = table_line(table, NULL);
        table_cell(line, 0, "%s", device->name);
        table_cell(line, 1, "%s", device_kind_name(device->kind));
        table_cell(line, 2, "%s", *device->pci_address ? device->pci_address : "-");
        table_cell(line, 3, "%s %s", touched_domains(machine, &device->local_cpus, 'S'),
                   touched_domains(machine, &device->local_cpus, 'M'));
        table_cell(line, 4, "%s%s%s", device->description,
                   device->bytes && *device->description ? ", " : "",
                   device->bytes ? size_text(device->bytes) : "");
    }
    fputc('\n', stream);
    table_print(table);
}
