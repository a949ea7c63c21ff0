#include "survey.h"

#include "drawing.h"

static const char *number(size_t value)
{
    return PHRASE("%zu", value);
}

static const char *number_if_known(size_t value)
{
    return value ? number(value) : "-";
}

static void add_cpus(struct block *block, const char *label, const struct cpu_list *cpus)
{
    struct texts *row = block_add_row(block, label);
    for (size_t i = 0; i < cpus->count; i++)
        texts_add(row, number(cpus->cpus[i]));
}

static void survey_cpu(struct topology_blocks *survey, bool with_clock)
{
    struct catalog *catalog;
    or_die(catalog_load(survey->machine, &catalog));
    struct cpu_facts facts = tool_cpu_facts(survey->machine, catalog);
    block_add_fact(&survey->info, "CPU name:", PHRASE("%s", facts.name));
    block_add_fact(&survey->info, "CPU type:", PHRASE("%s", facts.type));
    block_add_fact(&survey->info, "CPU stepping:", number(survey->machine->identity.stepping));
    if (with_clock)
        block_add_fact(&survey->info, "CPU clock:", clock_phrase(0, 2));
    catalog_free(catalog);
}

static void survey_threads(struct topology_blocks *survey)
{
    const struct cw_machine *machine = survey->machine;
    struct texts *row = APPEND(survey->threads.rows, survey->threads.row_count);
    static const char *heading[] = {"HWThread", "Thread", "Core", "Die", "Socket", "Available"};
    *row = (struct texts){heading, LENGTH(heading)};
    IDSET_FOR_EACH (id, &machine->online) {
        const struct machine_cpu *cpu = machine_cpu(machine, (unsigned)id);
        const struct cpu_list *socket = &machine_domain(machine, 'S', cpu->socket)->online;
        row = block_add_row(&survey->threads, number(cpu->os_index));
        texts_add(row, number(cpu->thread));
        texts_add(row, number(cpu->core));
        texts_add(row, number(cpu->die - machine_cpu(machine, socket->cpus[0])->die));
        texts_add(row, number(cpu->socket));
        texts_add(row, cpu->allowed ? "*" : "");
    }
    struct domain_span sockets = machine_domains(machine, 'S');
    block_add_fact(&survey->counts, "Sockets:", number(sockets.count));
    block_add_fact(&survey->counts, "CPU dies:", number(machine_domain_count(machine, 'D')));
    block_add_fact(&survey->counts,
                   "Cores per socket:", number(machine->core_count / sockets.count));
    block_add_fact(&survey->counts, "Threads per core:", number(machine->threads_per_core));
    for (size_t i = 0; i < sockets.count; i++)
        add_cpus(&survey->sockets, PHRASE("Socket %zu:", i), &sockets.first[i].online);
}

static void describe_level(struct block *block, const struct cache *cache, bool detail)
{
    block->title = PHRASE("Cache Topology L%u", cache->level);
    block_add_fact(block, "Level:", number(cache->level));
    block_add_fact(block, "Size:", cache_size_phrase(cache));
    if (!detail)
        return;
    block_add_fact(block, "Type:", cache->type == CACHE_DATA ? "Data cache" : "Unified cache");
    block_add_fact(block, "Associativity:", number_if_known(cache->ways));
    block_add_fact(block, "Number of sets:", number_if_known(cache->sets));
    block_add_fact(block, "Cache line size:", number_if_known(cache->line_bytes));
    block_add_fact(
        block, "Cache type:", cache->inclusion == INCLUSION_YES ? "Inclusive" : "Non Inclusive");
    block_add_fact(block, "Shared by threads:", number(cache->cpus.count));
}

static void survey_caches(struct topology_blocks *survey, bool detail)
{
    struct texts *groups = NULL;
    unsigned level = 0;
    for (size_t i = 0; i < survey->machine->cache_count; i++) {
        const struct cache *cache = &survey->machine->caches[i];
        if (cache->type == CACHE_INSTRUCTION)
            continue;
        if (!groups || cache->level != level) {
            struct block *block = APPEND(survey->caches, survey->cache_count);
            describe_level(block, cache, detail);
            groups = block_add_row(block, "Cache groups:");
            level = cache->level;
        }
        texts_add(groups, joined_cpus(&cache->cpus, " "));
    }
}

static const char *free_memory(const struct cw_machine *machine, const struct memory_node *node)
{
    uint64_t bytes;
    return machine_free_bytes(machine, node, &bytes) ? PHRASE("%g MB", (double)bytes / (1 << 20))
                                                     : "-";
}

static void survey_nodes(struct topology_blocks *survey)
{
    const struct cw_machine *machine = survey->machine;
    for (unsigned i = 0; i < machine->node_count; i++) {
        const struct memory_node *node = &machine->nodes[i];
        struct block *block = APPEND(survey->nodes, survey->node_count);
        block->title = PHRASE("NUMA Topology %u", i);
        block_add_fact(block, "Domain:", number(node->os_index));
        add_cpus(block, "Processors:", &machine_domain(machine, 'M', i)->online);
        struct texts *distances = block_add_row(block, "Distances:");
        for (size_t j = 0; j < machine->node_count; j++)
            texts_add(distances, node->distances ? number(node->distances[j])
                                 : i == j        ? "10"
                                                 : "-");
        block_add_fact(block, "Free memory:", free_memory(machine, node));
        block_add_fact(block,
                       "Total memory:", PHRASE("%g MB", (double)node->total_bytes / (1 << 20)));
    }
}

struct topology_blocks survey_machine(const struct cw_machine *machine, bool with_clock,
                                      bool cache_detail)
{
    struct topology_blocks survey = {.machine = machine,
                                     .info.title = "Info",
                                     .counts.title = "Hardware Thread Topology",
                                     .threads.title = "Topology",
                                     .sockets.title = "Sockets"};
    survey_cpu(&survey, with_clock);
    survey_threads(&survey);
    survey_caches(&survey, cache_detail);
    survey_nodes(&survey);
    return survey;
}
