/* A machine as nested boxes, with the CPUs of some runs filled. */
#include <stdlib.h>

#include "report/drawers.h"
#include "report/markup.h"

/* Sockets, NUMA nodes and last-level caches, nested by how many there are of each. */
enum { LEVELS = 3 };

struct domain_level {
    char letter;
    const char **names;
    struct idset *cpus;
    size_t count;
    const char *open; /* the domain being drawn */
};

static struct domain_level level_of(struct document *document,
                                    const struct machine_summary *machine, char letter)
{
    struct domain_level level = {
        letter, DOCUMENT_NEW(document, const char *, machine->domain_count),
        .cpus = DOCUMENT_NEW(document, struct idset, machine->domain_count)};
    for (size_t i = 0; i < machine->domain_count; i++) {
        const struct named_cpus *domain = &machine->domains[i];
        if (domain->name[0] == letter && *domain->cpus &&
            idset_add_text(&document->arena, &level.cpus[level.count], domain->cpus) >= 0)
            level.names[level.count++] = domain->name;
    }
    return level;
}

static int outer_first(const void *a, const void *b)
{
    const struct domain_level *first = a, *second = b;
    if (first->count != second->count)
        return ORDER_OF(first->count, second->count);
    return second->letter - first->letter;
}

static const char *domain_of(const struct domain_level *level, unsigned cpu)
{
    for (size_t i = 0; i < level->count; i++)
        if (idset_has(&level->cpus[i], cpu))
            return level->names[i];
    return NULL;
}

/* Closes and opens boxes so that those of the CPU's domains are open; -1 closes all. */
static void move_to(FILE *stream, struct domain_level *levels, int cpu)
{
    const char *wanted[LEVELS];
    size_t kept = 0;
    for (size_t i = 0; i < LEVELS; i++)
        wanted[i] = cpu < 0 ? NULL : domain_of(&levels[i], (unsigned)cpu);
    while (kept < LEVELS && levels[kept].open == wanted[kept])
        kept++;
    for (size_t i = kept; i < LEVELS; i++)
        if (levels[i].open)
            fputs("</div></div>\n", stream);
    for (size_t i = kept; i < LEVELS; i++)
        if ((levels[i].open = wanted[i]))
            markup(stream, "<div class=\"domain\"><b>%s</b><div>", wanted[i]);
}

static const char *rank_prefix(struct document *document, const struct run *run)
{
    return run->rank >= 0 ? document_text(document, "rank %d, ", run->rank) : "";
}

static bool ranges_have(const char *ranges, unsigned cpu)
{
    for (unsigned first, last; idset_scan_range(&ranges, &first, &last); ranges += *ranges == ',')
        if (first <= cpu && cpu <= last)
            return true;
    return false;
}

static const char *use_of(struct document *document, const struct run *const *runs, size_t count,
                          unsigned cpu)
{
    for (size_t i = 0; i < count; i++) {
        const struct run *run = runs[i];
        for (size_t place = 0; place < run->cpus.count; place++) {
            if (run->cpus.cpus[place] != cpu)
                continue;
            return run->pinned
                       ? document_text(document, "%splace %zu", rank_prefix(document, run), place)
                       : document_text(document, "%scounted, not pinned",
                                       rank_prefix(document, run));
        }
        if (run->inherited && ranges_have(run->inherited, cpu))
            return document_text(document, "%sbound from outside", rank_prefix(document, run));
    }
    return NULL;
}

static void draw_core(FILE *stream, struct document *document, const struct idset *core,
                      const struct run *const *runs, size_t count)
{
    fputs("<div class=\"core\">", stream);
    IDSET_FOR_EACH (cpu, core) {
        const char *use = use_of(document, runs, count, (unsigned)cpu);
        if (use)
            markup(stream, "<span class=\"cpu used\" title=\"%s\">%zu</span>", use, (size_t)cpu);
        else
            markup(stream, "<span class=\"cpu\">%zu</span>", (size_t)cpu);
    }
    fputs("</div>", stream);
}

void draw_placement(struct document *document, FILE *stream, const struct chart *chart)
{
    const struct run *const *runs = chart->runs;
    const struct machine_summary *machine = &runs[0]->machine;
    struct domain_level levels[LEVELS] = {level_of(document, machine, 'S'),
                                          level_of(document, machine, 'M'),
                                          level_of(document, machine, 'C')};
    qsort(levels, LEVELS, sizeof *levels, outer_first);
    fputs("<div class=\"topology\">\n", stream);
    for (size_t i = 0; i < machine->core_count; i++) {
        struct idset core = {0};
        if (idset_add_text(&document->arena, &core, machine->cores[i]) < 0)
            continue;
        move_to(stream, levels, idset_next(&core, -1));
        draw_core(stream, document, &core, runs, chart->run_count);
    }
    move_to(stream, levels, -1);
    markup(stream, "</div>\n<p class=\"faint\">%s %s</p>\n",
           "S is a socket, M a NUMA node, C a last-level cache, and each column a core.",
           runs[0]->cpus.count ? "The chosen CPUs are filled." : "No CPUs were chosen.");
}
