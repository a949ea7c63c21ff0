/* Reads a section, in the full or the dense form. These are nearly all of a stored result. */
#include <limits.h>
#include <math.h>

#include "results/store_format.h"
#include "results/store_reader.h"
#include "support/status.h"
#include "support/text.h"

/* Our own copy of the next string, or NULL for a null. */
static int read_text(struct result_reader *reader, const char *what, const char **text)
{
    struct json_word word;
    *text = NULL;
    if (json_scan_null(&reader->scan))
        return 0;
    TRY(json_scan_word(&reader->scan, what, &word));
    const char *raw = arena_strndup(reader->scan.scratch, word.text, word.length);
    *text = raw ? text_printable(&reader->unsettled.arena, raw) : NULL;
    return *text ? 0 : error_no_memory();
}

/* Sets `index` to the place of the next string among the names, or to `count`. */
static int read_name(struct json_scan *scan, const char *const *names, size_t count, size_t *index)
{
    struct json_word word;
    *index = count;
    if (json_scan_peek(scan) != '"')
        return json_scan_skip(scan);
    TRY(json_scan_word(scan, "a name", &word));
    for (size_t i = 0; i < count && *index == count; i++)
        *index = names[i] && word_is(word, names[i]) ? i : count;
    return 0;
}

static int read_seconds(struct json_scan *scan, const char *what, double *seconds)
{
    TRY(json_scan_number(scan, what, seconds));
    return *seconds < 0 ? malformed(what) : 0;
}

static int read_error(struct json_scan *scan, double *error)
{
    if (!json_scan_null(scan))
        TRY(json_scan_number(scan, "an error", error));
    *error = fabs(*error);
    return 0;
}

static int read_status(struct json_scan *scan, enum cw_status *status)
{
    struct json_word word;
    char name[32] = "";
    TRY(json_scan_word(scan, "a status", &word));
    memcpy(name, word.text, word.length < sizeof name ? word.length : 0);
    return status_from_name(name, status) ? 0 : malformed("a status");
}

static int read_own_gap(struct result_reader *reader, struct count *count)
{
    json_t *json;
    struct gap gap;
    TRY(json_scan_tree(&reader->scan, &json));
    int outcome = read_gap(json, &gap);
    count->gap = outcome >= 0 && gap.status ? &gap : NULL;
    if (outcome >= 0 && (outcome = count_keep(&reader->unsettled.arena, count)) < 0)
        count->gap = NULL;
    json_decref(json);
    return outcome;
}

/* Reads a count and notes that it was there. */
static int read_given(struct json_scan *scan, const char *what, uint64_t *number, bool *is_given)
{
    *is_given = !json_scan_null(scan);
    return *is_given ? json_scan_count(scan, what, number) : 0;
}

static int read_full_count(struct result_reader *reader, struct count *count)
{
    struct json_scan *scan = &reader->scan;
    struct json_word key;
    bool has_value = false, has_raw = false, has_running = false;
    uint64_t sensors = 0;
    int more;
    *count = (struct count){0};
    TRY(json_scan_open(scan, '{', "a count"));
    while ((more = json_scan_member(scan, &key)) > 0)
        TRY(word_is(key, "status")      ? read_status(scan, &count->status)
            : word_is(key, "count")     ? read_given(scan, "a count", &count->value, &has_value)
            : word_is(key, "wanted_ns") ? json_scan_count(scan, "wanted_ns", &count->wanted_ns)
            : word_is(key, "raw")       ? read_given(scan, "raw", &count->raw, &has_raw)
            : word_is(key, "running_ns")
                ? read_given(scan, "running_ns", &count->running_ns, &has_running)
            : word_is(key, "sensors") ? json_scan_count(scan, "sensors", &sensors)
            : word_is(key, "error")   ? read_error(scan, &count->error)
            : word_is(key, "gap")     ? read_own_gap(reader, count)
                                      : json_scan_skip(scan));
    TRY(more);
    bool is_exact = count->status == CW_STATUS_MEASURED;
    count->raw = has_raw && !is_exact ? count->raw : count->value;
    count->running_ns = has_running && !is_exact ? count->running_ns : count->wanted_ns;
    count->error = is_exact ? 0 : count->error;
    count->sensors = (unsigned)sensors;
    if (!count->status || sensors > UINT32_MAX || (status_has_number(count->status) && !has_value))
        return malformed("a count");
    return count->running_ns > count->wanted_ns ? malformed("running_ns") : 0;
}

/* The full form's "events": a count for each name. They mostly come in the group's order. */
static int read_named_counts(struct result_reader *reader, const struct group *group,
                             struct count *counts)
{
    struct json_word key;
    int more;
    TRY(json_scan_open(&reader->scan, '{', "a row"));
    for (size_t next = 0; (more = json_scan_member(&reader->scan, &key)) > 0; next++) {
        size_t tries = 0;
        for (; tries < group->event_count; tries++, next++) {
            next = next < group->event_count ? next : 0;
            if (word_is(key, group->events[next].name))
                break;
        }
        TRY(tries < group->event_count ? read_full_count(reader, &counts[next])
                                       : json_scan_skip(&reader->scan));
    }
    return more;
}

/* null, COUNT or [COUNT, NANOSECONDS] for a measured one, or the full form. */
static int read_dense_count(struct result_reader *reader, struct count *count)
{
    struct json_scan *scan = &reader->scan;
    uint64_t numbers[2] = {0};
    if (json_scan_null(scan))
        return 0;
    if (json_scan_peek(scan) == '{')
        return read_full_count(reader, count);
    if (json_scan_peek(scan) == '[') {
        size_t found = 0;
        int more;
        TRY(json_scan_open(scan, '[', "a count"));
        while ((more = json_scan_item(scan)) > 0 && found < LENGTH(numbers) &&
               !json_scan_null(scan))
            TRY(json_scan_count(scan, "a count", &numbers[found++]));
        TRY(more);
        if (more || found != LENGTH(numbers))
            return malformed("a count");
    } else {
        TRY(json_scan_count(scan, "a count", &numbers[0]));
    }
    *count = count_scaled(numbers[0], numbers[1], numbers[1]);
    return 0;
}

/* The dense form's "counts": a list in the order of the group's events, which may end early. */
static int read_listed_counts(struct result_reader *reader, const struct group *group,
                              struct count *counts)
{
    int more;
    TRY(json_scan_open(&reader->scan, '[', "a row"));
    for (size_t i = 0; (more = json_scan_item(&reader->scan)) > 0; i++) {
        if (i == group->event_count)
            return error_set(EINVAL, "a row has more counts than its group has events");
        TRY(read_dense_count(reader, &counts[i]));
    }
    return more;
}

static int read_cpu(struct json_scan *scan, int *cpu)
{
    double number;
    TRY(json_scan_number(scan, "a row's CPU", &number));
    if (fabs(number) > INT_MAX || number != floor(number))
        return malformed("a row's CPU");
    *cpu = (int)number;
    return 0;
}

static int read_row(struct result_reader *reader, const struct run *run, struct section *section)
{
    struct json_scan *scan = &reader->scan;
    const struct group *group = &run->groups[section->group];
    if (reader->counts_left < group->event_count)
        return error_set(
            EINVAL,
            "a row is malformed: the rows claim more than %d counts for each byte of the file",
            MOST_COUNTS_PER_BYTE);
    reader->counts_left -= group->event_count;
    struct row *row = section_add_row(&reader->unsettled, run, section, SCOPE_WHOLE, NULL);
    if (!row)
        return error_no_memory();
    const char *scope = NULL;
    size_t kind = LENGTH(scope_kind_names);
    bool has_counts = false;
    struct json_word key;
    int more;
    row->seconds = -1;
    TRY(json_scan_open(scan, '{', "a row"));
    while ((more = json_scan_member(scan, &key)) > 0) {
        has_counts |= word_is(key, "counts") || word_is(key, "events");
        row->is_detail |= word_is(key, "detail") && json_scan_peek(scan) == 't';
        TRY(word_is(key, "scope") ? read_text(reader, "a row's scope", &scope)
            : word_is(key, "kind")
                ? read_name(scan, scope_kind_names, LENGTH(scope_kind_names), &kind)
            : word_is(key, "seconds")       ? read_seconds(scan, "a row's time", &row->seconds)
            : word_is(key, "cpu")           ? read_cpu(scan, &row->cpu)
            : word_is(key, "calls")         ? json_scan_count(scan, "calls", &row->calls)
            : word_is(key, "counts")        ? read_listed_counts(reader, group, row->counts)
            : word_is(key, "events")        ? read_named_counts(reader, group, row->counts)
            : word_is(key, "cgroup")        ? read_text(reader, "cgroup", &row->cgroup)
            : word_is(key, "job")           ? read_text(reader, "job", &row->job)
            : word_is(key, "seconds_error") ? read_error(scan, &row->time_error)
                                            : json_scan_skip(scan));
    }
    TRY(more);
    if (kind == LENGTH(scope_kind_names))
        return malformed("a row's kind");
    if (!scope || !has_counts || row->seconds < 0)
        return malformed("a row");
    row->kind = (enum scope_kind)kind;
    row->scope = kind == SCOPE_WHOLE ? row->scope : scope;
    return 0;
}

static int read_rows(struct result_reader *reader, const struct run *run, struct section *section)
{
    int more;
    TRY(json_scan_open(&reader->scan, '[', "a section"));
    while ((more = json_scan_item(&reader->scan)) > 0)
        TRY(read_row(reader, run, section));
    return more;
}

static int read_end_time(struct json_scan *scan, struct section *section)
{
    section->is_interval = !json_scan_null(scan);
    return section->is_interval ? json_scan_number(scan, "a section's time", &section->end_time)
                                : 0;
}

/* A kind that only a later release knows leaves an ordinary region. */
static int read_section_member(struct result_reader *reader, struct json_word key,
                               struct section *section)
{
    struct json_scan *scan = &reader->scan;
    size_t index;
    if (word_is(key, "sampled")) {
        TRY(read_name(scan, sampled_kind_names, SAMPLED_KINDS, &index));
        section->sampled = index < SAMPLED_KINDS ? (enum sampled_kind)index : NOT_SAMPLED;
        return 0;
    }
    if (word_is(key, "automatic")) {
        TRY(read_name(scan, origin_names, ORIGIN_COUNT, &index));
        section->origin = index < ORIGIN_COUNT ? (enum origin)index : ORIGIN_PROGRAM;
        return 0;
    }
    if (word_is(key, "exceeds_parent"))
        section->exceeds_parent = json_scan_peek(scan) == 't';
    return word_is(key, "seconds")      ? read_seconds(scan, "a section", &section->seconds)
           : word_is(key, "time")       ? read_end_time(scan, section)
           : word_is(key, "wall_clock") ? json_scan_number(scan, "wall_clock", &section->wall_clock)
           : word_is(key, "region")     ? read_text(reader, "region", &section->region)
           : word_is(key, "parent")     ? read_text(reader, "parent", &section->parent)
           : word_is(key, "note")       ? read_text(reader, "note", &section->note)
           : word_is(key, "library")    ? read_text(reader, "library", &section->library)
           : word_is(key, "seconds_error") ? read_error(scan, &section->time_error)
                                           : json_scan_skip(scan);
}

static int read_group_number(struct json_scan *scan, const struct run *run, struct section *section)
{
    uint64_t group = UINT64_MAX;
    TRY(json_scan_count(scan, "a section", &group));
    if (group >= run->group_count || section->group != NO_INDEX)
        return malformed("a section");
    section->group = group;
    return 0;
}

int read_section(struct result_reader *reader, struct run *run)
{
    struct json_scan *scan = &reader->scan;
    struct section section = {.group = NO_INDEX, .seconds = -1};
    const char *early_rows = NULL; /* they cannot be read before the group is known */
    bool has_rows = false;
    struct json_word key;
    int more;
    TRY(json_scan_open(scan, '{', "a section"));
    while ((more = json_scan_member(scan, &key)) > 0) {
        bool is_rows = word_is(key, "rows"), is_early = is_rows && section.group == NO_INDEX;
        if (is_rows && has_rows)
            return error_set(EINVAL, "a section is malformed: it has \"rows\" twice");
        has_rows |= is_rows;
        early_rows = is_early ? scan->at : early_rows;
        TRY(is_early                ? json_scan_skip(scan)
            : is_rows               ? read_rows(reader, run, &section)
            : word_is(key, "group") ? read_group_number(scan, run, &section)
                                    : read_section_member(reader, key, &section));
    }
    TRY(more);
    if (section.group == NO_INDEX || section.seconds < 0 || !has_rows)
        return malformed("a section");
    if (early_rows) {
        const char *end = scan->at;
        scan->at = early_rows;
        TRY(read_rows(reader, run, &section));
        scan->at = end;
    }
    if (!section.region) {
        section.sampled = NOT_SAMPLED;
        section.origin = ORIGIN_PROGRAM;
    }
    return ARENA_PUSH(&reader->unsettled.arena, run->sections, run->section_count, section);
}
