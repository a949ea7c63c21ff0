#include "analysis/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/quantile.h"
#include "support/error.h"
#include "support/status.h"

enum { MOST_BANDS = 256 };
static const double WATCHED_SHARE = 0.9;
static const struct gap some_ranks = {CW_STATUS_PARTIAL,
                                      "the total is over the ranks that count it", NULL};
static const char not_everywhere[] = "not all ranks count it";

static const struct group *group_of(const struct rank_section *rank_section)
{
    return &rank_section->run->groups[rank_section_head(rank_section).group];
}

static bool is_same(const char *a, const char *b)
{
    return a == b || strcmp(a, b) == 0;
}

/* Ranks mostly agree, so each lookup tries the same index first. */
static size_t event_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->event_count && is_same(group->events[guess].name, name)
               ? guess
               : group_find_event(group, name);
}

static size_t quantity_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->quantity_count && is_same(group->quantities[guess].name, name)
               ? guess
               : group_find_quantity(group, name);
}

static size_t metric_in(const struct group *group, const char *name, size_t guess)
{
    return guess < group->metric_count && is_same(group->metrics[guess].name, name)
               ? guess
               : group_find_metric(group, name);
}

/* Adds what `all` lacks of `group`. It starts as a view of the first group, and is copied then. */
static int widen(struct arena *arena, struct group *all, bool *is_copy, const struct group *group)
{
    if (all->events == group->events && all->quantities == group->quantities &&
        all->metrics == group->metrics)
        return 0;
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
struct portion {
    const struct rank_section *rank_section;
    const char *unit; /* its scope, or NULL */
    double seconds;
    uint32_t row;        /* of a unit, in the rank's section */
    bool is_complete;    /* of a unit */
    bool host_has_units; /* of a rank */
};

static int by_host(const void *a, const void *b)
{
    const struct portion *x = a, *y = b;
    return ORDER_OF(x->rank_section->host, y->rank_section->host);
}

static int by_unit_then_worth(const void *a, const void *b)
{
    const struct portion *x = a, *y = b;
    if (by_host(a, b))
        return by_host(a, b);
    int order = strverscmp(x->unit, y->unit);
    if (order || x->is_complete != y->is_complete)
        return order ? order : y->is_complete - x->is_complete;
    if (x->seconds != y->seconds)
        return ORDER_OF(y->seconds, x->seconds);
    if (x->rank_section != y->rank_section)
        return ORDER_OF(x->rank_section, y->rank_section);
    return ORDER_OF(x->row, y->row);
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
static int list_portions(struct arena *arena, const struct topic *topic, struct portion **portions,
                         size_t *count)
{
    struct section_room room = {0};
    struct portion *units = NULL;
    size_t unit_count = 0;
    for (const struct rank_section *rank_section = topic->rank_sections;
         rank_section < topic->rank_sections + topic->rank_section_count; rank_section++) {
        const struct section *section;
        topic_prefetch(topic, rank_section);
        TRY(rank_section_rows(arena, rank_section, &room, &section));
        for (uint32_t i = 0; i < section->row_count; i++) {
            const struct row *row = &section->rows[i];
            if (row->kind == SCOPE_UNIT)
                TRY(ARENA_PUSH(
                    arena, units, unit_count,
                    (struct portion){rank_section, row->scope, row->seconds, i,
                                     .is_complete = has_no_hole(group_of(rank_section), row)}));
        }
    }
    size_t kept = 0;
    if (units)
        qsort(units, unit_count, sizeof *units, by_unit_then_worth);
    for (size_t i = 0; units && i < unit_count; i++)
        if (!kept || by_host(&units[kept - 1], &units[i]) ||
            strcmp(units[kept - 1].unit, units[i].unit) != 0)
            units[kept++] = units[i];
    struct portion *all = *portions =
        ARENA_NEW(arena, struct portion, *count = topic->rank_section_count + kept);
    if (!all)
        return error_no_memory();
    for (size_t i = 0; i < kept; i++)
        all[topic->rank_section_count + i] = units[i];
    for (size_t i = 0; i < topic->rank_section_count; i++) {
        topic_prefetch(topic, &topic->rank_sections[i]);
        all[i] = (struct portion){&topic->rank_sections[i],
                                  .seconds = rank_section_head(&topic->rank_sections[i]).seconds};
        all[i].host_has_units =
            bsearch(&all[i], all + topic->rank_section_count, kept, sizeof *all, by_host);
    }
    return 0;
}

struct totals {
    struct group group; /* every name that any rank has */
    struct count_sum *events;
    bool *is_partial; /* of each event */
    struct values total, column, own;
    struct count *counts;
    uint64_t calls, column_calls;
    struct arena *arena;
    struct section_room room;
};

static struct count own_count(const struct portion *portion, const struct section *section,
                              size_t event)
{
    if (portion->unit)
        return section->rows[portion->row].counts[event];
    const struct event *described =
        &portion->rank_section->run->groups[section->group].events[event];
    /* This rank left the unit to another one, whose result is here. */
    if (described->shared && portion->host_has_units &&
        described->gap.status == CW_STATUS_NOT_COUNTED)
        return (struct count){0};
    struct count_sum sum = {0};
    bool in_unit = false;
    for (size_t i = 0; i < section->row_count; i++) {
        const struct row *row = &section->rows[i];
        if (row_is_shared(row))
            in_unit |= row->counts[event].status != CW_STATUS_NONE;
        else if (!row->is_detail)
            count_sum_add(&sum, &row->counts[event]);
    }
    struct count count = count_sum_result(&sum);
    if (!count.status && !in_unit && status_is_missing(described->gap.status))
        count.status = described->gap.status;
    return count;
}

static void add_value(struct value *sum, const struct value *rank_section, bool keeps_largest)
{
    if (!sum->status) {
        *sum = *rank_section;
    } else if (rank_section->status) {
        value_absorb_quality(sum, rank_section);
        sum->sensors += rank_section->sensors;
        if (rank_section->sensors)
            sum->number +=
                (rank_section->number - sum->number) * rank_section->sensors / sum->sensors;
        else
            sum->number = keeps_largest ? fmax(sum->number, rank_section->number)
                                        : sum->number + rank_section->number;
        sum->number = status_has_number(sum->status) ? sum->number : NAN;
    }
}

/* Evaluates a portion by its own group's formulas, into totals->own and totals->column. */
static int evaluate_portion(struct totals *totals, const struct portion *portion)
{
    const struct section *section;
    TRY(rank_section_rows(totals->arena, portion->rank_section, &totals->room, &section));
    const struct group *own = &portion->rank_section->run->groups[section->group],
                       *all = &totals->group;
    for (size_t i = 0; i < own->event_count; i++)
        totals->counts[i] = own_count(portion, section, i);
    struct circumstances circumstances =
        circumstances_of(portion->rank_section->run, portion->seconds);
    circumstances.time_error = section->time_error;
    circumstances.units_only = portion->unit;
    evaluate_counts(own, &circumstances, totals->counts, &totals->own);

    for (size_t i = 0; i < all->event_count; i++) {
        size_t event = event_in(own, all->events[i].name, i);
        totals->column.events[i] =
            event == NO_INDEX ? (struct value){0} : totals->own.events[event];
    }
    for (size_t i = 0; i < all->metric_count; i++) {
        size_t metric = metric_in(own, all->metrics[i].name, i);
        totals->column.metrics[i] =
            metric == NO_INDEX ? (struct value){0} : totals->own.metrics[metric];
    }
    totals->column_calls = portion->unit ? 0 : section_calls(section);
    return 0;
}

/* Adds the portion that was just evaluated to the total. */
static void add_portion(struct totals *totals, const struct portion *portion)
{
    const struct group *own = group_of(portion->rank_section), *all = &totals->group;
    for (size_t i = 0; i < all->event_count; i++) {
        size_t event = event_in(own, all->events[i].name, i);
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
    totals->calls += totals->column_calls;
}

static void finish_total(struct totals *totals, const struct topic *topic)
{
    for (size_t i = 0; i < totals->group.event_count; i++) {
        /* So far the total holds the worst portion's value, which has any reason. */
        struct count count = count_sum_result(&totals->events[i]);
        if (!status_has_number(count.status))
            continue;
        count = count_with_gap(count, totals->is_partial[i] ? &some_ranks : NULL);
        totals->total.events[i] = evaluate_event(&totals->group.events[i], &count);
    }
    struct circumstances circumstances =
        circumstances_of(topic->rank_sections[0].run, topic->seconds);
    circumstances.time_error = margin_of_largest(topic->time_error, topic->rank_section_count);
    circumstances.is_one_rank &= topic->rank_section_count == 1;
    circumstances.nominal_hz = 0;
    for (size_t i = 0; i < topic->rank_section_count; i++) {
        double hz = topic->rank_sections[i].run->nominal_hz;
        circumstances.nominal_hz += hz > 0 ? hz / (double)topic->rank_section_count : -INFINITY;
    }
    evaluate_metrics(&totals->group, &circumstances, &totals->total);
}

static int totals_new(struct arena *arena, const struct topic *topic, struct totals *totals)
{
    struct group all = *group_of(&topic->rank_sections[0]);
    bool is_copy = false;
    for (size_t i = 1; i < topic->rank_section_count; i++) {
        topic_prefetch(topic, &topic->rank_sections[i]);
        TRY(widen(arena, &all, &is_copy, group_of(&topic->rank_sections[i])));
    }
    *totals = (struct totals){.group = all,
                              .arena = arena,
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
static bool outlasts_units(const struct portion *portions, size_t rank_count, size_t count)
{
    for (const struct portion *rank = portions; rank < portions + rank_count; rank++) {
        const struct portion *unit =
            bsearch(rank, portions + rank_count, count - rank_count, sizeof *portions, by_host);
        if (unit && unit->seconds < WATCHED_SHARE * rank->seconds)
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

/* A sheet in the making. One more column than it will have takes each portion in turn. */
struct sheet_filler {
    struct arena *arena;
    struct arena scratch;
    const struct topic *topic;
    struct sheet *sheet;
    struct totals totals;
    struct portion *portions;
    size_t portion_count;
    struct cell_tally *tallies; /* for each line */
    double *numbers; /* for each line, those of all portions or NaN; NULL without spreads */
};

static int set_spare_column(struct sheet_filler *filler, size_t index)
{
    struct sheet *sheet = filler->sheet;
    struct totals *totals = &filler->totals;
    TRY(evaluate_portion(totals, &filler->portions[index]));
    sheet->columns[sheet->column_count].kind =
        filler->portions[index].unit ? SCOPE_UNIT : SCOPE_WHOLE;
    sheet_set(sheet, sheet->column_count, &totals->group, &totals->column, totals->column_calls);
    return 0;
}

static const char *name_band(struct arena *arena, const struct portion *first,
                             const struct portion *last)
{
    const struct run *run = first->rank_section->run;
    if (first == last)
        return first->unit ? arena_printf(arena, "%s/%s", run->host, first->unit)
                           : arena_printf(arena, "rank%d", run->rank);
    return first->unit ? arena_printf(arena, "the highest of %s/%s to %s/%s", run->host,
                                      first->unit, last->rank_section->run->host, last->unit)
                       : arena_printf(arena, "the highest of ranks %d-%d", run->rank,
                                      last->rank_section->run->rank);
}

/* Whether a band should show the value in place of the one that it has. */
static bool says_more(const struct value *value, const struct value *shown)
{
    if (!value->status || value->status == CW_STATUS_UNDEFINED)
        return !shown->status;
    if (!shown->status || shown->status == CW_STATUS_UNDEFINED)
        return true;
    return value->status == shown->status ? value->number > shown->number
                                          : status_is_worse(value->status, shown->status);
}

static int fill_band(struct sheet_filler *filler, size_t column, size_t first, size_t end)
{
    struct sheet *sheet = filler->sheet;
    const struct portion *portions = filler->portions;
    sheet->columns[column] =
        (struct sheet_column){name_band(filler->arena, &portions[first], &portions[end - 1]),
                              portions[first].unit ? SCOPE_UNIT : SCOPE_WHOLE, .cpu = -1};
    if (!sheet->columns[column].scope)
        return error_no_memory();
    for (size_t portion = first; portion < end; portion++) {
        topic_prefetch(filler->topic, portions[portion].rank_section);
        TRY(set_spare_column(filler, portion));
        add_portion(&filler->totals, &portions[portion]);
        for (size_t i = 0; i < sheet->line_count; i++) {
            struct value *cells = sheet->lines[i].cells, *value = &cells[sheet->column_count];
            cell_tally_add(&filler->tallies[i], value);
            if (says_more(value, &cells[column]))
                cells[column] = *value;
            if (filler->numbers)
                filler->numbers[i * filler->portion_count + portion] =
                    status_has_number(value->status) ? value->number : NAN;
        }
    }
    return 0;
}

/* Divides `count` portions, from `first` on, evenly among `bands` columns. */
static int fill_bands(struct sheet_filler *filler, size_t column, size_t bands, size_t first,
                      size_t count)
{
    for (size_t i = 0; i < bands; i++)
        TRY(fill_band(filler, column + i, first + i * count / bands,
                      first + (i + 1) * count / bands));
    return 0;
}

/* Only the numbers were kept, so the portions at the quartiles are evaluated once more. */
static int find_spread(struct sheet_filler *filler, size_t index, struct ranked *order)
{
    struct sheet_line *line = &filler->sheet->lines[index];
    const double *numbers = filler->numbers + index * filler->portion_count;
    struct spread *spread = ARENA_NEW(filler->arena, struct spread, 1);
    if (!(line->spread = spread))
        return error_no_memory();
    for (size_t i = 0; i < filler->portion_count; i++)
        if (!isnan(numbers[i]))
            order[spread->count++] = (struct ranked){numbers[i], i};
    size_t portion = 0, bound = spread->count;
    for (size_t quarter = 0; spread->count && quarter <= QUARTERS; quarter++) {
        size_t place = ((QUARTERS - quarter) * (spread->count - 1) + QUARTERS / 2) / QUARTERS;
        portion = select_descending(order, bound, place).index;
        bound = place + 1;
        TRY(set_spare_column(filler, portion));
        spread->quartiles[quarter] = line->cells[filler->sheet->column_count];
    }
    spread->highest_at =
        name_band(filler->arena, &filler->portions[portion], &filler->portions[portion]);
    return spread->highest_at ? 0 : error_no_memory();
}

static int fill_sheet(struct sheet_filler *filler, bool in_bands)
{
    const struct topic *topic = filler->topic;
    struct sheet *sheet = filler->sheet;
    struct totals *totals = &filler->totals;
    TRY(totals_new(filler->arena, topic, totals));
    TRY(list_portions(&filler->scratch, topic, &filler->portions, &filler->portion_count));
    size_t count = filler->portion_count, ranks = topic->rank_section_count, units = count - ranks;
    if (outlasts_units(filler->portions, ranks, count))
        TRY(note_short_watch(filler->arena, &totals->group));
    size_t rank_bands = in_bands ? MIN(ranks, MOST_BANDS) : ranks;
    size_t unit_bands = in_bands ? MIN(units, MOST_BANDS) : units;
    TRY(sheet_new(filler->arena, &totals->group, topic->region && !topic->sampled,
                  rank_bands + unit_bands + 1, sheet));
    sheet->column_count--;
    struct ranked *order = ARENA_NEW(&filler->scratch, struct ranked, in_bands ? count : 0);
    filler->tallies = ARENA_NEW(&filler->scratch, struct cell_tally, sheet->line_count);
    if (in_bands)
        filler->numbers = ARENA_NEW(&filler->scratch, double, sheet->line_count *count);
    if (!order || !filler->tallies || (in_bands && !filler->numbers))
        return error_no_memory();
    TRY(fill_bands(filler, 0, rank_bands, 0, ranks));
    TRY(fill_bands(filler, rank_bands, unit_bands, ranks, units));
    finish_total(totals, topic);
    sheet_set(sheet, NO_INDEX, &totals->group, &totals->total, totals->calls);
    for (size_t i = 0; i < sheet->line_count; i++) {
        cell_tally_finish(&filler->tallies[i], &sheet->lines[i]);
        if (in_bands)
            TRY(find_spread(filler, i, order));
    }
    return 0;
}

static int make_sheet(struct arena *arena, const struct topic *topic, bool in_bands,
                      struct sheet *sheet)
{
    struct sheet_filler filler = {arena, .topic = topic, .sheet = sheet};
    int outcome = fill_sheet(&filler, in_bands);
    arena_release(&filler.scratch);
    return outcome;
}

int sheet_by_rank(struct arena *arena, const struct topic *topic, struct sheet *sheet)
{
    return make_sheet(arena, topic, false, sheet);
}

int sheet_in_bands(struct arena *arena, const struct topic *topic, struct sheet *sheet)
{
    return make_sheet(arena, topic, true, sheet);
}

int topic_split_by_host(struct arena *arena, const struct job *job, const struct topic *topic,
                        struct topic **topics, size_t *count)
{
    struct topic *hosts = *topics = ARENA_NEW(arena, struct topic, job->host_count);
    if (!hosts)
        return error_no_memory();
    for (size_t i = 0; i < topic->rank_section_count; i++) {
        const struct rank_section *rank_section = &topic->rank_sections[i];
        struct topic *host = &hosts[rank_section->host];
        if (!host->rank_section_count) {
            *host = *topic;
            host->rank_sections = NULL;
            host->rank_section_count = 0;
            host->seconds = 0;
        }
        host->seconds = fmax(host->seconds, rank_section_head(rank_section).seconds);
        struct rank_section *slot =
            ARENA_APPEND(arena, host->rank_sections, host->rank_section_count);
        if (!slot)
            return error_no_memory();
        *slot = *rank_section;
    }
    *count = 0;
    for (size_t i = 0; i < job->host_count; i++)
        if (hosts[i].rank_section_count)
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
    for (size_t line = 0; line < sheet->line_count; line++) {
        sheet->lines[line].cells = cells + line * sheet->column_count;
        sheet->lines[line].spread = NULL;
    }
    for (size_t i = 0; i < sheet->column_count; i++) {
        struct sheet own;
        TRY(sheet_in_bands(arena, &hosts[i], &own));
        sheet->columns[i] =
            (struct sheet_column){hosts[i].rank_sections[0].run->host, SCOPE_WHOLE, .cpu = -1};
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
        if (!row_is_shared(&section->rows[i]))
            own->rows[own->row_count++] = section->rows[i];
    return 0;
}
