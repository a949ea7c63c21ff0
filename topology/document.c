/* The machine as data: JSON, and the same values as CSV with one to a row. */
#include <string.h>

#include "support/csv.h"
#include "support/json.h"
#include "view.h"
#include "words.h"

enum { FORMAT_VERSION = 1 };

static void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) < 0)
        die("out of memory");
}

static json_t *list_json(const struct cpu_list *list)
{
    return numbers_to_json(list->cpus, list->count);
}

static json_t *set_json(const struct idset *set)
{
    struct cpu_list list;
    or_die(idset_to_list(&lasting, set, &list));
    return list_json(&list);
}

static json_t *number_if(bool known, uint64_t value)
{
    return known ? json_integer((json_int_t)value) : json_null();
}

static json_t *unless_zero(uint64_t value)
{
    return number_if(value, value);
}

static json_t *unless_empty(const char *text)
{
    return text && *text ? json_string(text) : json_null();
}

static json_t *domain_name(char letter, unsigned number)
{
    return number == NO_DOMAIN ? json_null() : json_string(domains_text(letter, number, 1));
}

static json_t *machine_json(const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    const struct cpu_identity *identity = &machine->identity;
    json_t *object = json_object();
    put(object, "architecture", unless_empty(identity->architecture));
    put(object, "vendor", unless_empty(identity->vendor));
    put(object, "brand", unless_empty(identity->brand));
    put(object, "family", unless_zero(identity->family));
    put(object, "model", number_if(identity->family, identity->model));
    put(object, "stepping", number_if(identity->family, identity->stepping));
    put(object, "implementer", unless_zero(identity->implementer));
    put(object, "part", number_if(identity->implementer, identity->part));
    put(object, "sve_bits", unless_zero(identity->sve_bits));
    put(object, "sockets", unless_zero(machine_domain_count(machine, 'S')));
    put(object, "cores", unless_zero(machine->core_count));
    put(object, "threads", unless_zero(machine->cpu_count));
    put(object, "allowed", set_json(&machine->allowed));
    put(object, "offline", set_json(&machine->offline));
    if (view->clock) {
        put(object, "nominal_hz", unless_zero((uint64_t)view->nominal_hz));
        put(object, "boost", unless_empty(boost_state(machine)));
    }
    return object;
}

static json_t *cpu_json(const struct view *view, const struct machine_cpu *cpu)
{
    json_t *object = json_object();
    put(object, "name", json_string(PHRASE("cpu%u", cpu->os_index)));
    put(object, "id", json_integer(cpu->os_index));
    put(object, "allowed", json_boolean(cpu->allowed));
    put(object, "core", json_integer(cpu->core));
    put(object, "thread", json_integer(cpu->thread));
    put(object, "socket", domain_name('S', cpu->socket));
    put(object, "die", domain_name('D', cpu->die));
    put(object, "cache", domain_name('C', cpu->cache));
    put(object, "numa_node", domain_name('M', cpu->node));
    put(object, "kind", domain_name('K', cpu->kind));
    if (view->highlight)
        put(object, "highlight", list_json(threads_on(view, cpu)));
    if (view->clock) {
        struct cpu_clock clock = clock_of(view->machine, cpu->os_index);
        put(object, "min_hz", unless_zero(clock.min_khz * 1000));
        put(object, "base_hz", unless_zero(clock.base_khz * 1000));
        put(object, "max_hz", unless_zero(clock.max_khz * 1000));
        put(object, "current_hz", unless_zero(clock.current_khz * 1000));
        put(object, "governor", unless_empty(clock.governor));
    }
    return object;
}

static json_t *domain_json(const struct domain *domain)
{
    return json_pack("{ss so so}", "name", domain->name, "cpus", list_json(&domain->online),
                     "allowed", list_json(&domain->allowed));
}

static json_t *cache_json(const struct cache *cache, size_t number)
{
    static const char *const types[] = {
        [CACHE_UNIFIED] = "unified", [CACHE_DATA] = "data", [CACHE_INSTRUCTION] = "instruction"};
    json_t *object = json_object();
    put(object, "name", json_string(PHRASE("%s.%zu", cache_name(cache), number)));
    put(object, "level", json_integer(cache->level));
    put(object, "type", json_string(types[cache->type]));
    put(object, "bytes", unless_zero(cache->bytes));
    put(object, "ways", unless_zero(cache->ways));
    put(object, "sets", unless_zero(cache->sets));
    put(object, "line_bytes", unless_zero(cache->line_bytes));
    put(object, "inclusive",
        cache->inclusion == INCLUSION_UNKNOWN ? json_null()
                                              : json_boolean(cache->inclusion == INCLUSION_YES));
    put(object, "domain", domain_name('C', cache->domain));
    put(object, "cpus", list_json(&cache->cpus));
    return object;
}

static json_t *caches_json(const struct cw_machine *machine)
{
    json_t *array = json_array();
    for (size_t i = 0, first = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (cache->level != machine->caches[first].level ||
            (cache->type == CACHE_INSTRUCTION) !=
                (machine->caches[first].type == CACHE_INSTRUCTION))
            first = i;
        array = appended(array, cache_json(cache, i - first));
    }
    return array;
}

static json_t *node_json(const struct cw_machine *machine, unsigned number)
{
    const struct memory_node *node = &machine->nodes[number];
    uint64_t free_bytes = 0;
    bool free_known = machine_free_bytes(machine, node, &free_bytes);
    json_t *object = json_object();
    put(object, "name", domain_name('M', number));
    put(object, "id", json_integer(node->os_index));
    put(object, "kind", json_string(memory_kind_name(node->kind)));
    put(object, "allowed", json_boolean(node->allowed));
    put(object, "bytes", json_integer((json_int_t)node->total_bytes));
    put(object, "free_bytes", number_if(free_known, free_bytes));
    put(object, "local_cpus", set_json(&node->local_cpus));
    put(object, "distances",
        node->distances ? numbers_to_json(node->distances, machine->node_count) : json_null());
    return object;
}

static json_t *device_json(const struct device *device)
{
    json_t *object = json_object();
    put(object, "name", json_string(device->name));
    put(object, "kind", json_string(device_kind_name(device->kind)));
    put(object, "pci_address", unless_empty(device->pci_address));
    put(object, "description", unless_empty(device->description));
    put(object, "bytes", unless_zero(device->bytes));
    put(object, "local_cpus", set_json(&device->local_cpus));
    return object;
}

static json_t *build_document(const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    json_t *cpus = json_array(), *domains = json_array(), *nodes = json_array();
    IDSET_FOR_EACH (id, &machine->online)
        cpus = appended(cpus, cpu_json(view, machine_cpu(machine, (unsigned)id)));
    for (size_t i = 0; i < machine->domain_count; i++)
        domains = appended(domains, domain_json(&machine->domains[i]));
    for (unsigned i = 0; i < machine->node_count; i++)
        nodes = appended(nodes, node_json(machine, i));
    json_t *devices = view->io ? json_array() : NULL;
    for (size_t i = 0; view->io && i < machine->device_count; i++)
        devices = allocated(appended(devices, device_json(&machine->devices[i])));
    return allocated(json_pack("{ss si so so so so so so*}", "format", "corewise-topology",
                               "version", FORMAT_VERSION, "machine", machine_json(view), "cpus",
                               cpus, "domains", domains, "caches", caches_json(machine),
                               "numa_nodes", nodes, "devices", devices));
}

void write_json(FILE *stream, const struct view *view)
{
    or_die(dump_document(stream, build_document(view), JSON_INDENT(2)));
}

/* A list's numbers are separated by blanks, which no spreadsheet takes for a decimal sign. */
static const char *cell_text(const json_t *value)
{
    if (json_is_integer(value))
        return PHRASE("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (!json_is_array(value))
        return json_string_value(value);
    struct cpu_list list = {NEW(unsigned, json_array_size(value)), json_array_size(value)};
    for (size_t i = 0; i < list.count; i++)
        list.cpus[i] = (unsigned)json_integer_value(json_array_get(value, i));
    return allocated(cpu_list_join(&lasting, &list, " "));
}

static void write_item(FILE *stream, const char *section, json_t *item)
{
    const char *name = json_string_value(json_object_get(item, "name")), *key;
    json_t *value;
    json_object_foreach (item, key, value) {
        const char *cells[] = {section, name, key, cell_text(value)};
        if (strcmp(key, "name") != 0)
            csv_write_row(stream, cells, LENGTH(cells));
    }
}

void write_csv(FILE *stream, const struct view *view)
{
    json_t *document = build_document(view), *section;
    const char *name;
    fputs("section,item,field,value\n", stream);
    json_object_foreach (document, name, section) {
        if (json_is_object(section))
            write_item(stream, name, section);
        for (size_t i = 0; i < json_array_size(section); i++)
            write_item(stream, name, json_array_get(section, i));
    }
    json_decref(document);
}
