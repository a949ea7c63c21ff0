/* Writes runs and sections as JSON. analysis/export_json.c puts them into a whole file. */
#include <inttypes.h>
#include <math.h>

#include "launch/audit_json.h"
#include "results/store.h"
#include "results/store_format.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"

const char *const scope_kind_names[] = {
    [SCOPE_CPU] = "cpu", [SCOPE_THREAD] = "thread", [SCOPE_UNIT] = "unit",
    [SCOPE_BOX] = "box", [SCOPE_CGROUP] = "cgroup", [SCOPE_WHOLE] = "whole",
};

const char *const sampled_kind_names[] = {
    [SAMPLED_FUNCTION] = "function", [SAMPLED_LIBRARY] = "library"};

const char *const origin_names[ORIGIN_COUNT] = {[ORIGIN_OPENMP] = "openmp",
                                                [ORIGIN_MPI] = "mpi",
                                                [ORIGIN_MPI_START_UP] = "mpi-start-up",
                                                [ORIGIN_OUTSIDE_MPI] = "outside-mpi",
                                                [ORIGIN_KOKKOS] = "kokkos"};

const char *const ceiling_names[] = {
    [CEILING_DP] = "DP", [CEILING_SP] = "SP", [CEILING_L1] = "L1",
    [CEILING_L2] = "L2", [CEILING_L3] = "L3", [CEILING_DRAM] = "DRAM"};

/* jansson's integers are signed, so the upper half of the range goes as decimal text. */
static json_t *exact(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_sprintf("%" PRIu64, count);
}

static json_t *text_or_null(const char *text)
{
    struct arena scratch = {0};
    json_t *json = text ? json_string(text_printable(&scratch, text)) : json_null();
    arena_release(&scratch);
    return json;
}

static json_t *with_text(json_t *object, const char *key, const char *text)
{
    return text ? with_member(object, key, text_or_null(text)) : object;
}

static json_t *with_error(json_t *object, const char *key, double error)
{
    return error && isfinite(error) ? with_member(object, key, json_real(error)) : object;
}

json_t *value_to_json(const struct value *value)
{
    char digits[EXACT_TEXT_SIZE];
    json_t *number = !status_has_number(value->status) ? json_null()
                     : value->is_count                 ? exact(value->count)
                     : value_exact_text(value, digits) ? json_string(digits)
                                                       : json_real(value->number);
    json_t *json = json_pack("{ss so}", "status", cw_status_name(value->status), "value", number);
    if (value->status == CW_STATUS_PARTIAL)
        json = with_text(json, "note", value->note);
    json = with_error(json, "error", value->margin);
    return status_has_number(value->status) && value->coverage < 1
               ? with_member(json, "coverage", json_real(value->coverage))
               : json;
}

static json_t *with_caveats(json_t *json, const char *note, const struct gap *gap)
{
    json = with_text(json, "note", note);
    if (!gap->status)
        return json;
    return with_member(json, "gap",
                       json_pack("{ss so so}", "status", cw_status_name(gap->status), "reason",
                                 text_or_null(gap->reason), "remedy", text_or_null(gap->remedy)));
}

static json_t *count_to_json(const struct count *count)
{
    json_t *json = json_pack("{ss so}", "status", cw_status_name(count->status), "count",
                             status_has_number(count->status) ? exact(count->value) : json_null());
    if (status_has_number(count->status) && count->raw != count->value)
        json = with_member(json, "raw", exact(count->raw));
    json = with_error(json, "error", count->error);
    if (count->sensors)
        json = with_member(json, "sensors", json_integer(count->sensors));
    if (count->gap)
        json = with_caveats(json, NULL, count->gap);
    if (count->running_ns < count->wanted_ns)
        json = with_member(json, "running_ns", exact(count->running_ns));
    return count->wanted_ns ? with_member(json, "wanted_ns", exact(count->wanted_ns)) : json;
}

json_t *statistic_to_json(const struct sheet *sheet, enum statistic statistic)
{
    json_t *kinds[] = {[LINE_EVENT] = json_object(), [LINE_METRIC] = json_object()};
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        if (line->statistics[statistic].status)
            kinds[line->kind] = with_member(kinds[line->kind], line->name,
                                            value_to_json(&line->statistics[statistic]));
    }
    return json_pack("{so so}", "events", kinds[LINE_EVENT], "metrics", kinds[LINE_METRIC]);
}

static json_t *row_head_to_json(const struct section *section, const struct row *row)
{
    json_t *json = json_pack("{ss ss sf}", "scope", row->scope, "kind", scope_kind_names[row->kind],
                             "seconds", row->seconds);
    if (row->cpu >= 0)
        json = with_member(json, "cpu", json_integer(row->cpu));
    json = with_text(with_text(json, "cgroup", row->cgroup), "job", row->job);
    if (row->is_detail)
        json = with_member(json, "detail", json_true());
    json = with_error(json, "seconds_error", row->time_error);
    if (section->region && !section->sampled)
        json = with_member(json, "calls", exact(row->calls));
    return json;
}

static json_t *row_to_json(const struct group *group, const struct section *section,
                           const struct row *row, const struct values *values)
{
    json_t *json = row_head_to_json(section, row);
    json_t *counts = json_object(), *metrics = json_object();
    for (size_t i = 0; i < group->event_count; i++)
        if (row->counts[i].status)
            counts = with_member(counts, group->events[i].name, count_to_json(&row->counts[i]));
    for (size_t i = 0; i < group->metric_count && row->kind != SCOPE_WHOLE; i++)
        if (values->metrics[i].status)
            metrics =
                with_member(metrics, group->metrics[i].name, value_to_json(&values->metrics[i]));
    return with_member(with_member(json, "events", counts), "metrics", metrics);
}

static json_t *section_head_to_json(const struct section *section)
{
    json_t *json = json_pack("{sI so so sf}", "group", (json_int_t)section->group, "region",
                             text_or_null(section->region), "time",
                             section->is_interval ? json_real(section->end_time) : json_null(),
                             "seconds", section->seconds);
    json = with_text(with_text(json, "parent", section->parent), "note", section->note);
    json = with_text(json, "sampled", sampled_kind_names[section->sampled]);
    json = with_text(json, "automatic", origin_names[section->origin]);
    json = with_text(json, "library", section->library);
    if (section->wall_clock)
        json = with_member(json, "wall_clock", json_real(section->wall_clock));
    json = with_error(json, "seconds_error", section->time_error);
    if (section->exceeds_parent)
        json = with_member(json, "exceeds_parent", json_true());
    return json;
}

static json_t *section_with_scratch(struct arena *scratch, const struct run *run,
                                    const struct section *section)
{
    const struct group *group = &run->groups[section->group];
    struct values values;
    struct sheet sheet;
    if (values_new(scratch, group, &values) < 0 ||
        sheet_of_section(scratch, run, section, &sheet) < 0)
        return NULL;
    json_t *json = section_head_to_json(section);
    json_t *rows = json_array();
    for (size_t i = 0; i < section->row_count; i++) {
        evaluate_row(run, section, &section->rows[i], &values);
        rows = appended(rows, row_to_json(group, section, &section->rows[i], &values));
    }
    json = with_member(json, "rows", rows);
    for (enum statistic statistic = 0; statistic < STAT_COUNT; statistic++)
        json = with_member(json, statistic_name(statistic), statistic_to_json(&sheet, statistic));
    return json;
}

json_t *section_to_json(const struct run *run, const struct section *section)
{
    struct arena scratch = {0};
    json_t *json = section_with_scratch(&scratch, run, section);
    arena_release(&scratch);
    return json;
}

static json_t *count_to_dense_json(const struct count *count)
{
    if (!count->status)
        return json_null();
    if (count->status != CW_STATUS_MEASURED || count->gap || count->sensors)
        return count_to_json(count);
    return count->wanted_ns ? json_pack("[oo]", exact(count->value), exact(count->wanted_ns))
                            : exact(count->value);
}

json_t *section_to_dense_json(const struct run *run, const struct section *section)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < section->row_count; i++) {
        const struct row *row = &section->rows[i];
        size_t length = run->groups[section->group].event_count;
        while (length && !row->counts[length - 1].status)
            length--;
        json_t *counts = json_array();
        for (size_t event = 0; event < length; event++)
            counts = appended(counts, count_to_dense_json(&row->counts[event]));
        rows = appended(rows, with_member(row_head_to_json(section, row), "counts", counts));
    }
    return with_member(section_head_to_json(section), "rows", rows);
}

static json_t *derived_to_json(const struct derived *items, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *json =
            json_pack("{ss ss?}", "name", items[i].name, "formula", items[i].formula.text);
        const struct tree_place *share = &items[i].share;
        if (share->path)
            json = with_member(json, "tree",
                               json_pack("{ss ss* sf}", "path", share->path, "meaning",
                                         share->meaning, "above", share->threshold));
        if (items[i].is_largest)
            json = with_member(json, "largest", json_true());
        if (items[i].is_memory_bandwidth)
            json = with_member(json, "memory_bandwidth", json_true());
        array = appended(array, with_caveats(json, items[i].note, &items[i].gap));
    }
    return array;
}

static json_t *group_to_json(const struct group *group)
{
    json_t *events = json_array();
    for (size_t i = 0; i < group->event_count; i++) {
        const struct event *event = &group->events[i];
        json_t *json =
            json_pack("{ss ss* ss* sf sb}", "name", event->name, "alias", event->alias, "unit",
                      event->unit, "scale", event->scale, "shared", event->shared);
        if (event->is_helper)
            json = with_member(json, "helper", json_true());
        if (event->is_gauge)
            json = with_member(json, "gauge", json_true());
        events = appended(events, with_caveats(json, event->note, &event->gap));
    }
    return json_pack("{ss ss* sb so so so}", "name", group->name, "summary", group->summary,
                     "event_list", group->is_event_list, "events", events, "quantities",
                     derived_to_json(group->quantities, group->quantity_count), "metrics",
                     derived_to_json(group->metrics, group->metric_count));
}

static json_t *machine_to_json(const struct machine_summary *machine)
{
    json_t *domains = json_object(), *cores = json_array();
    for (size_t i = 0; i < machine->domain_count; i++)
        domains = with_text(domains, machine->domains[i].name, machine->domains[i].cpus);
    for (size_t i = 0; i < machine->core_count; i++)
        cores = appended(cores, json_string(machine->cores[i]));
    return json_pack("{ss? ss? ss? si si so so}", "architecture", machine->architecture, "brand",
                     machine->brand, "family", machine->family, "sockets", (int)machine->sockets,
                     "nodes", (int)machine->nodes, "domains", domains, "cores", cores);
}

static json_t *placement_to_json(const struct run *run)
{
    json_t *cpus = numbers_to_json(run->cpus.cpus, run->cpus.count);
    return json_pack("{so so sb so so}", "expression", text_or_null(run->expression), "cpus", cpus,
                     "pinned", run->pinned, "memory", text_or_null(run->memory), "inherited",
                     text_or_null(run->inherited));
}

static json_t *command_to_json(const char *const *command)
{
    json_t *words = command ? json_array() : json_null();
    for (; command && *command; command++)
        words = appended(words, text_or_null(*command));
    return words;
}

json_t *figures_to_json(const struct notice *notice)
{
    json_t *figures = json_object();
    for (size_t i = 0; i < notice_figure_count(notice); i++) {
        const struct figure *figure = &notice->figures[i];
        figures = with_member(figures, figure->name,
                              figure->word               ? json_string(figure->word)
                              : isfinite(figure->number) ? json_real(figure->number)
                                                         : json_null());
    }
    return figures;
}

/* "text" is for readers; the pattern and the decimals let us word a range over several runs. */
static json_t *notice_to_json(const struct notice *notice)
{
    struct arena scratch = {0};
    json_t *json =
        json_pack("{sb ss}", "warning", notice->is_warning, "text", notice_text(&scratch, notice));
    arena_release(&scratch);
    if (!notice->code)
        return json;
    json_t *figures = figures_to_json(notice), *decimals = json_object();
    for (size_t i = 0; i < notice_figure_count(notice); i++) {
        const struct figure *figure = &notice->figures[i];
        if (figure->decimals)
            decimals = with_member(decimals, figure->name, json_integer(figure->decimals));
    }
    json = with_text(with_text(json, "code", notice->code), "pattern", notice->pattern);
    return with_member(with_member(json, "figures", figures), "decimals", decimals);
}

static json_t *with_findings(json_t *json, const struct run *run)
{
    json_t *notices = json_array(), *ceilings = json_array();
    for (size_t i = 0; i < run->notice_count; i++)
        notices = appended(notices, notice_to_json(&run->notices[i]));
    for (size_t i = 0; i < run->ceiling_count; i++) {
        const struct ceiling *ceiling = &run->ceilings[i];
        ceilings = appended(ceilings, json_pack("{ss ss sf ss? si}", "name", ceiling->name, "unit",
                                                ceiling->is_bandwidth ? "bytes/s" : "FLOP/s",
                                                "rate", ceiling->rate, "kernel", ceiling->kernel,
                                                "cpus", (int)ceiling->cpu_count));
    }
    return with_member(with_member(json, "notices", notices), "ceilings", ceilings);
}

static json_t *common_member_to_json(const struct run *run, enum common_member member)
{
    if (member != COMMON_GROUPS)
        return member == COMMON_MACHINE ? machine_to_json(&run->machine)
                                        : command_to_json(run->command);
    json_t *groups = json_array();
    for (size_t i = 0; i < run->group_count; i++)
        groups = appended(groups, group_to_json(&run->groups[i]));
    return groups;
}

/* Runs that one thread has read share the memory of what they have alike. Others are compared. */
static json_t *member_or_same(const struct run *run, const struct run *before,
                              enum common_member member)
{
    bool is_same =
        before && (member == COMMON_GROUPS
                       ? run->groups == before->groups && run->group_count == before->group_count
                   : member == COMMON_MACHINE
                       ? run->machine.cores && run->machine.cores == before->machine.cores
                       : run->command == before->command);
    json_t *json = is_same ? NULL : common_member_to_json(run, member);
    if (before && !is_same) {
        json_t *earlier = common_member_to_json(before, member);
        is_same = json_equal(json, earlier);
        json_decref(earlier);
    }
    if (!is_same)
        return json;
    json_decref(json);
    return json_string(SAME_AS_BEFORE);
}

json_t *run_head_to_json(const struct run *run, const struct run *before)
{
    json_t *json = json_pack(
        "{so so so si ss? so so si si so so sf so so}", "host", text_or_null(run->host), "rank",
        run->rank >= 0 ? json_integer(run->rank) : json_null(), "rank_count",
        run->rank_count ? json_integer(run->rank_count) : json_null(), "repeat", (int)run->repeat,
        "started", run->started, "machine", member_or_same(run, before, COMMON_MACHINE), "command",
        member_or_same(run, before, COMMON_COMMAND), "exit_status", run->exit_status, "signal",
        run->signal, "placement", placement_to_json(run), "counted", text_or_null(run->counted),
        "seconds", run->seconds, "nominal_hz",
        run->nominal_hz > 0 ? json_real(run->nominal_hz) : json_null(), "groups",
        member_or_same(run, before, COMMON_GROUPS));
    json = with_text(json, "launch", run->launch);
    if (run->audit)
        json = with_member(json, "audit", audit_to_json(run->audit));
    if (run->profile)
        json = with_member(json, "profile", profile_to_json(run->profile));
    if (run->is_advised)
        json = with_member(json, "advised", json_true());
    if (run->variant)
        json = with_text(with_member(json, "variant", json_integer(run->variant)), "variant_label",
                         run->variant_label);
    if (run->is_compared)
        json = with_member(json, "compared", json_true());
    if (run->waiting_share > 0)
        json = with_member(json, "waiting_share", json_real(run->waiting_share));
    if (run->pin_command)
        json = with_text(with_text(json, "pin_command", run->pin_command), "purpose", run->purpose);
    if (run->step)
        json = with_member(json, "step", json_integer(run->step));
    return with_findings(json, run);
}
