/* The default view: the CPU, its sockets, dies and kinds of core, and its caches. */
#include <string.h>

#include "table.h"
#include "view.h"
#include "words.h"

enum { LABEL_WIDTH = 9, ALLOWED_WIDTH = 20 };

static void print_field(FILE *stream, const char *label, const char *text)
{
    fprintf(stream, "%-*s", LABEL_WIDTH, label);
    write_folded(stream, LABEL_WIDTH, text);
}

static const char *model_text(const struct cpu_identity *identity)
{
    const char *vendor = *identity->vendor ? PHRASE(", %s", identity->vendor) : "";
    if (identity->implementer)
        return PHRASE("%s%s, implementer 0x%x, part 0x%x%s", identity->architecture, vendor,
                      identity->implementer, identity->part,
                      identity->sve_bits ? PHRASE(", %u-bit SVE", identity->sve_bits) : "");
    if (identity->family)
        return PHRASE("%s%s, family %u, model %u, stepping %u", identity->architecture, vendor,
                      identity->family, identity->model, identity->stepping);
    return identity->architecture;
}

void print_heading(FILE *stream, const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    print_field(stream, "CPU", cpu_name(&machine->identity));
    if (*machine->identity.architecture)
        print_field(stream, "Model", model_text(&machine->identity));
    print_field(stream, "Node", machine_summary(machine));
    if (is_restricted(machine))
        print_field(stream, "Allowed",
                    PHRASE("%s (%zu of %zu CPUs)", set_text(&machine->allowed),
                           idset_count(&machine->allowed), machine->cpu_count));
    if (idset_count(&machine->offline))
        print_field(
            stream, "Offline",
            PHRASE("%s%s", set_text(&machine->offline),
                   machine->offline_unsure ? " (or not allowed; the file does not tell)" : ""));
    if (idset_count(&machine->reserved))
        print_field(
            stream, "Reserved",
            PHRASE("%s (not allowed, and left out of the file)", set_text(&machine->reserved)));
}

static void add_domain_rows(struct grid *table, const struct view *view, char letter)
{
    const struct cw_machine *machine = view->machine;
    struct domain_span span = machine_domains(machine, letter);
    bool folding = !view->threads && span.count > FOLD_ABOVE / 2;
    size_t width = view->threads ? SIZE_MAX : is_restricted(machine) ? 26 : 48;
    for (size_t first = 0, count; first < span.count; first += count) {
        const struct domain *domain = &span.first[first];
        for (count = 1; folding && first + count < span.count; count++)
            if (!domains_alike(machine, domain, domain + count))
                break;
        size_t cores = machine_cores_in(machine, &domain->online);
        const char *allowed =
            shortened(allowed_text(domain), view->threads ? SIZE_MAX : ALLOWED_WIDTH);
        table_add(table, (const char *[]){
                             domains_text(letter, domain->number, count),
                             letter == 'K' ? "core kind" : domain_noun(letter),
                             count > 1 ? PHRASE("%zu x %zu", count, cores) : PHRASE("%zu", cores),
                             groups_text(&domain->online, count, sizeof *domain, width),
                             is_restricted(machine) ? allowed : NULL});
    }
}

void print_domains(FILE *stream, const struct view *view)
{
    static const char *const titles[] = {"Domain", "Type", ">Cores", "CPUs", "Allowed"};
    struct grid *table = table_new(titles, LENGTH(titles));
    add_domain_rows(table, view, 'S');
    if (has_dies(view->machine))
        add_domain_rows(table, view, 'D');
    if (view->machine->kind_count > 1)
        add_domain_rows(table, view, 'K');
    table_print(stream, table);
}

/* The caches of one level that differ only in where they lie. */
struct cache_family {
    const struct cache *first;
    size_t cores;
    struct cpu_list *members;
    size_t count;
    struct idset domains;
};

static bool belongs_to(const struct cache_family *family, const struct cache *cache, size_t cores)
{
    const struct cache *first = family->first;
    return first->level == cache->level && first->type == cache->type &&
           first->bytes == cache->bytes && first->ways == cache->ways &&
           first->line_bytes == cache->line_bytes && family->cores == cores &&
           (first->domain == NO_DOMAIN) == (cache->domain == NO_DOMAIN);
}

static size_t gather_families(const struct view *view, struct cache_family *families)
{
    const struct cw_machine *machine = view->machine;
    size_t count = 0;
    for (const struct cache *cache = machine->caches;
         cache < machine->caches + machine->cache_count; cache++) {
        size_t cores = machine_cores_in(machine, &cache->cpus), index = 0;
        bool apart = view->threads && cache->domain != NO_DOMAIN;
        while (index < count && (apart || !belongs_to(&families[index], cache, cores)))
            index++;
        struct cache_family *family = &families[index];
        if (index == count)
            families[count++] = (struct cache_family){.first = cache, .cores = cores};
        *APPEND(family->members, family->count) = cache->cpus;
        if (cache->domain != NO_DOMAIN)
            or_die(idset_add(&lasting, &family->domains, cache->domain));
    }
    return count;
}

static const char *number_if_known(unsigned number)
{
    return number ? PHRASE("%u", number) : "-";
}

static void print_cache_detail(FILE *stream, const struct cache_family *families, size_t count)
{
    static const char *const inclusions[] = {
        [INCLUSION_UNKNOWN] = "-", [INCLUSION_NO] = "no", [INCLUSION_YES] = "yes"};
    static const char *const titles[] = {"Cache", ">Size",    ">Ways",     ">Sets",
                                         ">Line", ">Threads", ">Inclusive"};
    struct grid *table = table_new(titles, LENGTH(titles));
    for (size_t i = 0; i < count; i++) {
        const struct cache *cache = families[i].first;
        if (i && belongs_to(&families[i - 1], cache, families[i].cores))
            continue;
        table_add(table,
                  (const char *[]){cache_name(cache), size_text(cache->bytes),
                                   number_if_known(cache->ways), number_if_known(cache->sets),
                                   cache->line_bytes ? size_text(cache->line_bytes) : "-",
                                   PHRASE("%zu", cache->cpus.count), inclusions[cache->inclusion]});
    }
    table_print(stream, table);
}

void print_caches(FILE *stream, const struct view *view)
{
    if (!view->machine->cache_count) {
        fputs("\nNo caches are known.\n", stream);
        return;
    }
    struct cache_family *families = NEW(struct cache_family, view->machine->cache_count);
    size_t count = gather_families(view, families);
    static const char *const titles[] = {"Cache", ">Size", ">Count", ">Each for", "CPUs"};
    struct grid *table = table_new(titles, LENGTH(titles));
    for (const struct cache_family *family = families; family < families + count; family++) {
        bool last_level = family->first->domain != NO_DOMAIN;
        const char *name = cache_name(family->first);
        if (last_level)
            name = PHRASE("%s C%s", name, shortened(set_text(&family->domains), 10));
        const char *cpus = groups_text(family->members, family->count, sizeof *family->members,
                                       view->threads && last_level ? SIZE_MAX : 40);
        table_add(table, (const char *[]){name, size_text(family->first->bytes),
                                          PHRASE("%zu", family->count),
                                          counted(family->cores, "core"), cpus});
    }
    table_print(stream, table);
    if (view->caches)
        print_cache_detail(stream, families, count);
}
