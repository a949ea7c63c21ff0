#include "words.h"

#include <stdio.h>
#include <string.h>

#include "view.h"

const char *counted(size_t count, const char *noun)
{
    return PHRASE("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *size_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024; unit++)
        size /= 1024;
    return PHRASE(size < 999 ? "%.3g %s" : "%.0f %s", size, units[unit]);
}

const char *set_text(const struct idset *set)
{
    return idset_count(set) ? allocated(idset_stepped_text(&lasting, set)) : "none";
}

const char *cpus_text(const struct cpu_list *cpus)
{
    struct arena scratch = {0};
    struct idset set = {0};
    or_die(idset_add_list(&scratch, &set, cpus));
    const char *text = set_text(&set);
    arena_release(&scratch);
    return text;
}

const char *shortened(const char *ranges, size_t width)
{
    if (strlen(ranges) <= width)
        return ranges;
    const char *comma = memrchr(ranges, ',', width - strlen("..."));
    return comma ? PHRASE("%.*s,...", (int)(comma - ranges), ranges) : ranges;
}

static const char *group_at(const struct cpu_list *first, size_t index, size_t stride)
{
    return cpus_text((const void *)((const char *)first + index * stride));
}

const char *groups_text(const struct cpu_list *first, size_t count, size_t stride, size_t width)
{
    if (count == 1)
        return shortened(cpus_text(first), width);
    const char *last = group_at(first, count - 1, stride);
    const char *leading = PHRASE("(%s)", shortened(cpus_text(first), width - strlen("() ...")));
    const char *fitting = PHRASE("%s ...", leading);
    for (size_t shown = 1; shown < count && strlen(leading) < width; shown++) {
        const char *longer = PHRASE("%s %s(%s)", leading, shown + 1 < count ? "... " : "", last);
        fitting = strlen(longer) <= width ? longer : fitting;
        leading = PHRASE("%s (%s)", leading, group_at(first, shown, stride));
    }
    return fitting;
}

const char *domains_text(char letter, unsigned first, size_t count)
{
    return count == 1 ? PHRASE("%c%u", letter, first)
                      : PHRASE("%c%u-%zu", letter, first, first + count - 1);
}

struct idset domains_of(const struct cw_machine *machine, const struct idset *cpus, char letter)
{
    struct idset numbers = {0};
    IDSET_FOR_EACH (id, cpus) {
        const struct machine_cpu *cpu = machine_cpu(machine, (unsigned)id);
        if (cpu && cpu_domain_number(cpu, letter) != NO_DOMAIN)
            or_die(idset_add(&lasting, &numbers, cpu_domain_number(cpu, letter)));
    }
    return numbers;
}

const char *touched_domains(const struct cw_machine *machine, const struct idset *cpus, char letter)
{
    struct idset numbers = domains_of(machine, cpus, letter);
    return idset_count(&numbers) ? PHRASE("%c%s", letter, set_text(&numbers)) : "";
}

const char *cache_name(const struct cache *cache)
{
    static const char *const suffixes[] = {
        [CACHE_UNIFIED] = "", [CACHE_DATA] = "d", [CACHE_INSTRUCTION] = "i"};
    return PHRASE("L%u%s", cache->level, suffixes[cache->type]);
}

const char *device_kind_name(enum device_kind kind)
{
    static const char *const names[] = {[DEVICE_GPU] = "gpu",
                                        [DEVICE_ACCELERATOR] = "accelerator",
                                        [DEVICE_NETWORK] = "network",
                                        [DEVICE_DISK] = "disk"};
    return names[kind];
}

const char *cpu_name(const struct cpu_identity *identity)
{
    if (*identity->brand)
        return identity->brand;
    return *identity->vendor ? identity->vendor : "unnamed CPU";
}

const char *machine_summary(const struct cw_machine *machine)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < machine->node_count; i++)
        bytes += machine->nodes[i].total_bytes;
    size_t dies = machine_domain_count(machine, 'D');
    return PHRASE("%s, %s%s, %s, %s, %s", counted(machine_domain_count(machine, 'S'), "socket"),
                  has_dies(machine) ? PHRASE("%zu dies, ", dies) : "",
                  counted(machine->core_count, "core"), counted(machine->cpu_count, "thread"),
                  counted(machine->node_count, "NUMA node"), size_text(bytes));
}

const char *allowed_text(const struct domain *domain)
{
    if (!domain->online.count)
        return "";
    return domain->allowed.count == domain->online.count ? "all" : cpus_text(&domain->allowed);
}

bool domains_alike(const struct cw_machine *machine, const struct domain *a, const struct domain *b)
{
    return a->online.count == b->online.count &&
           machine_cores_in(machine, &a->online) == machine_cores_in(machine, &b->online) &&
           strcmp(allowed_text(a), allowed_text(b)) == 0;
}
