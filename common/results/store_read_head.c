/* Reads all of a run but its sections. That is little, so it comes as jansson's tree. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "launch/audit_json.h"
#include "results/store_format.h"
#include "results/store_reader.h"
#include "support/error.h"
#include "support/job.h"
#include "support/status.h"
#include "support/text.h"

static int unpack(json_t *json, const char *what, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(json, &error, 0, format, arguments);
    va_end(arguments);
    return failed ? error_set(EINVAL, "%s is malformed: %s", what, error.text) : 0;
}

/* Makes a text, which may be NULL, safe to print and the result's own. */
static int keep_text(struct result_reader *reader, const char **text)
{
    TRY(text_keep_printable(reader->scan.scratch, text));
    return pool_share_text(&reader->pool, text);
}

/* Our own copy of a string; NULL for null or an absent member. */
static int copy_text(struct result_reader *reader, json_t *json, const char *what,
                     const char **text)
{
    *text = NULL;
    if (!json || json_is_null(json))
        return 0;
    if (!json_is_string(json))
        return malformed(what);
    *text = json_string_value(json);
    return keep_text(reader, text);
}

static int member_text(struct result_reader *reader, json_t *object, const char *key,
                       const char **text)
{
    return copy_text(reader, json_object_get(object, key), key, text);
}

static int read_texts(struct result_reader *reader, json_t *array, const char *what,
                      const char ***texts)
{
    if (!json_is_array(array))
        return malformed(what);
    if (!(*texts = ARENA_NEW(reader->arena, const char *, json_array_size(array) + 1)))
        return error_no_memory();
    for (size_t i = 0; i < json_array_size(array); i++) {
        TRY(copy_text(reader, json_array_get(array, i), what, &(*texts)[i]));
        if (!(*texts)[i])
            return malformed(what);
    }
    return 0;
}

/* Leaves `number` as it is for null or an absent member. */
static int member_u64(json_t *object, const char *key, uint64_t most, uint64_t *number)
{
    json_t *json = json_object_get(object, key);
    if (!json || json_is_null(json))
        return 0;
    if (json_is_integer(json) && json_integer_value(json) >= 0)
        *number = (uint64_t)json_integer_value(json);
    else if (!json_is_string(json) || !text_to_u64(json_string_value(json), number))
        return malformed(key);
    return *number <= most ? 0 : malformed(key);
}

static const char *string_member(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int read_gap(json_t *json, struct gap *gap)
{
    *gap = (struct gap){.reason = string_member(json, "reason"),
                        .remedy = string_member(json, "remedy")};
    const char *status = string_member(json, "status");
    return !json || (status && status_from_name(status, &gap->status)) ? 0 : malformed("a status");
}

static int read_derived(struct result_reader *reader, struct group *group, json_t *array,
                        int (*add)(struct arena *, struct group *, const struct derived *))
{
    size_t i;
    json_t *json;
    json_array_foreach (array, i, json) {
        struct derived derived = {.formula.text = string_member(json, "formula"),
                                  .note = string_member(json, "note"),
                                  .is_largest = json_is_true(json_object_get(json, "largest"))};
        TRY(unpack(json, "a quantity or metric", "{ss}", "name", &derived.name));
        /* Older files have only the name to tell. */
        json_t *is_bandwidth = json_object_get(json, "memory_bandwidth");
        derived.is_memory_bandwidth = is_bandwidth
                                          ? json_is_true(is_bandwidth)
                                          : strcmp(derived.name, MEMORY_BANDWIDTH_NAME) == 0;
        TRY(read_gap(json_object_get(json, "gap"), &derived.gap));
        json_t *tree = json_object_get(json, "tree");
        if (tree)
            TRY(unpack(tree, "a metric's place in the tree", "{ss s?s s?F}", "path",
                       &derived.share.path, "meaning", &derived.share.meaning, "above",
                       &derived.share.threshold));
        TRY(add(reader->arena, group, &derived));
    }
    return 0;
}

static int read_group(struct result_reader *reader, json_t *json, struct group *group)
{
    json_t *events, *quantities, *metrics, *item;
    TRY(unpack(json, "a group", "{ss so so so}", "name", &group->name, "events", &events,
               "quantities", &quantities, "metrics", &metrics));
    TRY(text_keep_printable(reader->arena, &group->name));
    TRY(member_text(reader, json, "summary", &group->summary));
    /* Older files have only the name to tell: "Custom", then "Custom-2" and so on. */
    json_t *is_event_list = json_object_get(json, "event_list");
    group->is_event_list = is_event_list ? json_is_true(is_event_list)
                                         : strcmp(group->name, EVENT_LIST_NAME) == 0 ||
                                               text_starts_with(group->name, EVENT_LIST_NAME "-");
    size_t i;
    json_array_foreach (events, i, item) {
        struct event event = {.alias = string_member(item, "alias"),
                              .unit = string_member(item, "unit"),
                              .note = string_member(item, "note"),
                              .is_helper = json_is_true(json_object_get(item, "helper")),
                              .is_gauge = json_is_true(json_object_get(item, "gauge"))};
        int shared;
        TRY(unpack(item, "an event", "{ss sF sb}", "name", &event.name, "scale", &event.scale,
                   "shared", &shared));
        if (!(event.scale > 0 && event.scale < 1e100))
            return malformed("an event's scale");
        event.shared = shared;
        TRY(read_gap(json_object_get(item, "gap"), &event.gap));
        TRY(group_add_event(reader->arena, group, &event));
    }
    TRY(read_derived(reader, group, quantities, group_add_quantity));
    return read_derived(reader, group, metrics, group_add_metric);
}

static int read_machine(struct result_reader *reader, json_t *json, struct machine_summary *machine)
{
    json_t *domains, *cores, *cpus;
    int sockets, nodes;
    TRY(unpack(json, "the machine", "{si si so so}", "sockets", &sockets, "nodes", &nodes,
               "domains", &domains, "cores", &cores));
    machine->sockets = (unsigned)sockets;
    machine->nodes = (unsigned)nodes;
    TRY(member_text(reader, json, "architecture", &machine->architecture));
    TRY(member_text(reader, json, "brand", &machine->brand));
    TRY(member_text(reader, json, "family", &machine->family));
    const char *name;
    json_object_foreach (domains, name, cpus) {
        struct named_cpus *domain =
            ARENA_APPEND(reader->arena, machine->domains, machine->domain_count);
        if (!domain || !(domain->name = text_printable(reader->arena, name)))
            return error_no_memory();
        TRY(copy_text(reader, cpus, "a domain", &domain->cpus));
        if (!domain->cpus)
            return malformed("a domain");
    }
    machine->core_count = json_array_size(cores);
    return read_texts(reader, cores, "the list of cores", &machine->cores);
}

static int read_placement(struct result_reader *reader, json_t *json, struct run *run)
{
    json_t *cpus, *cpu;
    int pinned;
    TRY(unpack(json, "the placement", "{so sb}", "cpus", &cpus, "pinned", &pinned));
    run->pinned = pinned;
    run->cpus = (struct cpu_list){ARENA_NEW(reader->arena, unsigned, json_array_size(cpus)),
                                  json_array_size(cpus)};
    if (!run->cpus.cpus)
        return error_no_memory();
    size_t i;
    json_array_foreach (cpus, i, cpu) {
        json_int_t number = json_is_integer(cpu) ? json_integer_value(cpu) : -1;
        if (number < 0 || number >= ID_LIMIT)
            return malformed("the list of CPUs");
        run->cpus.cpus[i] = (unsigned)number;
    }
    TRY(member_text(reader, json, "inherited", &run->inherited));
    TRY(member_text(reader, json, "expression", &run->expression));
    return member_text(reader, json, "memory", &run->memory);
}

/* A notice without a code is from a release that stored only the sentence. */
static int read_notice(struct result_reader *reader, json_t *json, struct notice *kept)
{
    struct notice notice = {0};
    int is_warning;
    json_t *figures = NULL, *value;
    TRY(unpack(json, "a notice", "{sb ss s?s s?s s?o}", "warning", &is_warning, "text",
               &notice.pattern, "code", &notice.code, "pattern", &notice.pattern, "figures",
               &figures));
    notice.is_warning = is_warning;
    if (json_object_size(figures) > MOST_FIGURES)
        return malformed("a notice");
    struct figure *figure = notice.figures;
    const char *name;
    json_object_foreach (figures, name, value) {
        uint64_t decimals = 0;
        TRY(member_u64(json_object_get(json, "decimals"), name, DBL_DIG, &decimals));
        *figure = (struct figure){name, json_is_number(value) ? json_number_value(value) : NAN,
                                  (int)decimals, json_string_value(value)};
        TRY(keep_text(reader, &figure->name));
        TRY(keep_text(reader, &figure->word));
        figure++;
    }
    TRY(keep_text(reader, &notice.code));
    TRY(keep_text(reader, &notice.pattern));
    *kept = notice;
    return 0;
}

static int read_findings(struct result_reader *reader, json_t *json, struct run *run)
{
    size_t i;
    json_t *item, *notices = json_object_get(json, "notices");
    /* Growing one by one would waste as much again. ARENA_APPEND expects a power of two. */
    size_t room = json_array_size(notices) > 0;
    while (room < json_array_size(notices))
        room *= 2;
    if (!(run->notices = ARENA_NEW(reader->arena, struct notice, room)))
        return error_no_memory();
    json_array_foreach (notices, i, item) {
        struct notice *notice = &run->notices[run->notice_count++];
        TRY(read_notice(reader, item, notice));
        run->is_cut |= notice->code && strcmp(notice->code, NOTICE_TIMELINE_CUT) == 0;
    }
    json_array_foreach (json_object_get(json, "ceilings"), i, item) {
        struct ceiling *ceiling = ARENA_APPEND(reader->arena, run->ceilings, run->ceiling_count);
        if (!ceiling)
            return error_no_memory();
        const char *unit;
        TRY(unpack(item, "a ceiling", "{ss ss sF}", "name", &ceiling->name, "unit", &unit, "rate",
                   &ceiling->rate));
        while (ceiling->kind < CEILING_OTHER &&
               strcmp(ceiling->name, ceiling_names[ceiling->kind]) != 0)
            ceiling->kind++;
        ceiling->is_bandwidth = strcmp(unit, "bytes/s") == 0;
        TRY(member_text(reader, item, "name", &ceiling->name));
        uint64_t cpu_count = 0;
        TRY(member_u64(item, "cpus", ID_LIMIT, &cpu_count));
        ceiling->cpu_count = (unsigned)cpu_count;
        TRY(member_text(reader, item, "kernel", &ceiling->kernel));
    }
    if ((item = json_object_get(json, "profile")))
        TRY(profile_from_json(&reader->unsettled.arena, item, &run->profile));
    const json_t *audit = json_object_get(json, "audit");
    return audit ? audit_from_json(reader->arena, audit, &run->audit) : 0;
}

static int read_identity(struct result_reader *reader, json_t *json, struct run *run)
{
    uint64_t rank = UINT64_MAX, rank_count = 0, repeat = 0, step = 0, variant = 0;
    TRY(member_u64(json, "rank", MOST_RANKS - 1, &rank));
    TRY(member_u64(json, "step", ID_LIMIT, &step));
    TRY(member_u64(json, "variant", ID_LIMIT, &variant));
    TRY(member_u64(json, "rank_count", MOST_RANKS, &rank_count));
    TRY(member_u64(json, "repeat", INT_MAX, &repeat));
    run->rank = rank == UINT64_MAX ? -1 : (int)rank;
    run->rank_count = (unsigned)rank_count;
    run->repeat = (unsigned)repeat;
    run->step = (unsigned)step;
    run->variant = (unsigned)variant;
    TRY(member_text(reader, json, "pin_command", &run->pin_command));
    TRY(member_text(reader, json, "purpose", &run->purpose));
    run->is_compared = json_is_true(json_object_get(json, "compared"));
    run->waiting_share = json_number_value(json_object_get(json, "waiting_share"));
    TRY(member_text(reader, json, "variant_label", &run->variant_label));
    run->variant_label = variant && !run->variant_label ? "" : run->variant_label;
    TRY(member_text(reader, json, "launch", &run->launch));
    TRY(member_text(reader, json, "host", &run->host));
    run->host = run->host ? run->host : "";
    return member_text(reader, json, "started", &run->started);
}

int read_common_member(struct result_reader *reader, enum common_member member, json_t *json,
                       struct run *run)
{
    if (member == COMMON_MACHINE)
        return read_machine(reader, json, &run->machine);
    if (member == COMMON_COMMAND)
        return json_is_null(json) ? 0 : read_texts(reader, json, "the command", &run->command);
    size_t i;
    json_t *item;
    json_array_foreach (json, i, item) {
        struct group *group = ARENA_APPEND(reader->arena, run->groups, run->group_count);
        if (!group)
            return error_no_memory();
        TRY(read_group(reader, item, group));
    }
    return 0;
}

int read_run_head(struct result_reader *reader, json_t *json, struct run *run)
{
    json_t *placement;
    TRY(unpack(json, "a run", "{so si si sF}", "placement", &placement, "exit_status",
               &run->exit_status, "signal", &run->signal, "seconds", &run->seconds));
    run->nominal_hz = json_number_value(json_object_get(json, "nominal_hz"));
    run->is_advised = json_is_true(json_object_get(json, "advised"));
    TRY(member_text(reader, json, "counted", &run->counted));
    TRY(read_identity(reader, json, run));
    TRY(read_placement(reader, placement, run));
    return read_findings(reader, json, run);
}
