#include "analysis/comparison_export.h"

#include <math.h>

#include "results/csv.h"
#include "results/store_format.h"
#include "support/text.h"

static json_t *number_if(bool is_known, double number)
{
    return is_known && isfinite(number) ? json_real(number) : json_null();
}

static json_t *interval_to_json(const struct change *change)
{
    const struct shift *shift = &change->shift;
    double low, high;
    bool has_percent = shift_percent_interval(&change->shift, &low, &high);
    if (!shift->is_known)
        return json_null();
    return json_pack("{so so so so sf}", "low", number_if(true, shift->low), "high",
                     number_if(true, shift->high), "percent_low", number_if(has_percent, low),
                     "percent_high", number_if(has_percent, high), "confidence", 1 - change->risk);
}

static json_t *change_to_json(const struct change *change)
{
    const struct series *series = change->either;
    return json_pack(
        "{ss ss? ss ss ss so so so so so so ss}", "group", series->group, "region", series->region,
        "kind", line_kind_name(series->line.kind), "name", series->line.name, "side",
        change->side->letter, "a", value_or_null(series_median(change->a)), "b",
        value_or_null(series_median(change->b)), "change", value_or_null(&change->difference),
        "percent", value_or_null(&change->percent), "interval", interval_to_json(change), "p_value",
        number_if(change->shift.is_known, change->shift.p_value), "verdict", verdict_words(change));
}

json_t *notices_to_json(const struct notices *notices)
{
    struct arena scratch = {0};
    json_t *json = json_array();
    for (const struct notice *it = notices->items; it && it < notices->items + notices->count; it++)
        json = appended(json, json_pack("{ss ss so}", "code", it->code, "text",
                                        notice_text(&scratch, it), "figures", figures_to_json(it)));
    arena_release(&scratch);
    return json;
}

static json_t *sides_to_json(const struct comparison *comparison)
{
    struct arena scratch = {0};
    json_t *json = json_array();
    for (size_t i = 0; i < comparison->side_count; i++) {
        const struct side *side = &comparison->sides[i];
        json = appended(json, json_pack("{ss ss si}", "side", side->letter, "name",
                                        text_printable(&scratch, side->name), "runs",
                                        (int)result_repeat_count(side->result)));
    }
    arena_release(&scratch);
    return json;
}

int comparison_write_members(struct json_list *list, json_t *head,
                             const struct comparison *comparison)
{
    json_t *warnings = json_array(), *rules = json_array();
    for (size_t i = 0; i < comparison->rulings.count; i++) {
        const struct ruling *ruling = &comparison->rulings.items[i];
        rules = appended(
            rules, json_pack("{ss sb ss so}", "rule", ruling->rule, "failed", ruling->is_broken,
                             "finding", ruling->finding, "runs_needed",
                             ruling->runs_needed ? json_integer((json_int_t)ruling->runs_needed)
                                                 : json_null()));
    }
    for (size_t i = 0; i < comparison->warnings.count; i++)
        warnings = appended(warnings, json_string(comparison->warnings.items[i]));
    head = with_member(with_member(head, "sides", sides_to_json(comparison)), "warnings", warnings);
    head = with_member(head, "notices", notices_to_json(&comparison->irregularities));
    TRY(list_open(list, with_member(head, "rules", rules), "changes"));
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict != VERDICT_ABSENT)
            TRY(list_add(list, change_to_json(&comparison->changes[i])));
    return 0;
}

/* The scopes of a change to B are plain; from C on they end with the side's letter. */
static void write_change(FILE *stream, struct csv_place place, const struct change *change,
                         const char *letter)
{
    static const char *const scopes[] = {"change", "percent", "percent-low", "percent-high"};
    struct value values[] = {change->difference, change->percent, change->percent, change->percent};
    bool has_interval =
        shift_percent_interval(&change->shift, &values[2].number, &values[3].number);
    values[2].margin = values[3].margin = 0;
    struct sheet_line line = change->either->line;
    place.label = verdict_words(change);
    for (size_t i = 0; i < (has_interval ? 4 : 2); i++) {
        char scope[32];
        snprintf(scope, sizeof scope, "%s%s%s", scopes[i], *letter ? "-" : "", letter);
        result_csv_value(stream, &place, scope, &line, &values[i]);
        line.unit = "%";
    }
}

void comparison_csv_body(FILE *stream, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        const struct series *series = change->either;
        const struct csv_place place = {
            .rank = -1, .region = series->region, .group = series->group};
        bool is_b = change->side == &comparison->sides[1];
        if (is_b)
            result_csv_value(stream, &place, "A", &series->line, series_median(change->a));
        result_csv_value(stream, &place, change->side->letter, &series->line,
                         series_median(change->b));
        write_change(stream, place, change, is_b ? "" : change->side->letter);
    }
}
