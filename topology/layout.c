#include "layout.h"

#include <string.h>

#include "words.h"

enum { CACHE_LEVELS = 5 };

struct planner {
    const struct cw_machine *machine;
    bool merge_private, with_devices;
    struct core *cores;
    const struct cache *(*caches)[CACHE_LEVELS]; /* for each core, by level from 1 */
};

static void index_cores(struct planner *planner)
{
    const struct cw_machine *machine = planner->machine;
    planner->cores = NEW(struct core, machine->core_count);
    planner->caches =
        allocated(arena_alloc(&lasting, machine->core_count, sizeof *planner->caches));
    for (const struct machine_cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
         cpu++)
        if (!planner->cores[cpu->core].thread_count++)
            planner->cores[cpu->core].threads = cpu;
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (cache->type == CACHE_INSTRUCTION || cache->level - 1 >= CACHE_LEVELS)
            continue;
        for (size_t n = 0; n < cache->cpus.count; n++)
            planner->caches[machine_cpu(machine, cache->cpus.cpus[n])->core][cache->level - 1] =
                cache;
    }
}

static struct box domain_box(const struct cw_machine *machine, char letter, unsigned number)
{
    if (number == NO_DOMAIN)
        return (struct box){0};
    const char *name = machine_domain(machine, letter, number)->name;
    if (letter == 'D')
        return (struct box){BOX_DIE, .labels = {PHRASE("%s die", name), name}};
    if (letter == 'K')
        return (struct box){BOX_KIND, .labels = {PHRASE("%s core kind", name), name}};
    const struct memory_node *node = &machine->nodes[number];
    const char *size = node->total_bytes ? size_text(node->total_bytes) : "no memory";
    const char *kind = node->total_bytes ? memory_kind_name(node->kind) : "with";
    if (node->total_bytes && node->kind == MEMORY_UNKNOWN)
        kind = "of unknown kind,";
    return (struct box){BOX_MEMORY, .labels = {PHRASE("%s %s %s", name, kind, size),
                                               PHRASE("%s %s", name, size), name}};
}

static bool is_private(const struct planner *planner, const struct cache *cache)
{
    return cache->domain == NO_DOMAIN &&
           machine_cpu(planner->machine, cache->cpus.cpus[0])->core ==
               machine_cpu(planner->machine, cache->cpus.cpus[cache->cpus.count - 1])->core;
}

static struct box cache_box(const struct planner *planner, const struct cache *cache, size_t count)
{
    if (!cache)
        return (struct box){0};
    const char *name = cache_name(cache), *size = size_text(cache->bytes);
    const char *full = PHRASE("%s %s", name, size);
    const char *unit = strchr(size, ' ') + 1;
    const char *brief = PHRASE("%s %.*s%c", name, (int)strcspn(size, " "), size, *unit);
    if (cache->domain != NO_DOMAIN)
        return (struct box){BOX_SHARED_CACHE, .labels = {PHRASE("C%u %s", cache->domain, full),
                                                         PHRASE("C%u %s", cache->domain, brief),
                                                         PHRASE("C%u", cache->domain)}};
    if (!is_private(planner, cache))
        return (struct box){BOX_SHARED_CACHE, .labels = {full, brief, name}};
    if (count > 1)
        return (struct box){BOX_PRIVATE_CACHE,
                            .labels = {PHRASE("%s each", full), PHRASE("%s each", brief), name}};
    return (struct box){BOX_PRIVATE_CACHE, .labels = {full, brief, name}};
}

static void add_box(struct band *band, struct box box, size_t first, size_t count)
{
    box.first = first;
    box.count = count;
    *APPEND(band->boxes, band->box_count) = box;
}

static void add_domain_band(const struct planner *planner, struct strip *strip, char letter)
{
    struct band band = {0};
    for (size_t first = 0, count; first < strip->core_count; first += count) {
        unsigned number = cpu_domain_number(strip->cores[first].threads, letter);
        for (count = 1; first + count < strip->core_count; count++)
            if (cpu_domain_number(strip->cores[first + count].threads, letter) != number)
                break;
        add_box(&band, domain_box(planner->machine, letter, number), first, count);
    }
    *APPEND(strip->bands, strip->band_count) = band;
}

static bool in_one_box(const struct planner *planner, const struct cache *a, const struct cache *b)
{
    return a == b || (planner->merge_private && a && b && a->bytes == b->bytes &&
                      is_private(planner, a) && is_private(planner, b));
}

static void add_cache_band(const struct planner *planner, struct strip *strip, size_t level)
{
    const struct cache *(*caches)[CACHE_LEVELS] = &planner->caches[strip->cores - planner->cores];
    struct band band = {0};
    for (size_t first = 0, count; first < strip->core_count; first += count) {
        for (count = 1; first + count < strip->core_count; count++)
            if (!in_one_box(planner, caches[first][level], caches[first + count][level]))
                break;
        add_box(&band, cache_box(planner, caches[first][level], count), first, count);
    }
    if (band.box_count > 1 || caches[0][level])
        *APPEND(strip->bands, strip->band_count) = band;
}

static bool begins_domain(const struct planner *planner, size_t core, char letter)
{
    return core == planner->machine->core_count ||
           cpu_domain_number(planner->cores[core].threads, letter) !=
               cpu_domain_number(planner->cores[core - 1].threads, letter);
}

/* A strip ends at the border of the largest domain that fits; one too wide is cut evenly. */
static size_t strip_length(const struct planner *planner, size_t first, size_t most)
{
    size_t left = 1;
    while (!begins_domain(planner, first + left, 'S'))
        left++;
    if (left <= most)
        return left;
    for (const char *letter = "DMKC"; *letter; letter++)
        for (size_t length = most; length > most / 3; length--)
            if (begins_domain(planner, first + length, *letter))
                return length;
    size_t run = most;
    while (run < left && !begins_domain(planner, first + run, 'M'))
        run++;
    size_t pieces = (run + most - 1) / most;
    return (run + pieces - 1) / pieces;
}

static struct strip plan_strip(const struct planner *planner, size_t first, size_t count)
{
    const struct cw_machine *machine = planner->machine;
    struct strip strip = {.cores = &planner->cores[first], .core_count = count};
    if (!first || begins_domain(planner, first, 'S')) {
        const struct domain *socket = machine_domain(machine, 'S', strip.cores->threads->socket);
        strip.title = PHRASE("%s socket, %s", socket->name,
                             counted(machine_cores_in(machine, &socket->online), "core"));
    }
    for (size_t i = 0; i < count; i++)
        if (strip.cores[i].thread_count > strip.most_threads)
            strip.most_threads = strip.cores[i].thread_count;
    if (planner->with_devices)
        add_device_bands(machine, &strip);
    if (has_dies(machine))
        add_domain_band(planner, &strip, 'D');
    add_domain_band(planner, &strip, 'M');
    for (size_t level = CACHE_LEVELS; level-- > 0;)
        add_cache_band(planner, &strip, level);
    if (machine->kind_count > 1)
        add_domain_band(planner, &strip, 'K');
    return strip;
}

static void add_notes(struct drawing_plan *layout, const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    for (unsigned i = 0; i < machine->node_count; i++) {
        const char *near = touched_domains(machine, &machine->nodes[i].local_cpus, 'M');
        if (!machine_domain(machine, 'M', i)->online.count)
            *APPEND(layout->notes, layout->note_count) =
                PHRASE("%s, without CPUs%s%s", domain_box(machine, 'M', i).labels[0],
                       *near ? ", near " : "", near);
    }
    if (view->io)
        add_device_notes(machine, layout);
    *APPEND(layout->notes, layout->note_count) = "Each column is a core, with its CPU numbers.";
    if (is_restricted(machine))
        *APPEND(layout->notes, layout->note_count) = "(n) is a CPU that is not allowed.";
    if (view->highlight)
        *APPEND(layout->notes, layout->note_count) =
            PHRASE("#n is thread n of %s", shortened(view->highlight, 60));
}

struct drawing_plan lay_out(const struct view *view, size_t most_columns, bool merge_private)
{
    struct planner planner = {
        .machine = view->machine, .merge_private = merge_private, .with_devices = view->io};
    struct drawing_plan layout = {0};
    index_cores(&planner);
    for (size_t first = 0, count; first < view->machine->core_count; first += count) {
        count = strip_length(&planner, first, most_columns);
        *APPEND(layout.strips, layout.strip_count) = plan_strip(&planner, first, count);
        layout.widest = count > layout.widest ? count : layout.widest;
    }
    add_notes(&layout, view);
    return layout;
}

const char *box_label(const struct box *box, size_t room)
{
    for (size_t i = 0; i < LENGTH(box->labels) && box->labels[i]; i++)
        if (strlen(box->labels[i]) <= room)
            return box->labels[i];
    return "";
}

const char *cpu_label(const struct machine_cpu *cpu)
{
    return PHRASE(cpu->allowed ? "%u" : "(%u)", cpu->os_index);
}

const char *thread_label(const struct view *view, const struct machine_cpu *cpu)
{
    if (!view->highlight || !threads_on(view, cpu)->count)
        return "";
    const struct cpu_list *threads = threads_on(view, cpu);
    return PHRASE("#%u%s", threads->cpus[0], threads->count > 1 ? "+" : "");
}
