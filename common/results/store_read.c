/* Reads stored results, which may be damaged, cut short or from an older release. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "launch/audit_json.h"
#include "results/outline.h"
#include "results/store.h"
#include "results/store_parts.h"
#include "support/error.h"
#include "support/file.h"
#include "support/job.h"
#include "support/status.h"
#include "support/text.h"

/* Rows times events, which a small file could otherwise drive past any memory. */
enum { MOST_COUNTS_PER_BYTE = 8 };

struct result_reader {
    struct cw_result *result;
    struct arena *arena;
    size_t counts_left;
    struct run *open_timeline;
    const char *text; /* from the start of the document at hand */
    size_t text_size;
};

static int unpack(json_t *json, const char *what, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(json, &error, 0, format, arguments);
    va_end(arguments);
    return failed ? error_set(EINVAL, "%s is malformed: %s", what, error.text) : 0;
}

static int malformed(const char *what)
{
    return error_set(EINVAL, "%s is malformed", what);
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
    *text = text_printable(reader->arena, json_string_value(json));
    return *text ? 0 : error_no_memory();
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

static int read_status(json_t *object, enum cw_status *status)
{
    const char *name = json_string_value(json_object_get(object, "status"));
    return name && status_from_name(name, status) ? 0 : malformed("a status");
}

static const char *string_member(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int read_gap(json_t *owner, struct gap *gap)
{
    json_t *json = json_object_get(owner, "gap");
    *gap = (struct gap){.reason = string_member(json, "reason"),
                        .remedy = string_member(json, "remedy")};
    return json ? read_status(json, &gap->status) : 0;
}

static int read_count(struct arena *arena, json_t *json, struct count *count)
{
    struct gap gap;
    TRY(read_gap(json, &gap));
    count->gap = gap.status ? &gap : NULL;
    TRY(count_keep(arena, count));
    TRY(read_status(json, &count->status));
    json_t *number = json_object_get(json, "count");
    if (status_has_number(count->status) && (!number || json_is_null(number)))
        return malformed("a count");
    TRY(member_u64(json, "count", UINT64_MAX, &count->value));
    TRY(member_u64(json, "wanted_ns", UINT64_MAX, &count->wanted_ns));
    uint64_t sensors = 0;
    TRY(member_u64(json, "sensors", UINT16_MAX, &sensors));
    count->sensors = (unsigned)sensors;
    count->raw = count->value;
    count->running_ns = count->wanted_ns;
    if (count->status == CW_STATUS_MEASURED)
        return 0;
    count->error = fabs(json_number_value(json_object_get(json, "error")));
    TRY(member_u64(json, "raw", UINT64_MAX, &count->raw));
    return member_u64(json, "running_ns", count->wanted_ns, &count->running_ns);
}

static int read_row(struct result_reader *reader, const struct run *run, struct section *section,
                    json_t *json)
{
    const char *scope, *kind_name;
    double seconds;
    int cpu = -1;
    json_t *counts;
    TRY(unpack(json, "a row", "{ss ss sF s?i so}", "scope", &scope, "kind", &kind_name, "seconds",
               &seconds, "cpu", &cpu, "events", &counts));
    enum scope_kind kind = 0;
    while (strcmp(kind_name, scope_kind_names[kind]) != 0)
        if (kind++ == SCOPE_WHOLE)
            return malformed("a row's kind");
    const struct group *group = &run->groups[section->group];
    if (reader->counts_left < group->event_count || !json_is_object(counts) || seconds < 0)
        return malformed("a row");
    reader->counts_left -= group->event_count;

    struct row *row = section_add_row(reader->result, run, section, kind, scope);
    if (!row)
        return error_no_memory();
    row->cpu = cpu;
    row->is_detail = json_is_true(json_object_get(json, "detail"));
    TRY(member_text(reader, json, "cgroup", &row->cgroup));
    TRY(member_text(reader, json, "job", &row->job));
    row->seconds = seconds;
    row->time_error = fabs(json_number_value(json_object_get(json, "seconds_error")));
    for (size_t i = 0; i < group->event_count; i++) {
        json_t *count = json_object_get(counts, group->events[i].name);
        if (count)
            TRY(read_count(reader->arena, count, &row->counts[i]));
    }
    return member_u64(json, "calls", UINT64_MAX, &row->calls);
}

/* A kind that only a later release knows leaves an ordinary region. */
static int read_kind(struct result_reader *reader, json_t *json, struct section *section)
{
    const char *name = section->region ? string_member(json, "sampled") : NULL;
    for (enum sampled_kind kind = SAMPLED_FUNCTION; name && kind < SAMPLED_KINDS; kind++)
        if (strcmp(name, sampled_kind_names[kind]) == 0)
            section->sampled = kind;
    name = section->region ? string_member(json, "automatic") : NULL;
    for (enum origin origin = ORIGIN_PROGRAM + 1; name && origin < ORIGIN_COUNT; origin++)
        if (strcmp(name, origin_names[origin]) == 0)
            section->origin = origin;
    section->time_error = fabs(json_number_value(json_object_get(json, "seconds_error")));
    return member_text(reader, json, "library", &section->library);
}

static int read_section(struct result_reader *reader, struct run *run, json_t *json)
{
    int group;
    double seconds;
    json_t *rows, *time, *row;
    TRY(unpack(json, "a section", "{si sF so so}", "group", &group, "seconds", &seconds, "time",
               &time, "rows", &rows));
    if (group < 0 || (size_t)group >= run->group_count || !json_is_array(rows) || seconds < 0)
        return malformed("a section");
    struct section *section = run_add_section(reader->result, run, (size_t)group, NULL);
    if (!section)
        return error_no_memory();
    section->seconds = seconds;
    section->is_interval = json_is_number(time);
    section->end_time = json_number_value(time);
    section->wall_clock = json_number_value(json_object_get(json, "wall_clock"));
    TRY(member_text(reader, json, "region", &section->region));
    section->exceeds_parent = json_is_true(json_object_get(json, "exceeds_parent"));
    TRY(member_text(reader, json, "parent", &section->parent));
    TRY(member_text(reader, json, "note", &section->note));
    TRY(read_kind(reader, json, section));
    size_t i;
    json_array_foreach (rows, i, row)
        TRY(read_row(reader, run, section, row));
    return 0;
}

/* In an outline, a section is the offset of its text. */
static int read_outlined_section(struct result_reader *reader, struct run *run, json_t *item)
{
    size_t offset = (size_t)json_integer_value(item);
    if (!offset || offset >= reader->text_size)
        return read_section(reader, run, item);
    json_error_t error;
    json_t *json = outline_load(reader->text + offset, reader->text_size - offset, &error);
    int result = json ? read_section(reader, run, json)
                      : error_set(EINVAL, "a section is malformed: %s", error.text);
    json_decref(json);
    return result;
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
        TRY(read_gap(json, &derived.gap));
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
    TRY(member_text(reader, json, "name", &group->name));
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
        TRY(read_gap(item, &event.gap));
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
static int read_notice(struct result_reader *reader, json_t *json, struct run *run)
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
        *figure++ = (struct figure){name, json_is_number(value) ? json_number_value(value) : NAN,
                                    (int)decimals, json_string_value(value)};
    }
    return run_add_notice(reader->result, run, &notice);
}

static int read_findings(struct result_reader *reader, json_t *json, struct run *run)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(json, "notices"), i, item)
        TRY(read_notice(reader, item, run));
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
        TRY(profile_from_json(reader->arena, item, &run->profile));
    const json_t *audit = json_object_get(json, "audit");
    return audit ? audit_from_json(reader->arena, audit, &run->audit) : 0;
}

static int read_identity(struct result_reader *reader, json_t *json, struct run *run)
{
    uint64_t rank = UINT64_MAX, rank_count = 0, repeat = 0, step = 0;
    TRY(member_u64(json, "rank", MOST_RANKS - 1, &rank));
    TRY(member_u64(json, "step", ID_LIMIT, &step));
    run->step = (unsigned)step;
    TRY(member_u64(json, "rank_count", MOST_RANKS, &rank_count));
    TRY(member_u64(json, "repeat", INT_MAX, &repeat));
    run->rank = rank == UINT64_MAX ? -1 : (int)rank;
    run->rank_count = (unsigned)rank_count;
    run->repeat = (unsigned)repeat;
    uint64_t variant = 0;
    TRY(member_u64(json, "variant", ID_LIMIT, &variant));
    run->variant = (unsigned)variant;
    TRY(member_text(reader, json, "variant_label", &run->variant_label));
    run->variant_label = variant && !run->variant_label ? "" : run->variant_label;
    run->is_compared = json_is_true(json_object_get(json, "compared"));
    run->waiting_share = json_number_value(json_object_get(json, "waiting_share"));
    TRY(member_text(reader, json, "pin_command", &run->pin_command));
    TRY(member_text(reader, json, "purpose", &run->purpose));
    TRY(member_text(reader, json, "launch", &run->launch));
    TRY(member_text(reader, json, "host", &run->host));
    run->host = run->host ? run->host : "";
    return member_text(reader, json, "started", &run->started);
}

static int read_run(struct result_reader *reader, json_t *json, struct run *run)
{
    json_t *machine, *command, *placement, *groups, *sections, *item;
    TRY(unpack(json, "a run", "{so so so so so si si sF}", "machine", &machine, "command", &command,
               "placement", &placement, "groups", &groups, "sections", &sections, "exit_status",
               &run->exit_status, "signal", &run->signal, "seconds", &run->seconds));
    run->nominal_hz = json_number_value(json_object_get(json, "nominal_hz"));
    run->is_advised = json_is_true(json_object_get(json, "advised"));
    TRY(member_text(reader, json, "counted", &run->counted));
    TRY(read_identity(reader, json, run));
    TRY(read_machine(reader, machine, &run->machine));
    TRY(read_placement(reader, placement, run));
    if (!json_is_null(command))
        TRY(read_texts(reader, command, "the command", &run->command));
    size_t i;
    json_array_foreach (groups, i, item) {
        struct group *group = ARENA_APPEND(reader->arena, run->groups, run->group_count);
        if (!group)
            return error_no_memory();
        TRY(read_group(reader, item, group));
    }
    json_array_foreach (sections, i, item)
        TRY(read_outlined_section(reader, run, item));
    return read_findings(reader, json, run);
}

/* A timeline's last line describes the run again, and the intervals so far become its own. */
static int end_timeline(struct result_reader *reader, json_t *json)
{
    struct run *started = reader->open_timeline, ended = {0};
    if (!started)
        return error_set(EINVAL, "a timeline ends that never started");
    TRY(read_run(reader, json, &ended));
    if (ended.group_count != started->group_count)
        return malformed("the timeline's end");
    for (size_t i = 0; i < ended.group_count; i++)
        if (ended.groups[i].event_count != started->groups[i].event_count)
            return malformed("the timeline's end");
    for (size_t i = 0; i < ended.section_count; i++) {
        struct section *section = run_add_section(reader->result, started, 0, NULL);
        if (!section)
            return error_no_memory();
        *section = ended.sections[i];
    }
    ended.sections = started->sections;
    ended.section_count = started->section_count;
    *started = ended;
    reader->open_timeline = NULL;
    return 0;
}

static int read_document(struct result_reader *reader, json_t *document)
{
    const char *format = string_member(document, "format");
    if (!format && reader->open_timeline)
        return read_section(reader, reader->open_timeline, document);
    if (!format || strcmp(format, RESULT_FORMAT_NAME) != 0)
        return error_set(EINVAL, "it is not a stored result; `measure -o FILE.json` writes those");
    int version;
    json_t *runs, *json;
    TRY(unpack(document, "the result", "{si so}", "version", &version, "runs", &runs));
    if (version < 1 || version > RESULT_FORMAT_VERSION)
        return error_set(ENOTSUP,
                         "it has format version %d, and this Corewise reads up to %d; "
                         "use a newer release",
                         version, RESULT_FORMAT_VERSION);
    if (!json_array_size(runs))
        return error_set(EINVAL, "it holds no run");
    const char *stage = string_member(document, "timeline");
    if (stage && strcmp(stage, "end") == 0)
        return end_timeline(reader, json_array_get(runs, 0));
    size_t i;
    json_array_foreach (runs, i, json) {
        struct run *run = result_add_run(reader->result);
        if (!run)
            return error_no_memory();
        TRY(read_run(reader, json, run));
        reader->open_timeline = stage ? run : NULL;
    }
    return 0;
}

/* What a killed `measure -t` left is still worth reading. */
static int close_cut_timeline(struct result_reader *reader)
{
    struct run *run = reader->open_timeline;
    run->is_cut = true;
    if (run->section_count)
        run->seconds = run->sections[run->section_count - 1].end_time;
    const struct notice cut = {"timeline-cut", true,
                               .pattern = "The timeline is cut short, so it has no totals."};
    return run_add_notice(reader->result, run, &cut);
}

static int read_documents(struct result_reader *reader, const char *bytes, size_t size)
{
    size_t done = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    do {
        json_error_t error;
        reader->text = bytes + done;
        reader->text_size = size - done;
        json_t *document = outline_load(reader->text, reader->text_size, &error);
        bool at_end = !document && (size_t)error.position >= size - done;
        if (at_end && reader->open_timeline)
            break;
        if (at_end)
            return error_set(EINVAL, size ? "it is cut short" : "it is empty");
        if (!document)
            return error_set(EINVAL, "it is not a stored result, which is JSON (byte %zu: %s)",
                             done + (size_t)error.position, error.text);
        int result = read_document(reader, document);
        json_decref(document);
        TRY(result);
        done += (size_t)error.position;
        while (done < size && bytes[done] && strchr(" \t\r\n", bytes[done]))
            done++;
    } while (done < size);
    return reader->open_timeline ? close_cut_timeline(reader) : 0;
}

int result_read_json(struct cw_result *result, const char *bytes, size_t size)
{
    struct result_reader reader = {result, &result->arena,
                                   .counts_left = size * MOST_COUNTS_PER_BYTE};
    size_t run_count = result->run_count;
    int outcome = read_documents(&reader, bytes, size);
    if (outcome < 0)
        result->run_count = run_count;
    return outcome;
}

int result_read_file(struct cw_result *result, const char *path)
{
    struct arena scratch = {0};
    char *text;
    int outcome = file_read_text(&scratch, path, RESULT_MOST_BYTES, &text);
    if (outcome >= 0 && (outcome = result_read_json(result, text, strlen(text))) < 0)
        outcome = error_prefix(outcome, "cannot read %s", path);
    arena_release(&scratch);
    return outcome;
}
