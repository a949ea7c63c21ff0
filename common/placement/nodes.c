#include "placement/nodes.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "support/error.h"
#include "support/text.h"

enum { ORDINARY_KINDS = 1 << MEMORY_DRAM | 1 << MEMORY_HBM | 1 << MEMORY_UNKNOWN };

struct node_choice {
    const struct cw_machine *machine;
    struct arena *arena;
    const struct idset *cpus;
    struct idset *nodes;
};

static bool is_usable(const struct memory_node *node)
{
    return node->allowed && node->total_bytes;
}

/* Whether a chosen CPU is in domain M<number>. */
static bool holds_cpu(const struct node_choice *choice, size_t number)
{
    const struct domain *domain = machine_domain(choice->machine, 'M', (unsigned)number);
    for (size_t i = 0; domain && i < domain->online.count; i++)
        if (idset_has(choice->cpus, domain->online.cpus[i]))
            return true;
    return false;
}

/* UINT_MAX if the node will not do. Without a table of distances, local nodes are the nearer. */
static unsigned distance(const struct cw_machine *machine, size_t from, size_t to, unsigned kinds)
{
    const struct memory_node *origin = &machine->nodes[from], *target = &machine->nodes[to];
    if (!is_usable(target) || !(kinds >> target->kind & 1))
        return UINT_MAX;
    if (origin->distances)
        return origin->distances[to];
    return !idset_intersects(&origin->local_cpus, &target->local_cpus);
}

/* Adds the nodes of those kinds that are nearest to one, and gives the first's number. */
static int add_nearest(const struct node_choice *choice, size_t from, unsigned kinds)
{
    const struct cw_machine *machine = choice->machine;
    size_t best = 0;
    for (size_t to = 1; to < machine->node_count; to++)
        if (distance(machine, from, to, kinds) < distance(machine, from, best, kinds))
            best = to;
    unsigned least = distance(machine, from, best, kinds);
    if (least == UINT_MAX)
        return error_set(ENODEV, "no memory near M%zu is allowed; name some with --mem", from);
    TRY(idset_add(choice->arena, choice->nodes, machine->nodes[best].os_index));
    /* A kind may come as several devices side by side. */
    for (size_t to = best; kinds != ORDINARY_KINDS && to < machine->node_count; to++)
        if (distance(machine, from, to, kinds) == least)
            TRY(idset_add(choice->arena, choice->nodes, machine->nodes[to].os_index));
    return (int)best;
}

/* Tells of the chosen CPUs that are in M<number> only because no node is local to them. */
static int note_adopted_cpus(const struct node_choice *choice, size_t number, const char **note)
{
    const struct domain *domain = machine_domain(choice->machine, 'M', (unsigned)number);
    struct idset adopted = {0};
    for (size_t i = 0; i < domain->online.count; i++) {
        unsigned cpu = domain->online.cpus[i];
        if (idset_has(choice->cpus, cpu) &&
            !idset_has(&choice->machine->nodes[number].local_cpus, cpu))
            TRY(idset_add(choice->arena, &adopted, cpu));
    }
    if (!idset_count(&adopted))
        return 0;
    const char *cpus = idset_text(choice->arena, &adopted);
    if (cpus)
        *note = arena_printf(choice->arena,
                             "%s%sno memory is local to CPU%s %s, so the nearest is used: M%zu",
                             *note ? *note : "", *note ? "; " : "",
                             idset_count(&adopted) > 1 ? "s" : "", cpus, number);
    return cpus && *note ? 0 : error_no_memory();
}

int nodes_of_cpus(const struct cw_machine *machine, struct arena *arena, const struct idset *cpus,
                  struct idset *nodes, const char **note)
{
    const struct node_choice choice = {machine, arena, cpus, nodes};
    *note = NULL;
    for (size_t i = 0; i < machine->node_count; i++) {
        const struct memory_node *node = &machine->nodes[i];
        if (!holds_cpu(&choice, i))
            continue;
        if (is_usable(node)) {
            TRY(idset_add(arena, nodes, node->os_index));
            TRY(note_adopted_cpus(&choice, i, note));
            continue;
        }
        int nearest = add_nearest(&choice, i, ORDINARY_KINDS);
        TRY(nearest);
        *note = arena_printf(arena, "%s%sM%zu has no memory%s, so the nearest is used: M%d",
                             *note ? *note : "", *note ? "; " : "", i,
                             node->total_bytes ? " that this job may use" : "", nearest);
        if (!*note)
            return error_no_memory();
    }
    return 0;
}

/* Ends the message with what would be valid here. */
static int refuse(const struct node_choice *choice, const char *cause)
{
    const char *valid = "";
    for (enum memory_kind kind = 0; cause && valid && kind <= MEMORY_UNKNOWN; kind++) {
        struct idset numbers = {0};
        for (unsigned i = 0; i < choice->machine->node_count; i++)
            if (is_usable(&choice->machine->nodes[i]) && choice->machine->nodes[i].kind == kind)
                TRY(idset_add(choice->arena, &numbers, i));
        const char *text = idset_text(choice->arena, &numbers);
        if (text && *text)
            valid = arena_printf(choice->arena, "%s%sM%s (%s)", valid, *valid ? ", " : "", text,
                                 kind == MEMORY_UNKNOWN ? "kind unknown" : memory_kind_name(kind));
    }
    if (!cause || !valid)
        return error_no_memory();
    return error_set(EINVAL, "%s; the memory here is %s", cause, *valid ? valid : "unknown");
}

#define REFUSE(choice, ...) refuse(choice, arena_printf((choice)->arena, __VA_ARGS__))

static int add_kind(const struct node_choice *choice, enum memory_kind kind)
{
    bool may_be_hidden = false;
    for (size_t i = 0; i < choice->machine->node_count; i++)
        may_be_hidden |= choice->machine->nodes[i].kind == MEMORY_UNKNOWN;
    for (size_t i = 0; i < choice->machine->node_count; i++)
        if (holds_cpu(choice, i) && add_nearest(choice, i, 1U << kind) < 0)
            return REFUSE(choice,
                          may_be_hidden ? "no memory is labelled %s, so name a node by its number"
                                        : "there is no %s to use",
                          memory_kind_name(kind));
    return 0;
}

static int add_all(const struct node_choice *choice)
{
    for (size_t i = 0; i < choice->machine->node_count; i++)
        if (is_usable(&choice->machine->nodes[i]))
            TRY(idset_add(choice->arena, choice->nodes, choice->machine->nodes[i].os_index));
    return 0;
}

static int add_numbered(const struct node_choice *choice, bool is_domain, unsigned number)
{
    const char *prefix = is_domain ? "M" : "node ";
    for (size_t i = 0; i < choice->machine->node_count; i++) {
        const struct memory_node *node = &choice->machine->nodes[i];
        if (number != (is_domain ? i : node->os_index))
            continue;
        if (!is_usable(node))
            return REFUSE(choice, "%s%u %s", prefix, number,
                          node->total_bytes ? "is outside this job's cpuset" : "has no memory");
        return idset_add(choice->arena, choice->nodes, node->os_index);
    }
    return REFUSE(choice, "there is no %s%u", prefix, number);
}

/* An M applies to the numbers after it too, so that "M0,2" means M0 and M2, as we print it. */
static int add_item(const struct node_choice *choice, char *item, bool *is_domain)
{
    for (enum memory_kind kind = 0; kind <= MEMORY_SPM; kind++)
        if (strcasecmp(item, memory_kind_name(kind)) == 0)
            return add_kind(choice, kind);
    if (strcasecmp(item, "all") == 0)
        return add_all(choice);

    const char *shown = text_printable(choice->arena, item);
    if (!shown)
        return error_no_memory();
    char *kept = item;
    for (const char *c = item; *c; c++) {
        bool is_letter = tolower((unsigned char)*c) == 'm' && (c == item || c[-1] == '-');
        *is_domain |= is_letter;
        if (!is_letter)
            *kept++ = *c;
    }
    *kept = '\0';
    struct idset numbers = {0};
    if (!*item || idset_add_text(choice->arena, &numbers, item) < 0)
        return REFUSE(choice, "'%.40s' is no node, such as M1, and no kind, such as hbm", shown);
    IDSET_FOR_EACH (number, &numbers)
        TRY(add_numbered(choice, *is_domain, (unsigned)number));
    return 0;
}

int nodes_from_text(const struct cw_machine *machine, struct arena *arena, const struct idset *cpus,
                    const char *text, struct idset *nodes)
{
    const struct node_choice choice = {machine, arena, cpus, nodes};
    char *rest = arena_strdup(arena, text);
    if (!rest)
        return error_no_memory();
    bool is_domain = false;
    for (char *item; (item = strsep(&rest, ",@"));)
        TRY(add_item(&choice, text_trim(item), &is_domain));
    return 0;
}
