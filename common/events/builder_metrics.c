/* Builds a group from the metrics of a vendor's table. Each event in them becomes a quantity. */
#include <string.h>
#include <strings.h>

#include "events/builder.h"
#include "events/event_text.h"
#include "events/metric_expression.h"
#include "events/names.h"
#include "events/table_map.h"
#include "support/text.h"

struct metric_builder {
    struct group_builder *builder;
    const struct encoder *encoder;
    struct metric_translator translator;
    /* Of the metric at hand. */
    const struct table_metric *metric;
    const char *unit_event; /* the first of its events on a shared unit, or NULL */
    bool has_core_events, sees_kernel;
    const char *note;
};

static const char *number_text(struct arena *arena, double number)
{
    char text[32];
    text_format(text, sizeof text, "%.15g", number);
    return arena_strdup(arena, text);
}

/* What cannot be encoded is a gap in the metrics that use it, and the others are still counted. */
static int encode_input(const struct metric_builder *state, const char *name,
                        struct encoding *encoding)
{
    const struct encoder *encoder = state->encoder;
    /* A hybrid model without its small cores has a PMU named cpu. */
    bool is_lone_kind = text_starts_with(name, "cpu_core/") && encoder->catalog->cores.count == 1 &&
                        strcmp(encoder->catalog->cores.items[0]->name, "cpu") == 0;
    const char *text =
        is_lone_kind ? arena_printf(encoder->arena, "cpu%s", strchr(name, '/')) : name;
    int found = text ? encode_text(encoder, text, encoding) : error_no_memory();
    if (found > 0 || found == -ENOMEM)
        return found;
    const char *reason = found ? arena_strdup(encoder->arena, cw_last_error())
                               : arena_printf(encoder->arena, "this machine has no event %s", name);
    *encoding =
        (struct encoding){.event = {name, .gap = gap_stated(encoder->catalog, reason, NULL)}};
    return reason ? 0 : error_no_memory();
}

static bool is_on_cores(const struct encoding *encoding)
{
    return encoding->pmu_event_count && !encoding->event.shared && encoding->pmu_events[0].pmu &&
           encoding->pmu_events[0].pmu->core;
}

static bool is_time_stamp_counter(const char *name)
{
    return strcmp(name, "TSC") == 0 || (text_starts_with(name, "msr/tsc") && strchr("/,", name[7]));
}

/* perf's modifier R asks for the time that an event holds up retirement, which needs sampling. */
static bool is_retire_latency(const char *name)
{
    return text_ends_with(name, ":R") || text_ends_with(name, "/R");
}

static bool is_event(const char *name)
{
    return *name != '#' && strcmp(name, "duration_time") != 0 && !is_time_stamp_counter(name) &&
           !is_retire_latency(name);
}

static int survey_inputs(struct metric_builder *state, const struct formula *formula)
{
    for (size_t i = 0; i < formula->name_count; i++) {
        struct encoding encoding;
        if (!is_event(formula->names[i]))
            continue;
        TRY(encode_input(state, formula->names[i], &encoding));
        if (encoding.event.shared && !state->unit_event)
            state->unit_event = formula->names[i];
        state->has_core_events |= is_on_cores(&encoding);
        state->sees_kernel |=
            encoding.modes & MODE_KERNEL || text_starts_with(formula->names[i], "msr/");
    }
    return 0;
}

static int add_quantity(struct metric_builder *state, const char *name,
                        const struct expansion *expansion, const char **replacement)
{
    if (!name || !(*replacement = formula_quote(state->encoder->arena, name)))
        return error_no_memory();
    return builder_add_quantity(state->builder, name, expansion);
}

static int add_gap(struct metric_builder *state, const char *name, const char *reason,
                   const char **replacement)
{
    struct expansion expansion = {.gap = gap_stated(state->encoder->catalog, reason, NULL)};
    return reason ? add_quantity(state, name, &expansion, replacement) : error_no_memory();
}

/*
 * The vendors count both modes. An event that is set against one in kernel mode must do so too,
 * and in a metric for one kind of core it stays on that kind.
 */
static int encode_as_meant(struct metric_builder *state, const char *name,
                           struct encoding *encoding)
{
    struct arena *arena = state->encoder->arena;
    TRY(encode_input(state, name, encoding));
    if (!is_on_cores(encoding))
        return 0;
    const char *meant = name;
    if (state->metric->pmus && encoding->pmu_event_count > 1 && !strpbrk(name, ":/"))
        meant = arena_printf(arena, "%s/%s/", state->metric->pmus, name);
    if (meant && state->sees_kernel && !encoding->modes)
        meant = arena_printf(arena, "%s%suk", meant, text_ends_with(meant, "/") ? "" : ":");
    return !meant ? error_no_memory() : meant == name ? 0 : encode_input(state, meant, encoding);
}

/* perf's expressions take the bare count of an event that has a scale, and times in seconds. */
static int add_event(struct metric_builder *state, const char *name, const char **replacement)
{
    struct arena *arena = state->encoder->arena;
    struct encoding encoding;
    struct expansion expansion;
    TRY(encode_as_meant(state, name, &encoding));
    TRY(expansion_of_event(arena, &encoding, &expansion));
    double divisor = name_listed("user_time,system_time", name) ? 1e9 : encoding.event.scale;
    if (expansion.event_count && divisor && divisor != 1) {
        const char *number = number_text(arena, divisor);
        if (!number ||
            !(expansion.formula = arena_printf(arena, "%s / %s", expansion.formula, number)))
            return error_no_memory();
    }
    return add_quantity(state, encoding.event.name, &expansion, replacement);
}

/*
 * The vendors divide by the number of sockets because they expect counts from all of them. A value
 * here may be of one socket, of those that the program uses, or of many hosts.
 */
static int add_units(struct metric_builder *state, size_t each, const char **replacement)
{
    struct arena *arena = state->encoder->arena;
    struct encoding encoding;
    struct expansion expansion;
    TRY(encode_input(state, state->unit_event, &encoding));
    TRY(expansion_of_event(arena, &encoding, &expansion));
    if (!(expansion.formula = arena_printf(arena, "num_units + 0 * %s", expansion.formula)))
        return error_no_memory();
    TRY(add_quantity(state, arena_printf(arena, "units of %s", state->unit_event), &expansion,
                     replacement));
    *replacement = each == 1 ? *replacement : arena_printf(arena, "(%zu * %s)", each, *replacement);
    return 0;
}

static int add_time_stamp_counter(struct metric_builder *state, const char **replacement)
{
    *replacement = "(nominal_hz * time)";
    if (!state->unit_event || state->has_core_events)
        return note_join(state->encoder->arena, &state->note,
                         "TSC is the nominal cycles of the elapsed time, not their sum over CPUs");
    TRY(add_units(state, 1, replacement));
    *replacement = arena_printf(state->encoder->arena, "(nominal_hz * time * %s)", *replacement);
    return 0;
}

/* How many boxes of one unit add up to the event. */
static int add_source_count(struct metric_builder *state, const char *event,
                            const char **replacement)
{
    struct encoding encoding;
    TRY(encode_input(state, event, &encoding));
    if (!encoding.pmu_event_count)
        return add_event(state, event, replacement);
    *replacement = number_text(state->encoder->arena, (double)encoding.pmu_event_count);
    return 0;
}

/* Before Linux 5.13, and on a saved machine without PMUs, only the CPU file knows the number. */
static int add_slots(struct metric_builder *state, const char **replacement)
{
    const struct catalog *catalog = state->encoder->catalog;
    const char *text = catalog->cores.count ? pmu_read(catalog->cores.items[0],
                                                       state->encoder->arena, "caps", "slots")
                                            : NULL;
    uint64_t slots;
    if (text && text_to_u64(text, &slots) && slots) {
        *replacement = number_text(state->encoder->arena, (double)slots);
        return 0;
    }
    static const char *const names[] = {"slots", "cycles"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct expansion expansion;
        int found = expand_quantity(state->builder->expander, names[i], &expansion);
        TRY(found);
        if (!found || !expansion.formula)
            return add_gap(state, "#slots", "this machine does not tell its slots", replacement);
        TRY(builder_add_quantity(state->builder, names[i], &expansion));
    }
    *replacement = "(slots / cycles)";
    return 0;
}

static int add_constant(struct metric_builder *state, const char *name, const char **replacement)
{
    struct arena *arena = state->encoder->arena;
    const struct cw_machine *machine = state->encoder->catalog->machine;
    size_t sockets = machine_domain_count(machine, 'S'), dies = machine_domain_count(machine, 'D');
    if (text_starts_with(name, SOURCE_COUNT))
        return add_source_count(state, name + strlen(SOURCE_COUNT), replacement);
    if (names_alike(name, "#slots"))
        return add_slots(state, replacement);
    if (state->unit_event && name_listed("#num_packages,#num_dies", name))
        return add_units(state, 1, replacement);
    if (state->unit_event && dies && names_alike(name, "#num_cores"))
        return add_units(state, machine->core_count / dies, replacement);
    size_t cpus = idset_count(&machine->online);
    size_t number = names_alike(name, "#num_packages")      ? sockets
                    : names_alike(name, "#num_dies")        ? dies
                    : names_alike(name, "#num_cores")       ? machine->core_count
                    : names_alike(name, "#num_cpus_online") ? cpus
                    : names_alike(name, "#num_cpus")        ? cpus + idset_count(&machine->offline)
                                                            : 0;
    *replacement =
        names_alike(name, "#system_tsc_freq") ? "nominal_hz" : number_text(arena, (double)number);
    if (number || names_alike(name, "#system_tsc_freq"))
        return 0;
    return add_gap(state, name, arena_printf(arena, "the constant %s is not known", name),
                   replacement);
}

static int add_retire_latency(struct metric_builder *state, const char *name,
                              const char **replacement)
{
    struct arena *arena = state->encoder->arena;
    size_t length = strlen(name) - 2;
    const char *slash = memchr(name, '/', length), *start = slash ? slash + 1 : name;
    const char *event = arena_strndup(arena, start, length - (size_t)(start - name));
    struct table found;
    TRY(event ? tables_find_event(&state->encoder->catalog->tables, arena, event, &found)
              : error_no_memory());
    for (size_t i = 0; i < found.event_count; i++) {
        if (found.events[i].retire_cycles > 0) {
            *replacement = number_text(arena, found.events[i].retire_cycles);
            return note_join(arena, &state->note,
                             "its latencies are the vendor's means, not measured");
        }
    }
    return add_gap(state, name, "it needs retirement latencies, which only sampling gives",
                   replacement);
}

static int replace_input(void *context, const char *name, const char **replacement)
{
    struct metric_builder *state = context;
    if (is_event(name))
        return add_event(state, name, replacement);
    if (*name == '#')
        return add_constant(state, name, replacement);
    if (is_time_stamp_counter(name))
        return add_time_stamp_counter(state, replacement);
    if (is_retire_latency(name))
        return add_retire_latency(state, name, replacement);
    *replacement = "time";
    return 0;
}

static int write_formula(struct metric_builder *state, const char *translated, const char **text)
{
    struct arena *arena = state->encoder->arena;
    struct formula formula;
    TRY(formula_parse(arena, translated, &formula));
    TRY(survey_inputs(state, &formula));
    TRY(formula_rewrite(arena, translated, replace_input, state, text));
    if (!state->metric->scale || state->metric->scale == 1)
        return 0;
    const char *scale = number_text(arena, state->metric->scale);
    return scale && (*text = arena_printf(arena, "%s * (%s)", scale, *text)) ? 0
                                                                             : error_no_memory();
}

static int add_metric(struct metric_builder *state, const struct table_metric *metric)
{
    const char *name = table_metric_title(state->encoder->arena, metric), *translated, *text;
    if (!name)
        return error_no_memory();
    if (group_find_metric(state->builder->group, name) != NO_INDEX)
        return 0;
    *state = (struct metric_builder){state->builder, state->encoder, state->translator,
                                     .metric = metric};
    TRY(metric_translate(&state->translator, metric, &translated));
    int result = write_formula(state, translated, &text);
    if (result >= 0)
        result = group_add_metric(state->builder->arena, state->builder->group,
                                  &(struct derived){name, {.text = text}, .note = state->note});
    return result < 0 ? error_prefix(result, "%s: %.200s", metric->path, metric->name) : 0;
}

static int refuse_metric(const struct table *table, struct arena *arena, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < table->metric_count; i++) {
        const char *groups = table->metrics[i].groups;
        suggestion_offer(&suggestion, table->metrics[i].name);
        for (char *rest = groups ? arena_strdup(arena, groups) : NULL; rest;)
            suggestion_offer(&suggestion, strsep(&rest, ","));
    }
    return name_unknown("metric or group of metrics", &suggestion, "measure -E metric: lists them");
}

static int add_named(struct metric_builder *state, const char *name)
{
    const struct table *table = &state->encoder->catalog->tables.parsed;
    bool is_known = false;
    for (size_t i = 0; i < table->metric_count; i++) {
        const struct table_metric *metric = &table->metrics[i];
        if (!names_alike(metric->name, name) && !name_listed(metric->groups, name))
            continue;
        is_known = true;
        TRY(add_metric(state, metric));
    }
    return is_known ? 0 : refuse_metric(table, state->encoder->arena, name);
}

static int need_metrics(struct catalog *catalog)
{
    struct tables *tables = &catalog->tables;
    TRY(catalog_need(catalog, CATALOG_TABLES));
    if (!tables->folder && tables->tree)
        return error_set(ENOENT, "%s has no table for this CPU (%s); a newer Linux may have one",
                         tables->tree, cpu_id_of(&catalog->machine->identity).text);
    if (!tables->folder)
        return error_set(ENOENT, "the vendors' metrics are not built in; name Linux's folder "
                                 "tools/perf/pmu-events with --tables, or put it on COREWISE_PATH");
    TRY(tables_need_metrics(tables));
    if (!tables->parsed.metric_count)
        return error_set(ENOENT, "%s has no metrics; a newer Linux may have some", tables->folder);
    return 0;
}

int build_metric_group(struct group_builder *builder, const char *names)
{
    const struct encoder *encoder = &builder->expander->encoder;
    struct metric_builder state = {builder, encoder, .translator.encoder = encoder};
    char *rest = arena_strdup(encoder->arena, names);
    if (!rest || !(builder->group->name = text_printable(builder->arena, names)))
        return error_no_memory();
    TRY(need_metrics(encoder->catalog));
    TRY(group_add_runtime(builder->arena, builder->group));
    while (rest)
        TRY(add_named(&state, text_trim(strsep(&rest, ","))));
    return 0;
}
