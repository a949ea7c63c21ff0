#include "analysis/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/error.h"
#include "support/status.h"

static const double WATCHED_SHARE = 0.9;
static const struct gap some_ranks = {CW_STATUS_PARTIAL,
                                      "the total is over the ranks that count it", NULL};
static const char not_everywhere[] = "not all ranks count it";

static const struct group *group_of(const struct part *part)
{
    return &part->run->groups[part->section->group];
}

/* Ranks mostly agree, so each lookup tries the same index first. */
static size_t event_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->event_count && strcmp(group->events[guess].name, name) == 0
               ? guess
               : group_find_event(group, name);
}

static size_t quantity_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->quantity_count && strcmp(group->quantities[guess].name, name) == 0
               ? guess
               : group_find_quantity(group, name);
}

static size_t metric_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->metric_count && strcmp(group->metrics[guess].name, name) == 0
               ? guess
               : group_find_metric(group, name);
}

/* Adds what `all` lacks of `group`. It starts as a view of the first group, and is copied then. */
static int widen(struct arena *arena, struct group *all, bool *is_copy, const struct group *group)
{
    size_t total = group->event_count + group->quantity_count + group->metric_count;
    for (size_t i = 0; i < total; i++) {
        size_t quantity = i - group->event_count, metric = quantity - group->quantity_count;
        bool is_event = i < group->event_count;
        bool is_quantity = !is_event && quantity < group->quantity_count;
        size_t found = is_event      ? event_in(all, group->events[i].name, i)
                       : is_quantity ? quantity_in(all, group->quantities[quantity].name, quantity)
                                     : metric_in(all, group->metrics[metric].name, metric);
        if (found != NO_INDEX)
            continue;
        if (!*is_copy)
            TRY(group_copy(arena, all, (const struct group[]){*all}));
        *is_copy = true;
        TRY(is_event      ? group_add_event(arena, all, &group->events[i])
            : is_quantity ? group_add_quantity(arena, all, &group->quantities[quantity])
                          : group_add_metric(arena, all, &group->metrics[metric]));
    }
    return 0;
}

/* One column: a rank's own counts, or a shared unit's. */
struct share {
    const struct part *part;
    const struct row *unit;
    bool is_complete;    /* of a unit */
    bool host_has_units; /* of a rank */
};

static int by_host(const void *a, const void *b)
{
    const struct share *x = a, *y = b;
    return (x->part->host > y->part->host) - (x->part->host < y->part->host);
}

static int by_unit_then_worth(const void *a, const void *b)
{
    const struct share *x = a, *y = b;
    if (by_host(a, b))
        return by_host(a, b);
    int order = strverscmp(x->unit->scope, y->unit->scope);
    if (order || x->is_complete != y->is_complete)
        return order ? order : y->is_complete - x->is_complete;
    if (x->unit->seconds != y->unit->seconds)
        return x->unit->seconds > y->unit->seconds ? -1 : 1;
    return (x->part > y->part) - (x->part < y->part);
}

static bool has_no_hole(const struct group *group, const struct row *row)
{
    for (size_t i = 0; i < group->event_count; i++)
        if (status_is_missing(row->counts[i].status))
            return false;
    return true;
}

/*
 * Lists each rank, then each shared unit once. Several ranks may have read one unit; the reading
 * that took longest includes the others', so that one is kept.
 */
static int list_shares(struct arena *arena, const struct topic *topic, struct share **shares,
                       size_t *count)
{
    size_t most = topic->part_count, found = topic->part_count;
    for (size_t i = 0; i < topic->part_count; i++)
        for (size_t j = 0; j < topic->parts[i].section->row_count; j++)
            most += topic->parts[i].section->rows[j].kind == SCOPE_UNIT;
    struct share *all = *shares = ARENA_NEW(arena, struct share, most);
    if (!all)
        return error_no_memory();
    for (size_t i = 0; i < topic->part_count; i++) {
        const struct part *part = all[i].part = &topic->parts[i];
        for (size_t j = 0; j < part->section->row_count; j++) {
            const struct row *row = &part->section->rows[j];
            if (row->kind == SCOPE_UNIT)
                all[found++] =
                    (struct share){part, row, .is_complete = has_no_hole(group_of(part), row)};
        }
    }
    *count = topic->part_count;
    qsort(all + *count, most - *count, sizeof *all, by_unit_then_worth);
    for (size_t i = *count; i < most; i++) {
        const struct share *last = *count > topic->part_count ? &all[*count - 1] : NULL;
        if (!last || last->part->host != all[i].part->host ||
            strcmp(last->unit->scope, all[i].unit->scope) != 0)
            all[(*count)++] = all[i];
    }
    for (size_t i = 0; i < topic->part_count; i++)
        all[i].host_has_units = bsearch(&all[i], all + topic->part_count,
                                        *count - topic->part_count, sizeof *all, by_host);
    return 0;
}

struct totals {
    struct group group; /* every name that any rank has */
    struct count_sum *events;
    bool *is_partial; /* of each event */
    struct values total, column, own;
    struct count *counts;
    uint64_t calls;
};

static struct count own_count(const struct share *share, size_t event)
{
    if (share->unit)
        return share->unit->counts[event];
    const struct event *described = &group_of(share->part)->events[event];
    /* This rank left the unit to another one, whose result is here. */
    if (described->shared && share->host_has_units &&
        described->gap.status == CW_STATUS_NOT_COUNTED)
        return (struct count){0};
    const struct section *section = share->part->section;
    struct count_sum sum = {0};
    bool in_unit = false;
    for (size_t i = 0; i < section->row_count; i++) {
        const struct row *row = &section->rows[i];
        if (row->kind == SCOPE_UNIT || row->kind == SCOPE_BOX)
            in_unit |= row->counts[event].status != CW_STATUS_NONE;
        else if (!row->is_detail)
            count_sum_add(&sum, &row->counts[event]);
    }
    struct count count = count_sum_result(&sum);
    if (!count.status && !in_unit && status_is_missing(described->gap.status))
        count.status = described->gap.status;
    return count;
}

static void add_value(struct value *sum, const struct value *part, bool keeps_largest)
{
    if (!sum->status) {
        *sum = *part;
    } else if (part->status) {
        value_absorb_quality(sum, part);
        sum->sensors += part->sensors;
        if (part->sensors)
            sum->number += (part->number - sum->number) * part->sensors / sum->sensors;
        else
            sum->number =
                keeps_largest ? fmax(sum->number, part->number) : sum->number + part->number;
        sum->number = status_has_number(sum->status) ? sum->number : NAN;
    }
}

/* Evaluates a share by its own group's formulas, into totals->column, and adds it to the total. */
static void add_share(struct totals *totals, const struct share *share)
{
    const struct group *own = group_of(share->part), *all = &totals->group;
    const struct section *section = share->part->section;
    for (size_t i = 0; i < own->event_count; i++)
        totals->counts[i] = own_count(share, i);
    struct circumstances circumstances =
        circumstances_of(share->part->run, share->unit ? share->unit->seconds : section->seconds);
    circumstances.time_error = section->time_error;
    circumstances.units_only = share->unit;
    evaluate_counts(own, &circumstances, totals->counts, &totals->own);

    for (size_t i = 0; i < all->event_count; i++) {
        size_t event = event_in(own, all->events[i].name, i);
        totals->column.events[i] =
            event == NO_INDEX ? (struct value){0} : totals->own.events[event];
        totals->is_partial[i] |= event == NO_INDEX;
        if (event != NO_INDEX)
            count_sum_add(&totals->events[i], &totals->counts[event]);
        if (status_is_worse(totals->column.events[i].status, totals->total.events[i].status))
            totals->total.events[i] = totals->column.events[i];
    }
    const struct value absent = {CW_STATUS_UNSUPPORTED, .number = NAN, .note = not_everywhere};
    for (size_t i = 0; i < all->quantity_count; i++) {
        size_t quantity = quantity_in(own, all->quantities[i].name, i);
        add_value(&totals->total.quantities[i],
                  quantity == NO_INDEX ? &absent : &totals->own.quantities[quantity],
                  all->quantities[i].is_largest);
    }
    for (size_t i = 0; i < all->metric_count; i++) {
        size_t metric = metric_in(own, all->metrics[i].name, i);
        totals->column.metrics[i] =
            metric == NO_INDEX ? (struct value){0} : totals->own.metrics[metric];
    }
    totals->calls += share->unit ? 0 : section_calls(section);
}

static void finish_total(struct totals *totals, const struct topic *topic)
{
    for (size_t i = 0; i < totals->group.event_count; i++) {
        /* So far the total holds the worst share's value, which has the reason if there is one. */
        struct count count = count_sum_result(&totals->events[i]);
        if (!status_has_number(count.status))
            continue;
        count = count_with_gap(count, totals->is_partial[i] ? &some_ranks : NULL);
        totals->total.events[i] = evaluate_event(&totals->group.events[i], &count);
    }
    struct circumstances circumstances = circumstances_of(topic->parts[0].run, topic->seconds);
    circumstances.time_error = margin_of_largest(topic->time_error, topic->part_count);
    circumstances.is_one_rank &= topic->part_count == 1;
    circumstances.nominal_hz = 0;
    for (size_t i = 0; i < topic->part_count; i++) {
        double hz = topic->parts[i].run->nominal_hz;
        circumstances.nominal_hz += hz > 0 ? hz / (double)topic->part_count : -INFINITY;
    }
    evaluate_metrics(&totals->group, &circumstances, &totals->total);
}

static int totals_new(struct arena *arena, const struct topic *topic, struct totals *totals)
{
    struct group all = *group_of(&topic->parts[0]);
    bool is_copy = false;
    for (size_t i = 1; i < topic->part_count; i++)
        TRY(widen(arena, &all, &is_copy, group_of(&topic->parts[i])));
    *totals = (struct totals){.group = all,
                              .events = ARENA_NEW(arena, struct count_sum, all.event_count),
                              .is_partial = ARENA_NEW(arena, bool, all.event_count),
                              .counts = ARENA_NEW(arena, struct count, all.event_count)};
    if (!totals->events || !totals->is_partial || !totals->counts)
        return error_no_memory();
    TRY(values_new(arena, &all, &totals->total));
    TRY(values_new(arena, &all, &totals->column));
    return values_new(arena, &all, &totals->own);
}

/* One rank reads a host's units, and only for as long as it is itself running or in the region. */
static bool outlasts_units(const struct share *shares, size_t rank_count, size_t count)
{
    for (const struct share *rank = shares; rank < shares + rank_count; rank++) {
        const struct share *unit =
            bsearch(rank, shares + rank_count, count - rank_count, sizeof *shares, by_host);
        if (unit && unit->unit->seconds < WATCHED_SHARE * rank->part->section->seconds)
            return true;
    }
    return false;
}

static int note_short_watch(struct arena *arena, struct group *group)
{
    TRY(group_copy(arena, group, (const struct group[]){*group}));
    for (size_t i = 0; i < group->event_count; i++)
        if (group->events[i].shared)
            TRY(note_join(arena, &group->events[i].note,
                          "the counts of shared units are too low, as other ranks took longer than "
                          "the one that read them"));
    return 0;
}

int sheet_by_rank(struct arena *arena, const struct topic *topic, struct sheet *sheet)
{
    struct totals totals;
    struct share *shares;
    size_t count;
    TRY(totals_new(arena, topic, &totals));
    TRY(list_shares(arena, topic, &shares, &count));
    if (outlasts_units(shares, topic->part_count, count))
        TRY(note_short_watch(arena, &totals.group));
    TRY(sheet_new(arena, &totals.group, topic->region && !topic->sampled, count, sheet));
    for (size_t i = 0; i < count; i++) {
        const struct share *share = &shares[i];
        const struct run *run = share->part->run;
        sheet->columns[i] = (struct sheet_column){
            .scope = share->unit ? arena_printf(arena, "%s/%s", run->host, share->unit->scope)
                                 : arena_printf(arena, "rank%d", run->rank),
            .kind = share->unit ? SCOPE_UNIT : SCOPE_WHOLE,
            .cpu = -1};
        if (!sheet->columns[i].scope)
            return error_no_memory();
        add_share(&totals, share);
        sheet_set(sheet, i, &totals.group, &totals.column, section_calls(share->part->section));
    }
    finish_total(&totals, topic);
    sheet_set(sheet, NO_INDEX, &totals.group, &totals.total, totals.calls);
    for (size_t i = 0; i < sheet->line_count; i++)
        sheet_line_summarise(sheet, &sheet->lines[i]);
    return 0;
}

int topic_split_by_host(struct arena *arena, const struct job *job, const struct topic *topic,
                        struct topic **topics, size_t *count)
{
    struct topic *hosts = *topics = ARENA_NEW(arena, struct topic, job->host_count);
    if (!hosts)
        return error_no_memory();
    for (size_t i = 0; i < topic->part_count; i++) {
        const struct part *part = &topic->parts[i];
        struct topic *host = &hosts[part->host];
        if (!host->part_count) {
            *host = *topic;
            host->parts = NULL;
            host->part_count = 0;
            host->seconds = 0;
        }
        host->seconds = fmax(host->seconds, part->section->seconds);
        struct part *slot = ARENA_APPEND(arena, host->parts, host->part_count);
        if (!slot)
            return error_no_memory();
        *slot = *part;
    }
    *count = 0;
    for (size_t i = 0; i < job->host_count; i++)
        if (hosts[i].part_count)
            hosts[(*count)++] = hosts[i];
    return 0;
}

int sheet_by_host(struct arena *arena, const struct job *job, const struct topic *topic,
                  const struct sheet *by_rank, struct sheet *sheet)
{
    struct topic *hosts;
    *sheet = *by_rank;
    TRY(topic_split_by_host(arena, job, topic, &hosts, &sheet->column_count));
    sheet->columns = ARENA_NEW(arena, struct sheet_column, sheet->column_count);
    sheet->lines = arena_copy(arena, by_rank->lines, by_rank->line_count, sizeof *sheet->lines);
    struct value *cells = ARENA_NEW(arena, struct value, sheet->line_count * sheet->column_count);
    if (!sheet->columns || !sheet->lines || !cells)
        return error_no_memory();
    for (size_t line = 0; line < sheet->line_count; line++)
        sheet->lines[line].cells = cells + line * sheet->column_count;
    for (size_t i = 0; i < sheet->column_count; i++) {
        struct sheet own;
        TRY(sheet_by_rank(arena, &hosts[i], &own));
        sheet->columns[i] =
            (struct sheet_column){hosts[i].parts[0].run->host, SCOPE_WHOLE, .cpu = -1};
        for (size_t line = 0; line < sheet->line_count; line++) {
            const struct sheet_line *found = sheet_find_line(&own, sheet->lines[line].name);
            if (found)
                sheet->lines[line].cells[i] = found->statistics[STAT_TOTAL];
        }
    }
    for (size_t line = 0; line < sheet->line_count; line++)
        sheet_line_summarise(sheet, &sheet->lines[line]);
    return 0;
}

int section_of_rank(struct arena *arena, const struct section *section, struct section *own)
{
    *own = *section;
    own->rows = ARENA_NEW(arena, struct row, section->row_count);
    own->row_count = 0;
    if (!own->rows)
        return error_no_memory();
    for (size_t i = 0; i < section->row_count; i++)
        if (section->rows[i].kind != SCOPE_UNIT && section->rows[i].kind != SCOPE_BOX)
            own->rows[own->row_count++] = section->rows[i];
    return 0;
}
