/* The NUMA nodes with their sizes, free memory and distances. */
#include <string.h>

#include "table.h"
#include "view.h"
#include "words.h"

enum memory_column { NAME, OS_INDEX, KIND, SIZE, FREE, CPUS, ALLOWED, DISTANCES, COLUMN_COUNT };

static const char *const titles[COLUMN_COUNT] = {"NUMA",  ">Id",  "Kind",    ">Size",
                                                 ">Free", "CPUs", "Allowed", "Distances"};

struct memory_table {
    const char *(*rows)[COLUMN_COUNT];
    size_t row_count;
    bool shown[COLUMN_COUNT];
};

/* The kernel keeps a little of each node for itself, so equal nodes differ by a few percent. */
static bool nodes_alike(const struct cw_machine *machine, unsigned first, unsigned other)
{
    const struct memory_node *a = &machine->nodes[first], *b = &machine->nodes[other];
    return a->kind == b->kind && a->allowed == b->allowed &&
           b->os_index - a->os_index == other - first &&
           a->total_bytes - a->total_bytes / 16 <= b->total_bytes &&
           b->total_bytes - b->total_bytes / 16 <= a->total_bytes &&
           domains_alike(machine, machine_domain(machine, 'M', first),
                         machine_domain(machine, 'M', other));
}

static const char *distances_text(const struct cw_machine *machine, const struct memory_node *node)
{
    char *text = allocated(arena_alloc(&lasting, machine->node_count, sizeof " 4294967295"));
    char *end = text;
    for (size_t i = 0; node->distances && i < machine->node_count; i++)
        end += sprintf(end, i ? " %2u" : "%2u", node->distances[i]);
    return text;
}

static const char *cpus_cell(const struct view *view, unsigned first, size_t count)
{
    const struct cw_machine *machine = view->machine;
    const struct domain *domain = machine_domain(machine, 'M', first);
    const struct idset *near = &machine->nodes[first].local_cpus;
    size_t width = view->threads ? SIZE_MAX : is_restricted(machine) ? 22 : 34;
    if (domain->online.count)
        return groups_text(&domain->online, count, sizeof *domain, width);
    if (count > 1 || !idset_count(near))
        return "none";
    return PHRASE("none, near %s", shortened(touched_domains(machine, near, 'M'), 11));
}

static const char *allowed_cell(const struct view *view, unsigned number)
{
    const struct memory_node *node = &view->machine->nodes[number];
    const struct domain *domain = machine_domain(view->machine, 'M', number);
    bool bars_memory = node->total_bytes && !node->allowed;
    if (!domain->online.count)
        return bars_memory ? "none" : "memory";
    const char *cpus = shortened(allowed_text(domain), view->threads ? SIZE_MAX : 14);
    return bars_memory && domain->allowed.count ? PHRASE("%s; no memory", cpus) : cpus;
}

/* Tells whether the free memory is known. */
static bool fill_row(const char **row, const struct view *view, unsigned first, size_t count)
{
    const struct memory_node *node = &view->machine->nodes[first];
    uint64_t total_bytes = 0, free_bytes = 0, bytes = 0;
    bool free_known = true;
    for (size_t i = 0; i < count; i++) {
        free_known = free_known && machine_free_bytes(view->machine, node + i, &bytes);
        free_bytes += bytes;
        total_bytes += node[i].total_bytes;
    }
    row[NAME] = domains_text('M', first, count);
    row[OS_INDEX] = count == 1 ? PHRASE("%u", node->os_index)
                               : PHRASE("%u-%u", node->os_index, node[count - 1].os_index);
    row[KIND] = memory_kind_name(node->kind);
    row[SIZE] = !total_bytes ? "no memory"
                : count == 1 ? size_text(total_bytes)
                             : PHRASE("%zu x %s", count, size_text(total_bytes / count));
    row[FREE] =
        free_known ? PHRASE("%s%s", size_text(free_bytes), count > 1 ? " in all" : "") : "-";
    row[CPUS] = cpus_cell(view, first, count);
    row[ALLOWED] = allowed_cell(view, first);
    row[DISTANCES] = distances_text(view->machine, node);
    return free_known;
}

/* Columns that would say nothing are left out. */
static void fill_table(struct memory_table *table, const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    bool folding = !view->threads && machine->node_count > FOLD_ABOVE;
    table->rows = allocated(arena_alloc(&lasting, machine->node_count, sizeof *table->rows));
    for (unsigned first = 0, count; first < machine->node_count; first += count) {
        for (count = 1; folding && first + count < machine->node_count; count++)
            if (!nodes_alike(machine, first, first + count))
                break;
        const struct memory_node *node = &machine->nodes[first];
        table->shown[FREE] |= fill_row(table->rows[table->row_count++], view, first, count);
        table->shown[OS_INDEX] |= node->os_index != first;
        table->shown[KIND] |= node->kind != MEMORY_DRAM;
        table->shown[ALLOWED] |= is_restricted(machine) || (node->total_bytes && !node->allowed);
    }
}

static size_t table_width(const struct memory_table *table)
{
    size_t width = 0;
    for (enum memory_column column = 0; column < COLUMN_COUNT; column++) {
        size_t widest = strlen(titles[column]) - (*titles[column] == '>');
        for (size_t i = 0; i < table->row_count; i++)
            if (strlen(table->rows[i][column]) > widest)
                widest = strlen(table->rows[i][column]);
        width += table->shown[column] ? widest + 2 : 0;
    }
    return width - 2;
}

static void print_table(FILE *stream, const struct memory_table *memory)
{
    struct grid *table = table_new(titles, COLUMN_COUNT);
    for (size_t i = 0; i < memory->row_count; i++) {
        const char *cells[COLUMN_COUNT];
        for (enum memory_column column = 0; column < COLUMN_COUNT; column++)
            cells[column] = memory->shown[column] ? memory->rows[i][column] : NULL;
        table_add(table, cells);
    }
    table_print(stream, table);
}

static void print_first_distances(FILE *stream, const struct cw_machine *machine)
{
    const unsigned *distances = machine->nodes[0].distances;
    const char *text = "Distances from M0:";
    for (unsigned first = 0, count; first < machine->node_count; first += count) {
        for (count = 1; first + count < machine->node_count; count++)
            if (distances[first + count] != distances[first])
                break;
        text = PHRASE("%s%s %u to %s", text, first ? "," : "", distances[first],
                      domains_text('M', first, count));
    }
    write_folded(stream, 0, PHRASE("%s (-t shows all)", text));
}

void print_memory(FILE *stream, const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    bool has_distances = machine->node_count > 1 && machine->nodes[0].distances;
    struct memory_table table = {
        .shown = {[NAME] = true, [SIZE] = true, [CPUS] = true, [DISTANCES] = has_distances}};
    fill_table(&table, view);
    bool folded = table.row_count < machine->node_count;
    if (folded || table_width(&table) > line_width(stream))
        table.shown[DISTANCES] = false;
    print_table(stream, &table);
    if (!has_distances || table.shown[DISTANCES])
        return;
    if (!view->threads && machine->node_count > FOLD_ABOVE) {
        print_first_distances(stream, machine);
        return;
    }
    memset(table.shown, 0, sizeof table.shown);
    table.shown[NAME] = table.shown[DISTANCES] = true;
    print_table(stream, &table);
}
